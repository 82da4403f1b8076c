"""Choosing the container, codec and pixel format, so that the output is as like the source as it can be."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import av

from ....core.errors import OutputError
from ....core.frame import pixel_format
from ....core.geometry import UPRIGHT
from ....core.video_info import VideoInfo
from ....settings.schema import Settings, requested_codec
from ....settings.values import LARGEST_SIDE
from ...av_frames import has_alpha, is_rgb, nearest_format
from ...clip import Clip
from ...read.reader import VideoReader
from ..changes import UNCHANGED, Changes
from ..containers import BOXED, CONTAINERS, IMAGES, Container
from ..remuxable import fits
from .encoder import EncoderConfig, opens
from .hardware_encoders import prefer_hardware
from .software import ENCODERS, RAW_FORMATS
from .software_options import options_for

_BY_DEMUXER = {"mpegts": ".ts", "mpeg": ".mpg", "mxf": ".mov", "matroska,webm": ".mkv", "avi": ".avi"}


def own_suffix(source: Path, settings: Settings) -> str | None:
    """The source's own, unless that kind of file cannot be written, or cannot hold what was asked for."""
    container = CONTAINERS.get(source.suffix.lower())
    if not container or (requested_codec(settings) and requested_codec(settings) not in container.codecs):
        return None
    return None if settings.audio == "pcm" and not _takes_pcm(container) else source.suffix


def default_suffix(clip: Clip, info: VideoInfo, settings: Settings) -> str:
    if own := own_suffix(clip.path, settings):
        return own
    codec = requested_codec(settings) or clip.codec
    home = ENCODERS[codec].home if codec in ENCODERS and codec != "rawvideo" else ".mp4"
    if (
        not requested_codec(settings)
        and home == ".mp4"
        and ("a" in info.format.letters or info.format.depth > 12)
    ):
        return ".mkv"
    if settings.audio == "pcm" and not _takes_pcm(CONTAINERS[home]):
        return ".mkv" if codec in ("av1", "vp9") else ".mov"
    if requested_codec(settings) or settings.audio == "pcm" or not isinstance(clip, VideoReader):
        return home
    # A file under another name, such as a camcorder's .MOD, is often a kind that can be written.
    nearest = _BY_DEMUXER.get(clip.container.format.name, home)
    sound = clip.container.streams.audio if settings.audio == "copy" else ()
    holding = (each for each in (nearest, ".mkv") if all(fits(track, CONTAINERS[each]) for track in sound))
    return next(holding, nearest)


def choose_encoding(
    clip: Clip, destination: Path, info: VideoInfo, settings: Settings, changes: Changes = UNCHANGED
) -> EncoderConfig:
    """`changes` says what is done to the pictures. What their form and codec add to that is filled in."""
    suffix, wanted = destination.suffix.lower(), requested_codec(settings)
    container = (CONTAINERS | IMAGES).get(suffix)
    if container is None:
        raise OutputError(
            f"{destination}: must be an existing folder, or end in {', '.join(CONTAINERS | IMAGES)}"
        )
    if wanted and wanted not in container.codecs:
        raise OutputError(f"{destination}: a {suffix} file cannot hold {wanted}; use {ENCODERS[wanted].home}")
    if settings.audio == "pcm" and not _takes_pcm(container):
        raise OutputError(
            f"{destination}: editors cannot read uncompressed sound in a {suffix} file; use .mov"
        )
    if max(info.size) > LARGEST_SIDE:
        raise OutputError(f"{destination}: would be over the limit of {LARGEST_SIDE} pixels a side")

    codecs = [wanted] if wanted else _following_source(clip, info, container)
    candidates = (_software(clip, info, container, codec, settings) for codec in codecs)
    encoding = next((each for each in candidates if not ENCODERS[each.codec].picky or opens(each)), None)
    if encoding is None:
        raise OutputError(f"{destination}: {codecs[0]} does not take this size and frame rate; use .mov")
    if "a" in info.format.letters and "a" not in clip.info.format.letters and not has_alpha(encoding.format):
        raise OutputError(
            f"{destination}: the filters make transparency, which {encoding.codec} cannot hold; "
            "write prores in .mov, vp9 in .webm or ffv1 in .mkv"
        )
    encoding = prefer_hardware(encoding, settings)
    encoding = replace(encoding, changes=_with_form(changes, clip, encoding))
    return replace(encoding, warnings=(*encoding.warnings, *_warnings(clip, encoding, suffix, settings)))


