"""The commands that export."""

from PyQt6.QtWidgets import QApplication, QWidget

from ...models.session import Session
from ..kit.builders import button
from ..kit.menu_bar import Menus
from ..kit.theme import PRIMARY_BUTTON_STYLE


def add_export_actions(menus: Menus, session: Session) -> None:
    def copy_command_line() -> None:
        if clipboard := QApplication.clipboard():
            command = session.exports.command_line()
            clipboard.setText(command)
            session.notices.show_info(f"Copied: {command}")

    add = menus.section("File").add
    add("Export", lambda: session.exports.export(session.bin.selected), "Ctrl+E", "export-variant")
    add("Export all", session.exports.export_all, "Ctrl+Shift+E")
    add("Copy as command", copy_command_line, "Ctrl+Shift+C", "console")


def export_button(menus: Menus, session: Session) -> QWidget:
    """The header's button."""
    widget = button(
        "Export", menus.actions["Export"].trigger, "Write the steadied clip. The Export tab has the choices."
    )
    widget.setStyleSheet(PRIMARY_BUTTON_STYLE)
    return widget
