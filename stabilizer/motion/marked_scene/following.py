"""Following a marked motion layer from picture to picture, by the stored tracks alone.

Each track has a belief that it is in the layer, from -1 to 1, which it inherits from the track of the picture
before that is nearest in place and in motion. It gains by moving more like the believed tracks than like the
others, the *rival*. So the layer outlasts its first points, and stays apart from what keeps pace with it.
"""

import numpy as np
from scipy.spatial import KDTree

from ...core.geometry import Array, as_pairs
from ..fit.layers import SAMPLE, dominant_motion, moves_both_ways
from ..fit.masks import Mask
from ..fit.robust import NOISE_QUANTILE, irls
from ..similarity import PointMoves, SimilarityDelta, even_sample
from ..tracks import Tracks

MIN_MARKED, MIN_TRACKS = 3, 8  # under a mark; in a layer, for it to be seen
CORE_TRACKS = 24  # the least that a mark is widened to
REACH = 48.0  # units from which a belief is inherited
REACH_PER_MOVE = 12.0  # the distance that counts as much as a unit's difference in motion
RATE, KNOWN = 0.25, 0.2  # the most that a belief changes in a picture; that from which a track is in or out
FIRST_BELIEF = 0.5  # either way, beside a mark
HEALING = 0.2  # the evidence for a believed track, while the rival keeps pace
TOLERANCE_PER_ERROR = 3.0  # times a low quantile of the layer's errors, since it may not be rigid
MAX_ERROR = 2.0  # tolerances: a track that is so far off is wholly unlike
GROWTH_ROUNDS = 2
APART_SHARE = 0.5  # of the layer's tracks; if so many are unlike the rival, the rest are the rival's


class LayerFollower:
    """Follows what `mask` covers in a picture, forward or backward. It takes the pictures in that order."""

    def __init__(self, mask: Mask, *, forward: bool) -> None:
        self._mask, self._forward = mask, forward
        self._places = np.zeros(0, complex)  # of the layer's tracks, when it was last seen
        # What the latest picture's known tracks pass on.
        self._keys, self._beliefs, self._core = np.zeros((0, 4)), np.zeros(0), np.zeros(0, bool)

    def follow(self, tracks: Tracks, seed: int) -> Array | None:
        """Which of the next picture's tracks are the layer's: (points,) bool. None if it is not seen."""
        behind, ahead = (tracks.before, tracks.after)[:: 1 if self._forward else -1]
        points, is_first = tracks.now, not len(self._places)
        moves = moves_both_ways(Tracks.batch([tracks]))[:, 0, : len(points)]
        whole = np.isfinite(moves).all(0)
        beliefs, core = self._inherited(_keys(behind, points))
        if is_first:
            core = whole & self._mask.covers(points)
            beliefs = _first_beliefs(points, moves, core, whole & ~core, seed)

        others = whole & (beliefs < -KNOWN)
        to_rival, noise = np.full(len(points), np.inf), 1.0
        if others.sum() >= MIN_TRACKS:
            to_rival, noise = _dominant_errors(points, moves, others, seed)
        leaders = self._leaders(points, whole & core, np.where(whole, beliefs, -1), to_rival > noise)

        members = None
        evidence = -1.0 * ((to_rival < noise) & (beliefs <= KNOWN))
        if leaders.sum() >= (MIN_MARKED if is_first else MIN_TRACKS):
            errors, tolerance = _layer_errors(points, moves, leaders, beliefs > -KNOWN, to_rival, seed)
            nearer = np.log2((to_rival + noise) / (errors + noise)) + HEALING * (beliefs > KNOWN)
            own = np.nan_to_num(np.minimum(np.interp(errors / tolerance, [1, MAX_ERROR], [1, -1]), nearer))
            alike = (errors < MAX_ERROR * tolerance) & (nearer > -1)
            if is_first:
                core = _widened(leaders & alike, alike & (own > -HEALING), points)
                beliefs[core] = 1
            alike &= (beliefs + RATE * own > KNOWN) | leaders
            if alike.sum() >= MIN_TRACKS:
                members, evidence, self._places = alike, own, points[alike]
        beliefs = np.clip(beliefs + RATE * evidence, -1, 1)

        keys = _keys(points, ahead)
        known = (np.abs(beliefs) > KNOWN) & np.isfinite(keys).all(1)
        self._keys, self._beliefs, self._core = keys[known], beliefs[known], (core & (beliefs > 0))[known]
        return members

    def _inherited(self, keys: Array) -> tuple[Array, Array]:
        """Each track's belief, and whether it stems from the mark itself."""
        sources, linked = np.full(len(keys), len(self._keys)), np.isfinite(keys).all(1)
        if len(self._keys):
            sources[linked] = KDTree(self._keys).query(keys[linked], distance_upper_bound=REACH)[1]
        return np.append(self._beliefs, 0)[sources], np.append(self._core, False)[sources]

    def _leaders(self, points: Array, core: Array, beliefs: Array, apart: Array) -> Array:
        """The tracks whose dominant motion is the layer's. Those that are `apart` do not move as the rival.

        Those that stem from the mark come first, since what stood still beside it may be believed too.
        """
        for leaders in core, beliefs > KNOWN:
            if leaders.sum() >= MIN_TRACKS or not len(self._places):
                is_apart = (leaders & apart).sum() >= max(APART_SHARE * leaders.sum(), MIN_TRACKS)
                return leaders & apart if is_apart else leaders
        # After a blur, it is what lies in its place and is not known to be something else.
        near = np.abs(points[:, None] - self._places).min(1) < REACH / 2
        return np.asarray(near & apart & (beliefs > -KNOWN))


