"""The styles, and the scale from more picture to more steadiness."""

import numpy as np
import pytest

from stabilizer import Settings
from stabilizer.gui.models.editors.style import STEPS, place_of, style_of, values_at
from stabilizer.preview import summarise_plan
from stabilizer.settings.schema import STYLES


@pytest.mark.parametrize("zoom_taken", [None, 1.0, 1.043, 1.11, 1.4])
@pytest.mark.parametrize("style", STYLES)
def test_every_step_is_another_and_keeps_the_style(style, zoom_taken):
    along = [Settings(**values_at(style, step, zoom_taken)) for step in STEPS]
    assert along[STEPS.index(0)] == Settings.from_style(style)
    assert len({*along}) == len(STEPS)
    assert {style_of(settings) for settings in along} == {style}
    assert [place_of(settings).step for settings in along] == [*STEPS]  # so a project reopens at its step


@pytest.mark.parametrize("style", STYLES)
def test_a_typed_zoom_limit_or_smoothness_keeps_the_style(style):
    for step, typed in (0, {"smoothness": 0.9}), (0, {"max_zoom": 1.4}), (7, {"max_zoom": 1.12}):
        settings = Settings(**values_at(style, step) | typed)
        assert (style_of(settings), place_of(settings)) == (style, None)


def test_another_kind_of_zoom_is_no_style():
    assert style_of(Settings(zoom="none")) is style_of(Settings(zoom="adaptive")) is None


@pytest.mark.slow
@pytest.mark.parametrize("style", ["handheld", "walking", "action", "tripod"])
def test_picture_is_traded_for_steadiness_along_the_scale(motion, style):
    taken = summarise_plan(motion, Settings.from_style(style)).shake_zoom
    plans = [summarise_plan(motion, Settings(**values_at(style, step, taken))) for step in STEPS[::10]]
    kept = [plan.mean_kept for plan in plans]
    shake = [np.abs(np.diff(plan.smoothed_path[:2], 2)).mean() for plan in plans]
    assert kept[0] > kept[1] + 0.01 > kept[2] + 0.02
    assert (np.diff(kept) < 0.002).all()
    assert shake[0] > shake[1] > shake[2]
    assert (np.diff(shake) < 0.01 * shake[0]).all()
