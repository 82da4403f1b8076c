"""Short runs of frames from here and there in a clip, with the bytes that the source spends there."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile, islice
from typing import Any, NamedTuple

import av

from ....core.errors import SourceError
from ...codec_threads import decoder_threads
from ...read.image_sequence import ImageSequence
from ...read.reader import VideoReader
from ...read.source import MOST_PIXELS, open_source, video_at

LENGTH = 13  # frames: a keyframe, and three runs of B-frames
_MOST_PACKETS = 600  # that are read for one sample, if the next keyframe is far away


class Excerpt(NamedTuple):
    pictures: list[av.VideoFrame]
    bytes_per_frame: float  # over whole groups of pictures, so that keyframes have their true share


def samples(clip: VideoReader | ImageSequence, start: float, times: list[float]) -> Iterator[Excerpt]:
    """A sample near each of the rising `times`, and none before `start`. What cannot be read gives none.

    Times are in seconds from the first frame. The clip's own reading is not disturbed.
    """
    found = _of_images(clip, times) if isinstance(clip, ImageSequence) else _of_video(clip, start, times)
    return (each for each in found if each.pictures)


def _of_images(clip: ImageSequence, times: list[float]) -> Iterator[Excerpt]:
    """One image each, since they are encoded one by one."""
    for time in times:
        _, path = clip.images[min(int(time * clip.rate), len(clip.images) - 1)]
        with suppress(SourceError, av.FFmpegError), open_source(path) as container:
            yield Excerpt(list(islice(container.decode(video=0), 1)), container.size or 0)


def _of_video(clip: VideoReader, start: float, times: list[float]) -> Iterator[Excerpt]:
    """Each begins at a keyframe if it can, so that few frames are decoded only to be passed over."""
    with open_source(clip.path) as container:
        stream = video_at(container, clip.path, clip.stream.index)
        decoder, origin = stream.codec_context, stream.start_time or 0
        decoder.options["max_pixels"] = str(MOST_PIXELS)
        decoder.thread_type, decoder.thread_count = "AUTO", decoder_threads(beside_encoder=True)
        earliest = origin + int(start / clip.time_base)
        for time in times:
            if time:
                with suppress(av.FFmpegError):  # a raw stream is read on from where it is
                    container.seek(origin + int(time / clip.time_base), stream=stream)
            with suppress(av.FFmpegError, LookupError):
                packets, bytes_per_frame = _groups(container.demux(stream), clip, earliest)
                decoder.flush_buffers()
                pictures = deque(
                    (each for packet in (*packets, None) for each in decoder.decode(packet)), LENGTH
                )
                earliest = max([earliest, *(each.pts + 1 for each in packets if each.pts is not None)])
                yield Excerpt(list(pictures), bytes_per_frame)


def _groups(
    demuxed: Iterator["av.Packet[Any]"], clip: VideoReader, earliest: int
) -> tuple[list["av.Packet[Any]"], float]:
    """The packets from the next keyframe to a sample's end, and the bytes per frame of their groups."""
    packets, size, frames, usable = [], 0, 0.0, 0.0
    filled = (each for each in islice(demuxed, _MOST_PACKETS) if each.size)
    for packet in dropwhile(lambda each: not each.is_keyframe, filled):
        # An interlaced clip may have a packet for each field.
        share = 0.5 if clip.info.signalled_fields and 0 < (packet.duration or 0) < 0.75 * clip.interval else 1
        if usable < LENGTH:
            packets.append(packet)
            usable += share * (packet.pts is None or packet.pts >= earliest)
        elif packet.is_keyframe:
            break
        size, frames = size + packet.size, frames + share
    return (packets, size / frames) if usable else ([], 0)
