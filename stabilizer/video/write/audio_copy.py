"""Where copying a sound track's packets needs care, because the output says less than the source."""

import io
from contextlib import ExitStack
from fractions import Fraction
from itertools import islice

import av
from av.stream import Stream

from ..read.discontinuities import SPLICED, demuxed
from ..read.reader import VideoReader
from ..read.source import open_source, video_at
from ..timestamps import fraction
from .audio_track import LEAST_GAP, UNTIMED
from .remuxable import codec_of


def survives_copying(clip: VideoReader, stream: Stream, muxer: str, start: Fraction) -> bool:
    """Whether it would stay in step, in an output that begins at `start` on the source's clock.

    Some files cannot leave a gap in sound, and most have one header for a format that broadcasts change.
    Only then is the track read to find out.
    """
    codec = codec_of(stream)
    untimed = muxer in UNTIMED and clip.demuxer not in UNTIMED
    joined = clip.demuxer in SPLICED and muxer not in ("mpegts", "vob")
    if not (untimed or (joined and codec == "aac")):
        return True
    end, formats = start, set()
    with open_source(clip.path) as source:
        for packet in demuxed(source, video_at(source, clip.path, clip.stream.index), {stream.index}):
            if joined and codec == "aac":
                formats.add(int.from_bytes(bytes(packet)[2:4]) & 0xFDC0)  # ADTS's profile, rate and channels
            if untimed and packet.pts is not None:
                tick = fraction(packet.time_base)
                if packet.pts * tick - end > LEAST_GAP:
                    return False
                end = max(end, (packet.pts + (packet.duration or 0)) * tick)
    return len(formats) < 2


def without_block_size(clip: VideoReader, stream: Stream, closing: ExitStack) -> Stream:
    """A template for a copy of an AVI's compressed sound.

    The muxer takes the source's block size for a constant rate, and miscounts. PyAV cannot clear it, but
    Matroska has no place for it.
    """
    sample = io.BytesIO()
    with open_source(clip.path) as source, av.open(sample, "w", "matroska") as trial:
        copy = trial.add_stream_from_template(source.streams[stream.index], opaque=True)
        for packet in islice((each for each in source.demux(source.streams[stream.index]) if each.size), 8):
            packet.stream = copy
            trial.mux(packet)
    return (
        closing.enter_context(av.open(io.BytesIO(sample.getvalue()), "r")).streams[0]
        if sample.tell()
        else stream
    )
