"""Choosing the container, codec and pixel format, so that the output is as like the source as it can be."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import av

from ....core.errors import OutputError
from ....core.frame import pixel_format
from ....core.geometry import UPRIGHT
from ....core.video_info import VideoInfo
from ....settings.purposes import for_purpose, is_for_players
from ....settings.schema import Settings
from ....settings.values import MAX_SIDE
from ...av_frames import has_alpha, is_rgb, nearest_format
from ...changes import UNCHANGED, VideoChanges
from ...clip import Clip
from ...read.reader import VideoReader
from ..containers import CONTAINERS, IMAGE_FORMATS, ISO_BMFF, ContainerFormat, shared_family
from ..remuxable import can_hold
from . import dnxhr
from .encoder import EncoderConfig, can_open
from .hardware_encoders import prefer_hardware
from .software import ENCODERS, RAW_FORMATS, codec_label, requested_encoder
from .software_options import software_options

_SUFFIX_BY_DEMUXER = {"mpegts": ".ts", "mpeg": ".mpg", "mxf": ".mov", "matroska,webm": ".mkv", "avi": ".avi"}


def kept_suffix(source: Path, settings: Settings) -> str | None:
    """The suffix that the settings ask for, or else the source's. None if that cannot hold their choices."""
    if chosen := for_purpose(settings).container:
        return f".{chosen}"
    container = CONTAINERS.get(source.suffix.lower())
    requested = requested_encoder(settings)
    if not container or (requested not in container.codecs if requested else container.needs_chosen_codec):
        return None
    return source.suffix if container.holds_sound(settings.audio) else None


def default_suffix(clip: Clip, info: VideoInfo, settings: Settings) -> str:
    """The suffix of an output that the user has not named: the source's, or else one that suits the codec."""
    if own := kept_suffix(clip.path, settings):
        return own
    requested = requested_encoder(settings)
    codec = requested or clip.codec
    usual = ENCODERS[codec].default_suffix if codec in ENCODERS and codec != "rawvideo" else ".mp4"
    beyond_mp4 = "a" in info.format.letters or info.format.depth > 12
    if not requested and usual == ".mp4" and beyond_mp4:
        return ".mkv"
    if not CONTAINERS[usual].holds_sound(settings.audio):
        return ".mkv" if codec in ("av1", "vp9") else ".mov"
    if requested or settings.audio in ("pcm", "aac") or not isinstance(clip, VideoReader):
        return usual
    # A file under another name, such as a camcorder's .MOD, is often in a container that can be written.
    nearest = _SUFFIX_BY_DEMUXER.get(clip.container.format.name, usual)
    copied_audio = clip.container.streams.audio if settings.audio == "copy" else ()
    for suffix in (nearest, ".mkv"):
        if all(can_hold(CONTAINERS[suffix], stream) for stream in copied_audio):
            return suffix
    return nearest


