"""A rig's motion with its true gyro or lens, so that their use is tested apart from their calibration."""

import numpy as np

from stabilizer import Motion, Settings
from stabilizer.api.motion import motion_data
from stabilizer.motion.file import with_gyro_and_lens
from stabilizer.motion.gyro.calibration import Calibration
from stabilizer.motion.gyro.data import Gyro
from stabilizer.motion.lens.model import EQUIDISTANT, RECTILINEAR, Lens
from stabilizer.motion.refit import fitted_for

INTERVAL = 0.001


def true_lens(rig):
    return Lens(float(rig.focal), EQUIDISTANT if rig.fisheye else RECTILINEAR)


def true_gyro(rig, gap=(0, 0)):
    """It knows nothing between the two times of `gap`."""
    times = np.arange(-0.6, rig.frames / rig.rate + 0.6, INTERVAL)
    poses, known = rig.orientation(times), (times[1:] <= gap[0]) | (times[1:] > gap[1])
    rotations = np.float32((poses[:-1].inv() * poses[1:]).as_rotvec() * known[:, None])
    calibration = Calibration(0.0, 0.0, np.eye(3), np.zeros(3), true_lens(rig), rig.readout, 1j, 0.0, 1.0)
    return Gyro(calibration, float(times[0]), INTERVAL, rotations, known)


def with_gyro(data, gyro):
    return with_gyro_and_lens(data, gyro, None, data.lens, None)


def with_lens(data, lens):
    return with_gyro_and_lens(data, data.gyro, None, lens, None)


def by_gyro(rig, motion, **gyro):
    return Motion(fitted_for(with_gyro(motion_data(motion), true_gyro(rig, **gyro)), Settings()))


def by_lens(rig, motion):
    return Motion(fitted_for(with_lens(motion_data(motion), true_lens(rig)), Settings()))


def furthest_outside(rig, plan):
    """How far any picture's mesh leaves the source, in units."""
    meshes = np.array([plan.mesh(index) for index in range(len(plan))])
    return ((np.abs(meshes - 0.5) - 0.5) * rig.extent).max()
