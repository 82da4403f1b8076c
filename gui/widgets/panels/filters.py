"""The Filters tab."""

from functools import partial

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtWidgets import QListWidgetItem, QMenu, QPushButton, QWidget

from stabilizer.filters import Filter
from stabilizer.filters.base import spec_of
from stabilizer.filters.catalogue import FILTERS
from stabilizer.filters.values import File

from ...models.editors.filters import CHAINS, ChainEditor
from ...models.session import Session
from ...models.wording.filters import FILTER_WORDS, option_words
from ...models.wording.settings import SETTING_WORDS
from ..controls.form import Control
from ..controls.group import Group
from ..controls.labels import hint
from ..controls.value import ValueControl
from ..kit import dialogs
from ..kit.builders import STRETCH, bind_delete_key, column, container, icon_button, list_items, row, tooltip
from ..kit.dialogs import FileKind
from ..kit.icons import icon
from .moments import ItemList
from .panel import Panel


class FiltersPanel(Panel):
    """The filters after stabilizing, and those before."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._lay_out(
            *(
                Group(SETTING_WORDS[chain].title, ChainControl(session, chain), expanded=chain == CHAINS[0])
                for chain in CHAINS
            )
        )


class ChainControl(Control):
    """One of the current clip's filter chains as a list, over the options of the selected filter."""

    def __init__(self, session: Session, chain: str) -> None:
        super().__init__(chain)
        self._chain = editor = ChainEditor(session.editor, chain)
        self._list = ItemList(
            "Filters", 6, f"{SETTING_WORDS[chain].help} Sharpen, reduce noise, grade or add a logo."
        )
        self._up = icon_button("arrow-up", "Move the filter up", partial(self._move, -1))
        self._down = icon_button("arrow-down", "Move the filter down", partial(self._move, 1))
        self._remove = icon_button("delete-outline", "Remove filter", lambda: editor.remove(self._row))
        bind_delete_key(self._list, self._remove)
        self._options = QWidget()
        self._options_class: type | None = None  # of the filter that the controls were made for
        self._option_controls: dict[str, ValueControl] = {}
        buttons = row(self._build_add_button(), STRETCH, self._up, self._down, self._remove)
        self._layout = column(self._list, buttons, self._options)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(self._layout)
        self._list.currentRowChanged.connect(self._refresh)
        self._list.itemChanged.connect(self._on_ticked)
        session.events.subscribe(self._refresh, "project")

    def reset(self) -> None:
        self._chain.clear()

    @property
    def _row(self) -> int:
        return self._list.currentRow()

    def _build_add_button(self) -> QPushButton:
        menu, families = QMenu(self), dict[str, QMenu]()
        for name in self._chain.offered:
            words = FILTER_WORDS[name]
            if words.family not in families:
                families[words.family] = QMenu(words.family, menu)
                families[words.family].setToolTipsVisible(True)
                menu.addMenu(families[words.family])
            if action := families[words.family].addAction(words.title, partial(self._add, name)):
                action.setToolTip(tooltip(FILTERS[name].summary))
        widget = QPushButton(icon("plus"), "Add a filter")
        widget.setAccessibleName("Add a filter")
        widget.setMenu(menu)
        return widget

    def _add(self, name: str) -> None:
        files = {
            option.attribute: dialogs.ask_file(self, FILTER_WORDS[name].title, _file_kind(name))
            for option in FILTERS[name].options
            if isinstance(option.kind, File)
        }
        if all(files.values()):
            self._chain.add(name, files)
            self._list.setCurrentRow(self._list.count() - 1)

    def _move(self, offset: int) -> None:
        index = self._row
        self._chain.move(index, offset)
        self._list.setCurrentRow(index + offset)

    def _on_ticked(self, item: QListWidgetItem) -> None:
        self._chain.switch(self._list.row(item), item.checkState() == Qt.CheckState.Checked)

    def _set_option(self, attribute: str, value: object) -> None:
        self._chain.set_option(self._row, attribute, value)

    def _refresh(self) -> None:
        slots = self._chain.slots
        with QSignalBlocker(self._list):
            self._list.show_texts([FILTER_WORDS[spec_of(slot.filter).name].title for slot in slots])
            for item, slot in zip(list_items(self._list, len(slots)), slots, strict=True):
                item.setCheckState(Qt.CheckState.Checked if slot.enabled else Qt.CheckState.Unchecked)
            self._list.setCurrentRow(max(self._row, 0))
        self._up.setEnabled(self._row > 0)
        self._down.setEnabled(self._row < len(slots) - 1)
        self._remove.setEnabled(bool(slots))
        self._set_is_default(not slots)
        selected = slots[self._row].filter if slots else None
        if type(selected) is not self._options_class:
            self._rebuild_options(selected)
        for attribute, control in self._option_controls.items():
            control.show_value(getattr(selected, attribute))
            control.show_reason("" if slots[self._row].enabled else "The filter is switched off.")

    def _rebuild_options(self, selected: Filter | None) -> None:
        self._options_class, self._option_controls = type(selected), {}
        layout = column()
        if spec := selected and spec_of(selected):
            layout.addWidget(hint(spec.summary))
            for option, words in option_words(spec):
                self._option_controls[option.attribute] = control = ValueControl(
                    words,
                    option.kind,
                    option.default,
                    partial(self._set_option, option.attribute),
                    file_kind=_file_kind(spec.name),
                )
                layout.addWidget(control)
        old, self._options = self._options, container(layout)
        self._layout.replaceWidget(old, self._options)
        old.hide()
        old.deleteLater()
        self._options.show()


def _file_kind(name: str) -> FileKind:
    return FileKind.LUT if name == "lut3d" else FileKind.ANY
