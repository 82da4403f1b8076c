"""The keys and the wheel, where several widgets read them alike."""

from PyQt6.QtCore import Qt

Key = Qt.Key

ENTER_KEYS = Key.Key_Return, Key.Key_Enter
DELETE_KEYS = Key.Key_Delete, Key.Key_Backspace
ARROWS: dict[int, tuple[int, int]] = {  # across and down
    Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1),
}  # fmt: skip
NOTCH = 120  # of a wheel, in the eighths of a degree that Qt counts
