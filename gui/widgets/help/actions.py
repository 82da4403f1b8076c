"""The Help menu's commands."""

from collections.abc import Callable

from PyQt6.QtCore import PYQT_VERSION_STR, Qt, qVersion
from PyQt6.QtWidgets import QWidget

from stabilizer import __version__

from ...models.notices import NoticeBoard
from ..kit.builders import GAP, column, container, label, row
from ..kit.menu_bar import Menus, always
from ..kit.sheet import Sheet
from ..messages import MessageList
from .shortcuts import ShortcutList

ABOUT = (
    "Steadies video from its picture, and from any gyro data that the camera kept. There is nothing to "
    "calibrate, and your originals are never changed."
)
CREDITS = (
    "Its code is under the MIT licence. The window runs on Qt {qt}, through PyQt {pyqt}, which is under the "
    "GPL 3. The icons are Material Design Icons, under the Apache licence 2.0. The sample clip is made from "
    "a photograph by Aitzol Berasategi, under CC BY 4.0."
)


def add_help_actions(menus: Menus, window: QWidget, notices: NoticeBoard) -> None:
    def show(make: Callable[[], Sheet]) -> None:
        """Each sheet is open only once."""
        sheet = make()
        for other in window.findChildren(Sheet):
            if other is not sheet and other.windowTitle() == sheet.windowTitle():
                other.close()
        sheet.show()
        sheet.activateWindow()

    add = menus.section("Help").add
    add("Guide", lambda: show(lambda: _guide(window)), "F1", "book-open-outline", enabled=always)
    shortcuts, messages = (lambda: ShortcutList(window, menus)), (lambda: MessageList(window, notices))
    add("Shortcuts", lambda: show(shortcuts), "Ctrl+/", "keyboard-outline", enabled=always)
    add("Messages", lambda: show(messages), icon="message-text-outline", enabled=always)
    menus.section("Help").add("About", lambda: show(lambda: _about(window)), enabled=always)


def _guide(window: QWidget) -> Sheet:
    from .guide import Guide  # its parser would slow the window's start

    return window.findChild(Guide) or Guide(window)


def _about(window: QWidget) -> Sheet:
    logo = label()
    logo.setPixmap(window.windowIcon().pixmap(64))
    logo.setAlignment(Qt.AlignmentFlag.AlignTop)
    credits = label(CREDITS.format(qt=qVersion(), pyqt=PYQT_VERSION_STR), wrap=True, role="muted")
    credits.setMinimumWidth(50 * window.fontMetrics().horizontalAdvance("0"))
    layout = row(
        logo, column(label(f"Stabilizer {__version__}", bold=True), label(ABOUT, wrap=True), credits)
    )
    layout.setSpacing(GAP)
    return Sheet(window, "About Stabilizer", container(layout, GAP))