def choose_encoding(
    clip: Clip, destination: Path, info: VideoInfo, settings: Settings, changes: VideoChanges = UNCHANGED
) -> EncoderConfig:
    """Choose how frames like `info` are written to `destination`. Raises OutputError if they cannot be.

    `changes` says what is done to the frames. What the output's format and codec add to that is filled in.
    """
    suffix = destination.suffix.lower()
    requested = requested_encoder(settings)
    container = (CONTAINERS | IMAGE_FORMATS).get(suffix)
    if container is None:
        raise OutputError(
            f"{destination}: must be an existing folder, or end in {', '.join(CONTAINERS | IMAGE_FORMATS)}"
        )
    if requested and requested not in container.codecs:
        usual = ENCODERS[requested].default_suffix
        raise OutputError(f"{destination}: a {suffix} file cannot hold {codec_label(requested)}; use {usual}")
    if settings.audio == "pcm" and not container.holds_pcm:
        raise OutputError(
            f"{destination}: editors cannot read uncompressed sound in a {suffix} file; use .mov"
        )
    if settings.audio == "aac" and not container.holds_sound("aac"):
        raise OutputError(f"{destination}: a {suffix} file is not written with AAC sound; use .mp4")
    if max(info.size) > MAX_SIDE:
        raise OutputError(f"{destination}: would be over the limit of {MAX_SIDE} pixels a side")
    if container.rates and clip.rate not in container.rates:
        raise OutputError(
            f"{destination}: a {suffix} file cannot hold {float(clip.rate):g} frames a second; use .mov"
        )

    codecs = [requested] if requested else _ranked_codecs(clip, info, container)
    if not any(ENCODERS[codec].takes_size(info.size) for codec in codecs):
        least, most, size = ("{}x{}".format(*each) for each in (*ENCODERS[codecs[0]].size_limits, info.size))
        raise OutputError(
            f"{destination}: {codec_label(codecs[0])} takes pictures from {least} to {most}, not {size}; "
            "give a size, or write prores in .mov"
        )
    codecs = [codec for codec in codecs if ENCODERS[codec].takes_size(info.size)]
    candidates = (_software_encoding(clip, info, container, codec, settings) for codec in codecs)
    usable = (each for each in candidates if not ENCODERS[each.codec].has_format_limits or can_open(each))
    encoding = next(usable, None)
    if encoding is None:
        raise OutputError(f"{destination}: {codecs[0]} does not take this size and frame rate; use .mov")
    if "a" in info.format.letters and "a" not in clip.info.format.letters and not has_alpha(encoding.format):
        raise OutputError(
            f"{destination}: the filters make transparency, which {codec_label(encoding.codec)} cannot hold; "
            "write prores in .mov, vp9 in .webm or ffv1 in .mkv"
        )
    encoding = prefer_hardware(encoding, settings)
    encoding = replace(encoding, changes=_with_format_changes(changes, clip, encoding))
    warnings = (
        *encoding.warnings,
        *_format_warnings(clip, encoding, settings),
        *_unused_setting_warnings(encoding.codec, settings),
        *_signalling_warnings(clip, encoding, suffix),
    )
    return replace(encoding, warnings=warnings)


def secondary_encoding(clip: Clip, container: ContainerFormat) -> EncoderConfig:
    """The encoding of a secondary video track, which is transcoded without being stabilized."""
    suffix = next(suffix for suffix, each in CONTAINERS.items() if each == container)
    encoding = choose_encoding(clip, clip.path.with_suffix(suffix), clip.info, Settings(hardware="off"))
    # Its decoded frames still have their captions, which the encoder would write a second time.
    return replace(encoding, options=encoding.options | {"a53cc": "0"})


def can_copy_side_data(clip: Clip, encoding: EncoderConfig) -> bool:
    """Whether the container can be given the source stream's side data, which comes all or none."""
    changes = encoding.changes
    is_stale = changes.codec or changes.colour_space or any(clip.crop) or "STEREO3D" in clip.side_data_types
    holds_side_data = encoding.container.muxer in (*ISO_BMFF, "matroska", "webm")
    return isinstance(clip, VideoReader) and holds_side_data and not is_stale


def can_signal_dolby_vision(clip: Clip, encoding: EncoderConfig) -> bool:
    """Whether its configuration can go into the container: as side data, or a restored box or descriptor."""
    demuxer = clip.demuxer if isinstance(clip, VideoReader) else ""
    is_restored = shared_family(demuxer, encoding.container.muxer) in ("mp4", "mpegts")
    return is_restored or can_copy_side_data(clip, encoding)


def _with_format_changes(changes: VideoChanges, clip: Clip, encoding: EncoderConfig) -> VideoChanges:
    """`changes`, with the differences between the source's format and the output's filled in."""
    source, output = clip.info, encoding.info
    source_format = clip.codec, source.format.name, source.geometry, source.signalled_order
    output_format = encoding.codec, encoding.format.name, output.geometry, output.signalled_order
    other_colour_space = (
        source.colour.primaries != output.colour.primaries or source.colour.transfer != output.colour.transfer
    )
    other_depth = _bit_depth(av.VideoFormat(source.format.name)) != _bit_depth(encoding.format)
    return replace(
        changes,
        colour_space=other_colour_space,
        codec=encoding.codec != clip.codec or other_depth,
        format=output_format != source_format or other_colour_space,
    )