def _keys(starts: Array, ends: Array) -> Array:
    """Coordinates (points, 4) in which tracks of one step are near if their places and their moves are."""
    return np.hstack([as_pairs(starts), as_pairs(REACH_PER_MOVE * (ends - starts))])


def _first_beliefs(points: Array, moves: Array, marked: Array, rest: Array, seed: int) -> Array:
    """The beliefs in a mark's own picture. The dominant motion of the `rest` is the layer's, or its rival."""
    beliefs = np.where(marked, 1.0, 0.0)
    if rest.sum() >= MIN_TRACKS:
        errors, tolerance = _dominant_errors(points, moves, rest, seed)
        dominant = errors < tolerance
        is_marked = (dominant & marked).sum() > (1 - APART_SHARE) * marked.sum()
        beliefs[rest & dominant] = FIRST_BELIEF if is_marked else -FIRST_BELIEF
    return beliefs


def _dominant_errors(points: Array, moves: Array, among: Array, seed: int) -> tuple[Array, float]:
    """How far each track is from the dominant motion `among` some of them, and the error that this allows."""
    sample = even_sample(among[None], min(among.sum(), SAMPLE))
    fit, tolerance = dominant_motion(points[sample], moves[:, sample], np.array([seed]), 0)
    return np.fmax(*SimilarityDelta(fit.slope[:, 0], fit.shift[:, 0]).errors(points, moves)), tolerance.item()


def _layer_errors(
    points: Array, moves: Array, leaders: Array, allowed: Array, to_rival: Array, seed: int
) -> tuple[Array, float]:
    """As `_dominant_errors`, but refined on all `allowed` tracks: a small patch says little of roll."""
    errors, tolerance = _dominant_errors(points, moves, leaders, seed)
    tolerance = max(tolerance, TOLERANCE_PER_ERROR * float(np.quantile(errors[leaders], NOISE_QUANTILE)))
    for _ in range(GROWTH_ROUNDS):
        alike = (errors < tolerance) & (leaders | (allowed & (errors < to_rival)))
        fit = irls(
            PointMoves.of(np.stack([points, points]), moves, alike),
            np.ones(1, np.float32),
            None,
            iterations=1,
        )
        errors = np.fmax(*fit.errors(points, moves))
    return errors, tolerance


def _widened(marked: Array, alike: Array, points: Array) -> Array:
    """The `marked` tracks, and the nearest `alike` ones if they are too few to last."""
    distances = np.where(alike, np.abs(points[:, None] - points[marked]).min(1, initial=np.inf), np.inf)
    return np.asarray(alike & (distances <= np.sort(distances)[:CORE_TRACKS][-1]))
