"""Following a subject from its mark, by its shape, its colours and its points."""

from typing import NamedTuple

import numpy as np
from scipy.fft import next_fast_len

from ...core.geometry import Array, as_pairs
from ...core.opencv import cv2
from ..fit.masks import Mask
from .colours import ColourModel
from .correlation import CorrelationFilter, vertex
from .features import CELL, CellGrid, cell_means, features, pyramid_of
from .flow import fine_flow, rough_move
from .passes import UNSEEN, Sighting

# In cells, whose size follows the subject's.
SIDE = 12  # of a square with the subject's area
MARGIN = 10  # around it, in which it is sought and its surroundings are learnt
SEARCH_MARGIN = 30  # the same while it is lost
CONTEXT = 3  # around it, that the anchor also sees: a mark often cuts through an outline
REACH = 5  # the sigma of its distance from where it was expected
MAX_PULL = 1.0  # toward the anchor, at one time
# In pixels, which are units.
MIN_HALF_SIZE = 6.0
MIN_CELL, MAX_CELL = 0.7, 60.0
SLACK = 2.0  # the reported centre goes by the points until it is this far from the template's
# A match's quality, as a share of what is usual for this subject.
LOSE_BELOW, LEARN_ABOVE = 0.36, 0.5
FIND_ABOVE, FIND_SECONDS = (
    (0.6, 0.75),
    (0.3, 1.5),
)  # it rises with the time unseen, as the odds of a lookalike do

LEARN_SECONDS = 0.1
USUAL_FORGETTING = 0.05
COLOUR_SHARE = 0.3  # of a place's score
ANCHOR_TRUST = 0.22, 0.42  # its responses from which it counts, and counts fully
SAME_SCENERY = 0.4  # a correlation of features
SCALE_STEP, SCALE_GAIN = 1.06, 0.7
MAX_SLOPE = 0.15  # of a step whose scale and roll are believed
ROLL_RIGIDITY = 0.8  # a less rigid subject's roll is noise
SEARCH_SCALES = 1.0, 0.8, 1.25
SEARCH_STRIDES = np.array([0.7549, 0.5698])  # multiples of these, modulo 1, cover a square evenly


class _Match(NamedTuple):
    grid: CellGrid  # the usual window, centred on it
    scores: Array  # (2,) of its shape and its colours


