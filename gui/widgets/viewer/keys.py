"""The keys that are in no menu, as they work only while the viewer has the focus."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QKeyEvent

from ...models.editors.marks import Mark
from ...models.session import Session
from ..kit.keys import ARROWS, DELETE_KEYS, ENTER_KEYS
from .gesture import Gesture
from .handlers.base import Handler

Key, Modifier = Qt.Key, Qt.KeyboardModifier

# As the list of shortcuts has them.
PICTURE_KEYS = {
    "Make a mark, or select the next one": "Enter",
    "Nudge the mark, the crop or the horizon": "Alt+arrows",
    "Resize the mark": "Alt+Shift+arrows",
    "Remove the mark": "Delete",
    "Cancel a drag, or put the tool down": "Esc",
}


def key_command(
    event: QKeyEvent, session: Session, gesture: Gesture, handler: Handler, mark: Mark | None
) -> Callable[[], object] | None:
    """What a key does just now, if anything. `mark` is the selected one, if it is in view."""
    key, modifiers = event.key(), event.modifiers()
    if gesture.is_pressed:
        return gesture.cancel if key == Key.Key_Escape else None
    if key == Key.Key_Escape and session.tools.current:
        return partial(session.tools.take, None)
    if key == Key.Key_Escape and mark:
        return partial(session.marks.select, None)
    if key in DELETE_KEYS and mark:
        return partial(session.marks.remove, mark)
    if key in ENTER_KEYS:
        return handler.confirm
    if key in ARROWS and modifiers & Modifier.AltModifier and handler.can_nudge:
        shift = bool(modifiers & Modifier.ShiftModifier)
        return partial(handler.nudge, np.array(ARROWS[key]), shift=shift)
    return None
