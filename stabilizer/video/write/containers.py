"""The container formats that can be written, by suffix, and what each can hold."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path

from ..numbering import IMAGE_CODECS

ISO_BMFF = ("mp4", "mov", "3gp")  # the muxers of the ISO base media file format


@dataclass(frozen=True)
class ContainerFormat:
    """A container format that can be written: its muxer, and what it can hold."""

    muxer: str  # FFmpeg's name for it, or "images" for an image sequence
    codecs: tuple[str, ...]  # for video. The first that suits a source is the one it gets.
    options: dict[str, str] = field(default_factory=dict)  # for the muxer
    audio_encoder: str | None = "aac"  # for audio that cannot be copied; None if it holds no audio
    # The codecs that can be copied into it, where its muxer also accepts streams that cannot be read back.
    copyable: tuple[str, ...] | None = None
    has_rotation_tag: bool = True
    source_only_codecs: tuple[str, ...] = ()  # more video codecs, written only for a source that has them
    subtitle_codec: str | None = None  # for text subtitles that cannot be copied
    rates: tuple[Fraction, ...] = ()  # of frames, if it takes only some
    needs_chosen_codec: bool = False  # whether a source of its kind gets it only if a codec is asked for

    @property
    def all_codecs(self) -> tuple[str, ...]:
        return self.codecs + self.source_only_codecs

    @property
    def holds_several_videos(self) -> bool:
        return self.muxer in (*ISO_BMFF, "matroska", "webm", "mpegts", "vob", "avi")

    @property
    def holds_pcm(self) -> bool:
        """Whether editors can read uncompressed audio in it."""
        return self.muxer in ("mov", "matroska", "avi", "dv", "mxf")

    def holds_sound(self, audio: str) -> bool:
        """Whether it can have the sound as this value of the setting `audio` asks."""
        return {"pcm": self.holds_pcm, "aac": self.audio_encoder == "aac"}.get(audio, True)


_KEEP_TIMESTAMPS = {"avoid_negative_ts": "disabled"}
_LEGACY_CODECS = ("mpeg2video", "mpeg4", "mjpeg")
_MP4 = ContainerFormat(
    "mp4", ("h264", "hevc", "av1", "vp9"), source_only_codecs=_LEGACY_CODECS, subtitle_codec="mov_text"
)
_TS_AUDIO = ("aac", "aac_latm", "ac3", "eac3", "mp2", "mp3", "opus", "dts", "truehd")
_TS_DATA = ("klv", "timed_id3", "smpte_2038", "dvb_teletext")
# ADPCM is not among them, as a copy gets a wrong clock.
_AVI_AUDIO = (
    "pcm_u8", "pcm_s16le", "pcm_s24le", "pcm_s32le", "pcm_f32le", "pcm_alaw", "pcm_mulaw",
    "mp2", "mp3", "ac3", "aac", "dts",
)  # fmt: skip
_TS = ContainerFormat(
    "mpegts",
    ("h264", "hevc"),
    {"mpegts_copyts": "1"},
    copyable=(*_TS_AUDIO, "dvb_subtitle", *_TS_DATA),
    has_rotation_tag=False,
    source_only_codecs=("mpeg2video",),
)
_M2TS = replace(
    _TS, options=_TS.options | {"mpegts_m2ts_mode": "1"}, audio_encoder="ac3",
    copyable=("ac3", "eac3", "dts", "truehd", "pcm_bluray", "hdmv_pgs_subtitle"),
)  # fmt: skip
_PROGRAM_STREAM = ContainerFormat(
    "vob",
    ("mpeg2video", "h264"),
    audio_encoder="ac3",
    copyable=("ac3", "mp2", "mp3", "dts", "dvd_subtitle"),
    has_rotation_tag=False,
)
_MXF_RATES = (
    *map(Fraction, (24, 25, 30, 48, 50, 60, 100, 120)),
    *(Fraction(1000 * rate, 1001) for rate in (24, 30, 48, 60, 120)),
)


def _video_only(muxer: str, codec: str, **options: str) -> ContainerFormat:
    return ContainerFormat(muxer, (codec,), options, audio_encoder=None, copyable=(), has_rotation_tag=False)


CONTAINERS = {
    ".mp4": _MP4,
    ".m4v": _MP4,
    ".3gp": replace(_MP4, muxer="3gp", codecs=("h264",), source_only_codecs=("mpeg4",)),
    ".mov": ContainerFormat(
        "mov",
        ("h264", "hevc", "prores", "dnxhd"),
        source_only_codecs=(*_LEGACY_CODECS, "dvvideo", "png", "tiff"),
        subtitle_codec="mov_text",
    ),
    ".mkv": ContainerFormat(
        "matroska",
        ("h264", "hevc", "ffv1", "av1", "vp9", "prores"),
        _KEEP_TIMESTAMPS,
        source_only_codecs=_LEGACY_CODECS,
        subtitle_codec="subrip",
    ),
    ".mxf": ContainerFormat(
        "mxf",
        ("dnxhd",),
        audio_encoder="pcm_s24le",
        copyable=(),
        has_rotation_tag=False,
        rates=_MXF_RATES,
        needs_chosen_codec=True,
    ),
    ".webm": ContainerFormat(
        "webm", ("vp9", "av1"), _KEEP_TIMESTAMPS, audio_encoder="libopus", subtitle_codec="webvtt"
    ),
    ".avi": ContainerFormat(
        "avi",
        ("h264", "ffv1"),
        audio_encoder="pcm_s16le",
        copyable=_AVI_AUDIO,
        has_rotation_tag=False,
        source_only_codecs=(*_LEGACY_CODECS, "dvvideo", "png"),
    ),
    ".ts": _TS,
    ".mts": _M2TS,
    ".m2ts": _M2TS,
    ".mpg": _PROGRAM_STREAM,
    ".mpeg": _PROGRAM_STREAM,
    ".vob": _PROGRAM_STREAM,
    ".dv": ContainerFormat(
        "dv", ("dvvideo",), audio_encoder="pcm_s16le", copyable=("pcm_s16le",), has_rotation_tag=False
    ),
    ".gif": _video_only("gif", "gif"),
    ".mjpeg": _video_only("mjpeg", "mjpeg"),
    ".y4m": _video_only("yuv4mpegpipe", "rawvideo", strict="unofficial"),
}
IMAGE_FORMATS = {suffix: _video_only("images", codec) for suffix, codec in IMAGE_CODECS.items()}


def is_same_format(source: Path, container: ContainerFormat) -> bool:
    """Whether the source's suffix is one of this format's. MP4 and QuickTime count as different."""
    source_format = CONTAINERS.get(source.suffix.lower())
    return source_format is not None and source_format.muxer == container.muxer


def shared_family(demuxer: str, muxer: str) -> str | None:
    """The family of formats that a source and its output both belong to, if any.

    It is "mp4" for all of `ISO_BMFF`, and otherwise the muxer's name.
    """
    if demuxer.startswith("mov") and muxer in ISO_BMFF:
        return "mp4"
    return muxer if muxer == demuxer else None
