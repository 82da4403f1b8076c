"""The main window, which puts the models and the widgets together."""

import secrets
from importlib import resources
from pathlib import Path

from PyQt6.QtCore import QEvent, QLockFile, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QKeyEvent
from PyQt6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QMainWindow,
    QSlider,
    QStackedWidget,
    QTabBar,
)

from stabilizer.core.sources import PROJECT_SUFFIX

from ..models.session import Session
from .audio_player import AudioPlayer
from .commands import Commands
from .kit.builders import column, container
from .kit.menu_bar import Menus
from .kit.preferences import Preferences
from .kit.theme import apply_theme
from .menus import add_first_actions, add_last_actions
from .status import NoticeBanner
from .viewer.viewer import Viewer
from .workspace import Workspace, welcome_page

PLAYBACK_INTERVAL = 5  # milliseconds
_NAVIGATION_KEYS = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Home, Qt.Key.Key_End)


class Window(QMainWindow):
    """The application's window. It owns a Session, drives playback, and handles drops, keys and closing.

    `state_folder` keeps the preferences and the recovery files.
    """

    posted = pyqtSignal(object, arguments=["call"])  # from any thread, a function to run on the window's

    def __init__(self, state_folder: Path) -> None:
        super().__init__()
        self._state_folder = state_folder
        self._closed = False
        self.preferences = Preferences(state_folder / "window.ini", self)
        recovery_file = state_folder / f"unsaved-{secrets.token_hex(8)}{PROJECT_SUFFIX}"
        self.recovery_lock = _lock_for(recovery_file)  # shows other windows that this one is alive
        self.recovery_lock.tryLock(0)
        self.posted.connect(self._run_posted, Qt.ConnectionType.QueuedConnection)
        self.session = session = Session(self.posted.emit, recovery_file)
        session.devices.choice = self.preferences.device
        self._apply_theme()
        if hints := QApplication.styleHints():
            hints.colorSchemeChanged.connect(self._apply_theme)
        self.setWindowIcon(QIcon(str(resources.files("stabilizer.gui") / "icon.svg")))
        self.setAcceptDrops(True)

        self.viewer = Viewer(session)
        self.commands = Commands(session, self.preferences, self, self.viewer)
        self._audio_player = AudioPlayer(session)
        self.menus = Menus(self, session, self.commands.finish_typing)
        add_first_actions(self.menus, session, self.commands, self.preferences)
        self.workspace = Workspace(session, self.menus, self.viewer, self._audio_player.set_muted)
        add_last_actions(self.menus, session, self.commands, self.preferences, self.close)
        self.banner = NoticeBanner(session, self.menus)
        self._pages = QStackedWidget()
        self._lay_out()

        self._playback_timer = QTimer(self)
        self._playback_timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._playback_timer.timeout.connect(session.playhead.tick)
        self._playback_timer.timeout.connect(self._audio_player.feed)
        session.events.subscribe(self._run_timer_while_playing, "playhead")
        session.events.subscribe(self._show_page, "project")
        session.events.subscribe(self._show_title, "project")
        session.load(None)
        session.devices.discover()

    def recover(self) -> None:
        """Take over the unsaved work of a window that did not close, if there is any."""
        for path in self._state_folder.glob(f"unsaved-*{PROJECT_SUFFIX}"):
            if (lock := _lock_for(path)).tryLock(0):
                self.session.recover(path)
                lock.unlock()
                return

    def shut_down(self, *, keep_unsaved: bool = False) -> None:
        """Stop all work, and ask nothing. Unsaved changes that are kept come back at the next start."""
        if self._closed:
            return
        self.commands.finish_typing()
        self._closed = True
        self.preferences.geometry = self.saveGeometry()
        self.preferences.flush()
        self.hide()
        self._playback_timer.stop()
        self._audio_player.close()
        self.session.close(keep_unsaved=keep_unsaved)
        self.recovery_lock.unlock()

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:  # noqa: N802
        if event and _dropped_paths(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent | None) -> None:  # noqa: N802
        if event:
            self.commands.open(_dropped_paths(event))

    def event(self, event: QEvent | None) -> bool:
        """Let the control that has the focus keep the keys that work it, although they are shortcuts."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            focus, key = self.focusWidget(), event.key()
            navigates = key in _NAVIGATION_KEYS and isinstance(focus, QSlider | QTabBar)
            presses = key == Qt.Key.Key_Space and isinstance(focus, QAbstractButton | QAbstractItemView)
            if navigates or presses:
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:  # noqa: N802
        """Handle Escape and Enter, where no control wanted them."""
        focus = self.focusWidget()
        key = event and event.key()
        if key == Qt.Key.Key_Escape:
            self.session.tools.take(None)
            self.viewer.setFocus()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and isinstance(focus, QAbstractButton):
            focus.click()
        else:
            super().keyPressEvent(event)

    def closeEvent(self, event: QCloseEvent | None) -> None:  # noqa: N802
        if self._closed:
            return
        self.commands.finish_typing()
        if event and not self.commands.may_close():
            event.ignore()
        else:
            self.shut_down()

    def _lay_out(self) -> None:
        self._pages.addWidget(welcome_page(self.commands, self.windowIcon()))
        self._pages.addWidget(self.workspace)
        layout = column(self._pages, self.banner)
        layout.setStretch(0, 1)
        self.setCentralWidget(container(layout, 8))
        for button in self.findChildren(QAbstractButton):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # or space would press the one last clicked
            button.pressed.connect(self.commands.finish_typing)
        self.resize(1240, 680)
        if geometry := self.preferences.geometry:
            self.restoreGeometry(geometry)

    def _apply_theme(self) -> None:
        apply_theme(self.preferences.theme)

    def _run_posted(self, call: object) -> None:
        if callable(call) and not self._closed:
            call()

    def _run_timer_while_playing(self) -> None:
        if not self.session.playhead.speed:
            self._playback_timer.stop()
        elif not self._playback_timer.isActive():
            self._playback_timer.start(PLAYBACK_INTERVAL)

    def _show_page(self) -> None:
        if not self.session.clip:
            self._pages.setCurrentIndex(0)
        elif self._pages.currentWidget() is not self.workspace:
            self._pages.setCurrentWidget(self.workspace)
            self.viewer.setFocus()

    def _show_title(self) -> None:
        project, clip = self.session.project, self.session.clip
        path = project.path or (clip and clip.source)
        name = path.name.replace("[*]", "[*][*]") if path else ""  # Qt reads one alone as a placeholder
        star = "*" if project.unsaved else ""
        self.setWindowTitle(f"{name}{star} - Stabilizer" if name else "Stabilizer")


def _lock_for(recovery_file: Path) -> QLockFile:
    lock = QLockFile(str(recovery_file.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # only the death of its process makes it stale
    return lock


def _dropped_paths(event: QDropEvent) -> list[Path]:
    data = event.mimeData()
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()] if data else []
