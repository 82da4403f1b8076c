"""The lanes of masks and subjects."""

from functools import partial

from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QKeyEvent, QPainter
from PyQt6.QtWidgets import QMenu

from ....models.editors.marks import Mark
from ....models.session import Session
from ....models.wording.formatting import setting_title
from ...kit.icons import icon
from ...kit.keys import DELETE_KEYS
from ...kit.mark_menu import add_mark_commands
from ...kit.theme import DARK, MASK_COLOURS, MUTED, colours
from ..axis import TimeAxis
from ..painting import draw_box, faded
from .lane import GRAB, Drag, Target
from .stretch import StretchLane

LINES = 1.2  # of text, for the height of a row
GRIP_WIDTH = 4  # pixels


class MarkLane(StretchLane):
    """The marks of one setting: a pin where each was placed, and a bar for its range."""

    def __init__(self, session: Session, axis: TimeAxis, kind: str) -> None:
        super().__init__(session, axis, f"Lane of {setting_title(kind)}", LINES)
        self._kind, self._marks = kind, session.marks
        self._row_height = self.minimumHeight()
        self._rows: dict[Mark, int] = {}
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleDescription("Up and Down select a mark. The context menu sets its range")
        self.hide()
        session.events.subscribe(self._arrange, "project", "clip")
        session.events.subscribe(self.update, "tool")

    def state(self) -> object:
        return self._rows, self._marks.selected, self._dragged

    def paint_picture(self, painter: QPainter) -> None:
        self._paint_name(painter, setting_title(self._kind))
        selected = self._marks.selected
        for mark in self._rows:
            colour, bar = MASK_COLOURS[mark.kind] if mark.is_used else MUTED, self._bar(mark)
            outline = colours().text if mark == selected else ""
            painter.setClipRect(self.track)
            if bar.width():
                draw_box(painter, bar, faded(colour, 0.45), outline)
                for left in bar.left(), bar.right() - GRIP_WIDTH:
                    draw_box(
                        painter, QRectF(left, bar.top(), GRIP_WIDTH, bar.height()), QColor(colour), outline
                    )
            painter.setClipping(False)
            if mark.is_subject and self._axis.shows(mark.start):
                draw_box(painter, self._pin(mark), QColor(colour), outline)
                icon("crosshairs-gps", DARK.base).paint(
                    painter, self._pin(mark).toRect().adjusted(1, 1, -1, -1)
                )
        self._dim_outside(painter, self._playhead.in_point, self._playhead.range_end, 0.5)

    def target_at(self, point: QPointF) -> Target | None:
        if not (mark := self._mark_at(point)):
            return None
        bar, x, cursors = self._bar(mark), point.x(), Qt.CursorShape
        to_start, to_end = abs(x - bar.left()), abs(x - bar.right())
        if mark.is_subject and not mark.has_range:
            hint = "Click to go to the mark, or drag to the right to give it a range"
            return Target(hint, cursors.PointingHandCursor, partial(self._take_end, mark, is_start=False))
        if to_end <= GRAB and (mark.is_subject or x >= bar.center().x()):
            return Target(
                "Drag its end", cursors.SizeHorCursor, partial(self._take_end, mark, is_start=False)
            )
        if to_start <= GRAB and not mark.is_subject:
            return Target(
                "Drag its start", cursors.SizeHorCursor, partial(self._take_end, mark, is_start=True)
            )
        time = mark.start if mark.is_subject else self._axis.time_at(x)
        return Target("Click to select it", cursors.PointingHandCursor, partial(self._go_to, mark, time))

    def fill_menu(self, menu: QMenu, point: QPointF | None) -> None:
        if mark := self._selected() if point is None else self._mark_at(point):
            self._marks.select(mark)
            add_mark_commands(menu, self._marks, mark)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:  # noqa: N802
        key, marks, selected = event and event.key(), [*self._rows], self._selected()
        if key in (Qt.Key.Key_Up, Qt.Key.Key_Down) and marks:
            step = 1 if key == Qt.Key.Key_Down else -1
            mark = marks[(marks.index(selected) + step) % len(marks)] if selected else marks[0]
            self._go_to(mark, mark.start)
        elif key in DELETE_KEYS and selected:
            self._marks.remove(selected)
        else:
            super().keyPressEvent(event)

    def _selected(self) -> Mark | None:
        return self._marks.selected if self._marks.selected in self._rows else None

    def _go_to(self, mark: Mark, time: float) -> None:
        self._playhead.pause_at(time)
        self._marks.select(mark)

    def _take_end(self, mark: Mark, *, is_start: bool) -> Drag:
        self._marks.select(mark)
        edit = partial(self._marks.start_here if is_start else self._marks.end_here, mark)
        return self._drag_end(*self._ends(mark), is_start=is_start, edit=edit)

    def _ends(self, mark: Mark) -> tuple[float, float]:
        if self._dragged and mark == self._marks.selected:
            return self._dragged
        is_one_time = mark.is_subject and not mark.has_range
        return mark.start, mark.start if is_one_time else min(mark.end, self._playhead.duration)

    def _bar(self, mark: Mark) -> QRectF:
        return self._axis.rect(
            *self._ends(mark), self._rows[mark] * self._row_height + 1, self._row_height - 3
        )

    def _pin(self, mark: Mark) -> QRectF:
        bar = self._bar(mark)
        return QRectF(round(bar.left() - bar.height() / 2), bar.top(), bar.height(), bar.height())

    def _mark_at(self, point: QPointF) -> Mark | None:
        def distance(mark: Mark) -> float:
            bar = self._bar(mark)
            return max(bar.left() - point.x(), point.x() - bar.right())

        in_row = (mark for mark, row in self._rows.items() if row == point.y() // self._row_height)
        nearest = min(in_row, key=distance, default=None)
        return nearest if nearest and distance(nearest) <= GRAB + 1 else None

    def _arrange(self) -> None:
        """Put each mark in the first row that is free."""
        marks = [mark for mark in self._marks.all if mark.kind == self._kind and self._playhead.duration]
        row_ends: list[float] = []
        self._rows = {}
        for mark in sorted(marks, key=lambda mark: mark.start):
            row = next((row for row, end in enumerate(row_ends) if end < mark.start), len(row_ends))
            row_ends[row : row + 1] = [self._ends(mark)[1]]
            self._rows[mark] = row
        self.setFixedHeight(self._row_height * max(len(row_ends), 1))
        self.show_if(bool(marks))
