"""The rolling shutter: rows that are read later see the scene where it has moved on to."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import correlate1d, gaussian_filter1d

from ..core.geometry import Array
from ..motion.grid import Grid
from .camera_path import CameraPath

LEAST_CORRELATION = 0.4
LEAST_PICTURES = 20
# A measured readout straightens at most this lean. Parallax can pass for it, and a whip pan hides it.
MOST_LEAN = 0.02
MOST_STATED_LEAN = 0.25


class RollingShutter(NamedTuple):
    seconds: float  # from the first row to the last
    direction: complex  # in which the rows are read, in the upright picture
    most_lean: float


def measure_shutter(cameras: list[CameraPath], grid: Grid, stored: complex) -> RollingShutter:
    """The readout that best explains the wobble. A transcode may have turned the rows, so both ways count."""
    best, strongest = RollingShutter(0.0, stored, MOST_LEAN), LEAST_CORRELATION
    cameras = [each for each in cameras if len(each) >= LEAST_PICTURES]
    for direction in (stored, stored * 1j) if cameras else ():
        shape = _split(_rows(grid, direction), grid)[1]
        # Speed between frames is a guess for the quickest shake, so only the slower part is compared.
        cause, effect = (
            np.concatenate([gaussian_filter1d(series, 1.0)[2:-2] for series in each])
            for each in (
                [np.diff(_velocity(camera)[:, 1], 2) * camera.rate for camera in cameras],
                [camera.wobble[1:-1] @ shape.conj() for camera in cameras if camera.wobble is not None],
            )
        )
        effect = effect / np.vdot(shape, shape).real
        # No jolt may decide it alone.
        damping = 1 / (1 + np.abs(cause) / (np.quantile(np.abs(cause), 0.9) + 1e-9))
        cause, effect = cause * damping, effect * damping
        shared, energy = np.vdot(cause, effect).real, np.vdot(cause, cause).real
        correlation = abs(shared) / np.sqrt(energy * np.vdot(effect, effect).real + 1e-12)
        if correlation > strongest:
            longest = 1 / cameras[0].rate
            seconds = float(np.clip(shared / energy, -longest, longest))
            best, strongest = RollingShutter(seconds, direction, MOST_LEAN), correlation
    return best


def skew(camera: CameraPath, grid: Grid, shutter: RollingShutter) -> tuple[Array, Array]:
    """How the shutter displaces each picture: the rigid part (slope, shift), and the field that is left."""
    rows = _rows(grid, shutter.direction)
    moves = _velocity(camera) * shutter.seconds * camera.rate
    lean = np.abs(moves) @ [np.abs(grid.nodes).max(), 1] / _span(grid, shutter.direction)
    moves /= (1 + (lean[:, None] / shutter.most_lean) ** 4) ** 0.25
    rigid, fields = zip(_split(rows * grid.nodes, grid), _split(rows, grid), strict=True)
    return moves @ rigid, moves.astype(np.complex64) @ np.array(fields, np.complex64)


def _velocity(camera: CameraPath) -> Array:
    """At each picture, from the four steps around it."""
    speeds = camera.steps / camera.intervals[:, None]
    padded = np.concatenate([speeds, speeds[-1:]]) if len(speeds) else np.zeros((1, 2), complex)
    velocity: Array = correlate1d(padded, np.array([-1, 7, 7, -1]) / 12, axis=0, mode="nearest")
    return velocity


def _span(grid: Grid, direction: complex) -> float:
    return float(np.abs([direction.real, direction.imag]) @ grid.extent)


def _rows(grid: Grid, direction: complex) -> Array:
    """When each node is read, from -0.5 to 0.5."""
    rows: Array = (grid.nodes / direction).real / _span(grid, direction)
    return rows


def _split(field: Array, grid: Grid) -> tuple[Array, Array]:
    basis = np.stack([grid.nodes, np.ones(len(grid))], 1)
    rigid = np.linalg.lstsq(basis, field)[0]
    return rigid, field - basis @ rigid
