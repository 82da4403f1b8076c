"""The viewer alone on the screen, with a slim bar to scrub by."""

from collections.abc import Callable

from PyQt6.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer
from PyQt6.QtGui import QCloseEvent, QKeyEvent, QResizeEvent
from PyQt6.QtWidgets import QWidget

from ...models.session import Session
from ..controls.inputs import Slider
from ..kit.builders import MARGIN, TIGHT, action_button, column, icon_button, label, row
from ..kit.menu_bar import Menus
from .viewer import Viewer

BAR_TIME = 2000  # milliseconds for which the bar stays during playback, after the mouse has stopped


class FullScreen(QWidget):
    """A window of its own that borrows the viewer from its `home`, and has all the menus' shortcuts."""

    def __init__(self, session: Session, menus: Menus, viewer: Viewer, home: QWidget) -> None:
        super().__init__()
        QWidget.setParent(self, home, Qt.WindowType.Window)
        self._session, self._menus, self._viewer, self._home = session, menus, viewer, home
        self._bar: _ScrubBar | None = None  # it needs the commands for playback, which come later
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._show_bar)
        self._column = column()
        self._column.setContentsMargins(0, 0, 0, 0)
        self.setLayout(self._column)
        self.setAccessibleName("Full screen viewer")
        session.events.subscribe(self._show_bar, "playhead")

    def toggle(self) -> None:
        if self.isVisible():
            self.leave()
        elif (window := self._home.window()) and (screen := window.screen()) and self._session.clip:
            self.addActions(self._menus.actions.values())
            self.setWindowTitle(window.windowTitle())
            self._bar = self._bar or _ScrubBar(self._session, self._menus, self.leave, self)
            self._viewer.clearFocus()  # or Qt would hand it on to a field
            self._column.addWidget(self._viewer)
            self._viewer.setContentsMargins(0, 0, 0, self._bar.sizeHint().height())
            QWidget.installEventFilter(self._viewer, self)
            self._bar.raise_()
            self.setGeometry(screen.geometry())  # with no window manager, nothing else would
            self.showFullScreen()
            self._show_bar()
            self._focus(self)

    def leave(self) -> None:
        if self._column.count() and (layout := self._home.layout()) is not None:
            self.hide()
            QWidget.removeEventFilter(self._viewer, self)
            self._viewer.setContentsMargins(0, 0, 0, 0)
            layout.addWidget(self._viewer)
            self._viewer.show()
            self._focus(self._home)

    def closeEvent(self, event: QCloseEvent | None) -> None:  # noqa: N802
        self.leave()

    def keyPressEvent(self, event: QKeyEvent | None) -> None:  # noqa: N802
        if event and event.key() == Qt.Key.Key_Escape:
            self.leave()

    def resizeEvent(self, event: QResizeEvent | None) -> None:  # noqa: N802
        if self._bar:
            height = self._bar.sizeHint().height()
            self._bar.setGeometry(0, self.height() - height, self.width(), height)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:  # noqa: N802
        if event and event.type() == QEvent.Type.MouseMove:
            self._timer.start(BAR_TIME)
            self._show_bar()
        return False

    def _focus(self, widget: QWidget) -> None:
        widget.activateWindow()
        self._viewer.setFocus()

    def _show_bar(self) -> None:
        if self._bar and self.isVisible():
            is_wanted = self._timer.isActive() or self._bar.underMouse() or not self._session.playhead.speed
            self._bar.setVisible(is_wanted)
            if is_wanted:
                self._bar.refresh()
            else:
                self._viewer.setCursor(Qt.CursorShape.BlankCursor)


class _ScrubBar(QWidget):
    def __init__(self, session: Session, menus: Menus, leave: Callable[[], object], parent: QWidget) -> None:
        super().__init__()
        QWidget.setParent(self, parent)
        self._session = session
        self._time, self._length = label(), label(role="muted")
        self._slider = slider = Slider(0, 0)
        slider.setAccessibleName("Position in the clip")
        playhead = session.playhead
        slider.sliderPressed.connect(playhead.pause)
        slider.sliderPressed.connect(lambda: playhead.set_scrubbing(True))
        slider.sliderReleased.connect(lambda: playhead.set_scrubbing(False))
        slider.valueChanged.connect(lambda index: playhead.seek(float(playhead.frame_times[index])))
        play = action_button(menus.actions["Play or pause"])
        back = icon_button("fullscreen-exit", "Leave full screen", leave, "Leave full screen (Esc)")
        for control in play, slider, back:
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # each has a key, and the viewer keeps the keys
        layout = row(play, self._time, slider, self._length, back)
        layout.setSpacing(MARGIN)
        layout.setContentsMargins(MARGIN, TIGHT, MARGIN, TIGHT)
        self.setLayout(layout)
        self.setAutoFillBackground(True)

    def refresh(self) -> None:
        playhead, timecode = self._session.playhead, self._session.timecode
        self._time.setText(timecode.format(playhead.time))
        self._length.setText(timecode.format(playhead.duration))
        self._time.setMinimumWidth(self._length.sizeHint().width() + TIGHT)
        if not self._slider.isSliderDown():
            with QSignalBlocker(self._slider):
                self._slider.setRange(0, len(playhead.frame_times) - 1)
                self._slider.setValue(playhead.index)
