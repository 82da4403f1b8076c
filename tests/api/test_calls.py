import threading
from dataclasses import replace

import numpy as np
import pytest

import stabilizer
from stabilizer import MotionError, Settings
from stabilizer.clips.generate import write_clip
from tests.media import colours, jitter, make_clip

pytestmark = pytest.mark.slow


def test_a_clip_comes_out_steady_and_the_report_is_true(clip, tmp_path):
    report = stabilizer.stabilize(clip, tmp_path)
    before, after = jitter(clip), jitter(report.output)
    assert after < 0.08 * before
    assert report.shake_before == pytest.approx(2 * before, rel=0.05)  # the clip is 320 wide
    assert report.shake_after < 0.08 * report.shake_before
    assert (report.output, report.frames, report.untracked) == (tmp_path / "shaky.stable.mp4", 40, ())


def test_three_calls_equal_one(clip, motion, tmp_path):
    settings = Settings(smoothness=0.3, max_zoom=1.03, interpolation="lanczos", codec="ffv1")
    stabilizer.stabilize(clip, tmp_path / "one.mkv", settings=settings)
    report = stabilizer.render(clip, stabilizer.plan(motion, settings), tmp_path / "three.mkv")
    np.testing.assert_array_equal(colours(tmp_path / "one.mkv"), colours(tmp_path / "three.mkv"))
    assert report.zoom == pytest.approx(1.03)


def test_progress_counts_every_frame_of_both_stages(clip, tmp_path):
    told = []
    stabilizer.stabilize(clip, tmp_path, progress=lambda p: told.append((p.stage, p.done, p.total)))
    assert told == [(stage, done, 40) for stage in ("analyze", "render") for done in range(1, 41)]


@pytest.mark.parametrize("stage", ["analyze", "render"])
def test_an_interruption_leaves_no_file_no_thread_and_the_earlier_output(stage, clip, tmp_path):
    def interrupt(progress):
        if (progress.stage, progress.done) == (stage, 30):
            raise KeyboardInterrupt

    earlier, threads = tmp_path / "out.mp4", threading.active_count()
    earlier.write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        stabilizer.stabilize(clip, earlier, overwrite=True, progress=interrupt)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
    assert threading.active_count() == threads


def test_black_frames_are_reported(shot, tmp_path):
    pictures = [picture * (not 15 <= index < 24) for index, picture in enumerate(shot.pictures())]
    report = stabilizer.stabilize(write_clip(tmp_path / "gap.mp4", pictures))
    assert np.array(report.untracked) * 30 == pytest.approx(np.array([[14, 24]]))


@pytest.mark.parametrize("proxy", ["small", "graded", "turned"])
def test_a_proxys_motion_fits_the_original(proxy, shot, tmp_path):
    pictures, matrix = replace(shot, size=(960, 540)).pictures(), None
    if proxy == "turned":  # stored on its side, as a phone does; making the proxy turned it upright
        pictures, matrix = map(np.rot90, pictures), (0, 1, -1, 0)
    original = make_clip(tmp_path / "original.mp4", pictures, matrix=matrix)
    gamma = 0.6 if proxy == "graded" else 1
    small = [np.uint8(255 * (each / 255) ** gamma) for each in replace(shot, size=(426, 240)).pictures()]
    motion = stabilizer.analyze(
        make_clip(tmp_path / "proxy.mkv", small, options={"crf": "16", "preset": "medium"})
    )
    assert jitter(stabilizer.render(original, stabilizer.plan(motion)).output) < 0.1 * jitter(original)


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (lambda shot: (replace(shot, seed=1).pictures(), 30), "frame 0 shows another picture"),
        (lambda shot: (replace(shot, size=(240, 180)).pictures(), 30), "its aspect is 1.33, not 1.78"),
        (lambda shot: (shot.pictures(), 24), "frame 13 comes at 0.54 s, not 0.43 s"),
        (lambda shot: (list(shot.pictures())[:-1], 30), "it has 39 frames, not 40"),
        (lambda shot: (list(shot.pictures()) * 2, 30), "it has more than 40 frames"),
    ],
)
def test_motion_from_another_clip_is_refused(other, reason, shot, motion, tmp_path):
    path = write_clip(tmp_path / "other.mp4", *other(shot))
    with pytest.raises(MotionError, match=f"is from another clip than .*other.mp4: {reason}"):
        stabilizer.render(path, stabilizer.plan(motion))
    assert list(tmp_path.iterdir()) == [path]


def test_motion_is_refused_for_the_clip_that_it_steadied(clip, motion, tmp_path):
    steady = stabilizer.render(clip, stabilizer.plan(motion), tmp_path).output
    with pytest.raises(MotionError, match="shows another picture"):
        stabilizer.render(steady, stabilizer.plan(motion))
