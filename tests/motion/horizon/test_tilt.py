"""Fusing sparse evidence with the tracked roll. Angles are in degrees."""

import numpy as np
import pytest

from stabilizer.api.motion import motion_data
from stabilizer.motion.file import with_tilt_evidence
from stabilizer.motion.horizon.tilt import DEGREE, fused_tilt, shot_tilt
from tests.motions import motion_of, tremor

TIMES = np.arange(600) / 30
TRUTH = 4 + 9 * np.sin(TIMES / 2) + tremor(600, 0.4).real
EVERYWHERE = np.ones(600, bool)


def evidence_of(tilts, shows=EVERYWHERE, error=0.5, every=10):
    weights = shows * (np.arange(len(tilts)) % every == 0) / DEGREE**2
    return np.c_[(tilts + tremor(len(tilts), error, seed=1).real) * DEGREE * (weights > 0), weights]


def fused(evidence, tracked=TRUTH, pan=0.0, known=EVERYWHERE[1:], times=TIMES):
    steps = np.c_[np.exp(1j * DEGREE * np.diff(tracked)) - 1, np.broadcast_to(pan, len(tracked) - 1)]
    tilt = fused_tilt(evidence, times, steps, known)
    return None if tilt is None else tilt / DEGREE


def test_it_has_the_shake_and_neither_the_drift_nor_the_noise():
    error = fused(evidence_of(TRUTH), TRUTH + 30 + 0.3 * TIMES) - TRUTH
    assert np.abs(error).max() < 0.7
    assert np.abs(np.diff(error, 2)).max() < 0.02


def test_it_follows_a_roll_through_stretches_with_no_lines():
    shows = (TIMES > 3) & (TIMES < 8) | (TIMES > 14) & (TIMES < 18)
    assert np.abs(fused(evidence_of(TRUTH, shows)) - TRUTH).max() < 0.7


def test_the_turn_of_a_pan_that_looks_down_is_no_roll():
    pan = 6 * np.sin(TIMES[1:] / 1.5)
    tracked = TRUTH + np.append(0, np.cumsum(pan)) * 20 / 640
    shows = (TIMES < 12) | (TIMES > 18)
    assert np.ptp((tracked - TRUTH)[~shows]) > 10
    assert np.abs(fused(evidence_of(TRUTH, shows), tracked, pan) - TRUTH).max() < 2


def test_unknown_steps_let_the_tilt_jump():
    truth, known = TRUTH + 15 * (TIMES > 10.1), np.abs(TIMES[1:] - 10.1) > 0.09
    error = fused(evidence_of(truth), TRUTH, known=known) - truth
    assert np.abs(error[1:][known]).max() < 1


def test_a_run_of_wrong_evidence_is_outvoted():
    wrong = TRUTH + 14 * ((TIMES > 5) & (TIMES < 8)) - 40 * (np.arange(600) % 130 == 0)
    assert np.abs(fused(evidence_of(wrong)) - TRUTH).max() < 0.7


def test_it_does_not_wander_off_long_after_the_last_evidence():
    times = np.arange(3600) / 30
    evidence = evidence_of(np.full(3600, 3.0), times < 40)
    tilt = fused(evidence, 0.2 * times, known=np.ones(3599, bool), times=times)
    assert np.abs(tilt - 3).max() < 5  # the tracked roll drifts by 16


@pytest.mark.parametrize(
    "evidence",
    [
        evidence_of(TRUTH, ~EVERYWHERE),
        evidence_of(TRUTH, TIMES < 2),
        evidence_of(TRUTH) * [1, 0.03],
        evidence_of(TRUTH, error=6),
        evidence_of(TRUTH + 10 * (np.arange(600) % 20 == 0)),
    ],
    ids=["none", "brief", "weak", "scattered", "split"],
)
def test_too_little_evidence_gives_no_answer(evidence):
    assert fused(evidence) is None


def test_each_shot_goes_by_its_own_evidence():
    bare = motion_data(motion_of(np.zeros(600, complex), roll=TRUTH * DEGREE))
    assert shot_tilt(bare, bare.fit, range(600)) is None
    motion = with_tilt_evidence(bare, evidence_of(TRUTH, TIMES >= 10, error=0))
    assert shot_tilt(motion, motion.fit, range(300)) is None
    for shot in range(300, 600), range(400, 401), range(400, 402):
        np.testing.assert_allclose(shot_tilt(motion, motion.fit, shot) / DEGREE, TRUTH[shot], atol=0.1)
