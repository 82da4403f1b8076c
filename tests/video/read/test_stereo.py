"""Video that holds a view for each eye."""

import av
import numpy as np
import pytest

import stabilizer
from stabilizer import SourceError
from stabilizer.cli import run
from stabilizer.clips.generate import photograph
from stabilizer.core.geometry import Geometry
from stabilizer.motion.stereo import StereoDetector
from stabilizer.preview.clip_summary import summarise_clip
from stabilizer.video.read.reader import VideoReader
from tests.media import make_clip
from tests.planes import grey_frame, scene
from tests.video.witness import ffmpeg

REFUSAL = "is stereo 3D video, with the two eyes' views side by side"


def packed(path, arrangement):
    return make_clip(path, options={"x264-params": f"frame-packing={arrangement}"})


def packing_of(path):
    with VideoReader(path) as clip:
        return clip.stereo_packing


@pytest.mark.parametrize(
    ("arrangement", "words"),
    [(2, "in alternate rows"), (3, "side by side"), (4, "one above the other"), (5, "in alternate frames")],
)
def test_the_bitstream_gives_the_packing(tmp_path, arrangement, words):
    assert packing_of(packed(tmp_path / "a.ts", arrangement)) == words


@pytest.mark.parametrize(
    ("mode", "words"),
    [("right_left", "side by side"), ("mono", None), ("anaglyph_cyan_red", None), ("block_lr", None)],
)
def test_matroska_gives_it_unless_one_view_is_decoded(tmp_path, mode, words):
    make_clip(tmp_path / "a.mp4")
    ffmpeg(tmp_path, f"-i a.mp4 -c copy -metadata:s:v stereo_mode={mode} b.mkv")
    assert packing_of(tmp_path / "b.mkv") == words


def test_mp4_gives_it(tmp_path):
    make_clip(tmp_path / "a.mp4")
    ffmpeg(tmp_path, "-i a.mp4 -c copy -metadata:s:v stereo_mode=top_bottom b.mkv")
    ffmpeg(tmp_path, "-i b.mkv -c copy -strict unofficial c.mp4")
    assert packing_of(tmp_path / "c.mp4") == "one above the other"


def test_every_call_that_would_warp_it_refuses_it(tmp_path):
    plan = stabilizer.plan(stabilizer.analyze(make_clip(tmp_path / "flat.mp4")))
    source = packed(tmp_path / "both.mp4", 3)
    with av.open(source) as container:
        frames = list(container.decode(video=0))
    for call in (
        lambda: stabilizer.analyze(source),
        lambda: stabilizer.analyze(frames),
        lambda: stabilizer.stabilize(source),
        lambda: stabilizer.render(source, plan),
        lambda: stabilizer.Renderer(plan, source),
        lambda: stabilizer.export(plan, "csv", tmp_path, source=source),
        lambda: stabilizer.Live().push(frames[0]),
        lambda: summarise_clip(source, None),
    ):
        with pytest.raises(SourceError, match=REFUSAL):
            call()


def test_a_dry_run_refuses_it_and_a_filter_does_not(tmp_path, capfd):
    source = str(packed(tmp_path / "both.mp4", 3))
    assert run(["run", source, "--dry-run"]) != 0
    assert REFUSAL in capfd.readouterr().err
    assert run(["filter", source, "--chain", "unsharp"]) == 0


def test_untagged_eyes_are_refused():
    eyes = [np.hstack([photograph()[y : y + 180, x : x + 160] for x in (700, 705)]) for y in range(500, 506)]
    with pytest.raises(SourceError, match=REFUSAL):
        stabilizer.analyze(eyes, rate=30)


VIEW, OTHER_EYE = scene(320, 360), scene(320, 360, left=208)
BLANK = np.zeros((360, 640))


@pytest.mark.parametrize(
    ("pictures", "words"),
    [
        pytest.param([np.vstack([VIEW, OTHER_EYE])] * 3, "one above the other", id="top and bottom"),
        pytest.param([BLANK] + [np.hstack([VIEW, OTHER_EYE])] * 3, "side by side", id="after black"),
        pytest.param([np.hstack([VIEW, OTHER_EYE])] * 3 + [scene(640, 360)], None, id="only at first"),
        pytest.param([np.hstack([VIEW, VIEW[:, ::-1]])] * 3, None, id="mirrored"),
        pytest.param([np.hstack([VIEW, scene(320, 360, left=900)])] * 3, None, id="split screen"),
        pytest.param([np.tile(scene(80, 90), (4, 8))] * 3, None, id="tiles"),
        pytest.param([np.roll(np.tile(VIEW, 2), 50, 1)] * 3, None, id="two posters"),
        pytest.param([BLANK] * 3, None, id="blank"),
    ],
)
def test_only_two_eyes_look_like_two_eyes(pictures, words):
    detector = StereoDetector(Geometry(*pictures[0].shape[::-1]))
    for picture in pictures:
        detector.add(grey_frame(picture))
    assert detector.packing(at_end=True) == words
