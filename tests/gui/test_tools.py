"""Working in the picture with the tools."""

import math

import cv2
import numpy as np
import pytest
from PIL import Image
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtGui import QContextMenuEvent
from PyQt6.QtWidgets import QMenu

from stabilizer import Settings, analyze
from stabilizer.clips.generate import photograph
from stabilizer.gui.models.editors.boxes import INSIDE, dragged
from stabilizer.preview import SCENE
from stabilizer.settings.regions import TimedRegion
from tests.gui.actions import Key, go_to, rgb
from tests.media import make_clip

pytestmark = pytest.mark.slow
LEFT, ALT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.AltModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier


def at(user, x, y, side="left"):
    """The viewer's pixel at some fractions of its left picture, or of its right one."""
    user.frame()
    return getattr(user.window.viewer.viewport, side).points(np.array([[x, y]]))[0].toPoint()


def hold_and_move(user, start, *points):
    user.bot.mousePress(user.window.viewer, LEFT, pos=start)
    for point in points:
        user.bot.mouseMove(user.window.viewer, point)


def let_go(user, point):
    user.bot.mouseRelease(user.window.viewer, LEFT, pos=point)


def edit(user, **settings):
    user.session.edit_clip(lambda clip: clip.with_settings(**settings))


def steps(user):
    return len(user.session.project.undo_stack)


@pytest.mark.parametrize(
    ("grip", "move", "expected"),
    [
        (INSIDE, (2, -2), (0.7, 0, 0.3, 0.4)),
        ((1, 1), (0.1, 2), (0.1, 0.2, 0.4, 0.8)),
        ((-1, 0), (0.5, 0.1), (0.4, 0.2, 0.2, 0.4)),  # past the other side
        ((0, -1), (0.1, 0.4), (0.1, 0.6, 0.3, 0.01)),
    ],
)
def test_a_box_stays_inside_the_picture(grip, move, expected):
    assert dragged((0.1, 0.2, 0.3, 0.4), grip, np.array(move)) == expected


def test_a_mask_is_drawn_given_a_range_moved_resized_and_deleted(user, shaky):
    user.open(shaky)
    marks, viewer = user.session.marks, user.window.viewer
    user.press(Key.Key_X)
    user.drag_over_original((0.1, 0.1), (0.4, 0.4))
    assert (user.session.tools.current, viewer.mode) == (None, "Original")
    go_to(user, 10)
    marks.start_here(marks.selected)
    go_to(user, 19)
    marks.end_here(marks.selected)
    assert [frame for frame in range(40) if marks.shown_at(frame / 30)] == [*range(10, 20)]

    before = steps(user)
    user.drag_over_original((0.25, 0.25), (0.99, 0.45))
    user.drag_over_original((0.7, 0.6), (0.5, 0.9))
    (region,) = user.session.clip.settings.ignore
    assert region.shape == pytest.approx((0.5, 0.3, 0.5, 0.6), abs=0.015)
    assert (region.start, region.end, marks.selected.region) == (0.3333, 0.6667, region)
    hold_and_move(user, at(user, 0.7, 0.5), at(user, 0.3, 0.5))
    user.press(Key.Key_Escape)
    let_go(user, at(user, 0.3, 0.5))
    assert (marks.selected.region, steps(user)) == (region, before + 2)
    user.choose("Undo")
    assert marks.selected.shape == pytest.approx((0.7, 0.3, 0.3, 0.3), abs=0.015)

    assert user.pixels_of("#ff5d5d") > 200
    go_to(user, 20)
    assert user.pixels_of("#ff5d5d") == 0
    user.press(Key.Key_Delete)  # what is not in view is not deleted
    go_to(user, 12)
    viewer.contextMenuEvent(QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at(user, 0.8, 0.4), QPoint()))
    (menu := viewer.findChild(QMenu)).actions()[-1].trigger()
    menu.close()
    assert (marks.all, marks.selected, viewer.mode) == ([], None, "Result")


