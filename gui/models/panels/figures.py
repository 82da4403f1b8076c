"""The two figures that say what the current clip's settings gain and cost."""

from typing import NamedTuple

from ..preview.pipeline import PreviewPipeline


class Figure(NamedTuple):
    text: str = "\N{EN DASH}"
    is_final: bool = False  # or else it is of a draft, or of earlier settings


class Figures:
    """The shake removed and the picture kept. Each stays until the next arrives, so that none flickers."""

    def __init__(self, preview: PreviewPipeline) -> None:
        self._preview = preview
        self._clip: int | None = None  # its key
        self.shake_removed = self.picture_kept = Figure()

    def update(self) -> None:
        preview, summary = self._preview, self._preview.plan_summary
        if (key := preview.clip.key if preview.clip else None) != self._clip:
            self._clip, self.shake_removed, self.picture_kept = key, Figure(), Figure()
        self.shake_removed = self._next(self.shake_removed, preview.shake_removed)
        self.picture_kept = self._next(self.picture_kept, summary.share_kept if summary else None)

    def _next(self, earlier: Figure, share: float | None) -> Figure:
        if share is None:
            return Figure(earlier.text)
        return Figure(f"{share:.0%}", is_final=not self._preview.draft_reason)
