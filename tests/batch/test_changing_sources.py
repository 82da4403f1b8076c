"""A source that changes while it is read gives no result, and leaves nothing in the cache."""

import os
import shutil
from pathlib import Path

import cv2
import pytest

from stabilizer import Settings, SourceError, analyze, plan, render, stabilize
from stabilizer.batch.job import Job
from stabilizer.batch.running import run_job
from stabilizer.filters import XFade
from stabilizer.pipeline.cache.entries import Cache, MotionEntry, OutputRecord
from stabilizer.pipeline.output import OutputTarget
from stabilizer.pipeline.transcoding.filtering import filter_clip
from stabilizer.pipeline.transcoding.joining import join_clips
from tests.batch.helpers import files
from tests.media import make_clip, small_pictures

pytestmark = pytest.mark.slow

SOURCE = Path("a.mp4")
DEFAULTS = Settings()
CHANGED = "changed while it was being read"
CALLS = {
    "stabilize": lambda progress: stabilize(SOURCE, progress=progress),
    "to images": lambda progress: stabilize(SOURCE, "out/%d.png", progress=progress),
    "analyze": lambda progress: analyze(SOURCE, progress=progress),
    "render": lambda progress: render(SOURCE, plan(analyze(SOURCE)), progress=progress),
    "cached": lambda progress: analyze(SOURCE, progress=progress, cache=True),
    "filter": lambda progress: filter_clip(SOURCE, "sobel", OutputTarget(None), DEFAULTS, None, progress),
    "join": lambda progress: join_clips(
        [Path("b.mp4"), SOURCE], XFade("fade", 0), OutputTarget(None), DEFAULTS, None, progress
    ),
}


def at_the_end_of(stage, change):
    return lambda progress: stage in (None, progress.stage) and progress.done == progress.total and change()


def grow():
    with SOURCE.open("ab") as file:
        file.write(bytes(8))


def swap(first, second):
    Path(first).rename("swap")
    Path(second).rename(first)
    Path("swap").rename(second)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_every_call_fails_if_its_source_grows(call, clips):
    clips(SOURCE, "b.mp4")
    with pytest.raises(SourceError, match=f"a.mp4: {CHANGED}"):
        call(at_the_end_of(None, grow))
    assert sorted(map(str, Path().iterdir())) == ["a.mp4", "b.mp4"]
    assert files(Cache().folder) == []


@pytest.mark.parametrize("stage", ["analyze", "render"])
def test_a_clip_that_was_still_being_copied_fails_and_is_done_whole_next_time(stage):
    whole = make_clip(Path("card.ts"), small_pictures(frames=24)).read_bytes()
    (source := Path("a.ts")).write_bytes(whole[: len(whole) * 3 // 4])
    job = Job(source, Path("out"), "a", DEFAULTS)
    outcome = run_job(job, lambda at: (at.stage, at.done) == (stage, 1) and source.write_bytes(whole))
    assert (outcome.status, CHANGED in outcome.error, files("out")) == ("failed", True, [])
    assert run_job(job).report.frames == 24
    assert run_job(job).status == "skipped"


def test_a_clip_that_is_replaced_just_after_its_output_is_named_is_not_recorded_as_done(clips):
    clips(SOURCE, output := Path("out.mp4"))
    record = OutputRecord(SOURCE, DEFAULTS, "here")
    grow()
    record.save(output, output)
    assert OutputRecord(SOURCE, DEFAULTS, "here").load() is None


def test_swapped_images_of_one_size_and_date_are_noticed():
    for number, picture in enumerate(small_pictures(frames=6)):
        cv2.imwrite(f"s{number}.tif", picture, [cv2.IMWRITE_TIFF_COMPRESSION, 1])
        os.utime(f"s{number}.tif", (1, 1))
    job = Job(Path("s0.tif"), Path("out"), "s", DEFAULTS, overwrite=True)
    assert CHANGED in run_job(job, at_the_end_of("analyze", lambda: swap("s2.tif", "s3.tif"))).error
    assert [run_job(job).status for _ in range(2)] == ["done", "skipped"]
    swap("s2.tif", "s3.tif")
    assert job.finished_output() is MotionEntry(job.source, DEFAULTS).load() is None
    swap("s2.tif", "s3.tif")
    assert job.finished_output()
    swap("out/s.stable/s2.tif", "out/s.stable/s3.tif")
    assert job.finished_output() is None


def test_a_change_of_permissions_or_an_identical_copy_is_no_change(clips):
    def touch_up():
        Path(shutil.copy2(SOURCE, "copy")).replace(SOURCE).chmod(0o400)

    clips(SOURCE)
    assert stabilize(SOURCE, progress=at_the_end_of(None, touch_up)).frames == 6


def test_a_source_that_goes_is_not_said_to_be_copied(clips):
    clips(SOURCE)
    with pytest.raises(SourceError, match=r"a\.mp4: went away while it was being read"):
        analyze(SOURCE, progress=lambda _: SOURCE.unlink(missing_ok=True))
