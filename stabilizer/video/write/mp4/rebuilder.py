"""Giving an output the structure of the MP4 or QuickTime file that it was made from.

FFmpeg's muxer writes only what it understands, and moves some of that. So it is given only the tracks that
need it. The source's own `moov` box then takes the place of the muxer's, with those tracks' sample tables
(`merging`). The other tracks, such as telemetry, subtitles and most audio, come straight from the source
(`copying`).

Starting from the source's `moov` keeps what a list of known boxes would lose: the next camera's.
"""

from dataclasses import dataclass
from math import inf

from ...boxes import PARSE_ERRORS, BoxExtent
from ...changes import STABILIZED_KEY, stabilized_value
from ..muxing import MuxedFile, MuxedTrack
from ..trim import Trimmer
from . import keys, sample_entry
from .copying import copy_gps_log, copy_track
from .dates import shift_times
from .headers import update_header
from .joining import JoinedMovie
from .layout import CopiedSamples, rewrite_file
from .merging import merge_track
from .movie import PADDING, TRAILER, Movie
from .stripping import strip_metadata
from .track import AUDIO, VIDEO, MovieTrack

_TELEMETRY_HANDLERS = ("meta", "camm", "data")


@dataclass(frozen=True)
class RebuildRequest:
    """What a rebuilt MP4 or QuickTime file is to keep of its source."""

    video_id: int  # of the source's track that is rendered
    trimmer: Trimmer
    same_format: bool  # as the source, and not MP4 for QuickTime or the reverse
    copies_audio: bool
    keeps_metadata: bool


