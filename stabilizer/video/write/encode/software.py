"""What each software encoder needs to be told."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ....settings.schema import PRESETS

RAW_FORMATS = ("yuv420p", "yuv422p", "yuv444p", "gray", "yuv420p10le", "yuv422p10le", "yuv444p10le")
FINEST_QUANTIZER = 2


@dataclass(frozen=True)
class EncoderSpec:
    name: str
    home: str  # the container to use when the source's does not take this codec
    options: dict[str, str] = field(default_factory=dict)
    crf: int | None = None  # the default, or None where there is no such control
    crf_limits: tuple[int, int] = (0, 51)
    # The highest crf or quantizer that is taken to keep the size down. Beyond it the loss begins to show.
    coarsest: int | None = None
    preset: str = "medium"
    speed: Callable[[str], dict[str, str]] = lambda preset: {}
    even_chroma: bool = False  # whether it needs whole blocks of subsampled chroma
    alpha: bool = False  # x265 can write it too, but few players read that
    full_range: bool = True
    interlaces: bool = False
    takes_bitrate: bool = True
    picky: bool = False  # whether it refuses some sizes or rates, which only opening it tells

    @property
    def finest(self) -> int:
        """The default crf or quantizer."""
        return self.crf or FINEST_QUANTIZER

    def quality(self, level: int) -> dict[str, str]:
        """The options for a crf or, where there is no such control, a quantizer."""
        return _quantised(level) if self.crf is None else {"crf": str(level)}


def _by_name(preset: str) -> dict[str, str]:
    return {"preset": preset}


def _svt_speed(preset: str) -> dict[str, str]:
    return {"preset": str((11, 10, 9, 8, 7, 6, 5, 4, 2, 0)[PRESETS.index(preset)])}


def _vpx_speed(preset: str) -> dict[str, str]:
    effort = (8, 7, 5, 4, 3, 2, 1, 1, 0, 0)[PRESETS.index(preset)]
    return {"deadline": "realtime" if effort > 5 else "good", "cpu-used": str(effort)}


def _quantised(scale: int = FINEST_QUANTIZER) -> dict[str, str]:
    return {"qmin": str(scale), "qmax": str(scale)}


ENCODERS = {
    "h264": EncoderSpec(
        "libx264", ".mp4",
        crf=18, coarsest=24, preset="faster", speed=_by_name, even_chroma=True, interlaces=True,
    ),
    "hevc": EncoderSpec(
        "libx265", ".mp4", crf=19, coarsest=24, preset="superfast", speed=_by_name, even_chroma=True,
    ),
    "av1": EncoderSpec(
        "libsvtav1", ".mp4", crf=24, crf_limits=(1, 63), coarsest=32, preset="veryfast", speed=_svt_speed,
    ),
    "vp9": EncoderSpec(
        "libvpx-vp9", ".webm", {"b": "0", "row-mt": "1"},
        crf=22, crf_limits=(0, 63), coarsest=32, preset="veryfast", speed=_vpx_speed, alpha=True,
    ),
    "prores": EncoderSpec(
        "prores_ks", ".mov", alpha=True, full_range=False, interlaces=True, takes_bitrate=False,
    ),
    "ffv1": EncoderSpec("ffv1", ".mkv", {"level": "3"}, alpha=True, interlaces=True, takes_bitrate=False),
    # These are written only for a source that has them, or a kind of file that needs them.
    "mpeg2video": EncoderSpec(
        "mpeg2video", ".mpg", _quantised() | {"g": "15", "bf": "2"}, coarsest=4, interlaces=True, picky=True,
    ),
    "mpeg4": EncoderSpec("mpeg4", ".avi", _quantised(), coarsest=4, interlaces=True, picky=True),
    "mjpeg": EncoderSpec("mjpeg", ".avi", _quantised() | {"strict": "unofficial"}, coarsest=6),
    "dvvideo": EncoderSpec("dvvideo", ".dv", interlaces=True, takes_bitrate=False, picky=True),
    "dnxhd": EncoderSpec("dnxhd", ".mov", takes_bitrate=False, picky=True),
    "png": EncoderSpec(
        "png", ".mov", {"compression_level": "3", "pred": "sub"}, alpha=True, takes_bitrate=False
    ),
    "tiff": EncoderSpec("tiff", ".mov", {"compression_algo": "deflate"}, alpha=True, takes_bitrate=False),
    "gif": EncoderSpec("gif", ".gif", alpha=True, takes_bitrate=False),
    "rawvideo": EncoderSpec("rawvideo", ".y4m", interlaces=True, takes_bitrate=False),
}  # fmt: skip
