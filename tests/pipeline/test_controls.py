"""The settings that shape the correction, each on pictures from a known camera."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

import stabilizer
from stabilizer import Settings
from stabilizer.core.geometry import as_pairs
from tests import scenes
from tests.filming import jolts, steadied
from tests.scenes import SHOT, plain

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def shaky(tmp_path_factory):
    return steadied(tmp_path_factory.mktemp("shaky"), plain())


def axes(result, shot=SHOT):
    """The jitter that is left in pan, tilt and roll."""
    centre, across = result.gaze(shot), result.gaze(shot, 0.9) - result.gaze(shot, 0.1)
    return np.array([jolts(path).mean() for path in (centre.real, centre.imag, np.angle(across))])


@pytest.mark.parametrize(
    ("settings", "left"),
    [
        ({"strength": 50}, [0.5, 0.5, 0.5]),
        ({"pan_strength": 0}, [1, 0, 0]),
        ({"tilt_strength": 25}, [0, 0.75, 0]),
        ({"roll_strength": 0}, [0, 0, 1]),
        ({"strength": 50, "pan_strength": 50}, [0.75, 0.5, 0.5]),
        ({"model": "translation"}, [0, 0, 1]),
        ({"model": "similarity"}, [0, 0, 0]),
    ],
)
def test_strengths_leave_their_share_of_the_shake(settings, left, shaky):
    untouched = shaky.with_settings(strength=0)
    assert untouched.plan.zooms.max() == 1
    assert axes(shaky.with_settings(**settings)) / axes(untouched) == pytest.approx(left, abs=0.08)


def test_zoom_strength_is_the_share_of_quick_changes_of_scale(tmp_path):
    shot = replace(SHOT, frames=40, aim=lambda frame: (0, 0, 0, 0.003 * np.sin(2 * frame)))
    result = steadied(tmp_path, shot.pictures())
    pumping = [
        jolts(np.log(np.abs(each.gaze(shot, 0.9) - each.gaze(shot, 0.1)))).mean()
        for each in (result.with_settings(zoom_strength=share) for share in (0, 50, 100))
    ]
    assert np.divide(pumping, pumping[0]) == pytest.approx([1, 0.5, 0], abs=0.1)


def test_the_mesh_can_be_weakened_and_the_readout_given(tmp_path):
    result = steadied(tmp_path, plain(scenes.JELLO))

    def shake(**settings):
        return result.with_settings(**settings).report.shake_after

    rigid = shake(model="similarity")
    assert result.with_settings(model="similarity").plan.mesh(9).shape == (2, 2, 2)
    assert shake(readout=0, mesh_strength=0) == pytest.approx(rigid, rel=0.01)
    assert shake(readout=0) < shake(readout=0, mesh_strength=50) < rigid
    assert shake(readout=25, mesh_strength=0) < 0.7 * rigid < shake(readout=-25, mesh_strength=0)


def test_roll_levels_a_horizon(shaky):
    rolled = shaky.with_settings(roll=3)
    turn = (rolled.gaze(SHOT, 0.9) - rolled.gaze(SHOT, 0.1)) / (shaky.gaze(SHOT, 0.9) - shaky.gaze(SHOT, 0.1))
    assert np.degrees(np.angle(turn)) == pytest.approx(-3, abs=0.1)  # the picture turns against the gaze
    assert rolled.framing()[1] <= 0.001


def test_fast_corners_steady_a_clip_too(tmp_path):
    assert steadied(tmp_path, plain(), detector="fast").jitter() <= 0.15


@pytest.mark.parametrize("time_lapse", [False, True])
def test_lock_does_not_drift(time_lapse, tmp_path):
    shot, random = replace(SHOT, frames=50), np.random.default_rng(0)
    order = random.integers(shot.frames, size=2000)  # filming each frame anew would take minutes
    across = np.linspace(-1, 1, 640).repeat(3).reshape(1, 640, 3)
    grain = np.uint8(random.normal(8, 2, (7, 360, 640, 1)).clip(0)).repeat(3, 3)

    def pictures():
        for index, frame in enumerate(order):
            hour = index / 2000 * time_lapse  # the sun sinks, and the shadow of a cloud crosses
            light = (1 - 0.7 * hour) * (1 - 0.6 * hour * np.sin(4 * across + 30 * hour) ** 2)
            curve = np.uint8(255 * np.linspace(0, 1, 256) ** (1 + hour))
            lit = cv2.multiply(
                cv2.LUT(plain(shot)[frame], curve), np.uint8(255 * light).repeat(360, 0), scale=1 / 255
            )
            yield cv2.addWeighted(lit, 1, grain[index % 7], 1, -8)

    quick = {"options": {"preset": "ultrafast", "crf": "18"}}
    result = steadied(tmp_path, pictures(), quick, mode="lock")
    for place in ((0.5, 0.5), (0.05, 0.05), (0.95, 0.95)):
        gaze = result.gaze(shot, *place, frames=order)
        assert np.abs(gaze - gaze[0]).max() < 0.5


def test_lock_holds_the_view_and_not_the_dashboard(tmp_path):
    dashboard = plain()[0][::-1][170:]
    result = steadied(tmp_path, [np.vstack([each[:170], dashboard]) for each in plain()[:30]], mode="lock")
    gaze = result.gaze(SHOT, 0.5, 0.25, frames=np.arange(30))
    assert np.abs(gaze - gaze.mean()).max() < 0.5


def test_lock_on_motion_without_reference_pictures_warns(shaky):
    assert "not analysed in lock mode" in shaky.with_settings(mode="lock").report.warnings[0]


@pytest.mark.parametrize("kind", ["rectangle", "image", "transparent"])
def test_an_ignored_region_has_no_weight(kind, tmp_path):
    still = plain()[0][::-1]
    pictures = [np.hstack([still[:, :448], picture[:, 448:]]) for picture in plain()[:30]]  # a dashboard
    region, mask = (0, 0, 0.7, 1), np.zeros((90, 160, 4 if kind == "transparent" else 1), np.uint8)
    if kind != "rectangle":
        mask[:, :112, -1] = 255
        cv2.imwrite(region := tmp_path / "mask.png", mask)
    result, frames = steadied(tmp_path, pictures), np.arange(30)
    assert jolts(result.with_settings(ignore=region).gaze(SHOT, 0.85, frames=frames)).mean() < 0.15
    assert np.abs(np.diff(result.with_settings(ignore=(0.7, 0, 0.3, 1)).sources())).max() < 0.01


def test_a_held_subject_is_followed_out_of_its_first_place(tmp_path):
    frames, sprite = np.arange(SHOT.frames), scenes.cutout(130, 110)
    places = 100 + 3 * frames + 4 * np.sin(1.3 * frames) + 1j * (120 + 4 * np.cos(0.9 * frames))
    pictures = [
        scenes.paste(each, sprite, at.real, at.imag) for each, at in zip(plain(), places, strict=True)
    ]
    result = steadied(tmp_path, pictures, hold=(105 / 640, 128 / 360, 120 / 640, 100 / 360))
    centres = as_pairs(places + 65 + 55j) / [640, 360]
    shown = [result.plan.to_output(centre, index) @ [640, 360j] for index, centre in enumerate(centres)]
    assert jolts(shown).mean() < 0.05 * jolts(places).mean()


@pytest.mark.parametrize("style", ["handheld", "walking", "action", "tripod"])
def test_every_style_steadies(style, shaky):
    result = replace(shaky, plan=stabilizer.plan(shaky.plan.motion, Settings.from_style(style)))
    assert jolts(result.gaze(SHOT)).mean() < 0.15


def test_lock_takes_out_wobble_too(tmp_path):
    result = steadied(tmp_path, scenes.WIDE.pictures(), mode="lock")
    assert result.jitter() < result.with_settings(mode="lock", model="similarity").jitter() / 2
