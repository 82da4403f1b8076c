"""Warnings about flags that were given, but that the command or the other settings leave with no effect."""

from collections.abc import Collection

from ..settings.purposes import for_purpose
from ..settings.schema import Settings, declarations
from .console import print_warning


def warn_unused(name: str, reason: str) -> None:
    print_warning(f"--{name.replace('_', '-')} has no effect {reason}")


def warn_unused_settings(
    given: Collection[str], settings: Settings, *, is_export: bool, has_motion: bool, plans: bool
) -> None:
    """Warn about each setting in `given` that has no effect.

    Only flags count, since a settings file or a style serves many commands.
    """
    video_settings = [*_names_under("Picture", "File"), "encoder_threads"]
    asked, settings = settings, for_purpose(settings)
    overruled = [name for name, value in vars(settings).items() if value != getattr(asked, name)]
    rules = (  # when, which settings, and why
        (True, overruled, f"with --purpose {settings.purpose}"),
        (settings.zoom == "none", ["max_zoom"], "with --zoom none"),
        (settings.model != "mesh", ["mesh_strength"], f"with --model {settings.model}"),
        (settings.model == "translation", ["roll_strength", "zoom_strength"], "with --model translation"),
        (bool(settings.hold), ["mesh_strength"], "where --hold keeps the picture rigid"),
        (settings.horizon == "off", ["horizon_strength"], "without --horizon auto"),
        (
            plans and not (settings.size or settings.aspect),
            ["position_x", "position_y", "follow"],
            "without --aspect or --size",
        ),
        (settings.one_pass, ["chapters"], "with --one-pass, which takes each chapter alone"),
        (not (settings.start or settings.end), ["whole_clip"], "without --start or --end"),
        (settings.gyro == "off", ["gyro_offset"], "with --gyro off"),
        (
            not plans,
            ["gyro_offset", "straighten", *["lens"] * (settings.lens == "off")],
            "on a motion file; give it to render or export",
        ),
        (not settings.rescale, ["zoom_strength"], "with --no-rescale"),
        (settings.speed > 1, ["readout"], "with --speed, which fits the wobble as a whole"),
        (
            settings.speed > 1 and settings.audio != "none",
            ["audio"],
            "with --speed, which leaves the sound out",
        ),
        (
            (is_export or not plans) and settings.speed == 1,
            ["memory_budget"],
            "here without --speed, since the clip is read only once",
        ),
        (has_motion, [*_names_under("Tracking"), "whole_clip"], "with --motion, which was analysed already"),
        (is_export, video_settings, "on an export, which writes no video"),
    )
    reasons = {name: reason for applies, names, reason in rules if applies for name in names}
    keyed = dict.fromkeys(
        (key.name for key in settings.keyframe), "beside its keyframes, which hold outside them"
    )
    for name, reason in (keyed | reasons).items():
        if name in given:
            warn_unused(name, reason)
        elif "keyframe" in given and name in keyed.keys() & reasons:
            warn_unused("keyframe", f"on {name} {reason}")


def _names_under(*headings: str) -> list[str]:
    return [each.name for each in declarations() if each.heading in headings]
