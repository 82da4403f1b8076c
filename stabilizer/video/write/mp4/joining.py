"""The MP4 or QuickTime parts of a recording as one movie, with their data tracks and HiLights end to end."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from math import ceil
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from ...boxes import PARSE_ERRORS, Box, BoxExtent
from ...read.parts.layout import Part
from . import gopro
from .copying import replace_sample_table
from .headers import update_header
from .movie import Movie
from .samples import Samples, start_positions
from .track import AUDIO, EMPTY_EDIT, VIDEO, Edit, MovieTrack

_MERGED = ("HMMT", "chpl", "free", "skip")  # boxes of `udta` of which nothing is lost
_READ_AS_TAGS = ("meta", "loci")  # and those whose names begin with ©; `later_part_warnings` compares them


class JoinedMovie(Movie):
    """The first part's movie, whose data tracks go on through the other parts.

    Offsets count as if the files lay end to end. Video and sound are left to the muxer.
    """

    def __init__(self, files: Sequence[BinaryIO], parts: Sequence[Part]) -> None:
        super().__init__(files[0])
        self._movies = [Movie(file) for file in files]
        self._parts = parts
        self._bases = start_positions(np.array([each.size for each in self._movies])).tolist()
        self._joined: dict[int, Samples] = {}  # by track identifier
        update_header(self.moov["mvhd"], duration=ceil((parts[0].origin + parts[-1].end) * self.timescale))
        for key, track in _data_tracks(self).items():
            with suppress(*PARSE_ERRORS):
                self._join(track, key)
        for movie, part in zip(self._movies[1:], parts[1:], strict=True):
            self._merge_user_data(movie, part)

    def samples(self, track: MovieTrack) -> Samples:
        return self._joined[track.id].copy() if track.id in self._joined else super().samples(track)

    def read(self, offset: int, size: int) -> bytes:
        number = bisect_right(self._bases, offset) - 1
        return self._movies[number].read(offset - self._bases[number], size)

    def gps_blocks(self) -> NDArray[np.int64]:
        found = (movie.gps_blocks() for movie in self._movies)
        return np.concatenate(
            [each + np.array([base, 0]) for each, base in zip(found, self._bases, strict=True)]
        )

    def left_out(self) -> list[str]:
        """A warning for each later part with boxes that differ from the first part's, and are not merged."""
        first, warnings = _own_boxes(self._movies[0]), []
        for movie, part in zip(self._movies[1:], self._parts[1:], strict=True):
            if names := sorted({name.strip() or "trailer" for name, _ in _own_boxes(movie) - first}):
                lost = ", ".join(names)
                warnings.append(f"only the first part's boxes are kept, so {part.path.name} loses its {lost}")
        return warnings

    def _join(self, track: MovieTrack, key: tuple[str, str, int]) -> None:
        """Give a track the samples of its counterparts. Each lasts until the next, so that none is cut."""
        pieces: list[Samples] = []
        for movie, part, base in zip(self._movies, self._parts, self._bases, strict=True):
            if (own := _data_tracks(movie).get(key)) and not (pieces and track.format == "tmcd"):
                samples = _played(movie, own, track.timescale)
                samples["dts"] += round(part.shift * track.timescale)
                samples["offset"] += base
                samples["description"] = _descriptions(track, own)[samples["description"] - 1]
                pieces.append(samples)
        joined = np.concatenate(pieces)
        # A sample that begins beyond its part's picture must still come before those of the next part.
        numbers = np.arange(len(joined))
        times = np.maximum.accumulate(joined["dts"] - numbers) + numbers
        joined["duration"][:-1] = np.diff(times)
        if track.format == "tmcd":  # the first part's counts on
            end = self._parts[0].origin + self._parts[-1].end
            joined["duration"][-1] = ceil(end * track.timescale) - times[-1]
        joined["dts"] = start_positions(joined["duration"])
        scale = self.timescale / track.timescale
        delay, length = round(times[0] * scale), ceil(int(joined["duration"].sum()) * scale)
        replace_sample_table(track, joined, numbers)
        if delay or track.edits:
            track.edits = [Edit(delay, EMPTY_EDIT)] * (delay > 0) + [Edit(length, 0)]
        else:
            update_header(track.box["tkhd"], duration=length)
        self._joined[track.id] = joined

    def _merge_user_data(self, movie: Movie, part: Part) -> None:
        if not (theirs := movie.moov.find("udta")):
            return
        if not self.moov.find("udta"):
            self.moov.children.append(Box("udta"))
        ours = self.moov["udta"].unpack()
        gopro.append_hilights(ours, theirs.unpack(), float(part.shift))
        if not ours.find("chpl"):  # it is filled in from the muxer's
            ours.children += theirs.all("chpl")


def _data_tracks(movie: Movie) -> dict[tuple[str, str, int], MovieTrack]:
    """The tracks that are neither video nor sound, by handler, format and number among those with both."""
    counts = Counter[tuple[str, str]]()
    found = {}
    for track in movie.tracks:
        if track.handler not in (VIDEO, AUDIO):
            kind = track.handler, track.format
            found[(*kind, counts[kind])] = track
            counts[kind] += 1
    return found


def _played(movie: Movie, track: MovieTrack, timescale: int) -> Samples:
    """A track's samples from the one that plays first, timed on its movie's clock in `timescale`."""
    listed, delay, skipped = movie.samples(track), 0.0, 0
    for duration, media_time in track.edits:
        if media_time != EMPTY_EDIT:
            skipped = media_time
            break
        delay += duration / movie.timescale
    samples: Samples = listed[listed["dts"] + np.maximum(listed["duration"], 1) > skipped]
    starts = np.maximum(samples["dts"] - skipped, 0) / track.timescale + delay
    samples["dts"] = np.rint(starts * timescale)
    samples["duration"] = np.rint(samples["duration"] / track.timescale * timescale)
    return samples


def _descriptions(track: MovieTrack, other: MovieTrack) -> NDArray[np.int64]:
    """The number in `track` of each of the other's sample entries. Those that it lacks are added."""
    entries = track.sample_entries
    for entry in other.sample_entries:
        if entry not in entries:
            entries.append(entry)
    stsd = track.stbl["stsd"]
    stsd.data = stsd.data[:4] + len(entries).to_bytes(4)
    return np.array([entries.index(entry) + 1 for entry in other.sample_entries])


def _own_boxes(movie: Movie) -> set[tuple[str, bytes]]:
    """The type and content of each of a maker's boxes, without any HiLights."""

    def content(extent: BoxExtent) -> bytes:
        return movie.read(extent.body, min(extent.end - extent.body, 1 << 20))

    udta = (movie.moov.find("udta") or Box("")).unpack()
    boxes = {
        (box.type, gopro.without_hilights(box.data) if box.type == "GPMF" else box.data)
        for box in (*udta.children, *movie.moov.all("uuid"))
        if box.type not in (*_MERGED, *_READ_AS_TAGS) and not box.type.startswith("©")
    }
    return boxes | {(each.type, content(each)) for each in movie.top_level_metadata()}
