"""Analysis of a caller's own frames, and the plan as data."""

import av
import cv2
import numpy as np
import pytest

import stabilizer
from stabilizer.clips.generate import SyntheticShot
from tests.media import small_pictures

pytestmark = pytest.mark.slow

SIZE = 320, 180


def scaled(picture, dtype):
    peak = 1 if np.dtype(dtype).kind == "f" else np.iinfo(dtype).max
    return (picture * (peak / 255)).astype(dtype)


def shifts(motion):
    return np.array([motion.step(index) @ [160, 90, 1] for index in range(len(motion) - 1)])


def true_shifts(count=6):
    return (SyntheticShot(count, SIZE).steps() @ [160, 90, 1])[:, :2]


@pytest.mark.parametrize(
    ("dtype", "channels", "order"),
    [
        ("uint8", 1, "rgb"), ("uint8", [0, 1, 2], "rgb"), ("uint8", [2, 1, 0, 0], "bgr"),
        ("uint16", [2, 1, 0], "bgr"), (">u2", [1], "rgb"), ("float16", [0, 1, 2, 0], "rgb"),
        ("float16", 1, "rgb"), ("float32", [2, 1, 0], "bgr"),
    ],
)  # fmt: skip
def test_any_array_is_analysed_and_rendered(dtype, channels, order):
    frames = [scaled(each[..., channels], dtype) for each in small_pictures(SIZE, 6)]
    motion = stabilizer.analyze(frames, rate=30, order=order)
    np.testing.assert_allclose(shifts(motion), true_shifts(), atol=0.1)
    plan = stabilizer.plan(motion)
    with stabilizer.Renderer(plan, order=order) as renderer:
        found = renderer.render(frames[2], index=2)
        wanted = renderer.render(small_pictures(SIZE, 6)[2], index=2)[..., channels]
    assert (found.shape, found.dtype.name) == (frames[2].shape, frames[2].dtype.name)
    assert np.abs(np.clip(found / scaled(np.float32(255), dtype), 0, 1) * 255.0 - wanted).max() < 1.01


def test_strides_order_and_a_reused_buffer_change_nothing():
    pictures, wide = small_pictures(SIZE, 6), np.zeros((180, 640, 5), np.uint8)

    def through(buffer):
        for picture in pictures:
            buffer[...] = picture
            yield buffer

    wanted = shifts(stabilizer.analyze(pictures, rate=30))
    for buffer in (pictures[0].copy(), wide[::-1, ::2, 3:0:-1], np.asfortranarray(pictures[0])):
        np.testing.assert_array_equal(shifts(stabilizer.analyze(through(buffer), rate=30)), wanted)
    reverse = stabilizer.analyze([each[..., ::-1] for each in pictures], rate=30, order="bgr")
    np.testing.assert_allclose(shifts(reverse), wanted, atol=0.002)


def test_timestamps_are_kept():
    times = [7.0, 7.04, 7.08, 7.16, 7.2, 7.24]
    motion = stabilizer.analyze(zip(times, small_pictures(SIZE, 6), strict=True))
    np.testing.assert_allclose(motion.times, times)
    assert [stabilizer.plan(motion).index_at(time) for time in (7, 7.15, 7.16, 7.27)] == [0, 2, 3, 5]


def test_pyav_frames_give_the_motion_of_their_file(clip, motion):
    with av.open(clip) as container:
        found = stabilizer.analyze(container.decode(video=0))
    np.testing.assert_allclose(found.times, motion.times, atol=1e-8)
    np.testing.assert_array_equal(shifts(found), shifts(motion))


BLANK = np.zeros((96, 160, 3), np.uint8)


@pytest.mark.parametrize(
    ("frames", "rate", "message"),
    [
        ([], 30, "no frames"),
        ([BLANK], None, "timestamps, or a rate"),
        ([BLANK, BLANK[:50]], 30, "160x50 rgb24, but those before it were 160x96"),
        ([BLANK.astype(float)], 30, "not float64"),
        ([BLANK[..., :2]], 30, "1, 3 or 4 channels"),
        ([BLANK, "frame.png"], 30, "not str"),
        ([(1, BLANK), (1, BLANK)], None, "timestamps must rise"),
        ([(np.nan, BLANK)], None, "timestamps must rise"),
        ([("soon", BLANK)], None, "number of seconds"),
        ([av.VideoFrame(160, 96), BLANK], 30, "those before it"),
    ],
)
def test_bad_frames_get_one_error(frames, rate, message):
    with pytest.raises(stabilizer.SourceError, match=message):
        stabilizer.analyze(frames, rate=rate)


def test_cancelling_stops_the_work_and_leaves_no_file(clip, motion, tmp_path, capfd):
    seen = []

    def progress(state):
        seen.append((state.stage, state.done, state.total))
        if state.done == 2:
            state.cancel()

    with pytest.raises(stabilizer.CancelledError):
        stabilizer.analyze(small_pictures(), rate=30, progress=progress)
    with pytest.raises(stabilizer.CancelledError):
        stabilizer.render(clip, stabilizer.plan(motion), tmp_path, progress=progress)
    assert seen == [("analyze", 1, 12), ("analyze", 2, 12), ("render", 1, 40), ("render", 2, 40)]
    assert list(tmp_path.iterdir()) == []
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("changes", [{}, {"size": (200, 180), "roll": 2}])
def test_a_mapped_point_is_where_the_render_shows_it(motion, changes):
    plan, points = stabilizer.plan(motion, stabilizer.Settings(**changes)), np.array([[0.4, 0.3], [0.6, 0.8]])
    y, x = np.indices((180, 320))
    with stabilizer.Renderer(plan) as renderer:
        for point in points:
            spot = np.exp(-((x + 0.5 - 320 * point[0]) ** 2 + (y + 0.5 - 180 * point[1]) ** 2) / 18)
            shown = renderer.render(np.float32(spot), index=9)
            sums = cv2.moments(shown)
            centre = np.array([sums["m10"], sums["m01"]]) / sums["m00"] + 0.5
            np.testing.assert_allclose(plan.to_output(point, 9) * shown.shape[::-1], centre, atol=0.05)
    np.testing.assert_allclose(plan.to_source(plan.to_output(points, 9), 9), points, atol=1e-6)
    np.testing.assert_allclose(plan.to_source([1, 1], -1), plan.mesh(39)[-1, -1], atol=1e-6)
    np.testing.assert_allclose(plan.matrix(9) @ [0.5, 0.5, 1], plan.to_source([0.5, 0.5], 9), atol=0.002)
    assert plan.to_output(np.empty((0, 2)), 0).shape == (0, 2)
    with pytest.raises(stabilizer.SettingsError, match="pairs"):
        plan.to_output([1, 2, 3, 4], 0)


def test_the_plan_tells_of_cuts_and_confidence():
    first, second = small_pictures((640, 360), 6), [each[::-1] for each in small_pictures((640, 360), 6)]
    plan = stabilizer.plan(stabilizer.analyze(first + second, rate=30), stabilizer.Settings(start=2 / 30))
    assert (len(plan), plan.cuts) == (10, (4,))
    assert (plan.confidence > 0.5).tolist() == [index != 3 for index in range(9)]
    assert 1 < plan.zooms.min() <= plan.zooms.max() <= 1.15
