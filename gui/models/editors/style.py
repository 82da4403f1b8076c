"""The style, and the one scale from more picture to more steadiness that runs through each."""

from functools import lru_cache
from typing import Any, NamedTuple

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
# Where the limits may start. They are few, and no power of another, so a limit tells its start and its step.
STARTS = tuple(round(1.025 + 0.01 * index, 3) for index in range(28))
UNSEEN_ZOOM = 0.005
LEAST_SMOOTHNESS = 0.1  # seconds
MOST_SMOOTHING = 4  # times the style's own smoothness, so that each style keeps its character
AUTO_SMOOTHNESS = 2.0  # seconds; what auto has wherever the crop has room
_OWN = {style: style_values(style) for style in STYLES}
STYLED = (*_OWN["handheld"],)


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
        zoom = min(_start_for(zoom_taken, step), zoom)
    last_zoom = MOST_ZOOM if step > 0 else LEAST_ZOOM
    values["max_zoom"] = round(1 + _between(zoom - 1, last_zoom - 1, share), 6)
    if not is_locked and (step > 0 or not is_auto):
        own = AUTO_SMOOTHNESS if is_auto else values["smoothness"]
        last = MOST_SMOOTHING * own if step > 0 else LEAST_SMOOTHNESS
        values["smoothness"] = round(_between(own, last, share), 3)
    return values


def style_of(settings: Settings) -> str | None:
    """The style that the settings have, perhaps with another smoothness or zoom limit. Or else None."""
    style = _nearest_style(settings)[0]
    return style if _has_all_but_scaled(style, vars(settings)) else None


class Place(NamedTuple):
    """Where some settings lie on their style's scale."""

    step: int
    start: float | None  # one of STARTS, if the zoom limit depends on it


def place_of(settings: Settings) -> Place | None:
    return _nearest_style(settings)[1]


class StyleEditor(ClipEditor):
    """Sets the style and the slider's step. Neither is stored: both are read back from the settings."""

    def __init__(self, preview: PreviewPipeline, edit_clip: EditClip, events: EventBus) -> None:
        super().__init__(preview, edit_clip)
        self._zooms_taken: dict[tuple[int, str], float] = {}  # at step 0, by the clip's key and the style
        events.subscribe(self._note_zoom_taken, "plan")

    @property
    def style(self) -> str | None:
        return style_of(self._settings)

    @property
    def is_by_hand(self) -> bool:
        """Whether no step of any style gives the settings."""
        return self._place is None

    @property
    def step(self) -> int:
        """For settings that were made by hand, the step with the nearest zoom limit."""
        if place := self._place:
            return place.step
        return min(STEPS, key=lambda step: abs(self._values_at(step)["max_zoom"] - self._settings.max_zoom))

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
        return _OWN[self._nearest][name] if name in STYLED else getattr(Settings, name)

    @property
    def _nearest(self) -> str:
        return _nearest_style(self._settings)[0]

    @property
    def _place(self) -> Place | None:
        return place_of(self._settings)

    def _values_at(self, step: int) -> dict[str, Any]:
        """On the side of the mark that the settings are on, the scale stays the one that gave them."""
        clip, style, place = self._preview.clip, self._nearest, self._place
        if place and place.start and place.step * step > 0:
            return values_at(style, step, place.start)
        return values_at(style, step, self._zooms_taken.get((clip.key, style)) if clip else None)

    def _note_zoom_taken(self) -> None:
        clip, summary = self._preview.clip, self._preview.plan_summary
        if clip and summary and not self._preview.draft_reason:
            planned = vars(summary.plan.settings).items()
            for style, own in _OWN.items():
                if own.items() <= planned:
                    self._zooms_taken[clip.key, style] = summary.shake_zoom


def _nearest_style(settings: Settings) -> tuple[str, Place | None]:
    """The style that the settings are most like, and their place on its scale."""
    return _search_styles(*(getattr(settings, name) for name in STYLED))


@lru_cache(maxsize=64)
def _search_styles(*styled: Any) -> tuple[str, Place | None]:
    """It takes only the values of STYLED, so that a change to another setting needs no new search."""
    values = dict(zip(STYLED, styled, strict=True))
    by_nearness = sorted(STYLES, key=lambda style: sum(values[name] != _OWN[style][name] for name in STYLED))
    alike = [
        (style, step)
        for style in by_nearness
        if _has_all_but_scaled(style, values)
        for step in STEPS
        if values_at(style, step)["smoothness"] == values["smoothness"]
    ]
    for style, step in alike:
        for start in None, *STARTS:
            if values_at(style, step, start)["max_zoom"] == values["max_zoom"]:
                return style, Place(step, start)
    return alike[0][0] if alike else by_nearness[0], None


def _has_all_but_scaled(style: str, values: dict[str, Any]) -> bool:
    return all(values[name] == _OWN[style][name] for name in STYLED if name not in SCALED)


def _start_for(zoom_taken: float, step: int) -> float:
    """The next of STARTS in the direction of the step, so that the first step already shows."""
    if step < 0:
        return max((start for start in STARTS if start <= zoom_taken), default=STARTS[0])
    return min((start for start in STARTS if start >= zoom_taken), default=STARTS[-1])


def _between(start: float, end: float, share: float) -> float:
    """In equal ratios, since a doubling is as plain to see at either end."""
    return float(start * (end / start) ** share)
