"""Giving a raw DV file its source's packs, which hold the tape's date and timecode."""

import io
from pathlib import Path

from ...bitstream.dv import DvSyntax
from ...read.demuxing import open_bytes, open_source


def restore_packs(source: Path, output: Path, first: int) -> None:
    """Copy a raw DV source's packs into a finished raw DV file that begins at its frame `first`.

    This must follow the muxer, which puts its own date in each frame.
    """
    with open_source(output) as container:
        frame_size = next(container.demux(video=0)).size
    syntax = DvSyntax()
    with open_bytes(source) as source_file, output.open("r+b") as output_file:
        source_file.seek(first * frame_size)
        while len(frame := output_file.read(frame_size)) == frame_size:
            messages = list(syntax.parse(source_file.read(frame_size), b""))
            output_file.seek(-frame_size, io.SEEK_CUR)
            output_file.write(syntax.insert(frame, messages))
