"""The samples of an MP4 or QuickTime file's data tracks.

They are found by the file's index, and not by FFmpeg, whose demuxer takes them one by one, and moves or
drops some of those that share a time or that an edit list cuts.
"""

from collections.abc import Iterable
from itertools import islice
from math import inf

import numpy as np

from ..core.geometry import Array
from ..telemetry.data import Payloads
from .write.mp4.copying import played_segments
from .write.mp4.movie import Movie
from .write.mp4.track import MovieTrack

MAX_BYTES = 256 << 20  # of one track; some hours of a GoPro's
MAX_SAMPLES = 1 << 22
MAX_EDITS = 256


def read_payloads(movie: Movie, track: MovieTrack, origin: float) -> tuple[Payloads, bool]:
    """The samples that a track plays, timed from `origin` seconds of the movie, and whether it has them all.

    Raises one of `PARSE_ERRORS` for a damaged index.
    """
    listed = int.from_bytes(track.stbl["stsz"].data[8:12])
    if listed > min(MAX_SAMPLES, movie.size):
        raise ValueError("too many samples")
    samples = movie.samples(track)
    starts = samples["dts"] + samples["composition_offset"]
    segments = [*islice(played_segments(movie, track, 0, inf), MAX_EDITS)]
    rows = [np.zeros((0, 4))]  # each sample's index, its time, and when it is shown
    for number, (output_time, start, end) in enumerate(segments):
        at = np.flatnonzero((starts < end) & (starts + np.maximum(samples["duration"], 1) > start))
        at = at[: MAX_SAMPLES - sum(map(len, rows))]
        begins = output_time - origin
        ends = begins + (end - start) / track.timescale
        shown = [begins if number else -inf, ends if number < len(segments) - 1 else inf]
        times = begins + (starts[at] - start) / track.timescale
        rows.append(np.column_stack([at, times, np.broadcast_to(shown, (len(at), 2))]))
    table = np.concatenate(rows)
    played = samples[table[:, 0].astype(int)]
    count = np.searchsorted(
        np.cumsum(played["size"], dtype=np.int64), min(MAX_BYTES, 4 * movie.size), "right"
    )
    is_whole = len(samples) >= listed and count == len(played)
    played, table = played[:count], table[:count]
    sizes = played["size"].astype(np.int64)
    data = _read(movie, played["offset"], sizes)
    return Payloads(data, sizes, table[:, 1], played["duration"] / track.timescale, table[:, 2:]), bool(
        is_whole
    )


def joined_payloads(parts: Iterable[Payloads]) -> Payloads:
    """Several files' samples as one track's."""
    data, *arrays = zip(*parts, strict=True)
    return Payloads(b"".join(data), *map(np.concatenate, arrays))


def _read(movie: Movie, offsets: Array, sizes: Array) -> bytes:
    """The samples end to end. Neighbours are read at once."""
    ends = offsets + sizes
    firsts = np.flatnonzero(offsets != np.append(-1, ends)[:-1])
    spans = zip(offsets[firsts].tolist(), ends[np.append(firsts, len(ends))[1:] - 1].tolist(), strict=True)
    data = b"".join([movie.read(start, end - start) for start, end in spans])
    if len(data) != sizes.sum():
        raise ValueError("the file has shrunk")
    return data
