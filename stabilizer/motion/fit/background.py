"""Telling the scene from what moves across it, or is printed on it."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.geometry import Array

CELL = 20.0  # units
LEARN, FORGET = 0.3, 0.15  # shares a picture
DISTRUST = 1.6  # a place is ignored once 1 / DISTRUST of its points have been foreign
CENTRE = 0.25  # the say of a point in the centre, where one at a typical distance has 1 more


class BackgroundWeights:
    """Remembers where points have lately moved against the scene.

    A passer-by, or a caption, keeps pace with the scene for a moment now and then. It is still not the scene.
    """

    def __init__(self, extent: Array) -> None:
        self._width, self._height = extent.tolist()
        self._foreign = np.zeros(np.maximum(np.round(extent[::-1] / CELL), 1).astype(int), np.float32)
        self._down, self._across = (
            gaussian_filter1d(np.eye(side, dtype=np.float32), 0.7, mode="mirror")
            for side in self._foreign.shape
        )

    def say(self, points: Array) -> Array:
        """More for the rim, because a background lies around its subject."""
        say: Array = CENTRE + np.square(np.abs(points)) * (12 / (self._width**2 + self._height**2))
        return say

    def trust(self, points: Array) -> Array:
        trust: Array = np.square(np.maximum(1 - DISTRUST * self._foreign, 1e-3)).take(self._cells(points))
        return trust

    def learn(self, points: Array, seen: Array, foreign: Array) -> None:
        """Each has a row for each picture, in order."""
        size, shape = self._foreign.size, (len(points), *self._foreign.shape)
        cells = self._cells(points) + size * np.arange(len(points))[:, None]
        strangers, everyone = (
            self._down.T
            @ np.bincount(cells[which], minlength=shape[0] * size).astype("f").reshape(shape)
            @ self._across
            for which in (seen & foreign, seen)
        )
        for shares in (strangers / (everyone + 0.05))[seen.any(1)]:
            change = shares - self._foreign
            self._foreign += np.maximum(LEARN * change, FORGET * change)

    def _cells(self, points: Array) -> Array:
        rows, columns = self._foreign.shape
        x = np.clip(points.real * (columns / self._width) + columns / 2, 0, columns - 1).astype(np.int32)
        y = np.clip(points.imag * (rows / self._height) + rows / 2, 0, rows - 1).astype(np.int32)
        cells: Array = y * columns + x
        return cells
