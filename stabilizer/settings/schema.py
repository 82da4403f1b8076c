"""Every setting, declared once. The command's flags and the checks derive from these declarations."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from ..core.errors import SettingsError
from .keyframes import Keyframe, Keyframes
from .regions import Region, Regions
from .times import MOMENT, Times
from .values import (
    AUTO,
    OFF,
    Bitrate,
    ChainText,
    Choice,
    FileOrAuto,
    Number,
    NumberOrAuto,
    Rate,
    Ratio,
    Size,
    Switch,
    ValueType,
)

Stage = Literal["analyze", "plan", "render"]

PRESETS = (
    "ultrafast", "superfast", "veryfast", "faster", "fast", "medium", "slow", "slower", "veryslow", "placebo",
)  # fmt: skip
PRORES_PROFILES = ("proxy", "lt", "standard", "hq", "4444", "xq")
DNXHR_PROFILES = ("lb", "sq", "hq", "hqx", "444")
_PROFILE_SETTINGS = {"prores": "prores_profile", "dnxhr": "dnxhr_profile"}  # by the codec that each asks for
STYLES: dict[str, dict[str, Any]] = {
    "handheld": {},
    "walking": {"smoothness": 1.2, "max_zoom": 1.25},
    "action": {"smoothness": 0.35, "max_zoom": 1.3, "zoom": "adaptive"},
    "tripod": {"mode": "lock", "max_zoom": 1.25},
    "full-frame": {"full_frame": True, "max_zoom": 1.07, "zoom": "adaptive"},
}
_CONFLICTS = {"size": "aspect", "aspect": "size", "crf": "bitrate", "bitrate": "crf"}


PERCENT = Number(0, 100, "percent")
SMOOTHNESS = NumberOrAuto(Number(0, 10, "seconds"), usual=0.7)
MAX_ZOOM, ROLL, POSITION = Number(1, 3), Number(-45, 45, "degrees"), Number(0, 1)
STRENGTHS = "strength", "pan_strength", "tilt_strength", "roll_strength", "zoom_strength", "mesh_strength"
KEYFRAMES = Keyframes(
    dict.fromkeys((*STRENGTHS, "horizon_strength"), PERCENT)
    | {"smoothness": SMOOTHNESS.number, "max_zoom": MAX_ZOOM, "roll": ROLL}
    | dict.fromkeys(("position_x", "position_y"), POSITION)
)
SUBJECTS = "hold", "follow"  # the settings that mark a subject
MARKS = *SUBJECTS, "scene"  # those whose regions are placed in one frame
REGIONS = "ignore", *MARKS  # the settings that hold regions
FILES = "gyro", "lens"  # the settings that may name a file
# These do not work on live frames: they need the whole clip, or frames that are not kept.
NOT_LIVE = (
    "start", "end", "whole_clip", "track_pre", "readout", "debug_view",
    "horizon", "horizon_strength", "follow", "rescale", "keyframe", "add_cut", "remove_cut",
    "speed", "skip_blurred", "gyro", "gyro_offset", "lens", "straighten", "purpose", "scene",
)  # fmt: skip
# These do not work in one pass.
NOT_ONE_PASS = (
    "gyro", "gyro_offset", "straighten", "horizon", "rescale", "follow", "speed", "debug_view",
    "skip_blurred", "scene", "purpose", "whole_clip",
)  # fmt: skip
# The heading that a setting is listed under, and the stages that read it.
Group = tuple[str, tuple[Stage, ...]]
TRACKING: Group = "Tracking", ("analyze",)
SHOT: Group = "Mode", ("analyze", "plan")
STEADINESS: Group = "Steadiness", ("plan",)
CAMERA: Group = "Gyro and lens", ("plan",)
FRAMING: Group = "Framing", ("plan",)
TIMELINE: Group = "Over time", ("plan",)
RANGE: Group = "The source", ("analyze", "plan")
EXTENT: Group = "The source", ("analyze",)
PARTS: Group = "Several files", ()  # these choose what a clip is, before any stage
PASSES: Group = "Passes", ()  # this chooses how the stages are run, where one call runs them all
FILTERS: Group = "Filters", ("render",)
PICTURE: Group = "Picture", ("render",)
PURPOSE: Group = "Purpose", ("plan", "render")
OUTPUT: Group = "File", ("render",)
MACHINE: Group = "Machine", ("analyze", "render")
ENCODER: Group = "Machine", ("render",)  # a change keeps the analysis


@dataclass(frozen=True)
class Declaration:
    """One setting's name, default, type and help, from which its flag, control and reference are made."""

    name: str
    default: object
    kind: ValueType
    heading: str
    stages: tuple[Stage, ...]  # a change invalidates the first of them
    help: str


