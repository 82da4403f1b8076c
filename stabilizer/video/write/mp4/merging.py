"""Giving a track of the source the samples that the muxer wrote for it."""

import struct
from math import inf

from ..changes import Muxed
from . import description
from .headers import Header, change_header
from .samples import rows
from .track import Edit, Track

_SHAPE = struct.Struct(">9i2I")  # the matrix, width and height, which end a track's header


def merge_track(
    track: Track, written: Track, muxed: Muxed, length: float, timescale: int, *, same_kind: bool
) -> None:
    """The two then share a sample table. `length` is the most it may last, in the movie's `timescale`."""
    old, new = track.descriptions, written.descriptions
    if track.handler == "vide" and not muxed.copied:
        if description.is_reformatted(old[0], new[0], muxed.changes):
            track.box.remove("tapt")  # its apertures
            _take_shape(track, written)
        new[:] = [description.merged(old[0], new[0], muxed.changes, dolby_vision=muxed.dolby_vision)]
    elif muxed.copied and len(old) == len(new):
        alike = (track.constant_size, track.timescale) == (written.constant_size, written.timescale)
        if track.handler == "vide" or (same_kind and alike):
            new[:] = old
    mdia = track.box["mdia"]
    if same_kind:
        mdia["minf"].replace(["stbl"], [written.table])
    else:
        mdia.replace(["hdlr", "minf"], [written.box["mdia/hdlr"], written.box["mdia/minf"]])
    media = Header.of(written.box["mdia/mdhd"])
    change_header(mdia["mdhd"], number=media.number, duration=media.duration)
    edits = _clipped(written, length, timescale)
    if track.edits or edits != [Edit(written.duration, 0)]:
        track.edits = edits
    else:
        change_header(track.box["tkhd"], duration=written.duration)


def _clipped(written: Track, length: float, timescale: int) -> list[Edit]:
    """A written track's edits, cut to `length` if no more than its last frame reaches past that."""
    edits = written.edits or [Edit(written.duration, 0)]
    last = rows(written.table["stts"], 2)[-1, 1] / written.timescale if written.handler == "vide" else inf
    if 0 < (over := written.duration - length) < min(edits[-1].duration, last * timescale):
        edits[-1] = edits[-1]._replace(duration=round(edits[-1].duration - over))
    return edits


def _take_shape(track: Track, written: Track) -> None:
    """Give a track the width and height that another is shown at."""
    tkhd = track.box["tkhd"]
    a, b, u, c, d, v, x, y, w, _, _ = _SHAPE.unpack(tkhd.data[-_SHAPE.size :])
    *_, width, height = _SHAPE.unpack(written.box["tkhd"].data[-_SHAPE.size :])
    if x or y:  # they bring a turned picture back to the origin
        x, y = (width * (a < 0) + height * (c < 0), width * (b < 0) + height * (d < 0))
    tkhd.data = tkhd.data[: -_SHAPE.size] + _SHAPE.pack(a, b, u, c, d, v, x, y, w, width, height)
