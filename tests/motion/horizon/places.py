"""Grey pictures of simple places, through a camera whose tilt is known. Angles are in degrees."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

FINE = 3  # drawn at so many times the size, so that edges fall between pixels


@dataclass
class Picture:
    """The world's x is to the right, y down and z ahead, in metres from the camera."""

    tilt: float = 0
    pitch: float = 0  # upward
    yaw: float = 0
    size: tuple[int, int] = (640, 360)
    sky: int = 205

    def __post_init__(self):
        self._canvas = np.full(np.multiply(self.size[::-1], FINE), self.sky, np.uint8)

    def paint(self, corners, level):
        turn = Rotation.from_euler("yxz", [-self.yaw, -self.pitch, self.tilt], degrees=True)
        x, y, z = turn.apply(np.array(corners, float)).T
        places = (0.8 * max(self.size) * np.c_[x, y] / z[:, None] + np.divide(self.size, 2)) * FINE - 0.5
        if (z > 0).all():
            cv2.fillPoly(self._canvas, [np.int32(np.round(places * 16))], int(level), shift=4)
        return self

    def post(self, x, z, height=5, width=0.3, lean=0, level=50, foot=2):
        top = x + height * np.tan(np.radians(lean))
        corners = (x, foot), (x + width, foot), (top + width, foot - height), (top, foot - height)
        return self.paint([(*corner, z) for corner in corners], level)

    def ground(self, level=110, slope=0, bumps=0):
        """Up to a skyline, which slopes down to the right, and has `bumps` of so many pixels."""
        x = np.linspace(-1500, 1500, 600)
        y = x * np.tan(np.radians(slope)) + 2 * bumps * (np.sin(x / 47) + np.sin(x / 83 + 1))
        return self.paint([*np.c_[x, y, np.full(600, 1000)], (1500, 1200, 1000), (-1500, 1200, 1000)], level)

    def street(self, seed=0):
        """Houses whose fronts face every way, so that few of their level edges look level."""
        random = np.random.default_rng(seed)
        self.ground(bumps=4)
        for x in np.arange(-30, 30, 5.0):
            z, facing = random.uniform(18, 28), random.uniform(-1, 1)
            top = -random.uniform(5, 22)
            panes = [
                (left, left + 0.8, y, y + 1.5, 190) for left in (0.6, 2.4) for y in np.arange(top + 1, 0, 3)
            ]
            for left, right, upper, lower, level in (0, 4, top, 9, random.uniform(50, 150)), *panes:
                corners = (left, upper), (right, upper), (right, lower), (left, lower)
                self.paint([(x + u * np.cos(facing), y, z + u * np.sin(facing)) for u, y in corners], level)
        return self

    def road(self):
        for x in np.arange(-9, 4, 2.0):
            self.paint([(x, 2, 4), (x + 0.2, 2, 4), (x + 20.2, 2, 90), (x + 20, 2, 90)], 220)
        return self

    def grey(self, grain=2):
        small = cv2.resize(self._canvas, self.size, interpolation=cv2.INTER_AREA)
        return np.uint8(np.clip(small + np.random.default_rng(0).normal(0, grain, small.shape), 0, 255))


def turned(grey, degrees):
    """Clockwise, with black wedges."""
    height, width = grey.shape
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), -degrees, 1)
    return cv2.warpAffine(grey, matrix, (width, height))
