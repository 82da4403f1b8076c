"""Stripping a movie to what playing it needs, since any other box may say where or with what it was made."""

from . import description
from .boxes import Box
from .headers import change_header, headers_of
from .track import Track

# The children that each box keeps.
_NEEDED = {
    "moov": {"mvhd", "iods", "trak"},
    "trak": {"tkhd", "tapt", "tref", "edts", "mdia"},
    "mdia": {"mdhd", "elng", "hdlr", "minf"},
    "minf": {"vmhd", "smhd", "hdlr", "dinf", "stbl"},
    "stbl": {"stsd", "stts", "ctts", "cslg", "stss", "sdtp", "stsc", "stsz", "stco", "co64", "sgpd", "sbgp"},
}
_HANDLER = 24  # bytes of a `hdlr` box before its name


def strip(moov: Box) -> None:
    _prune(moov)
    for box in headers_of(moov):
        change_header(box, created=0, modified=0)
    for track in map(Track, moov.all("trak")):
        hdlr = track.box["mdia/hdlr"]
        hdlr.data = hdlr.data[:12].ljust(_HANDLER + 1, b"\0")  # with no maker and no name
        if track.handler == "vide":
            description.strip(track.descriptions[0])


def _prune(box: Box) -> None:
    if needed := _NEEDED.get(box.kind):
        box.children, box.tail = [child for child in box.children if child.kind in needed], b""
        for child in box.children:
            _prune(child)
