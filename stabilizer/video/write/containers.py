"""The kinds of file that can be written, and what each can hold."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ..numbering import IMAGE_CODECS

BOXED = ("mp4", "mov", "3gp")  # the muxers of the ISO base media file format


@dataclass(frozen=True)
class Container:
    muxer: str
    codecs: tuple[str, ...]  # the first that suits a source is the one it gets
    options: dict[str, str] = field(default_factory=dict)
    audio_encoder: str | None = "aac"  # for sound that it cannot take as it is
    # Where a muxer accepts streams that then cannot be read back, those that it really holds.
    only_carries: tuple[str, ...] | None = None
    rotates: bool = True
    inherited: tuple[str, ...] = ()  # more codecs, only for a source that has them
    subtitles: str | None = None  # the kind that plain text is turned into

    @property
    def holds_several_videos(self) -> bool:
        return self.muxer in (*BOXED, "matroska", "webm", "mpegts", "vob", "avi")


_AS_STAMPED = {"avoid_negative_ts": "disabled"}
_MPEG = ("mpeg2video", "mpeg4", "mjpeg")
_MP4 = Container("mp4", ("h264", "hevc", "av1", "vp9"), inherited=_MPEG, subtitles="mov_text")
_IN_STREAMS = ("aac", "aac_latm", "ac3", "eac3", "mp2", "mp3", "opus", "dts", "truehd", "dvb_subtitle")
_DATA_IN_STREAMS = ("klv", "timed_id3", "smpte_2038", "dvb_teletext")
# ADPCM is not among them, as a copy gets a wrong clock.
_IN_AVI = (
    "pcm_u8", "pcm_s16le", "pcm_s24le", "pcm_s32le", "pcm_f32le", "pcm_alaw", "pcm_mulaw",
    "mp2", "mp3", "ac3", "aac", "dts",
)  # fmt: skip
_TS = Container(
    "mpegts", ("h264", "hevc"), {"mpegts_copyts": "1"}, "aac", _IN_STREAMS + _DATA_IN_STREAMS,
    rotates=False, inherited=_MPEG[:1],
)  # fmt: skip
_M2TS = replace(
    _TS, options=_TS.options | {"mpegts_m2ts_mode": "1"}, audio_encoder="ac3",
    only_carries=("ac3", "eac3", "dts", "truehd", "pcm_bluray", "hdmv_pgs_subtitle"),
)  # fmt: skip
_PROGRAM = Container(
    "vob", ("mpeg2video", "h264"), {}, "ac3", ("ac3", "mp2", "mp3", "dts", "dvd_subtitle"), False
)


def _silent(muxer: str, codec: str, **options: str) -> Container:
    return Container(muxer, (codec,), options, audio_encoder=None, only_carries=(), rotates=False)


CONTAINERS = {
    ".mp4": _MP4,
    ".m4v": _MP4,
    ".3gp": replace(_MP4, muxer="3gp", codecs=("h264",), inherited=("mpeg4",)),
    ".mov": Container(
        "mov",
        ("h264", "hevc", "prores"),
        inherited=(*_MPEG, "dvvideo", "dnxhd", "png", "tiff"),
        subtitles="mov_text",
    ),
    ".mkv": Container(
        "matroska",
        ("h264", "hevc", "ffv1", "av1", "vp9", "prores"),
        _AS_STAMPED,
        inherited=_MPEG,
        subtitles="subrip",
    ),
    ".webm": Container("webm", ("vp9", "av1"), _AS_STAMPED, "libopus", subtitles="webvtt"),
    ".avi": Container(
        "avi",
        ("h264", "ffv1"),
        audio_encoder="pcm_s16le",
        only_carries=_IN_AVI,
        rotates=False,
        inherited=(*_MPEG, "dvvideo", "png"),
    ),
    ".ts": _TS,
    ".mts": _M2TS,
    ".m2ts": _M2TS,
    ".mpg": _PROGRAM,
    ".mpeg": _PROGRAM,
    ".vob": _PROGRAM,
    ".dv": Container("dv", ("dvvideo",), {}, "pcm_s16le", ("pcm_s16le",), rotates=False),
    ".gif": _silent("gif", "gif"),
    ".mjpeg": _silent("mjpeg", "mjpeg"),
    ".y4m": _silent("yuv4mpegpipe", "rawvideo", strict="unofficial"),
}
IMAGES = {suffix: _silent("images", codec) for suffix, codec in IMAGE_CODECS.items()}


def is_same_kind(source: Path, kind: Container) -> bool:
    """Whether the source's suffix is one of this kind of file."""
    own = CONTAINERS.get(source.suffix.lower())
    return own is not None and own.muxer == kind.muxer
