"""Frames that never end: from a camera or a y4m pipe, and to a y4m pipe."""

import io
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import av

from ..core.errors import OutputError, SourceError
from ..core.files import unwritable
from .av_frames import converted, nearest_format
from .read.cameras import camera_frames, open_camera
from .read.frame_properties import fields_of
from .read.user_frames import UserFrame
from .timestamps import fraction
from .write.encode.software import RAW_FORMATS


class Feed(NamedTuple):
    frames: Iterator[av.VideoFrame]
    rate: Fraction
    pixel_aspect: Fraction
    chroma_location: str


class _Pipe(io.FileIO):
    """FFmpeg's own reader sleeps through signals, and PyAV drops a KeyboardInterrupt raised in ours."""

    interrupted = False

    def read(self, size: int | None = -1) -> bytes:
        try:
            return b"" if self.interrupted else super().read(size)
        except KeyboardInterrupt:
            self.interrupted = True
            return b""

    def check(self) -> None:
        if self.interrupted:
            raise KeyboardInterrupt


@contextmanager
def open_feed(source: str, camera: bool) -> Iterator[Feed]:
    """`source` is "-" for standard input, a y4m file or named pipe, or a camera's number or name."""
    name = f"camera {source}" if camera else "standard input" if source == "-" else source

    def frames() -> Iterator[av.VideoFrame]:
        try:
            for frame in camera_frames(container) if camera else container.decode(stream):
                plain = frame.format.name in RAW_FORMATS
                yield frame if plain else converted(frame, nearest_format(RAW_FORMATS, frame.format))
        except av.FFmpegError as error:
            raise SourceError(f"{name}: broke off: {error.strerror}") from error

    with ExitStack() as stack:
        asked_rate = None
        try:
            if camera:
                container, asked_rate = open_camera(source)
                stack.enter_context(container)
            else:
                pipe = stack.enter_context(_Pipe(0, closefd=False) if source == "-" else _Pipe(source))
                stack.callback(pipe.check)
                container = stack.enter_context(av.open(pipe, "r", "yuv4mpegpipe"))
        except (av.FFmpegError, OSError, ValueError) as error:
            if camera or isinstance(error, OSError):
                raise SourceError(f"{name}: cannot be opened: {getattr(error, 'strerror', error)}") from error
            raise SourceError(f"{name}: is not y4m; make it with ffmpeg's -f yuv4mpegpipe") from error
        stream = container.streams.video[0]
        rate = fraction(asked_rate or stream.average_rate or stream.guessed_rate or 30)
        yield Feed(frames(), rate, fraction(stream.sample_aspect_ratio or 1), _chroma_location(stream))


def _chroma_location(stream: av.VideoStream) -> str:
    """PyAV 18 cannot read it, but a y4m header spells it out."""
    header = io.BytesIO()
    with suppress(av.FFmpegError, ValueError), av.open(header, "w", "yuv4mpegpipe") as trial:
        trial.add_stream_from_template(stream, opaque=True)
        trial.start_encoding()
    tags = {b"C420jpeg": "center", b"C420paldv": "topleft"}
    return next((name for tag, name in tags.items() if tag in header.getvalue()), "left")


def write_feed(frames: Iterable[UserFrame], destination: Path | None, like: Feed) -> None:
    """To standard output if there is no `destination`. A reader that leaves ends it quietly."""
    remaining = iter(frames)
    if not isinstance(first := next(remaining, None), av.VideoFrame):
        raise SourceError("no frame came in")
    name = nearest_format(RAW_FORMATS, first.format)
    try:
        header, packer = _opening(converted(first, name), like)
        with destination.open("wb") if destination else open(1, "wb", closefd=False) as output:
            output.write(header)
            for count, frame in enumerate(chain([first], remaining)):
                assert isinstance(frame, av.VideoFrame)
                frame = converted(frame, name)
                frame.pts, frame.time_base = count, 1 / like.rate
                output.writelines([b"FRAME\n", *packer.encode(frame)])
                output.flush()
    except BrokenPipeError:
        pass
    except OSError as error:
        raise unwritable(error, f"{destination or 'standard output'}: cannot be written") from error
    except av.FFmpegError as error:
        raise OutputError(f"the frames cannot be written as y4m: {error.strerror}") from error


def _opening(first: av.VideoFrame, like: Feed) -> tuple[bytes, av.VideoCodecContext]:
    """The header, and an encoder. PyAV cannot tell the muxer a pixel aspect, so that is put in afterwards."""
    with av.open(header := io.BytesIO(), "w", "yuv4mpegpipe", container_options={"strict": "-1"}) as muxer:
        stream, packer = muxer.add_stream("rawvideo", like.rate), av.CodecContext.create("rawvideo", "w")
        assert isinstance(stream, av.VideoStream)
        assert isinstance(packer, av.VideoCodecContext)
        for context in (stream.codec_context, packer):
            context.width, context.height, context.pix_fmt = first.width, first.height, first.format.name
            context.color_range, context.time_base = first.color_range, 1 / like.rate
            context.options["chroma_sample_location"] = like.chroma_location
            if fields := fields_of(first):
                context.options["field_order"] = "bb" if fields[0] else "tt"
        muxer.start_encoding()
    return header.getvalue().replace(b" A0:0", b" A%d:%d" % like.pixel_aspect.as_integer_ratio()), packer
