"""Dissolves and fades: finding them, keeping them, and planning through them."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

import stabilizer
from stabilizer import Motion, Settings
from stabilizer.clips.generate import SyntheticShot
from stabilizer.core.geometry import Geometry
from stabilizer.core.video_info import VideoInfo
from stabilizer.motion.survey import FrameSurvey
from tests.planes import grey_frame

CALM = SyntheticShot(frames=100, size=(320, 180), shake=0.4, rumble=0.4, pan=0.3)
ROUGH = replace(CALM, shake=4, rumble=2, pan=-0.5, seed=1, view=0.4)
INDEX = np.arange(100)[:, None, None]


@cache
def greys(shot):
    pictures = np.float32([picture[..., 1] for picture in shot.pictures()])
    return pictures[:, ::-1] if shot is ROUGH else pictures


def ramp(start, stop):
    return np.clip((INDEX - start) / (stop - start), 0, 1).astype(np.float32)


def mix(first, second, share):
    return first + (second - first) * share


def dissolve(start=40, stop=60):
    return mix(greys(CALM), greys(ROUGH), ramp(start, stop))


def found(pictures):
    frames = [grey_frame(each.round() / 255) for each in pictures]
    survey = FrameSurvey(VideoInfo(frames[0].format, Geometry(*frames[0].size)))
    for index, frame in enumerate(frames):
        survey.add(index / 30, frame)
    return survey.transitions()


@pytest.mark.parametrize("length", [4, 14, 60])
def test_a_dissolve_is_found_with_its_ends(length):
    start, stop = 50 - length // 2, 50 + length // 2
    ((first, cut, last),) = found(dissolve(start, stop))
    assert (first, cut, last) == pytest.approx((start, 50, stop), abs=1 + length / 5)


def speckled():
    return mix(greys(CALM), greys(ROUGH), np.random.default_rng(0).random((180, 320)) < ramp(40, 60))


def letterboxed():
    return np.pad(dissolve(), [(0, 0), (30, 30), (0, 0)])


def through(level, second=ROUGH, out=(38, 48), back=(52, 62)):
    return mix(mix(greys(CALM), level, ramp(*out)), greys(second), ramp(*back))


@pytest.mark.parametrize(
    "pictures",
    [
        speckled,
        letterboxed,
        pytest.param(lambda: through(0), id="black"),
        pytest.param(lambda: through(255, CALM), id="white, to the same scene"),
        pytest.param(lambda: through(0, back=(51, 52)), id="out only"),
        pytest.param(lambda: through(0, out=(20, 50), back=(50, 80)), id="slow"),
        pytest.param(lambda: through(0) * np.where(INDEX < 50, 1, 0.08), id="into the night"),
    ],
)
def test_other_transitions_end_a_shot_once(pictures):
    assert [cut for _, cut, _ in found(pictures())] == [pytest.approx(50, abs=4)]


def covered_by_hand():
    edge = 400 * (ramp(35, 45) - ramp(55, 65))
    return greys(ROUGH) * np.clip((np.arange(320) + 40 - edge) / 40, 0, 1)


def defocused():
    blurs = 0.1 + 60 * np.exp(-(((np.arange(100) - 50) / 8) ** 2))
    return [cv2.blur(each, (int(2 * blur) + 1,) * 2) for each, blur in zip(greys(ROUGH), blurs, strict=True)]


@pytest.mark.parametrize(
    "pictures",
    [
        covered_by_hand,
        defocused,
        pytest.param(lambda: greys(ROUGH) * (abs(INDEX - 50) > 5), id="covered at once"),
        pytest.param(lambda: through(255, CALM, (47, 48), (49, 57)), id="flash"),
        pytest.param(lambda: greys(ROUGH) * (1 - 0.4 * ramp(35, 50) + 0.4 * ramp(50, 65)), id="exposure"),
        pytest.param(lambda: greys(ROUGH) * (ramp(2, 20) - ramp(80, 97)), id="fades at the ends"),
        pytest.param(lambda: dissolve(49, 50), id="hard cut"),
        pytest.param(lambda: mix(greys(CALM), greys(ROUGH), np.arange(320) < 320 * ramp(40, 60)), id="wipe"),
        pytest.param(lambda: np.zeros((9, 2, 2)), id="blank"),
    ],
)
def test_what_only_resembles_one_does_not(pictures):
    assert found(pictures()) == ()


@pytest.fixture(scope="module")
def dissolved():
    return stabilizer.analyze(np.uint8(dissolve(46, 54)), rate=30)


def test_its_cut_survives_saving_and_masks(dissolved, tmp_path):
    dissolved.save(tmp_path / "a")
    loaded = Motion.load(tmp_path / "a")
    assert loaded.cuts == dissolved.cuts == pytest.approx([50 / 30], abs=2 / 30)
    assert stabilizer.plan(loaded, Settings(ignore=(0, 0, 0.2, 1))).cuts == (round(30 * loaded.cuts[0]),)


@pytest.mark.parametrize("changes", [{}, {"mode": "lock"}, {"max_zoom": 1.03}, {"start": 1.55, "end": 1.8}])
def test_the_view_eases_from_one_shot_to_the_next_inside_the_frame(dissolved, changes):
    plan = stabilizer.plan(dissolved, Settings(**changes))
    meshes, (cut,) = np.array([plan.mesh(index) for index in range(len(plan))]), plan.cuts
    assert -1e-4 < meshes.min() < meshes.max() < 1 + 1e-4
    assert np.abs(meshes[cut] - meshes[cut - 1]).max() < 0.015
    assert np.abs(np.diff(plan.zooms)).max() < 0.01


def test_each_shot_has_its_own_zoom(dissolved):
    zooms = stabilizer.plan(dissolved).zooms
    assert zooms[0] == zooms[30] < 1.02 < 1.04 < zooms[70] == zooms[-1]


def test_the_blank_in_a_fade_is_not_a_failure_to_track():
    motion = stabilizer.analyze(np.uint8(through(0)[30:70]), rate=30)
    assert (motion.cuts, motion.untracked) == (pytest.approx([20 / 30], abs=0.04), ())
