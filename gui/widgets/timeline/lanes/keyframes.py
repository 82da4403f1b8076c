"""The lanes of keyframes."""

from functools import partial

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PyQt6.QtWidgets import QApplication, QMenu

from stabilizer.core.timing import index_at
from stabilizer.preview import curve
from stabilizer.settings.keyframes import Keyframe

from ....models.editors.keyframes import in_steps, value_step
from ....models.session import Session
from ....models.wording.formatting import format_keyframe, format_setting, setting_title
from ...kit.icons import icon
from ...kit.keys import ARROWS, DELETE_KEYS
from ...kit.theme import KEYFRAME_COLOUR, colours
from ..axis import TimeAxis, Times
from ..painting import draw_curve, draw_readout
from .lane import GRAB, Drag, Lane, Target

RADIUS = 7  # pixels, of a diamond
LARGE_STEP = 10  # frames or steps of value, with Shift
FINE = 0.2  # of a drag's change of value, with Ctrl
MOST_LINES = 7  # of text, for its height


class KeyframeLane(Lane):
    """One setting's curve and keyframes. The one at the playhead is the selected one, as in the panels."""

    def __init__(self, session: Session, axis: TimeAxis, name: str) -> None:
        super().__init__(session, axis, f"Lane of {setting_title(name)}", 2.3)
        self.name, self._keyframes = name, session.keyframes
        self._held_scale: tuple[float, float] | None = None  # that stays while a drag changes the values
        self.setMaximumHeight(MOST_LINES * self._line)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleDescription(
            "D adds a keyframe. Up and Down change the one at the playhead, and Alt+Left or Right moves it"
        )
        self.hide()
        session.events.subscribe(self._show_if_keyed, "project", "clip")

    def point_of(self, key: Keyframe) -> QPointF:
        return QPointF(self._axis.x_of(key.time), self._y_of(key.value))

    def state(self) -> object:
        return self._keyframes.of(self.name), self._held_scale

    def paint_picture(self, painter: QPainter) -> None:
        if not (clip := self._session.clip):
            return
        view, keys = self._session.view, self._keyframes.of(self.name)
        times = np.linspace(view.start, view.end, self._axis.width + 1)
        values = np.broadcast_to(curve(clip.settings, self.name, times), len(times))
        draw_curve(painter, self._axis.x_of(times), self._y_of(values), KEYFRAME_COLOUR, 1.5)
        self._dim_outside(painter, self._playhead.in_point, self._playhead.range_end)
        for key in keys:
            self._paint_key(painter, key, KEYFRAME_COLOUR, RADIUS)

    def paint_overlay(self, painter: QPainter) -> None:
        if not self._keyframes.of(self.name):
            return
        value = self._keyframes.value(self.name)
        if not self._keyframes.here(self.name):
            value = in_steps(self.name, value)
        self._paint_name(painter, setting_title(self.name), format_setting(self.name, value))
        for key in self._keyframes.here(self.name):
            self._paint_key(painter, key, colours().text if self.hasFocus() else colours().muted, RADIUS + 3)
            self._paint_key(painter, key, KEYFRAME_COLOUR, RADIUS - 1)
            if self._drag and self._held_scale:
                draw_readout(
                    painter, self._axis.x_of(key.time), self.track, format_setting(key.name, key.value)
                )

    def target_at(self, point: QPointF) -> Target | None:
        if not (key := self._key_at(point)):
            return None
        hint = f"{format_keyframe(key)}, at {self._session.timecode.format(key.time)}. Drag to change it."
        return Target(hint, Qt.CursorShape.SizeAllCursor, partial(self._take, key))

    def fill_menu(self, menu: QMenu, point: QPointF | None) -> None:
        if point is not None and (key := self._key_at(point)):
            self._playhead.seek(key.time)
        text = "Remove the keyframe" if self._keyframes.here(self.name) else "Add a keyframe here"
        menu.addAction(text, partial(self._keyframes.toggle, self.name))
        menu.addAction("Show its control", partial(self._session.reveal, self.name))
        menu.addAction("Remove all in this lane", partial(self._keyframes.clear, self.name))

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        """Add a keyframe on the curve, or show the control of one that is there."""
        if not event or event.button() != Qt.MouseButton.LeftButton:
            return
        if self._key_at(event.position()) or not self._is_on_track(event.position()):
            self._session.reveal(self.name)
        else:
            self._playhead.pause_at(self._axis.time_at(event.position().x()))
            self._keyframes.add(self.name)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:  # noqa: N802
        if not (event and (here := self._keyframes.here(self.name))):
            super().keyPressEvent(event)
        elif event.key() in DELETE_KEYS:
            self._keyframes.remove(here[0])
        elif event.key() in ARROWS:  # Left and Right come here only with Alt, as they are shortcuts
            size = LARGE_STEP if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
            frames, steps_down = (size * each for each in ARROWS[event.key()])
            value = here[0].value - steps_down * value_step(self.name)
            self._keyframes.move(here[0], self._playhead.index + frames, value, f"keyframe of {self.name}")
        else:
            super().keyPressEvent(event)

    def _take(self, original: Keyframe) -> Drag:
        """Time and value each stay until the pointer has clearly moved their way. Shift frees only one."""
        playhead, editor, key = self._playhead, self._session.editor, original
        offset = self._pressed_at.x() - self._axis.x_of(key.time)
        moves_time = moves_value = False
        self._held_scale = low, high = self._keyframes.scale(self.name)
        editor.begin_drag()

        def move(point: QPointF) -> None:
            nonlocal key, moves_time, moves_value
            modifiers, moved = QApplication.keyboardModifiers(), point - self._pressed_at
            moves_time |= self._has_moved(point)
            moves_value |= abs(moved.y()) > GRAB / 2
            if modifiers & Qt.KeyboardModifier.ShiftModifier:
                is_sideways = abs(moved.x()) > abs(moved.y())
                moves_time, moves_value = moves_time and is_sideways, moves_value and not is_sideways
            frame = index_at(playhead.frame_times, original.time)
            if moves_time:
                frame = playhead.nearest_frame(self._axis.time_at(point.x() - offset))
            rise = -moved.y() / self._travel() * (high - low) * moves_value
            share = FINE if modifiers & Qt.KeyboardModifier.ControlModifier else 1
            key = self._keyframes.move(key, frame, original.value + share * rise)

        def finish(keep: bool) -> None:
            self._held_scale = None
            editor.end_drag(cancel=not keep)
            playhead.seek((key if keep else original).time)

        return Drag(move, finish)

    def _travel(self) -> float:
        return self.track.height() - 2 * RADIUS

    def _y_of(self, value: Times) -> Times:
        """A drag may take values beyond the scale, and those stay at its edge."""
        low, high = self._held_scale or self._keyframes.scale(self.name)
        y: Times = RADIUS + np.clip((high - value) / (high - low), 0, 1) * self._travel()
        return y

    def _key_at(self, point: QPointF) -> Keyframe | None:
        """At any height, since the lane is low."""

        def distance(key: Keyframe) -> float:
            return abs(self._axis.x_of(key.time) - point.x())

        nearest = min(self._keyframes.of(self.name), key=distance, default=None)
        return nearest if nearest and distance(nearest) <= RADIUS else None

    def _paint_key(self, painter: QPainter, key: Keyframe, colour: str, radius: int) -> None:
        if self._axis.shows(key.time):
            rect = QRectF(-radius, -radius, 2 * radius, 2 * radius).translated(
                self.point_of(key).toPoint().toPointF()
            )
            icon("rhombus", colour).paint(painter, rect.toRect())

    def _show_if_keyed(self) -> None:
        self.show_if(bool(self._keyframes.of(self.name) and self._playhead.duration))
