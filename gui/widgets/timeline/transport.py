"""The bar between the viewer and the timeline."""

from PyQt6.QtCore import QSignalBlocker, QSize, Qt
from PyQt6.QtGui import QResizeEvent
from PyQt6.QtWidgets import QSlider, QWidget

from ...models.session import Session
from ...models.wording.words import TIMES
from ..kit.builders import GAP, MARGIN, STRETCH, TIGHT, action_button, container, label, row, tooltip
from ..kit.icons import icon
from ..kit.menu_bar import Menus

ZOOM_STEPS = 100


class TransportBar(QWidget):
    """The timecode, and buttons for playback, edits and zoom. A narrow bar leaves some to the menus."""

    def __init__(self, session: Session, menus: Menus, timecode: QWidget) -> None:
        super().__init__()
        self._playhead, self._view = session.playhead, session.view
        self._play = menus.actions["Play or pause"]
        self._shown_speed = 0

        def group(*names: str) -> QWidget:
            layout = row(*(action_button(menus.actions[name]) for name in names))
            layout.setSpacing(0)
            return container(layout)

        self._speed = label(role="muted")
        self._speed.setAccessibleName("Speed of playback")
        self._speed.setFixedWidth(self.fontMetrics().horizontalAdvance(f" \N{MINUS SIGN}8{TIMES}"))
        first, steps = group("Go to the start"), group("Previous frame", "Play or pause", "Next frame")
        last, switches = group("Go to the end"), group("Loop", "Mute")
        edits = group("Set in point", "Set out point", "Add a cut", "Add a keyframe")
        self._zoom = QSlider(Qt.Orientation.Horizontal)
        self._zoom.setRange(0, ZOOM_STEPS)
        self._zoom.setSingleStep(ZOOM_STEPS // 20)
        self._zoom.setFixedWidth(5 * GAP)
        self._zoom.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # or it would keep the arrow keys after a drag
        self._zoom.setAccessibleName("Zoom of the timeline")
        self._zoom.setToolTip(tooltip("Zoom the timeline (+ and -, or Ctrl and the wheel)"))
        self._zoom.valueChanged.connect(lambda value: self._view.set_zoom(value / ZOOM_STEPS))
        zoom_out, zoom_in = group("Zoom the timeline out"), group("Zoom the timeline in")
        layout = row(
            *(timecode, self._speed, STRETCH, first, steps, last, switches, STRETCH, edits, STRETCH),
            *(zoom_out, self._zoom, zoom_in, group("Show the whole clip")),
        )
        layout.setSpacing(0)
        layout.setContentsMargins(MARGIN, TIGHT, MARGIN, TIGHT)
        self.setLayout(layout)
        self._spare = [
            (zoom_out, zoom_in),
            (first, last),
            (switches,),
            (self._zoom,),
        ]  # the least needed first
        session.events.subscribe(self._show_speed, "playhead")
        session.events.subscribe(self._show_zoom, "view", "clip")

    def minimumSizeHint(self) -> QSize:  # noqa: N802
        return QSize(self._needed_width(), super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent | None) -> None:  # noqa: N802
        room = self.width() - self._needed_width() - GAP
        for widgets in reversed(self._spare):
            room -= sum(map(_width_of, widgets))
            for widget in widgets:
                widget.setVisible(room >= 0)

    def _needed_width(self) -> int:
        """That of all but the spare widgets."""
        children = self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
        needed = (each for each in children if not any(each in widgets for widgets in self._spare))
        return sum(map(_width_of, needed)) + 2 * MARGIN

    def _show_speed(self) -> None:
        if (speed := self._playhead.speed) != self._shown_speed:
            self._shown_speed = speed
            self._play.setIcon(icon("pause" if speed else "play"))
            self._speed.setText(f" {speed}{TIMES}".replace("-", "\N{MINUS SIGN}") * (speed not in (0, 1)))

    def _show_zoom(self) -> None:
        with QSignalBlocker(self._zoom):
            self._zoom.setValue(round(self._view.zoom * ZOOM_STEPS))


def _width_of(widget: QWidget) -> int:
    return widget.minimumWidth() or widget.sizeHint().width()
