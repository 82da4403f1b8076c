"""Reading a GIF's loop count, which FFmpeg does not expose."""

import mmap
import re
from pathlib import Path

from .demuxing import open_bytes

_LOOP_EXTENSION = re.compile(rb"!\xff\x0b(?:NETSCAPE2\.0|ANIMEXTS1\.0)\x03\x01(..)", re.DOTALL)


def loop_count(path: Path) -> int:
    """How often a GIF repeats, as FFmpeg's muxer takes it: 0 for ever, and -1 to play once."""
    with open_bytes(path) as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        found = _LOOP_EXTENSION.search(data)
        return int.from_bytes(found[1], "little") if found else -1
