"""Trying one record of telemetry on a motion."""

from dataclasses import replace

import numpy as np

from ...motion.data import MotionData
from ...motion.gyro.data import Gyro
from ...motion.gyro.gravity import gravity_tilts
from ...motion.gyro.provenance import GyroSearch
from ...motion.gyro_calibration.aligning import aligned
from ...motion.gyro_calibration.calibrating import calibrate, fits
from ...motion.gyro_calibration.verdict import MIN_SCORE
from ...motion.lens.model import Lens
from ...telemetry.data import Telemetry


def try_record(
    record: Telemetry, motion: MotionData, profile: Lens | None, search: GyroSearch
) -> tuple[Gyro | None, GyroSearch]:
    """The record on the clip's clock and axes, if it fits the picture, and the `search` with its verdict."""
    calibration = calibrate(record, motion, profile)
    if calibration is None:
        return None, replace(search, objection="they share too little motion")
    search = replace(search, score=float(np.clip(np.nan_to_num(calibration.score), -1, 1)))
    if fits(calibration):
        gyro = aligned(record, calibration, motion)
        return replace(gyro, tilts=gravity_tilts(record, gyro, motion.times)), search
    if calibration.score >= MIN_SCORE or record.of_picture:
        return None, replace(search, objection=calibration.objection)
    likely = "with " + "another clip's log or " * bool(search.digest) + "stabilization in the camera"
    return None, replace(search, objection=likely)
