"""FFmpeg's options for each hardware encoder."""

from collections.abc import Callable
from dataclasses import dataclass

from .encoder import EncoderConfig

DEFAULT_CRF = 20
GOP_SIZE = 250  # as in x264 and x265. VideoToolbox would take FFmpeg's default, which is 12.
MAX_BITRATE = 240_000_000  # what level 5.2 allows, in H.264 and in HEVC's high tier
_QP_TO_LAMBDA = 118  # FFmpeg's unit for `global_quality` with the `qscale` flag


@dataclass(frozen=True)
class HardwareRequest:
    """The codec and quality that a hardware encoder is asked for, in terms that all vendors share."""

    codec: str
    pixel_rate: float  # pixels a second
    crf: int  # on x264's scale, from 1 to 51
    bitrate: int | None  # an average in bits a second, in place of the crf


def _peak_limited(bitrate: int) -> dict[str, str]:
    """The options for an average bitrate, with peaks of up to twice that."""
    peak = max(min(2 * bitrate, MAX_BITRATE), bitrate)
    return {"b": str(bitrate), "maxrate": str(peak), "bufsize": str(peak)}


def _nvenc(request: HardwareRequest) -> dict[str, str]:
    """NVIDIA's options: constant quality under a ceiling.

    With no `maxrate` the driver takes the lowest fitting level's: about 20 Mbit/s for HEVC at 1440p.
    """
    # The high tier allows these rates at a level that players have.
    options = {"rc": "vbr", "preset": "p5"} | ({"tier": "high"} if request.codec == "hevc" else {})
    if request.bitrate:
        return options | _peak_limited(request.bitrate)
    # Ample for foliage in motion, yet 1080p30 stays in level 4.1. Six steps of crf double the rate.
    bits_per_pixel = 0.8 * 2 ** (max(DEFAULT_CRF - request.crf, 0) / 6)
    ceiling = min(round(bits_per_pixel * request.pixel_rate), MAX_BITRATE)
    return options | {"cq": str(request.crf), "b": "0", "maxrate": str(ceiling)}


def _qsv(request: HardwareRequest) -> dict[str, str]:
    """Intel's options. A `maxrate` would take it out of its constant quality mode."""
    return {"b": str(request.bitrate)} if request.bitrate else {"global_quality": str(request.crf)}


def _amf(request: HardwareRequest) -> dict[str, str]:
    """AMD's options. Its variable bitrate needs a peak, and constant quantizers have no ceiling."""
    if request.bitrate:
        return {"rc": "vbr_peak"} | _peak_limited(request.bitrate)
    frame_types = "ipb" if request.codec == "h264" else "ip"
    quantizers = {
        f"qp_{frame_type}": str(min(request.crf + step, 51)) for step, frame_type in enumerate(frame_types)
    }
    return {"rc": "cqp"} | quantizers


def _videotoolbox(request: HardwareRequest) -> dict[str, str]:
    """Apple's options. H.264 gets no B-frames, as FFmpeg's timestamps leave no room for their pyramid."""
    options = {"bf": "2"} if request.codec == "hevc" else {}
    if request.bitrate:
        return options | {"b": str(request.bitrate)}
    percent = 100 - 3 * request.crf // 2
    return options | {"flags": "+qscale", "global_quality": str(_QP_TO_LAMBDA * percent)}


# By the ending of FFmpeg's name, in the order to try them.
FAMILIES: dict[str, Callable[[HardwareRequest], dict[str, str]]] = {
    "nvenc": _nvenc,
    "qsv": _qsv,
    "amf": _amf,
    "videotoolbox": _videotoolbox,
}


def hardware_options(encoding: EncoderConfig, crf: int | None, bitrate: int | None = None) -> dict[str, str]:
    """The options for the hardware encoder that `encoding` names, in place of those that it has."""
    family = encoding.encoder.partition("_")[2]
    width, height = encoding.info.size
    pixel_rate = float(width * height * encoding.rate)
    options = FAMILIES[family](
        HardwareRequest(encoding.codec, pixel_rate, DEFAULT_CRF if crf is None else crf, bitrate)
    )
    if encoding.format.name == "p010le":
        options["profile"] = "main10"
    kept = {key: value for key, value in encoding.options.items() if key in ("bf", "chroma_sample_location")}
    return options | {"g": str(GOP_SIZE)} | kept
