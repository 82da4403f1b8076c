"""What each hardware encoder is told. None is opened, so no hardware is needed."""

from dataclasses import replace
from pathlib import Path

import av
import pytest

from stabilizer import Settings
from stabilizer.core.geometry import Geometry
from stabilizer.video.read.reader import VideoReader
from stabilizer.video.write.encode import hardware_encoders
from stabilizer.video.write.encode.hardware_options import FAMILIES
from stabilizer.video.write.encode.selection import choose_encoding
from tests.media import make_clip, small_pictures

BUILT = frozenset(av.codecs_available)
CODECS = ("h264", "hevc")


@pytest.fixture
def chosen(tmp_path, monkeypatch):
    """The encoding for a clip at 30 frames a second, on a machine where only one family opens."""
    monkeypatch.setattr(av, "codecs_available", BUILT | {f"{a}_{b}" for a in CODECS for b in FAMILIES})

    def choose(family, size=(1920, 1080), pixels="yuv420p", name="out.mp4", **settings):
        monkeypatch.setattr(hardware_encoders, "can_open", lambda each: each.encoder.endswith(family))
        source = tmp_path / f"{pixels}.mp4"
        with VideoReader(
            source if source.exists() else make_clip(source, small_pictures(), pixels=pixels)
        ) as clip:
            info = replace(clip.info, geometry=Geometry(*size))
            return choose_encoding(clip, Path(name), info, Settings(**{"hardware": "on"} | settings))

    return choose


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("settings", [{}, {"crf": 1}, {"crf": 51}, {"bitrate": 400_000_000}])
def test_ffmpeg_knows_each_option_and_value(codec, settings, chosen):
    families = [family for family in FAMILIES if f"{codec}_{family}" in BUILT]
    assert families
    for family in families:
        encoding = chosen(
            family, pixels="yuv420p10le" if codec == "hevc" else "yuv420p", codec=codec, **settings
        )
        context = av.CodecContext.create(encoding.encoder, "w")
        assert encoding.format.name in [each.name for each in context.codec.video_formats]
        known = {
            each.name: each
            for each in (*context.supported_options.generic, *context.supported_options.private)
        }
        for name, value in encoding.options.items():
            if value.isdigit():
                assert known[name].min <= int(value) <= known[name].max
            else:
                assert value.lstrip("+") in [each.name for each in known[name].choices]


@pytest.mark.parametrize(
    ("size", "crf", "megabits"),
    [((1920, 1080), None, 50), ((1920, 1080), 14, 100), ((3840, 2160), None, 199), ((7680, 4320), None, 240)],
)
def test_nvenc_gets_a_ceiling_that_follows_the_size_and_the_quality(size, crf, megabits, chosen):
    options = chosen("nvenc", size, codec="hevc", crf=crf).options
    assert (options["cq"], options["b"], options["tier"]) == (str(crf or 20), "0", "high")
    assert round(int(options["maxrate"]) / 1e6) == megabits


@pytest.mark.parametrize("family", ["nvenc", "amf"])
def test_a_bitrate_comes_with_a_peak_above_it(family, chosen):
    options = chosen(family, bitrate=50_000_000).options
    assert (options["b"], options["maxrate"]) == ("50000000", "100000000")
    assert not {"cq", "qp_i"} & options.keys()


def test_qsv_stays_in_its_constant_quality_mode(chosen):
    options = chosen("qsv", crf=25).options
    assert options["global_quality"] == "25"
    assert not {"maxrate", "b", "flags"} & options.keys()


def test_videotoolbox_gets_long_gops_and_b_frames_where_they_are_safe(chosen):
    h264, hevc = (chosen("videotoolbox", codec=codec).options for codec in CODECS)
    assert (h264["g"], h264.get("bf"), hevc["g"], hevc["bf"]) == ("250", None, "250", "2")
    assert chosen("videotoolbox", codec="hevc", end=0.1).options["bf"] == "0"


@pytest.mark.parametrize("family", FAMILIES)
def test_full_range_gets_hardware_by_default(family, chosen):
    encoding = chosen(family, pixels="yuvj420p", hardware="auto")
    assert (encoding.encoder, encoding.format.name, encoding.warnings) == (f"h264_{family}", "nv12", ())


@pytest.mark.parametrize(
    ("case", "encoder", "cause"),
    [
        ({"crf": 0}, "libx264", "hardware has no crf 0"),
        ({"codec": "vp9"}, "libvpx-vp9", "hardware is used only for h264 and hevc, not for vp9"),
        ({"pixels": "yuv420p10le"}, "libx264", "hardware is not used for h264 in yuv420p10le"),
    ],
)
def test_what_hardware_cannot_write_is_named_only_when_it_was_asked_for(case, encoder, cause, chosen):
    on, auto = (chosen("nvenc", hardware=choice, **case) for choice in ("on", "auto"))
    assert (on.encoder, on.options) == (encoder, auto.options)
    assert (on.warnings, auto.warnings) == ((f"encoded in software, since {cause}",), ())
