"""The option `cache` of `analyze` and `stabilize`."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import stabilizer
from stabilizer import CancelledError, Settings, SettingsError
from stabilizer.pipeline.cache import analysing
from stabilizer.pipeline.cache.entries import Cache
from stabilizer.preview import motion_at_hand
from stabilizer.video.read.reader import VideoReader
from tests.media import make_clip, small_pictures

pytestmark = pytest.mark.slow

CLIP, FOLDER = Path("in.mp4"), Path("made/for/it")
QUICK = Settings(preset="ultrafast")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return make_clip(tmp_path_factory.mktemp("cached") / CLIP)


@pytest.fixture(autouse=True)
def tracked(original, tmp_path, monkeypatch):
    """The clips that were tracked for a cache."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(original, CLIP)
    calls, track = [], analysing.analyze_clip

    def spy(clip, *more, **options):
        calls.append(clip.source)
        return track(clip, *more, **options)

    monkeypatch.setattr(analysing, "analyze_clip", spy)
    return calls


@pytest.fixture
def analyze():
    return lambda source=CLIP, settings=None, cache=FOLDER, **more: stabilizer.analyze(
        source, settings, cache=cache, device="opencv", **more
    )


def test_it_is_off_by_default_and_true_is_the_window_s(analyze):
    stabilizer.analyze(CLIP, device="opencv")
    stabilizer.stabilize(CLIP, settings=QUICK, device="opencv")
    analyze()
    assert not any(Cache().folder.iterdir())
    analyze(cache=True)
    assert motion_at_hand(CLIP, Settings(), None)[0]


def test_both_calls_share_one_analysis_and_give_what_a_new_one_does(analyze, tracked):
    def stabilized(name, **more):
        report = stabilizer.stabilize(CLIP, name, settings=QUICK, device="opencv", **more)
        return report.output.read_bytes()

    told = []
    first, second = analyze(), analyze(cache=str(FOLDER.absolute()), progress=told.append)
    cached = stabilized("cached.mp4", cache=FOLDER)
    assert (len(tracked), told) == (1, [])
    assert np.array_equal(first.step(3), second.step(3))
    assert stabilizer.export(stabilizer.plan(second), "mlt", "it.mlt")  # which needs to know its clip
    assert stabilized("anew.mp4", cache=FOLDER, redo=True) == cached
    assert len(tracked) == 2


def test_another_range_or_file_is_tracked_again(analyze, tracked):
    assert [len(analyze(CLIP, Settings(end=end))) for end in (None, 0.2, None, 0.2)] == [12, 6, 12, 6]
    make_clip(CLIP, small_pictures(frames=9))
    assert (len(analyze()), len(tracked)) == (9, 3)


def test_a_recording_counts_by_all_its_parts(analyze, tracked):
    parts = [CLIP, shutil.copy(CLIP, "more.mp4")]
    assert [len(analyze(each)) for each in (parts, CLIP, parts)] == [24, 12, 24]
    make_clip(Path(parts[1]), small_pictures(frames=9))
    assert (len(analyze(parts)), len(tracked)) == (21, 3)


def test_numbered_images_count_by_their_rate(analyze, tracked):
    stabilizer.stabilize(CLIP, "%02d.png", device="opencv")
    tracked.clear()
    motions = [
        analyze("%02d.png", rate=10),
        analyze("%02d.png", rate=20),
        analyze("%02d.png", Settings(fps=10)),
    ]
    assert [each.times[1] - each.times[0] for each in motions] == pytest.approx([0.1, 0.05, 0.1])
    assert len(tracked) == 2


def test_frames_and_a_cancelled_analysis_leave_nothing(analyze):
    assert len(analyze(small_pictures(), rate=30)) == 12
    with pytest.raises(CancelledError):
        analyze(progress=lambda progress: progress.cancel())
    assert not FOLDER.exists()


def test_a_damaged_entry_is_replaced(analyze, tracked):
    analyze()
    [entry] = FOLDER.iterdir()
    entry.write_bytes(entry.read_bytes()[:5000])
    assert (len(analyze()), len(analyze()), len(tracked)) == (12, 12, 2)


def test_a_cache_that_cannot_be_written_serves_what_it_has(analyze, tracked, monkeypatch):
    def refuse(*_):
        raise PermissionError

    assert len(analyze(cache=CLIP / "below a file")) == len(analyze()) == 12
    monkeypatch.setattr(os, "utime", refuse)  # since permissions do not hold for root
    assert (len(analyze()), len(tracked)) == (12, 2)


def test_threads_share_a_folder(analyze):
    with ThreadPoolExecutor(3) as threads:
        assert [*threads.map(lambda _: len(analyze()), range(6))] == [12] * 6
    assert [each.suffix for each in FOLDER.iterdir()] == [".motion"]


def test_each_folder_keeps_to_the_limit(analyze, monkeypatch):
    monkeypatch.setenv("STABILIZER_CACHE_MB", "1")
    for folder in Path("one"), Path("other"):
        folder.mkdir()
        (old := folder / f"{0:032}.motion").write_bytes(bytes(1 << 20))
        analyze(settings=Settings(end=0.1), cache=folder)
        assert not old.exists()


def test_frames_are_kept_for_a_cached_motion_too(analyze, tracked, monkeypatch):
    analyze()
    told = []
    analyze(settings=Settings(memory_budget=0), keep_frames=True, progress=told.append)
    assert not told
    plan = stabilizer.plan(analyze(keep_frames=True, progress=told.append), QUICK)
    assert (len(tracked), len(told)) == (1, 12)
    monkeypatch.setattr(VideoReader, "decoded_frames", lambda *_: pytest.fail("it is decoded again"))
    assert stabilizer.render(CLIP, plan, device="opencv").frames == 12


@pytest.mark.parametrize("cache", ["", 1, b"folder", "a\0b", ["folder"]])
def test_what_is_no_cache_is_refused(cache):
    for call in stabilizer.analyze, stabilizer.stabilize:
        with pytest.raises(SettingsError, match="cache must be True, False or a folder, not"):
            call(CLIP, cache=cache)
