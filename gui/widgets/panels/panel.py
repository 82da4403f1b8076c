"""What every tab's content is built on."""

from PyQt6.QtWidgets import QWidget

from ...models.session import Session
from ...models.viewer.tools import Tool
from ..kit.builders import STRETCH, LayoutItem, column, container, row
from ..viewer.tools import tool_button


class Panel(QWidget):
    """A column that keeps to the top. Groups bring their own spacing."""

    def _lay_out(self, *items: LayoutItem) -> None:
        layout = column(*items, STRETCH)
        layout.setSpacing(0)
        self.setLayout(layout)


def tool_row(session: Session, *tools: Tool) -> QWidget:
    """The buttons of some tools, which share the width evenly."""
    layout = row(*(tool_button(session, tool) for tool in tools))
    for index in range(len(tools)):
        layout.setStretch(index, 1)
    return container(layout)