def encoding_like(clip: Clip, container: Container) -> EncoderConfig:
    """For a further video track, which is written as it is."""
    suffix = next(suffix for suffix, each in CONTAINERS.items() if each == container)
    encoding = choose_encoding(clip, clip.path.with_suffix(suffix), clip.info, Settings(hardware="off"))
    # Its decoded frames still have their captions, which the encoder would write a second time.
    return replace(encoding, options=encoding.options | {"a53cc": "0"})


def can_copy_side_data(clip: Clip, encoding: EncoderConfig) -> bool:
    """Whether the container can be given the source stream's side data, which comes all or none."""
    untrue = (
        encoding.changes.codec or encoding.changes.colour_space or any(clip.crop) or "STEREO3D" in clip.extras
    )
    return (
        isinstance(clip, VideoReader)
        and not untrue
        and encoding.container.muxer in (*BOXED, "matroska", "webm")
    )


def can_signal_dolby_vision(clip: Clip, encoding: EncoderConfig) -> bool:
    """Whether its configuration can go into the container: as side data, a box or a descriptor."""
    source, muxer = clip.demuxer if isinstance(clip, VideoReader) else "", encoding.container.muxer
    restored = source == muxer == "mpegts" or (source.startswith("mov") and muxer in BOXED)
    return restored or can_copy_side_data(clip, encoding)


def _with_form(changes: Changes, clip: Clip, encoding: EncoderConfig) -> Changes:
    before, after = clip.info, encoding.info
    written = encoding.codec, encoding.format.name, after.geometry, after.signalled_fields
    other_format = written != (clip.codec, before.format.name, before.geometry, before.signalled_fields)
    spaces = {(info.colour.primaries, info.colour.transfer) for info in (before, after)}
    depths = {each.components[0].bits for each in (encoding.format, av.VideoFormat(before.format.name))}
    return replace(
        changes,
        colour_space=len(spaces) > 1,
        codec=encoding.codec != clip.codec or len(depths) > 1,
        format=other_format or len(spaces) > 1,
    )


def _takes_pcm(container: Container) -> bool:
    return container.muxer in ("mov", "matroska", "avi", "dv")


def _following_source(clip: Clip, info: VideoInfo, container: Container) -> list[str]:
    """The codecs to try, best first."""
    source = av.Codec(clip.codec, "r") if clip.codec in av.codecs_available else None
    lossless = bool(source and source.lossless and not source.lossy)

    def shortfall(codec: str) -> tuple[bool, ...]:
        losses = _losses(info, _pixel_format(clip, info, container, codec), codec)
        combed = bool(info.fields) and not ENCODERS[codec].interlaces
        worst = "transparency" in losses, "bit depth" in losses, _distorts(info, container, codec), combed
        return *worst, codec != clip.codec, lossless and codec not in ("ffv1", "prores")

    return sorted(
        [*container.codecs, *(each for each in container.inherited if each == clip.codec)], key=shortfall
    )


def _software(
    clip: Clip, info: VideoInfo, container: Container, codec: str, settings: Settings
) -> EncoderConfig:
    written = _pixel_format(clip, info, container, codec)
    if codec == "prores" and settings.prores_profile:
        full = "yuva444p10le" if has_alpha(written) else "yuv444p10le"
        written = av.VideoFormat(full if settings.prores_profile in ("4444", "xq") else "yuv422p10le")
    options = options_for(clip, info, codec, written, container, settings)
    name = ENCODERS[codec].name
    return EncoderConfig(
        container, codec, name, written, info, clip.rate, options, settings.audio, settings.metadata
    )


