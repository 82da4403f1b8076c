"""With no OpenCL device."""

import cv2
import numpy as np
import pyopencl as cl
import pytest

import stabilizer
from benchmarks.referee import steadiness
from stabilizer.cli import run
from tests.media import colours, jitter, make_clip, small_pictures

pytestmark = pytest.mark.slow


@pytest.fixture
def _no_device(monkeypatch):
    monkeypatch.setattr(cl, "get_platforms", list)


@pytest.mark.usefixtures("_no_device")
@pytest.mark.parametrize("flags", [[], ["--mode", "lock"]])
def test_run_works_and_says_how_to_get_the_fast_path(clip, flags, tmp_path, capsys):
    assert run(["run", str(clip), "-o", str(tmp_path / "out.mp4"), *flags]) == 0
    assert capsys.readouterr().err.count("for the fast path") == 1
    assert jitter(tmp_path / "out.mp4") < 0.15 * jitter(clip)


@pytest.mark.usefixtures("_no_device")
def test_demo_works(tmp_path, capsys):
    assert run(["demo", str(tmp_path)]) == 0
    assert capsys.readouterr().err.count("for the fast path") == 1
    pair = colours(tmp_path / "mountain_path.compare.mp4")[:12, ..., 1]
    before, after = (steadiness(np.ascontiguousarray(half), 30)[0] for half in np.split(pair, 2, 2))
    assert after < 0.15 * before


@pytest.mark.usefixtures("_no_device")
@pytest.mark.parametrize("flags", [["--post", "unsharp"], ["--border", "blur"], ["--debug-view"]])
def test_what_needs_opencl_says_so(clip, flags, tmp_path, capsys):
    assert run(["run", str(clip), "-o", str(tmp_path), *flags]) == 1
    assert "OpenCL" in capsys.readouterr().err.splitlines()[-1]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("pixels", "changes"),
    [
        ("yuv420p", {}),
        ("yuv422p10le", {"zoom": "none"}),
        ("yuv420p", {"size": (96, 64)}),
        ("bgr0", {"zoom": "none", "border": "mirror", "compare": True}),
    ],
)
def test_it_warps_as_the_device_does(pixels, changes, tmp_path):
    clip = make_clip(tmp_path / "a.mkv", codec="ffv1", pixels=pixels)
    plan, found = stabilizer.plan(stabilizer.analyze(clip), stabilizer.Settings(**changes)), []
    for device in (None, "opencv"):
        with stabilizer.Renderer(plan, clip, device=device) as renderer:
            found.append(renderer.render(index=3))
    assert cv2.PSNR(*found) > 30


@pytest.mark.parametrize("size", [(160, 96), (33, 17), (1, 1)])
def test_live_takes_any_frames(size):
    frames = [np.float16(cv2.resize(each, size) / 255) for each in small_pictures()[:4]]
    with stabilizer.Live(lookahead=0, rate=30, device="opencv") as live:
        for frame in frames:
            found = live.push(frame)
            assert (found.shape, found.dtype) == (frame.shape, frame.dtype)
            assert found.mean() == pytest.approx(frame.mean(), abs=0.05)
