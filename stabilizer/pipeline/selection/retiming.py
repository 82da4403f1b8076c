"""Putting a hyperlapse's frames on a clock of their own."""

from collections.abc import Iterator
from fractions import Fraction

from ...core.timing import exact_rate
from ...video.bitstream.messages import BitstreamMessage
from ...video.clip import Clip, TimedFrame

RATE_TOLERANCE = 0.05  # timestamps in whole milliseconds put the usual interval so far out


def usual_rate(clip: Clip, interval: float) -> Fraction:
    """The rate of frames that are mostly `interval` seconds apart. If it varies, a clip may state any."""
    return clip.rate if abs(clip.rate * interval - 1) < RATE_TOLERANCE else exact_rate(1 / interval)


def retimed(frames: Iterator[TimedFrame], clip: Clip) -> Iterator[TimedFrame]:
    """The frames one after another at the clip's rate, from timestamp 0. The first keeps its `time`."""
    ticks, start = 1 / (clip.rate * clip.time_base), 0.0
    earlier: set[BitstreamMessage] = set()
    for index, timed in enumerate(frames):
        start = start if index else timed.time
        pts, end = round(index * ticks), round((index + 1) * ticks)
        # A lasting message is new here if it came with a frame that is left out.
        as_new = [each._replace(repeated=False) for each in timed.messages]
        messages = tuple(
            old if new in earlier else new for old, new in zip(timed.messages, as_new, strict=True)
        )
        yield TimedFrame(timed.frame, start + float(index / clip.rate), pts, end - pts, messages)
        earlier = set(as_new)
