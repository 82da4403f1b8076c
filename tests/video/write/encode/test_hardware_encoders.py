"""Hardware encoders that may or may not open. x264 stands in for them."""

from dataclasses import replace

import av
import numpy as np
import pytest

from stabilizer import Settings, stabilize
from stabilizer.video import hardware
from stabilizer.video.read import reader
from stabilizer.video.read.demuxing import open_source
from stabilizer.video.write.encode import hardware_encoders
from stabilizer.video.write.encode.selection import choose_encoding
from tests.media import colours, make_clip, probe


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("encoding") / "in.mp4"
    return make_clip(path, audio=[("aac", "eng"), ("aac", "fra")], matrix=(0, 1, -1, 0))


def stand_in(monkeypatch, *choices):
    """x264 with each of these options takes the place of the hardware encoders."""
    nv12 = av.VideoFormat("nv12")
    monkeypatch.setattr(
        hardware_encoders,
        "hardware_candidates",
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


def test_the_hosts_log_level_is_put_back(source, tmp_path, monkeypatch):
    stand_in(monkeypatch, {"tune": "absent"})
    av.logging.set_level(av.logging.FATAL)
    try:
        with reader.VideoReader(source) as clip:
            encoding = choose_encoding(clip, tmp_path / "out.mp4", clip.info, Settings(hardware="on"))
        assert av.logging.get_level() == av.logging.FATAL
    finally:
        av.logging.set_level(None)
    assert "absent" in encoding.warnings[0]


def test_hardware_that_opens_is_used(source, tmp_path, monkeypatch):
    """Software stands in: the decoder gives NV12 as hardware does, and the encoder takes it."""
    decode = reader.VideoReader._decode

    def as_nv12(self, **options):
        return (each.reformat(format="nv12") if self._device else each for each in decode(self, **options))

    monkeypatch.setattr(hardware, "decoders", lambda _, choice: ["cuda"] * (choice == "on"))
    monkeypatch.setattr(reader, "open_source", lambda path, *_: open_source(path))
    monkeypatch.setattr(reader.VideoReader, "_decode", as_nv12)
    stand_in(monkeypatch, {"preset": "absent"}, {"crf": "18", "profile": "baseline"})
    on, off = (stabilize(source, tmp_path / f"{x}.mp4", settings=Settings(hardware=x)) for x in ("on", "off"))
    in_hardware, in_software = probe(on.output), probe(off.output)
    assert (on.decoder, in_hardware.profile, in_software.profile) == ("NVDEC", "Constrained Baseline", "High")
    assert (in_hardware.pixels, in_hardware.times, in_hardware.matrix) == (
        in_software.pixels,
        in_software.times,
        in_software.matrix,
    )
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