def _setting(default: object, kind: ValueType, group: Group, help: str) -> Any:
    return field(default=default, metadata={"details": (kind, *group, help)})


def accept(name: str, kind: ValueType, value: object) -> Any:
    """A value in its plain form. Raises SettingsError, naming the setting, if its type does not allow it."""
    try:
        return kind.accept(value)
    except SettingsError:
        raise
    except (ValueError, TypeError):
        if isinstance(kind, NumberOrAuto) and isinstance(value, int | float):
            kind = kind.number  # whoever gives a number needs only its range
        if isinstance(kind, Regions | Times) and isinstance(value, list | tuple):
            for each in value:  # so that the message quotes only the wrong one
                if isinstance(each, str):
                    accept(name, kind, each)
        raise SettingsError(f"{name.replace('_', ' ')} must be {kind.allowed}, not {value!r}") from None


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings: how to stabilize and how to encode. A bad value raises SettingsError."""

    # fmt: off
    mode: str = _setting(
        "smooth", Choice(("smooth", "lock")), SHOT,
        "Follow the camera smoothly, or hold the picture still as a tripod would.")
    start: float = _setting(
        0.0, MOMENT, RANGE,
        "Where to begin, counted from the clip's first frame.")
    end: float | None = _setting(
        None, MOMENT, RANGE,
        "Where to stop. By default, at the clip's end.")
    whole_clip: bool = _setting(
        False, Switch(), EXTENT,
        "Analyse the whole clip, and not only from the start to the end. That analysis serves any range.")
    fps: float | None = _setting(
        None, Rate(), RANGE,
        "The frame rate of numbered images (by default 25), or of arrays.")
    as_one: bool = _setting(
        False, Switch(), PARTS,
        "Take the inputs as the parts of one recording, in their order: one path, one zoom and one output.")
    chapters: bool = _setting(
        True, Switch(), PARTS,
        "In a batch, give the chapters of a GoPro or DJI recording one path, and each its own output.")
    one_pass: bool = _setting(
        False, Switch(), PASSES,
        "Analyse and render in one read, looking a few seconds ahead, with a zoom that changes slowly. "
        "The clip may then be a pipe, or - for standard input.")
    detector: str = _setting(
        "harris", Choice(("harris", "fast")), TRACKING,
        "How corners are found. Harris copes better with blur.")
    track_pre: str = _setting(
        "", ChainText(), TRACKING,
        "Filters for only what the tracker sees, for noisy footage.")

    smoothness: float | Literal["auto"] = _setting(
        AUTO, SMOOTHNESS, STEADINESS,
        "Movement quicker than about this is shake. More is calmer, and needs more zoom. "
        "With auto, each shot gets the zoom that pays, and is as smooth as that allows.")
    model: str = _setting(
        "mesh", Choice(("translation", "similarity", "mesh")), STEADINESS,
        "What is corrected: shift; also roll and scale; or also wobble and rolling shutter.")
    strength: float = _setting(
        100.0, PERCENT, STEADINESS,
        "How much of the shake to take out.")
    pan_strength: float = _setting(
        100.0, PERCENT, STEADINESS,
        "The share of that for left and right.")
    tilt_strength: float = _setting(
        100.0, PERCENT, STEADINESS,
        "The share of that for up and down.")
    roll_strength: float = _setting(
        100.0, PERCENT, STEADINESS,
        "The share of that for roll.")
    zoom_strength: float = _setting(
        100.0, PERCENT, STEADINESS,
        "The share of that for quick changes of scale.")
    mesh_strength: float = _setting(
        100.0, PERCENT, STEADINESS,
        "The share of that for wobble. Less is more rigid.")
    readout: float | None = _setting(
        None, Number(-100, 100, "milliseconds"), STEADINESS,
        "The rolling shutter's time from the sensor's first row to its last. By default it is measured.")
    ignore: tuple[Region, ...] = _setting(
        (), Regions(), STEADINESS,
        "A region that says nothing of the camera's motion. It may be given more than once.")
    hold: tuple[Region, ...] = _setting(
        (), Regions(at_one_time=True), STEADINESS,
        "A subject to steady in place of the background, marked in the first frame or at a time. "
        "Further marks correct its track.")
    scene: tuple[Region, ...] = _setting(
        (), Regions(at_one_time=True), STEADINESS,
        "A part of what should stand still, marked in the first frame or at a time. "
        "All that moves like it is taken as the scene. It may be given more than once.")

    gyro: Path | str = _setting(
        AUTO, FileOrAuto(), CAMERA,
        "A gyro log. With auto, one beside the clip with the same stem, or else the camera's own record. "
        "It is used only if it fits the picture.")
    gyro_offset: float = _setting(
        0.0, Number(-500, 500, "milliseconds"), CAMERA,
        "Move the gyro's record later by so much, from where it was found to fit.")
    lens: Path | str = _setting(
        AUTO, FileOrAuto(), CAMERA,
        "A lens profile in Gyroflow's JSON format. With auto, the lens is measured if the footage shows it.")
    straighten: bool = _setting(
        False, Switch(), CAMERA,
        "Take out the lens's distortion, so that straight lines are straight. It costs some of the edges.")

    max_zoom: float = _setting(
        1.15, MAX_ZOOM, FRAMING,
        "The most zoom allowed for hiding the borders. Only what the shot needs is used.")
    zoom: str = _setting(
        "constant", Choice(("constant", "adaptive", "none")), FRAMING,
        "One zoom for each shot, one that changes slowly with the need, or none.")
    border: str | None = _setting(
        None, Choice(("black", "edge", "mirror", "blur", "fill")), FRAMING,
        "Let a border show where the zoom falls short, and what to put there. With no zoom, black.")
    full_frame: bool = _setting(
        False, Switch(), FRAMING,
        "Fill the border from other frames as far as that can be trusted, and zoom only for the rest.")
    roll: float = _setting(
        0.0, ROLL, FRAMING,
        "A turn, clockwise, to level a horizon by hand. The zoom that it needs comes on top of the limit.")
    horizon: str = _setting(
        "off", Choice(("off", "auto")), FRAMING,
        "Level each shot by the camera's accelerometer, or else by its lines, and keep it level.")
    horizon_strength: float = _setting(
        100.0, PERCENT, FRAMING,
        "How much of a tilt to level. Less keeps some of a deliberate bank.")
    size: tuple[int, int] | None = _setting(
        None, Size(), FRAMING,
        "The output's size in pixels, upright. By default the source's.")
    aspect: float | None = _setting(
        None, Ratio(), FRAMING,
        "The output's shape, cut from the source at its own resolution.")
    rescale: bool = _setting(
        True, Switch(), FRAMING,
        "Enlarge the crop to the source's size. Or else the output is smaller, at the source's own scale.")
    position_x: float = _setting(
        0.5, POSITION, FRAMING,
        "Where a narrower output's centre lies, from the source's left edge to its right.")
    position_y: float = _setting(
        0.5, POSITION, FRAMING,
        "Where a wider output's centre lies, from the source's top to its bottom.")
    follow: tuple[Region, ...] = _setting(
        (), Regions(at_one_time=True), FRAMING,
        "A subject for an output of another shape to follow, marked in the first frame or at a time. "
        "Further marks correct its track.")

    keyframe: tuple[Keyframe, ...] = _setting(
        (), KEYFRAMES, TIMELINE,
        "A setting's value at a time. Values ease between their keyframes, and hold outside them.")
    add_cut: tuple[float, ...] = _setting(
        (), Times(), TIMELINE,
        "Begin a new shot at the frame nearest to this time. It may be given more than once.")
    remove_cut: tuple[float, ...] = _setting(
        (), Times(), TIMELINE,
        "Undo the cut that was found near this time. It may be given more than once.")
    speed: float = _setting(
        1.0, Number(1, 1000), TIMELINE,
        "Make a hyperlapse that is so many times as fast, of the frames that are sharp and line up best. "
        "It has no sound.")

    pre: str = _setting(
        "", ChainText(), FILTERS,
        "Filters before the warp. They may not change the size.")
    post: str = _setting(
        "", ChainText(), FILTERS,
        "Filters after the warp.")

    interpolation: str = _setting(
        "bicubic", Choice(("bilinear", "bicubic", "lanczos")), PICTURE,
        "How pixels are resampled, from the fastest to the sharpest.")
    compare: bool = _setting(
        False, Switch(), PICTURE,
        "Write before and after side by side.")
    debug_view: bool = _setting(
        False, Switch(), PICTURE,
        "Write the source with the crop and the tracks: green for the scene, a colour for each other layer. "
        "A marked subject gets a white box. With a filled border, write the output with that part tinted.")
    skip_blurred: bool = _setting(
        False, Switch(), PICTURE,
        "Of numbered images, leave out the frames that are clearly more blurred than those around them.")

    purpose: str | None = _setting(
        None, Choice(("editing", "sharing", "vertical")), PURPOSE,
        "Write what suits a use, whatever the source is: ProRes for an editor, an MP4 that plays everywhere, "
        "or that at 9:16. It overrules the settings that would not suit it.")

    container: str | None = _setting(
        None, Choice(("mp4", "mov", "mkv", "webm", "mxf")), OUTPUT,
        "The kind of file, for an output that is not given a name. By default it follows the source.")
    codec: str | None = _setting(
        None, Choice(("h264", "hevc", "av1", "vp9", "prores", "dnxhr", "ffv1")), OUTPUT,
        "The video codec. By default it follows the source.")
    crf: int | None = _setting(
        None, Number(0, 63, whole=True), OUTPUT,
        "Quality on the encoder's own scale: lower is better and larger. H.264 and HEVC stop at 51.")
    preset: str | None = _setting(
        None, Choice(PRESETS), OUTPUT,
        "The encoder's speed, by x264's names: slower gives a smaller file.")
    bitrate: int | None = _setting(
        None, Bitrate(), OUTPUT,
        "An average bit rate, in place of a quality.")
    prores_profile: str | None = _setting(
        None, Choice(PRORES_PROFILES), OUTPUT,
        "ProRes of this kind. By default the source's, or else hq; 4444 for alpha or full chroma.")
    dnxhr_profile: str | None = _setting(
        None, Choice(DNXHR_PROFILES), OUTPUT,
        "DNxHR of this kind. By default the source's, or else hq; hqx for over 8 bits; 444 for full chroma.")
    audio: str = _setting(
        "copy", Choice(("copy", "pcm", "aac", "none")), OUTPUT,
        "Copy the sound, write it uncompressed for an editor or as AAC for any player, or leave it out.")
    metadata: str = _setting(
        "copy", Choice(("copy", "none")), OUTPUT,
        "Keep all that the camera wrote or, for sharing, only what the picture and the sound need.")
    hardware: str = _setting(
        "auto", Choice(("auto", "on", "off")), MACHINE,
        "Hardware decoders and encoders: where they help, wherever they open, or never.")
    encoder_threads: int | None = _setting(
        None, Number(1, 64, whole=True), ENCODER,
        "Threads for a software encoder. By default it uses every core, but H.264 is limited to save memory.")
    memory_budget: int | None = _setting(
        None, Number(0, 10_000_000, "MB", whole=True), ENCODER,
        "Memory to spend on speed: frames that spare a second decode, and encoders side by side. "
        "By default a quarter of what is free. A batch's workers share it.")
    # fmt: on

    def __post_init__(self) -> None:
        for each in declarations():
            value = getattr(self, each.name)
            if value is not each.default:
                object.__setattr__(self, each.name, accept(each.name, each.kind, value))
        if self.end is not None and self.end <= self.start:
            raise SettingsError(f"end must be later than start, but {self.end:g} is not after {self.start:g}")
        if self.bitrate and self.crf is not None:
            raise SettingsError("give a crf or a bitrate, not both")
        for codec, profile in _PROFILE_SETTINGS.items():
            if getattr(self, profile) and (other := requested_codec(self)) != codec:
                raise SettingsError(f"a {codec} profile does not go with the codec {other}")
        if self.size and self.aspect:
            raise SettingsError("give a size or an aspect, not both: a size has an aspect of its own")
        if self.size and not self.rescale:
            raise SettingsError(
                "give a size or no rescale, not both: without rescaling, the crop sets the size"
            )
        if self.straighten and self.model != "mesh":
            raise SettingsError(f"give straighten or the model {self.model}, not both: that model is rigid")
        if self.straighten and self.lens == OFF:
            raise SettingsError("give straighten or lens off, not both: straightening needs the lens")
        if self.full_frame and self.speed > 1:
            raise SettingsError(
                "give full frame or a speed, not both: a hyperlapse's frames are too far apart "
                "for their fill to be trusted"
            )
        if self.full_frame and _is_other_border(self.border):
            raise SettingsError(
                f"give full frame or the border {self.border}, not both: full frame fills the border itself"
            )

    @classmethod
    def from_style(cls, style: str, **changes: Any) -> Self:
        """A named set of settings (handheld, walking, action, tripod or full-frame), with changes on top."""
        return with_changes(cls(**style_values(style)), **changes)


_S = TypeVar("_S", bound=Settings)


def with_changes(settings: _S, **values: Any) -> _S:
    """A copy with new values. Each clears any setting that it conflicts with, as `size` clears `aspect`."""
    given = {name for name, value in values.items() if value is not None}
    conflicting = [_CONFLICTS[name] for name in given & _CONFLICTS.keys()]
    if "size" in given:
        conflicting.append("rescale")
    if values.get("rescale") is False:
        conflicting.append("size")
    for codec, profile in _PROFILE_SETTINGS.items():
        if "codec" in given and str(values["codec"]).strip().lower() != codec:
            conflicting.append(profile)
        if profile in given and settings.codec != codec:
            conflicting += ["codec", *_PROFILE_SETTINGS.values()]
    if values.get("full_frame") and _is_other_border(settings.border):
        conflicting.append("border")
    if _is_other_border(values.get("border")):
        conflicting.append("full_frame")
    cleared = {name: getattr(Settings, name) for name in conflicting}
    return replace(settings, **cleared | values)


def _is_other_border(border: object) -> bool:
    """Whether `border` asks for something else than a fill."""
    return border is not None and str(border).strip().lower() != "fill"


def requested_codec(settings: Settings) -> str | None:
    """The codec that the settings ask for, by name or by a profile. None follows the source."""
    by_profile = (codec for codec, profile in _PROFILE_SETTINGS.items() if getattr(settings, profile))
    return settings.codec or next(by_profile, None)


def border_mode(settings: Settings) -> str | None:
    """What goes where the output leaves the source, or None if it never may."""
    if settings.full_frame:
        return "fill"
    return settings.border or ("black" if settings.zoom == "none" else None)


def border_is_free(settings: Settings) -> bool:
    """Whether the output may leave the source anywhere, and not only where a fill can be trusted."""
    return bool(border_mode(settings)) and not settings.full_frame


def named_files(settings: Settings) -> dict[str, Path]:
    """The gyro log and the lens profile that the settings name, by their settings."""
    return {name: file for name in FILES if isinstance(file := getattr(settings, name), Path)}


def style_values(style: str) -> dict[str, Any]:
    """A value for each setting that any style sets, so that one style takes another's place whole."""
    plain = {name: getattr(Settings, name) for each in STYLES.values() for name in each}
    return plain | STYLES[accept("style", Choice(tuple(STYLES)), style)]


