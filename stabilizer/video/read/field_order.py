"""Finding a file's field order from a few short runs of its frames."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from pathlib import Path

import av
from av.container import InputContainer

from ...core.video_info import VideoInfo
from ..av_frames import cropped_frame
from ..track_header import Crop
from .fingerprints import fingerprint
from .frame_properties import fields_of
from .interlace import DECISIVE, MOST_LINES, PROGRESSIVE, FieldDetector, FieldOrder, verdict
from .source import MOST_PIXELS, open_source, video_at

THREADS = 2  # each one more decodes a frame that is never looked at
RUN = 2 * DECISIVE  # frames that are always read at a place, unless fewer decide
MOST_WAITED = 32  # packets; a seek may land between keyframes, which broadcasts set closer than this
FRAMES_PER_PLACE, MOST_PLACES = 150, 6  # so that sampling stays a small share of the work on any clip
SMALL = 500_000  # pixels of a frame that costs next to nothing to decode
# A doubtful clip is read further, until its pictures move: this many pixels, within so many frames.
SPARE_PIXELS, MOST_SPARE = 60_000_000, 300


@dataclass(frozen=True)
class SampledTrack:
    """A file's video track, and how its pictures are read."""

    path: Path
    stream_index: int
    info: VideoInfo
    crop: Crop
    frames: int  # an estimate, or 0
    rate: float

    def flag(self, picture: av.VideoFrame) -> FieldOrder:
        """The order that a picture is flagged with. Cropping an odd number of rows swaps top and bottom."""
        return tuple((parity + self.crop.top) % 2 for parity in fields_of(picture))


def field_order(track: SampledTrack, opening: Sequence[av.VideoFrame]) -> FieldOrder:
    """What the pictures show or, if they do not tell, what they are flagged with.

    `opening` holds the first few frames. The answer is the same whichever part of the clip is wanted.
    """
    flagged, detector = track.flag(opening[0]), FieldDetector()
    if not flagged and track.info.size[1] > MOST_LINES:
        return PROGRESSIVE
    for picture in opening:
        detector.add(cropped_frame(picture, track.info, track.crop))
    seen = verdict(detector.votes, flagged)
    if (seen and seen == flagged) or len(opening) <= DECISIVE:
        return flagged
    doubtful = bool(flagged) or seen != PROGRESSIVE
    least = 3 if doubtful else 2 * (prod(track.info.size) < SMALL)
    votes = detector.votes
    if places := min(max(track.frames // FRAMES_PER_PLACE, least), MOST_PLACES):
        more, later_flag = _sample(track, _file_state(track.path), len(opening), places, doubtful)
        votes, flagged = votes + more, flagged or later_flag
    found = verdict(votes, flagged)
    return flagged if found is None else found


def _file_state(path: Path) -> str:
    with suppress(OSError):  # opening it will say why
        return fingerprint(path)
    return ""


@lru_cache(maxsize=16)  # one run opens its clip several times
def _sample(
    track: SampledTrack, _state: str, skipped: int, places: int, doubtful: bool
) -> tuple[Counter[FieldOrder], FieldOrder]:
    """The votes of runs spread through the track, after `skipped` frames, and the first flag among them."""
    detector, flagged, position = FieldDetector(), PROGRESSIVE, 0
    spare = min(max(SPARE_PIXELS // prod(track.info.size), track.frames // 20), MOST_SPARE) * doubtful
    with open_source(track.path) as container:
        stream = video_at(container, track.path, track.stream_index)
        context = stream.codec_context
        context.options["max_pixels"] = str(MOST_PIXELS)
        context.thread_type, context.thread_count = "AUTO", THREADS
        pictures = _pictures(container, stream)
        for place in range(places):
            wanted = track.frames * (2 * place + 1) // (2 * places)
            if _seek_ahead(container, stream, max(position, skipped) / track.rate, wanted / track.rate):
                pictures, position = _pictures(container, stream), wanted
                detector.skip()
            elif spare <= 0:
                continue
            enough = detector.votes.total() + DECISIVE
            for count, picture in enumerate(pictures, 1):
                if (position := position + 1) >= skipped:
                    detector.add(cropped_frame(picture, track.info, track.crop))
                flagged, spare = flagged or track.flag(picture), spare - (count > RUN)
                if (detector.votes.total() >= enough and position >= wanted) or (count >= RUN and spare <= 0):
                    break
    return detector.votes, flagged


def _seek_ahead(container: InputContainer, stream: av.VideoStream, after: float, until: float) -> bool:
    """Seek to the last keyframe before `until`, unless reading on from `after` gets there sooner."""
    tick, start = float(stream.time_base or 1), stream.start_time or 0
    reached, wanted = (start + round(seconds / tick) for seconds in (after, until))
    entries = stream.index_entries
    # Other formats build their index as they are read.
    indexed = container.format.name.startswith(("mov", "avi")) and len(entries)
    if wanted <= reached or (
        indexed and entries[max(entries.search_timestamp(wanted), 0)].timestamp <= reached
    ):
        return False
    with suppress(av.FFmpegError):
        container.seek(wanted, stream=stream)
        return True
    return False


def _pictures(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    """The next ones, until one is damaged or none comes. Reporting damage is left to the reader."""
    waited = 0
    with suppress(av.FFmpegError, LookupError):
        for packet in container.demux(stream):
            with suppress(av.FFmpegError):
                for picture in stream.decode(packet):
                    if picture.is_corrupt:
                        return
                    waited = 0
                    yield picture
            if (waited := waited + 1) > MOST_WAITED:
                return
