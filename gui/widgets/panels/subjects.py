"""The Subject tab."""

from collections.abc import Callable

from PyQt6.QtWidgets import QPushButton, QWidget

from stabilizer.settings.schema import REGIONS

from ...models.editors.marks import Mark
from ...models.panels.mark_text import describe_mark, typed_rectangle
from ...models.session import Session
from ...models.viewer.tools import Tool
from ...models.wording.settings import SETTING_WORDS
from ..controls.group import Group
from ..controls.inputs import ChoiceBox, Field
from ..controls.labels import hint
from ..kit import dialogs
from ..kit.builders import MARGIN, STRETCH, bind_delete_key, button, column, container, row, tooltip
from ..kit.icons import icon
from ..kit.theme import MASK_COLOURS
from ..viewer.tools import TOOLS
from .moments import Entry, ItemList, MomentList
from .panel import Panel, tool_row


class SubjectsPanel(Panel):
    """What is marked in the picture: subjects, the scene, and parts to ignore."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        tools = column(
            hint("Pick a tool, then click or drag in the picture."),
            tool_row(session, Tool.HOLD, Tool.FOLLOW),
            tool_row(session, Tool.IGNORE, Tool.SCENE),
        )
        tools.addSpacing(MARGIN)
        self._lay_out(
            tools,
            Group("Marks", MarkList(session), expanded=True),
            Group("By numbers, or from an image", _typed_marks(session)),
        )


class MarkList(MomentList[Mark]):
    """The current clip's marks. Its selection is that of the viewer and the timeline."""

    def __init__(self, session: Session) -> None:
        view = ItemList("Marks", 11, "Nothing is marked, so the scene is found by itself.")
        super().__init__(session, REGIONS, view, self._entry)
        self._marks = marks = session.marks
        self._start = self._button("From here", marks.start_here, "Begin this mask at the playhead.")
        self._end = self._button("To here", marks.end_here, "End this mark at the playhead.")
        self._clear = self._button("Always", marks.clear_range, "Take its range of time away.")
        self._remove = self._button("", marks.remove, "Remove this mark", "Remove mark")
        self._remove.setIcon(icon("delete-outline"))
        bind_delete_key(view, self._remove)
        self._lay_out(row(self._start, self._end, self._clear, STRETCH, self._remove))
        view.currentRowChanged.connect(lambda: marks.select(self.selected))
        session.events.subscribe(self._refresh, "project", "clip", "tool")
        session.events.subscribe(self._enable_buttons, "playhead")

    def _entry(self, mark: Mark) -> Entry:
        picture = icon(TOOLS[Tool(mark.kind)].icon, MASK_COLOURS[mark.kind])
        return Entry(
            describe_mark(mark, self._session.timecode), picture, mark.start if mark.is_timed else None
        )

    def _button(self, text: str, command: Callable[[Mark], object], help: str, name: str = "") -> QPushButton:
        return button(text, lambda: self.selected and command(self.selected), help, name)

    def _refresh(self) -> None:
        self._show_items(self._marks.all, self._marks.selected)
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        mark = self.selected
        self._start.setEnabled(mark is not None and not mark.is_subject)
        self._end.setEnabled(mark is not None and self._marks.can_end_here(mark))
        self._clear.setEnabled(mark is not None and mark.has_range)
        self._remove.setEnabled(mark is not None)


def _typed_marks(session: Session) -> QWidget:
    """Ways to add a mark with no mouse."""
    titles = {name: SETTING_WORDS[name].title for name in REGIONS}
    kind, rectangle = ChoiceBox(titles), Field()
    kind.setAccessibleName("Kind of mark")
    kind.show_choice(REGIONS[0], titles[REGIONS[0]])
    rectangle.setAccessibleName("Rectangle")
    rectangle.setPlaceholderText("Left, top, width, height in %")
    rectangle.setToolTip(tooltip("0, 80, 100, 20 is the lowest fifth of the picture. Enter adds it."))

    def add_rectangle(text: str) -> None:
        with session.editor.reporting_errors():
            session.marks.add(REGIONS[kind.currentIndex()], typed_rectangle(text))

    def add_image() -> None:
        if path := dialogs.ask_file(kind, "Choose a mask image", dialogs.FileKind.IMAGE):
            session.marks.add(REGIONS[kind.currentIndex()], path)

    rectangle.entered.connect(add_rectangle)
    image = button(
        "Mask image…", add_image, "Its white part counts or, if it has transparency, its painted part."
    )
    top = row(kind, image)
    top.setStretch(0, 1)
    return container(column(top, rectangle))
