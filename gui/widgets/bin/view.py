"""The list of clips: selecting, dragging, and the commands in a row."""

from itertools import groupby

from PyQt6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QPoint, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QDrag, QDropEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PyQt6.QtWidgets import QListView, QWidget

from stabilizer.batch.projects.clip import ProjectClip

from ...models.session import Session
from ..kit.keys import DELETE_KEYS
from ..kit.theme import colours
from .delegate import ClipDelegate, Link
from .list_model import ClipListModel

Key, Selection = Qt.Key, QItemSelectionModel.SelectionFlag
_OWN_KEYS = Key.Key_Up, Key.Key_Down, Key.Key_PageUp, Key.Key_PageDown, *DELETE_KEYS


class ClipListView(QListView):
    """Shows the bin's listing and its selection, and passes the user's changes of them on."""

    link_clicked = pyqtSignal(Link, ProjectClip, arguments=["link", "clip"])

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._model = ClipListModel(session.bin, self)
        self._delegate = ClipDelegate(session, self._model, self)
        self._is_syncing = False
        self._revealed: int | None = None  # the key of the clip that was last scrolled to
        self._pressed_link: tuple[Link, ProjectClip] | None = None
        self.setAccessibleName("Clips")
        self.setObjectName("bin")
        self.setModel(self._model)
        self.setItemDelegate(self._delegate)
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setDragDropMode(QListView.DragDropMode.InternalMove)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        session.events.subscribe(self._sync, "project", "selection", "bin")

    @property
    def _viewport(self) -> QWidget:
        viewport = self.viewport()
        assert viewport
        return viewport

    def repaint_rows(self) -> None:
        self._viewport.update()

    def reveal_current(self) -> None:
        self.scrollTo(self.currentIndex())

    def event(self, event: QEvent | None) -> bool:
        """Keep the keys that work a list, although they may be the window's shortcuts."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            commands = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
            if event.key() in _OWN_KEYS and not event.modifiers() & commands:
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:  # noqa: N802
        if event and event.key() in DELETE_KEYS:
            self._session.bin.remove()
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str | None) -> None:  # noqa: N802
        """A letter that is no shortcut should not change the clip."""

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:  # noqa: N802
        super().selectionChanged(selected, deselected)
        if not self._is_syncing:
            clips, current = self._model.clips, self.currentIndex()
            chosen = [clips[row] for row in sorted(index.row() for index in self.selectedIndexes())]
            self._session.bin.select(chosen, clips[current.row()] if current.isValid() else None)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        is_left = event and event.button() == Qt.MouseButton.LeftButton
        self._pressed_link = self._link_at(event.pos()) if event and is_left else None
        if not self._pressed_link:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        """Its second click must not reach the link of a row that has just moved up."""

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        is_on_link = event and self._link_at(event.pos())
        self._viewport.setCursor(
            Qt.CursorShape.PointingHandCursor if is_on_link else Qt.CursorShape.ArrowCursor
        )
        if not self._pressed_link:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:  # noqa: N802
        pressed, self._pressed_link = self._pressed_link, None
        if not pressed:
            super().mouseReleaseEvent(event)
        elif event and self._link_at(event.pos()) == pressed:
            self.link_clicked.emit(*pressed)

    def startDrag(self, actions: Qt.DropAction) -> None:  # noqa: N802
        """Qt would drag a picture of the rows, which hides the line that shows where they go."""
        drag = QDrag(self)
        drag.setMimeData(self._model.mimeData(self.selectedIndexes()))
        drag.exec(actions)

    def dropEvent(self, event: QDropEvent | None) -> None:  # noqa: N802
        """Only its own rows come here. Files go on to the window."""
        if event:
            point = event.position().toPoint()
            index = self.indexAt(point)
            is_below = point.y() > self.visualRect(index).center().y()
            self._session.bin.move_to(index.row() + is_below if index.isValid() else len(self._model.clips))
            event.accept()
        self.setState(QListView.State.NoState)
        self.repaint_rows()

    def paintEvent(self, event: QPaintEvent | None) -> None:  # noqa: N802
        super().paintEvent(event)
        clips, area = self._model.clips, self._viewport.rect()
        first, last = (self.indexAt(QPoint(0, y)).row() for y in (0, area.bottom()))
        self._session.bin.sources.prefer(clips[max(first, 0) : last + 1 or None])
        if not clips:
            with QPainter(self._viewport) as painter:
                painter.setPen(QColor(colours().muted))
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "No clip has such a name")

    def _link_at(self, point: QPoint) -> tuple[Link, ProjectClip] | None:
        if not (index := self.indexAt(point)).isValid():
            return None
        row = self._model.row_at(index)
        links = self._delegate.links(row, self.visualRect(index))
        return next(((link, row.clip) for link, place in links.items() if place.contains(point)), None)

    def _sync(self) -> None:
        self._is_syncing = True
        try:
            self._model.sync()
            self._show_selection()
        finally:
            self._is_syncing = False
        self.repaint_rows()

    def _show_selection(self) -> None:
        model, selection, current = self._model, self.selectionModel(), self._session.clip
        assert selection
        keys = {clip.key for clip in self._session.bin.selected}
        rows = [row for row, clip in enumerate(model.clips) if clip.key in keys]
        if rows != sorted(index.row() for index in self.selectedIndexes()):
            wanted = QItemSelection()
            for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
                places = [row for _, row in run]
                wanted.select(model.index(places[0]), model.index(places[-1]))
            selection.select(wanted, Selection.ClearAndSelect)
        row = next((row for row in rows if model.clips[row] is current), None)
        if current and row is not None and row != self.currentIndex().row():
            self.setAutoScroll(current.key != self._revealed)  # rows that settle must not scroll the list
            selection.setCurrentIndex(model.index(row), Selection.NoUpdate)
            self.setAutoScroll(True)
        self._revealed = current.key if current else None
