"""The acceleration that rigid steps leave at a picture.

Over three pictures of the same points, steady parallax and steadily moving subjects cancel. What
remains is shake: a rigid part, because the two steps were fitted to different points, and a part
that varies over the picture, from parallax, the shutter and the lens.
"""

import numpy as np

from ...core.geometry import Array
from ..grid import Grid
from ..similarity import IDENTITY, PointMoves, SimilarityDelta, refit
from ..tracks import Tracks
from .background import BackgroundWeights
from .thin_plate import SplineFitter, ThinPlateSpline

STIFFNESS = 0.2
SLACK = 0.01
SCALES = (6.0, 3.0, 1.5)  # units of acceleration at which a point's weight halves, round by round
# A point is foreign if it misses by GATE times what the best SHARE of points miss a rigid motion by.
GATE, SHARE, LEAST_GATE = 4.0, 0.3, 0.15
_SUMS = np.array([[1, 1, 1, 1], [1, 1, 0, 0]], np.float32)  # of all the squares, and of the acceleration's


class IrlsMeshFit:
    """Grows fields from the points that are nearly rigid.

    So they reach the near ground, whose speed changes by degrees, and not a subject, whose speed has an edge.
    """

    def __init__(self, extent: Array) -> None:
        self._plate = ThinPlateSpline(Grid(extent), STIFFNESS, SLACK)

    def grow(self, points: Array, values: Array, trust: Array, gates: Array) -> tuple[Array, Array]:
        """For each picture: the acceleration's field, and the points whose squared miss is over its gate.

        `values` has four reals for each point: its acceleration, then its velocity.
        """
        fitter, (missed, jolted) = SplineFitter(self._plate, points, values), _squares(values)
        for scale in SCALES:
            fields = fitter.fit(
                trust * np.square(np.maximum(1 - missed / gates, 0)) / (1 + jolted / scale**2)
            )
            missed, jolted = _squares(values - fitter.at_points(fields))
        return fields.view(np.complex64)[..., 0], missed > gates


class ResidualFitter:
    def __init__(self, grower: IrlsMeshFit, ground: BackgroundWeights) -> None:
        self._grower, self._ground = grower, ground

    def fit(
        self, tracks: Tracks, allowed: Array, step_in: SimilarityDelta, step_out: SimilarityDelta
    ) -> Array:
        """For each picture of a batch: the rigid part's slope and shift, then the field.

        The ground learns which points fit neither.
        """
        before, after = step_in.carry(tracks.before), step_out.inverse.carry(tracks.after)
        sample = points, acceleration, valid = PointMoves.of(
            tracks.now, before + after - 2 * tracks.now, allowed
        )
        trust = self._ground.trust(points) * valid
        excess = refit(sample, trust * self._ground.say(points), IDENTITY)

        velocity = np.where(valid, (after - before) / 2, 0)  # it is fitted only to judge the points
        values = np.stack([acceleration - excess.at(points), velocity], 2).view(np.float32)
        gates = np.square(LEAST_GATE + GATE * np.sqrt(sample.quantile(_squares(values)[0], SHARE)))
        fields, foreign = self._grower.grow(points, values, trust, gates)
        self._ground.learn(points, valid, foreign)
        return np.hstack([*excess, fields])


def _squares(values: Array) -> Array:
    sums: Array = (_SUMS @ np.square(values).reshape(-1, 4).T).reshape(2, *values.shape[:2])
    return sums
