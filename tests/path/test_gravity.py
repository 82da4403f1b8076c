"""Levelling by gravity, judged by the rig's true vertical in each picture of the output. In degrees."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import stabilizer
from stabilizer import Motion, Settings
from stabilizer.api.motion import motion_data
from stabilizer.motion.file import with_tilt_evidence
from stabilizer.motion.gyro.gravity import gravity_tilts
from stabilizer.motion.horizon.tilt import DEGREE, shot_tilt
from stabilizer.motion.refit import fit_for, fitted_for
from tests.gravity import ROLLING, gyro_of, log_of, output_tilts, true_tilts
from tests.guided import with_gyro
from tests.rig import Rig

pytestmark = pytest.mark.slow

AUTO = Settings(horizon="auto")
RIGS = {
    "pitched and panning": ROLLING,
    "looking steeply down": Rig(shake=6, aim=lambda t: (-0.55, 0.3 * np.sin(1.5 * t), 0.09)),
    "large shake": Rig(shake=15, seed=1, aim=lambda t: (-0.2, 0, 0.09)),
    "fisheye": Rig(field_of_view=120, fisheye=True, aim=lambda t: (0.3, 0.2 * t, 0.14 * np.cos(1.5 * t))),
}


@cache
def sensed(rig):
    motion, gyro = motion_data(rig.motion()), gyro_of(rig)
    return fitted_for(
        with_gyro(motion, replace(gyro, tilts=gravity_tilts(log_of(rig), gyro, motion.times))), AUTO
    )


def with_lines(motion, degrees):
    weights = (np.arange(len(motion)) % 10 == 0) / DEGREE**2
    return with_tilt_evidence(motion, np.column_stack([np.radians(degrees), weights]))


def until(motion, picture):
    """With gravity only before that picture."""
    tilts = motion.gyro.tilts * (np.arange(len(motion)) < picture)[:, None]
    return with_gyro(motion, replace(motion.gyro, tilts=tilts))


def tilts_of(motion, settings=AUTO):
    return np.degrees(shot_tilt(motion, fit_for(motion, settings), range(len(motion))))


@pytest.mark.parametrize("case", RIGS)
def test_every_picture_is_level(case):
    plan = stabilizer.plan(Motion(sensed(RIGS[case])), AUTO)
    assert np.abs(output_tilts(RIGS[case], plan)).max() < 0.8
    plain = stabilizer.plan(Motion(sensed(RIGS[case])))
    assert RIGS[case].jitter(plan) / plan.zooms[0] < 1.1 * RIGS[case].jitter(plain) / plain.zooms[0] + 0.01


def test_a_roll_comes_on_top_and_a_strength_keeps_some_tilt():
    motion = Motion(sensed(ROLLING))
    assert output_tilts(ROLLING, stabilizer.plan(motion, replace(AUTO, roll=3))) == pytest.approx(3, abs=0.8)
    half = output_tilts(ROLLING, stabilizer.plan(motion, replace(AUTO, horizon_strength=50)))
    assert half.mean() == pytest.approx(true_tilts(ROLLING).mean() / 2, abs=0.8)


def test_a_hyperlapse_is_level():
    plan = stabilizer.plan(Motion(sensed(ROLLING)), replace(AUTO, speed=3))
    assert np.abs(output_tilts(ROLLING, plan, plan.pictures)).max() < 1


def test_gravity_decides_against_leaning_lines_unless_the_gyro_is_off():
    motion = with_lines(sensed(ROLLING), true_tilts(ROLLING) + 6)
    assert tilts_of(motion) == pytest.approx(true_tilts(ROLLING), abs=0.3)
    assert tilts_of(motion, replace(AUTO, gyro="off")) == pytest.approx(true_tilts(ROLLING) + 6, abs=1)


def test_lines_serve_where_gravity_ends():
    motion = with_lines(until(sensed(ROLLING), 20), true_tilts(ROLLING))
    assert tilts_of(motion) == pytest.approx(true_tilts(ROLLING), abs=1)


def test_only_a_motion_with_gravity_throughout_needs_no_lines():
    assert not Motion(sensed(ROLLING)).missing(AUTO)
    assert Motion(sensed(ROLLING)).missing(replace(AUTO, gyro="off")) == ("the horizon",)
    assert Motion(until(sensed(ROLLING), 100)).missing(AUTO) == ("the horizon",)


@pytest.mark.parametrize("quarters", [1, 2, -1])
def test_a_shot_on_its_side_or_upside_down_stays_so(quarters):
    rig = Rig(frames=60, aim=lambda t: (0.1, 0, quarters * np.pi / 2 + 0.04 + 0.1 * np.sin(3 * t)))
    tilts = output_tilts(rig, stabilizer.plan(Motion(sensed(rig)), AUTO))
    assert (tilts + 90 * quarters + 180) % 360 == pytest.approx(180, abs=0.8)


def test_a_barrel_roll_is_let_go_and_caught_again():
    tilts = tilts_of(
        sensed(Rig(frames=150, aim=lambda t: (0, 0, 0.1 + 2 * np.pi * np.clip(t - 1.5, 0, 2) / 2)))
    )
    assert np.abs(tilts).max() < 43
    assert tilts[np.r_[:45, 106:150]] == pytest.approx(-5.7, abs=1.5)
