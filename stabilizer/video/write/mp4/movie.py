"""An MP4 or QuickTime file as its boxes describe it. Its media stays on the disk."""

import io
from contextlib import suppress
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from ...boxes import PARSE_ERRORS, Box, BoxExtent, scan_boxes
from .headers import HeaderFields, update_header
from .samples import Samples, chunk_offsets, read_rows, samples_from_fragments, samples_from_table
from .track import MovieTrack

# What holds or indexes the media. Any other box at the top level is the camera's or an editor's own.
_STRUCTURE = ("ftyp", "moov", "mdat", "wide", "moof", "mfra", "sidx", "ssix", "styp", "pdin")
PADDING = ("free", "skip")
TRAILER = ""  # the type given to bytes that follow the last box


class Movie:
    """The parsed index (`moov`) of an MP4 or QuickTime file, with access to its media.

    It reads from an open file, which must stay open while it is used.
    """

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.size = file.seek(0, io.SEEK_END)
        self.extents = [*scan_boxes(file, 0, self.size)]  # of the top-level boxes
        self.moov = Box.read(file, self.extent("moov"))
        self.tracks: list[MovieTrack] = []
        for box in self.moov.all("trak"):
            with suppress(*PARSE_ERRORS):
                self.tracks.append(MovieTrack(box))
        self.timescale = HeaderFields.of(self.moov["mvhd"]).id_or_timescale
        self.ftyp = next((Box.read(file, each) for each in self.extents if each.type == "ftyp"), None)
        self._mvex = self.moov.find("mvex")

    @property
    def is_fragmented(self) -> bool:
        return self._mvex is not None

    def rescale(self, timescale: int) -> None:
        """Change the movie's timescale, in ticks a second."""
        scale = timescale / self.timescale
        self.timescale = timescale
        mvhd = self.moov["mvhd"]
        update_header(mvhd, id_or_timescale=timescale, duration=round(HeaderFields.of(mvhd).duration * scale))
        for track in self.tracks:
            if edits := track.edits:
                track.edits = [each._replace(duration=round(each.duration * scale)) for each in edits]

    def extent(self, box_type: str) -> BoxExtent:
        """The first top-level box of this type. Raises KeyError if there is none."""
        return {each.type: each for each in reversed(self.extents)}[box_type]

    def read(self, offset: int, size: int) -> bytes:
        self.file.seek(offset)
        return self.file.read(size)

    def top_level_metadata(self) -> list[BoxExtent]:
        """The top-level boxes that hold metadata, and any bytes after the last box, as a `TRAILER`.

        Some cameras keep their telemetry there, or in what is meant as padding.
        """
        found = [each for each in self.extents if each.type not in _STRUCTURE and not self._is_blank(each)]
        end = self.extents[-1].end
        if end < self.size and not self.is_fragmented:
            found.append(BoxExtent(TRAILER, end, end, self.size))
        for track in self.tracks:  # media that its `mdat` is too short for is not metadata
            with suppress(*PARSE_ERRORS):
                chunks = chunk_offsets(track.stbl)
                found = [each for each in found if not ((each.start <= chunks) & (chunks < each.end)).any()]
        return found

    def samples(self, track: MovieTrack) -> Samples:
        """A track's samples, up to the first that a file which was cut short does not hold."""
        samples = samples_from_table(track.stbl)
        if self._mvex:
            fragments = ((e.start, Box.read(self.file, e)) for e in self.extents if e.type == "moof")
            in_fragments = samples_from_fragments(
                fragments, self._mvex, track.id, int(samples["duration"].sum())
            )
            samples = np.concatenate([samples, in_fragments])
        missing = (samples["offset"] < 0) | (samples["offset"] + samples["size"] > self.size)
        return samples[: missing.argmax()] if missing.any() else samples

    def gps_blocks(self) -> NDArray[np.int64]:
        """The offset and size (blocks, 2) of each second in a dashcam's `gps ` box. Lost ones are 0."""
        gps = self.moov.find("gps ")
        if not gps or not 0 < int.from_bytes(gps.data[4:8]) < len(gps.data) // 8:
            return np.zeros((0, 2), np.int64)
        blocks = read_rows(gps, 2)
        return np.where(blocks.sum(1, keepdims=True) <= self.size, blocks, 0)

    def _is_blank(self, extent: BoxExtent) -> bool:
        """Whether a box is padding that begins with nothing but zeros."""
        return extent.type in PADDING and not any(self.read(extent.body, min(extent.end - extent.body, 64)))
