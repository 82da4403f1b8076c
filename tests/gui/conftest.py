import os
import shutil
import threading

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QWidget

from stabilizer import Settings
from stabilizer.batch.cache import Cache
from stabilizer.gui.widgets.window import Window

PATIENCE = 120_000  # milliseconds


class User:
    """Works a window as a person would, by the names that a screen reader gives."""

    def __init__(self, qtbot, folder):
        self.bot, self.window = qtbot, Window(folder)
        self.session = self.window.session
        self.window.show()
        self.window.activateWindow()
        qtbot.waitUntil(self.window.isActiveWindow)

    def find(self, name):
        found = [w for w in self.window.findChildren(QWidget) if w.accessibleName() == name and w.isVisible()]
        assert found, f"nothing in view is named {name}"
        return found[0]

    def click(self, name):
        self.bot.mouseClick(self.find(name), Qt.MouseButton.LeftButton)

    def type(self, name, text):
        (line := self.find(name)).clear()
        self.bot.keyClicks(line, text)
        self.press(Qt.Key.Key_Return, line)

    def press(self, key, widget=None):
        (widget := widget or self.window.viewer).setFocus()
        self.bot.keyClick(widget, key)

    def drag(self, widget, start, end):
        self.bot.mousePress(widget, Qt.MouseButton.LeftButton, pos=start)
        self.bot.mouseMove(widget, end)
        self.bot.mouseRelease(widget, Qt.MouseButton.LeftButton, pos=end)

    def choose(self, command):
        self.window.menus.actions[command].trigger()

    def tab(self, title):
        tabs = self.find("Panels")
        tabs.setCurrentIndex([tabs.tabText(i).replace("&", "") for i in range(tabs.count())].index(title))

    def wait(self, condition):
        self.bot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def open(self, *paths):
        self.window.open(paths)
        return self.picture()

    def picture(self):
        """Once the viewer has caught up."""
        session = self.session

        def current():
            request = session.picture and session.picture.request
            fresh = request and request.plan and request.plan.settings == session.entry.settings
            return fresh and (request.time, request.wish) == (session.playhead.time, session.wish)

        self.wait(lambda: current() or (session.message and session.message.bad))
        assert current(), session.message
        return session.picture

    def exported(self):
        self.wait(lambda: not self.session.queue.unfinished)
        return self.session.queue.items[-1]


@pytest.fixture
def new_user(qtbot, tmp_path):
    users = []

    def new():
        (tmp_path / "state").mkdir(exist_ok=True)
        users.append(User(qtbot, tmp_path / "state"))
        return users[-1]

    before = set(threading.enumerate())
    yield new
    for each in users:
        each.window.shut_down()
        each.window.deleteLater()
    assert set(threading.enumerate()) <= before, "a thread outlived its window"


@pytest.fixture
def user(new_user):
    return new_user()


@pytest.fixture
def shaky(clip, motion, tmp_path):
    """A clip whose analysis is in the cache, which spares each test a process."""
    path = shutil.copy(clip, tmp_path / "it's <b>shaky.mp4")
    Cache().motion_keeper(path, Settings())(motion)
    return path
