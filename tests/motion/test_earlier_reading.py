"""Motion files from the release that read a clip's first track, uncropped, in its flagged field order."""

import json
import zipfile
from dataclasses import replace

import pytest

import stabilizer
from stabilizer import Motion, MotionError
from stabilizer.backends.selection import select_backend
from stabilizer.pipeline.analysis import analyze_clip
from stabilizer.video.read.reader import VideoReader
from tests.media import jitter, make_clip, small_pictures, with_clap, woven
from tests.video.witness import ffmpeg

pytestmark = pytest.mark.slow

FLAGGED = {"flags": "+ildct+ilme"}


def earlier_motion(source):
    with VideoReader(source, stream_index=0) as clip:
        clip.info = replace(clip.info, field_order=clip.flagged_order)
        motion = Motion(analyze_clip(clip, stabilizer.Settings(), select_backend("opencv"), None))
        motion.save(new := source.with_name("new.motion"))
    with zipfile.ZipFile(new) as given, zipfile.ZipFile(old := source.with_name("old.motion"), "w") as made:
        entries = {name: given.read(name) for name in given.namelist()}
        header = json.loads(entries["header.json"])
        del header["until"]
        for name, data in (entries | {"header.json": json.dumps(header)}).items():
            made.writestr(name, data)
    return Motion.load(old)


def refused(source, motion, fault):
    plan = stabilizer.plan(motion)
    for call in (stabilizer.render, lambda source, plan: stabilizer.Renderer(plan, source)):
        with pytest.raises(MotionError, match=f"was measured {fault}.*; analyze the clip again"):
            call(source, plan)


def test_one_of_another_track_is_refused(tmp_path):
    make_clip(tmp_path / "one.mp4")
    ffmpeg(tmp_path, "-i one.mp4 -map 0 -map 0 -c copy -disposition:0 0 -disposition:1 default two.mkv")
    refused(tmp_path / "two.mkv", earlier_motion(tmp_path / "two.mkv"), "from the first video track")


def test_one_without_the_crop_is_refused(tmp_path):
    motion = earlier_motion(source := make_clip(tmp_path / "in.mp4"))
    refused(with_clap(source, 2, 0, 0, 2), motion, "without the crop")


def test_one_in_the_wrong_field_order_is_refused(tmp_path):
    source = make_clip(tmp_path / "in.mp4", woven((0, 1), (320, 192), 16), options=FLAGGED)
    refused(source, earlier_motion(source), "in the wrong field order")


def test_one_of_the_fields_of_progressive_pictures_still_serves(tmp_path):
    source = make_clip(tmp_path / "in.mp4", small_pictures((320, 192), 16), options=FLAGGED)
    motion = earlier_motion(source)
    report = stabilizer.render(source, stabilizer.plan(motion))
    assert (len(motion), report.frames) == (32, 16)
    assert jitter(report.output) < 0.25 * jitter(source)
