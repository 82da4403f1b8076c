"""A rig's accelerometer on a carrier that moves, and the true tilt."""

from dataclasses import replace

import numpy as np

from stabilizer.motion.gyro.calibration import Calibration
from stabilizer.motion.gyro.data import Gyro
from stabilizer.motion.lens.model import Lens
from stabilizer.telemetry.data import Samples
from tests.rig import SHUFFLED

BIAS = 0.01, -0.02, 0.015  # that of `Rig.telemetry`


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


def gyro_of(rig, offset=1.7, axes=SHUFFLED, bias=BIAS, drift=0.0):
    """The rig's gyro with a calibration that is given, and one interval a frame."""
    poses = rig.orientation(np.arange(rig.frames + 1) / rig.rate)
    rotations = np.float32((poses[:-1].inv() * poses[1:]).as_rotvec())
    lens = Lens(rig.focal, float(not rig.fisheye))
    calibration = Calibration(offset, drift, np.transpose(axes), np.array(bias), lens, 0, 1j, 0, 1)
    return Gyro(calibration, 0, 1 / rig.rate, rotations, np.ones(rig.frames, bool))


def true_tilts(rig):
    """In degrees: how the world's vertical leans at the centre of each picture, clockwise."""
    right, down, _ = rig.orientation(np.arange(rig.frames) / rig.rate).inv().apply([0, 1, 0]).T
    return np.degrees(np.arctan2(-right, down))
