"""Giving an output the structure of the MP4 or QuickTime file that it was made from.

FFmpeg's muxer writes only what it understands, and moves some of that. So it is given only the tracks that
need it. The source's own `moov` box then takes the place of the muxer's, with those tracks' sample tables.
"""

from dataclasses import dataclass
from fractions import Fraction
from importlib import metadata
from math import inf
from pathlib import Path
from typing import BinaryIO

from ..changes import Muxed
from ..trim import Trimmer
from . import description, keys, sharing
from .boxes import UNREADABLE, Extent
from .cutting import copy_gps_log, copy_track
from .dates import move_times
from .headers import change_header
from .layout import Media, lay_out
from .merging import merge_track
from .movie import PADDING, Movie
from .track import Track

STABILIZED_KEY = "stabilized_by"
_TELEMETRY = ("meta", "camm", "data")  # handlers


@dataclass(frozen=True)
class RestoreRequest:
    """What the output is to be."""

    video: int  # the identifier of the track that is rendered
    excerpt: Trimmer
    same_kind: bool  # as the source, and not MP4 for QuickTime or the reverse
    copies_sound: bool
    keeps_metadata: bool


class Original:
    """The source's structure. `taken` has the tracks that it deals with itself, and the muxer must not.

    Making one raises one of `UNREADABLE` for a file that cannot be taken apart, as with a packed index.
    """

    def __init__(self, file: BinaryIO, request: RestoreRequest) -> None:
        self._movie, self._request = Movie(file), request
        self._tracks = {track.id: track for track in self._movie.tracks}
        if len(self._tracks) < len(self._movie.tracks) or not self._movie.timescale:
            raise ValueError("its tracks cannot be told apart, or have no clock")
        self._start = float(request.excerpt.offset)
        self.video_timescale = self._tracks[request.video].timescale
        if self._movie.is_fragmented:  # a late start becomes an edit, which coarse ticks would round
            self._movie.rescale(self.video_timescale)
        self.timescale, self._video_duration = self._movie.timescale, self._tracks[request.video].duration
        self.warnings: list[str] = []
        self.taken = {track.id for track in self._tracks.values() if self._takes(track)}
        self._copied = [
            track for track in self._tracks.values() if track.id in self.taken and self._keeps(track)
        ]
        entry = self._tracks[request.video].descriptions[0]
        self.topics = description.topics(entry)
        if description.has_second_view(entry):
            self.warnings.append("the second eye's view is left out, as only the first is stabilized")

    def restore(self, path: Path, muxed: list[Muxed], seconds: Fraction | None) -> None:
        """Rewrite the muxer's file, whose tracks are `muxed`. `seconds` is its length if it ends early."""
        movie, moov, request = self._movie, self._movie.moov, self._request
        end = inf if seconds is None else self._start + float(seconds)
        with path.open("r+b") as file:
            written = Movie(file)
            # The muxer leaves out a track with no samples, and adds its own for timecode and chapters.
            written.tracks = [track for track in written.tracks if track.id <= len(muxed)]
            kept = {self._merge(written, track, muxed[track.id - 1], end) for track in written.tracks}
            copies = self._copy(end)
            self._keep_only(kept | copies.keys())
            if not request.keeps_metadata:
                sharing.strip(moov)
            if not request.excerpt.is_whole:
                move_times(moov, written.moov, request.excerpt, end)
            extras, log = self._extras(), copy_gps_log(movie, self._start, end)
            sensed = any(self._tracks[each].handler in _TELEMETRY for each in copies)
            if muxed[0].changes.stabilized and (sensed or log or any(not each.kind for each in extras)):
                keys.set_key(moov, STABILIZED_KEY, f"stabilizer {metadata.version('stabilizer')}")
            ftyp = (movie.ftyp if request.same_kind else None) or written.ftyp
            assert ftyp
            lay_out(written, movie, ftyp, moov, [*copies.values(), *filter(None, [log])], extras)

    def _takes(self, track: Track) -> bool:
        """One whose samples cannot be found here is left to FFmpeg, which may know its kind of table."""
        request, is_sound = self._request, track.handler == "soun"
        if track.id == request.video or not (is_sound or request.keeps_metadata):
            return track.id != request.video
        try:
            # QuickTime and MP4 describe sound differently.
            if is_sound and (track.is_pcm or not (request.copies_sound and request.same_kind)):
                return False
            stands_alone = self._movie.samples(track)["sync"].all()
        except UNREADABLE:
            return False
        return bool(track.handler != "vide" or request.excerpt.is_whole or stands_alone)

    def _keeps(self, track: Track) -> bool:
        if track.handler != "soun" and not self._request.keeps_metadata:
            return False
        if track.format == "fdsc" or track.handler == "hint":
            self.warnings.append(f"the {track.format} track is left out, as it indexes the old file's bytes")
            return False
        return True

    def _copy(self, end: float) -> dict[int, Media]:
        copies = {}
        for track in self._copied:
            try:
                if media := copy_track(
                    self._movie, track, self._start, end, hidden=self._request.keeps_metadata
                ):
                    copies[track.id] = media
            except UNREADABLE:
                self.warnings.append(f"the {track.format!a} track is left out, as its index is damaged")
        return copies

    def _merge(self, file: Movie, written: Track, muxed: Muxed, end: float) -> int:
        """Put a written track in the place of the source's. Returns its identifier."""
        if written.handler == "vide":
            description.state_bitrate(written, file.samples(written))
        if track := self._tracks.get(muxed.id):
            # An edit list may end the source's track within its last frame.
            ending = min(end * self.timescale, track.duration if track.edits else inf)
            length, same_kind = ending - self._start * self.timescale, self._request.same_kind
            merge_track(track, written, muxed, length, self.timescale, same_kind=same_kind)
            return track.id
        # FFmpeg has read a track whose boxes are damaged.
        change_header(written.box["tkhd"], number=(number := max(self._tracks) + 1))
        written.box.remove("tref")
        self._tracks[number] = written
        return number

    def _keep_only(self, ids: set[int]) -> None:
        moov, tracks = self._movie.moov, [track for number, track in self._tracks.items() if number in ids]
        moov.replace(["trak", "mvex"], [track.box for track in tracks])
        moov.remove(*PADDING)
        as_long = self._tracks[self._request.video].duration == self._video_duration
        if not (as_long and self._request.excerpt.is_whole):
            played = (track.duration for track in tracks if track.handler in ("vide", "soun"))
            change_header(moov["mvhd"], duration=max(played))
        for track in tracks:
            track.keep_references(ids)

    def _extras(self) -> list[Extent]:
        """What is copied from outside the source's `moov` and `mdat`."""
        extras = self._movie.extras() if self._request.keeps_metadata else []
        named = [each for each in extras if each.kind not in ("", *PADDING)]
        if self._request.excerpt.is_whole or named == extras:
            return extras
        self.warnings.append("data that the camera wrote outside any track is left out, as it cannot be cut")
        return named
