"""Regions to ignore, and subjects to hold."""

from pathlib import Path

from PyQt6.QtWidgets import QComboBox, QFileDialog, QLineEdit, QListWidget, QWidget

from stabilizer.settings.values import Region

from ..models.entry import spelled
from ..models.session import Session
from .parts import button, column, label, on_delete, row
from .viewer import Viewer

KINDS = ("ignore", "hold")


class MasksPanel(QWidget):
    def __init__(self, session: Session, viewer: Viewer) -> None:
        super().__init__()
        self._session, self._viewer = session, viewer
        self._tools = {
            "ignore": button(
                "Ignore this", lambda: self._pick("ignore"), "Drag over a logo, a bonnet or water."
            ),
            "hold": button(
                "Hold this", lambda: self._pick("hold"), "Drag over the subject in the first frame."
            ),
        }
        for each in self._tools.values():
            each.setCheckable(True)
        self._list, self._kind, self._typed = QListWidget(), QComboBox(), QLineEdit()
        self._list.setAccessibleName("Masks")
        self._kind.addItems(KINDS)
        self._kind.setAccessibleName("Kind of mask")
        self._typed.setAccessibleName("Rectangle")
        self._typed.setPlaceholderText("left,top,width,height (0 to 1)")
        self._typed.returnPressed.connect(lambda: self._add(self._kind.currentText(), self._typed.text()))
        self._remove = button("Remove", self._remove_chosen, name="Remove mask")
        on_delete(self._list, self._remove)
        self._list.setFixedHeight(110)
        about = "Pick a tool and drag on the picture: ignore what misleads, or hold a subject still."
        self.setLayout(
            column(
                label(about, wrap=True), row(*self._tools.values()), self._list, row(None, self._remove),
                label("Or type a rectangle, or use a mask image:", wrap=True), row(self._kind, self._typed),
                row(None, button("Mask image…", self._browse)), None,
            )
        )  # fmt: skip
        viewer.drawn.connect(self._add)
        viewer.changed.connect(self._show_tool)
        session.on(self._refresh, "project")

    def _masks(self) -> list[tuple[str, Region]]:
        entry = self._session.entry
        return [(kind, each) for kind in KINDS for each in getattr(entry.settings, kind)] if entry else []

    def _pick(self, kind: str) -> None:
        self._viewer.use_tool(None if self._viewer.tool == kind else kind)
        if self._viewer.tool == "hold":
            self._session.playhead.play(0)
            self._session.playhead.seek(self._session.playhead.range[0])

    def _show_tool(self) -> None:
        for kind, each in self._tools.items():
            each.setChecked(kind == self._viewer.tool)

    def _add(self, kind: str, region: object) -> None:
        if region:
            self._session.change(kind, [*(each for name, each in self._masks() if name == kind), region])
            self._typed.clear()

    def _browse(self) -> None:
        self._add(self._kind.currentText(), QFileDialog.getOpenFileName(self, "Choose a mask image")[0])

    def _remove_chosen(self) -> None:
        masks = self._masks()
        kind, _ = masks.pop(self._list.currentRow())
        self._session.change(kind, [each for name, each in masks if name == kind])

    def _refresh(self) -> None:
        self._list.clear()
        for kind, each in self._masks():
            self._list.addItem(
                f"{kind.capitalize()}: {each.name if isinstance(each, Path) else spelled(each)}"
            )
        self._list.setCurrentRow(self._list.count() - 1)
        self._remove.setEnabled(self._list.count() > 0)
