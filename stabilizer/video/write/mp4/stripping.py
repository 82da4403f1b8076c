"""Stripping a movie to what playing it needs, since any other box may say where or with what it was made."""

from ...boxes import Box
from . import sample_entry
from .headers import header_boxes, update_header
from .track import VIDEO, MovieTrack

_KEPT_CHILDREN = {
    "moov": {"mvhd", "iods", "trak"},
    "trak": {"tkhd", "tapt", "tref", "edts", "mdia"},
    "mdia": {"mdhd", "elng", "hdlr", "minf"},
    "minf": {"vmhd", "smhd", "hdlr", "dinf", "stbl"},
    "stbl": {"stsd", "stts", "ctts", "cslg", "stss", "sdtp", "stsc", "stsz", "stco", "co64", "sgpd", "sbgp"},
}
_HDLR_NAME_OFFSET = 24


def strip_metadata(moov: Box) -> None:
    """Remove every box that playing does not need, and blank the dates and names in the rest."""
    _prune(moov)
    for box in header_boxes(moov):
        update_header(box, created=0, modified=0)
    for track in map(MovieTrack, moov.all("trak")):
        hdlr = track.box["mdia/hdlr"]
        hdlr.data = hdlr.data[:12].ljust(_HDLR_NAME_OFFSET + 1, b"\0")  # with no maker and no name
        if track.handler == VIDEO:
            sample_entry.strip(track.sample_entries[0])


def _prune(box: Box) -> None:
    if needed := _KEPT_CHILDREN.get(box.type):
        box.children = [child for child in box.children if child.type in needed]
        box.tail = b""
        for child in box.children:
            _prune(child)
