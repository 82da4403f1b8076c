"""A file's first picture, for the cost of decoding one frame."""

from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

import av
from av.container import InputContainer

from ..core.errors import SourceError
from ..core.frame import Frame
from ..core.video_info import VideoInfo
from .av_frames import cropped_frame
from .clip import refuse_stereo
from .read.demuxing import configure_decoder, main_video, open_source, readable_packets, size_limit_hint
from .read.frame_properties import side_data, video_info_of
from .read.reader import refuse_spherical
from .read.stereo import stereo_packing
from .timestamps import fraction
from .track_header import Crop, track_header


def first_frame(path: Path) -> tuple[Frame, VideoInfo]:
    """Raises SourceError for a file that cannot be stabilized. Unlike a reader, it looks for no fields."""
    with open_source(path, probes_video=False) as container:
        stream = main_video(container, path)
        if stream.codec_context is None:
            raise SourceError(f"{path}: its video codec is not one that can be decoded")
        if not (picture := _decode_one(container, stream)):
            raise SourceError(f"{path}: has no frame that can be decoded{size_limit_hint(stream)}")
        refuse_spherical(path, side_data(picture))
        refuse_stereo(path, stereo_packing([picture]))
        aspect = fraction(stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio or 1)
        info, crop = video_info_of(picture, aspect), track_header(stream).crop
        width, height = picture.width - crop.left - crop.right, picture.height - crop.top - crop.bottom
        if min(width, height) < 1:
            width, height, crop = picture.width, picture.height, Crop()
        info = info.with_geometry(replace(info.geometry, width=width, height=height))
        return cropped_frame(picture, info, crop), info


def _decode_one(container: InputContainer, stream: av.VideoStream) -> av.VideoFrame | None:
    context = stream.codec_context
    configure_decoder(context, threads=1)
    packets = (each for each in readable_packets(container) if each.stream_index == stream.index)
    for packet in chain(packets, [None]):
        with suppress(av.FFmpegError):
            if frames := context.decode(packet):
                return frames[0]
    return None
