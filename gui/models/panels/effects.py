"""Which settings would have no effect on a clip as it is set, and why."""

from collections.abc import Iterator

from stabilizer import Settings
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.batch.scan import CLIP_SUFFIXES
from stabilizer.preview import POSITIONS, PlanSummary
from stabilizer.settings.purposes import is_reframed
from stabilizer.settings.schema import STRENGTHS
from stabilizer.settings.values import OFF

from ..editors.style import SCALED

STEADINESS = "steadiness"  # the name of the scale from more picture to more steadiness
Rule = tuple[object, tuple[str, ...], str]  # whether it holds, the settings that it concerns, and the reason


def why_no_effect(name: str, clip: ProjectClip, summary: PlanSummary | None) -> str:
    """A short reason why a setting cannot be changed to any purpose. Empty if it can."""
    rules = (*_steadiness(clip.settings), *_framing(clip, summary), *_source(clip, summary))
    return next((reason for holds, names, reason in rules if holds and name in names), "")


def _steadiness(settings: Settings) -> Iterator[Rule]:
    keyed = {key.name for key in settings.keyframe}
    is_rigid = settings.model != "mesh"
    yield settings.mode == "lock", ("smoothness",), "The camera stands still, so none is needed."
    yield keyed & {*SCALED}, (STEADINESS,), "Keyframes set this. See Fine tuning."
    is_off = not settings.strength and "strength" not in keyed
    yield is_off, (STEADINESS, "smoothness", *STRENGTHS[1:]), "The strength is 0."
    yield settings.model == "translation", ("roll_strength", "zoom_strength"), "Only shift is corrected."
    yield not settings.rescale, ("zoom_strength",), "The crop is not enlarged."
    yield is_rigid, ("mesh_strength", "straighten"), "Wobble is not being corrected."
    yield settings.straighten, ("model",), "Straightened lines need all to be corrected."
    yield settings.lens == OFF, ("straighten",), "The lens profile is off."


def _framing(clip: ProjectClip, summary: PlanSummary | None) -> Iterator[Rule]:
    settings = clip.settings
    yield clip.preset == "vertical", ("aspect",), "The export preset Vertical sets it."
    yield settings.zoom == "none", (STEADINESS, "max_zoom"), "The zoom is set to Never."
    yield settings.speed > 1, ("full_frame",), "A hyperlapse cannot have filled edges."
    yield settings.full_frame, ("speed",), "Not with Full frame or filled edges."
    yield settings.horizon == OFF, ("horizon_strength",), "The horizon is not being levelled."
    yield not is_reframed(settings), POSITIONS, "Choose another aspect first."
    stuck = tuple(name for name in POSITIONS if summary and name not in summary.travel)
    yield stuck, stuck, "The crop has no room to move this way."


def _source(clip: ProjectClip, summary: PlanSummary | None) -> Iterator[Rule]:
    settings = clip.settings
    yield clip.source.suffix.lower() in CLIP_SUFFIXES, ("fps",), "A video has its own rate."
    yield not clip.is_trimmed, ("whole_clip",), "It has no in or out point."
    yield settings.gyro == OFF, ("gyro_offset",), "The gyro is off."
    yield not (summary and summary.gyro_curves), ("gyro_offset",), "No gyro is in use."
