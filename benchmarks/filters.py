"""Each filter's time on a 1080p frame that stays on the device, beside FFmpeg's where that is installed.

Run `python -m benchmarks.filters [--device D] [--no-peers] [NAME ...]`.
"""

import re
import shutil
import subprocess
import time
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated, NamedTuple

import numpy as np
import typer
from PIL import Image
from rich.console import Console
from rich.table import Table

from stabilizer.clips.generate import photograph
from stabilizer.core.frame import planar
from stabilizer.core.geometry import Geometry
from stabilizer.core.video_info import BT709, BT2020, LIMITED, PQ, ColourInfo, VideoInfo
from stabilizer.filters.chain import FilterChain
from stabilizer.filters.stages import FilterContext
from stabilizer.filters.xfade import TransitionRenderer, XFade
from stabilizer.imaging.convert import convert
from stabilizer.imaging.device_frame import DeviceFrame
from stabilizer.imaging.launches import Launch, enqueue
from stabilizer.opencl.device import Device
from stabilizer.opencl.discovery import open_device
from stabilizer.video.read.user_frames import as_frame, info_of_user_frame

SDR = VideoInfo(planar("420", 8), Geometry(1920, 1080), ColourInfo(LIMITED, BT709))
HDR = VideoInfo(planar("420", 10), SDR.geometry, ColourInfo(LIMITED, BT2020, BT2020, PQ))
RGBA = info_of_user_frame(np.empty((1080, 1920, 4), np.uint8), "rgb")
SECONDS = 0.1  # of each timed batch
_MATRIX = "0m=1 2 1 2 4 2 1 2 1:0rdiv=0.0625"
_HABLE = (
    "setparams=color_primaries=9:color_trc=16:colorspace=9,zscale=t=linear:npl=100,format=gbrpf32le,"
    "zscale=p=709,tonemap=hable,zscale=t=709:m=709:r=tv,format=yuv420p"
)


class Case(NamedTuple):
    """One row of the table: a chain, and the equivalent chains of FFmpeg's."""

    chain: str
    opencl: str | None = None  # by default, the same with _opencl; an empty one is not timed
    cpu: str | None = None  # by default, the same
    info: VideoInfo = SDR


CASES = [
    Case("avgblur=1"),
    Case("avgblur=50", ""),  # FFmpeg's takes seconds a frame on a CPU
    Case("boxblur=2"),
    Case("boxblur=50", ""),
    Case(f"convolution={_MATRIX}"),
    *(Case(f"{name}=planes=15") for name in ("sobel", "prewitt", "roberts")),
    Case("erosion"),
    Case("dilation"),
    Case("unsharp"),
    Case("nlmeans"),
    Case("sobel", "", info=RGBA),
    Case("colorkey=white:0.3:0.1", info=RGBA),
    Case("overlay=64:64:file={logo}", "overlay_opencl=64:64", "overlay=64:64"),
    Case("pad=iw:iw:0:(oh-ih)/2"),
    Case("transpose=clock"),
    Case("tonemap", "", _HABLE, HDR),
    Case("xfade=fade:60"),
    Case("lut3d={table}", ""),
    Case("normalize", ""),
    Case("vignette=mode=backward", ""),
    Case("pyrdown", "", "scale=iw/2:ih/2:flags=gauss"),
    Case("pyrup", "", "scale=iw*2:ih*2:flags=gauss"),
]


def noisy_frame(device: Device, info: VideoInfo) -> DeviceFrame:
    """The photograph with a camera's noise, on which the time of nlmeans depends."""
    noise = np.random.default_rng(0).normal(0, 2, (*info.size[::-1], 3))
    pixels = np.clip(Image.fromarray(photograph()).resize(info.size) + noise, 0, 255).astype(np.uint8)
    source, result = DeviceFrame(device, info_of_user_frame(pixels, "rgb")), DeviceFrame(device, info)
    source.upload(as_frame(pixels, source.info, "rgb"))
    enqueue(convert(source, result))
    return result


def time_chain(chain: str, source: DeviceFrame) -> float:
    """The time for a frame: the best of three batches."""
    device = source.device
    with FilterContext() as context:
        launches: list[Launch]
        if chain.startswith("xfade"):
            launches = [
                partial(TransitionRenderer(XFade(), source, noisy_frame(device, source.info)).at, 0.5)
            ]
        else:
            launches, _ = FilterChain(chain, source.info).build(source, context)

        def batch(frames: int) -> float:
            start = time.perf_counter()
            enqueue(launches * frames)
            device.queue.finish()
            return (time.perf_counter() - start) / frames

        batch(1)  # a runtime may finish compiling at the first launch
        frames = min(int(SECONDS / batch(1)) + 1, 500)
        return min(batch(frames) for _ in range(3))


