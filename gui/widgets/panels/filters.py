"""The Filters tab."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtWidgets import QComboBox, QFileDialog, QListWidget, QListWidgetItem, QMenu, QPushButton, QWidget

from stabilizer.batch.projects.clip import FilterSlot, ProjectClip
from stabilizer.filters import Filter, XFade
from stabilizer.filters.base import spec_of
from stabilizer.filters.catalogue import FILTERS
from stabilizer.filters.values import File

from ...models.session import Session
from ..controls.value import ValueControl
from ..kit.builders import STRETCH, bind_delete_key, button, column, container, label, list_items, row
from ..kit.theme import CHECK_BOX_STYLE

CHAIN_TITLES = {"post": "After stabilizing", "pre": "Before stabilizing"}  # by the settings that hold them


class FiltersPanel(QWidget):
    """One of the current clip's filter chains as a list, over the options of the selected filter."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._chain_choice = QComboBox()
        self._chain_choice.setAccessibleName("Chain")
        for chain, title in CHAIN_TITLES.items():
            self._chain_choice.addItem(title, chain)
        self._add_menu = QMenu(self)
        add_button = QPushButton("Add a filter")
        add_button.setAccessibleName("Add a filter")
        add_button.setMenu(self._add_menu)

        self._list = QListWidget()
        self._list.setAccessibleName("Filters")
        self._list.setStyleSheet(CHECK_BOX_STYLE)
        self._list.setFixedHeight(110)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        remove_button = button("Remove", self._remove_selected, name="Remove filter")
        bind_delete_key(self._list, remove_button)
        self._list_buttons = [
            button("Up", partial(self._move_selected, -1)),
            button("Down", partial(self._move_selected, 1)),
            remove_button,
        ]

        self._options = QWidget()
        self._options_class: type | None = None  # of the filter that the controls were made for
        self._option_controls: dict[str, ValueControl] = {}
        self._layout = column(
            row(self._chain_choice, add_button), self._list, row(*self._list_buttons), self._options, STRETCH
        )
        self.setLayout(self._layout)
        self._chain_choice.currentIndexChanged.connect(self._show_chain)
        self._list.currentRowChanged.connect(self._show_options)
        self._list.itemChanged.connect(self._on_ticked)
        session.events.subscribe(self._refresh, "project")
        self._show_chain()

    @property
    def _chain(self) -> str:
        return str(self._chain_choice.currentData())

    def _slots(self) -> list[FilterSlot]:
        clip = self._session.clip
        return clip.filter_slots(self._chain) if clip else []

    # Editing the chain

    def _edit_slots(self, modify: Callable[[list[FilterSlot]], object], merge_key: str = "") -> None:
        """Let `modify` change the list in place. It runs inside the edit, so a bad value becomes a notice."""

        def edited(clip: ProjectClip) -> ProjectClip:
            slots = clip.filter_slots(self._chain)
            modify(slots)
            return clip.with_filter_slots(self._chain, slots)

        self._session.edit_clip(edited, merge_key)

    def _add(self, name: str) -> None:
        spec = FILTERS[name]
        files = {
            option.attribute: QFileDialog.getOpenFileName(self, f"Choose the file for {name}")[0]
            for option in spec.options
            if isinstance(option.kind, File)
        }
        if all(files.values()):
            self._edit_slots(lambda slots: slots.append(FilterSlot(spec.filter_class(**files))))
            self._list.setCurrentRow(self._list.count() - 1)

    def _remove_selected(self) -> None:
        self._edit_slots(lambda slots: slots.pop(self._list.currentRow()))

    def _move_selected(self, offset: int) -> None:
        index = self._list.currentRow()
        if 0 <= index + offset < self._list.count():
            self._edit_slots(lambda slots: slots.insert(index + offset, slots.pop(index)))
            self._list.setCurrentRow(index + offset)

    def _on_ticked(self, item: QListWidgetItem) -> None:
        index = self._list.row(item)

        def switch(slots: list[FilterSlot]) -> None:
            slots[index] = slots[index]._replace(enabled=item.checkState() == Qt.CheckState.Checked)

        self._edit_slots(switch)

    def _set_option(self, attribute: str, value: Any) -> None:
        index = self._list.currentRow()

        def set_value(slots: list[FilterSlot]) -> None:
            changed = replace(slots[index].filter, **{attribute: value})  # type: ignore[type-var]
            slots[index] = slots[index]._replace(filter=changed)

        self._edit_slots(set_value, merge_key=attribute)

    # Showing it

    def _show_chain(self) -> None:
        """Offer the filters that the chosen chain allows, and list those that it has."""
        self._add_menu.clear()
        for name, spec in sorted(FILTERS.items()):
            if spec.filter_class is not XFade and not (spec.reshapes and self._chain == "pre"):
                first_sentence = spec.summary.partition(". ")[0].rstrip(".")
                self._add_menu.addAction(f"{name}:  {first_sentence}", partial(self._add, name))
        self._refresh()

    def _refresh(self) -> None:
        slots = self._slots()
        with QSignalBlocker(self._list):  # items are kept, since one may be in the middle of its own signal
            for item, slot in zip(list_items(self._list, len(slots)), slots, strict=True):
                item.setText(str(slot.filter))
                item.setCheckState(Qt.CheckState.Checked if slot.enabled else Qt.CheckState.Unchecked)
            self._list.setCurrentRow(max(self._list.currentRow(), 0))
        for list_button in self._list_buttons:
            list_button.setEnabled(bool(slots))
        self._show_options()

    def _show_options(self) -> None:
        slots = self._slots()
        selected = slots[self._list.currentRow()].filter if slots else None
        if type(selected) is not self._options_class:
            self._rebuild_options(selected)
        for attribute, control in self._option_controls.items():
            control.show_value(getattr(selected, attribute))

    def _rebuild_options(self, selected: Filter | None) -> None:
        self._options_class = type(selected)
        self._option_controls = {
            option.attribute: ValueControl(
                title=option.names[0].replace("_", " "),
                kind=option.kind,
                default=option.default,
                help=option.help,
                on_change=partial(self._set_option, option.attribute),
            )
            for option in (spec_of(selected).options if selected else ())
        }
        about = (
            spec_of(selected).summary if selected else "Add a filter to sharpen, denoise, grade or overlay."
        )
        old = self._options
        self._options = container(column(label(about, wrap=True), *self._option_controls.values()))
        self._layout.replaceWidget(old, self._options)
        old.hide()
        self._options.show()
        old.deleteLater()
