"""The further pass that adds the fill's trust to a motion, and what happens without it."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import stabilizer
from stabilizer import CancelledError, Motion, MotionError, Progress, Settings
from stabilizer.api.motion import motion_data
from stabilizer.backends.selection import select_backend
from stabilizer.cli import run
from stabilizer.motion.file import with_fill_trust
from stabilizer.pipeline.cache.entries import MotionEntry
from stabilizer.pipeline.measurements import completing
from stabilizer.video.read.opening import open_clip
from tests.media import make_clip, woven

FULL = Settings(full_frame=True)


def measure(source, motion, progress=None):
    with open_clip(source) as clip:
        bare = replace(motion_data(motion), fill_trust=None)
        return completing.complete_motion(bare, clip, FULL, select_backend(None), progress).fill_trust


@pytest.fixture
def no_tracking(monkeypatch):
    monkeypatch.setattr("stabilizer.pipeline.analysis.Tracker", lambda *_, **__: pytest.fail("it tracked"))


@pytest.fixture
def own_clip(clip, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path(shutil.copy(clip, "in.mp4"))


def test_only_the_motions_range_is_read(clip):
    part, told = stabilizer.analyze(clip, Settings(start=0.5, end=1)), []
    assert measure(clip, part, told.append).shape == (15, 4, 4)
    assert told == [Progress(stage="analyze", done=done, total=15) for done in range(1, 16)]


def test_each_field_has_its_own_trust(tmp_path):
    source = make_clip(tmp_path / "in.mp4", woven((1, 0)), options={"flags": "+ildct+ilme"})
    assert measure(source, stabilizer.analyze(source)).shape == (24, 4, 4)


def test_a_proxys_repeats_get_a_trust_from_the_original(shot, tmp_path):
    kept = [frame for frame in range(20) if frame % 9 != 5]
    original = make_clip(tmp_path / "in.mp4", replace(shot, size=(480, 270)).pictures(kept), timestamps=kept)
    proxy = make_clip(
        tmp_path / "proxy.mp4", shot.pictures([each - (each not in kept) for each in range(20)])
    )
    assert measure(original, stabilizer.analyze(proxy)).shape == (20, 4, 4)


def test_another_clip_is_refused_and_the_pass_can_be_cancelled(shot, clip, motion, tmp_path):
    other = make_clip(tmp_path / "b.mp4", [each[::-1] for each in shot.pictures(range(3))])
    with pytest.raises(MotionError, match="is from another clip"):
        measure(other, motion)
    with pytest.raises(CancelledError):
        measure(clip, motion, Progress.cancel)


def test_without_it_the_library_crops_and_says_so(clip, motion, tmp_path):
    assert motion.missing(FULL) == ("full frame",)
    plan = stabilizer.plan(motion, FULL)
    np.testing.assert_array_equal(plan.mesh(7), stabilizer.plan(motion).mesh(7))
    report = stabilizer.render(clip, plan, tmp_path)
    assert report.filled < 1e-4
    assert report.warnings[0].startswith("the motion was not analysed for full frame")


def test_the_render_command_measures_it_and_leaves_the_motion_file(own_clip, motion, no_tracking, capfd):
    motion.save("a.motion")
    before = Path("a.motion").read_bytes()
    assert run(["render", "in.mp4", "--motion", "a.motion", "--style", "full-frame", "--json"]) == 0
    out, err = capfd.readouterr()
    assert json.loads(out)["warnings"] == []
    assert err.startswith("note: a.motion: full frame took a further pass")
    assert Path("a.motion").read_bytes() == before


@pytest.mark.parametrize("flags", [["-o", "taken.mp4"], ["--start", "9"]])
def test_the_render_command_refuses_before_the_pass(flags, own_clip, motion, monkeypatch, capfd):
    monkeypatch.delattr(completing, "analysed_frames")
    motion.save("a.motion")
    Path("taken.mp4").touch()
    assert run(["render", "in.mp4", "--motion", "a.motion", "--full-frame", *flags])
    assert "unexpectedly" not in capfd.readouterr().err


def test_the_cache_gains_it_once_and_still_serves_other_styles(own_clip, motion, no_tracking):
    MotionEntry(own_clip, Settings()).save(motion_data(motion))
    told = []
    for settings in FULL, FULL, Settings.from_style("walking"):
        assert not stabilizer.analyze(own_clip, settings, progress=told.append, cache=True).missing(FULL)
    assert len(told) == len(motion)


def test_a_mesh_export_says_that_it_holds_no_fill(motion, tmp_path):
    plan = stabilizer.plan(motion, Settings(zoom="none", border="fill"))
    warnings = stabilizer.export(plan, "json", tmp_path / "a.json")
    assert "json cannot fill a border, so that is left to the editor" in warnings


@pytest.mark.parametrize("format", ["json", "csv"])
def test_an_editor_gets_a_crop(format, motion, tmp_path):
    trusted = Motion(with_fill_trust(motion_data(motion), np.full((len(motion), 4, 4), 50)))
    warnings = stabilizer.export(stabilizer.plan(trusted, FULL), format, tmp_path / "full")
    stabilizer.export(stabilizer.plan(motion), format, tmp_path / "plain")
    assert f"{format} cannot fill a border, so it zooms to hide it" in warnings
    assert (tmp_path / "full").read_text() == (tmp_path / "plain").read_text()
