"""The filters that treat each component by itself."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from stabilizer.filters import Transpose
from stabilizer.filters.chain import FilterChain
from tests.filters import references as ref
from tests.filters.harness import DEPTHS, assert_rounded, components, run_chain, sample

pytestmark = pytest.mark.slow

MATRIX = np.arange(-10, 15).reshape(5, 5)
# By chain, the result for a component `a` whose letter is `c`. `level` is one 8-bit level.
FORMULAS = {
    "avgblur=3:5:2": lambda a, c, level: a if c == "u" else ref.box(a, 3, 2),
    "avgblur=40": lambda a, c, level: ref.box(a, 40, 40),
    "boxblur=2:2:cw/8:1": lambda a, c, level: (
        ref.box(ref.box(a, 2, 2), 2, 2) if c == "y" else ref.box(a, 3, 3)
    ),
    "unsharp=4.5:5:1.5:5:5:-1": lambda a, c, level: ref.unsharp(
        a, *((4.5, 5, 1.5) if c == "y" else (5, 5, -1))
    ),
    "convolution=0m={0}:0rdiv=0:0bias=-9:2m={0}:2rdiv=0.01".format(" ".join(map(str, MATRIX.flat))): (
        lambda a, c, level: {
            "y": ref.correlate(a, MATRIX / 50) - 9 * level,
            "v": ref.correlate(a, MATRIX / 100),
        }.get(c, a)
    ),
    "sobel=15:0.25:-3": lambda a, c, level: ref.gradient(a, 2) / 4 - 3 * level,
    "prewitt": lambda a, c, level: ref.gradient(a, 1) if c == "y" else a,
    "roberts=15": lambda a, c, level: ref.roberts(a),
    "dilation=40:0": lambda a, c, level: ref.dilation(a, {"y": 40 * level, "u": 0, "v": np.inf}[c]),
    "erosion=coordinates=22": lambda a, c, level: -ref.dilation(-a, bits=22),
    "nlmeans=30:3:0:7:4": lambda a, c, level: ref.nlmeans(a, 30 * level, 3, 7 if c == "y" else 5),
    "transpose": lambda a, c, level: a.T,
    "transpose=clock": lambda a, c, level: np.rot90(a, -1),
    "transpose=2": lambda a, c, level: np.rot90(a),
    "transpose=clock_flip": lambda a, c, level: a[::-1, ::-1].T,
    "transpose=1:landscape": lambda a, c, level: a,
    "pyrdown": lambda a, c, level: cv2.pyrDown(a),
}


@pytest.mark.parametrize("name", DEPTHS)
@pytest.mark.parametrize("chain", FORMULAS, ids=lambda chain: chain[:24])
def test_each_agrees_with_its_formula_up_to_the_borders(device, chain, name):
    info, frame = sample(name)
    expected = {c: FORMULAS[chain](a, c, info.format.peak / 255) for c, a in components(frame).items()}
    assert_rounded(run_chain(device, chain, info, frame), expected)


@pytest.mark.parametrize("name", DEPTHS)
def test_pyrup_doubles_as_opencv_does(device, name):
    info, frame = sample(name, (54, 38))
    assert_rounded(
        run_chain(device, "pyrup", info, frame), {c: cv2.pyrUp(a) for c, a in components(frame).items()}
    )


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (17, 5)])
def test_frames_smaller_than_the_window(device, size):
    info, frame = sample("yuv420p", size)
    for chain in ("avgblur=40", "roberts=15", "nlmeans=30:3:0:7:4", "unsharp=4.5:5:1.5:5:5:-1"):
        expected = {c: FORMULAS[chain](a, c, 1) for c, a in components(frame).items()}
        assert_rounded(run_chain(device, chain, info, frame), expected)


@pytest.mark.parametrize("name", ["nv12", "yuv422p10le", "gray", "grayf32le", "bgra", "rgb48le", "yuva444p"])
def test_every_layout_is_filtered_at_its_own_depth_and_keeps_its_chroma_and_alpha(device, name):
    info, frame = sample(name)
    expected = {c: a if c in "uva" else ref.gradient(a, 2) for c, a in components(frame).items()}
    assert_rounded(run_chain(device, "sobel", info, frame), expected)


def test_interleaved_chroma_is_filtered_apart(device):
    info, frame = sample("nv12")
    expected = {c: ref.dilation(a) if c == "v" else a for c, a in components(frame).items()}
    assert_rounded(run_chain(device, "dilation=0:0", info, frame), expected)


@pytest.mark.parametrize(("name", "level"), [("yuv420p", 1), ("yuv420p16le", 256), ("nv12", 1)])
def test_pad_fills_by_the_clips_matrix_and_keeps_the_planes_together(device, name, level):
    info, frame = sample(name)
    red = {"y": 81.481, "u": 90.2032, "v": 240}
    expected = {c: np.full((50, 70) if c == "y" else (25, 35), red[c] * level) for c in "yuv"}
    for letter, a in components(frame).items():
        x, y = (4, 6) if letter == "y" else (2, 3)
        expected[letter][y : y + a.shape[0], x : x + a.shape[1]] = a
    assert_rounded(run_chain(device, "pad=iw+17:50:5:-1:red", info, frame), expected)


@pytest.mark.parametrize("orientation", [((0, -1), (1, 0)), ((-1, 0), (0, 1)), ((-1, 0), (0, -1))])
def test_a_rotated_clip_is_filtered_as_it_is_shown(device, orientation):
    info, frame = sample("gray", orientation=orientation)
    shown = info.geometry.upright(frame.planes[0])[..., 0]
    result = run_chain(device, "dilation=coordinates=2,pad=iw+3:ih+8:1:0", info, frame)
    expected = np.pad(ref.dilation(shown.astype(float), bits=2), [(0, 8), (1, 2)])
    assert np.array_equal(info.geometry.upright(result.planes[0])[..., 0], expected)


def test_transpose_inverts_the_pixel_aspect_and_loses_no_chroma_of_422(device):
    info, frame = sample("yuv422p")
    info = replace(info, geometry=replace(info.geometry, pixel_aspect=2.0))
    result = FilterChain([Transpose()], info).result
    assert (result.size, result.geometry.pixel_aspect, result.format.name) == ((37, 53), 0.5, "yuv444p")
    assert np.array_equal(
        components(run_chain(device, "transpose", info, frame))["u"][::2], components(frame)["u"].T
    )


@pytest.mark.parametrize(
    ("chain", "size"),
    [
        ("pad=aspect=9/16", (1920, 3412)),
        ("pad=oh*2:ih+20", (2200, 1100)),
        ("pad=w='max(iw,ih)':h=ow", (1920, 1920)),
        ("pyrdown,transpose,pyrup", (1080, 1920)),
    ],
)
def test_the_size_follows_the_filters(chain, size):
    assert FilterChain(chain, sample("yuv420p", (1920, 1080))[0]).result.size == size
