"""Matching a picture's neighbours with it by OpenCV and NumPy, as kernels/fill_match.cl does."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..core.opencv import cv2
from ..warp import fill_mesh as method
from ..warp.fill_mesh import FillMesh
from .opencv_warp import HostFrame

_ALONG, _ACROSS = np.meshgrid(np.linspace(-1, 1, method.PATCH_ALONG), np.linspace(-1, 1, method.PATCH_ACROSS))
_WIDE_PATCH = np.column_stack([_ALONG.ravel(), _ACROSS.ravel()])
_Neighbour = tuple[int, Array]  # its picture, and its gains and biases (2, channels)


class Matches(NamedTuple):
    """What matching finds at n nodes, for k neighbours."""

    means: Array  # (n, channels) of the own picture's patches
    nodes: Array  # (k, n, 4 + channels): the refined offset, opacity, match, and difference of the means
    exposures: list[Array]  # each neighbour's gain and bias in each channel: (2, channels)


class OpenCVMatcher:
    """Matches any of `pictures`, whose luma pixels are `pixel` (2,) units."""

    def __init__(self, pictures: Sequence[HostFrame], pixel: Array) -> None:
        info = pictures[0].info
        self._pictures, self._pixel, self._factors = pictures, pixel, method.shrink_factors(pixel, info)
        self._matched, self._level = method.matched_channel(info), 255 / info.format.peak
        self._exposure_terms = method.exposure_terms(info)
        self._copies: dict[int, list[tuple[Array, Array]]] = {}  # each channel's, and its size over luma's

    def prepare(self, picture: int) -> None:
        """Make a picture's small copy."""
        frame, self._copies[picture] = self._pictures[picture], []
        for plane, layout, (across, down) in zip(
            frame.planes, frame.info.format.planes, self._factors, strict=True
        ):
            width, height = max(plane.shape[1] // across, 1), max(plane.shape[0] // down, 1)
            whole = plane[: height * down, : width * across].astype(np.float32)
            small = np.atleast_3d(cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA))
            scale = 1 / np.multiply(layout[1:], (across, down))
            small[~np.isfinite(small)] = 0
            self._copies[picture] += [(each, scale) for each in cv2.split(small)]

    def match(self, own: int, sources: Sequence[int], mesh: FillMesh) -> Matches:
        """Match picture `own` with the `sources`, one for each neighbour in the mesh."""
        centres, halves = mesh.patches[:, None, :2], mesh.patches[:, None, 2:4]
        width, height = (halves * self._pixel).T
        patches = np.where((height > width).T[..., None], _WIDE_PATCH[:, ::-1], _WIDE_PATCH) * halves
        places = np.clip(centres + patches, 0, np.subtract(self._pictures[own].info.size, 1))
        colours = self._channels(own, places)
        levels, means = colours[..., self._matched] * self._level, colours.mean(1)
        steps = np.diag(method.GRAIN / self._pixel)
        gradients = np.stack(
            [self._levels(own, places + each) - self._levels(own, places - each) for each in steps], 1
        )
        gradients = (gradients - gradients.mean(2, keepdims=True)) / (2 * method.GRAIN)

        exposures = [
            self._exposure(own, each, mesh.patches, at)
            for each, at in zip(sources, mesh.carried, strict=True)
        ]
        found = Matches(means, np.zeros((*mesh.carried.shape[:2], 4 + means.shape[1]), np.float32), exposures)
        most = method.MAX_DIFFERENCE / self._level
        for side in (mesh.distances < 0, mesh.distances > 0):
            shifts, differences = np.zeros((len(means), 2)), np.zeros_like(means)
            shortfalls = np.full_like(shifts, np.inf)
            for index in np.flatnonzero(side).tolist():
                carried, nodes, picture = mesh.carried[index], found.nodes[index], sources[index]
                exposure = exposures[index]
                at = np.flatnonzero((carried[:, 6] > 0) & (carried[:, 4:6] < shortfalls).any(1))
                if at.size:
                    there = places[at] + carried[at, None, 2:4] - centres[at]
                    shifts[at], errors = self._align(
                        picture, exposure, there, levels[at], gradients[at], carried[at, 7:]
                    )
                    theirs = self._channels(picture, there + shifts[at, None] / self._pixel)
                    differences[at], errors = self._compare(
                        colours[at] - exposure[0] * theirs - exposure[1], errors
                    )
                    contrasts = (levels[at].var(1) + method.NOISE) / (errors + method.NOISE)
                    nodes[at, 3] = carried[at, 6] * np.minimum(contrasts, method.MAX_CONTRAST) ** 2
                    own_patches = (places - centres)[at], levels[at], errors
                    agreed = self._check(
                        mesh, index, at, own_patches, [*zip(sources, exposures, strict=True)]
                    )
                    # An opacity under 0 keeps the nodes around from reaching what was found here.
                    nodes[at, 2] = np.minimum(nodes[at, 3] / method.OPAQUE_MATCH, method.MAX_OPACITY * agreed)
                np.copyto(shortfalls, carried[:, 4:6], where=nodes[:, 2:3] >= 1)
                nodes[:, :2] = carried[:, :2] + shifts / self._pixel
                nodes[:, 4:] = differences.clip(-most, most)
        return found

    def _compare(self, residuals: Array, errors: Array) -> tuple[Array, Array]:
        """From `residuals` (m, samples, channels): the differences to make up for, and the whole errors."""
        differences, is_other = residuals.mean(1), np.arange(residuals.shape[2]) != self._matched
        # What differs unevenly, and in colour alone, is an object and no white balance.
        uneven = np.maximum(residuals.var(1) * self._level**2 - errors[:, None], 0) * is_other
        more = uneven + method.COLOUR_SHARE * (differences * self._level * is_other) ** 2
        return differences * method.NOISE / (method.NOISE + uneven), errors + more.sum(1)

    def _check(
        self, mesh: FillMesh, index: int, at: Array, own: Sequence[Array], neighbours: Sequence[_Neighbour]
    ) -> Array:
        """What its witnesses say of neighbour `index` at the nodes `at`: from 1 down to -1.

        `own` has, for those nodes, each patch's offsets, its own levels, and the neighbour's error.
        """
        gaps = np.abs(mesh.distances - mesh.distances[index])[:, None]
        costs = np.where(gaps, mesh.carried[:, at, 4:6].max(2) + method.WITNESS_GAP * gaps, np.inf)
        agreed = np.full(len(at), np.nan)
        for witnesses in np.argsort(costs, 0, kind="stable")[: min(method.WITNESSES, len(costs) - 1)]:
            for witness in set(witnesses[np.isnan(agreed)].tolist()):
                chosen, pair = (witnesses == witness) & np.isnan(agreed), [index, witness]
                nodes, offsets, levels, errors = (each[chosen] for each in (at, *own))
                centres = mesh.patches[nodes, 4:6] + mesh.carried[pair][:, nodes, :2]
                agreement = self._agreement([neighbours[each] for each in pair], centres)
                # A witness that is itself unlike the own picture proves nothing.
                there = offsets + mesh.carried[witness, nodes, None, 2:4]
                its_errors = _errors(self._residuals(neighbours[witness], there, levels))
                counts = its_errors < method.MAX_WITNESS_ERROR * (errors + method.NOISE)
                agreed[chosen] = np.where(counts, agreement, np.nan)
        return np.where(np.isnan(agreed), 1, agreed)

    def _agreement(self, pair: Sequence[_Neighbour], centres: Array) -> Array:
        """From 1 down to -1 as two neighbours differ around their `centres` (2, m, 2)."""
        places = centres[:, :, None] + _WIDE_PATCH * method.CHECKED_SIZE / self._pixel
        is_inside = (places > 0) & (places < np.subtract(self._pictures[0].info.size, 1))
        counted = np.atleast_3d(is_inside.all((0, 3)))
        levels = self._level * np.array(
            [
                self._channels(picture, at) * gains + biases
                for (picture, (gains, biases)), at in zip(pair, places, strict=True)
            ]
        )
        weights = counted / np.maximum(counted.sum(1, keepdims=True), 1)
        centred = levels - (weights * levels).sum(2, keepdims=True)
        error = (weights * (levels[0] - levels[1]) ** 2).sum((1, 2))
        variance = (weights * centred**2).sum((2, 3)).mean(0)
        excess = (error / (method.CHANGE_SHARE * variance + method.CHANGE_FLOOR)) ** 4
        return np.where(counted.mean((1, 2)) < method.MIN_CHECKED, 1, (1 - excess) / (1 + excess))

    def _exposure(self, own: int, picture: int, patches: Array, carried: Array) -> Array:
        """The gains and biases (2, channels) that give a neighbour the own picture's exposure."""
        (zeros, gained, lifted), gain, lift = self._exposure_terms, 1.0, 0.0
        at = np.arange(len(_WIDE_PATCH)) * len(patches) // len(_WIDE_PATCH)
        if (at := at[carried[at, 7] > 0]).size:
            levels = [self._levels(own, patches[None, at, :2]), self._levels(picture, carried[None, at, 2:4])]
            gain, lift = _fit_exposure(np.vstack(levels) - zeros[self._matched] * self._level)
        change = (gain - 1) * gained
        return np.array([1 + change, lift / self._level * lifted - change * zeros])

    def _align(
        self, picture: int, exposure: Array, places: Array, levels: Array, gradients: Array, may_move: Array
    ) -> tuple[Array, Array]:
        """Lucas-Kanade on m patches: their shifts (m, 2) in units, and the mean square errors (m,) there."""
        shifts, count = np.zeros((len(places), 2)), places.shape[1]
        products = gradients @ gradients.swapaxes(1, 2) / count
        for steps_left in range(method.ITERATIONS, -1, -1):
            residuals = self._residuals((picture, exposure), places + shifts[:, None] / self._pixel, levels)
            errors = _errors(residuals)
            if steps_left:
                damping = method.DAMPING * (errors + method.DAMPING_FLOOR)[:, None, None] * np.eye(2)
                moves = np.linalg.solve(products + damping, gradients @ residuals[..., None] / count)
                shifts = np.clip(shifts + may_move * moves[..., 0], -method.MAX_SHIFT, method.MAX_SHIFT)
        return shifts, errors

    def _residuals(self, neighbour: _Neighbour, places: Array, levels: Array) -> Array:
        """The own `levels` (m, samples), less a neighbour's at `places`."""
        picture, exposure = neighbour
        gain, bias = exposure[:, self._matched]
        return np.asarray(levels - gain * self._levels(picture, places) - bias * self._level)

    def _levels(self, picture: int, places: Array) -> Array:
        return self._samples(picture, self._matched, places) * self._level

    def _channels(self, picture: int, places: Array) -> Array:
        """All the channels at `places`: (m, samples, channels)."""
        return np.dstack([self._samples(picture, each, places) for each in range(len(self._copies[picture]))])

    def _samples(self, picture: int, channel: int, places: Array) -> Array:
        """One channel at `places` (m, samples, 2) in luma pixels."""
        small, scale = self._copies[picture][channel]
        at = ((places + 0.5) * scale - 0.5).astype(np.float32)
        return np.asarray(cv2.remap(small, at, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE))


