"""The cases in which stream copy of audio needs care, because the output describes less than the source."""

import io
from contextlib import ExitStack
from fractions import Fraction
from itertools import islice

import av
from av.stream import Stream

from ..read.demuxing import open_source, video_at
from ..read.discontinuities import DISCONTINUOUS_DEMUXERS, corrected_packets
from ..read.reader import VideoReader
from ..timestamps import fraction
from .audio_track import MIN_FILLED_GAP, UNTIMED_AUDIO
from .remuxable import codec_name


def can_copy_audio(clip: VideoReader, stream: Stream, muxer: str, start: Fraction) -> bool:
    """Whether copied audio would stay in sync, in an output that begins at the source's time `start`.

    Some containers cannot leave a gap in audio, and most have one header for a format that broadcasts change.
    Only then is the track read to find out.
    """
    must_be_gapless = muxer in UNTIMED_AUDIO and clip.demuxer not in UNTIMED_AUDIO
    must_keep_format = (
        clip.demuxer in DISCONTINUOUS_DEMUXERS
        and muxer not in ("mpegts", "vob")
        and codec_name(stream) == "aac"
    )
    if not (must_be_gapless or must_keep_format):
        return True
    end = start
    adts_formats = set()
    with open_source(clip.path) as source:
        for packet in corrected_packets(
            source, video_at(source, clip.path, clip.stream.index), {stream.index}
        ):
            if must_keep_format:
                adts_formats.add(int.from_bytes(bytes(packet)[2:4]) & 0xFDC0)  # profile, rate and channels
            if must_be_gapless and packet.pts is not None:
                time_base = fraction(packet.time_base)
                if packet.pts * time_base - end > MIN_FILLED_GAP:
                    return False
                end = max(end, (packet.pts + (packet.duration or 0)) * time_base)
    return len(adts_formats) < 2


def without_block_align(clip: VideoReader, stream: Stream, closing: ExitStack) -> Stream:
    """A template for copying an AVI's compressed audio: the stream's parameters without `block_align`.

    The muxer takes the source's block size for a constant bitrate, and miscounts. PyAV cannot clear it, but a
    round trip through Matroska does, which has no place for it.
    """
    buffer = io.BytesIO()
    with open_source(clip.path) as source, av.open(buffer, "w", "matroska") as trial:
        copy = trial.add_stream_from_template(source.streams[stream.index], opaque=True)
        for packet in islice((each for each in source.demux(source.streams[stream.index]) if each.size), 8):
            packet.stream = copy
            trial.mux(packet)
    if not buffer.tell():
        return stream
    return closing.enter_context(av.open(io.BytesIO(buffer.getvalue()), "r")).streams[0]
