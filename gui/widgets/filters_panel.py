"""The chains before and after the warp."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtWidgets import QComboBox, QFileDialog, QListWidget, QListWidgetItem, QMenu, QPushButton, QWidget

from stabilizer.filters import XFade
from stabilizer.filters.base import FILTERS, spec_of
from stabilizer.filters.values import File

from ..models.entry import Entry, Link
from ..models.session import Session
from .controls import Control
from .parts import boxed, button, column, label, on_delete, row
from .theme import CHECK

CHAINS = {"post": "After stabilizing", "pre": "Before stabilizing"}


class FiltersPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._chain, self._offered, self._list = QComboBox(), QMenu(self), QListWidget()
        adder = QPushButton("Add a filter")
        adder.setMenu(self._offered)
        for widget, name in ((self._chain, "Chain"), (adder, "Add a filter"), (self._list, "Filters")):
            widget.setAccessibleName(name)
        for name, title in CHAINS.items():
            self._chain.addItem(title, name)
        self._list.setStyleSheet(CHECK)
        self._list.setFixedHeight(110)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._buttons = [
            button("Up", lambda: self._move(-1)), button("Down", lambda: self._move(1)),
            button("Remove", lambda: self._edit(lambda links, at: links.pop(at)), name="Remove filter"),
        ]  # fmt: skip
        on_delete(self._list, self._buttons[-1])
        self._editor = QWidget()
        self._edited: type | None = None
        self._controls: dict[str, Control] = {}
        self._layout = column(row(self._chain, adder), self._list, row(*self._buttons), self._editor, None)
        self.setLayout(self._layout)
        self._chain.currentIndexChanged.connect(self._offer)
        self._list.currentRowChanged.connect(self._show_options)
        self._list.itemChanged.connect(self._switch)
        session.on(self._refresh, "project")
        self._offer()

    def _links(self) -> list[Link]:
        return self._session.entry.links(self._chain.currentData()) if self._session.entry else []

    def _edit(self, change: Callable[[list[Link], int], object], gesture: str = "") -> None:
        def edited(entry: Entry) -> Entry:
            change(links := self._links(), self._list.currentRow())
            return entry.linked(self._chain.currentData(), links)

        self._session.edit(edited, gesture)

    def _offer(self) -> None:
        self._offered.clear()
        for name, spec in sorted(FILTERS.items()):
            if spec.filter_class is not XFade and not (spec.reshapes and self._chain.currentData() == "pre"):
                self._offered.addAction(
                    f"{name}:  {spec.summary.partition('. ')[0].rstrip('.')}", partial(self._add, name)
                )
        self._refresh()

    def _add(self, name: str) -> None:
        files = {
            each.attribute: QFileDialog.getOpenFileName(self, f"Choose the file for {name}")[0]
            for each in FILTERS[name].options
            if isinstance(each.kind, File)
        }
        if all(files.values()):
            self._edit(lambda links, _: links.append(Link(FILTERS[name].filter_class(**files))))
            self._list.setCurrentRow(self._list.count() - 1)

    def _move(self, by: int) -> None:
        if 0 <= (to := self._list.currentRow() + by) < self._list.count():
            self._edit(lambda links, at: links.insert(to, links.pop(at)))
            self._list.setCurrentRow(to)

    def _switch(self, item: QListWidgetItem) -> None:
        at, on = self._list.row(item), item.checkState() == Qt.CheckState.Checked
        self._edit(lambda links, _: links.insert(at, links.pop(at)._replace(on=on)))

    def _set(self, attribute: str, value: Any) -> None:
        def change(links: list[Link], at: int) -> None:
            links[at] = Link(replace(links[at].filter, **{attribute: value}), links[at].on)  # type: ignore[type-var]

        self._edit(change, attribute)

    def _refresh(self) -> None:
        links = self._links()
        with QSignalBlocker(self._list):  # items are kept, since one may be in the middle of its own signal
            while self._list.count() > len(links):
                self._list.takeItem(len(links))
            for at, link in enumerate(links):
                item = self._list.item(at) or QListWidgetItem(self._list)
                item.setText(str(link.filter))
                item.setCheckState(Qt.CheckState.Checked if link.on else Qt.CheckState.Unchecked)
            self._list.setCurrentRow(max(self._list.currentRow(), 0))
        for each in self._buttons:
            each.setEnabled(bool(links))
        self._show_options()

    def _show_options(self) -> None:
        links = self._links()
        chosen = links[self._list.currentRow()].filter if links else None
        if type(chosen) is not self._edited:
            self._edited = type(chosen)
            self._controls = {
                each.attribute: Control(
                    each.names[0].replace("_", " "), each.kind, each.default, each.help,
                    partial(self._set, each.attribute),
                )
                for each in (spec_of(chosen).options if chosen else ())
            }  # fmt: skip
            about = (
                spec_of(chosen).summary if chosen else "Add a filter to sharpen, denoise, grade or overlay."
            )
            old, self._editor = self._editor, boxed(column(label(about, wrap=True), *self._controls.values()))
            self._layout.replaceWidget(old, self._editor)
            old.hide()
            self._editor.show()
            old.deleteLater()
        for attribute, control in self._controls.items():
            control.display(getattr(chosen, attribute))
