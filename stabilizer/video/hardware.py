"""Hardware decoders. A build lists them all, so each counts only once it has opened."""

from functools import cache

import av
from av.codec.hwaccel import HWAccel, hwdevices_available

from .codec_threads import cores

# Intel's and AMD's decoders are reached through the last two: FFmpeg's own codecs do not take QSV or AMF.
# PyAV's wheels have no VA-API; a PyAV that is built against the system's FFmpeg may.
DECODERS = {"cuda": "NVDEC", "videotoolbox": "VideoToolbox", "d3d11va": "Direct3D", "vaapi": "VA-API"}
LEAST_PIXELS = 1280 * 720  # below this, starting the hardware takes longer than it saves
FEW_CORES = 6  # more decode as quickly as the hardware does


def decoders(context: av.VideoCodecContext, choice: str) -> list[str]:
    """The kinds of device to try, in order."""
    helps = context.width * context.height >= LEAST_PIXELS and cores() <= FEW_CORES
    # Others, such as MPEG-2, are not bit-exact from one decoder to the next.
    exact = context.codec.canonical_name in ("h264", "hevc", "av1", "vp9")
    if choice == "off" or not exact or not (helps or choice == "on"):
        return []
    return [name for name in DECODERS if name in hwdevices_available() and _is_there(name, context.name)]


@cache
def _is_there(device: str, decoder: str) -> bool:
    """Trying it on the file instead would first decode a frame, for each device that is missing."""
    try:
        return av.CodecContext.create(decoder, "r", HWAccel(device, allow_software_fallback=False)).is_hwaccel
    except (av.FFmpegError, RuntimeError, ValueError):
        return False
