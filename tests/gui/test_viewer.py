"""The viewer: its views, its zoom, what it says of its picture, and the full screen."""

import numpy as np
import pytest
from PyQt6.QtCore import QPoint, QPointF, Qt

from stabilizer.gui.widgets.viewer.overlays import ViewerOverlay
from tests.gui.actions import Key, go_to, turn_wheel

pytestmark = pytest.mark.slow
LEFT = Qt.MouseButton.LeftButton


def test_views_overlays_and_grids(user, shaky):
    user.open(shaky)
    viewer = user.window.viewer
    assert user.find("Viewer's toolbar").minimumWidth() <= 500
    user.press(Key.Key_Right)  # nothing is tracked into the first frame
    user.frame()
    plain = viewer.grab().toImage()
    user.press(Key.Key_G)
    rect, gridded = viewer.viewport.right.rect, viewer.grab().toImage()
    row = round(rect.center().y())
    lighter = [x for x in range(viewer.width()) if gridded.pixel(x, row) > plain.pixel(x, row)]
    assert lighter == [round(rect.x() + rect.width() * third / 3) for third in (1, 2)]
    assert (viewer.mode, user.find("Grid").isChecked()) == ("Result", True)
    user.press(Key.Key_G)
    assert not user.find("Grid").isChecked()

    assert user.pixels_of("#1aff1a") == user.pixels_of("#ffe600") == 0
    user.press(Key.Key_P)
    user.press(Key.Key_C)
    assert viewer.mode == "Side by side"
    assert min(user.pixels_of("#1aff1a"), user.pixels_of("#ffe600")) > 200
    user.click("Split")
    user.drag(viewer, QPoint(300, 50), QPoint(viewer.width() // 4, 50))
    assert viewer.viewport.split == pytest.approx(0.25, abs=0.01)


def test_an_outline_that_leaves_the_original_stays_in_view(user, shaky):
    user.open(shaky)
    user.session.edit_clip(lambda clip: clip.with_settings(zoom="none", roll=10))
    (viewer := user.window.viewer).set_overlay(ViewerOverlay.CROP_OUTLINE, True)
    frame = user.frame()
    rect, plan = viewer.viewport.left.rect, frame.request.plan
    across = np.array([plan.mesh(index)[..., 0] for index in range(len(plan))])
    assert np.ptp(across) > 1.02
    on_screen = rect.x() + across * rect.width()
    assert -2 <= on_screen.min() < on_screen.max() <= viewer.width() / 2 + 2


def test_the_wheel_zooms_about_the_pointer_and_a_drag_pans(user, shaky):
    user.open(shaky)
    viewer, viewport = user.window.viewer, user.window.viewer.viewport
    fitted = viewport.right.rect
    pointer = fitted.topLeft() + QPointF(round(0.7 * fitted.width()), round(0.3 * fitted.height()))
    under = viewport.right.fractions(pointer)
    turn_wheel(viewer, pointer, 5)
    assert viewport.right.rect.width() == pytest.approx(fitted.width() * 1.25**5, abs=2)
    assert viewport.right.fractions(pointer) == pytest.approx(under, abs=0.002)
    user.drag(viewer, pointer.toPoint(), pointer.toPoint() + QPoint(-50, 30))
    assert viewport.right.fractions(pointer + QPointF(-50, 30)) == pytest.approx(under, abs=0.002)
    user.drag(viewer, QPoint(5, 5), QPoint(5000, 5000))
    assert viewport.right.rect.topLeft() == QPointF(0, 0)

    turn_wheel(viewer, pointer, -9)
    assert (viewport.right.rect, user.find("Zoom of the picture").text()) == (fitted, "Fit")
    user.press(Key.Key_Z)
    assert (viewport.right.rect.width(), user.find("Zoom of the picture").text()) == (320, "100%")
    assert not user.session.project.undo_stack[1:]


def test_it_says_why_there_is_no_result_or_no_picture(user, shaky, tmp_path):
    user.open(shaky)
    session, state = user.session, user.session.picture_state
    assert state.badge == ""
    session.range.set(0.5, None)
    go_to(user, 3)
    user.wait(lambda: not session.preview.frame.result)
    assert state.badge == "Outside the range"

    (bad := tmp_path / "bad.mp4").write_bytes(b"no video")
    user.window.commands.open([bad])
    user.wait(lambda: state.failure)
    cause = state.failure
    session.notices.clear()
    assert (session.preview.frame, state.title, state.failure) == (None, "bad.mp4 cannot be shown", cause)


def test_a_frame_in_the_range_with_no_result_is_not_called_outside_it(session_user, shaky):
    frame = session_user.open(shaky)
    frame.original, frame.result = frame.result, None
    assert session_user.session.picture_state.badge in ("Analysing… Not steadied yet", "Stabilizing…")


def test_the_full_screen_keeps_the_keys_and_scrubs(user, shaky):
    user.open(shaky)
    viewer, playhead = user.window.viewer, user.session.playhead
    size = viewer.size()

    def wait_for(window):
        user.wait(lambda: viewer.window() is window and window.isActiveWindow() and viewer.hasFocus())

    user.press(Key.Key_F)
    wait_for(screen := user.find("Full screen viewer"))
    assert viewer.size() == screen.screen().size()
    user.press(Key.Key_L)
    assert playhead.speed == 1
    user.press(Key.Key_Space)
    slider = user.find("Position in the clip")
    user.drag(slider, QPoint(slider.width() // 4, 5), QPoint(slider.width() // 2, 5))
    assert (playhead.speed, playhead.scrubbing) == (0, False)
    assert playhead.index == pytest.approx(19.5, abs=1)
    user.press(Key.Key_Escape)
    wait_for(user.window)
    user.wait(lambda: viewer.size() == size)

    user.bot.mouseClick(viewer, LEFT)  # QTest sends only the second half of a double click
    user.bot.mouseDClick(viewer, LEFT)
    wait_for(screen)
    user.session.load(None)
    assert not screen.isVisible()
