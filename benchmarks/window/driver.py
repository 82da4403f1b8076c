"""Working a window, and timing it."""

import time

from PyQt6.QtCore import QEventLoop, Qt, QTimer
from PyQt6.QtWidgets import QWidget

POLL_INTERVAL = 5  # milliseconds
START_SECONDS = 0.5  # from the window showing until the first drop, which is quicker than any person


class Driver:
    """Acts on a window, and runs its event loop until the result shows."""

    def __init__(self, window):
        self.window, self.session = window, window.session
        self._stall = 0.0
        self.pause(START_SECONDS)
        self.take_stall()

    def find(self, name):
        return next(each for each in self.window.findChildren(QWidget) if each.accessibleName() == name)

    def choose(self, command):
        self.window.menus.actions[command].trigger()

    def until(self, condition, act=lambda: None):
        """The seconds from the act until the condition holds, and the window has been painted."""
        loop, timer, notices = QEventLoop(), QTimer(), self.session.notices
        began = polled_at = time.perf_counter()
        has_held = False

        def poll():
            nonlocal polled_at, has_held
            now = time.perf_counter()
            self._stall, polled_at = max(self._stall, now - polled_at), now
            if has_held or notices.has_error:
                loop.quit()
            has_held = has_held or (loop.isRunning() and bool(condition()))

        timer.setTimerType(Qt.TimerType.PreciseTimer)
        timer.timeout.connect(poll)
        timer.start(POLL_INTERVAL)  # first, since saving and loading keep the window answering
        act()
        loop.exec()
        timer.stop()
        if notices.has_error:
            raise SystemExit(notices.current.text)
        return polled_at - began

    def pause(self, seconds, act=lambda: None):
        end = time.perf_counter() + seconds
        return self.until(lambda: time.perf_counter() > end, act)

    def take_stall(self):
        """The longest time for which the window did not answer, since this was last asked."""
        stall, self._stall = self._stall, 0.0
        return stall
