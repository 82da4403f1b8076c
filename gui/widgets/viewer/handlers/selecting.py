"""The tool that is in hand when no other is."""

from functools import partial
from pathlib import Path

from PyQt6.QtCore import QPointF

from stabilizer.core.geometry import Array

from ....models.editors.boxes import INSIDE, Grip, dragged
from ....models.editors.marks import Mark
from ....models.session import Session
from ..marks import MarkLayer, grip_at
from ..viewport import Picture, ViewMode, Viewport
from .base import Cursor, Drag, Handler
from .cropping import CropDrag
from .looking import PanDrag, SplitDrag
from .marking import ReshapeDrag, grip_cursor

NUDGE = 0.005  # of the picture
PAN_STEP = 40  # pixels
SPLIT_REACH = 12  # pixels


class SelectHandler(Handler):
    """Selects, moves and resizes marks. Elsewhere a drag moves the split, a zoomed picture, or the crop."""

    def __init__(self, session: Session, viewport: Viewport, layer: MarkLayer) -> None:
        super().__init__(session, viewport)
        self._layer, self._marks = layer, session.marks

    @property
    def modes(self) -> tuple[ViewMode, ...]:
        return (*ViewMode,)

    @property
    def selected(self) -> Mark | None:
        """The selected mark, if it is in view."""
        mark, original = self._marks.selected, self._viewport.left
        return mark if mark and original and mark in self._layer.shown(original) else None

    @property
    def hint(self) -> str:
        if mark := self.selected:
            if isinstance(mark.shape, Path):
                return f"{mark.shape.name}: Delete removes this mask image"
            return "Drag it, or nudge it by Alt+arrows. Delete removes it"
        if self.pointer is None or self._session.playhead.speed:
            return ""
        if self.mark_at(self.pointer):
            return "Click to select it, or drag to move it"
        if self._track_at(self.pointer):
            return "Drag the box onto the subject to correct its track"
        return "Drag the picture to reframe it" if self._reframed_at(self.pointer) else ""

    @property
    def can_nudge(self) -> bool:
        return bool(self.selected or self._viewport.zoom)

    def mark_at(self, point: QPointF) -> tuple[Mark, Grip] | None:
        original = self._original_at(point)
        return self._layer.at(original, point) if original else None

    def cursor(self, point: QPointF) -> Cursor:
        if self._is_on_split(point):
            return Cursor.SplitHCursor
        if hit := self.mark_at(point):
            return Cursor.PointingHandCursor if isinstance(hit[0].shape, Path) else grip_cursor(hit[1])
        if track := self._track_at(point):
            return grip_cursor(track[1])
        if self._viewport.zoom or self._reframed_at(point):
            return Cursor.OpenHandCursor
        return Cursor.SplitHCursor if self._viewport.mode == ViewMode.SPLIT else Cursor.ArrowCursor

    def drag(self, start: QPointF) -> Drag | None:
        if not (picture := self._viewport.at(start)):
            return None
        if self._is_on_split(start):
            return SplitDrag(self._viewport, picture)
        if drag := self._reshaping(picture, start):
            self._session.playhead.pause()
            return drag
        if self._viewport.zoom:
            return PanDrag(self._viewport, picture, start)
        if self._viewport.mode == ViewMode.SPLIT:
            return SplitDrag(self._viewport, picture)
        return CropDrag(self._session, picture, start) if self._reframed_at(start) else None

    def click(self, point: QPointF) -> None:
        hit = self.mark_at(point)
        self._marks.select(hit[0] if hit else None)

    def nudge(self, direction: Array, *, shift: bool) -> None:
        if mark := self.selected:
            if not isinstance(mark.shape, Path):
                box = dragged(mark.shape, (1, 1) if shift else INSIDE, direction * NUDGE)
                self._marks.reshape(mark, box, "nudge")
        elif picture := self._viewport.right or self._viewport.left:
            self._viewport.pan(picture, QPointF(*(-PAN_STEP * direction).tolist()))

    def confirm(self) -> None:
        """Select the next mark of this frame."""
        if marks := self._marks.shown_at(self._session.playhead.time):
            mark = self._marks.selected
            self._marks.select(marks[(marks.index(mark) + 1) % len(marks) if mark in marks else 0])

    def _reshaping(self, picture: Picture, start: QPointF) -> Drag | None:
        if hit := self.mark_at(start):
            mark, grip = hit
            if not isinstance(mark.shape, Path):
                self._marks.select(mark)
                keep = partial(self._marks.reshape, mark)
                return ReshapeDrag(picture, mark.kind, start, keep, mark.shape, grip, mark)
        if track := self._track_at(start):
            kind, grip = track
            keep, box = partial(self._marks.add, kind), picture.frame.subjects[kind]
            return ReshapeDrag(picture, kind, start, keep, box, grip, kind)
        return None

    def _track_at(self, point: QPointF) -> tuple[str, Grip] | None:
        if original := self._original_at(point):
            for kind, box in self._layer.tracked(original).items():
                if grip := grip_at(original.rectangle(box), point):
                    return kind, grip
        return None

    def _is_on_split(self, point: QPointF) -> bool:
        left = self._viewport.left if self._viewport.mode == ViewMode.SPLIT else None
        return left is not None and abs(point.x() - left.clip.right()) < SPLIT_REACH

    def _reframed_at(self, point: QPointF) -> bool:
        """Whether a drag from there would move the crop."""
        if self._viewport.zoom or self._viewport.mode == ViewMode.SPLIT or self._session.framing.why_fixed:
            return False
        picture = self._picture_at(point)
        return picture is not None and picture.is_result and picture.rect.contains(point)
