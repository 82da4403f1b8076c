"""The window's own commands in the menus: the project, undo, the theme and the device."""

from functools import partial
from pathlib import Path

from PyQt6.QtGui import QKeySequence
from PyQt6.QtWidgets import QMenu

from ..models.editors.edit_names import describe_edit
from ..models.session import Session
from .commands import Commands
from .kit.builders import tooltip
from .kit.menu_bar import Command, Menus, Section, always, without_mnemonics
from .kit.preferences import Preferences
from .kit.theme import THEMES

StandardKey, NativeText = QKeySequence.StandardKey, QKeySequence.SequenceFormat.NativeText


def add_first_actions(menus: Menus, session: Session, commands: Commands, preferences: Preferences) -> None:
    """Those that come before the other parts' in their menus."""
    opening = menus.section("File")
    opening.add("New project", commands.new_project, StandardKey.New)
    opening.add("Open…", commands.browse, StandardKey.Open, "folder-open-outline", enabled=always)
    recent = opening.submenu("Open recent").menu
    recent.aboutToShow.connect(lambda: _fill_recent_menu(recent, commands, preferences))
    opening.menu.aboutToShow.connect(lambda: recent.setEnabled(bool(preferences.recent_files)))
    opening.add("Open the sample clip", commands.open_sample, enabled=always)
    opening.add("Recover unsaved work", commands.recover, enabled=commands.can_recover)
    saving = menus.section("File")
    saving.add("Save project", commands.save, StandardKey.Save, "content-save-outline")
    saving.add("Save project as…", commands.save_as, "Ctrl+Shift+S")
    _add_history_actions(menus.section("Edit"), session)


def add_last_actions(
    menus: Menus, session: Session, commands: Commands, preferences: Preferences, quit: Command
) -> None:
    """Those that come after them."""
    menus.section("File").add("Quit", quit, "Ctrl+Q", enabled=always)
    themes = {name: partial(commands.choose_theme, name) for name in THEMES}
    menus.section("View").submenu("Theme").choices(themes, preferences.theme)
    devices = menus.section("Edit").submenu("Device")
    session.events.subscribe(lambda: _fill_device_menu(devices, session, commands), "devices")


def _add_history_actions(section: Section, session: Session) -> None:
    editor = session.editor
    undo = section.add(
        "Undo", editor.undo, StandardKey.Undo, "undo", enabled=lambda: editor.project.undo_stack
    )
    redo = section.add(
        "Redo", editor.redo, StandardKey.Redo, "redo", enabled=lambda: editor.project.redo_stack
    )

    def say_what_they_do() -> None:
        clips, earlier, later = editor.project.clips, editor.project.undo_stack, editor.project.redo_stack
        for action, text in (
            (undo, f"Undo {describe_edit(earlier[-1], clips)}" if earlier else "Undo"),
            (redo, f"Redo {describe_edit(clips, later[-1])}" if later else "Redo"),
        ):
            action.setText(without_mnemonics(text))
            action.setToolTip(tooltip(f"{text} ({action.shortcut().toString(NativeText)})"))

    session.events.subscribe(say_what_they_do, "project")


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
