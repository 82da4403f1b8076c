"""Waiting for a file without holding the window's thread."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from PyQt6.QtCore import QEventLoop, QMetaObject, Qt
from PyQt6.QtWidgets import QApplication

T = TypeVar("T")


def wait_for(work: Callable[[], T]) -> T:
    """Do work on another thread, and return its result or raise its error.

    The window draws and plays meanwhile. Clicks and keys wait, so that none acts on what is about to change.
    """
    loop = QEventLoop()
    QApplication.setOverrideCursor(Qt.CursorShape.BusyCursor)
    with ThreadPoolExecutor(1, "gui-wait") as pool:
        future = pool.submit(work)
        future.add_done_callback(
            lambda _: QMetaObject.invokeMethod(loop, "quit", Qt.ConnectionType.QueuedConnection)
        )
        loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    QApplication.restoreOverrideCursor()
    return future.result()
