"""What a list of clips shows of each before it is analysed: a small picture, its length and its date."""

from typing import NamedTuple

import numpy as np

from ..core.frame import Frame
from ..core.geometry import Array
from ..core.sources import Source, parts_of
from ..core.video_info import BT2020, PQ, VideoInfo
from ..video.av_frames import to_rgb
from ..video.first_frame import first_frame
from ..video.numbering import Numbering
from ..video.read.opening import open_clip
from ..video.read.parts.clocks import read_clock
from .clip_summary import summarise_clip
from .data import PreviewImage

POSTER_SIZE = 192, 108  # at most
WHITE, PEAK = 203, 1000  # nits: HDR's reference white, and the brightest that a poster tells apart
_BT2020_TO_BT709 = np.array([[1.66, -0.588, -0.073], [-0.125, 1.133, -0.008], [-0.018, -0.101, 1.119]])


class Poster(NamedTuple):
    """A clip at a glance."""

    image: PreviewImage  # its first frame
    duration: float  # in seconds, by its headers
    created: float | None  # in seconds since 1970, if its header says


def read_poster(source: Source, fps: float | None) -> Poster:
    """It decodes one frame, and needs no device. Raises SourceError if the clip cannot be stabilized."""
    parts = parts_of(source)
    if Numbering.of_source(parts[0]):
        with open_clip(source, fps) as clip:
            return Poster(_small(next(clip.frames()).frame, clip.info), clip.duration(), None)
    image, clocks = _small(*first_frame(parts[0])), [read_clock(part) for part in parts]
    lengths = [clock.length for clock in clocks]  # a bare stream states none
    duration = sum(lengths) if all(lengths) else summarise_clip(source, fps).duration
    return Poster(image, duration, clocks[0].created)


def _small(frame: Frame, info: VideoInfo) -> PreviewImage:
    shown = info.geometry.display_size
    size = info.geometry.resized(shown * np.min(POSTER_SIZE / shown), 1).size
    rgb = to_rgb(frame, info, "rgb48le", size) / 65535
    levels = np.rint(255 * (_tone_mapped(rgb, info) if info.colour.is_hdr else rgb))
    bgra = np.dstack([levels[..., ::-1], np.full(levels.shape[:2], 255)])
    return PreviewImage(np.ascontiguousarray(bgra, np.uint8), (shown[0], shown[1]))


def _tone_mapped(signal: Array, info: VideoInfo) -> Array:
    """HDR's R'G'B' (..., 3) as that of a plain screen, both from 0 to 1. The curves are those of BT.2100.

    The viewer's tone map would need a device and a scan of the clip, which is too slow for a whole bin.
    """
    if info.colour.transfer == PQ:
        root = signal ** (32 / 2523)
        nits = 10000 * (np.maximum(root - 107 / 128, 0) / (2413 / 128 - 299 / 16 * root)) ** (8192 / 1305)
    else:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = PEAK * np.where(signal <= 0.5, signal**2 / 3, upper) ** 1.2
    light = np.maximum(nits @ _BT2020_TO_BT709.T if info.colour.primaries == BT2020 else nits, 0) / WHITE
    top = light.max(axis=-1, keepdims=True)
    light *= (1 + top * (WHITE / PEAK) ** 2) / (1 + top)  # Reinhard's curve, which keeps each hue
    return np.asarray(np.minimum(light, 1) ** (1 / 2.4))
