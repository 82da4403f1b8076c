"""The viewer and its tools."""

import math

import numpy as np
import pytest
from PyQt6.QtCore import QPoint

from stabilizer.gui.widgets.viewer.overlays import ViewerOverlay
from stabilizer.settings.regions import TimedRegion
from tests.gui.actions import Key, go_to, rows

pytestmark = pytest.mark.slow


def test_views_and_overlays(user, shaky):
    user.open(shaky)
    viewer = user.window.viewer
    user.press(Key.Key_Right)  # nothing is tracked into the first frame

    assert user.pixels_of("#1aff1a") == user.pixels_of("#ffe600") == 0
    user.click("Tracked points")
    user.click("Crop outline")
    assert viewer.mode == "Side by side"
    assert min(user.pixels_of("#1aff1a"), user.pixels_of("#ffe600")) > 200
    user.click("Split")
    user.drag(viewer, QPoint(300, 50), QPoint(viewer.width() // 4, 50))
    assert viewer.split == pytest.approx(0.25, abs=0.01)
    user.click("Zoom to 100%")
    assert viewer.image_rect(user.frame().result).width() == 320


def test_an_outline_that_leaves_the_original_stays_in_view(user, shaky):
    user.open(shaky)
    user.session.edit_clip(lambda clip: clip.with_settings(zoom="none", roll=10))
    (viewer := user.window.viewer).set_overlay(ViewerOverlay.CROP_OUTLINE, True)
    frame = user.frame()
    rect, plan = viewer.image_rect(frame.original), frame.request.plan
    across = np.array([plan.mesh(index)[..., 0] for index in range(len(plan))])
    assert np.ptp(across) > 1.02
    on_screen = rect.x() + across * rect.width()
    assert -2 <= on_screen.min() < on_screen.max() <= viewer.width() / 2 + 2


def test_a_mask_gets_a_range_and_shows_only_then(user, shaky):
    user.open(shaky)
    user.draw("Ignore this", (0.1, 0.1), (0.4, 0.4))
    (shape,) = user.session.clip.settings.ignore
    go_to(user, 10)
    user.click("From here")
    assert user.session.clip.settings.ignore == (TimedRegion(shape, 0.3333, math.inf),)
    go_to(user, 19)
    user.click("To here")
    assert rows(user, "Masks")[0].startswith("Ignore 0:00.33 to 0:00.67")
    assert [frame for frame in range(40) if user.session.marks.shown_at(frame / 30)] == [*range(10, 20)]
    assert user.pixels_of("#ff5d5d") > 200
    go_to(user, 20)
    assert user.pixels_of("#ff5d5d") == 0
    user.click("Always")
    assert user.session.clip.settings.ignore == (shape,)