class MovieRebuilder:
    """Rewrites the muxer's MP4 or QuickTime file around the source's own boxes and tracks.

    Making one raises one of `PARSE_ERRORS` for a source whose tracks cannot be parsed.
    """

    def __init__(self, source: Movie, request: RebuildRequest) -> None:
        self.warnings: list[str] = []
        self._request = request
        self._start = float(request.trimmer.offset)
        self._source = source
        self._is_joined = isinstance(source, JoinedMovie)
        self._tracks = {track.id: track for track in source.tracks}
        if len(self._tracks) < len(source.tracks) or not source.timescale:
            raise ValueError("its tracks cannot be told apart, or have no clock")
        video = self._tracks[request.video_id]
        if source.is_fragmented:  # a late start becomes an edit, which coarse ticks would round
            source.rescale(video.timescale)
        self._source_video_duration = video.duration
        # The muxer must use these, so that its tables fit the source's boxes.
        self.timescale = source.timescale
        self.video_timescale = video.timescale

        handled = [track for track in source.tracks if self._handles(track)]
        self.handled_ids = {track.id for track in handled}  # copied or dropped here, and not muxed
        self._tracks_to_copy = [track for track in handled if self._keeps(track)]
        entry = video.sample_entries[0]
        self.metadata_kinds = sample_entry.metadata_kinds(
            entry
        )  # the kinds of the video's metadata that its boxes hold
        if sample_entry.has_second_view(entry):
            self.warnings.append("the second eye's view is left out, as only the first is stabilized")
        if isinstance(source, JoinedMovie) and request.keeps_metadata:
            self.warnings += source.left_out()

    def rebuild(self, muxed: MuxedFile) -> None:
        """Rewrite the muxer's file in place. It uses up the source's boxes, so it can be called only once."""
        source, request = self._source, self._request
        end = inf if muxed.end is None else self._start + float(muxed.end)
        with muxed.path.open("r+b") as file:
            output = Movie(file)
            # The muxer leaves out a track with no samples, and adds its own for timecode and chapters.
            output.tracks = [track for track in output.tracks if track.id <= len(muxed.tracks)]
            merged = {self._merge(output, track, muxed.tracks[track.id - 1], end) for track in output.tracks}
            copies = self._copy_tracks(end)
            self._keep_only(merged | copies.keys())
            if not request.keeps_metadata:
                strip_metadata(source.moov)
            if self._is_joined or not request.trimmer.is_whole:
                shift_times(source.moov, output.moov, request.trimmer, end)

            extras = self._top_level_metadata()
            gps_log = copy_gps_log(source, self._start, end)
            has_telemetry = (
                any(self._tracks[track_id].handler in _TELEMETRY_HANDLERS for track_id in copies)
                or gps_log is not None
                or any(each.type == TRAILER for each in extras)
            )
            changes = muxed.tracks[0].changes
            if (changes.stabilized and has_telemetry) or (changes.outdates_log and request.keeps_metadata):
                keys.set_key(source.moov, STABILIZED_KEY, stabilized_value())

            ftyp = (source.ftyp if request.same_format else None) or output.ftyp
            assert ftyp
            samples = [*copies.values(), gps_log] if gps_log else [*copies.values()]
            rewrite_file(output, source, ftyp, source.moov, samples, extras)

    def _handles(self, track: MovieTrack) -> bool:
        """Whether a track is copied or dropped here, rather than passed through FFmpeg."""
        request = self._request
        is_audio = track.handler == AUDIO
        if track.id == request.video_id:
            return False
        if not is_audio and not request.keeps_metadata:
            return True
        if self._is_joined and track.handler in (AUDIO, VIDEO):
            return False
        try:
            # QuickTime and MP4 describe audio differently.
            if is_audio and (track.is_pcm or not (request.copies_audio and request.same_format)):
                return False
            intra_only = self._source.samples(track)["sync"].all()
        except PARSE_ERRORS:
            return False  # FFmpeg may know its kind of sample table
        return bool(track.handler != VIDEO or request.trimmer.is_whole or intra_only)

    def _keeps(self, track: MovieTrack) -> bool:
        """Whether a track that is handled here is copied. Warns of one that cannot be."""
        if track.handler != AUDIO and not self._request.keeps_metadata:
            return False
        if track.format == "fdsc" or track.handler == "hint":
            self.warnings.append(f"the {track.format} track is left out, as it indexes the old file's bytes")
            return False
        return True

    def _copy_tracks(self, end: float) -> dict[int, CopiedSamples]:
        """The samples to copy by track identifier, up to `end` seconds on the source's clock."""
        copies = {}
        keep_hidden = self._request.keeps_metadata
        for track in self._tracks_to_copy:
            try:
                if copied := copy_track(self._source, track, self._start, end, keep_hidden=keep_hidden):
                    copies[track.id] = copied
            except PARSE_ERRORS:
                self.warnings.append(f"the {track.format!a} track is left out, as its index is damaged")
        return copies

    def _merge(self, output: Movie, written: MovieTrack, muxed: MuxedTrack, end: float) -> int:
        """Put a track that the muxer wrote in the place of the source's. Returns its identifier."""
        if written.handler == VIDEO:
            sample_entry.set_average_bitrate(written, output.samples(written))
        if track := self._tracks.get(muxed.source_id):
            # An edit list may end the source's track within its last frame.
            is_edited = track.edits and not self._is_joined
            end_ticks = min(end * self.timescale, track.duration if is_edited else inf)
            max_duration = end_ticks - self._start * self.timescale
            merge_track(
                track, written, muxed, max_duration, self.timescale, same_format=self._request.same_format
            )
            return track.id
        # FFmpeg has read a track whose boxes are damaged.
        track_id = max(self._tracks) + 1
        update_header(written.box["tkhd"], id_or_timescale=track_id)
        written.box.remove("tref")
        self._tracks[track_id] = written
        return track_id

    def _keep_only(self, ids: set[int]) -> None:
        """Remove all other tracks from the source's `moov`, and bring its duration up to date."""
        moov = self._source.moov
        tracks = [track for track_id, track in self._tracks.items() if track_id in ids]
        moov.replace(["trak", "mvex"], [track.box for track in tracks])
        moov.remove(*PADDING)
        same_duration = self._tracks[self._request.video_id].duration == self._source_video_duration
        if not (same_duration and self._request.trimmer.is_whole):
            durations = (track.duration for track in tracks if track.handler in (VIDEO, AUDIO))
            update_header(moov["mvhd"], duration=max(durations))
        for track in tracks:
            track.keep_references(ids)

    def _top_level_metadata(self) -> list[BoxExtent]:
        """What is copied from outside the source's `moov` and `mdat`. Warns of what a trim must drop."""
        extras = self._source.top_level_metadata() if self._request.keeps_metadata else []
        proper_boxes = [each for each in extras if each.type not in (TRAILER, *PADDING)]
        if self._request.trimmer.is_whole or proper_boxes == extras:
            return extras
        self.warnings.append("data that the camera wrote outside any track is left out, as it cannot be cut")
        return proper_boxes
