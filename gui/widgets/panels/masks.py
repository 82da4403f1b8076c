"""The Masks tab."""

from functools import partial
from pathlib import Path

from PyQt6.QtWidgets import QComboBox, QFileDialog, QLineEdit, QListWidget, QWidget

from stabilizer.settings.regions import Region

from ...models.formatting import format_value
from ...models.session import Session
from ..builders import STRETCH, bind_delete_key, button, column, label, row
from ..viewer import Viewer

MASK_KINDS = ("ignore", "hold")  # the settings that hold masks


class MasksPanel(QWidget):
    """The current clip's regions to ignore and subjects to hold, with ways to draw, type or load one."""

    def __init__(self, session: Session, viewer: Viewer) -> None:
        super().__init__()
        self._session = session
        self._viewer = viewer
        self._tool_buttons = {
            "ignore": button(
                "Ignore this", partial(self._toggle_tool, "ignore"), "Drag over a logo, a bonnet or water."
            ),
            "hold": button(
                "Hold this", partial(self._toggle_tool, "hold"), "Drag over the subject in the first frame."
            ),
        }
        for tool_button in self._tool_buttons.values():
            tool_button.setCheckable(True)

        self._list = QListWidget()
        self._list.setAccessibleName("Masks")
        self._list.setFixedHeight(110)
        self._remove_button = button("Remove", self._remove_selected, name="Remove mask")
        bind_delete_key(self._list, self._remove_button)

        self._kind = QComboBox()
        self._kind.addItems(MASK_KINDS)
        self._kind.setAccessibleName("Kind of mask")
        self._rectangle = QLineEdit()
        self._rectangle.setAccessibleName("Rectangle")
        self._rectangle.setPlaceholderText("left,top,width,height (0 to 1)")
        self._rectangle.returnPressed.connect(
            lambda: self._add(self._kind.currentText(), self._rectangle.text())
        )

        about = "Pick a tool and drag on the picture: ignore what misleads, or hold a subject still."
        layout = column(
            label(about, wrap=True),
            row(*self._tool_buttons.values()),
            self._list,
            row(STRETCH, self._remove_button),
            label("Or type a rectangle, or use a mask image:", wrap=True),
            row(self._kind, self._rectangle),
            row(STRETCH, button("Mask image…", self._browse)),
            STRETCH,
        )
        self.setLayout(layout)
        viewer.mask_drawn.connect(self._add)
        viewer.changed.connect(self._show_tool)
        session.events.subscribe(self._refresh, "project")

    def _regions(self, kind: str) -> list[Region]:
        clip = self._session.clip
        return list(getattr(clip.settings, kind)) if clip else []

    def _masks(self) -> list[tuple[str, Region]]:
        """The kind and the region of each row of the list."""
        return [(kind, region) for kind in MASK_KINDS for region in self._regions(kind)]

    def _toggle_tool(self, kind: str) -> None:
        self._viewer.set_mask_tool(None if self._viewer.mask_tool == kind else kind)
        if self._viewer.mask_tool == "hold":  # a subject is marked in the range's first frame
            playhead = self._session.playhead
            playhead.pause()
            playhead.seek(playhead.in_point)

    def _show_tool(self) -> None:
        for kind, tool_button in self._tool_buttons.items():
            tool_button.setChecked(kind == self._viewer.mask_tool)

    def _add(self, kind: str, region: object) -> None:
        """Add a rectangle, as numbers or as text, or the name of a mask image."""
        if region:
            self._session.change_setting(kind, [*self._regions(kind), region])
            self._rectangle.clear()

    def _browse(self) -> None:
        self._add(self._kind.currentText(), QFileDialog.getOpenFileName(self, "Choose a mask image")[0])

    def _remove_selected(self) -> None:
        masks = self._masks()
        removed_kind, _ = masks.pop(self._list.currentRow())
        self._session.change_setting(removed_kind, [region for kind, region in masks if kind == removed_kind])

    def _refresh(self) -> None:
        self._list.clear()
        for kind, region in self._masks():
            text = region.name if isinstance(region, Path) else format_value(region)
            self._list.addItem(f"{kind.capitalize()}: {text}")
        self._list.setCurrentRow(self._list.count() - 1)
        self._remove_button.setEnabled(self._list.count() > 0)
