"""The peak luminance of HDR video: as its metadata states it, or as a scan of its frames finds it."""

from collections.abc import Iterable
from dataclasses import replace

from ..core.frame import Frame
from ..core.video_info import PQ, ColourInfo, VideoInfo
from ..imaging.convert import read_rgb
from ..imaging.device_frame import DeviceFrame
from ..imaging.launches import Launcher, enqueue
from ..imaging.minmax import rgb_extremes
from ..opencl.device import Device

MIN_STATED_PEAK = 50  # nits; some phones state theirs in the wrong unit
SDR_PEAK = 100  # nits


def stated_peak(colour: ColourInfo) -> float:
    """In nits: MaxCLL, or else the mastering display's maximum. 0 if neither is usable."""
    max_cll = colour.light[0] if colour.light else 0
    display_max = colour.mastering.brightest if colour.mastering else 0
    return next((nits for nits in (max_cll, display_max) if nits >= MIN_STATED_PEAK), 0)


def with_scanned_peak(info: VideoInfo, device: Device, frames: Iterable[Frame]) -> VideoInfo:
    """`info` with the peak of these frames, if it is PQ and states none. Otherwise no frame is read.

    HLG needs no peak: its signal is relative to the display.
    """
    if info.colour.transfer != PQ or stated_peak(info.colour):
        return info
    source = DeviceFrame(device, info)
    launcher = Launcher(source)
    launches, extremes = rgb_extremes(read_rgb(source, launcher), launcher)
    signal = 0.0
    for frame in frames:
        source.upload(frame)
        enqueue(launches)
        maxima = extremes.download()[1::2, 0]
        signal = max(signal, float(maxima.max()))
    return replace(info, colour=replace(info.colour, scanned=max(_pq_to_nits(min(signal, 1)), SDR_PEAK)))


def _pq_to_nits(signal: float) -> float:
    """The EOTF of SMPTE ST 2084, for a signal from 0 to 1."""
    p = signal ** (1 / 78.84375)
    return float(10000 * (max(p - 0.8359375, 0) / (18.8515625 - 18.6875 * p)) ** (1 / 0.1593017578125))
