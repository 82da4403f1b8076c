"""A rig's accelerometer on a carrier that moves, and the true tilt."""

from dataclasses import replace

import numpy as np

from stabilizer.telemetry.data import Samples
from tests.guided import true_gyro
from tests.rig import SHUFFLED, Rig

BIAS = 0.01, -0.02, 0.015  # that of `Rig.telemetry`
# It looks down, pans, and rolls by 8 degrees either way from a tilt of 7.
ROLLING = Rig(
    frames=150, aim=lambda t: (-0.26 + 0.1 * np.sin(0.7 * t), 0.25 * t, 0.12 + 0.14 * np.sin(1.3 * t))
)


def walking(times, hertz=1.8):
    """A walker's accelerations (k, 3) in g, on the world's axes. The sway takes two steps."""
    phases = 2 * np.pi * hertz * times[:, None] * [0.5, 1, 1] + [0.4, 0, 1.3]
    return [0.12, 0.3, 0.15] * np.sin(phases) + 0.08 * np.sin(3 * phases + 1)


def log_of(rig, own=walking, offset=1.7, axes=SHUFFLED, force_bias=(0, 0, 0), **more):
    """`Rig.telemetry`, with the carrier's `own` accelerations. Mirrored `axes` reverse the rates."""
    log = rig.telemetry(offset, axes=axes, **more)
    stamps, up = log.accelerations
    times = (stamps - offset) / (1 + more.get("drift", 0))
    forces = up + rig.orientation(times).inv().apply(own(times)) @ np.transpose(axes) + force_bias
    return replace(log, accelerations=Samples(stamps, np.float32(np.linalg.det(axes) * forces)))


def gyro_of(rig, offset=1.7, axes=SHUFFLED, bias=BIAS):
    """The rig's true gyro, with the calibration of such a log."""
    gyro, sensor = true_gyro(rig), {"offset": offset, "axes": np.transpose(axes), "bias": np.array(bias)}
    return replace(gyro, calibration=replace(gyro.calibration, **sensor))


def true_tilts(rig):
    """In degrees: how the world's vertical leans at the centre of each picture, clockwise."""
    right, down, _ = rig.orientation(np.arange(rig.frames) / rig.rate).inv().apply([0, 1, 0]).T
    return np.degrees(np.arctan2(-right, down))


def output_tilts(rig, plan, frames=None):
    """The same in each picture of a plan's output. `frames` are the rig's that those show."""
    tilts = []
    for index, frame in enumerate(range(rig.frames) if frames is None else frames):
        ray = rig.seen(frame, ((plan.to_source(np.full((1, 2), 0.5), index) - 0.5) * rig.extent) @ [1, 1j])
        ends = rig.shown(frame, ray + np.outer([-0.02, 0.02], [0, 1, 0])).view(float).reshape(2, 2)
        right, down = np.diff(plan.to_output(ends / rig.extent + 0.5, index), axis=0)[0] * rig.extent
        tilts.append(np.arctan2(-right, down))
    return np.degrees(tilts)
