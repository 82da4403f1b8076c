"""What every tool and every drag can do. By default each does nothing."""

from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtGui import QPainter

from stabilizer.core.geometry import Array
from stabilizer.preview import ViewOptions

from ....models.session import Session
from ..viewport import Picture, ViewMode, Viewport

Cursor = Qt.CursorShape


class Drag:
    """One drag, from its beginning to its `finish` or its `cancel`."""

    cursor = Cursor.CrossCursor
    hint = "Esc cancels"
    hidden: object = None  # the mark that it draws itself, as MarkLayer.paint takes it

    def move(self, point: QPointF) -> None:
        """Follow the pointer."""

    def finish(self) -> None:
        """Keep what it has done, as one step of undo."""

    def cancel(self) -> None:
        """Leave all as it was before."""

    def paint(self, painter: QPainter) -> None:
        """Draw over the pictures."""


class Handler:
    """One tool's answers to the mouse and the keys. Points are in the viewer's pixels."""

    dims_crop = False  # whether the original shows the crop, with the rest dimmed
    ends_with_a_mark = False  # whether the tool is put down once a mark is made or selected

    def __init__(self, session: Session, viewport: Viewport) -> None:
        self._session = session
        self._viewport = viewport
        self.pointer: QPointF | None = None  # where it is, if it is over the viewer

    @property
    def modes(self) -> tuple[ViewMode, ...]:
        """The views that it works in."""
        return ViewMode.ORIGINAL, ViewMode.SIDE_BY_SIDE

    @property
    def hint(self) -> str:
        """One line on what can be done, or on why nothing can."""
        return ""

    @property
    def can_nudge(self) -> bool:
        return False

    def begin(self, mode: ViewMode) -> ViewMode:
        """Get ready, as the tool is taken up in a view. Returns the view to change to."""
        return mode if mode in self.modes else self.modes[0]

    def view(self, view: ViewOptions) -> ViewOptions:
        """The parts of a frame that the viewer needs, with those that the tool does."""
        return view

    def cursor(self, point: QPointF) -> Cursor:
        return Cursor.CrossCursor

    def drag(self, start: QPointF) -> Drag | None:
        """Begin a drag, if one can begin there."""
        return None

    def click(self, point: QPointF) -> None:
        """Answer a press and a release with no drag between."""

    def nudge(self, direction: Array, *, shift: bool) -> None:
        """Answer Alt and an arrow key, which is a `direction` (2,) across and down."""

    def confirm(self) -> None:
        """Answer Enter."""

    def paint(self, painter: QPainter) -> None:
        """Draw over the pictures."""

    def _original_at(self, point: QPointF) -> Picture | None:
        original = self._viewport.left
        return original if original and original.clip.contains(point) else None

    def _picture_at(self, point: QPointF) -> Picture | None:
        """The original or the result there, but not a result that a filter has turned or padded."""
        picture = self._viewport.at(point)
        return None if picture and picture.is_result and self._session.framing.result_is_reshaped else picture
