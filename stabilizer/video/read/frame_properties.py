"""What a decoded frame says of its clip: its orientation, its colour and its fields."""

import struct
from contextlib import suppress
from fractions import Fraction

import av

from ...core.frame import pixel_format
from ...core.geometry import UPRIGHT, Geometry, Orientation, is_orientation
from ...core.video_info import ColourInfo, MasteringDisplay, VideoInfo
from ..av_frames import COLOUR_TAGS, converted, nearest_format

# What a format that the kernels cannot address is turned into.
_PLAIN_FORMATS = (
    "gray", "gray16le", "yuv420p", "yuv422p", "yuv444p", "yuva444p", "yuv422p10le", "yuv444p10le",
    "yuv444p16le", "yuva444p16le", "gbrp", "gbrap", "gbrp10le", "gbrp16le", "gbrap16le",
)  # fmt: skip
_PNG_FORMATS = ("rgb", "gray", "ya", "pal8", "monob")


def side_data(picture: av.VideoFrame) -> dict[str, bytes]:
    """By FFmpeg's names. For a picture that may be a PNG's, an ICC profile is listed, but with no bytes."""
    # PyAV frees the name that the PNG decoder gives a profile twice, and crashes.
    plain = _without_profile(picture) if picture.format.name.startswith(_PNG_FORMATS) else None
    found = {kind.name: bytes(data) for kind, data in (plain or picture).side_data.items()}
    return found | {"ICC_PROFILE": b""} if plain else found


def _without_profile(picture: av.VideoFrame) -> av.VideoFrame | None:
    """None if it has no ICC profile."""
    with suppress(av.BlockingIOError):
        _pushed_through(picture, "sidedata", "mode=select:type=ICC_PROFILE").vpull()
        return _pushed_through(picture, "sidedata", "mode=delete:type=ICC_PROFILE").vpull()
    return None


def display_matrix(picture: av.VideoFrame) -> tuple[int, ...] | None:
    matrix = side_data(picture).get("DISPLAYMATRIX")
    return struct.unpack("9i", matrix) if matrix else None


def form_of(
    picture: av.VideoFrame, pixel_aspect: Fraction = Fraction(1), location: int = 0, name: str | None = None
) -> VideoInfo:
    """`location` is chroma's, if the picture does not tell. `name` is another format to work in."""
    name = name or picture.format.name
    layout = pixel_format(name) or pixel_format(nearest_format(_PLAIN_FORMATS, picture.format))
    assert layout is not None
    plain, extras = converted(picture, layout.name), side_data(picture)
    levels, matrix, primaries, transfer = (int(getattr(plain, tag)) for tag in COLOUR_TAGS)
    light = extras.get("CONTENT_LIGHT_LEVEL")
    colour = ColourInfo(
        levels, matrix, primaries, transfer, int(getattr(picture, "chroma_location", 0)) or location,
        _mastering(extras.get("MASTERING_DISPLAY_METADATA")), struct.unpack("2I", light) if light else None,
    )  # fmt: skip
    size = picture.width, picture.height
    return VideoInfo(
        layout, Geometry(*size, float(pixel_aspect), _orientation(display_matrix(picture))), colour
    )


def fields_of(picture: av.VideoFrame) -> tuple[int, ...]:
    """PyAV does not give a frame's field order, but a filter can choose frames by it."""
    if not picture.interlaced_frame or picture.height < 8:
        return ()
    graph = _pushed_through(picture, "select", "eq(interlace_type,TOPFIRST)")
    with suppress(av.BlockingIOError):
        graph.pull()
        return 0, 1
    return 1, 0


def with_fields(picture: av.VideoFrame, fields: tuple[int, ...]) -> av.VideoFrame:
    """The same pixels, flagged as interlaced in this order. PyAV cannot set that, but a filter can."""
    flagged = _pushed_through(picture, "setfield", "bff" if fields[0] else "tff").pull()
    assert isinstance(flagged, av.VideoFrame)
    return flagged


def _pushed_through(picture: av.VideoFrame, name: str, options: str) -> av.filter.Graph:
    graph = av.filter.Graph()
    graph.threads = 1  # or it starts one for each core
    source = graph.add_buffer(
        width=picture.width, height=picture.height, format=picture.format, time_base=Fraction(1)
    )
    graph.link_nodes(source, graph.add(name, options), graph.add("buffersink")).configure()
    graph.push(picture)
    return graph


def _mastering(data: bytes | None) -> MasteringDisplay | None:
    """Ten rationals. The flags after them are ignored, as FFmpeg clears them for some phones' values."""
    if not data:
        return None
    *xy, darkest, brightest = (top / (bottom or 1) for top, bottom in struct.iter_unpack("2i", data[:80]))
    if not brightest:  # a PNG's primaries
        return None
    return MasteringDisplay(tuple(zip(xy[::2], xy[1::2], strict=True)), darkest, brightest)


def _orientation(matrix: tuple[int, ...] | None) -> Orientation:
    """The quarter turns and mirrors in a display matrix. Another angle is copied, but not acted on."""
    if matrix is None:
        return UPRIGHT
    a, b, _, c, d = ((value > 0) - (value < 0) for value in matrix[:5])
    return ((a, c), (b, d)) if is_orientation(a, c, b, d) else UPRIGHT
