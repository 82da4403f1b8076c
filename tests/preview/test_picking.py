"""The box that a click means."""

from functools import cache

import numpy as np
import pytest

import stabilizer
from stabilizer import Settings
from stabilizer.api.planning import plan_data
from stabilizer.preview import PreviewFrame, PreviewImage, PreviewRequest, layer_box, subject_box
from tests.layered import Plane, box, motion_from, tracks_of, wander

SHAKE = wander(4, 1, seed=1)
SUBJECT = Plane(SHAKE + 4 * (np.arange(len(SHAKE)) - 6), box(-70, -90, 70, 90))  # central in picture 6


@cache
def planned(**settings):
    tracks = [each.where(each.now.imag > -120) for each in tracks_of(Plane(SHAKE), SUBJECT)[:12]]
    return stabilizer.plan(motion_from(tracks), Settings(**settings))


def frame_of(pixels, plan=None, time=0.2):
    image = PreviewImage(np.uint8(pixels), pixels.shape[1::-1])
    return PreviewFrame(PreviewRequest("clip.mp4", None, None, plan), time, original=image)


def plain(plan=None, time=0.2):
    return frame_of(np.full((360, 640, 4), 90), plan, time)


def overlap(one, other):
    starts, sizes = np.array([one, other]).reshape(2, 2, 2).swapaxes(0, 1)
    shared = ((starts + sizes).min(0) - starts.max(0)).clip(0).prod()
    return shared / (sizes.prod(1).sum() - shared)


@pytest.mark.parametrize(
    ("size", "subject"),
    [
        ((640, 360), (0.3, 0.35, 0.06, 0.3)),
        ((1280, 720), (0.5, 0.2, 0.3, 0.5)),
        ((180, 320), (0.1, 0.45, 0.3, 0.15)),
        ((640, 360), (0.85, 0.6, 0.15, 0.4)),
    ],
)
def test_a_subject_of_two_colours_on_a_shore_is_found_whole_before_analysis(size, subject):
    pixels = np.random.default_rng(0).normal(0, 6, (*size[::-1], 4))
    pixels[: size[1] // 2] += 200, 160, 110, 100
    pixels[size[1] // 2 :] += 60, 120, 70, 100
    left, top, width, height = np.round(np.multiply(subject, size * 2)).astype(int)
    pixels[top : top + height, left : left + width] = 40, 40, 200, 255
    pixels[top + height // 2 : top + height, left : left + width] = 30, 30, 30, 255
    click = np.add(subject[:2], np.multiply(subject[2:], 0.4))
    assert overlap(subject_box(frame_of(pixels), *click), subject) > 0.6


def test_a_subject_that_only_its_motion_shows_is_found():
    assert overlap(subject_box(plain(planned()), 0.47, 0.55), (250 / 640, 0.25, 140 / 640, 0.5)) > 0.6


@pytest.mark.parametrize("find", [subject_box, layer_box])
@pytest.mark.parametrize("click", [(0.5, 0.5), (0, 0), (1, 1)])
def test_where_nothing_tells_it_is_a_small_box_at_the_click(find, click):
    for frame in plain(), plain(planned(), time=5.0):  # analysis has not come so far
        (found,) = Settings(hold=find(frame, *click)).hold
        assert 0.05 < found[2] < 0.15
        assert np.abs(np.add(found[:2], np.divide(found[2:], 2)) - click).max() < 0.06


@pytest.mark.parametrize(("x", "path"), [(0.59, SUBJECT.path), (0.64, SHAKE)])
def test_a_click_beside_an_outline_marks_the_layer_on_its_own_side(x, path):
    found = layer_box(plain(planned()), x, 0.5)
    plan = planned(scene=",".join(map(str, found)) + "@0.2")
    steps = plan_data(plan).fit.steps
    assert np.abs(steps[:, 1] - np.diff(path[:12])).max() < 0.2


def test_a_click_far_from_any_point_marks_no_layer():
    assert layer_box(plain(planned()), 0.5, 0.01) is None


def test_a_click_on_a_lone_point_marks_its_layer_where_that_has_enough():
    tracks = tracks_of(Plane(SHAKE))[:12]
    kept = [(each.now.real > 0) | (np.arange(len(each.now)) == each.now.real.argmin()) for each in tracks]
    frame = plain(
        stabilizer.plan(
            motion_from([each.where(keep) for each, keep in zip(tracks, kept, strict=True)]), Settings()
        )
    )
    lone = tracks[6].now[tracks[6].now.real.argmin()]
    found = layer_box(frame, 0.5 + lone.real / 640, 0.5 + lone.imag / 360)
    assert found[0] + found[2] > 0.5
