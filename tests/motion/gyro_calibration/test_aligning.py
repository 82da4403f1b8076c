from dataclasses import replace

import numpy as np
import pytest

from stabilizer.motion.gyro.calibration import Calibration
from stabilizer.motion.gyro_calibration.aligning import aligned
from stabilizer.motion.gyro_calibration.calibrating import calibrate, fits
from stabilizer.motion.lens.model import Lens
from stabilizer.telemetry.data import Samples, Telemetry
from tests.motion.gyro_calibration.cases import (
    OFFSET,
    only,
    picture_record,
    tracked,
    with_dashboard,
    with_rates,
)
from tests.rig import SHUFFLED, Rig, with_blackout, with_subject

pytestmark = pytest.mark.slow

RIG = Rig(frames=180, shake=2)
TRUE = Calibration(
    OFFSET, 0, np.transpose(SHUFFLED), np.array([0.01, -0.02, 0.015]), Lens(RIG.focal), 0, 1j, 0, 1
)
AS_IT_IS = replace(TRUE, offset=0, axes=np.eye(3), bias=np.zeros(3))
TIMES = np.arange(RIG.frames) / RIG.rate


def is_known(gyro, times):
    return gyro.covers(np.array(times), np.array(times) + 0.001).tolist()


@pytest.mark.parametrize(
    ("log", "calibration"),
    [(RIG.telemetry(drift=0.002, noise=0), replace(TRUE, drift=0.002)), (picture_record(RIG), AS_IT_IS)],
    ids=["gyro", "of the picture"],
)
def test_the_steps_are_the_cameras(log, calibration):
    gyro, poses = aligned(log, calibration, tracked(RIG)), RIG.orientation(TIMES)
    assert gyro.covers(TIMES[:-1], TIMES[1:]).all()
    errors = np.diff(gyro.angles(TIMES), axis=0) - (poses[:-1].inv() * poses[1:]).as_rotvec()
    assert np.abs(errors).max() * RIG.focal < 0.03


def test_there_is_time_to_spare_at_no_more_than_a_kilohertz():
    gyro = aligned(RIG.telemetry(hertz=2000), TRUE, tracked(RIG))
    assert gyro.interval == 0.001
    assert is_known(gyro, [-0.61, -0.59, TIMES[-1] + 0.59, TIMES[-1] + 0.61]) == [False, True, True, False]


@pytest.mark.parametrize(
    ("hertz", "buzz", "exposure"), [(200, 67, 0), (400, 133, 0), (2000, 140, 0), (400, 83, 0.008)]
)
def test_a_buzz_has_the_size_that_the_exposure_leaves(hertz, buzz, exposure):
    stamps, times, pitch = np.arange(-1, 7, 1 / hertz), np.linspace(1, 2, 999), 2 * np.pi * buzz
    log = Telemetry(
        "buzz", Samples(stamps, np.float32(1e-4 * pitch * np.cos(pitch * stamps)[:, None] * [1, 0, 0]))
    )
    angles = aligned(log, replace(AS_IT_IS, exposure=exposure), tracked(Rig(frames=75, readout=0.02))).angles(
        times
    )
    errors = 1e4 * angles[:, 0] - np.sinc(buzz * exposure) * np.sin(pitch * times)
    assert errors.std() < 0.015


def test_gaps_and_saturation_are_unknown():
    log = with_rates(RIG.telemetry(), lambda rates, times: np.where(abs(times - 4) < 0.05, 8.7, rates))
    gyro = aligned(only(log, lambda times: abs(times - 2) > 0.1), TRUE, tracked(RIG))
    assert is_known(gyro, [1.85, 2, 2.15, 3.9, 4, 4.1]) == [True, False, True] * 2
    assert not gyro.rotations[~gyro.known].any()


@pytest.mark.parametrize(
    "wrong",
    [lambda rates: np.roll(rates, 40, 0), lambda rates: rates + 4 * rates[::-1]],
    ids=["slip", "more"],
)
def test_a_stretch_that_the_picture_contradicts_is_unknown(wrong):
    log = with_rates(RIG.telemetry(), lambda rates, times: np.where(times > 4, wrong(rates), rates))
    found = calibrate(log, tracked(RIG))
    assert fits(found)
    assert is_known(aligned(log, found, tracked(RIG)), [0, 1.5, 3, 4.2, 5, 6]) == [True] * 3 + [False] * 3


@pytest.mark.parametrize(
    "change",
    [
        lambda rig, tracks: with_subject(rig, tracks, share=2),
        lambda rig, tracks: with_blackout(tracks, range(20, 70)),
        with_dashboard,
    ],
    ids=["subject everywhere", "blackness", "dashboard"],
)
def test_what_hides_the_scene_contradicts_nothing(change):
    rig = replace(RIG, frames=90, shake=1)
    assert aligned(rig.telemetry(), TRUE, tracked(rig, change)).known.all()