def _warnings(clip: Clip, encoding: EncoderConfig, suffix: str, settings: Settings) -> Iterator[str]:
    info, codec, written, container = encoding.info, encoding.codec, encoding.format, encoding.container
    encoder, kept = ENCODERS[codec], av.VideoFormat(info.format.name)
    if (
        not requested_codec(settings)
        and codec != clip.codec
        and container.muxer != "images"
        and clip.codec != "raw"
    ):
        yield f"the source's {clip.codec} video is written as {codec}"
    if losses := _losses(info, written, codec):
        yield f"{codec} is written as {written.name}, with less {' and '.join(losses)}"
    if is_rgb(kept) and not is_rgb(written) and codec == clip.codec:
        yield f"the source's RGB is written as {written.name}"
    if (
        written.chroma_width(4) > kept.chroma_width(4)
        and encoder.even_chroma
        and any(n & 1 for n in info.size)
    ):
        yield f"{codec} cannot subsample an odd size, so it is written as {written.name}"
    if settings.crf is not None and encoder.crf is None:
        yield f"{codec} has no crf, so that setting does nothing"
    if settings.preset and not encoder.speed(settings.preset):
        yield f"{codec} has no presets, so that setting does nothing"
    if settings.bitrate and not encoder.takes_bitrate:
        yield f"{codec} takes no bitrate, so that setting does nothing"
    if settings.encoder_threads and codec == "av1":
        yield "av1 chooses its own threads, so that setting does nothing"
    if _distorts(info, container, codec):
        yield f"{codec} in a {suffix} file cannot keep the pixel aspect; use mp4 or mov, or give a size"
    if info.geometry.orientation != UPRIGHT and not container.rotates and container.muxer != "images":
        yield f"a {suffix} file has no rotation tag, so the picture will show as it is stored"
    if info.fields and not encoder.interlaces:
        yield f"{codec} is written with its fields woven together, and is not marked as interlaced"
    if (
        (info.colour.mastering or info.colour.light)
        and info.colour.is_hdr
        and codec not in ("h264", "hevc", "av1")
        and not can_copy_side_data(clip, encoding)
    ):
        yield f"HDR10 mastering data is left out, as it cannot be written with {codec}"
    tagless = container.muxer in ("avi", "dv", "gif", "mjpeg", "yuv4mpegpipe", "images")
    if info.colour.is_hdr and tagless and codec not in ("h264", "mpeg2video"):
        yield f"{codec} in a {suffix} file may not be marked as HDR, and would then look washed out"
    if container.muxer == "images" and isinstance(clip, VideoReader):  # other writers name what they drop
        yield from (f"{topic.value} is left out" for topic in clip.topics)
    if "STEREO3D" in clip.extras:
        yield "the stereo 3D tag is left out, as the two views no longer line up"


def _distorts(info: VideoInfo, container: Container, codec: str) -> bool:
    """PyAV cannot tell Matroska the pixel aspect, and only MPEG's codecs carry their own."""
    carried = codec in ("h264", "hevc", "mpeg2video", "mpeg4")
    return info.geometry.pixel_aspect != 1 and container.muxer in ("matroska", "webm") and not carried


def _pixel_format(clip: Clip, info: VideoInfo, container: Container, codec: str) -> av.VideoFormat:
    encoder, source = ENCODERS[codec], av.VideoFormat(info.format.name)
    if codec == "gif":
        return av.VideoFormat("bgra")  # each frame gets its own palette from that

    def usable(candidate: av.VideoFormat) -> bool:
        if codec in ("png", "tiff"):  # other programs read no YUV in those
            return candidate.name.startswith(("rgb", "gray"))
        layout = pixel_format(candidate.name)
        if layout is None or (has_alpha(candidate) and not (encoder.alpha and has_alpha(source))):
            return False
        if codec == "vp9" and has_alpha(candidate):  # it is a second picture, which only Matroska can hold
            return candidate.name == "yuva420p" and container.muxer in ("matroska", "webm")
        if is_rgb(candidate) and codec not in ("ffv1", clip.codec):  # few players read that
            return False
        if codec == "mjpeg":
            return candidate.name.startswith("yuvj")
        across, down = replace(info, format=layout, fields=info.signalled_fields).block
        return (
            not encoder.even_chroma
            or layout.block == (1, 1)
            or not (info.size[0] % across or info.size[1] % down)
        )

    offered = av.Codec(encoder.name, "w").video_formats or map(av.VideoFormat, RAW_FORMATS)
    names = [each.name for each in offered if usable(each)]
    return av.VideoFormat(source.name if source.name in names else nearest_format(names, source))


def _losses(info: VideoInfo, written: av.VideoFormat, codec: str) -> list[str]:
    def qualities(layout: av.VideoFormat) -> tuple[int, int, bool]:
        chroma = layout.chroma_width(4) * layout.chroma_height(4) if len(layout.components) > 2 else 0
        return layout.components[0].bits, chroma, has_alpha(layout)

    had, has = qualities(av.VideoFormat(info.format.name)), qualities(written)
    if codec == "prores" and "444" in written.name:  # it always decodes to 12 bits, whatever went into it
        has = 12, *has[1:]
    names = "bit depth", "colour detail", "transparency"
    return [name for name, before, after in zip(names, had, has, strict=True) if after < before]