def switched_on(settings: Settings, names: Iterable[str]) -> list[str]:
    """Those of the named settings that are neither at their default nor off."""
    default = Settings()
    return [name for name in names if getattr(settings, name) not in (getattr(default, name), OFF)]


def as_switched_on(name: str) -> str:
    """What a message calls a setting that is `switched_on`."""
    return "no rescale" if name == "rescale" else name.replace("_", " ")


def for_any_machine(settings: Settings) -> Settings:
    """The settings without those that only say how much of the machine to use."""
    return replace(settings, encoder_threads=None, memory_budget=None)


@cache
def declarations() -> tuple[Declaration, ...]:
    """Every setting, in the order of the reference."""
    return tuple(Declaration(each.name, each.default, *each.metadata["details"]) for each in fields(Settings))


def values_read_by(stage: Stage, settings: Settings) -> dict[str, Any]:
    """The values that a stage depends on, by name."""
    return {name: getattr(settings, name) for name in _names_read_by(stage)}


def analysed_range(settings: Settings) -> tuple[float, float | None]:
    """Where analysis starts and ends."""
    return (0.0, None) if settings.whole_clip else (settings.start, settings.end)


def tracking_values(settings: Settings) -> dict[str, Any]:
    """The values that the tracks depend on, by name. They are equal for any settings that track alike."""
    start, end = analysed_range(settings)
    return values_read_by("analyze", settings) | {"start": start, "end": end, "whole_clip": False}


@cache
def _names_read_by(stage: Stage) -> tuple[str, ...]:
    return tuple(each.name for each in declarations() if stage in each.stages)
