"""Giving a raw DV file its source's packs, which hold the tape's date and timecode."""

import io
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from ...bitstream.dv import DvSyntax
from ...read.demuxing import open_bytes, open_source


def restore_packs(sources: list[Path], output: Path, first: int) -> None:
    """Copy the packs of raw DV files into a finished raw DV file that begins at their frame `first`.

    This must follow the muxer, which puts its own date in each frame.
    """
    with open_source(output) as container:
        frame_size = next(container.demux(video=0)).size
    syntax = DvSyntax()
    with closing(_frames(sources, frame_size, first)) as originals, output.open("r+b") as output_file:
        while len(frame := output_file.read(frame_size)) == frame_size:
            messages = list(syntax.parse(next(originals, b""), b""))
            output_file.seek(-frame_size, io.SEEK_CUR)
            output_file.write(syntax.insert(frame, messages))


def _frames(sources: list[Path], frame_size: int, first: int) -> Generator[bytes, None, None]:
    for source in sources:
        with open_bytes(source) as file:
            count = file.seek(0, io.SEEK_END) // frame_size
            file.seek(first * frame_size)
            for _ in range(first, count):
                yield file.read(frame_size)
        first = max(first - count, 0)