def _errors(residuals: Array) -> Array:
    """The mean square of each patch's `residuals` (m, samples), of which their mean counts half."""
    return np.asarray(residuals.var(1) + residuals.mean(1) ** 2 / 2)


def _fit_exposure(levels: Array) -> tuple[float, float]:
    """The gain and the lift from the second of `levels` (2, m) to the first, as far as they explain it."""
    own, other = levels
    gain = ratio = _median_size(np.divide(*np.maximum(levels, method.DARK)))
    lift = 0.0
    for _ in range(method.EXPOSURE_ITERATIONS):
        residuals = own - gain * other - lift
        weights = (1 + (residuals / (2 * _median_size(residuals) + 2)) ** 2) ** -2
        weights /= weights.sum()
        means = levels @ weights
        variances = (levels - means[:, None]) ** 2 @ weights + method.FLAT * np.array([ratio**2, 1])
        gain = min(max(float(variances[0] / variances[1]) ** 0.5, 1 / method.MAX_GAIN), method.MAX_GAIN)
        lift = float(means[0] - gain * means[1])
    left = _median_size(own - gain * other - lift) / max(_median_size(own - other), 1e-6)
    sureness = min(max(2 - method.DOUBT * left, 0), 1)
    return 1 + sureness * (gain - 1), sureness * lift


def _median_size(values: Array) -> float:
    return float(np.sort(np.abs(values))[(len(values) - 1) // 2])
