"""The viewer with its toolbar, and its commands in the menus."""

from functools import partial

from PyQt6.QtWidgets import QWidget

from ..kit.builders import STRETCH, action_button, column, row
from ..kit.menu_bar import Menus
from .overlays import ViewerOverlay
from .viewer import Viewer, ViewMode

SPLIT_STEP = 0.05  # of the viewer's width


class ViewerPane(QWidget):
    """The viewer, under the buttons that choose what it shows."""

    def __init__(self, viewer: Viewer, menus: Menus) -> None:
        super().__init__()
        views = menus.section("View")
        views.choices({mode: partial(viewer.set_mode, mode) for mode in ViewMode}, viewer.mode)
        for number, mode in enumerate(ViewMode, 1):
            menus.actions[mode].setShortcut(str(number))
        viewer.changed.connect(lambda: menus.actions[viewer.mode].setChecked(True))
        views.add("Move the split left", partial(viewer.move_split, -SPLIT_STEP), "[")
        views.add("Move the split right", partial(viewer.move_split, SPLIT_STEP), "]")
        views.toggle("Zoom to 100%", viewer.set_actual_size, "Z", "magnify-scan")
        overlays = menus.section("View")
        for overlay, key, icon in zip(ViewerOverlay, "CPG", ("crop", "scatter-plot", "grid"), strict=True):
            overlays.toggle(overlay, partial(viewer.set_overlay, overlay), key, icon)
        modes, extras = (
            [action_button(menus.actions[name]) for name in names]
            for names in (ViewMode, ("Zoom to 100%", *ViewerOverlay))
        )
        layout = column(row(*modes, STRETCH, *extras), viewer)
        layout.setStretch(1, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
