"""The window's own commands in the menus: the project, undo, the theme, the device and help."""

from functools import partial
from pathlib import Path

from PyQt6.QtGui import QKeySequence
from PyQt6.QtWidgets import QMenu

from ..models.session import Session
from .commands import Commands
from .kit.menu_bar import Command, Menus, Section, always, without_mnemonics
from .kit.preferences import Preferences
from .kit.theme import THEMES

StandardKey = QKeySequence.StandardKey


def add_first_actions(menus: Menus, session: Session, commands: Commands, preferences: Preferences) -> None:
    """Those that come before the other parts' in their menus."""
    opening = menus.section("File")
    opening.add("New project", commands.new_project, StandardKey.New)
    opening.add("Open…", commands.browse, StandardKey.Open, "folder-open-outline", enabled=always)
    recent = opening.submenu("Open recent").menu
    recent.aboutToShow.connect(lambda: _fill_recent_menu(recent, commands, preferences))
    opening.menu.aboutToShow.connect(lambda: recent.setEnabled(bool(preferences.recent_files)))
    opening.add("Open the sample clip", commands.open_sample, enabled=always)
    saving = menus.section("File")
    saving.add("Save project", commands.save, StandardKey.Save, "content-save-outline")
    saving.add("Save project as…", commands.save_as, "Ctrl+Shift+S")
    history = menus.section("Edit")
    history.add(
        "Undo", session.editor.undo, StandardKey.Undo, "undo", enabled=lambda: session.project.undo_stack
    )
    history.add(
        "Redo", session.editor.redo, StandardKey.Redo, "redo", enabled=lambda: session.project.redo_stack
    )


def add_last_actions(
    menus: Menus, session: Session, commands: Commands, preferences: Preferences, quit: Command
) -> None:
    """Those that come after them."""
    menus.section("File").add("Quit", quit, "Ctrl+Q", enabled=always)
    themes = {name: partial(commands.choose_theme, name) for name in THEMES}
    menus.section("View").submenu("Theme").choices(themes, preferences.theme)
    devices = menus.section("Edit").submenu("Device")
    session.events.subscribe(lambda: _fill_device_menu(devices, session, commands), "devices")
    menus.section("Help").add("About", commands.show_about, enabled=always)


def _fill_recent_menu(menu: QMenu, commands: Commands, preferences: Preferences) -> None:
    menu.clear()
    for name in preferences.recent_files:
        menu.addAction(without_mnemonics(name), partial(commands.open, [Path(name)]))


def _fill_device_menu(section: Section, session: Session, commands: Commands) -> None:
    devices = session.devices
    texts: dict[str | None, str] = {None: "Automatic"}
    for choice, name in devices.names.items():
        texts[choice] = without_mnemonics(f"{choice}: {name}" if choice.isdecimal() else name)
    if devices.choice not in texts:  # it was there at the last run
        commands.choose_device(None)
    choices = {text: partial(commands.choose_device, choice) for choice, text in texts.items()}
    section.choices(choices, texts[devices.choice])
