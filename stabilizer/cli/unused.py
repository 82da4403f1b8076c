"""Flags that were given, and that the command or the other settings leave with no effect."""

from collections.abc import Collection, Iterator

from ..settings.schema import Settings, declarations
from .display import complain


def warn_unused(name: str, reason: str) -> None:
    complain("warning", f"--{name.replace('_', '-')} has no effect {reason}")


def warn_unused_settings(
    given: Collection[str], settings: Settings, *, exports: bool, has_motion: bool
) -> None:
    """Only flags count: a settings file or a style serves many commands."""
    for name, reason in dict(_unused(settings, exports, has_motion)).items():
        if name in given:
            warn_unused(name, reason)


def _unused(settings: Settings, exports: bool, has_motion: bool) -> Iterator[tuple[str, str]]:
    def under(*headings: str) -> list[str]:
        return [each.name for each in declarations() if each.heading in headings]

    rules = (
        (settings.zoom == "none", ["max_zoom"], "with --zoom none"),
        (settings.model != "mesh", ["mesh_strength"], f"with --model {settings.model}"),
        (settings.model == "translation", ["roll_strength", "zoom_strength"], "with --model translation"),
        (bool(settings.hold), ["mesh_strength"], "with --hold, which keeps the picture rigid"),
        (has_motion, under("Tracking"), "with --motion, which was analysed already"),
        (exports, [*under("Picture", "File"), "encoder_threads"], "on an export, which writes no video"),
    )
    return ((name, reason) for applies, names, reason in rules if applies for name in names)
