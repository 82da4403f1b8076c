"""The note about a slow encoder."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from stabilizer import Settings, stabilize
from stabilizer.pipeline import advice, output
from stabilizer.video.read.reader import VideoReader
from stabilizer.video.write.encode.encoder import VideoEncoder
from stabilizer.video.write.encode.selection import choose_encoding

pytestmark = pytest.mark.slow

NOTE = "the h264 encoder is what takes the time; --preset ultrafast, for a larger file, is quicker"


@pytest.mark.parametrize(
    ("making", "encoding", "free_frames", "notes"),
    [(0, 2, 0, [NOTE]), (0.3, 4, 20, [NOTE]), (2, 0, 0, []), (0, 0.3, 0, [])],
    ids=["slow", "slow once its look-ahead is full", "another stage is slow", "soon done"],
)
def test_a_slow_encoder_is_noted_once(
    making, encoding, free_frames, notes, clip, tmp_path, monkeypatch, caplog
):
    now, encode = SimpleNamespace(seconds=0), VideoEncoder.encode

    def made(frames):
        for frame in frames:
            now.seconds += making
            yield frame

    def encoded(coder, frame):
        now.seconds += encoding * (coder.frames >= free_frames)
        return encode(coder, frame)

    monkeypatch.setattr(advice, "time", SimpleNamespace(perf_counter=lambda: now.seconds))
    monkeypatch.setattr(output, "with_advice", lambda frames, *rest: advice.with_advice(made(frames), *rest))
    monkeypatch.setattr(VideoEncoder, "encode", encoded)
    stabilize(clip, tmp_path)
    assert caplog.messages == notes


@pytest.mark.parametrize(
    ("suffix", "chosen", "expected"),
    [
        (".mp4", {"preset": "veryslow"}, "--preset faster"),
        (".mp4", {"preset": "ultrafast"}, ""),
        (".mp4", {"codec": "hevc"}, "--codec h264 --preset veryfast"),
        (".mp4", {"codec": "hevc", "preset": "medium"}, "--preset superfast"),
        (".mp4", {"codec": "hevc", "encoder_threads": 1}, "a higher --encoder-threads"),
        (".mov", {"codec": "prores", "preset": "placebo"}, "--codec h264 --preset veryfast"),
        (".webm", {}, "--codec h264 --preset veryfast, in an .mp4 file,"),
        (".png", {}, ""),
    ],
)
def test_the_advice_is_the_smallest_change_that_can_be_followed(suffix, chosen, expected, clip, monkeypatch):
    monkeypatch.setattr(advice, "cores", lambda: 8)
    with VideoReader(clip) as source:
        encoding = choose_encoding(source, Path(f"out{suffix}"), source.info, settings := Settings(**chosen))
    assert advice.quicker_option(encoding, settings) == expected
