"""Choosing a hardware encoder in place of the software one."""

from dataclasses import replace

import av

from ....settings.schema import Settings
from ...hardware import LEAST_PIXELS
from .encoder import EncoderConfig, opens
from .hardware_options import FAMILIES, hardware_options

# The hardware's pixel format for each of ours. Full range needs none of its own: it is a tag on the stream.
_EIGHT_BITS = {"yuv420p": "nv12", "yuvj420p": "nv12"}
_FORMATS = {"h264": _EIGHT_BITS, "hevc": _EIGHT_BITS | {"yuv420p10le": "p010le"}}


def prefer_hardware(software: EncoderConfig, settings: Settings) -> EncoderConfig:
    """The first hardware encoding that opens, or else `software`, with a warning if `hardware` is on."""
    asked, (width, height) = settings.hardware == "on", software.info.size
    # A crf or a preset asks for the software encoder, whose scales they are on.
    helps = settings.crf is None and not settings.preset and width * height >= LEAST_PIXELS
    if not asked and not (settings.hardware == "auto" and helps):
        return software
    obstacle = _obstacle(software, settings)
    options = [] if obstacle else candidates(software, settings)
    if chosen := next(filter(opens, options), None):
        return chosen
    if not asked:
        return software
    refusals = "; ".join(f"{each.encoder}: {_refusal(each)}" for each in options)
    cause = obstacle or f"no hardware encoder opens ({refusals or 'this build of PyAV has none'})"
    return replace(software, warnings=(*software.warnings, f"encoded in software, since {cause}"))


def candidates(software: EncoderConfig, settings: Settings) -> list[EncoderConfig]:
    """The same encoding by each hardware encoder in this build of FFmpeg, in the order to try them."""
    layout = av.VideoFormat(_FORMATS[software.codec][software.format.name])
    names = (f"{software.codec}_{family}" for family in FAMILIES)
    found = (replace(software, encoder=name, format=layout) for name in names if name in av.codecs_available)
    return [replace(each, options=hardware_options(each, settings.crf, settings.bitrate)) for each in found]


def _obstacle(software: EncoderConfig, settings: Settings) -> str | None:
    """Why no hardware encoder is tried, if none is."""
    info, codec = software.info, software.codec
    if codec not in _FORMATS:
        return f"hardware is used only for h264 and hevc, not for {codec}"
    if software.format.name not in _FORMATS[codec]:
        return f"hardware is not used for {codec} in {software.format.name}"
    if info.signalled_fields:
        return "hardware is not used for interlaced video"
    if info.colour.mastering or info.colour.light:
        return "hardware would leave out the HDR10 data"
    if settings.crf == 0:  # NVENC and QSV read it as no setting at all
        return "hardware has no crf 0"
    return None


def _refusal(encoding: EncoderConfig) -> str:
    """Why an encoder does not open. Only FFmpeg's log tells: a missing driver raises PermissionError."""
    level = av.logging.get_level()
    av.logging.set_level(av.logging.ERROR)
    try:
        with av.logging.Capture() as log:
            encoding.context().open()
    except (av.FFmpegError, ValueError) as error:
        said = (message for _, _, message in log if "(repeated " not in message)
        return " ".join(next(said, str(error)).split()).rstrip(".")
    finally:
        av.logging.set_level(level)
    return "it was busy"
