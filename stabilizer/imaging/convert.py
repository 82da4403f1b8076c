"""Between pixel formats, and between a clip's own components and R'G'B'."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..core.frame import planar
from ..core.geometry import UPRIGHT, Array, Geometry, Orientation
from ..core.video_info import VideoInfo
from ..opencl.kernel import Argument
from ..opencl.memory import Plane
from .device_frame import DeviceFrame
from .launches import Launch, Launcher, Launches


def convert(source: DeviceFrame, result: DeviceFrame, *, only: str = "yuvrgba0") -> Launches:
    """Between canvases of one size. Alpha that is missing is opaque. `only` limits the components."""
    ours, theirs, launcher = source.info, result.info, Launcher(result)
    rgb, was_rgb = ("r" in each.format.letters for each in (theirs, ours))
    if set(only) - set("a0") and (rgb != was_rgb or (not rgb and ours.matrix != theirs.matrix)):
        yield from through_rgb(source, result, partial(launcher.pixels, "convert.recolour"))
        return
    had = source.components
    for letter, plane in result.components.items():
        zero, span = theirs.levels(letter)
        if letter in only and letter in had:
            old_zero, old_span = ours.levels(letter)
            scaling = span / old_span, zero - old_zero * span / old_span
            yield _resample(
                launcher, had[letter], plane, _lattice(ours, letter), _lattice(theirs, letter), *scaling
            )
        elif letter in only:
            yield _resample(
                launcher, source.planes[0], plane, _FULL, _FULL, 0, zero if letter in "uv" else span
            )


class RgbReading(NamedTuple):
    launches: list[Launch]  # to queue first
    planes: list[Plane]  # three, at full size
    matrix: Array  # from their samples to R'G'B'


def read_rgb(source: DeviceFrame, launcher: Launcher) -> RgbReading:
    info, components, launches, planes = source.info, source.components, [], []
    letters = "rgb" if "r" in components else "yuv"
    for letter in letters:
        planes.append(components.get(letter, source.planes[0]))
        if letter in components and info.steps(letter) != (1, 1):
            planes[-1] = launcher.floats(planes[0])
            launches.append(
                _resample(launcher, components[letter], planes[-1], _lattice(info, letter), _FULL)
            )
    matrix = np.linalg.inv(_from_rgb(info, letters))
    if info.format.kind == "grey":
        matrix[:3] = matrix[1] @ [
            [1, 0, 0, 0],
            [0, 0, 0, info.levels("u")[0]],
            [0, 0, 0, info.levels("v")[0]],
            [0, 0, 0, 1],
        ]
    return RgbReading(launches, planes, matrix.ravel())


def through_rgb(
    source: DeviceFrame, result: DeviceFrame, kernel: Callable[..., Launch], *extra: Argument
) -> Launches:
    """Around a kernel that begins with rgb.h's arguments. Alpha is carried over."""
    rgb = read_rgb(source, Launcher(result))
    yield from (*rgb.launches, *write_rgb(rgb, result, kernel, *extra), *convert(source, result, only="a0"))


def write_rgb(
    rgb: RgbReading, result: DeviceFrame, kernel: Callable[..., Launch], *extra: Argument
) -> Launches:
    launcher, info, components, (_, planes, into) = Launcher(result), result.info, result.components, rgb
    letters = "rgb" if "r" in components else "yuv"
    direct = [letter in components and info.steps(letter) == (1, 1) for letter in letters]
    targets = [
        components[c] if own else launcher.floats(planes[0]) for c, own in zip(letters, direct, strict=True)
    ]
    yield kernel(planes[0], *planes, *targets, into, _from_rgb(info, letters).ravel(), *extra)
    for letter, target, own in zip(letters, targets, direct, strict=True):
        if letter in components and not own:
            yield _resample(launcher, target, components[letter], _FULL, _lattice(info, letter))


def inverse_orientation(orientation: Orientation) -> Orientation:
    """The rotation or flip that undoes this one, which is its transpose."""
    (a, b), (c, d) = orientation
    return (a, c), (b, d)


def rotated_info(info: VideoInfo, turn: Orientation, orientation: Orientation = UPRIGHT) -> VideoInfo:
    """After `turn` takes each (x, y) elsewhere. Chroma that is wider than it is tall becomes full."""
    geometry, layout = info.geometry, info.format
    if turn[0][0]:
        return replace(info, geometry=replace(geometry, orientation=orientation))
    if layout.block[0] != layout.block[1]:
        layout = planar("444", layout.depth, alpha="a" in layout.letters)
    sideways = Geometry(geometry.height, geometry.width, 1 / geometry.pixel_aspect, orientation)
    return replace(info, format=layout, fields=()).with_geometry(sideways)


def turn(source: DeviceFrame, result: DeviceFrame, by: Orientation) -> Launches:
    if source.info.format != result.info.format:
        wide = DeviceFrame(source.device, replace(source.info, format=result.info.format))
        yield from convert(source, wide)
        source = wide
    launcher, (along, down) = Launcher(result), by
    for old, new in zip(source.planes, result.planes, strict=True):
        origin = (old.width - 1) * (along[0] + down[0] < 0), (old.height - 1) * (along[1] + down[1] < 0)
        arguments = old, new, origin, along, down
        yield partial(launcher.kernel("transpose", arguments).over_strips, new, *arguments)


# A component's steps across and down, and where its first sample lies, both in full-size pixels.
_Lattice = tuple[tuple[int, int], tuple[float, float]]
_FULL: _Lattice = (1, 1), (0.0, 0.0)


def _lattice(info: VideoInfo, letter: str) -> _Lattice:
    (across, down), (right, lower) = info.steps(letter), info.colour.siting
    return (across, down), ((across - 1) * right, (down - 1) * lower)


def _resample(
    launcher: Launcher,
    source: Plane,
    result: Plane,
    old: _Lattice,
    new: _Lattice,
    gain: float = 1,
    bias: float = 0,
) -> Launch:
    ratios: dict[str, int] = {}
    for axis, before, after in zip("XY", old[0], new[0], strict=True):
        ratios |= {f"UP_{axis}": max(before // after, 1), f"DOWN_{axis}": max(after // before, 1)}
    origin = np.subtract(new[1], old[1]) / old[0]
    return launcher.pixels("resample", result, source, result, origin, float(gain), float(bias), **ratios)


def _from_rgb(info: VideoInfo, letters: str) -> Array:
    return np.array([*map(info.from_rgb, letters), (0, 0, 0, 1)])
