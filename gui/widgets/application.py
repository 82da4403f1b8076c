"""Setting up Qt, and running its event loop."""

import gc
import logging
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from types import TracebackType

from platformdirs import user_state_path
from PyQt6.QtCore import QTimer
from PyQt6.QtWidgets import QApplication

from stabilizer.core.errors import error_message
from stabilizer.process import INTERRUPTED, exit_within, handle_interrupts

from .window import Window

# Seconds that the window's thread waits for a busy background thread, at each of Qt's many calls into Python.
SWITCH_INTERVAL = 0.0002
FIRST_PAINT = 100  # milliseconds, by when the window itself has been painted
CLOSING_TIME = 2.0  # seconds after which the program ends, whatever hangs. Its workers then end by themselves
SIGNAL_INTERVAL = 200  # milliseconds. Python's signal handlers cannot run while Qt waits.


def configured_application() -> QApplication:
    """The process's QApplication, made if there is none, with the window's name and style."""
    existing: object = QApplication.instance()
    application = existing if isinstance(existing, QApplication) else QApplication(["stabilizer"])
    application.setApplicationName("Stabilizer")
    application.setStyle("Fusion")  # the only style that follows a palette on every system
    sys.setswitchinterval(SWITCH_INTERVAL)
    return application


def bring_up(window: Window) -> None:
    """Show the process's one window, and get ready for its first clip."""
    window.show()
    window.session.analyses.warm_up()
    QTimer.singleShot(FIRST_PAINT, lambda: window.workspace.grab())  # its first paint takes the longest
    gc.freeze()  # or each full collection would stall the window, to go through all that has been loaded


def run(paths: Sequence[Path]) -> int:
    """Show a window on these clips or this project until it closes or a signal comes. Returns the status."""
    application = configured_application()
    state_folder = user_state_path("stabilizer")
    with suppress(OSError):  # the window says so when it cannot keep unsaved work
        state_folder.mkdir(parents=True, exist_ok=True)
    signals: list[object] = []
    handle_interrupts(lambda number, _: signals.append(number))
    window = Window(state_folder)

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        logging.getLogger(__name__).error("a command failed", exc_info=(kind, error, trace))
        window.session.notices.show_error(error_message(error))

    sys.excepthook = report  # without a hook, PyQt aborts the process
    signal_timer = QTimer(window)
    signal_timer.timeout.connect(lambda: application.exit(INTERRUPTED) if signals else None)
    signal_timer.start(SIGNAL_INTERVAL)
    window.session.events.subscribe(lambda: exit_within(CLOSING_TIME, INTERRUPTED * bool(signals)), "closing")
    bring_up(window)
    window.start(paths)
    status = application.exec()
    window.shut_down(keep_unsaved=True)  # unless the user has closed it
    return status