def _ranked_codecs(clip: Clip, info: VideoInfo, container: ContainerFormat) -> list[str]:
    """The container's codecs, with those that lose least of the source first."""
    decoder = av.Codec(clip.codec, "r") if clip.codec in av.codecs_available else None
    source_is_lossless = bool(decoder and decoder.lossless and not decoder.lossy)

    def drawbacks(codec: str) -> tuple[bool, ...]:
        """Whether the codec has each drawback, from the worst to the least."""
        losses = _losses(info, _choose_pixel_format(clip, info, container, codec), codec)
        return (
            "transparency" in losses,
            "bit depth" in losses,
            _loses_pixel_aspect(info, container, codec),
            bool(info.field_order) and not ENCODERS[codec].marks_fields(info.size[1]),
            codec != clip.codec,
            source_is_lossless and codec not in ("ffv1", "prores"),
        )

    source_only = [codec for codec in container.source_only_codecs if codec == clip.codec]
    return sorted([*container.codecs, *source_only], key=drawbacks)


def _software_encoding(
    clip: Clip, info: VideoInfo, container: ContainerFormat, codec: str, settings: Settings
) -> EncoderConfig:
    output_format = _choose_pixel_format(clip, info, container, codec)
    if is_for_players(settings):
        output_format = av.VideoFormat("yuv420p")
    if codec == "prores" and settings.prores_profile:
        unsubsampled = "yuva444p10le" if has_alpha(output_format) else "yuv444p10le"
        output_format = av.VideoFormat(
            unsubsampled if settings.prores_profile in ("4444", "xq") else "yuv422p10le"
        )
    if codec == "dnxhd" and settings.dnxhr_profile:
        output_format = dnxhr.profile_format(settings.dnxhr_profile, output_format)
    options = software_options(clip, info, codec, output_format, container, settings)
    encoder = ENCODERS[codec].name
    encoding = EncoderConfig(
        container, codec, encoder, output_format, info, clip.rate, options, settings.audio, settings.metadata
    )
    return replace(encoding, limits_range=is_for_players(settings))


def _format_warnings(clip: Clip, encoding: EncoderConfig, settings: Settings) -> Iterator[str]:
    """Warnings of a codec or pixel format that differs from the source's."""
    info, codec = encoding.info, encoding.codec
    input_format, output_format = av.VideoFormat(info.format.name), encoding.format
    change_is_expected = (
        requested_encoder(settings) or encoding.container.muxer == "images" or clip.codec == "raw"
    )
    if codec != clip.codec and not change_is_expected:
        yield f"the source's {clip.codec} video is written as {codec_label(codec)}"
    if (losses := _losses(info, output_format, codec)) and not is_for_players(settings):
        yield f"{codec_label(codec)} is written as {output_format.name}, with less {' and '.join(losses)}"
    if is_rgb(input_format) and not is_rgb(output_format) and codec == clip.codec:
        yield f"the source's RGB is written as {output_format.name}"
    has_finer_chroma = output_format.chroma_width(4) > input_format.chroma_width(4)
    if has_finer_chroma and ENCODERS[codec].needs_whole_chroma and any(side % 2 for side in info.size):
        yield f"{codec_label(codec)} cannot subsample an odd size, so it is written as {output_format.name}"


def _unused_setting_warnings(codec: str, settings: Settings) -> Iterator[str]:
    spec = ENCODERS[codec]
    if settings.crf is not None and spec.crf is None:
        yield f"{codec_label(codec)} has no crf, so that setting does nothing"
    if settings.preset and not spec.preset_options(settings.preset):
        yield f"{codec_label(codec)} has no presets, so that setting does nothing"
    if settings.bitrate and not spec.takes_bitrate:
        yield f"{codec_label(codec)} takes no bitrate, so that setting does nothing"
    if settings.encoder_threads and codec == "av1":
        yield "av1 chooses its own threads, so that setting does nothing"


