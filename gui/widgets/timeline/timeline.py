"""The timeline: its lanes, and their zoom and scroll."""

from PyQt6.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QFocusEvent, QKeyEvent, QNativeGestureEvent, QResizeEvent, QWheelEvent
from PyQt6.QtWidgets import QBoxLayout, QScrollArea, QScrollBar, QWidget

from stabilizer.preview import AXES
from stabilizer.settings.schema import KEYFRAMES, REGIONS

from ...models.session import Session
from ..kit.builders import TIGHT, column, container, row
from ..kit.keys import ENTER_KEYS, NOTCH
from .axis import TimeAxis
from .lanes.filmstrip import FilmstripLane
from .lanes.flags import FlagLane
from .lanes.keyframes import KeyframeLane
from .lanes.lane import Lane
from .lanes.marks import MarkLane
from .lanes.plot import PlotLane
from .lanes.ruler import Ruler
from .remedy_card import RemedyCard

NOTCH_ZOOM, NOTCH_SCROLL = 1.4, 60  # a factor, and pixels
WIDEST_CARD = 84  # letters
BAR_STEPS = 1000  # in a second
LANES_STRETCH = 4  # against the filmstrip's 1


class Timeline(QWidget):
    """The ruler, the filmstrip and the flags, over the lanes that scroll: marks, keyframes and plots."""

    lanes_changed = pyqtSignal(arguments=[])  # one has come or gone, or has more rows

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._view = session, session.view
        self.axis = axis = TimeAxis(self, session.view)
        self.ruler, self._filmstrip = Ruler(session, axis), FilmstripLane(session, axis)
        self._flags = FlagLane(session, axis)
        marks = [MarkLane(session, axis, kind) for kind in REGIONS]
        self._keyed = [KeyframeLane(session, axis, name) for name in KEYFRAMES.kinds]
        self.plots = [PlotLane(session, axis, name) for name in AXES]
        self.lanes: list[Lane] = [
            self.ruler,
            self._filmstrip,
            self._flags,
            *marks,
            *self._keyed,
            *self.plots,
        ]

        lower = _stacked(column(*marks, *self._keyed, *self.plots))
        for lane in *self._keyed, *self.plots:
            lower.setStretchFactor(lane, lane.wanted_height)
        lower.addStretch(0)
        self._area = QScrollArea()
        self._area.setWidget(holder := container(lower))
        QObject.installEventFilter(holder, self)
        self._area.setWidgetResizable(True)
        self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._area.setMinimumHeight(self._flags.minimumHeight())
        for lane in self.lanes:
            QObject.installEventFilter(lane, self)
        self._bar = QScrollBar(Qt.Orientation.Horizontal)
        self._bar.setAccessibleName("Scroll the timeline")
        self._bar.valueChanged.connect(lambda value: self._view.show(value / BAR_STEPS, self._view.length))
        bar = row(self._bar)
        bar.setContentsMargins(axis.left, 0, axis.right_margin, 0)
        layout = _stacked(column(self.ruler, self._filmstrip, self._flags, self._area, bar))
        layout.setStretchFactor(self._filmstrip, 1)
        layout.setStretchFactor(self._area, LANES_STRETCH)
        self.setLayout(layout)

        self._card = RemedyCard(session, self)
        self._card.changed.connect(self._place_card)
        self._flags.chosen.connect(self._card.show_flag)
        self.setAccessibleName("Timeline")
        QWidget.setFocusProxy(self, self._flags)
        session.events.subscribe(self._show_view, "view", "clip", "plan")

    @property
    def keyed_setting(self) -> str | None:
        """That of the lane which has the focus."""
        return next((lane.name for lane in self._keyed if lane.hasFocus()), None)

    @property
    def wanted_height(self) -> int:
        """That at which every lane shows, and is easy to read. The first mark's row is counted ahead."""
        heights = {lane: lane.wanted_height for lane in self.lanes if not lane.isHidden()}
        has_marks = any(isinstance(lane, MarkLane) for lane in heights)
        spare = 0 if has_marks else self._flags.wanted_height
        return sum(heights.values()) + spare + self._bar.sizeHint().height()

    def show_plot(self, name: str, is_shown: bool) -> None:
        self.plots[AXES.index(name)].setVisible(is_shown)
        for index, plot in enumerate(plot for plot in self.plots if not plot.isHidden()):
            plot.has_legend = index == 0
            plot.update()

    def plot_only_shake(self, only_shake: bool) -> None:
        for plot in self.plots:
            plot.only_shake = only_shake
            plot.update()

    def add_keyframe(self, name: str) -> None:
        self._session.playhead.pause()
        self._session.keyframes.add(name)
        self.focus_at_playhead(name)

    def focus_at_playhead(self, name: str | None = None) -> None:
        """Give the keyboard to a keyframe there, if possible one of this setting, or else to the flags."""
        lanes = [lane for lane in self._keyed if self._session.keyframes.here(lane.name)]
        best = max(lanes, key=lambda lane: lane.name == (name or self.keyed_setting), default=self._flags)
        best.setFocus()

    def show_remedies(self) -> None:
        """Those for the flag at the playhead, or else for the next one."""
        playhead, flags = self._session.playhead, self._session.flags
        if not flags.here:
            later = [flag for flag in flags.all if flag.start > playhead.time] or flags.all
            if not later:
                self._session.notices.show_info("Nothing in this clip needs checking.")
                return
            playhead.seek(later[0].start)
        self._card.show_flag(flags.here[0])
        self._card.setFocus()

    def eventFilter(self, lane: QObject | None, event: QEvent | None) -> bool:  # noqa: N802
        """Take the lanes' wheel and pinch before the scroll area does, and keep the focus in view."""
        if lane is self._area.widget():
            if event and event.type() == QEvent.Type.LayoutRequest:
                self.lanes_changed.emit()
                self._share_height()
            return False
        if isinstance(event, QWheelEvent):
            return self._turn_wheel(event)
        if isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                x = self.mapFromGlobal(event.globalPosition()).x()
                self._view.zoom_by(max(1 + event.value(), 0.1), self.axis.time_at(x))
            return True
        if (
            isinstance(event, QFocusEvent)
            and event.gotFocus()
            and event.reason() != Qt.FocusReason.MouseFocusReason
        ):
            QTimer.singleShot(0, self._show_focus)  # a new lane has no place yet
        return False

    def keyPressEvent(self, event: QKeyEvent | None) -> None:  # noqa: N802
        key = event and event.key()
        if key in ENTER_KEYS and isinstance(self.focusWidget(), Lane):
            self.show_remedies()
        elif key == Qt.Key.Key_Escape and self._card.flag:
            self._card.show_flag(None)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent | None) -> None:  # noqa: N802
        self._share_height()
        self._place_card()

    def _share_height(self) -> None:
        """The filmstrip grows only once the other lanes have what they want."""
        self._filmstrip.allow_extra((self.height() - self.wanted_height) // LANES_STRETCH)

    def _turn_wheel(self, event: QWheelEvent) -> bool:
        """Returns False to leave it to the lanes' own scroll bar: over their names, or with no zoom."""
        turn, x = event.angleDelta(), event.position().x()
        is_sideways = abs(turn.x()) > abs(turn.y())
        notches = (turn.x() if is_sideways else turn.y()) / NOTCH
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._view.zoom_by(NOTCH_ZOOM**notches, self.axis.time_at(max(x, self.axis.left)))
        elif is_sideways or (x >= self.axis.left and self._view.zoom):
            self._view.scroll(-notches * NOTCH_SCROLL / self.axis.scale)
        else:
            return False
        return True

    def _show_focus(self) -> None:
        if (lane := self.focusWidget()) and QWidget.isAncestorOf(self._area, lane):
            self._area.ensureWidgetVisible(lane, 0, 0)

    def _show_view(self) -> None:
        view, bar = self._view, self._bar
        with QSignalBlocker(bar):
            bar.setRange(0, round(max(self._session.playhead.duration - view.length, 0) * BAR_STEPS))
            bar.setPageStep(round(view.length * BAR_STEPS))
            bar.setSingleStep(max(bar.pageStep() // 10, 1))
            bar.setValue(round(view.start * BAR_STEPS))
        bar.setEnabled(bar.maximum() > 0)

    def _place_card(self) -> None:
        """Under its flag. Where the timeline is low or narrow, it covers more."""
        card, axis = self._card, self.axis
        self._flags.open = card.flag
        self._flags.update()
        if card.flag:
            width = min(WIDEST_CARD * self.fontMetrics().averageCharWidth(), self.width() - axis.right_margin)
            height = card.heightForWidth(width)
            left = min(max(axis.x_of(card.flag.start) - width / 2, axis.left), axis.right - width)
            top = min(self._flags.geometry().bottom() + TIGHT, self.height() - height)
            card.setGeometry(max(round(left), 0), max(top, 0), width, height)
            card.raise_()


def _stacked(layout: QBoxLayout) -> QBoxLayout:
    layout.setSpacing(0)
    layout.setContentsMargins(0, 0, 0, 0)
    return layout
