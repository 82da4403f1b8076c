"""Random access gives the same frames as reading through."""

import random
from fractions import Fraction

import numpy as np
import pytest

from stabilizer.video.read.reader import VideoReader
from stabilizer.video.read.seeker import Seeker
from tests.media import make_clip, probe, small_pictures

pytestmark = pytest.mark.slow

REORDERED = {"g": "20", "bf": "3", "b_strategy": "0"}
VARIABLE_RATE = {"timestamps": [90000 + 3000 * i + 170 * (i % 5) + 50000 * (i > 40) for i in range(90)]}
SOURCES = {
    "in.mp4": {"options": REORDERED},
    "variable_rate.mp4": {"options": REORDERED, "time_base": Fraction(1, 90000), **VARIABLE_RATE},
    "open.mp4": {"options": REORDERED | {"x264-params": "open-gop=1"}},
    "open.mov": {"codec": "libx265", "options": {"g": "20"}},
    "in.mkv": {"options": REORDERED},
    "in.webm": {"codec": "libvpx-vp9", "options": {"g": "20"}},
    "in.ts": {"options": REORDERED},
    "mpeg2.ts": {"codec": "mpeg2video", "options": {"g": "12", "bf": "2"}},
    "in.avi": {"options": REORDERED},
    "mjpeg.avi": {"codec": "mjpeg", "pixels": "yuvj420p"},
}


@pytest.mark.parametrize("name", SOURCES)
def test_any_frame_in_any_order_is_the_one_that_reading_through_gives(name, tmp_path):
    source = make_clip(tmp_path / name, small_pictures((96, 64), 90), **SOURCES[name])
    lumas = [frame.to_ndarray()[:64] for frame in probe(source).frames]
    with VideoReader(source) as clip:
        times = [timed.time for timed in clip.frames()]
    assert len(times) == 90
    visits = [*random.Random(0).sample(range(90), 30), *range(89, 55, -1), 0, 89]
    with VideoReader(source) as clip:
        seeker = Seeker(clip)
        for index in visits:
            timed = seeker.at(times[index] + 0.02 * (index % 2))
            assert timed.time == times[index]
            np.testing.assert_array_equal(timed.frame.planes[0][..., 0], lumas[index])
        assert [seeker.at(time).time for time in (-1, 99)] == [0, times[-1]]
        assert clip.warnings == {}
