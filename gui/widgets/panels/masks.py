"""The Masks tab."""

import math
from collections.abc import Callable
from pathlib import Path

from PyQt6.QtWidgets import QComboBox, QFileDialog, QLineEdit, QPushButton, QWidget

from stabilizer.settings.schema import REGIONS

from ...models.editors.marks import Mark
from ...models.formatting import format_time, format_value
from ...models.session import Session
from ...models.tools import Tool
from ..kit.builders import STRETCH, bind_delete_key, button, column, label, row
from ..viewer.tools import tool_button
from .moments import MomentList


class MasksPanel(QWidget):
    """The current clip's regions to ignore and subjects' marks, with ways to draw, type or load one."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._marks = marks = session.marks
        self._list = MomentList[Mark](
            "Masks",
            session.playhead,
            _describe,
            lambda mark: mark.start if mark.is_timed else None,
        )
        self._start = self._list_button("From here", marks.start_here, "Begin this mask at the playhead.")
        self._end = self._list_button("To here", marks.end_here, "Stop ignoring, holding or following here.")
        self._clear = self._list_button("Always", marks.clear_range, "Take its range of time away.")
        self._remove = self._list_button("Remove", marks.remove, name="Remove mask")
        bind_delete_key(self._list, self._remove)

        self._kind = QComboBox()
        self._kind.addItems(REGIONS)
        self._kind.setAccessibleName("Kind of mask")
        self._rectangle = QLineEdit()
        self._rectangle.setAccessibleName("Rectangle")
        self._rectangle.setPlaceholderText("left,top,width,height (0 to 1)")
        self._rectangle.returnPressed.connect(lambda: self._add(self._rectangle.text()))

        about = "Pick a tool and drag on the picture: ignore what misleads, or hold or follow a subject."
        layout = column(
            label(about, wrap=True),
            row(*(tool_button(session, Tool(kind)) for kind in REGIONS)),
            self._list,
            row(self._start, self._end, self._clear, self._remove),
            label("Or type a rectangle, or use a mask image:", wrap=True),
            row(self._kind, self._rectangle),
            row(STRETCH, button("Mask image…", self._browse)),
            STRETCH,
        )
        layout.insertSpacing(4, 10)
        self.setLayout(layout)
        self._list.currentRowChanged.connect(self._enable_buttons)
        session.events.subscribe(self._refresh, "project", "plan")
        session.events.subscribe(self._enable_buttons, "playhead")

    def _list_button(
        self, text: str, command: Callable[[Mark], None], help: str = "", name: str = ""
    ) -> QPushButton:
        def on_selected() -> None:
            if mark := self._list.selected:
                command(mark)

        widget = button(text, on_selected, help, name)
        widget.setMinimumWidth(1)  # four share the row
        return widget

    def _add(self, text: str) -> None:
        """Add a typed rectangle, or the name of a mask image."""
        if text:
            self._marks.add(self._kind.currentText(), text)
            self._rectangle.clear()

    def _browse(self) -> None:
        self._add(QFileDialog.getOpenFileName(self, "Choose a mask image")[0])

    def _refresh(self) -> None:
        self._list.show_items(self._marks.all)
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        mark = self._list.selected
        self._start.setEnabled(mark is not None and not mark.is_subject)
        self._end.setEnabled(mark is not None and self._marks.can_end_here(mark))
        self._clear.setEnabled(mark is not None and mark.has_range)
        self._remove.setEnabled(mark is not None)


def _describe(mark: Mark) -> str:
    start = format_time(mark.start)
    if mark.has_range:
        when = f" {start} to {format_time(mark.end) if mark.end < math.inf else 'the end'}"
    else:
        when = f" at {start}" if mark.is_subject else ""
    shape = mark.shape.name if isinstance(mark.shape, Path) else format_value(mark.shape)
    return f"{mark.kind.capitalize()}{when}: {shape if mark.is_used else 'outside the in and out points'}"
