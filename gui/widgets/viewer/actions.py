"""The viewer's commands in the menus."""

from collections.abc import Callable, Iterable
from functools import partial

from PyQt6.QtGui import QAction, QKeySequence

from ...models.session import Session
from ..kit.builders import tooltip
from ..kit.icons import icon
from ..kit.menu_bar import Menus
from .overlays import ViewerOverlay
from .tools import TOOLS
from .viewer import Viewer
from .viewport import ViewMode

SPLIT_STEP = 0.05  # of the viewer's width
ZOOMS = "Zoom to fit", "Zoom to 100%", "Enlarge the picture", "Reduce the picture"
FULL_SCREEN = "Full screen"
_VIEW_ICONS = "image-check-outline", "image-outline", "view-split-vertical", "compare"
_OVERLAY_KEYS = "C", "P", "W", "G", "Shift+G"


def add_tool_actions(menus: Menus, session: Session) -> None:
    tools = session.tools
    commands = {info.name: partial(tools.take, tool) for tool, info in TOOLS.items()}
    menus.section("Edit").submenu("Tools").choices(commands, TOOLS[None].name)
    for info in TOOLS.values():
        _dress(menus.actions[info.name], [info.key], info.icon, info.help)
    session.events.subscribe(lambda: menus.actions[TOOLS[tools.current].name].setChecked(True), "tool")


def add_view_actions(menus: Menus, viewer: Viewer, toggle_full_screen: Callable[[], object]) -> None:
    views = menus.section("View")
    views.choices({mode: partial(viewer.set_mode, mode) for mode in ViewMode}, viewer.mode)
    for number, (mode, icon_name) in enumerate(zip(ViewMode, _VIEW_ICONS, strict=True), 1):
        _dress(menus.actions[mode], [str(number)], icon_name)
    viewer.changed.connect(lambda: menus.actions[viewer.mode].setChecked(True))
    views.add("Move the split left", partial(viewer.move_split, -SPLIT_STEP), "[")
    views.add("Move the split right", partial(viewer.move_split, SPLIT_STEP), "]")

    section = menus.section("View")
    overlays = section.submenu("Overlays and grids")
    for overlay, key in zip(ViewerOverlay, _OVERLAY_KEYS, strict=True):
        overlays.toggle(overlay, partial(viewer.set_overlay, overlay), key)
    zoom = section.submenu("Zoom the picture")
    fit, actual_size, enlarge, reduce = ZOOMS
    zoom.add(fit, partial(viewer.set_zoom, None), "Shift+Z")
    zoom.add(actual_size, lambda: viewer.set_zoom(None if viewer.viewport.zoom == 1 else 1), "Z")
    _dress(zoom.add(enlarge, partial(viewer.zoom_by, 1)), ["Ctrl++", "Ctrl+="])
    zoom.add(reduce, partial(viewer.zoom_by, -1), "Ctrl+-")
    _dress(section.add(FULL_SCREEN, toggle_full_screen), ["F", "F11"], "fullscreen")


def _dress(action: QAction, keys: Iterable[str], icon_name: str = "", help: str = "") -> None:
    action.setShortcuts([QKeySequence(key) for key in keys])
    shown = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setToolTip(tooltip(f"{action.text()} ({shown})" + f". {help}" * bool(help)))
    if icon_name:
        action.setIcon(icon(icon_name))