def time_ffmpeg(chain: str, raw: Path, info: VideoInfo, opencl: str | None) -> float | None:
    """FFmpeg's time for a frame, from the gaps in its log. One frame is uploaded and repeated."""
    name = chain.partition("=")[0]
    frames = 1 if "nlmeans" in chain else 4 if opencl else 12
    upload, hardware = "", []
    if opencl:
        upload = "hwupload,"
        hardware = ["-init_hw_device", f"opencl=ocl:{opencl}", "-filter_hw_device", "ocl"]
    repeat = f"{upload}loop={frames}:1,setpts=N"
    second = {"xfade": "", "overlay": "crop=480:270,format=yuva420p,"}.get(name.removesuffix("_opencl"))
    graph = f"{repeat},{chain}"
    if second is not None:
        graph = f"split[a][b];[a]{repeat}[c];[b]{second}{repeat}[d];[c][d]{chain}"
    size = "{}x{}".format(*info.size)
    source = ["-f", "rawvideo", "-pix_fmt", info.format.name, "-s", size, "-i", str(raw)]

    # `bench` logs the time since the frame's start_time. With one of zero, that is the clock.
    graph += ",metadata=add:lavfi.bench.start_time:0,bench=stop"
    command = ["ffmpeg", "-nostdin", "-nostats", *hardware, *source]
    command += ["-filter_complex", graph, "-f", "null", "-"]
    log = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    times = [float(each) for each in re.findall(r"\] t:([\d.]+)", log)]
    return float(median(np.diff(times))) if len(times) > 1 else None


def ffmpeg_device(device: Device) -> str:
    """FFmpeg's choice of the same runtime, for its -init_hw_device."""
    return ",platform_name=" + device.queue.device.platform.name.strip()


def write_inputs(folder: Path) -> dict[str, Path]:
    logo, table = folder / "logo.png", folder / "look.cube"
    image = Image.fromarray(photograph()).resize((480, 270))
    image.putalpha(128)
    image.save(logo)
    entries = np.indices((33, 33, 33)).reshape(3, -1)[::-1].T / 32
    np.savetxt(table, entries**0.8, "%.5f", header="LUT_3D_SIZE 33", comments="")
    return {"logo": logo, "table": table}


def time_peers(case: Case, chain: str, source: DeviceFrame, raw: Path) -> list[float | None]:
    """The seconds for a frame in FFmpeg's OpenCL filter, and in its CPU filter."""
    raw.write_bytes(b"".join(plane.download().tobytes() for plane in source.planes))
    opencl = re.sub(r"^\w+", r"\g<0>_opencl", chain) if case.opencl is None else case.opencl
    return [
        time_ffmpeg(opencl, raw, case.info, ffmpeg_device(source.device)) if opencl else None,
        time_ffmpeg(case.cpu or chain, raw, case.info, None),
    ]


def main(
    names: Annotated[list[str] | None, typer.Argument(help="Only these filters.")] = None,
    device: str | None = None,
    with_peers: Annotated[bool, typer.Option("--peers/--no-peers")] = True,
) -> None:
    opened = open_device(device)
    columns = ["Filter", "Format", "ms a frame"]
    if with_peers := with_peers and bool(shutil.which("ffmpeg")):
        columns += ["FFmpeg OpenCL, ms", "Our speed", "FFmpeg CPU, ms", "Our speed"]
    table = Table(*columns, title=f"Filters at 1080p on {opened.name}")
    sources = {info: noisy_frame(opened, info) for info in (SDR, HDR, RGBA)}
    with TemporaryDirectory() as folder:
        files = write_inputs(Path(folder))
        for case in CASES:
            if not names or case.chain.partition("=")[0] in names:
                chain, source = case.chain.format(**files), sources[case.info]
                seconds = time_chain(chain, source)
                cells = [
                    re.sub(r"=.{17,}|={.*", "", case.chain),
                    case.info.format.name,
                    f"{seconds * 1e3:.3f}",
                ]
                for peer_seconds in (
                    time_peers(case, chain, source, Path(folder, "frame.raw")) if with_peers else ()
                ):
                    cells += (
                        [f"{peer_seconds * 1e3:.1f}", f"{peer_seconds / seconds:.1f}x"]
                        if peer_seconds
                        else ["", ""]
                    )
                table.add_row(*cells)
    Console(width=120).print(table)


if __name__ == "__main__":
    typer.run(main)
