"""A caller's own frames: NumPy arrays and PyAV frames."""

from collections.abc import Iterable, Iterator, Sized
from fractions import Fraction
from itertools import chain
from math import isfinite
from pathlib import Path
from typing import Any, TypeAlias

import av
import numpy as np

from ...core.errors import SettingsError, SourceError
from ...core.frame import Frame, ffmpeg_name, pixel_format
from ...core.geometry import Array, Geometry
from ...core.video_info import FULL, RGB, ColourInfo, VideoInfo
from ...settings.values import LARGEST_SIDE
from ..av_frames import AvFrame, blank, frame_of
from ..clip import Clip
from .frame_properties import fields_of, form_of, with_fields

UserFrame: TypeAlias = Array | av.VideoFrame
TICK = Fraction(1, 10**9)
_DEPTHS = {"uint8": "", "uint16": "16le", "float16": "f16le", "float32": "f32le"}


def checked_order(order: str) -> str:
    if order not in ("rgb", "bgr"):
        raise SettingsError(f"order must be rgb or bgr, not {order!r}")
    return order


def describe(picture: UserFrame, order: str) -> VideoInfo:
    """`order` is that of an array's channels: "rgb" or "bgr". A fourth channel is alpha."""
    checked_order(order)
    if isinstance(picture, av.VideoFrame):
        return form_of(picture)
    if not isinstance(picture, np.ndarray):
        raise SourceError(f"a frame must be a NumPy array or a PyAV frame, not {type(picture).__name__}")
    name = {(): "gray", (1,): "gray", (3,): order, (4,): order + "a"}.get(picture.shape[2:])
    if not name or picture.ndim < 2 or not picture.size or max(picture.shape) > LARGEST_SIDE:
        raise SourceError(
            f"a frame must have 1 to {LARGEST_SIDE} rows and columns, and 1, 3 or 4 channels, "
            f"not the shape {picture.shape}"
        )
    if picture.dtype.name not in _DEPTHS:
        raise SourceError(f"a frame must be of {', '.join(_DEPTHS)}, not {picture.dtype}")
    layout = pixel_format(ffmpeg_name(name + _DEPTHS[picture.dtype.name]))
    assert layout is not None
    return VideoInfo(layout, Geometry(picture.shape[1], picture.shape[0]), ColourInfo(FULL, RGB))


def as_frame(picture: UserFrame, info: VideoInfo, order: str, *, copy: bool = False) -> Frame:
    if isinstance(picture, av.VideoFrame):
        frame = frame_of(picture, info)
        return Frame(info.format, tuple(map(np.array, frame.planes))) if copy else frame
    found = describe(picture, order)
    if (found.format, found.size) != (info.format, info.size):
        sizes = ("{}x{} {}".format(*each.size, each.format.name) for each in (found, info))
        raise SourceError("a frame is {}, but those before it were {}".format(*sizes))
    return Frame(info.format, (np.atleast_3d(np.asarray(picture)).astype(info.format.dtype, copy=copy),))


def token_for(picture: UserFrame) -> UserFrame:
    """Enough of a picture to make a result like it, once its owner has moved on."""
    if not isinstance(picture, av.VideoFrame):
        return np.empty((0,) * picture.ndim)
    return _stamped(av.VideoFrame(2, 2, "gray"), picture)


def _stamped(picture: av.VideoFrame, like: av.VideoFrame) -> av.VideoFrame:
    picture.pts, picture.duration = like.pts, like.duration
    if like.time_base:
        picture.time_base = like.time_base
    return picture


def blank_like(picture: UserFrame, info: VideoInfo) -> Frame:
    return blank(info) if isinstance(picture, av.VideoFrame) else info.blank()


def flag_of(picture: UserFrame) -> tuple[int, ...]:
    """The field order that a picture is flagged with, as `Form.fields`. An array has none."""
    return fields_of(picture) if isinstance(picture, av.VideoFrame) else ()


def as_user_frame(frame: Frame, like: UserFrame, order: str, fields: tuple[int, ...] = ()) -> UserFrame:
    """A result of the same kind as its source picture. A PyAV frame is flagged with `fields`."""
    if isinstance(like, av.VideoFrame):
        assert isinstance(frame, AvFrame)
        return _stamped(with_fields(frame.picture, fields) if fields else frame.picture, like)
    array = as_array(frame, order)
    return array[..., 0] if like.ndim == 2 and array.shape[2] == 1 else array


def as_array(frame: Frame, order: str) -> Array:
    """From a frame of RGB or grey."""
    layout = frame.format
    if len(frame.planes) == 1:
        return frame.planes[0]
    return np.dstack(
        [frame.planes[layout.letters.index(letter)] for letter in order + "a" * ("a" in layout.letters)]
    )


def time_of(picture: UserFrame, index: int, given: float | None, rate: float | None) -> float:
    if given is None and rate is None and isinstance(picture, av.VideoFrame):
        given = picture.time
    if given is None and rate is None:
        raise SourceError("frames need timestamps, or a rate")
    try:
        return float(index / (rate or 1) if given is None else given)
    except (TypeError, ValueError):
        raise SourceError(f"a timestamp must be a number of seconds, not {given!r:.40}") from None


class UserFrames(Clip):
    """Items are pictures, or pairs of a time in seconds and a picture. They can be read once."""

    def __init__(self, items: Iterable[Any], rate: float | None, order: str) -> None:
        super().__init__(Path("the frames"))
        self._count = len(items) if isinstance(items, Sized) else 0
        self._given_rate, self._order, self.time_base = rate, order, TICK
        self.rate = Fraction(rate or 30)
        timed = (each if isinstance(each, tuple) and len(each) == 2 else (None, each) for each in items)
        if (first := next(timed, None)) is None:
            raise SourceError("there are no frames")
        self._items, self.info = chain([first], timed), describe(first[1], order)

    @property
    def files(self) -> list[Path]:
        return []

    def _expected_frames(self) -> float:
        return self._count

    def _read(self, start: float) -> Iterator[tuple[int, int, Frame]]:
        latest = None
        for index, (given, picture) in enumerate(self._items):
            # An array is copied, because its owner may fill it again while we are still at work.
            frame = as_frame(picture, self.info, self._order, copy=isinstance(picture, np.ndarray))
            time = time_of(picture, index, given, self._given_rate)
            if not isfinite(time) or (latest is not None and time < latest + 1e-6):
                raise SourceError(f"timestamps must rise, but frame {index} has {time:g} s")
            if latest is None:
                self.first_pts = round(time / TICK)
            # A caller states no durations, so a frame is taken to last as long as the one before.
            duration, latest = 0 if latest is None else round((time - latest) / TICK), time
            yield round(time / TICK), duration, frame
