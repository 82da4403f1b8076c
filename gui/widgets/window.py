"""The main window, which puts the models and the widgets together."""

from collections.abc import Sequence
from importlib import resources
from pathlib import Path

from PyQt6.QtCore import QSize, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QIcon, QKeyEvent
from PyQt6.QtWidgets import QApplication, QMainWindow, QStackedWidget

from ..models.session import Session
from .actions import add_first_actions, add_last_actions
from .audio_player import AudioPlayer
from .commands import Commands
from .drop import DropHint, dropped_paths
from .help.actions import add_help_actions
from .keyboard import Keyboard
from .kit.builders import column, container
from .kit.keys import ENTER_KEYS
from .kit.menu_bar import Menus, always
from .kit.preferences import Preferences
from .kit.sheet import fitting_screen
from .kit.theme import apply_theme
from .kit.waiting import wait_for
from .recovery import Recovery
from .status import StatusBar
from .viewer.viewer import Viewer
from .welcome import WelcomePage
from .workspace import Workspace

PLAYBACK_INTERVAL = 5  # milliseconds
FIRST_SIZE = QSize(2200, 1280)  # where the screen has room for it
ROOMY_SIZE = QSize(1280, 720)  # if the screen has less room, the window is maximized at first


class Window(QMainWindow):
    """The application's window. It owns a Session, drives playback, and handles drops, keys and closing.

    `state_folder` keeps the preferences and the recovery files.
    """

    posted = pyqtSignal(object, arguments=["call"])  # from any thread, a function to run on the window's

    def __init__(self, state_folder: Path) -> None:
        super().__init__()
        self._closed = False
        self.preferences = preferences = Preferences(state_folder / "window.ini", self)
        self.recovery = Recovery(state_folder)
        self.posted.connect(self._run_posted, Qt.ConnectionType.QueuedConnection)
        self.session = session = Session(self.posted.emit, self.recovery.file, wait_for)
        session.devices.choice = preferences.device
        self._apply_theme()
        if hints := QApplication.styleHints():
            hints.colorSchemeChanged.connect(self._apply_theme)
        self.setWindowIcon(QIcon(str(resources.files("stabilizer.gui") / "icon.svg")))
        self.setAcceptDrops(True)

        self.viewer = Viewer(session)
        self.keyboard = Keyboard(self, self.viewer)
        self.commands = commands = Commands(session, preferences, self.recovery, self)
        self._audio_player = AudioPlayer(session)
        self.menus = menus = Menus(self, session, self.keyboard.finish_typing)
        add_first_actions(menus, session, commands, preferences)
        self.workspace = Workspace(session, menus, preferences, self.viewer, self._audio_player.set_muted)
        panes = self.workspace.layout_commands
        panes.add("Next pane", lambda: self._go_to_pane(forwards=True), "F6", enabled=always)
        panes.add("Previous pane", lambda: self._go_to_pane(forwards=False), "Shift+F6", enabled=always)
        add_last_actions(menus, session, commands, preferences, self.close)
        add_help_actions(menus, self, session.notices)
        self.status = StatusBar(session, menus)
        self.welcome = WelcomePage(commands, preferences, self.windowIcon())
        self._lay_out()
        self._drop_hint = DropHint(self)

        self._playback_timer = QTimer(self)
        self._playback_timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._playback_timer.timeout.connect(session.playhead.tick)
        self._playback_timer.timeout.connect(self._audio_player.feed)
        session.events.subscribe(self._run_timer_while_playing, "playhead")
        session.events.subscribe(self._show_page, "project")
        session.events.subscribe(self._show_title, "project")
        session.events.subscribe(self.recovery.lock.unlock, "closing")
        session.load(None)
        session.devices.discover()

    def start(self, paths: Sequence[Path] = ()) -> None:
        """Open these clips or this project, with any unsaved work on them. With none, any unsaved work."""
        self.commands.open(self.recovery.recover(self.session, [path.absolute() for path in paths]))

    def shut_down(self, *, keep_unsaved: bool = False) -> None:
        """Stop all work, and ask nothing. Unsaved changes that are kept come back at the next start."""
        if self._closed:
            return
        self.keyboard.finish_typing()
        self._closed = True
        self.preferences.geometry = self.saveGeometry()
        self.preferences.flush()
        self.hide()
        self._playback_timer.stop()
        self._audio_player.close()
        self.session.close(keep_unsaved=keep_unsaved)

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:  # noqa: N802
        if event and (paths := dropped_paths(event)):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, a file manager deletes the files
            event.accept()
            page = self.workspace if self.session.clip else self.welcome
            self._drop_hint.announce(paths, page, self.workspace.bin)

    def dragLeaveEvent(self, event: QDragLeaveEvent | None) -> None:  # noqa: N802
        self._drop_hint.hide()

    def dropEvent(self, event: QDropEvent | None) -> None:  # noqa: N802
        self._drop_hint.hide()
        if event:
            event.setDropAction(Qt.DropAction.CopyAction)
            self.commands.open(dropped_paths(event))

    def focusNextPrevChild(self, next: bool) -> bool:  # noqa: N802
        return not self._closed and self.keyboard.tab(forwards=next)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:  # noqa: N802
        """Handle Escape and Enter, where no control wanted them."""
        key = event and event.key()
        if key in ENTER_KEYS:
            self.keyboard.enter()
        elif key != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif not self.keyboard.escape():
            self.session.tools.take(None)

    def closeEvent(self, event: QCloseEvent | None) -> None:  # noqa: N802
        if self._closed:
            return
        self.keyboard.finish_typing()
        if event and not self.commands.may_close():
            event.ignore()
        else:
            self.shut_down()

    def _lay_out(self) -> None:
        self._pages = QStackedWidget()  # in a column, painting the hidden one would make the window hold both
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self.workspace)
        layout = column(self._pages, self.status)
        layout.setSpacing(0)
        self.setCentralWidget(container(layout))
        size, screen = fitting_screen(self, FIRST_SIZE), self.screen()
        is_small = size.expandedTo(ROOMY_SIZE) != size
        self.resize(size)
        is_restored = self.restoreGeometry(self.preferences.geometry)
        if screen and is_small and (self.isMaximized() or not is_restored):
            self.setWindowState(Qt.WindowState.WindowNoState)
            self.setGeometry(screen.availableGeometry())  # where no window manager does the maximizing
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def _apply_theme(self) -> None:
        apply_theme(self.preferences.theme)

    def _go_to_pane(self, forwards: bool) -> None:
        self.keyboard.next_pane([self.welcome, *self.workspace.areas, self.status], forwards)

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
            self._pages.setCurrentWidget(self.welcome)
        elif self._pages.currentWidget() is not self.workspace:
            self._pages.setCurrentWidget(self.workspace)
            self.viewer.setFocus()

    def _show_title(self) -> None:
        project, clip = self.session.project, self.session.clip
        path = project.path or (clip and clip.source)
        name = path.name.replace("[*]", "[*][*]") if path else ""  # Qt reads one alone as a placeholder
        star = "*" if project.unsaved else ""
        self.setWindowTitle(f"{name}{star} - Stabilizer" if name else "Stabilizer")
