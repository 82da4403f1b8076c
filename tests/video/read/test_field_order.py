"""The pixels decide whether a clip is interlaced, and its flag only where they cannot."""

from functools import cache

import av
import cv2
import numpy as np
import pytest

import stabilizer
from stabilizer import Settings
from stabilizer.cli import run
from stabilizer.clips.generate import SyntheticShot
from stabilizer.video.read.frame_properties import flagged_field_order
from stabilizer.video.read.reader import VideoReader
from tests.media import colours, jitter, make_clip, probe, small_pictures, woven
from tests.video.witness import ffmpeg

pytestmark = pytest.mark.slow

PROGRESSIVE, TOP, BOTTOM = (), (0, 1), (1, 0)
SIZE = (320, 192)


def flagged(path, frames, flag, **options):
    """A clip flagged as progressive or as bottom field first, the only order that PyAV codes by itself."""
    return make_clip(path, frames, options=options | ({"flags": "+ildct+ilme"} if flag else {}))


@cache
def frames_in(order, count=16):
    return woven(order, SIZE, count) if order else np.array(small_pictures(SIZE, count))


def order_of(path):
    with VideoReader(path) as clip:
        return clip.info.field_order


def noisy(frames):
    return np.uint8(np.clip(frames + np.random.default_rng(0).normal(0, 4, frames.shape), 0, 255))


@pytest.mark.parametrize("flag", [PROGRESSIVE, BOTTOM])
@pytest.mark.parametrize("order", [PROGRESSIVE, TOP, BOTTOM])
def test_the_pixels_overrule_the_flag(order, flag, tmp_path):
    with VideoReader(flagged(tmp_path / "in.mp4", frames_in(order), flag)) as clip:
        assert (clip.info.field_order, clip.info.signalled_order) == (order, order or flag)
        assert bool(clip.warnings) == (order not in (PROGRESSIVE, flag))


@pytest.mark.parametrize("flag", [PROGRESSIVE, BOTTOM])
def test_a_still_scene_keeps_its_flag(flag, tmp_path):
    assert order_of(flagged(tmp_path / "in.mp4", noisy(frames_in(PROGRESSIVE)[[0] * 16]), flag)) == flag


@pytest.mark.parametrize(("order", "flag"), [(TOP, PROGRESSIVE), (PROGRESSIVE, BOTTOM), (BOTTOM, BOTTOM)])
@pytest.mark.parametrize("opening", ["black", "still", "fade"])
def test_an_opening_that_shows_nothing_is_skipped(opening, order, flag, tmp_path):
    gains = {"black": np.zeros(30), "still": np.ones(30), "fade": np.linspace(0, 1, 30)}[opening]
    first = np.uint8(gains[:, None, None, None] * frames_in(PROGRESSIVE)[0])
    assert order_of(flagged(tmp_path / "in.mp4", [*first, *frames_in(order)], flag)) == order


@pytest.mark.parametrize("name", ["in.ts", "in.mp4"])
def test_fields_after_a_progressive_title_count(name, tmp_path):
    frames = [*frames_in(PROGRESSIVE), *frames_in(TOP, 32)]
    assert order_of(flagged(tmp_path / name, frames, PROGRESSIVE, g="8")) == TOP


@pytest.mark.parametrize("detail", ["fixed lines", "drifting lines", "repeated rows"])
def test_fine_horizontal_detail_is_not_taken_for_fields(detail, tmp_path):
    scene, rows = cv2.resize(frames_in(PROGRESSIVE)[0], (320, 240)), np.arange(192)[:, None, None]
    frames = np.array(
        [cv2.warpAffine(scene, np.float32([[1, 0, 0], [0, 1, -0.8 * n]]), SIZE) for n in range(24)]
    )
    if detail == "repeated rows":
        frames[:, 1::2] = frames[:, ::2]
    else:
        drift = np.arange(24)[:, None, None, None] * 0.3 * (detail == "drifting lines")
        frames = np.uint8(0.6 * frames + 50 + 50 * np.cos(np.pi * (rows + drift)))
    assert order_of(flagged(tmp_path / "in.mp4", frames, PROGRESSIVE)) == PROGRESSIVE


def test_progressive_frames_keep_their_detail_and_their_flag(tmp_path):
    source, settings = flagged(tmp_path / "psf.mp4", frames_in(PROGRESSIVE), BOTTOM), Settings(crf=0)
    ffmpeg(tmp_path, "-i psf.mp4 -vf setfield=prog -crf 0 plain.mp4")
    psf, plain = (stabilizer.stabilize(each, settings=settings) for each in (source, tmp_path / "plain.mp4"))
    lumas = [
        np.array([each.to_ndarray(format="gray") for each in probe(r.output).frames]) for r in (psf, plain)
    ]
    assert np.abs(lumas[0] - lumas[1].astype(int)).mean() < 0.5
    assert [flagged_field_order(probe(each.output).frames[0]) for each in (psf, plain)] == [
        BOTTOM,
        PROGRESSIVE,
    ]


def field_jitter(frames, order, folder):
    """The jitter from field to field, with each stretched to the height of a frame."""
    shifts = [np.float32([[1, 0, 0], [0, 2, parity]]) for parity in order]
    fields = [
        cv2.warpAffine(frame[parity::2], shift, SIZE, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
        for frame in frames
        for parity, shift in zip(order, shifts, strict=True)
    ]
    return jitter(make_clip(folder / "fields.mp4", fields))


@pytest.fixture(scope="module")
def rumbling():
    moments = np.array(
        [cv2.GaussianBlur(each, (0, 0), 1) for each in SyntheticShot(48, SIZE, rate=60, rumble=2).pictures()]
    )
    moments[::2, ::2] = moments[1::2, ::2]
    return moments[::2]  # the bottom field comes first


@pytest.mark.parametrize("lookahead", [0, 8])
def test_live_steadies_each_field_of_arrays(lookahead, rumbling, tmp_path):
    with stabilizer.Live(lookahead=lookahead, rate=30) as live:
        results = [each for frame in rumbling if (each := live.push(frame)) is not None] + live.flush()
    assert len(results) == len(rumbling)
    before, after = (field_jitter(each[12:], BOTTOM, tmp_path) for each in (rumbling, results))
    assert after < 0.3 * before


@pytest.mark.parametrize("real", [True, False], ids=["fields", "psf"])
def test_the_live_command_keeps_the_flag(real, rumbling, tmp_path):
    flagged(tmp_path / "in.mp4", rumbling if real else frames_in(PROGRESSIVE), BOTTOM)
    ffmpeg(tmp_path, "-i in.mp4 -vf setfield=bff in.y4m")
    output = tmp_path / "out.y4m"
    assert run(["live", str(tmp_path / "in.y4m"), "-o", str(output)]) == 0
    with av.open(output) as container:
        assert flagged_field_order(next(container.decode())) == BOTTOM
    if real:
        assert field_jitter(colours(output), BOTTOM, tmp_path) < 0.3 * field_jitter(
            rumbling, BOTTOM, tmp_path
        )
