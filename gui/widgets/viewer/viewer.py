"""The viewer, which shows the frame at the playhead."""

from collections.abc import Callable

from PyQt6.QtCore import QEvent, QPointF, Qt, pyqtSignal
from PyQt6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PyQt6.QtWidgets import QWidget

from stabilizer.preview import ViewOptions

from ...models.session import Session
from ...models.viewer.tools import Tool
from ..kit.builders import popup_menu
from ..kit.keys import NOTCH
from ..kit.mark_menu import add_mark_commands
from .gesture import Gesture
from .handlers.base import Cursor, Handler
from .handlers.cropping import CropHandler
from .handlers.levelling import HorizonHandler
from .handlers.marking import MarkHandler
from .handlers.scene import SceneHandler
from .handlers.selecting import SelectHandler
from .keys import key_command
from .marks import MarkLayer
from .overlays import ON_ORIGINAL, ViewerOverlay
from .painting import FramePainter
from .viewport import ViewMode, Viewport

ZOOM_STEP = 1.25  # for each notch of the wheel


class Viewer(QWidget):
    """Shows the original, the result or both, and passes the mouse and the keys to the tool in hand."""

    changed = pyqtSignal(arguments=[])  # its mode, overlays or zoom
    double_clicked = pyqtSignal(arguments=[])  # on nothing that a tool wanted

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.viewport = viewport = Viewport(self, session.preview)
        self.overlays: set[ViewerOverlay] = set()
        marks = MarkLayer(session)
        self._painter = FramePainter(session, viewport, marks)
        self._select = SelectHandler(session, viewport, marks)
        self._handlers: dict[Tool | None, Handler] = {
            None: self._select,
            **{tool: MarkHandler(session, viewport, tool) for tool in (Tool.IGNORE, Tool.HOLD, Tool.FOLLOW)},
            Tool.SCENE: SceneHandler(session, viewport),
            Tool.CROP: CropHandler(session, viewport),
            Tool.HORIZON: HorizonHandler(session, viewport),
        }
        self._handler: Handler = self._select
        self._gesture = Gesture(viewport)
        self._mode_before_tool: ViewMode | None = None
        self._last_selected: object = None
        self.setAccessibleName("Viewer")
        self.setMinimumSize(320, 180)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        events = session.events
        events.subscribe(self.update, "project", "notice", "plan", "analysis", "masks")
        events.subscribe(self._follow_frame, "frame")
        events.subscribe(self._follow_tool, "tool")
        events.subscribe(self._follow_selection, "tool")
        events.subscribe(self._follow_playback, "playhead")

    @property
    def mode(self) -> ViewMode:
        return self.viewport.mode

    @property
    def hint(self) -> str:
        """The line at the foot of the picture."""
        return (self._gesture.drag or self._handler).hint

    def set_mode(self, mode: ViewMode) -> None:
        """Change the view. A tool that does not work in it is put down."""
        self._gesture.cancel()
        self.viewport.mode, self._mode_before_tool = mode, None
        if mode not in self._handler.modes:
            self.session.tools.take(None)
        self._apply_view()

    def set_overlay(self, overlay: ViewerOverlay, shown: bool) -> None:
        """Switch an overlay on or off. For one that is drawn on the original, that comes into view."""
        self.overlays = self.overlays | {overlay} if shown else self.overlays - {overlay}
        if shown and overlay in ON_ORIGINAL:
            self._show_original()
        self._apply_view()

    def set_zoom(self, zoom: float | None) -> None:
        """Show the images at a scale, such as 1 for 100%, or with None fit them to the widget."""
        self._gesture.cancel()
        self.viewport.zoom = zoom
        self._apply_view()

    def zoom_by(self, steps: float, about: QPointF | None = None) -> None:
        if not self._gesture.is_pressed:
            self.viewport.zoom_by(ZOOM_STEP**steps, about)
            self._apply_view()

    def resume_tool(self) -> None:
        """Take the keyboard back for a tool in hand, whose keys would be dead elsewhere."""
        if self.session.tools.current:
            self.setFocus()

    def move_split(self, offset: float) -> None:
        self.viewport.set_split(self.viewport.split + offset)
        self.set_mode(ViewMode.SPLIT)

    # Following the models

    def _follow_frame(self) -> None:
        if not self.session.preview.frame:  # the clip that a drag began on has gone
            self._gesture.cancel()
        before = self.viewport.zoom, self.viewport.max_size
        self.viewport.follow_frame()
        if (self.viewport.zoom, self.viewport.max_size) != before:
            self._apply_view()
        self.update()

    def _follow_tool(self) -> None:
        handler = self._handlers[self.session.tools.current]
        if handler is self._handler:
            return
        self._gesture.cancel()
        handler.pointer, self._handler = self._handler.pointer, handler
        before = self._mode_before_tool or self.mode
        self.viewport.mode = handler.begin(before)
        self._mode_before_tool = None if handler is self._select else before
        if handler is not self._select:
            self.session.marks.select(None)
            self.setFocus()
        self._apply_view()

    def _follow_selection(self) -> None:
        """Show a mark that has just been made or chosen, wherever that was done."""
        mark, before = self.session.marks.selected, self._last_selected
        self._last_selected = mark and (mark.kind, mark.shape)
        if mark and self._last_selected != before:
            if self._handler.ends_with_a_mark:
                modes = self.mode, self._mode_before_tool
                self.session.tools.take(None)
                if not mark.is_subject:  # a new mask stays under the pointer, to be adjusted
                    self.viewport.mode, self._mode_before_tool = modes
            self._show_original()
        elif not mark:
            self._leave_mask()
        self._apply_view()

    def _follow_playback(self) -> None:
        if self.session.playhead.speed:
            self._leave_mask()

    def _leave_mask(self) -> None:
        """Go back to the view from before a mask was drawn."""
        if self._mode_before_tool and self._handler is self._select:
            self.set_mode(self._mode_before_tool)

    def _show_original(self) -> None:
        if self.mode == ViewMode.RESULT:
            self.set_mode(ViewMode.SIDE_BY_SIDE)

    def _apply_view(self) -> None:
        """Ask the preview for what the viewer now needs, and show the change."""
        has_original = self.mode != ViewMode.RESULT
        has_mesh = has_original and bool(self.overlays & {ViewerOverlay.MESH, ViewerOverlay.CROP_OUTLINE})
        self.viewport.shows_outline = has_mesh
        view = ViewOptions(
            max_size=self.viewport.max_size,
            original=has_original,
            result=self.mode != ViewMode.ORIGINAL,
            mesh=has_mesh,
            points=has_original and ViewerOverlay.POINTS in self.overlays,
        )
        self.session.preview.frames.set_view(self._handler.view(view))
        self.setAccessibleDescription(self.hint)
        self._show_pointer()
        self.changed.emit()

    def _show_pointer(self) -> None:
        drag, point = self._gesture.drag, self._handler.pointer
        if drag or point is None:
            self.setCursor(drag.cursor if drag else Cursor.ArrowCursor)
        else:
            self.setCursor(self._handler.cursor(point))
        self.update()

    def resizeEvent(self, event: QResizeEvent | None) -> None:  # noqa: N802
        self._apply_view()

    def paintEvent(self, event: QPaintEvent | None) -> None:  # noqa: N802
        with QPainter(self) as painter:
            area = self.contentsRect().toRectF()
            self._painter.paint(painter, area, self.overlays, self._handler, self._gesture.drag)

    # The mouse

    def mousePressEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        if event:
            self._gesture.press(self._handler, event.button(), event.position())

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        if event:
            self._handler.pointer = event.position()
            self._gesture.move(event.position())
            self._show_pointer()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        if event:
            self._gesture.release(event.button(), event.position())
            self._show_pointer()

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        if not event:
            return
        is_free = self._gesture.handler is self._select and not self._select.mark_at(event.position())
        if event.button() == Qt.MouseButton.LeftButton and is_free:
            self.double_clicked.emit()
        elif self._gesture.handler is self._handler:  # or the first click has put its tool down
            self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent | None) -> None:  # noqa: N802
        if event and (turn := event.angleDelta().y()):
            self.zoom_by(turn / NOTCH, event.position())

    def leaveEvent(self, event: QEvent | None) -> None:  # noqa: N802
        self._handler.pointer = None
        self.update()

    def contextMenuEvent(self, event: QContextMenuEvent | None) -> None:  # noqa: N802
        if not event or self._gesture.is_pressed:
            return
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self._select.click(event.pos().toPointF())
        if mark := self._select.selected:
            add_mark_commands(menu := popup_menu(self), self.session.marks, mark)
            menu.popup(event.globalPos())

    # The keys

    def event(self, event: QEvent | None) -> bool:
        """Keep the keys that it has a use for just now, even those that are shortcuts."""
        is_offered = event is not None and event.type() == QEvent.Type.ShortcutOverride
        if is_offered and isinstance(event, QKeyEvent) and (self._gesture.drag or self._command_for(event)):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:  # noqa: N802
        if event and (command := self._command_for(event)):
            command()
            self._show_pointer()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent | None) -> None:  # noqa: N802
        self._gesture.cancel()  # the release may never come
        self._show_pointer()

    def _command_for(self, event: QKeyEvent) -> Callable[[], object] | None:
        return key_command(event, self.session, self._gesture, self._handler, self._select.selected)
