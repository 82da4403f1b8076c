"""A user who works a real window, off screen."""

import os
import shutil
import threading

import numpy as np
import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"

from PyQt6.QtCore import QObject, QPointF, QSize, Qt, pyqtSignal
from PyQt6.QtWidgets import QLineEdit, QSlider, QWidget

from stabilizer import Settings, analyze
from stabilizer.api.motion import motion_data
from stabilizer.gui.models.session import Session
from stabilizer.gui.widgets.window import Window
from stabilizer.pipeline.cache.entries import MotionEntry

TIMEOUT = 120_000  # milliseconds
LAPTOP = QSize(1280, 720)


class SessionUser:
    """Works the models with no window, which spares the second that it takes to build one."""

    def __init__(self, qtbot, session):
        self.bot, self.session = qtbot, session

    def wait(self, condition):
        self.bot.waitUntil(lambda: bool(condition()), timeout=TIMEOUT)

    def open(self, *paths):
        self.add(*paths)
        return self.frame()

    def add(self, *paths):
        """Open these, and wait only until the bin has them."""
        self._open(paths)
        self.wait(lambda: not self.session.bin.is_searching)

    def frame(self):
        """The viewer's frame, once that has caught up with the settings, the playhead and the view."""
        session = self.session

        def is_up_to_date():
            request = session.preview.frame and session.preview.frame.request
            summary = session.preview.plan_summary
            fresh = request and summary and request.plan is summary.plan
            fresh = fresh and session.preview.is_as_exported and session.preview.frame.is_exact
            return fresh and (request.time, request.view) == (
                session.playhead.time,
                session.preview.frames.view,
            )

        self.wait(lambda: is_up_to_date() or session.notices.has_error)
        assert is_up_to_date(), session.notices.current
        return session.preview.frame

    def exported(self):
        """The last export of the queue, once all have ended."""
        self.wait(lambda: not self.session.queue.unfinished)
        return self.session.queue.items[-1]

    def _open(self, paths):
        self.session.bin.add(paths)


class Mailbox(QObject):
    """Runs what other threads post on this one, as the window does."""

    posted = pyqtSignal(object)

    def __init__(self):
        super().__init__()
        self.is_open = True
        self.posted.connect(self._run, Qt.ConnectionType.QueuedConnection)

    def _run(self, call):
        if self.is_open:
            call()


class User(SessionUser):
    """Works a window as a person would, by the names that a screen reader gives."""

    def __init__(self, qtbot, folder, size):
        self.window = Window(folder)
        super().__init__(qtbot, self.window.session)
        if size:  # or else it has the one that it chooses or remembers
            self.window.setWindowState(Qt.WindowState.WindowNoState)
            self.window.resize(size)
        self.window.show()
        self.window.activateWindow()
        qtbot.waitUntil(self.window.isActiveWindow)

    def find(self, name, kinds=(QSlider, QWidget)):
        """A number's slider and its field share a name. The slider comes first."""
        widgets = (widget for kind in kinds for widget in self.window.findChildren(kind))
        found = [widget for widget in widgets if widget.accessibleName() == name and widget.isVisible()]
        assert found, f"nothing in view is named {name}"
        return found[0]

    def click(self, name):
        self.bot.mouseClick(self.find(name), Qt.MouseButton.LeftButton)

    def type(self, name, text):
        (line := self.find(name, (QLineEdit, QWidget))).clear()
        self.bot.keyClicks(line, text)
        self.press(Qt.Key.Key_Return, line)

    def press(self, key, widget=None):
        (widget := widget or self.window.viewer).setFocus()
        self.bot.keyClick(widget, key)

    def drag(self, widget, start, end):
        self.bot.mousePress(widget, Qt.MouseButton.LeftButton, pos=start)
        self.bot.mouseMove(widget, end)
        self.bot.mouseRelease(widget, Qt.MouseButton.LeftButton, pos=end)

    def drag_over_original(self, start, end):
        """Drag in the viewer, between two points in fractions of the original."""
        self.frame()
        rect = self.window.viewer.viewport.left.rect
        ends = (rect.topLeft() + QPointF(x * rect.width(), y * rect.height()) for x, y in (start, end))
        self.drag(self.window.viewer, *(each.toPoint() for each in ends))

    def draw(self, tool, start, end):
        self.tab("Subject")
        self.click(tool)
        self.drag_over_original(start, end)

    def pixels_of(self, colour):
        """How many of the viewer's pixels have a colour such as #ff0000."""
        self.frame()
        image = self.window.viewer.grab().toImage()
        pixels = np.frombuffer(image.bits().asstring(image.sizeInBytes()), np.uint32)
        return (pixels & 0xFFFFFF == int(colour[1:], 16)).sum()

    def choose(self, command):
        self.window.menus.actions[command].trigger()

    def tab(self, title):
        tabs = self.find("Panels")
        tabs.setCurrentIndex([tabs.tabText(i).replace("&", "") for i in range(tabs.count())].index(title))

    def _open(self, paths):
        self.window.commands.open(paths)


@pytest.fixture
def no_thread_left():
    before = set(threading.enumerate())
    yield
    assert set(threading.enumerate()) <= before, "a thread outlived its session"


@pytest.fixture
def session_user(qtbot, tmp_path, no_thread_left):
    (tmp_path / "state").mkdir(exist_ok=True)
    mailbox = Mailbox()
    session = Session(mailbox.posted.emit, tmp_path / "state/unsaved.stabilizer")
    yield SessionUser(qtbot, session)
    mailbox.is_open = False
    session.close()


@pytest.fixture
def new_user(qtbot, tmp_path, no_thread_left):
    """Makes users whose windows share a state folder."""
    users = []

    def new(size=LAPTOP):
        (tmp_path / "state").mkdir(exist_ok=True)
        users.append(User(qtbot, tmp_path / "state", size))
        return users[-1]

    yield new
    for each in users:
        each.window.shut_down()
        each.window.deleteLater()


@pytest.fixture
def user(new_user):
    return new_user()


@pytest.fixture
def with_cached_motion():
    """Puts a clip's motion in the cache, which spares the window a process, and returns the clip's path."""

    def cache(path, motion=None):
        MotionEntry(path, Settings()).save(motion_data(motion or analyze(path)))
        return path

    return cache


@pytest.fixture
def copy_of_shaky(clip, motion, with_cached_motion):
    """Copies the shaky clip to a path, where it needs no analysis, and returns that."""
    return lambda path: with_cached_motion(shutil.copy(clip, path), motion)


@pytest.fixture
def shaky(copy_of_shaky, tmp_path):
    """A copy of the shaky clip, with an awkward name, that needs no analysis."""
    return copy_of_shaky(tmp_path / "it's <b>shaky.mp4")
