"""The shares of the picture that are kept and filled."""

from dataclasses import replace

import numpy as np
import pytest

import stabilizer
from stabilizer import Motion, Settings
from stabilizer.api.motion import motion_data
from stabilizer.api.planning import plan_data
from stabilizer.path.finishing import filled
from tests.motions import motion_of, tremor

FILL = Settings(zoom="none", border="fill")


@pytest.fixture(scope="module")
def shaky():
    return motion_of(tremor(60, 12), roll=tremor(60, 0.03, seed=1).real)


@pytest.mark.parametrize(
    ("settings", "bar"), [(FILL, 0), (FILL, 0.125), (replace(FILL, aspect=1, roll=5), 0)], ids=str
)
def test_the_share_filled_is_that_of_the_pixels_from_outside(settings, bar, shaky):
    boxed = Motion(replace(motion_data(shaky), active_area=(0, bar, 1, 1 - bar)))
    plan, steps = stabilizer.plan(boxed, settings), (np.arange(200) + 0.5) / 200
    pixels = np.stack(np.meshgrid(steps, bar + steps * (1 - 2 * bar)), -1)
    sources = np.array([plan.to_source(pixels, index) for index in range(len(plan))])
    outside = (np.abs(sources - 0.5) > [0.5, 0.5 - bar]).any(-1).mean()
    assert outside > 0.02
    assert filled.measure_share_filled(plan_data(plan)) == pytest.approx(outside, rel=0.02)


def test_another_border_is_no_fill(shaky):
    assert filled.measure_share_filled(plan_data(stabilizer.plan(shaky, Settings(zoom="none")))) == 0


def test_a_long_plan_is_sampled_out_of_step_with_its_shake(monkeypatch):
    plan = plan_data(stabilizer.plan(motion_of(np.resize([0, 20, 0, -20 + 0j], 400)), FILL))
    whole = filled.measure_share_filled(plan)
    monkeypatch.setattr(filled, "MAX_PICTURES", 100)
    assert filled.measure_share_filled(plan) == pytest.approx(whole, rel=0.1)
