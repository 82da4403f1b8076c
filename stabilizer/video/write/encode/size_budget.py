"""Choosing the default quality so that the output is not much larger than its source.

A few excerpts are encoded on trial, and the whole clip then gets one constant quality. A cap on the bitrate
would not do: under one, x264 and x265 starve the video in spite of `crf-max`, and x264 differs from run to
run.
"""

import logging
from dataclasses import replace
from math import ceil, log, prod
from statistics import fmean

import av
import numpy as np

from ....core.video_info import VideoInfo
from ....settings.schema import Settings
from ...av_frames import AvFrame, blank_av_frame, frame_of
from ...clip import Clip, TimedFrame
from ...read.image_sequence import ImageSequence
from ...read.reader import VideoReader
from .encoder import EncoderConfig, VideoEncoder, open_encoder
from .excerpts import read_excerpts
from .hardware_options import DEFAULT_CRF, GOP_SIZE, hardware_options
from .software import ENCODERS

# The output's size over the source's: short of the 1.5 that is wanted, since excerpts give only an estimate.
TARGET_RATIO = 1.4
SAFE_RATIO = 0.85  # an estimate so low that the fewest excerpts will do
FRAMES_PER_EXCERPT = 300  # frames of the clip for each excerpt that is tried
STRIPS = 3  # each excerpt is cut to one of this many vertical strips, and a doubtful clip has them all
MAX_EXCERPTS = 12
MIN_STRIP_WIDTH = 320  # pixels across. In a narrower one, too much of a pan is new in each frame.
MIN_SIDE = 72  # some encoders refuse what is left of a smaller frame
_MARGIN = 4  # moves the source's blocks off the encoder's, as a warp does

logger = logging.getLogger(__name__)


def fit_size_budget(
    encoding: EncoderConfig, clip: Clip, settings: Settings, start: float, total: int | None
) -> EncoderConfig:
    """`encoding` at the best quality that meets `TARGET_RATIO`, but not beyond its codec's `max_level`.

    It is for `total` frames from `start` seconds. A chosen quality, or another codec or size, is left alone.
    """
    spec = ENCODERS[encoding.codec]
    size = encoding.info.size
    quality_is_chosen = settings.crf is not None or settings.bitrate
    comparable = encoding.codec == clip.codec and size == clip.info.size and min(size) >= MIN_SIDE
    if quality_is_chosen or not comparable or spec.max_level is None:
        return encoding
    if not isinstance(clip, VideoReader | ImageSequence):
        return encoding
    total = total or GOP_SIZE
    try:
        speed = settings.speed if encoding.changes.retimed else 1  # each frame then has the bytes of so many
        ratio, strips = _estimate_ratio(encoding, clip, start, round(total * speed))
        ratio /= speed
        if ratio <= TARGET_RATIO:
            return encoding
        default_size = _bytes_per_frame(encoding, strips, total)
        min_size = _bytes_per_frame(_at_level(encoding, spec.max_level), strips, total)
    except av.FFmpegError as error:  # hardware may refuse a strip's size
        logger.info("no trial of the output's size: %s", error)
        return encoding
    if min_size >= default_size:
        return encoding
    default_level = spec.default_level if encoding.in_software else DEFAULT_CRF
    fraction = min(log(ratio / TARGET_RATIO) / log(default_size / min_size), 1)
    if spec.crf:  # the size falls exponentially with a crf
        level = ceil(default_level + fraction * (spec.max_level - default_level))
    else:  # and as a power of a quantizer
        level = ceil(default_level * (spec.max_level / default_level) ** fraction)
    logger.info(
        "quality %d would give %.2f times the source's size, so %d is used", default_level, ratio, level
    )
    return _at_level(encoding, level)


def _at_level(encoding: EncoderConfig, level: int) -> EncoderConfig:
    """`encoding` with another crf or quantizer."""
    if encoding.in_software:
        return replace(encoding, options=encoding.options | ENCODERS[encoding.codec].quality_options(level))
    return replace(encoding, options=hardware_options(encoding, level))


def _estimate_ratio(
    encoding: EncoderConfig, clip: VideoReader | ImageSequence, start: float, total: int
) -> tuple[float, list[AvFrame]]:
    """The output's size over the source's (0 if nothing can be read), and the costliest excerpt's strips."""
    count = min(max(total // FRAMES_PER_EXCERPT, STRIPS), MAX_EXCERPTS)
    times = [start + float(total / clip.rate) * index / count for index in range(count)]
    output_bytes = source_bytes = max_cost = 0.0
    costliest: list[AvFrame] = []
    for index, excerpt in enumerate(read_excerpts(clip, start, times)):
        strips = [_strip(frame, encoding.info, index) for frame in excerpt.frames]
        cost = _bytes_per_frame(encoding, strips, total)
        output_bytes += cost
        source_bytes += excerpt.bytes_per_frame
        if cost > max_cost:
            max_cost, costliest = cost, strips
        if index + 1 >= total // FRAMES_PER_EXCERPT and output_bytes < SAFE_RATIO * source_bytes:
            break
    return output_bytes / (source_bytes or 1), costliest


def _strip_info(info: VideoInfo) -> VideoInfo:
    """The format of the strips that are cut from frames like `info`."""
    width, height = (side - _MARGIN for side in info.size)
    width = min(max(width // STRIPS, MIN_STRIP_WIDTH), width)
    return replace(info, geometry=replace(info.geometry, width=width // 8 * 8, height=height // 8 * 8))


def _strip(frame: av.VideoFrame, info: VideoInfo, index: int) -> AvFrame:
    """The middle, the right or the left of a frame, by turns as `index` rises."""
    strip_info = _strip_info(info)
    spare = info.size[0] - _MARGIN - strip_info.size[0]
    left = _MARGIN + spare * ((index + 1) % STRIPS) // (STRIPS - 1) // 8 * 8
    strip = blank_av_frame(strip_info)
    for target, plane in zip(strip.planes, frame_of(frame, info).planes, strict=True):
        rows, columns, _ = target.shape
        y, x = _MARGIN * rows // strip_info.size[1], left * columns // strip_info.size[0]
        np.copyto(target, plane[y : y + rows, x : x + columns])
    return strip


def _bytes_per_frame(encoding: EncoderConfig, strips: list[AvFrame], total: int) -> float:
    """The mean bytes of a whole frame like these strips, with the sync frames of `total` frames."""
    trial = replace(encoding, info=_strip_info(encoding.info))
    context = open_encoder(trial)
    encoder = VideoEncoder(trial, context, 1 / trial.rate)
    timed = (TimedFrame(strip, 0, index, 1) for index, strip in enumerate(strips))
    packets = [packet for each in (*timed, None) for packet in encoder.encode(each)]
    sync_size = fmean(each.size for each in packets if each.is_keyframe)
    other_size = fmean([each.size for each in packets if not each.is_keyframe] or [sync_size])
    gop = min(context.gop_size if context.gop_size > 0 else GOP_SIZE, total)
    return (other_size + (sync_size - other_size) / gop) * prod(encoding.info.size) / prod(trial.info.size)
