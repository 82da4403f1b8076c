"""What a software encoder is told."""

from math import prod

import av

from ....core.errors import SettingsError
from ....core.video_info import ColourInfo, VideoInfo
from ....settings.schema import PRORES_PROFILES, Settings
from ...clip import Clip
from ...codec_threads import x264_threads
from ...read.reader import VideoReader
from ...read.source import main_video, open_source
from ..containers import Container
from .software import ENCODERS

_CHROMA_LOCATIONS = ("unspecified", "left", "center", "topleft", "top", "bottomleft", "bottom")
_DNXHR_BITS_PER_PIXEL = {"dnxhr_lb": 0.73, "dnxhr_sq": 2.32, "dnxhr_hq": 3.51}


def options_for(
    clip: Clip, info: VideoInfo, codec: str, written: av.VideoFormat, container: Container, settings: Settings
) -> dict[str, str]:
    encoder = ENCODERS[codec]
    options = encoder.options | encoder.speed(settings.preset or encoder.preset)
    if settings.bitrate and encoder.takes_bitrate:
        options.pop("qmax", None)
        options["b"] = str(settings.bitrate)
    elif encoder.crf is not None:
        crf, (low, high) = encoder.crf if settings.crf is None else settings.crf, encoder.crf_limits
        if not low <= crf <= high:
            raise SettingsError(f"crf must be from {low} to {high} for {codec}, not {crf}")
        options |= encoder.quality(crf)
    if info.colour.location:
        options["chroma_sample_location"] = _CHROMA_LOCATIONS[info.colour.location]
    if not info.signalled_fields:
        options["field_order"] = "progressive"  # or an editor has to guess
    elif encoder.interlaces:
        options["flags"] = "+ildct+ilme"
        options["field_order"] = "bb" if info.signalled_fields[0] else "tt"
    if codec == "prores":
        options["profile"] = str(PRORES_PROFILES.index(_prores_profile(clip, written, settings)))
    if codec == "dnxhd":
        options["profile"] = _dnxhr_profile(clip, written)
    if container.muxer == "yuv4mpegpipe":
        options["strict"] = "unofficial"
    # AVI cannot stamp reordered frames, and x265 stamps them wrongly in a clip of one or two.
    if container.muxer == "avi" or (
        codec == "hevc" and (clip.expected_frames(settings.start, settings.end) or 0) < 8
    ):
        options["bf"] = "0"
    own = ["log-level=none"] * (codec == "hevc") + _hdr10(info.colour, codec)
    if codec == "h264":
        # Otherwise, with AVX-512, its result depends on what the process's memory held before.
        own += ["cpu-independent=1", *x264_threads(info, settings.encoder_threads)]
        own += ["pic-struct=1"] * bool(clip.timecode)  # whose message then takes each frame's timecode
    elif settings.encoder_threads and codec == "hevc":  # x265 would take `threads` for frames at once
        own.append(f"pools={settings.encoder_threads}")
    elif settings.encoder_threads:
        options["threads"] = str(settings.encoder_threads)
    if own:
        options[f"{encoder.name.removeprefix('lib')}-params"] = ":".join(own)
    return options


def _prores_profile(clip: Clip, written: av.VideoFormat, settings: Settings) -> str:
    inherited = (
        (clip.stream.profile or "").lower()
        if isinstance(clip, VideoReader) and clip.codec == "prores"
        else ""
    )
    fitting = PRORES_PROFILES[4:] if "444" in written.name else PRORES_PROFILES[3::-1]
    return settings.prores_profile or (inherited if inherited in fitting else fitting[0])


def _dnxhr_profile(clip: Clip, written: av.VideoFormat) -> str:
    """In 8 bits, the one whose fixed rate is nearest to the source's, which may be an older DNxHD rate."""
    if written.name != "yuv422p":
        return "dnxhr_hqx" if written.name == "yuv422p10le" else "dnxhr_444"
    with open_source(clip.path) as container:
        bits = 8 * next(container.demux(main_video(container, clip.path))).size / prod(clip.info.size)
    return min(_DNXHR_BITS_PER_PIXEL, key=lambda name: abs(_DNXHR_BITS_PER_PIXEL[name] - bits))


def _hdr10(colour: ColourInfo, codec: str) -> list[str]:
    """x264 and x265 count in the bitstream's own units, and SVT-AV1 in real ones."""
    names = {
        "h264": ("mastering-display", "cll"),
        "hevc": ("master-display", "max-cll"),
        "av1": ("mastering-display", "content-light"),
    }.get(codec)
    found = []
    if names and colour.mastering:

        def pair(values: tuple[float, float], unit: int) -> str:
            return "({},{})".format(
                *(f"{each:.5f}" if codec == "av1" else round(each * unit) for each in values)
            )

        red, green, blue, white = (pair(point, 50000) for point in colour.mastering.points)
        levels = pair((colour.mastering.brightest, colour.mastering.darkest), 10000)
        found.append(f"{names[0]}=G{green}B{blue}R{red}WP{white}L{levels}")
    if names and colour.light:
        found.append("{}={},{}".format(names[1], *colour.light))
    return found
