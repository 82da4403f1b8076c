"""Settings for editors, and hardware that may or may not open."""

import os
from contextlib import suppress
from dataclasses import replace

import av
import numpy as np
import psutil
import pytest

from stabilizer import OutputError, Settings, stabilize
from stabilizer.video import hardware
from stabilizer.video.read import reader
from stabilizer.video.read.source import open_source
from stabilizer.video.write.encode import hardware_encoders
from tests.media import colours, make_clip, probe, small_pictures


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("encoding") / "in.mp4"
    return make_clip(path, sound=[("aac", "eng"), ("aac", "fra")], matrix=(0, 1, -1, 0))


@pytest.mark.parametrize("codec", ["h264", "hevc", "av1", "vp9"])
def test_a_bitrate_is_roughly_met(codec, tmp_path):
    source = make_clip(tmp_path / "in.mp4", small_pictures(frames=90))
    for bitrate in (60_000, 240_000):
        settings = Settings(codec=codec, bitrate=bitrate, preset="ultrafast", strength=0)
        size = stabilize(source, settings=settings, overwrite=True).output.stat().st_size
        assert 0.6 < size * 8 / 3 / bitrate < 1.5


@pytest.mark.parametrize(
    ("profile", "name"),
    [
        ("proxy", "Proxy"),
        ("lt", "LT"),
        ("standard", "Standard"),
        ("hq", "HQ"),
        ("4444", "4444"),
        ("xq", "XQ"),
    ],
)
def test_a_prores_profile_is_written(profile, name, source, tmp_path):
    report = stabilize(source, tmp_path, settings=Settings(prores_profile=profile))
    assert (report.output.suffix, probe(report.output).profile, report.warnings) == (".mov", name, ())


def samples(path):
    with av.open(path) as container:
        resampler = av.AudioResampler("flt")
        frames = [each for frame in container.decode(audio=1) for each in resampler.resample(frame)]
    return frames[0].time, np.concatenate([frame.to_ndarray()[0] for frame in frames])


def test_pcm_sound_has_the_same_samples_at_the_same_times(source, tmp_path):
    report = stabilize(source, tmp_path, settings=Settings(audio="pcm"))
    assert (report.output.suffix, report.warnings) == (".mov", ())
    assert [track[:2] for track in probe(report.output).sound] == [("pcm_s24le", "eng"), ("pcm_s24le", "fra")]
    (start, before), (same_start, after) = samples(source), samples(report.output)
    assert same_start == start
    np.testing.assert_allclose(after, before, atol=1e-6)
    with pytest.raises(OutputError, match=r"uncompressed sound in a \.mp4 file; use \.mov"):
        stabilize(source, tmp_path / "out.mp4", settings=Settings(audio="pcm"))


def test_sound_is_left_out_on_request_without_a_warning(source, tmp_path):
    report = stabilize(source, tmp_path, settings=Settings(audio="none"))
    assert (probe(report.output).sound, report.warnings) == ([], ())


def stand_in(monkeypatch, *choices):
    """x264 with each of these options takes the place of the hardware encoders."""
    nv12 = av.VideoFormat("nv12")
    monkeypatch.setattr(
        hardware_encoders,
        "candidates",
        lambda software, _: [replace(software, format=nv12, options=each) for each in choices],
    )


def test_hardware_that_does_not_open_changes_nothing_and_says_why(source, tmp_path, monkeypatch):
    monkeypatch.setattr(hardware, "decoders", lambda *_: ["drm"])  # in the build, but it decodes nothing
    stand_in(monkeypatch, {"profile": "absent"}, {"preset": "absent"})
    on, off = (stabilize(source, tmp_path / f"{x}.mp4", settings=Settings(hardware=x)) for x in ("on", "off"))
    assert (on.decoder, on.encoder, off.warnings) == ("software", "libx264", ())
    assert on.warnings == (
        "encoded in software, since no hardware encoder opens "
        "(libx264: Error setting profile absent; libx264: Error setting preset/tune absent/(null))",
    )
    assert av.logging.get_level() is None
    assert on.output.read_bytes() == off.output.read_bytes()


def test_hardware_that_opens_is_used(source, tmp_path, monkeypatch):
    """Software stands in: the decoder gives NV12 as hardware does, and the encoder takes it."""
    decode = reader.VideoReader._decode

    def as_nv12(self, **options):
        return (each.reformat(format="nv12") if self._device else each for each in decode(self, **options))

    monkeypatch.setattr(hardware, "decoders", lambda _, choice: ["cuda"] * (choice == "on"))
    monkeypatch.setattr(reader, "open_source", lambda path, device=None: open_source(path))
    monkeypatch.setattr(reader.VideoReader, "_decode", as_nv12)
    stand_in(monkeypatch, {"preset": "absent"}, {"crf": "18", "profile": "baseline"})
    on, off = (stabilize(source, tmp_path / f"{x}.mp4", settings=Settings(hardware=x)) for x in ("on", "off"))
    ours, theirs = probe(on.output), probe(off.output)
    assert (on.decoder, ours.profile, theirs.profile) == ("NVDEC", "Constrained Baseline", "High")
    assert (ours.pixels, ours.times, ours.matrix) == (theirs.pixels, theirs.times, theirs.matrix)
    assert np.abs(colours(on.output) - colours(off.output).astype(int)).mean() < 4


def test_full_range_keeps_its_levels_and_its_tag_through_hardware(tmp_path, monkeypatch):
    source = make_clip(tmp_path / "in.mp4", pixels="yuvj420p")
    stand_in(monkeypatch, {"crf": "4", "profile": "baseline"})
    on, off = (
        probe(stabilize(source, tmp_path / f"{x}.mp4", settings=Settings(hardware=x, crf=4)).output)
        for x in ("on", "off")
    )
    assert (on.profile, on.pixels, on.tags) == ("Constrained Baseline", "yuvj420p", off.tags)
    assert np.abs(on.frames[0].to_ndarray() - off.frames[0].to_ndarray().astype(int)).mean() < 1


def test_av1_takes_no_real_time_priority(source, tmp_path):
    usual, seen = os.sched_getscheduler(0), set()

    def look(_):
        for thread in psutil.Process().threads():
            with suppress(ProcessLookupError):
                seen.add(os.sched_getscheduler(thread.id))

    stabilize(source, tmp_path, settings=Settings(codec="av1", preset="ultrafast"), progress=look)
    assert seen == {usual}
