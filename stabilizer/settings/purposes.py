"""What each purpose asks of the other settings. docs/files.md has the table."""

from dataclasses import replace
from typing import Any

from .schema import Settings, requested_codec

VERTICAL_ASPECT = 9 / 16
PLAYABLE_CRFS = 1, 51  # of H.264. At 0 it is lossless, in a profile that few players have


def is_for_players(settings: Settings) -> bool:
    """Whether the picture must be one that any player shows: SDR, progressive and 8-bit 4:2:0."""
    return settings.purpose in ("sharing", "vertical")


def for_purpose(settings: Settings) -> Settings:
    """The settings with the values that their purpose requires. What suits it already is left alone."""
    if not settings.purpose:
        return settings
    values = _for_players(settings) if is_for_players(settings) else _for_editors(settings)
    values["skip_blurred"] = False
    if settings.purpose == "vertical" and not _has_vertical_size(settings):
        values |= {"size": None, "aspect": VERTICAL_ASPECT}
    return settings if values.items() <= vars(settings).items() else replace(settings, **values)


def is_reframed(settings: Settings) -> bool:
    """Whether the result may have another shape than the source."""
    return bool(settings.aspect or settings.size or settings.purpose == "vertical")


def output_aspect(settings: Settings, source_aspect: float) -> float | None:
    """The shape that is cut from a source of this shape, or None if the output has the source's."""
    settings = for_purpose(settings)
    if settings.size:
        return settings.size[0] / settings.size[1]
    return None if settings.purpose == "vertical" and source_aspect < 1 else settings.aspect


def with_purpose(label: str, settings: Settings) -> str:
    """The label of an output's default name, such as "stable", after any purpose."""
    return f"{settings.purpose}.{label}" if settings.purpose else label


def _for_editors(settings: Settings) -> dict[str, Any]:
    is_dnxhr = requested_codec(settings) == "dnxhr"
    return {
        "codec": "dnxhr" if is_dnxhr else "prores",
        "container": "mxf" if is_dnxhr and settings.container == "mxf" else "mov",
        "audio": "none" if settings.audio == "none" else "pcm",
        "metadata": "copy",
    } | dict.fromkeys(("crf", "preset", "bitrate"))


def _for_players(settings: Settings) -> dict[str, Any]:
    best, worst = PLAYABLE_CRFS
    return {
        "codec": "h264",
        "container": "mp4",
        "crf": None if settings.crf is None else min(max(settings.crf, best), worst),
        "audio": "none" if settings.audio == "none" else "aac",
        "metadata": "none",
    } | dict.fromkeys(("prores_profile", "dnxhr_profile"))


def _has_vertical_size(settings: Settings) -> bool:
    return settings.size is not None and abs(settings.size[0] - VERTICAL_ASPECT * settings.size[1]) <= 1