def test_masks_are_made_nudged_and_deleted_by_keyboard(user, shaky):
    user.open(shaky)
    marks, viewer = user.session.marks, user.window.viewer
    marks.add("ignore", "0,0,0.1,0.1@0-")
    user.press(Key.Key_X)
    user.press(Key.Key_Return)
    user.frame()
    for key, modifiers in (Key.Key_Left, ALT), (Key.Key_Up, ALT), (Key.Key_Down, ALT | SHIFT):
        user.bot.keyClick(viewer, key, modifiers)
    assert marks.selected.shape == (0.395, 0.395, 0.2, 0.205)
    user.press(Key.Key_Right)
    assert user.session.playhead.index == 1
    user.press(Key.Key_Delete)
    user.press(Key.Key_Return)
    assert [marks.selected.region] == [TimedRegion((0, 0, 0.1, 0.1), 0, math.inf)]
    assert len(marks.all) == 1


def test_a_mask_image_is_a_tint_that_can_be_selected(user, shaky, tmp_path):
    user.open(shaky)
    viewer, bitmap = user.window.viewer, np.zeros((20, 30), np.uint8)
    bitmap[:10, 15:] = 255
    Image.fromarray(bitmap).save(path := tmp_path / "mask.png")
    user.press(Key.Key_2)
    marked, free, plain = at(user, 0.75, 0.25), at(user, 0.25, 0.75), viewer.grab().toImage()
    edit(user, ignore=[path])
    user.wait(lambda: user.session.mask_images.bitmaps)
    user.frame()
    tinted = viewer.grab().toImage()
    assert tinted.pixelColor(marked).red() > plain.pixelColor(marked).red()
    assert tinted.pixel(free) == plain.pixel(free)
    for point, shape in (marked, path), (free, None):
        user.bot.mouseClick(viewer, LEFT, pos=point)
        assert getattr(user.session.marks.selected, "shape", None) == shape


def test_clicks_go_to_the_picker_and_following_brings_an_aspect(user, shaky, monkeypatch):
    user.open(shaky)
    viewer, picks = user.window.viewer, []
    monkeypatch.setattr(user.session.picker, "pick", lambda *pick: picks.append(pick))
    for key in Key.Key_H, Key.Key_X, Key.Key_S:
        user.press(key)
        user.bot.mouseClick(viewer, LEFT, pos=at(user, 0.3, 0.6))
    assert [kind for kind, *_ in picks] == ["hold", "scene"]
    assert picks[0][1:] == picks[1][1:] == pytest.approx((0.3, 0.6), abs=0.005)

    positions, labels = user.frame().points
    labels = np.where(positions[:, 0] > 0.5, 2, SCENE)
    user.session.preview.frame.points = user.frame().points._replace(labels=labels)
    lit = []
    for index in positions[:, 0].argmin(), positions[:, 0].argmax():
        viewer._handler.pointer = at(user, *positions[index]).toPointF()
        lit.append((user.pixels_of("#1aff1a") > 100, user.pixels_of("#ff1a1a") > 100))
    assert lit == [(True, False), (False, True)]
    user.bot.keyClick(viewer, Key.Key_Right, ALT)
    user.press(Key.Key_Return)
    assert picks[-1][:2] == ("scene", pytest.approx(0, abs=0.2))

    user.press(Key.Key_T)
    assert "9:16" in viewer.hint
    before = steps(user)
    user.drag_over_original((0.4, 0.3), (0.6, 0.7))
    assert (user.session.clip.settings.aspect, steps(user)) == (9 / 16, before + 1)


def test_the_crop_follows_a_drag_at_once_and_snaps_to_the_middle(user, shaky):
    user.open(shaky)
    viewer, framing = user.window.viewer, user.session.framing
    user.press(Key.Key_R)
    assert viewer.hint.startswith("No room to move")
    edit(user, aspect="9:16")
    before, (start, *stops) = steps(user), (at(user, x, 0.5) for x in (0.5, 0.505, 0.99, 0.7))
    frame = user.frame()
    hold_and_move(user, start, stops[1])
    assert viewer.hint == "At the right edge"
    user.bot.mouseMove(viewer, stops[0])
    assert viewer.hint == "In the middle"
    user.bot.mouseMove(viewer, stops[2])
    assert framing.pending_move(frame) == pytest.approx((0.2, 0), abs=0.005)
    outline = frame.crop_outline.mean(0) + framing.pending_move(frame)
    assert user.frame().crop_outline.mean(0) == pytest.approx(outline, abs=0.02)
    let_go(user, stops[2])
    assert steps(user) == before + 1

    hold_and_move(user, stops[2], start)
    user.press(Key.Key_Escape)
    let_go(user, start)
    assert (framing.position[0], steps(user)) == (pytest.approx(0.7, abs=0.005), before + 1)
    user.press(Key.Key_Escape)
    assert viewer.mode == "Result"

    held = user.frame().request.plan.to_source([0.2, 0.5], 0)
    user.drag(viewer, at(user, 0.2, 0.5, "right"), at(user, 0.7, 0.5, "right"))
    assert user.frame().request.plan.to_output(held, 0)[0] == pytest.approx(0.7, abs=0.03)


