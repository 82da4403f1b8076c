"""What all controls have in common, and how they find the clip that they edit."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from PyQt6.QtCore import QCoreApplication, QEvent, pyqtSignal
from PyQt6.QtWidgets import QWidget

from ...models.session import Session

_W = TypeVar("_W", bound=QWidget)


class ClipForm(QWidget):
    """Holds controls that edit the current clip. Through it they report errors and make steps of undo."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session


class Control(QWidget):
    """Shows a value that has a default. The groups and tabs around it show whether it is at that."""

    default_changed = pyqtSignal(arguments=[])

    def __init__(self, *names: str) -> None:
        super().__init__()
        self.names = names  # of the settings that it stands for
        self.is_default = True
        self.setObjectName(names[0] if names else "")

    def reset(self) -> None:
        raise NotImplementedError

    def _set_is_default(self, is_default: bool) -> None:
        if is_default != self.is_default:
            self.is_default = is_default
            self.default_changed.emit()


def ancestors(widget: QWidget, kind: type[_W]) -> Iterator[_W]:
    """The widgets of a kind that hold this one, the nearest first."""
    while (parent := widget.parentWidget()) is not None:  # a list with no rows is false
        if isinstance(widget := parent, kind):
            yield widget


def settle_layouts(widget: QWidget) -> None:
    """Give a widget its final place now. Each layout tells the next one out by an event."""
    for _ in widget, *ancestors(widget, QWidget):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


def session_of(widget: QWidget) -> Session | None:
    return next((form.session for form in ancestors(widget, ClipForm)), None)


@contextmanager
def one_step(widget: QWidget) -> Iterator[None]:
    """Make all the edits within one step of undo."""
    if session := session_of(widget):
        session.editor.begin_drag()
    try:
        yield
    finally:
        if session:
            session.editor.end_drag()
