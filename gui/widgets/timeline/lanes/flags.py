"""The lane of cuts and troubled stretches."""

from functools import partial

from PyQt6.QtCore import QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QPainter

from stabilizer.preview import SpanKind

from ....models.editors.cuts import CutState
from ....models.session import Session
from ....models.timeline.flags import Flag, FlagKind
from ...kit.icons import icon
from ...kit.theme import colours
from ..axis import TimeAxis
from ..painting import PADDING, draw_box, draw_text, faded
from .lane import GRAB, Lane, Target

# An icon and a colour that white shows on. Where there is no room for all icons, the earlier ones get it.
FLAG_ICONS: dict[FlagKind, tuple[str, str]] = {
    SpanKind.LOST: ("account-question", "#cf3f9b"),
    SpanKind.SCENE_LOST: ("image-off", "#c2571f"),
    SpanKind.CUT: ("content-cut", "#8e5bd6"),
    CutState.REMOVED: ("link-variant", "#767c86"),
    SpanKind.UNTRACKED: ("eye-off", "#d93d42"),
    SpanKind.UNSURE: ("help", "#2b7fc4"),
    SpanKind.DROPPED: ("filmstrip-off", "#178f78"),
    SpanKind.UNLEVELLED: ("angle-acute", "#75822a"),
    SpanKind.REDUCED: ("vibrate", "#5f72c9"),
    SpanKind.CROP_LIMITED: ("crop", "#b87500"),
    SpanKind.BLURRED: ("blur", "#96683f"),
}
LEAST_WIDTH = 2  # pixels


class FlagLane(Lane):
    """A bar and an icon for each flag. A click goes there, and tells `chosen`."""

    chosen = pyqtSignal(object, arguments=["flag"])

    def __init__(self, session: Session, axis: TimeAxis) -> None:
        super().__init__(session, axis, "Cuts and trouble", 1.35)
        self.open: Flag | None = None  # the one whose remedies show
        self._bars: dict[Flag, QRectF] = {}  # as last painted, the longest first
        self._badges: dict[Flag, QRectF] = {}
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleDescription("Enter shows the remedies for the mark at the playhead")

    def state(self) -> object:
        return self._session.flags.all

    def paint_picture(self, painter: QPainter) -> None:
        self._lay_out()
        self._paint_name(painter, "To check")
        painter.setClipRect(self.track)
        for flag, bar in self._bars.items():
            colour = FLAG_ICONS[flag.kind][1]
            painter.fillRect(bar, faded(colour, 0.4 if bar.width() > GRAB else 1))
        painter.setClipping(False)
        for flag, badge in self._badges.items():
            name, colour = FLAG_ICONS[flag.kind]
            draw_box(painter, badge, QColor(colour))
            icon(name, "white").paint(painter, badge.toRect().adjusted(1, 1, -1, -1))
            width = self.fontMetrics().horizontalAdvance(flag.title)
            text = QRectF(badge.right() + PADDING, badge.top(), width, badge.height())
            is_free = not any(text.intersects(other) for other in self._badges.values())
            if is_free and text.right() < min(self._bars[flag].right(), self._axis.right):
                draw_text(painter, text, flag.title, colours().text)
        self._dim_outside(painter, self._playhead.in_point, self._playhead.range_end)

    def paint_overlay(self, painter: QPainter) -> None:
        if self.open in self._bars:
            rect = self._bars[self.open].intersected(self.track).united(self._badges.get(self.open, QRectF()))
            draw_box(painter, rect.adjusted(-1, -1, 1, 1), faded(colours().text, 0), colours().text)

    def target_at(self, point: QPointF) -> Target | None:
        x, timecode = point.x(), self._session.timecode
        found = [
            (flag, flag.start) for flag, rect in self._badges.items() if rect.left() <= x <= rect.right()
        ]
        found += [
            (flag, max(min(self._axis.time_at(x), flag.end - 1 / timecode.base), flag.start))
            for flag, rect in reversed(self._bars.items())
            if rect.left() - GRAB / 2 <= x <= rect.right() + GRAB / 2
        ]
        if not found:
            return None
        flag, time = found[0]
        hint = f"{flag.title}, at {timecode.format(flag.start)}. Click for what to do."
        return Target(hint, Qt.CursorShape.PointingHandCursor, partial(self._choose, flag, time))

    def _choose(self, flag: Flag, time: float) -> None:
        self._playhead.pause_at(max(time, self._session.view.start))
        self.chosen.emit(flag)

    def _lay_out(self) -> None:
        view, axis, side = self._session.view, self._axis, self.track.height() - 2
        shown = [
            flag for flag in self._session.flags.all if flag.end >= view.start and flag.start <= view.end
        ]
        self._bars, self._badges = {}, {}
        for flag in sorted(shown, key=lambda flag: flag.start - flag.end):
            self._bars[flag] = bar = axis.rect(flag.start, flag.end, 1, side)
            bar.setWidth(max(bar.width(), LEAST_WIDTH))
        taken, ranks = bytearray(axis.right + 1), {kind: rank for rank, kind in enumerate(FLAG_ICONS)}
        size = round(side)
        for flag in sorted(self._bars, key=lambda flag: ranks[flag.kind]):
            bar = self._bars[flag]
            wanted = bar.left() if bar.width() > side else bar.center().x() - side / 2
            first = round(max(min(wanted, axis.right - side), axis.left))
            # A long stretch puts its icon at the first free place in it.
            left = taken.find(bytes(size), first, max(round(bar.right()), first + size))
            if left >= 0:
                taken[left : left + size + 1] = b"\1" * (size + 1)
                self._badges[flag] = QRectF(left, 1, side, side)
