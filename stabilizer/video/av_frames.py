"""Between PyAV's frames and ours."""

from collections.abc import Sequence
from dataclasses import dataclass

import av
import numpy as np
from av.codec import find_best_pix_fmt_of_list
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from ..core.errors import OutputError
from ..core.frame import Frame, PixelFormat, pixel_format
from ..core.geometry import Array
from ..core.video_info import BT601, VideoInfo
from .track_header import Crop

COLOUR_TAGS = ("color_range", "colorspace", "color_primaries", "color_trc")


def views(picture: av.VideoFrame, layout: PixelFormat) -> tuple[Array, ...]:
    """A frame's planes as arrays, without a copy."""
    size = layout.dtype.itemsize
    return tuple(
        np.ndarray(shape, layout.dtype, memoryview(plane), strides=(plane.line_size, shape[2] * size, size))
        for plane, shape in zip(picture.planes, layout.shapes(picture.width, picture.height), strict=True)
    )


@dataclass(frozen=True)
class AvFrame(Frame):
    """A frame in PyAV's memory, which an encoder takes without a copy."""

    picture: av.VideoFrame


def blank(info: VideoInfo) -> AvFrame:
    """Always a new one: encoders hold on to a frame's memory after they return."""
    try:
        picture, colour = av.VideoFrame(*info.size, info.format.name), info.colour
    except av.ArgumentError as error:
        raise OutputError(
            "a picture of {}x{} is over FFmpeg's limit of about 264 million pixels".format(*info.size)
        ) from error
    for tag, value in zip(
        COLOUR_TAGS, (colour.range, colour.matrix, colour.primaries, colour.transfer), strict=True
    ):
        setattr(picture, tag, value)
    return AvFrame(info.format, views(picture, info.format), picture)


def frame_of(picture: av.VideoFrame, info: VideoInfo) -> AvFrame:
    """Without a copy, if it has that format and size already."""
    picture = converted(picture, info.format.name, info.size)
    return AvFrame(info.format, views(picture, info.format), picture)


def cropped_frame(picture: av.VideoFrame, info: VideoInfo, crop: Crop) -> AvFrame:
    """Like `frame_of`, for a picture that has `form` once it is cropped. It keeps its timestamp."""
    if not any(crop):
        return frame_of(picture, info)
    whole = converted(picture, info.format.name, crop.whole_size(info.size))
    result, windows = blank(info), info.format.windows(crop.left, crop.top, whole.width, whole.height)
    for target, plane, window in zip(result.planes, views(whole, info.format), windows, strict=True):
        target[...] = plane[window][: target.shape[0], : target.shape[1]]
    result.picture.pts = picture.pts
    return result


def to_rgb(frame: Frame, info: VideoInfo, name: str, size: tuple[int, int] | None = None) -> Array:
    """Upright pixels of the packed format `name`. `size` is a stored one."""
    assert isinstance(frame, AvFrame)
    layout = pixel_format(name)
    assert layout is not None
    picture = full_range(frame.picture, info, name, size)
    return info.geometry.upright(views(picture, layout)[0])


def full_range(
    picture: av.VideoFrame, info: VideoInfo, name: str, size: tuple[int, int] | None = None
) -> av.VideoFrame:
    """As RGB, or as JPEG's YUV, with the colours that a player shows even if the clip has no tags."""
    levels = ColorRange.JPEG if info.full_range else ColorRange.MPEG
    matrix = {BT601: Colorspace.ITU601, 10: 9}.get(info.matrix, info.matrix)
    return VideoReformatter().reformat(
        picture, *size or info.size, name,
        src_colorspace=None if is_rgb(picture.format) else matrix,
        dst_colorspace=None if is_rgb(av.VideoFormat(name)) else Colorspace.ITU601,
        src_color_range=levels, dst_color_range=ColorRange.JPEG,
    )  # fmt: skip


def is_rgb(layout: av.VideoFormat) -> bool:
    return layout.is_rgb or layout.has_palette


def has_alpha(layout: av.VideoFormat) -> bool:
    return len(layout.components) in (2, 4)


def nearest_format(names: Sequence[str], source: av.VideoFormat) -> str:
    """The one of `names` that loses least of `source`."""
    best, _ = find_best_pix_fmt_of_list(names, source, has_alpha(source))
    return best.name if best else names[0]


def converted(
    picture: av.VideoFrame, name: str, size: tuple[int, int] | None = None, *, limited: bool = False
) -> av.VideoFrame:
    """The picture in another pixel format or size, with its colours and tags still true.

    `limited` asks for limited range even if the picture has full range.
    """
    size = size or (picture.width, picture.height)
    levels = ColorRange.JPEG if picture.format.name.startswith("yuvj") else picture.color_range
    wanted = ColorRange.MPEG if limited else levels
    if (picture.format.name, picture.width, picture.height, levels) == (name, *size, wanted):
        return picture
    if is_rgb(av.VideoFormat(name)):
        return picture.reformat(*size, name, src_color_range=picture.color_range, dst_color_range="JPEG")
    if is_rgb(picture.format):  # left alone, the result would stay tagged as RGB
        return picture.reformat(*size, name, dst_colorspace=Colorspace.ITU709, dst_color_range="MPEG")
    return picture.reformat(*size, name, src_color_range=levels, dst_color_range=wanted)
