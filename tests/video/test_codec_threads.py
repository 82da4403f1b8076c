"""The codecs' threads, and the memory that they hold."""

import re

import pytest

from stabilizer import Settings, stabilize
from stabilizer.core.frame import pixel_format
from stabilizer.core.geometry import Geometry
from stabilizer.core.video_info import VideoInfo
from stabilizer.video import codec_threads
from stabilizer.video.read.demuxing import open_source
from stabilizer.video.read.reader import VideoReader
from tests.media import make_clip, probe, small_pictures

pytestmark = pytest.mark.slow


def x264_options(path):
    """The options that x264 was run with, which it writes into the stream."""
    return dict(re.findall(r" (\w+)=(\S+)", path.read_bytes().decode("latin-1")))


@pytest.mark.parametrize(("count", "alone", "beside"), [(1, 1, 1), (2, 3, 3), (16, 24, 6), (128, 24, 6)])
def test_a_decoder_gets_fewer_threads_beside_an_encoder(count, alone, beside, clip, monkeypatch):
    monkeypatch.setattr(codec_threads, "cores", lambda: count)
    with VideoReader(clip) as first, VideoReader(clip, beside_encoder=True) as second:
        assert [each.stream.codec_context.thread_count for each in (first, second)] == [alone, beside]


def test_a_hardware_decoder_gets_no_more_threads_than_nvdec_has_surfaces_for(clip, monkeypatch):
    """On an H100 it opens for H.264 with 8 threads, and not with 12."""
    monkeypatch.setattr(codec_threads, "cores", lambda: 16)
    monkeypatch.setattr("stabilizer.video.hardware.decoders", lambda *_: ["cuda"])
    monkeypatch.setattr("stabilizer.video.read.reader.open_source", lambda path, *_: open_source(path))
    with VideoReader(clip, "on") as reader:
        assert reader.decoder == "NVDEC"
        assert reader.stream.codec_context.thread_count <= 8


@pytest.mark.parametrize(
    ("count", "size", "threads"),
    [
        (8, (1920, 1080), []),
        (16, (1280, 720), []),
        (64, (1280, 720), []),
        (64, (854, 480), []),
        (16, (1920, 1080), [12, 6]),
        (64, (3840, 2160), [10, 5, 2]),
    ],
)
def test_x264_is_limited_only_where_its_threads_would_fill_the_memory(count, size, threads, monkeypatch):
    monkeypatch.setattr(codec_threads, "cores", lambda: count)
    limits = codec_threads.x264_threads(VideoInfo(pixel_format("yuv420p"), Geometry(*size)), None)
    assert [int(each.partition("=")[2]) for each in limits] == threads


@pytest.mark.parametrize(("requested", "threads"), [(None, "4"), (1, "1"), (5, "5")])
def test_x264_takes_the_limit_or_the_setting(requested, threads, clip, tmp_path, monkeypatch):
    monkeypatch.setattr(codec_threads, "cores", lambda: 16)
    monkeypatch.setattr(codec_threads, "X264_PIXEL_BUDGET", 0)
    monkeypatch.setattr(codec_threads, "X264_MIN_THREAD_LIMIT", 4)
    report = stabilize(clip, tmp_path, settings=Settings(encoder_threads=requested))
    assert (x264_options(report.output)["threads"], report.warnings) == (threads, ())


def test_x265_takes_the_setting_for_its_pool(tmp_path):
    report = stabilize(make_clip(tmp_path / "in.mp4"), settings=Settings(codec="hevc", encoder_threads=3))
    assert b" numa-pools=3 " in report.output.read_bytes()


@pytest.mark.parametrize("codec", ["h264", "hevc", "av1", "vp9", "prores", "ffv1"])
def test_every_codec_takes_the_maximum_threads_or_warns_that_it_does_not(codec, tmp_path):
    source = make_clip(tmp_path / "in.mp4", small_pictures((256, 128), 3))
    report = stabilize(source, settings=Settings(codec=codec, encoder_threads=64))
    assert len(probe(report.output).frames) == 3
    assert any("threads" in each for each in report.warnings) == (codec == "av1")
