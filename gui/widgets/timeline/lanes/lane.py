"""What all lanes have in common: a cached picture under the playhead, and drags."""

from collections.abc import Callable
from typing import NamedTuple

from PyQt6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import (
    QAction,
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
)
from PyQt6.QtWidgets import QMenu, QToolTip, QWidget

from ....models.session import Session
from ...kit.builders import MARGIN, popup_menu, tooltip
from ...kit.theme import ERROR, colours
from ..axis import TimeAxis
from ..painting import draw_text, faded

GRAB = 6  # pixels within which the pointer takes hold of something
PLAYHEAD_COLOUR = ERROR
EDGE, EDGE_INTERVAL = 12, 30  # a drag within so many pixels of an end scrolls, every so many milliseconds
MAX_EDGE_SPEED = 60  # pixels at a time


class Drag(NamedTuple):
    """What a held button does. `finish` is told whether to keep the result."""

    move: Callable[[QPointF], object]
    finish: Callable[[bool], object]


class Target(NamedTuple):
    """Something under the pointer. `press` may begin a drag."""

    hint: str
    cursor: Qt.CursorShape
    press: Callable[[], Drag | None]


class Lane(QWidget):
    """A row of the timeline, with its name on the left. A drag where there is no target moves the playhead.

    Its picture is painted again only when the view or its `state` has changed, and not for the playhead.
    """

    scrubbed = pyqtSignal(arguments=[])  # a drag of the playhead has ended

    def __init__(self, session: Session, axis: TimeAxis, name: str, lines: float) -> None:
        """It is at least as high as so many `lines` of text."""
        super().__init__()
        self._session, self._playhead, self._axis = session, session.playhead, axis
        self.shared_actions: list[QAction] = []  # for the end of its context menu
        self._line = self.fontMetrics().height()
        self._pointer: QPointF | None = None
        self._pressed_at = QPointF()
        self._drag: Drag | None = None
        self._picture = QPixmap()
        self._painted: object = None  # what the picture was made from
        self._edge_timer = QTimer(self)
        self._edge_timer.timeout.connect(self._scroll_at_edge)
        self.setAccessibleName(name)
        self.setMinimumHeight(round(lines * self._line))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMouseTracking(True)
        session.events.subscribe(self.update, "view", "project", "clip", "plan", "playhead")

    @property
    def track(self) -> QRectF:
        """The part that shows time."""
        return QRectF(self._axis.left, 0, self._axis.width, self.height() - 1)

    @property
    def wanted_height(self) -> int:
        """That at which it is easy to read."""
        return self.minimumHeight()

    def show_if(self, is_shown: bool) -> None:
        """A lane that goes hands the keyboard back along the timeline, and not on to the panels."""
        if self.hasFocus() and not is_shown:
            self.focusPreviousChild()
        self.setVisible(is_shown)

    # For each kind of lane to fill in

    def state(self) -> object:
        """All that its picture shows, other than the view and the range."""
        return None

    def paint_picture(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paint_overlay(self, painter: QPainter) -> None:
        """What changes with the playhead, the pointer or the focus. It must be quick."""

    def target_at(self, point: QPointF) -> Target | None:
        return None

    def fill_menu(self, menu: QMenu, point: QPointF | None) -> None:
        """Add its own commands for the playhead. `point` is None if the keyboard asked."""

    # Painting

    def paintEvent(self, event: QPaintEvent | None) -> None:  # noqa: N802
        view, playhead, ratio = self._session.view, self._playhead, self.devicePixelRatioF()
        times = view.start, view.length, playhead.in_point, playhead.range_end
        state = self.size(), self._axis.width, ratio, colours(), times, self.state()
        if state != self._painted:
            self._painted, self._picture = state, QPixmap(self.size() * ratio)
            self._picture.setDevicePixelRatio(ratio)
            self._picture.fill(QColor(colours().window))
            with QPainter(self._picture) as painter:
                painter.setFont(self.font())
                painter.fillRect(self.track, QColor(colours().base))
                painter.fillRect(0, self.height() - 1, self._axis.right, 1, QColor(colours().line))
                self.paint_picture(painter)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            if self.hasFocus() and self.focusPolicy() == Qt.FocusPolicy.StrongFocus:
                painter.fillRect(0, 0, 3, self.height() - 1, QColor(colours().link))
            if playhead.duration and self._axis.shows(playhead.time):
                x = round(self._axis.x_of(playhead.time))
                painter.fillRect(QRect(x - 1, 0, 2, self.height()), QColor(PLAYHEAD_COLOUR))
            self.paint_overlay(painter)

    def _paint_name(self, painter: QPainter, name: str, value: str = "") -> None:
        """A name beside the track, and perhaps a value under that."""
        top = (self.height() - 1 - self._line * (1 + bool(value))) / 2
        rect = QRectF(MARGIN, top, self._axis.left - MARGIN - GRAB, self._line)
        draw_text(painter, rect, name, colours().muted)
        draw_text(painter, rect.translated(0, self._line), value, colours().text)

    def _dim_outside(self, painter: QPainter, start: float, end: float, opacity: float = 0.7) -> None:
        for first, last in (0, start), (end, self._playhead.duration):
            rect = self._axis.rect(first, last, 0, self.height()).intersected(self.track)
            painter.fillRect(rect, faded(colours().window, opacity))

    # Input

    def event(self, event: QEvent | None) -> bool:
        kind = event and event.type()
        if isinstance(event, QHelpEvent) and kind == QEvent.Type.ToolTip:
            if target := self._target(QPointF(event.pos())):
                QToolTip.showText(event.globalPos(), tooltip(target.hint), self)
                return True
        elif isinstance(event, QKeyEvent) and self._drag:  # no command may pull the clip from under a drag
            if kind == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Escape:
                self._end_drag(keep=False)
            event.accept()
            return True
        elif kind in (QEvent.Type.Hide, QEvent.Type.WindowDeactivate):  # no release will come
            self._end_drag(keep=True)
        elif kind == QEvent.Type.Leave:
            self._pointer = None
            self.update()
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        if not event or self._drag or event.button() != Qt.MouseButton.LeftButton:
            return
        self._pointer = self._pressed_at = point = event.position()
        if target := self._target(point):
            self._drag = target.press()
        elif self._is_on_track(point):
            self._drag = self._scrub()
        if self._drag:
            self._playhead.set_scrubbing(True)
            self._drag.move(point)
            self._edge_timer.start(EDGE_INTERVAL)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        if not event:
            return
        self._pointer = point = event.position()
        if self._drag:
            self._drag.move(self._within_view(point))
        else:
            target = self._target(point)
            self.setCursor(target.cursor if target else Qt.CursorShape.ArrowCursor)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        if event and event.button() == Qt.MouseButton.LeftButton:
            self._end_drag(keep=True)

    def contextMenuEvent(self, event: QContextMenuEvent | None) -> None:  # noqa: N802
        """Go to the pointer, as all commands act at the playhead."""
        if not event or self._drag or not self._playhead.duration:
            return
        point = None if event.reason() == QContextMenuEvent.Reason.Keyboard else QPointF(event.pos())
        self._playhead.pause()
        if point is not None and self._is_on_track(point):
            self._playhead.seek(self._axis.time_at(point.x()))
        menu = popup_menu(self)
        self.fill_menu(menu, point)
        menu.addSeparator()
        menu.addActions(self.shared_actions)
        menu.popup(self.at_playhead() if point is None else event.globalPos())

    def at_playhead(self) -> QPoint:
        """The place on the screen for a menu that the keyboard asked for."""
        x = self._within_view(QPointF(self._axis.x_of(self._playhead.time), 0)).x()
        return self.mapToGlobal(QPoint(round(x), self.height()))

    def _has_moved(self, point: QPointF) -> bool:
        """Whether a drag is more than the tremor of a click, from side to side."""
        return abs(point.x() - self._pressed_at.x()) > GRAB / 2

    def _is_on_track(self, point: QPointF) -> bool:
        return bool(self._playhead.duration) and point.x() >= self._axis.left - GRAB

    def _target(self, point: QPointF) -> Target | None:
        return self.target_at(point) if self._is_on_track(point) else None

    def _within_view(self, point: QPointF) -> QPointF:
        return QPointF(min(max(point.x(), self._axis.left), self._axis.right), point.y())

    def _scrub(self) -> Drag:
        """Playback waits for the drag."""
        playhead = self._playhead
        time, speed = playhead.time, playhead.speed
        playhead.speed = 0

        def finish(keep: bool) -> None:
            if not keep:
                playhead.seek(time)
            if speed and playhead.is_in_range:
                playhead.play(speed)
            self.scrubbed.emit()

        return Drag(lambda point: playhead.seek(self._axis.time_at(point.x())), finish)

    def _end_drag(self, *, keep: bool) -> None:
        if drag := self._drag:
            self._drag = None
            self._edge_timer.stop()
            drag.finish(keep)
            self._playhead.set_scrubbing(False)

    def _scroll_at_edge(self) -> None:
        if not (self._drag and self._pointer and self._has_moved(self._pointer)):
            return
        axis, view, x = self._axis, self._session.view, self._pointer.x()
        beyond, start = x - min(max(x, axis.left + EDGE), axis.right - EDGE), view.start
        view.scroll(min(max(beyond, -MAX_EDGE_SPEED), MAX_EDGE_SPEED) / axis.scale)
        if view.start != start:
            self._drag.move(self._within_view(self._pointer))
