import os
from pathlib import Path

import pytest

import stabilizer
from stabilizer import Settings, SettingsError
from stabilizer.batch.cache import Cache
from tests.batch.watching import files

SOURCE, OUTPUT, PLAIN = Path("a.mp4"), Path("out.mp4"), Settings()


@pytest.fixture(scope="module")
def measured(tiny):
    return stabilizer.analyze(tiny)


@pytest.fixture
def cache(clips):
    clips(SOURCE, OUTPUT)
    return Cache()


def test_an_analysis_serves_until_the_clip_or_a_setting_of_the_analysis_changes(cache, measured):
    cache.motion_keeper(SOURCE, PLAIN)(measured)
    assert len(cache.motion(SOURCE, Settings(smoothness=2, codec="ffv1"))) == 6
    assert cache.motion(SOURCE, Settings(detector="fast")) is None
    os.utime(SOURCE, (1, 1))
    assert cache.motion(SOURCE, PLAIN) is None


def test_a_cached_analysis_is_still_checked_against_the_pictures(cache, measured, monkeypatch):
    cache.motion_keeper(SOURCE, PLAIN)(measured)
    monkeypatch.setattr("stabilizer.motion.signature.difference", lambda *_: 1.0)
    with pytest.raises(stabilizer.MotionError, match="shows another picture"):
        stabilizer.render(SOURCE, stabilizer.plan(cache.motion(SOURCE, PLAIN)))


def test_a_record_holds_for_one_place_and_one_state_of_the_settings_and_their_files(cache):
    Path("mask.png").write_text("one")
    masked = Settings(ignore="mask.png")
    cache.recorder(SOURCE, masked, "here")(OUTPUT, OUTPUT)
    assert cache.finished(SOURCE, masked, "here") == OUTPUT.absolute()
    assert cache.finished(SOURCE, Settings(ignore="mask.png", encoder_threads=1), "here") == OUTPUT.absolute()
    assert cache.finished(SOURCE, masked, "there") is cache.finished(SOURCE, PLAIN, "here") is None
    Path("mask.png").write_text("another")
    assert cache.finished(SOURCE, masked, "here") is None


def test_another_output_of_the_same_size_and_date_is_not_taken_for_ours(cache):
    cache.recorder(SOURCE, PLAIN, "here")(OUTPUT, OUTPUT)
    before = OUTPUT.stat()
    OUTPUT.write_bytes(bytes(before.st_size))
    os.utime(OUTPUT, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert cache.finished(SOURCE, PLAIN, "here") is None


@pytest.mark.parametrize("damage", [b"", b"5", b"[1, 2]", b"PK\xff"])
def test_a_damaged_entry_counts_as_none(cache, measured, damage):
    cache.motion_keeper(SOURCE, PLAIN)(measured)
    cache.recorder(SOURCE, PLAIN, "here")(OUTPUT, OUTPUT)
    for path in cache.folder.iterdir():
        path.write_bytes(damage)
    assert cache.motion(SOURCE, PLAIN) is cache.finished(SOURCE, PLAIN, "here") is None


def test_a_cache_that_cannot_be_written_is_no_obstacle(clips, measured, monkeypatch):
    clips(SOURCE)
    monkeypatch.setenv("STABILIZER_CACHE", "a.mp4/cache")
    Cache().motion_keeper(SOURCE, PLAIN)(measured)
    Cache().recorder(SOURCE, PLAIN, "here")(SOURCE, SOURCE)
    assert files(".") == ["a.mp4"]


def test_the_limit_removes_the_analyses_used_longest_ago_and_nothing_of_the_users(
    cache, measured, monkeypatch
):
    cache.recorder(SOURCE, PLAIN, "here")(OUTPUT, OUTPUT)
    cache.motion_keeper(SOURCE, PLAIN)(measured)
    os.utime(cache.motion_path(SOURCE, PLAIN), (0, 0))
    fillers = [cache.folder / f"{age:032x}.motion" for age in range(1, 6)]
    for age, path in enumerate([cache.folder / "wedding.motion", *fillers]):
        path.write_bytes(bytes(400_000))
        os.utime(path, (age, age))
    assert cache.motion(SOURCE, PLAIN)
    monkeypatch.setenv("STABILIZER_CACHE_MB", "1")
    for place in range(30):  # a tenth of the limit
        Cache().recorder(SOURCE, PLAIN, place)(OUTPUT, OUTPUT)
    assert [path.exists() for path in fillers[:3]] == [False] * 3
    assert fillers[-1].exists()
    assert sum(path.stat().st_size for path in cache.folder.iterdir()) - 400_000 < 1 << 20
    assert (cache.folder / "wedding.motion").exists()
    assert cache.motion(SOURCE, PLAIN)
    assert cache.finished(SOURCE, PLAIN, "here")


def test_a_bad_limit_is_refused(monkeypatch):
    monkeypatch.setenv("STABILIZER_CACHE_MB", "2GB")
    with pytest.raises(SettingsError, match="STABILIZER_CACHE_MB must be a whole number, not '2GB'"):
        Cache()
