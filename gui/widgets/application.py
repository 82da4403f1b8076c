"""Setting up Qt, and running its event loop."""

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
from stabilizer.process import INTERRUPTED, handle_interrupts

from .window import Window

SWITCH_INTERVAL = 0.001  # seconds that the window's thread waits, at each call, for a busy background thread
SIGNAL_INTERVAL = 200  # milliseconds. Python's signal handlers cannot run while Qt waits.


def configured_application() -> QApplication:
    """The process's QApplication, made if there is none, with the window's name and style."""
    existing: object = QApplication.instance()
    application = existing if isinstance(existing, QApplication) else QApplication(["stabilizer"])
    application.setApplicationName("Stabilizer")
    application.setStyle("Fusion")  # the only style that follows a palette on every system
    sys.setswitchinterval(SWITCH_INTERVAL)
    return application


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
    window.show()
    window.start(paths)
    status = application.exec()
    window.shut_down(keep_unsaved=True)  # unless the user has closed it
    return status