def _signalling_warnings(clip: Clip, encoding: EncoderConfig, suffix: str) -> Iterator[str]:
    """Warnings of what the output cannot tell a player: pixel aspect, rotation, field order, HDR and 3D."""
    info, codec, container = encoding.info, encoding.codec, encoding.container
    name = codec_label(codec)
    if _loses_pixel_aspect(info, container, codec):
        yield f"{name} in a {suffix} file cannot keep the pixel aspect; use mp4 or mov, or give a size"
    if (
        info.geometry.orientation != UPRIGHT
        and not container.has_rotation_tag
        and container.muxer != "images"
    ):
        yield f"a {suffix} file has no rotation tag, so the picture will show as it is stored"
    if info.field_order and not ENCODERS[codec].marks_fields(info.size[1]):
        remedy = "; that needs an even height" * ENCODERS[codec].interlaces
        yield f"{name} is written with its fields woven together, and is not marked as interlaced{remedy}"
    has_hdr10 = info.colour.is_hdr and (info.colour.mastering or info.colour.light)
    if has_hdr10 and codec not in ("h264", "hevc", "av1") and not can_copy_side_data(clip, encoding):
        yield f"HDR10 mastering data is left out, as it cannot be written with {name}"
    has_no_colour_tags = container.muxer in ("avi", "dv", "gif", "mjpeg", "yuv4mpegpipe", "images")
    if info.colour.is_hdr and has_no_colour_tags and codec not in ("h264", "mpeg2video"):
        yield f"{name} in a {suffix} file may not be marked as HDR, and would then look washed out"
    if container.muxer == "images" and isinstance(clip, VideoReader):  # other writers name what they drop
        yield from (f"{topic.value} is left out" for topic in clip.metadata_kinds)
    if "STEREO3D" in clip.side_data_types:
        yield "the stereo 3D tag is left out"


def _loses_pixel_aspect(info: VideoInfo, container: ContainerFormat, codec: str) -> bool:
    """Whether the pixel aspect is lost: PyAV cannot tell Matroska or MXF, and only MPEG's codecs hold it."""
    in_bitstream = codec in ("h264", "hevc", "mpeg2video", "mpeg4")
    in_container = container.muxer not in ("matroska", "webm", "mxf")
    return info.geometry.pixel_aspect != 1 and not (in_container or in_bitstream)


def _choose_pixel_format(
    clip: Clip, info: VideoInfo, container: ContainerFormat, codec: str
) -> av.VideoFormat:
    """The frames' own pixel format if the codec and its players take it, or else the nearest that they do."""
    spec = ENCODERS[codec]
    source = av.VideoFormat(info.format.name)
    if codec == "gif":
        return av.VideoFormat("bgra")  # each frame gets its own palette from that

    def is_usable(candidate: av.VideoFormat) -> bool:
        if codec in ("png", "tiff"):  # other programs read no YUV in those
            return candidate.name.startswith(("rgb", "gray"))
        layout = pixel_format(candidate.name)
        if layout is None or (has_alpha(candidate) and not (spec.alpha and has_alpha(source))):
            return False
        if codec == "vp9" and has_alpha(candidate):  # it is a second bitstream, which only Matroska can hold
            return candidate.name == "yuva420p" and container.muxer in ("matroska", "webm")
        if is_rgb(candidate) and codec not in ("ffv1", clip.codec):  # few players read that
            return False
        if codec == "mjpeg":
            return candidate.name.startswith("yuvj")
        if not spec.needs_whole_chroma or layout.block == (1, 1):
            return True
        across, down = replace(info, format=layout, field_order=info.signalled_order).block
        return info.size[0] % across == 0 and info.size[1] % down == 0

    supported = av.Codec(spec.name, "w").video_formats or map(av.VideoFormat, RAW_FORMATS)
    names = [each.name for each in supported if is_usable(each)]
    return av.VideoFormat(source.name if source.name in names else nearest_format(names, source))


def _losses(info: VideoInfo, output_format: av.VideoFormat, codec: str) -> list[str]:
    """What a pixel format has less of than frames like `info`, in the words of a warning."""
    input_format = av.VideoFormat(info.format.name)
    # ProRes 4444 always decodes to 12 bits, whatever went into it.
    output_depth = 12 if codec == "prores" and "444" in output_format.name else _bit_depth(output_format)
    is_lost = {
        "bit depth": output_depth < _bit_depth(input_format),
        "colour detail": _chroma_samples(output_format) < _chroma_samples(input_format),
        "transparency": has_alpha(input_format) and not has_alpha(output_format),
    }
    return [name for name, lost in is_lost.items() if lost]


def _bit_depth(layout: av.VideoFormat) -> int:
    return layout.components[0].bits


def _chroma_samples(layout: av.VideoFormat) -> int:
    """How many a chroma plane has for 4 x 4 pixels. Grey has none."""
    return layout.chroma_width(4) * layout.chroma_height(4) if len(layout.components) > 2 else 0
