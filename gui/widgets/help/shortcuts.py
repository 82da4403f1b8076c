"""The list of shortcuts, which is read from the menus."""

import re
from collections.abc import Iterator

from PyQt6.QtGui import QAction, QKeySequence
from PyQt6.QtWidgets import QLineEdit, QMenu, QTreeWidget, QTreeWidgetItem, QWidget

from ..kit.builders import column, container
from ..kit.menu_bar import Menus
from ..kit.sheet import Sheet
from ..viewer.keys import PICTURE_KEYS

# A system has many keys for its standard commands, most of which few keyboards have or few people know.
_RARE_KEYS = re.compile(r"F1[3-9]|Undo|Redo|New|Open|Save|Help|Copy|Paste|Find|.+\+(Backspace|Ins)")


class ShortcutList(Sheet):
    """Every command that has a key, by its menu."""

    def __init__(self, parent: QWidget, menus: Menus) -> None:
        tree = QTreeWidget()
        tree.setAccessibleName("Shortcuts")
        tree.setHeaderLabels(["Command", "Keys"])
        tree.setRootIsDecorated(False)
        tree.setItemsExpandable(False)
        self._groups: list[tuple[QTreeWidgetItem, list[QTreeWidgetItem]]] = []
        names = {action: name for name, action in menus.actions.items()}  # a text may say more, as Undo's
        listed = {
            title: [
                (re.sub("&(.)", r"\1", names.get(action, action.text())), keys)
                for action in _actions_in(menu)
                if (keys := _keys_of(action))
            ]
            for title, menu in menus.by_title.items()
        }
        for title, rows in (listed | {"In the picture": [*PICTURE_KEYS.items()]}).items():
            group = QTreeWidgetItem(tree, [title])
            font = group.font(0)
            font.setBold(True)
            group.setFont(0, font)
            self._groups.append((group, [QTreeWidgetItem(group, row) for row in rows]))
        tree.expandAll()
        tree.setColumnWidth(0, 42 * parent.fontMetrics().horizontalAdvance("0"))
        field = QLineEdit()
        field.setAccessibleName("Find a command or a key")
        field.setPlaceholderText("Find a command or a key")
        super().__init__(parent, "Shortcuts", container(column(field, tree)), size=(72, 42))
        field.textChanged.connect(self._filter)
        self._filter("")

    def _filter(self, text: str) -> None:
        for group, items in self._groups:
            for item in items:
                item.setHidden(text.casefold() not in f"{item.text(0)} {item.text(1)}".casefold())
            group.setHidden(all(item.isHidden() for item in items))


def _actions_in(menu: QMenu) -> Iterator[QAction]:
    for action in menu.actions():
        inner = action.menu()
        yield from [action] if inner is None else _actions_in(inner)


def _keys_of(action: QAction) -> str:
    keys = (each.toString(QKeySequence.SequenceFormat.NativeText) for each in action.shortcuts())
    return "  or  ".join(each for each in keys if not _RARE_KEYS.fullmatch(each))
