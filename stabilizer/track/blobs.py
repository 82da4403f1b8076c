"""Blobs: small things that stand alone in a blank picture, and their moves, by Lucas-Kanade on the whole."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import ndimage

from ..core.geometry import Array

MAX_BLOBS = 4
MAX_SIDE = 0.75  # of the picture's short side
MIN_STRENGTH = 0.05  # of the strongest blob's
BLUR_SIGMA = 1.5  # pixels; it takes out the noise, which would hold a soft blob back
MAX_SAMPLES = 1500  # the steepest pixels of a blob, which are all that is compared
MAX_ITERATIONS = 12
TOLERANCE = 0.005  # pixels
MIN_CORRELATION = 0.7
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


class Blob:
    """One labelled `region` of a picture. `weights` is its detail, in an overview `scale` times smaller."""

    def __init__(self, region: int, weights: Array, scale: int, grey: Callable[[], Array]) -> None:
        rows, columns = np.nonzero(weights)
        cells = scale * (columns + 1j * rows)
        self.region = region
        self.strength = float(weights.sum())
        self.centre = complex(np.average(cells, weights=weights[rows, columns]))  # in pixels
        self._radius = np.sqrt(np.average(np.abs(cells - self.centre) ** 2, weights=weights[rows, columns]))
        top, left = (max(scale * (each.min() - 2), 0) for each in (rows, columns))
        self._window = np.s_[top : scale * (rows.max() + 2), left : scale * (columns.max() + 2)]
        self._origin = complex(left, top)
        self._grey = grey

    def points(self, count: int) -> Array:
        """Whole pixels spread evenly over it, (count,) complex."""
        index = np.arange(count)
        spiral = np.sqrt((index + 0.5) / count) * np.exp(1j * GOLDEN_ANGLE * index)
        points: Array = np.round(self.centre + self._radius * spiral)
        return points

    def sample(self, points: Array) -> Array:
        """The blurred picture at complex `points`, by a cubic spline. It is NaN beyond the blob's window."""
        local = points - self._origin
        values: Array = ndimage.map_coordinates(
            self._spline, [local.imag, local.real], prefilter=False, cval=np.nan
        )
        return values

    @cached_property
    def template(self) -> tuple[Array, Array, Array]:
        """Its steepest pixels: their positions and gradients, which are complex, and their values."""
        down, across = np.gradient(self._spline)
        gradients = across + 1j * down
        gradients -= np.median(across) + 1j * np.median(down)  # the sky's own
        steepness = np.abs(gradients)
        steep = np.flatnonzero(steepness > 0.2 * steepness.max())
        chosen = steep[:: len(steep) // MAX_SAMPLES + 1]
        rows, columns = np.divmod(chosen, steepness.shape[1])
        points = self._origin + columns + 1j * rows
        return points, gradients.ravel()[chosen], self.sample(points)

    @cached_property
    def _spline(self) -> Array:
        """Taken as a B-spline's coefficients with no prefilter, the pixels are only blurred a little more."""
        blurred: Array = ndimage.gaussian_filter(self._grey()[self._window], BLUR_SIGMA, mode="nearest")
        return blurred


def find_blobs(regions: Array, detail: Array, scale: int, grey: Callable[[], Array]) -> list[Blob]:
    """The strongest of the labelled `regions` that are small. `grey` gives the picture, if it is needed."""
    strengths = np.bincount(regions.ravel(), detail.ravel())[1:]
    small = [
        max(side.stop - side.start for side in box) < MAX_SIDE * min(regions.shape)
        for box in ndimage.find_objects(regions)
    ]
    strengths *= small
    strongest = np.argsort(-strengths, kind="stable")[:MAX_BLOBS]
    chosen = 1 + strongest[strengths[strongest] > MIN_STRENGTH * strengths.max()]
    return [Blob(region, detail * (regions == region), scale, grey) for region in chosen]


def move_of(blob: Blob, candidates: list[Blob]) -> complex:
    """The move in pixels from `blob` to the nearest of the `candidates` that looks like it, or else NaN."""
    for other in sorted(candidates, key=lambda each: abs(each.centre - blob.centre)):
        move, correlation = _align(blob, other)
        if correlation >= MIN_CORRELATION:
            return move
    return complex(np.nan, np.nan)


def _align(source: Blob, target: Blob) -> tuple[complex, float]:
    """The move by Gauss-Newton iterations from that of the centres, and its correlation, or 0 if it fails."""
    points, gradients, values = source.template
    move = target.centre - source.centre
    for _ in range(MAX_ITERATIONS):
        warped = target.sample(points + move)
        seen = ~np.isnan(warped)
        if 2 * np.count_nonzero(seen) <= len(seen):
            break
        # The last two terms allow for a change of light.
        terms = np.stack([gradients.real, gradients.imag, warped, np.ones(len(seen))], 1)[seen]
        across, down, gain, _ = np.linalg.lstsq(terms, values[seen])[0]
        move += complex(across, down)
        if np.hypot(across, down) < TOLERANCE and gain > 0:
            return move, float(np.corrcoef(values[seen], warped[seen])[0, 1])
    return move, 0.0
