"""The style, and the one scale from more picture to more steadiness that runs through each."""

from functools import lru_cache
from typing import Any

from stabilizer import Settings
from stabilizer.settings.schema import STYLES, style_values
from stabilizer.settings.values import AUTO

from ..events import EventBus
from ..preview.pipeline import PreviewPipeline
from .base import ClipEditor, EditClip

REACH = 20  # steps to each side of the style's own values, which are at 0
STEPS = range(-REACH, REACH + 1)
SCALED = "smoothness", "max_zoom"  # the settings that a step sets
LEAST_ZOOM, MOST_ZOOM = 1.01, 1.5  # the limits at the two ends
LEAST_MIDDLE_ZOOM = 1.02  # so that the steps to the left still differ
UNSEEN_ZOOM = 0.005
LEAST_SMOOTHNESS = 0.1  # seconds
MOST_SMOOTHING = 4  # times the style's own smoothness, so that each style keeps its character
AUTO_SMOOTHNESS = 2.0  # seconds; what auto has wherever the crop has room
_OWN = {style: style_values(style) for style in STYLES}
_STYLED = (*_OWN["handheld"],)


def values_at(style: str, step: int, zoom_taken: float | None = None) -> dict[str, Any]:
    """All of a style's settings at one of STEPS. `zoom_taken` is what the clip takes at step 0, if known.

    The zoom limit rises with each step, and so does the smoothness, so that the room is used. The limits
    start from the zoom that is taken, as any between that and the style's own would change nothing.
    Auto stays to the left, where a number could take more zoom than it does. To the right it would leave
    the room unused, so a number takes over.
    """
    values, share = dict(_OWN[style]), abs(step) / REACH
    if not step:
        return values
    is_locked, is_auto, zoom = values["mode"] == "lock", values["smoothness"] == AUTO, values["max_zoom"]
    if zoom_taken and (step < 0 or (is_auto and not is_locked)):
        zoom = min(max(zoom_taken, LEAST_MIDDLE_ZOOM), zoom)
    last_zoom = MOST_ZOOM if step > 0 else LEAST_ZOOM
    values["max_zoom"] = round(1 + _between(zoom - 1, last_zoom - 1, share), 4)
    if not is_locked and (step > 0 or not is_auto):
        own = AUTO_SMOOTHNESS if is_auto else values["smoothness"]
        last = MOST_SMOOTHING * own if step > 0 else LEAST_SMOOTHNESS
        values["smoothness"] = round(_between(own, last, share), 3)
    return values


def style_of(settings: Settings) -> str | None:
    """The style on whose scale the settings lie. None if they were changed by hand."""
    style, is_on_scale = _nearest_style(*(getattr(settings, name) for name in _STYLED))
    return style if is_on_scale else None


class StyleEditor(ClipEditor):
    """Neither the style nor the step is stored: both are read from the settings that they set."""

    def __init__(self, preview: PreviewPipeline, edit_clip: EditClip, events: EventBus) -> None:
        super().__init__(preview, edit_clip)
        self._zooms_taken: dict[tuple[int, str], float] = {}  # at step 0, by the clip's key and the style
        events.subscribe(self._note_zoom_taken, "plan")

    @property
    def style(self) -> str | None:
        return style_of(self._settings)

    @property
    def step(self) -> int:
        """For settings that were made by hand, the step with the nearest zoom limit."""
        settings, is_on_scale = self._settings, self.style is not None

        def distance(step: int) -> tuple[bool, float]:
            values = self._values_at(step)
            is_other = is_on_scale and values["smoothness"] != settings.smoothness
            return is_other, abs(values["max_zoom"] - settings.max_zoom)

        return min(STEPS, key=distance)

    @property
    def has_nothing_to_gain(self) -> bool:
        """Whether the clip takes no more zoom well to the right of the mark than at it."""
        clip, summary = self._preview.clip, self._preview.plan_summary
        taken = self._zooms_taken.get((clip.key, self._nearest)) if clip else None
        if not (taken and summary) or self._preview.draft_reason:
            return False
        return self.step >= REACH / 4 and summary.shake_zoom < taken + UNSEEN_ZOOM

    def choose(self, style: str) -> None:
        self._edit_clip(lambda clip: clip.with_style(style), "")

    def slide(self, step: int) -> None:
        values = self._values_at(step)
        self._edit(lambda: {name: values[name] for name in SCALED}, "steadiness")

    def default(self, name: str) -> Any:
        """What a setting is reset to: the style's value if it has one, so that a reset keeps the style."""
        return _OWN[self._nearest][name] if name in _STYLED else getattr(Settings, name)

    @property
    def _nearest(self) -> str:
        return _nearest_style(*(getattr(self._settings, name) for name in _STYLED))[0]

    def _values_at(self, step: int) -> dict[str, Any]:
        clip, style = self._preview.clip, self._nearest
        return values_at(style, step, self._zooms_taken.get((clip.key, style)) if clip else None)

    def _note_zoom_taken(self) -> None:
        clip, summary = self._preview.clip, self._preview.plan_summary
        if clip and summary and not self._preview.draft_reason:
            planned = vars(summary.plan.settings).items()
            for style, own in _OWN.items():
                if own.items() <= planned:
                    self._zooms_taken[clip.key, style] = summary.shake_zoom


@lru_cache(maxsize=64)
def _nearest_style(*styled: Any) -> tuple[str, bool]:
    """For the values of _STYLED: the style that differs in the fewest, and whether they lie on its scale."""
    values = dict(zip(_STYLED, styled, strict=True))
    exact = {style: sum(values[name] != own[name] for name in own) for style, own in _OWN.items()}
    by_nearness = sorted(STYLES, key=exact.__getitem__)
    on_scale = next((style for style in by_nearness if _is_on_scale(style, values)), None)
    return on_scale or by_nearness[0], bool(on_scale)


def _is_on_scale(style: str, values: dict[str, Any]) -> bool:
    """Whether some step gives these values for some clip."""
    for step in STEPS:
        lowest, highest = values_at(style, step, LEAST_MIDDLE_ZOOM), values_at(style, step)
        is_same = all(values[name] == highest[name] for name in _STYLED if name != "max_zoom")
        if is_same and lowest["max_zoom"] <= values["max_zoom"] <= highest["max_zoom"]:
            return True
    return False


def _between(start: float, end: float, share: float) -> float:
    """In equal ratios, since a doubling is as plain to see at either end."""
    return float(start * (end / start) ** share)
