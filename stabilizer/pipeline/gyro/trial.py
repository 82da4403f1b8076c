"""Trying records of telemetry on a motion, until one fits its picture."""

import logging
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...motion.data import MotionData
from ...motion.gyro.data import Gyro
from ...motion.gyro.gravity import gravity_tilts
from ...motion.gyro.provenance import GyroSearch
from ...motion.gyro_calibration.aligning import aligned
from ...motion.gyro_calibration.calibrating import calibrate, fits
from ...motion.gyro_calibration.verdict import POOR
from ...motion.lens.model import Lens
from ...telemetry.data import Telemetry
from .finding import Found

_DAMAGE_ERRORS = ArithmeticError, LookupError, MemoryError, ValueError  # what absurd readings can raise

log = logging.getLogger(__name__)


def first_fitting(
    found: Found,
    motion: MotionData,
    profile: Lens | None,
    about: Callable[[Telemetry], GyroSearch],
    may_cancel: Callable[[], object],
) -> tuple[Gyro | None, GyroSearch]:
    """The first record that fits, calibrated, and what came of the search. With none, that is of the nearest.

    `about` names a record and its log. Each is taken out of `found` as it is tried, to free its memory.
    """
    gyro, notes = None, [*found.notes]
    tried: list[GyroSearch] = []
    while found.records and not gyro:
        may_cancel()
        record = found.records.pop(0)
        notes += record.notes
        try:
            gyro, search = _try_record(record, motion, profile, about(record))
        except _DAMAGE_ERRORS:
            log.debug("%s could not be calibrated", record.name, exc_info=True)
            search = replace(about(record), objection="its readings are impossible")
        tried.append(search)
    search = tried[-1] if gyro else max(tried, key=lambda each: -2 if each.score is None else each.score)
    used = search.digest if gyro else ""
    for each in tried:
        if each.digest not in ("", used):
            verdict = "cannot be compared with" if each.score is None else "does not match"
            notes.append(f"{each.name} is passed over, as it {verdict} the picture")
    return gyro, replace(search, notes=(*dict.fromkeys(notes),))


def _try_record(
    record: Telemetry, motion: MotionData, profile: Lens | None, search: GyroSearch
) -> tuple[Gyro | None, GyroSearch]:
    """The record on the clip's clock and axes, if it fits the picture, and the `search` with its verdict."""
    calibration = calibrate(record, motion, profile)
    if calibration is None:
        return None, replace(search, objection="they share too little motion")
    search = replace(search, score=float(np.clip(np.nan_to_num(calibration.score), -1, 1)))
    if fits(calibration):
        gyro = aligned(record, calibration, motion)
        return replace(gyro, tilts=gravity_tilts(record, gyro, motion.times)).checked(), search
    if calibration.objection != POOR:
        return None, replace(search, objection=calibration.objection)
    if record.of_picture:  # which allows for any stabilization, so the score says all that is known
        return None, search
    of_a_log = "another clip's log, a changed frame rate or " if search.digest else ""
    return None, replace(search, objection=f"with {of_a_log}stabilization in the camera")
