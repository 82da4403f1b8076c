"""Choosing the hardware decoders to try for a video stream."""

from functools import cache

import av
from av.codec.hwaccel import HWAccel, hwdevices_available

from .codec_threads import cores

# FFmpeg's device types in order of preference, with the names that reports show.
# Intel's and AMD's decoders are reached through the last two: FFmpeg's own codecs do not take QSV or AMF.
# PyAV's wheels have no VA-API; a PyAV that is built against the system's FFmpeg may.
DECODER_NAMES = {"cuda": "NVDEC", "videotoolbox": "VideoToolbox", "d3d11va": "Direct3D", "vaapi": "VA-API"}
MIN_HARDWARE_PIXELS = 1280 * 720  # below this, starting the hardware takes longer than it saves
MAX_CORES = 6  # more decode as quickly as the hardware does
_BIT_EXACT_CODECS = ("h264", "hevc", "av1", "vp9")  # others, such as MPEG-2, vary with the decoder


def decoders(context: av.VideoCodecContext, choice: str) -> list[str]:
    """FFmpeg's device types to try for a stream, in order. `choice` is the `hardware` setting."""
    is_faster = context.width * context.height >= MIN_HARDWARE_PIXELS and cores() <= MAX_CORES
    is_wanted = choice == "on" or (choice != "off" and is_faster)
    if not is_wanted or context.codec.canonical_name not in _BIT_EXACT_CODECS:
        return []
    return [name for name in DECODER_NAMES if name in hwdevices_available() and _opens(name, context.name)]


@cache
def _opens(device: str, decoder: str) -> bool:
    """Whether this machine has the device: FFmpeg lists all that it was built for.

    Trying it on the file instead would first decode a frame, for each device that is missing.
    """
    try:
        return av.CodecContext.create(decoder, "r", HWAccel(device, allow_software_fallback=False)).is_hwaccel
    except (av.FFmpegError, RuntimeError, ValueError):
        return False
