"""Marked subjects and timed masks, from pictures to plans."""

import re
from dataclasses import replace

import cv2
import numpy as np
import pytest

import stabilizer
from stabilizer import Settings
from stabilizer.api.motion import motion_data
from stabilizer.api.planning import plan_data
from stabilizer.cli import run
from stabilizer.core.geometry import as_pairs
from stabilizer.motion.subjects import track as tracks
from tests import scenes
from tests.figures import MIDDLE, staged, walk
from tests.filming import jolts
from tests.media import make_clip

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def shot():
    """The figure's centre leaves the picture in frame 34."""
    return staged(walk(44, speed=8, start=372))


@pytest.fixture(scope="module")
def clip(shot, tmp_path_factory):
    return make_clip(tmp_path_factory.mktemp("subjects") / "in.mp4", shot.pictures)


@pytest.fixture(scope="module")
def bare(clip):
    return stabilizer.analyze(clip)


def track_of(motion, settings):
    return plan_data(stabilizer.plan(motion, settings)).subjects["hold"]


def test_frames_that_come_once_are_tracked_both_ways_and_saved(shot, tmp_path):
    settings = Settings(hold=shot.mark(15))
    stabilizer.analyze(iter(shot.pictures), settings, rate=30).save(tmp_path / "a.motion")
    motion = stabilizer.Motion.load(tmp_path / "a.motion")
    assert motion.missing(settings) == ()
    assert motion.missing(Settings(follow=shot.mark(16))) == ("the marked subject",)
    plan, places = stabilizer.plan(motion, settings), as_pairs(shot.centres[:28]) / [640, 360]
    assert np.abs(track_of(motion, settings).centres + MIDDLE - shot.centres)[:28].max() < 2
    assert jolts([plan.to_output(at, index) @ [640, 360j] for index, at in enumerate(places)]).mean() < 0.15
    assert plan.lost == (pytest.approx((33 / 30, 44 / 30), abs=0.1),)


def test_without_the_measurement_points_do_and_the_report_says_so(shot, clip, bare, tmp_path, monkeypatch):
    settings = Settings(hold=shot.mark(15), preset="ultrafast")
    assert np.abs(track_of(bare, settings).centres + MIDDLE - shot.centres)[:28].max() < 4
    monkeypatch.delattr(tracks, "passes_by_points")  # the next plan must not need it
    report = stabilizer.render(
        clip, stabilizer.plan(bare, replace(settings, smoothness=1)), tmp_path / "a.mp4"
    )
    assert report.lost == (pytest.approx((33 / 30, 44 / 30), abs=0.15),)
    assert ["points alone" in each for each in report.warnings] == [True]


def test_the_command_tracks_in_a_proxy_and_names_the_loss(shot, bare, tmp_path, capfd):
    proxy = make_clip(
        tmp_path / "proxy.mp4", [cv2.resize(each, (320, 180), interpolation=3) for each in shot.pictures]
    )
    bare.save(tmp_path / "a.motion")
    region = ",".join(map(str, shot.region(6)))
    assert not run(
        ["render", str(proxy), "--motion", str(tmp_path / "a.motion"), "--start", "0.2", "--hold", region]
    )
    printed = capfd.readouterr()
    assert re.search(r"Lost the subject: \S*1\.[01]\d*( s)? to \S*1\.[45]", printed.out)
    assert "points alone" not in printed.err


def test_an_edited_mask_image_is_another_mark(shot, tmp_path):
    cv2.imwrite(mask := tmp_path / "mask.png", np.uint8([[0, 255, 0]]))
    motion = stabilizer.analyze(shot.pictures[:3], Settings(hold=mask), rate=30)
    assert not motion.missing(Settings(hold=mask))
    cv2.imwrite(mask, np.uint8([[255, 0, 0]]))
    assert motion.missing(Settings(hold=mask))


@pytest.mark.parametrize("kind", ["turned", "deep", "interlaced"])
def test_any_stored_form_gives_the_upright_track(tmp_path, kind):
    shot = staged(walk(20, speed=8), shot=scenes.TRIPOD)
    pictures, options, mark = np.array(shot.pictures), {}, shot.mark(8)
    if kind == "turned":
        pictures, options = np.rot90(pictures, axes=(1, 2)).copy(), {"matrix": (0, 1, -1, 0)}
    elif kind == "deep":
        options = {"pixels": "yuv422p10le"}
    else:
        pictures[::2, 1::2] = pictures[1::2, 1::2]
        pictures, mark = pictures[::2], mark.replace("@0.2667", "@0.14")
        options = {"options": {"flags": "+ildct+ilme", "x264-params": "tff=1"}}
    settings = Settings(hold=mark)
    motion = stabilizer.analyze(make_clip(tmp_path / "in.mp4", pictures, **options), settings)
    assert motion_data(motion).subjects
    errors = track_of(motion, settings).centres + MIDDLE - shot.centres
    assert np.abs(errors).max() < 2
    assert np.abs(np.diff(errors)).mean() < 0.2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"start": 0.7}, "before the start, 0.7 s"),
        ({"end": 0.3}, "after the end, 0.3 s"),
        ({"hold": "0,0,1,1@9"}, "outside the clip"),
    ],
)
def test_a_mark_outside_the_range_is_refused_before_any_work(shot, clip, changes, message):
    with pytest.raises(stabilizer.SettingsError, match=message):
        stabilizer.analyze(clip, Settings(**{"hold": shot.mark(15)} | changes), progress=pytest.fail)


def test_live_refuses_a_region_with_a_time():
    with pytest.raises(stabilizer.SettingsError, match="a region with a time"):
        stabilizer.Live(Settings(ignore="0,0,1,0.5@1-2"))


def test_a_region_is_ignored_only_in_its_range():
    motion = stabilizer.analyze(scenes.plain()[:30], rate=30)
    tracked = stabilizer.plan(motion, Settings(ignore="0,0,1,1@0.3-0.6")).confidence > 0
    assert np.flatnonzero(~tracked).tolist() == [*range(9, 18)]


def test_the_debug_view_draws_the_subjects_box(shot, clip, bare):
    plan = stabilizer.plan(bare, Settings(hold=shot.mark(15), debug_view=True))
    left, top, across, _ = plan_data(plan).subject_boxes(15)["hold"]
    with stabilizer.Renderer(plan, clip) as renderer:
        edge = renderer.render(index=15)[round(360 * top), round(640 * left) : round(640 * (left + across))]
    assert np.median(edge.min(1)) > 230
