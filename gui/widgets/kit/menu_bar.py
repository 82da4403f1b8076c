"""The menu bar, to which each part of the window adds its own commands."""

from collections.abc import Callable, Mapping

from PyQt6.QtGui import QAction, QActionGroup, QKeySequence
from PyQt6.QtWidgets import QMainWindow, QMenu

from ...models.session import Session
from .builders import tooltip
from .icons import icon as named_icon

TITLES = "&File", "&Edit", "&Clip", "&View", "&Playback", "&Help"
Command = Callable[[], object]


class Menus:
    """A window's menus and all their actions. `before` runs ahead of every command."""

    def __init__(self, window: QMainWindow, session: Session, before: Command) -> None:
        self.actions: dict[str, QAction] = {}  # by their texts, without any ellipsis
        self._session = session
        self._before = before
        self._conditions: dict[QAction, Callable[[], object]] = {}
        self.by_title = {title.replace("&", ""): QMenu(title, window) for title in TITLES}
        bar = window.menuBar()
        assert bar is not None
        for menu in self.by_title.values():
            bar.addMenu(menu)
        session.events.subscribe(self.enable_actions, "project", "selection", "queue", "tool", "notice")

    def section(self, title: str) -> "Section":
        """A new group of commands at the end of a menu, such as "View"."""
        self.by_title[title].addSeparator()
        return Section(self, self.by_title[title])

    def register(self, action: QAction, command: Command, enabled: Callable[[], object] | None) -> None:
        action.triggered.connect(lambda: self._before())
        action.triggered.connect(lambda: command())
        self.actions[action.text().rstrip("…")] = action
        self._conditions[action] = enabled or (lambda: self._session.clip)

    def enable_actions(self) -> None:
        for action, is_enabled in self._conditions.items():
            action.setEnabled(bool(is_enabled()))


class Section:
    """Adds actions to a menu. Each can be chosen while it is `enabled`: by default, while there is a clip."""

    def __init__(self, menus: Menus, menu: QMenu) -> None:
        self._menus = menus
        self.menu = menu

    def add(
        self,
        text: str,
        command: Command,
        shortcut: str | QKeySequence.StandardKey = "",
        icon: str = "",
        *,
        enabled: Callable[[], object] | None = None,
    ) -> QAction:
        action = QAction(text, self.menu)
        if isinstance(shortcut, str):
            action.setShortcut(QKeySequence(shortcut))
        else:
            action.setShortcuts(shortcut)
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(tooltip(text.rstrip("…") + f" ({keys})" * bool(keys)))
        if icon:
            action.setIcon(named_icon(icon))
        self.menu.addAction(action)
        self._menus.register(action, command, enabled)
        return action

    def toggle(
        self, text: str, on_toggle: Callable[[bool], object], shortcut: str = "", icon: str = ""
    ) -> QAction:
        action = self.add(text, lambda: None, shortcut, icon)
        action.setCheckable(True)
        action.setIconVisibleInMenu(False)  # it would hide the tick
        action.toggled.connect(on_toggle)
        return action

    def choices(self, commands: Mapping[str, Command], chosen: str) -> None:
        """Add an action for each text, of which one at a time is ticked."""
        group = QActionGroup(self.menu)
        for text, command in commands.items():
            action = self.add(text, command, enabled=always)
            group.addAction(action)
            action.setCheckable(True)
            action.setIconVisibleInMenu(False)
            action.setChecked(text == chosen)

    def submenu(self, title: str) -> "Section":
        menu = QMenu(title, self.menu)
        self.menu.addMenu(menu)
        return Section(self._menus, menu)


def always() -> bool:
    """For an action that needs no clip."""
    return True


def without_mnemonics(text: str) -> str:
    """A menu reads a lone ampersand as the mark of a shortcut."""
    return text.replace("&", "&&")
