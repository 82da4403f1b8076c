"""Marking what the user clicks in the picture."""

from .marks import MarkEditor

SIDE = 0.15


class Picker:
    """Turns a click on the original, in fractions of its width and height, into a mark at the playhead."""

    def __init__(self, marks: MarkEditor) -> None:
        self._marks = marks

    def pick(self, kind: str, x: float, y: float) -> None:
        """Mark the subject there for "hold" or "follow", or the layer there as the "scene"."""
        left, top = (round(min(max(each - SIDE / 2, 0), 1 - SIDE), 3) for each in (x, y))
        self._marks.add(kind, (left, top, SIDE, SIDE))
