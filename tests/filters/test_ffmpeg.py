"""FFmpeg as an oracle. These need its command, built with OpenCL, and PoCL."""

import subprocess

import numpy as np
import pytest
from PIL import Image

from stabilizer.core.frame import Frame
from stabilizer.core.video_info import BT709, FULL, PQ
from stabilizer.filters import Lut3D, Overlay, XFade
from stabilizer.filters.tonemap import CURVES
from stabilizer.filters.xfade import TransitionRenderer
from stabilizer.imaging.device_frame import DeviceFrame
from stabilizer.opencl.discovery import open_device
from stabilizer.settings.values import TRANSITIONS
from tests.filters import references as ref
from tests.filters.harness import run_chain, sample, write_cube
from tests.planes import noise

pytestmark = pytest.mark.slow

SIZE = (64, 48)
OPENCL = ["-init_hw_device", "opencl=ocl:,platform_name=Portable", "-filter_hw_device", "ocl"]


def packed(frame):
    return np.concatenate([plane.ravel() for plane in frame.planes])


def ffmpeg(graph, *frames):
    """The samples that come out of a graph, which is given ten frames a second."""
    layout, size = frames[0].format, "{}x{}".format(*frames[0].size)
    source = ["-f", "rawvideo", "-pix_fmt", layout.name, "-s", size, "-r", "10", "-i", "-"]
    command = ["ffmpeg", "-v", "error", *OPENCL * ("_opencl" in graph), *source, "-filter_complex", graph]
    data = b"".join(packed(frame).tobytes() for frame in frames)
    done = subprocess.run([*command, "-f", "rawvideo", "-"], input=data, stdout=subprocess.PIPE, check=True)
    return np.frombuffer(done.stdout, layout.dtype).astype(float)


def filtered(chain, info, frame):
    return packed(run_chain(open_device(), chain, info, frame))


@pytest.mark.parametrize(
    "chain",
    ["avgblur_opencl=3:15:2", "boxblur_opencl", "convolution_opencl=0m=1 2 0 0 0 0 0 0 -3:0bias=128",
     "sobel_opencl=15:0.25", "prewitt_opencl=15:0.5:9", "erosion_opencl=10", "dilation_opencl=10",
     "unsharp_opencl=5:4.5:1", "pad_opencl=96:96:8:4:black",
     *(f"transpose_opencl={way}" for way in range(4))],
)  # fmt: skip
def test_the_same_text_gives_the_same_frame_as_the_opencl_filter(chain):
    info, frame = sample("yuv420p", SIZE)
    expected = ffmpeg(f"hwupload,{chain},hwdownload,format=yuv420p", frame)
    assert np.abs(filtered(chain, info, frame) - expected).max() <= 1


def test_nlmeans_agrees_with_the_cpu_filter_inside():
    info, frame = sample("gray", SIZE)
    frame = Frame(frame.format, (frame.planes[0] // 4,))
    found, expected = filtered("nlmeans=s=10:p=5:r=7", info, frame), ffmpeg("nlmeans=s=10:p=5:r=7", frame)
    assert np.abs(found - expected).reshape(SIZE[::-1])[8:-8, 8:-8].max() <= 1
    assert found.std() < 0.6 * packed(frame).std()


@pytest.mark.parametrize("chain", ["colorkey=0x808080:0.2:0.1", "normalize=independence=0.5", "lut3d"])
def test_colour_filters_agree_with_the_cpu_filters(chain, tmp_path):
    info, frame = sample("rgba", SIZE)
    frame = Frame(
        frame.format, (frame.planes[0] // 2 + np.uint8([20, 60, 100, 0]) | np.uint8([0, 0, 0, 255]),)
    )
    if chain == "lut3d":
        chain = str(Lut3D(write_cube(tmp_path / "look.cube", noise((5, 5, 5, 3), "float64"))))
    assert np.abs(filtered(chain, info, frame) - ffmpeg(chain, frame)).max() <= 1


@pytest.mark.parametrize(
    ("name", "options"),
    [("yuv420p", "PI/5"), ("rgb24", "PI/6:w/2:h/2:backward"), ("gray", "0.9:w/3:h/4:aspect=4/3:dither=0")],
)
def test_vignette_agrees_with_the_cpu_filter_where_black_is_zero(name, options):
    info, frame = sample(name, (640, 480), range=FULL)
    # FFmpeg truncates where we round, takes 127 for grey, and puts a vignette's rim on whole pixels.
    errors = np.abs(filtered(f"vignette={options}", info, frame) - ffmpeg(f"vignette={options}", frame))
    assert np.quantile(errors, 0.998) <= 2
    assert errors.mean() < 0.8


def test_overlay_agrees_with_the_cpu_filter(tmp_path):
    info, frame = sample("rgba", SIZE)
    Image.fromarray(noise((14, 19, 4), "uint8")).save(logo := tmp_path / "logo.png")
    expected = ffmpeg(f"movie={logo}[logo];[0][logo]overlay=16:8:format=rgb", frame)
    assert np.abs(filtered([Overlay(16, 8, logo)], info, frame) - expected).max() <= 1


@pytest.mark.parametrize("curve", list(CURVES)[1:])
def test_the_curves_agree_with_the_cpu_tonemap(curve):
    info, frame = sample("gbrpf32le", SIZE, transfer=PQ, primaries=BT709)
    signal = Frame(frame.format, tuple(0.1 + 0.65 * plane for plane in frame.planes))
    light = Frame(frame.format, tuple(np.float32(ref.pq_light(np.float64(plane))) for plane in signal.planes))
    chain = f"tonemap={curve}:peak=10:desat=0"
    expected = ffmpeg(f"setparams=color_trc=linear,{chain}", light) ** (1 / 2.4)
    assert np.abs(filtered(chain, info, signal) - expected).max() < 1e-4


@pytest.mark.parametrize("transition", TRANSITIONS)
def test_xfade_agrees_with_the_opencl_filter(transition):
    (info, first), device = sample("yuv444p", SIZE), open_device()
    second = Frame(first.format, tuple(~plane for plane in first.planes))
    fader = TransitionRenderer(XFade(transition, 0.4), DeviceFrame(device, info), DeviceFrame(device, info))
    for device_frame, frame in zip(fader.sources, (first, second), strict=True):
        device_frame.upload(frame)
    graph = "split[a][b];[a]hwupload[c];[b]lut=c0=255-val:c1=255-val:c2=255-val,hwupload[d];[c][d]"
    expected = ffmpeg(
        f"{graph}xfade_opencl={transition}:duration=0.4,hwdownload,format=yuv444p", *[first] * 5
    )
    found = packed(fader.at(0.1).download())
    assert np.abs(found - expected.reshape(-1, len(found))[1]).max() <= 1