def test_the_vertical_preset_gives_room_but_a_turned_result_cannot_be_dragged(user, shaky):
    user.open(shaky)
    edit(user, purpose="vertical", post="transpose=clock")
    assert not user.session.marks.aspect_to_follow
    user.press(Key.Key_R)
    user.drag(user.window.viewer, at(user, 0.2, 0.2, "right"), at(user, 0.7, 0.7, "right"))
    assert user.session.clip.settings.position_x == 0.5
    user.drag_over_original((0.5, 0.5), (0.3, 0.5))
    assert user.session.clip.settings.position_x == pytest.approx(0.3, abs=0.01)


def with_a_line(tilt):
    """Pictures of 256x144 from a camera that rocks, with a magenta line through the scene's middle."""
    scene, random = (
        cv2.resize(photograph(), (480, 360), interpolation=cv2.INTER_AREA),
        np.random.default_rng(1),
    )
    cv2.line(scene, (0, 180), (480, 180), (255, 0, 255), 5)
    for roll in tilt + random.uniform(-2, 2, 24):
        matrix = cv2.getRotationMatrix2D((240, 180), -roll, 1)
        matrix[:, 2] += random.uniform(-2, 2, 2) - (112, 108)
        yield cv2.warpAffine(scene, matrix, (256, 144))


def line_in(image):
    """Two points of the magenta line in fractions, and its angle on the screen in degrees."""
    red, green, blue = np.moveaxis(rgb(image).astype(int), -1, 0)
    points = np.argwhere(np.minimum(red, blue) - green > 120)[:, ::-1] + 0.5
    x, y, *middle = cv2.fitLine(points.astype(np.float32), cv2.DIST_L2, 0, 0.01, 0.01).ravel()
    size = np.array(image.bgra.shape[1::-1])
    reach = 0.4 * np.abs(size / (x + 1e-9, y + 1e-9)).min()
    return (middle + reach * np.array([(-x, -y), (x, y)])) / size, np.degrees(np.arctan2(y, x))


@pytest.mark.parametrize(
    ("side", "tilt", "stored", "settings"),
    [
        ("right", 7, {}, {"roll": 5}),
        ("left", -9, {}, {"horizon": "auto", "roll": -3, "aspect": "1:1"}),
        ("left", 6, {"matrix": (0, 1, -1, 0), "aspect": 2}, {"keyframe": ["0:roll=8", "0.7:roll=-4"]}),
        ("right", -5, {"aspect": 2}, {"mode": "lock", "size": "200x200"}),
    ],
)
def test_a_line_that_is_drawn_comes_out_level_or_upright(
    user, with_cached_motion, tmp_path, side, tilt, stored, settings
):
    width = 256 // stored.get("aspect", 1)
    pictures = (cv2.resize(each, (width, 144), interpolation=cv2.INTER_AREA) for each in with_a_line(tilt))
    path = make_clip(tmp_path / "a.mp4", pictures, **stored)
    user.open(with_cached_motion(path, analyze(path, Settings(horizon=settings.get("horizon", "off")))))
    user.window.resize(1920, 1080)  # so that a pixel of the pointer is a small angle
    edit(user, **settings)
    go_to(user, 9)
    user.press(Key.Key_3)
    user.press(Key.Key_N)
    frame, before = user.frame(), steps(user)
    assert abs((line_in(frame.result)[1] + 45) % 90 - 45) > 2

    ends, angle = line_in(frame.original if side == "left" else frame.result)
    user.drag(user.window.viewer, *(at(user, *end, side) for end in ends))
    level = line_in(user.frame().result)[1]
    assert abs(level) == pytest.approx(round(abs(angle) / 90) * 90, abs=0.3)
    assert steps(user) == before + 1
    assert len(user.session.keyframes.all) == 3 * ("keyframe" in settings)
