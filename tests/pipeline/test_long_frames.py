"""Ranges that begin or end inside a frame."""

from fractions import Fraction

import av
import numpy as np
import pytest

import stabilizer
from stabilizer import Settings, SettingsError
from stabilizer.video.read.reader import VideoReader
from stabilizer.video.read.seeker import Seeker
from tests.media import colours, make_clip, probe, small_pictures

pytestmark = pytest.mark.slow

# Thirty frames a second, but frame 10 shows from 1/3 to 2 s.
TIMESTAMPS = [1000 * (index + 49 * (index > 10)) for index in range(90)]
TIMING = {"timestamps": TIMESTAMPS, "time_base": Fraction(1, 30000)}


@pytest.fixture(scope="module", params=["in.mp4", "in.mkv"])
def source(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / request.param
    options = {"x264-params": "bframes=3:b-adapt=0:b-pyramid=none:scenecut=0"}  # nothing refers to frame 10
    return make_clip(path, small_pictures(frames=90), audio=[("aac", "eng")], options=options, **TIMING)


@pytest.mark.parametrize(
    ("start", "end", "frames"),
    [(1.5, 2.21, range(10, 18)), (1, 1.5, [10]), (0.2, 1, range(6, 11)), (2.01, 2.02, [11])],
)
def test_the_output_lasts_as_long_as_the_range(start, end, frames, source, tmp_path):
    # With B-frames the edit list has the right length, but ffprobe leaves out a long last frame.
    settings = Settings(start=start, end=end, strength=0, crf=4, preset="ultrafast")
    output = stabilizer.stabilize(source, tmp_path / "out.mov", settings=settings).output
    assert np.abs(colours(output) - colours(source)[frames].astype(int)).mean() < 2
    before, after = probe(source), probe(output)
    times = [max(before.times[each] - before.times[0] - start, 0) for each in frames]
    np.testing.assert_allclose(np.array(after.times, float), times, atol=0.002)
    with av.open(output) as container:
        video = container.streams.video[0]
        assert float(video.duration * video.time_base) == pytest.approx(end - start, abs=0.002)
    was = {data: time - before.times[0] - start for time, data in before.audio[0][2]}
    now = np.array([(time, was[data]) for time, data in after.audio[0][2]], float)
    np.testing.assert_allclose(*now.T, atol=0.002)


def test_a_range_of_the_whole_motion_has_the_same_frames(source, tmp_path):
    stabilizer.analyze(source).save(tmp_path / "whole.motion")
    motion = stabilizer.Motion.load(tmp_path / "whole.motion")
    plan = stabilizer.plan(motion, Settings(start=1.5, end=2.1))
    times = probe(stabilizer.render(source, plan, tmp_path / "out.mov").output).times
    np.testing.assert_allclose(np.array(times, float), [0, 0.5, 0.533, 0.567], atol=0.002)
    assert stabilizer.plan(motion, Settings(end=1)).index_at(motion.origin + 0.9) == 10
    assert len(stabilizer.plan(motion, Settings(start=2))) == 79  # the frame after a long one
    with pytest.raises(SettingsError, match="not 5 s to the end"):
        stabilizer.plan(motion, Settings(start=5))


def test_a_seek_finds_a_long_frame(source):
    with VideoReader(source) as clip:
        assert Seeker(clip).at(1.9).time == pytest.approx(1 / 3, abs=0.001)


def test_a_constant_rate_stays_constant(tmp_path):
    output = stabilizer.stabilize(
        make_clip(tmp_path / "in.mp4"), settings=Settings(start=0.09, end=0.21)
    ).output
    assert probe(output).times == [Fraction(index, 30) for index in range(4)]


def test_a_callers_last_frame_lasts_as_long_as_the_one_before():
    plan = stabilizer.plan(
        stabilizer.analyze((index / 5, each) for index, each in enumerate(small_pictures()))
    )
    assert plan.index_at(2.39) == 11


def test_a_range_may_lie_in_the_late_end_of_an_uneven_frame(tmp_path):
    timestamps = [33 * index + 10 * (index > 5) for index in range(12)]
    source = make_clip(tmp_path / "in.mkv", timestamps=timestamps, time_base=Fraction(1, 1000))
    assert stabilizer.stabilize(source, settings=Settings(start=0.2, end=0.206)).frames == 1