class AppearanceTracker:
    """Follows what `mask` covers in `picture`. Pictures are YCrCb (rows, columns, 3), at a pixel to the unit.

    A correlation filter finds the subject, and keeps learning its shape. A second one, the anchor, knows
    only the mark, and undoes the first one's drift. Points give the fine motion.
    """

    def __init__(self, picture: Array, mask: Mask) -> None:
        self._origin = complex(picture.shape[1] - 1, picture.shape[0] - 1) / 2
        centre, size = mask.box
        size = complex(max(size.real, MIN_HALF_SIZE), max(size.imag, MIN_HALF_SIZE))
        cell = 2 * (size.real * size.imag) ** 0.5 / SIDE
        self._half = size / cell  # its half width and height in cells
        self._grid = grid = CellGrid(centre + self._origin, cell, self._window(MARGIN))
        self._taper = np.sqrt(
            np.outer(*(np.hanning(side + 2)[1:-1] for side in grid.shape)), dtype=np.float32
        )

        offsets = CellGrid(0, 1 / CELL, (CELL * grid.shape[0], CELL * grid.shape[1])).positions
        core = np.maximum(1 - self._radii(offsets) ** 2, 0) * mask.covers(centre + cell * offsets)
        around = (np.abs(as_pairs(offsets)) > 1.1 * as_pairs(np.array(self._half))).any(-1)
        self._colour_weights = np.stack([core, around])
        pyramid = pyramid_of(picture)
        self._colours = ColourModel(*self._colour_sample(pyramid))
        cells = self._cells(pyramid, grid)[0]
        self._rim = self._radii(CellGrid(0, 1, grid.shape).positions) > 1.5
        self._scenery, sample = cells[:-1, self._rim], cells * self._taper
        self._filter = CorrelationFilter(sample, self._penalty(0, 5.0))
        self._anchor = CorrelationFilter(sample[:-1], self._penalty(CONTEXT, 1.5))
        # Later pictures never match as well as the one that was learnt.
        self._usual = self._match(pyramid, grid, 1).scores * [0.7, 1] + 1e-3
        self._least_usual = 0.85 * self._usual

        disc = CellGrid(0, 2 / SIDE, (SIDE, SIDE)).positions
        disc = disc[np.abs(disc) < 1]
        self._points = disc.real * self._half.real + 1j * disc.imag * self._half.imag
        self._point_weights = 1.1 - np.abs(disc) ** 2
        self._picture, self._reported, self._move = picture, grid.centre, 0j
        self._since_learnt, self._searches = 0.0, 0
        self.unseen = 0.0  # seconds since the subject was last found

    def follow(self, picture: Array, seconds: float) -> Sighting:
        """The subject in the next picture, which is so many `seconds` later or earlier, or else `UNSEEN`."""
        pyramid, old = pyramid_of(picture), self._grid
        points = old.centre + old.cell * self._points
        if (match := self._find(pyramid, points)) is None:
            self.unseen += seconds
            return UNSEEN
        self._grid, move = match.grid, match.grid.centre - old.centre
        if not self.unseen:
            self._move = move = self._refined(picture, points, move)
        self._reported += move
        error = self._grid.centre - self._reported
        self._reported += error * (1 - SLACK / max(abs(error), SLACK))
        self._picture, self.unseen, self._searches = picture, 0.0, 0

        self._since_learnt += seconds
        if self._since_learnt > LEARN_SECONDS - seconds / 2:
            self._since_learnt = 0.0
            self._realign(pyramid)
            self._learn(pyramid, match)
        return Sighting(self._reported - self._origin, self._half * abs(self._grid.cell), move)

    def _find(self, pyramid: list[Array], points: Array) -> _Match | None:
        """Where it is expected or, failing that, a better match further away."""
        if not self.unseen:
            move = rough_move(self._picture, pyramid[0], points[::3])
            expected = self._grid._replace(centre=self._grid.centre + (self._move if move is None else move))
            if self._quality(match := self._match(pyramid, expected, REACH)) > LOSE_BELOW:
                return match
        candidate = self._match(pyramid, self._next_search(), np.inf)
        match = self._match(pyramid, candidate.grid, REACH)
        return match if self._quality(match) > np.interp(self.unseen, FIND_SECONDS, FIND_ABOVE) else None

    def _next_search(self) -> CellGrid:
        """Every other search is where it was last seen. The rest go over the picture, at several sizes."""
        grid = self._grid._replace(shape=self._window(SEARCH_MARGIN))
        number, elsewhere = divmod(self._searches, 2)
        self._searches += 1
        if not elsewhere:
            return grid
        cell = grid.cell * SEARCH_SCALES[number % len(SEARCH_SCALES)]
        room = np.maximum(2 * as_pairs(np.array(self._origin)) - abs(cell) * SEARCH_MARGIN, 0)
        return CellGrid(self._origin + complex(*(number * SEARCH_STRIDES % 1 - 0.5) * room), cell, grid.shape)

    def _match(self, pyramid: list[Array], grid: CellGrid, reach: float) -> _Match:
        """The best place in a grid. One that is far from its centre, by `reach`, counts half."""
        cells, likelihoods = self._cells(pyramid, grid)
        shapes = self._filter.response(cells)
        colours = cv2.GaussianBlur(likelihoods, (0, 0), self._half.real / 2, sigmaY=self._half.imag / 2)
        priors = (1 + np.exp(-(np.abs(CellGrid(0, 1 / reach, grid.shape).positions) ** 2) / 2)) / 2
        row, column, height = self._filter.peak(shapes, priors * (shapes + COLOUR_SHARE * (colours - shapes)))
        at = round(row), round(column)
        found = CellGrid(complex(grid.position(row, column)), grid.cell, self._grid.shape)
        return _Match(found, np.array([height * priors[at], colours[at]]))

    def _quality(self, match: _Match) -> float:
        offset = match.grid.centre - self._origin
        if abs(offset.real) > self._origin.real or abs(offset.imag) > self._origin.imag:
            return 0
        shape, colour = match.scores / np.maximum(self._usual, self._least_usual)
        return float(shape * (1 + min(colour, 1)) / 2)

    def _refined(self, picture: Array, points: Array, move: complex) -> complex:
        """The template's `move` as the points have it. The grid takes their scale and roll."""
        cell = self._grid.cell
        flow = fine_flow(self._picture, picture, points, self._point_weights, move, abs(cell), self._colours)
        if flow is None:
            return move
        if abs(flow.step.slope) < MAX_SLOPE:
            change = np.log(1 + flow.step.slope)
            cell *= np.exp(
                complex(change.real * flow.rigidity, change.imag * (flow.rigidity > ROLL_RIGIDITY))
            )
            self._grid = self._grid._replace(cell=cell)
        return complex(flow.step.moves_at(np.array(self._reported)))

    def _realign(self, pyramid: list[Array]) -> None:
        """Move the grid toward the scale that matches best, and toward the anchor as far as that matches."""
        centre, cell, shape = self._grid
        grids = [
            CellGrid(centre, cell * SCALE_STEP**power, self._window(CONTEXT + 4)) for power in (-1, 0, 1)
        ]
        scaled = [self._cells(pyramid, grid)[0] for grid in grids]
        learnt = np.array([self._filter.peak(self._filter.response(cells)) for cells in scaled])
        anchored = np.array([self._anchor.peak(self._anchor.response(cells[:-1])) for cells in scaled])
        row, column, height = anchored[1]
        place = CellGrid(complex(grids[1].position(row, column)), cell, shape)
        trust = float(np.interp(height, ANCHOR_TRUST, [0, 1]))
        if trust and self._is_marked_place(pyramid, place):  # then it may be the background that matches
            trust = 0
        pull = trust * (place.centre - centre)
        centre += pull / max(abs(pull / cell) / MAX_PULL, 1)
        cell *= SCALE_STEP ** (SCALE_GAIN * vertex(learnt[:, 2] + trust * anchored[:, 2], 1)[0])
        self._grid = CellGrid(centre, cell * min(max(abs(cell), MIN_CELL), MAX_CELL) / abs(cell), shape)

    def _is_marked_place(self, pyramid: list[Array], grid: CellGrid) -> bool:
        """Whether a grid's rim shows the scenery that lay around the mark."""
        rim = self._cells(pyramid, grid)[0][:-1, self._rim]
        return bool(
            np.vdot(rim, self._scenery) > SAME_SCENERY * np.linalg.norm(rim) * np.linalg.norm(self._scenery)
        )

    def _learn(self, pyramid: list[Array], match: _Match) -> None:
        if self._quality(match) > LEARN_ABOVE:  # or it may be partly hidden
            self._colours.learn(*self._colour_sample(pyramid))
            self._filter.learn(self._cells(pyramid, self._grid)[0] * self._taper)
        self._usual += USUAL_FORGETTING * (match.scores - self._usual)

    def _cells(self, pyramid: list[Array], grid: CellGrid) -> tuple[Array, Array]:
        """A grid's features, of which the last is from its colours' likelihoods; and those likelihoods."""
        patch, inside = grid.patch(pyramid), grid.inside(pyramid[0])
        likelihoods = cell_means(self._colours.likelihood(patch)) * inside
        return np.concatenate([features(patch), [0.6 * (likelihoods - 0.3)]]) * inside, likelihoods

    def _colour_sample(self, pyramid: list[Array]) -> tuple[Array, Array]:
        inside = self._grid.inside(pyramid[0]).repeat(CELL, 0).repeat(CELL, 1)
        return self._grid.patch(pyramid), self._colour_weights * inside

    def _box(self, margin: int) -> tuple[int, int]:
        """The odd numbers of rows and columns of cells that hold the subject, with a margin."""
        return 2 * (int(self._half.imag) + margin) + 1, 2 * (int(self._half.real) + margin) + 1

    def _window(self, margin: int) -> tuple[int, int]:
        rows, columns = self._box(margin)
        return next_fast_len(rows, real=True), next_fast_len(columns, real=True)

    def _penalty(self, margin: int, at_rim: float) -> Array:
        return np.asarray(1 + at_rim * self._radii(CellGrid(0, 1, self._box(margin)).positions) ** 2)

    def _radii(self, offsets: Array) -> Array:
        """How far out these offsets in cells are, where the ellipse in the subject's box is 1."""
        return np.asarray(np.hypot(offsets.real / self._half.real, offsets.imag / self._half.imag))
