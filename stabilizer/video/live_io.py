"""Live input and output: frames from a camera or a y4m pipe, and frames to a y4m pipe."""

import io
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer

from ..core.errors import OutputError, SourceError
from ..core.files import output_error
from .av_frames import converted, nearest_format
from .read.cameras import camera_frames, open_camera
from .read.frame_properties import flagged_field_order
from .read.user_frames import UserFrame
from .timestamps import fraction
from .write.encode.software import RAW_FORMATS

_Y4M = "yuv4mpegpipe"  # FFmpeg's name for the format
_CHROMA_LOCATIONS = {b"C420jpeg": "center", b"C420paldv": "topleft"}  # by y4m's tags; others are "left"


class LiveSource(NamedTuple):
    """An open camera or y4m stream: its frames as they arrive, and what a y4m header says of them."""

    frames: Iterator[av.VideoFrame]  # in pixel formats that y4m can hold
    rate: Fraction
    pixel_aspect: Fraction
    chroma_location: str  # by FFmpeg's names


class _InterruptiblePipe(io.FileIO):
    """A file or pipe for FFmpeg to read, which Ctrl-C ends.

    FFmpeg's own reader sleeps through signals, and PyAV drops a KeyboardInterrupt raised in a Python one.
    So the interrupt ends the stream, and is raised again afterwards.
    """

    _interrupted = False

    def read(self, size: int | None = -1) -> bytes:
        try:
            return b"" if self._interrupted else super().read(size)
        except KeyboardInterrupt:
            self._interrupted = True
            return b""

    def raise_if_interrupted(self) -> None:
        if self._interrupted:
            raise KeyboardInterrupt


@contextmanager
def open_live_source(source: str, camera: bool) -> Iterator[LiveSource]:
    """Open a camera by its number or name, or else a y4m file, a named pipe, or "-" for standard input."""
    label = "standard input" if source == "-" else source
    if camera:
        label = f"camera {source}"
    with ExitStack() as stack:
        requested_rate = None
        try:
            if camera:
                container, requested_rate = open_camera(source)
                stack.enter_context(container)
            else:
                container = _open_y4m(source, stack)
        except (av.FFmpegError, OSError, ValueError) as error:
            if camera or isinstance(error, OSError):
                reason = getattr(error, "strerror", error)
                raise SourceError(f"{label}: cannot be opened: {reason}") from error
            raise SourceError(f"{label}: is not y4m; make it with ffmpeg's -f yuv4mpegpipe") from error
        stream = container.streams.video[0]
        yield LiveSource(
            frames=_in_y4m_formats(camera_frames(container) if camera else container.decode(stream), label),
            rate=fraction(requested_rate or stream.average_rate or stream.guessed_rate or 30),
            pixel_aspect=fraction(stream.sample_aspect_ratio or 1),
            chroma_location=_chroma_location(stream),
        )


def _open_y4m(source: str, stack: ExitStack) -> InputContainer:
    pipe = _InterruptiblePipe(0, closefd=False) if source == "-" else _InterruptiblePipe(source)
    stack.enter_context(pipe)
    stack.callback(pipe.raise_if_interrupted)
    return stack.enter_context(av.open(pipe, "r", _Y4M))


def _in_y4m_formats(frames: Iterable[av.VideoFrame], label: str) -> Iterator[av.VideoFrame]:
    try:
        for frame in frames:
            fits = frame.format.name in RAW_FORMATS
            yield frame if fits else converted(frame, nearest_format(RAW_FORMATS, frame.format))
    except av.FFmpegError as error:
        raise SourceError(f"{label}: broke off: {error.strerror}") from error


def _chroma_location(stream: av.VideoStream) -> str:
    """A stream's chroma location, from a y4m header that is written for it: PyAV 18 cannot read it."""
    header = io.BytesIO()
    with suppress(av.FFmpegError, ValueError), av.open(header, "w", _Y4M) as muxer:
        muxer.add_stream_from_template(stream, opaque=True)
        muxer.start_encoding()
    return next((name for tag, name in _CHROMA_LOCATIONS.items() if tag in header.getvalue()), "left")


def write_y4m(frames: Iterable[UserFrame], destination: Path | None, like: LiveSource) -> None:
    """Write frames as y4m, each as soon as it comes, to a file or else to standard output.

    The header takes its rate, pixel aspect and chroma location from `like`. A broken pipe is no error.
    """
    remaining = iter(frames)
    first = next(remaining, None)
    if not isinstance(first, av.VideoFrame):
        raise SourceError("no frame came in")
    format_name = nearest_format(RAW_FORMATS, first.format)
    try:
        header, encoder = _y4m_header_and_encoder(converted(first, format_name), like)
        with destination.open("wb") if destination else open(1, "wb", closefd=False) as output:
            output.write(header)
            for index, frame in enumerate(chain([first], remaining)):
                assert isinstance(frame, av.VideoFrame)
                frame = converted(frame, format_name)
                frame.pts, frame.time_base = index, 1 / like.rate
                output.writelines([b"FRAME\n", *encoder.encode(frame)])
                output.flush()
    except BrokenPipeError:
        pass
    except OSError as error:
        raise output_error(error, f"{destination or 'standard output'}: cannot be written") from error
    except av.FFmpegError as error:
        raise OutputError(f"the frames cannot be written as y4m: {error.strerror}") from error


def _y4m_header_and_encoder(first: av.VideoFrame, like: LiveSource) -> tuple[bytes, av.VideoCodecContext]:
    """The header for frames like `first`, and a raw video encoder that packs their planes."""
    header = io.BytesIO()
    with av.open(header, "w", _Y4M, container_options={"strict": "-1"}) as muxer:
        stream = muxer.add_stream("rawvideo", like.rate)
        encoder = av.CodecContext.create("rawvideo", "w")
        assert isinstance(stream, av.VideoStream)
        assert isinstance(encoder, av.VideoCodecContext)
        fields = flagged_field_order(first)
        for context in (stream.codec_context, encoder):
            context.width, context.height = first.width, first.height
            context.pix_fmt = first.format.name
            context.color_range = first.color_range
            context.time_base = 1 / like.rate
            context.options["chroma_sample_location"] = like.chroma_location
            if fields:
                context.options["field_order"] = "bb" if fields[0] else "tt"
        muxer.start_encoding()
    # PyAV cannot give the muxer a pixel aspect.
    return header.getvalue().replace(b" A0:0", b" A%d:%d" % like.pixel_aspect.as_integer_ratio()), encoder
