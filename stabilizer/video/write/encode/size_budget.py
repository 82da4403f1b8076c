"""Choosing the default quality so that the output is not much larger than its source.

A few samples are encoded on trial, and the whole clip then gets one constant quality. A cap on the rate would
not do: under one, x264 and x265 starve the picture in spite of `crf-max`, and x264 differs from run to run.
"""

import logging
from dataclasses import replace
from math import ceil, log, prod
from statistics import fmean

import av
import numpy as np

from ....core.video_info import VideoInfo
from ....settings.schema import Settings
from ...av_frames import AvFrame, blank, frame_of
from ...clip import Clip, TimedFrame
from ...read.image_sequence import ImageSequence
from ...read.reader import VideoReader
from .encoder import EncoderConfig, VideoEncoder
from .excerpts import samples
from .hardware_options import DEFAULT_CRF, KEYFRAME_INTERVAL, hardware_options
from .priority import keeping_priority
from .software import ENCODERS

AIM = 1.4  # times the source's size: short of the 1.5 that is wanted, since samples give only an estimate
SURELY_WITHIN = 0.85  # an estimate so low that the fewest samples will do
FRAMES_PER_SAMPLE = 300
STRIPS = 3  # each sample is cut to one of this many upright strips, and a doubtful clip has them all
MOST_SAMPLES = 12
LEAST_STRIP = 320  # pixels across. In a narrower one, too much of a pan is new in each frame.
LEAST_SIDE = 72  # some encoders refuse what is left of a smaller picture
_MARGIN = 4  # moves the source's blocks off the encoder's, as a warp does

logger = logging.getLogger(__name__)


def within_budget(
    encoding: EncoderConfig, clip: Clip, settings: Settings, start: float, total: int | None
) -> EncoderConfig:
    """`encoding` at the best quality that keeps to the aim, but never below its codec's coarsest.

    It is for `total` frames from `start` seconds. A chosen quality, or another codec or size, is left alone.
    """
    encoder, size = ENCODERS[encoding.codec], encoding.info.size
    chosen = settings.crf is not None or settings.bitrate
    alike = encoding.codec == clip.codec and size == clip.info.size and min(size) >= LEAST_SIDE
    if chosen or not alike or encoder.coarsest is None or not isinstance(clip, VideoReader | ImageSequence):
        return encoding
    total = total or KEYFRAME_INTERVAL
    try:
        ratio, frames = _estimate(encoding, clip, start, total)
        if ratio <= AIM:
            return encoding
        fine, coarse = (
            _bytes_per_frame(each, frames, total) for each in (encoding, _at(encoding, encoder.coarsest))
        )
    except av.FFmpegError as error:  # hardware may refuse a strip's size
        logger.info("no trial of the output's size: %s", error)
        return encoding
    if coarse >= fine:
        return encoding
    finest, coarsest = encoder.finest if encoding.in_software else DEFAULT_CRF, encoder.coarsest
    way = min(log(ratio / AIM) / log(fine / coarse), 1)
    # The size falls exponentially with a crf, and as a power of a quantizer.
    level = ceil(finest + way * (coarsest - finest) if encoder.crf else finest * (coarsest / finest) ** way)
    logger.info("quality %d would give %.2f times the source's size, so %d is used", finest, ratio, level)
    return _at(encoding, level)


def _at(encoding: EncoderConfig, level: int) -> EncoderConfig:
    if encoding.in_software:
        return replace(encoding, options=encoding.options | ENCODERS[encoding.codec].quality(level))
    return replace(encoding, options=hardware_options(encoding, level))


def _estimate(
    encoding: EncoderConfig, clip: VideoReader | ImageSequence, start: float, total: int
) -> tuple[float, list[AvFrame]]:
    """The output's size over the source's, or 0 if nothing can be read, and the costliest sample's strips."""
    count = min(max(total // FRAMES_PER_SAMPLE, STRIPS), MOST_SAMPLES)
    times = [start + float(total / clip.rate) * index / count for index in range(count)]
    ours = theirs = most = 0.0
    costliest: list[AvFrame] = []
    for index, sample in enumerate(samples(clip, start, times)):
        frames = [_strip(picture, encoding.info, index) for picture in sample.pictures]
        cost = _bytes_per_frame(encoding, frames, total)
        ours, theirs = ours + cost, theirs + sample.bytes_per_frame
        if cost > most:
            most, costliest = cost, frames
        if index + 1 >= total // FRAMES_PER_SAMPLE and ours < SURELY_WITHIN * theirs:
            break
    return ours / (theirs or 1), costliest


def _strip_info(info: VideoInfo) -> VideoInfo:
    width, height = (side - _MARGIN for side in info.size)
    width = min(max(width // STRIPS, LEAST_STRIP), width)
    return replace(info, geometry=replace(info.geometry, width=width // 8 * 8, height=height // 8 * 8))


def _strip(picture: av.VideoFrame, info: VideoInfo, index: int) -> AvFrame:
    """The middle, the right or the left of a picture, by turns."""
    cut = _strip_info(info)
    spare = info.size[0] - _MARGIN - cut.size[0]
    left = _MARGIN + spare * ((index + 1) % STRIPS) // (STRIPS - 1) // 8 * 8
    strip = blank(cut)
    for target, plane in zip(strip.planes, frame_of(picture, info).planes, strict=True):
        rows, columns, _ = target.shape
        y, x = _MARGIN * rows // cut.size[1], left * columns // cut.size[0]
        np.copyto(target, plane[y : y + rows, x : x + columns])
    return strip


def _bytes_per_frame(encoding: EncoderConfig, strips: list[AvFrame], total: int) -> float:
    """What whole frames like these strips would take, with the keyframes of a clip of `total` frames."""
    trial = replace(encoding, info=_strip_info(encoding.info))
    context = trial.context()
    with keeping_priority():
        context.open()
    coder = VideoEncoder(trial, context, 1 / trial.rate)
    timed = (TimedFrame(strip, 0, index, 1) for index, strip in enumerate(strips))
    packets = [packet for each in (*timed, None) for packet in coder.encode(each)]
    key = fmean(each.size for each in packets if each.is_keyframe)
    other = fmean([each.size for each in packets if not each.is_keyframe] or [key])
    interval = min(context.gop_size if context.gop_size > 0 else KEYFRAME_INTERVAL, total)
    return (other + (key - other) / interval) * prod(encoding.info.size) / prod(trial.info.size)
