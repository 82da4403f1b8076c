"""An MP4 or QuickTime file as its boxes describe it. Its media stays on the disk."""

import io
from contextlib import suppress
from typing import BinaryIO

import numpy as np

from .boxes import UNREADABLE, Box, Extent, extents
from .headers import Header, change_header
from .samples import Samples, chunk_offsets, from_fragments, from_table
from .track import Track

# What holds or indexes the media. Any other box at the top level is the camera's or an editor's own.
_STRUCTURE = ("ftyp", "moov", "mdat", "wide", "moof", "mfra", "sidx", "ssix", "styp", "pdin")
PADDING = ("free", "skip")


class Movie:
    """Reads from an open file, which must stay open while it is used."""

    def __init__(self, file: BinaryIO) -> None:
        self.file, self.size = file, file.seek(0, io.SEEK_END)
        self.extents = [*extents(file, 0, self.size)]
        self.moov = Box.read(file, self.extent("moov"))
        self.tracks: list[Track] = []
        for box in self.moov.all("trak"):
            with suppress(*UNREADABLE):
                self.tracks.append(Track(box))
        self.timescale = Header.of(self.moov["mvhd"]).number
        self.ftyp = next((Box.read(file, each) for each in self.extents if each.kind == "ftyp"), None)
        self._mvex = self.moov.find("mvex")

    @property
    def is_fragmented(self) -> bool:
        return self._mvex is not None

    def rescale(self, timescale: int) -> None:
        """Count the movie's time in other ticks."""
        scale, self.timescale = timescale / self.timescale, timescale
        change_header(
            mvhd := self.moov["mvhd"], number=timescale, duration=round(Header.of(mvhd).duration * scale)
        )
        for track in self.tracks:
            if edits := track.edits:
                track.edits = [each._replace(duration=round(each.duration * scale)) for each in edits]

    def extent(self, kind: str) -> Extent:
        return {each.kind: each for each in reversed(self.extents)}[kind]

    def read(self, offset: int, size: int) -> bytes:
        self.file.seek(offset)
        return self.file.read(size)

    def extras(self) -> list[Extent]:
        """What holds metadata at the top level. Bytes after the last box count as one of no kind.

        Some cameras keep their telemetry there, or in what is meant as padding.
        """
        end = self.extents[-1].end
        trailer = [Extent("", end, end, self.size)] * (end < self.size and not self.is_fragmented)
        found = [
            each
            for each in self.extents + trailer
            if each.kind not in _STRUCTURE
            and (each.kind not in PADDING or any(self.read(each.body, min(each.end - each.body, 64))))
        ]
        for track in self.tracks:  # media that its `mdat` is too short for is not metadata
            with suppress(*UNREADABLE):
                chunks = chunk_offsets(track.table)
                found = [each for each in found if not ((each.start <= chunks) & (chunks < each.end)).any()]
        return found

    def samples(self, track: Track) -> Samples:
        """A track's samples, up to the first that a file which was cut short does not hold."""
        samples = from_table(track.table)
        if self._mvex:
            fragments = ((e.start, Box.read(self.file, e)) for e in self.extents if e.kind == "moof")
            later = from_fragments(fragments, self._mvex, track.id, int(samples["duration"].sum()))
            samples = np.concatenate([samples, later])
        missing = (samples["offset"] < 0) | (samples["offset"] + samples["size"] > self.size)
        return samples[: missing.argmax()] if missing.any() else samples
