"""Placing the current clip's crop."""

from stabilizer.preview import POSITIONS

from ..preview.pipeline import PreviewPipeline
from .keyframes import KeyframeEditor


class FramingEditor:
    """Turns what is done in the picture into the position, at the playhead."""

    def __init__(self, preview: PreviewPipeline, keyframes: KeyframeEditor) -> None:
        self._preview = preview
        self._keyframes = keyframes

    def move_crop(self, across: float, down: float) -> None:
        """Move the crop by fractions of the source's width and height, as far as it has room."""
        if summary := self._preview.plan_summary:
            moves = dict(zip(POSITIONS, (across, down), strict=True))
            values = {
                name: round(_within(_within(self._keyframes.value(name), far) + moves[name], far), 4)
                for name, far in summary.travel.items()
                if moves[name]
            }
            self._keyframes.change(values, "position")


def _within(position: float, travel: float) -> float:
    return min(max(position, 0.5 - travel), 0.5 + travel)
