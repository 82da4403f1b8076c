"""The bin: the list of clips, with its buttons, its filter and its footer."""

from PyQt6.QtCore import QPoint, Qt, QTimer
from PyQt6.QtWidgets import QApplication, QLineEdit, QToolButton, QWidget

from stabilizer.batch.projects.clip import ProjectClip

from ...models.bin.listing import SortOrder
from ...models.session import Session
from ..kit.builders import (
    MARGIN,
    STRETCH,
    TIGHT,
    action_button,
    column,
    eliding_label,
    icon_button,
    keeping_room,
    menu_button,
    row,
    tooltip,
)
from ..kit.icons import icon
from ..kit.menu_bar import Menus
from ..kit.theme import ACCENT, WARNING
from .actions import BinActions
from .delegate import Link
from .view import ClipListView

SUMMARY_INTERVAL = 300  # milliseconds between looks at every clip, for the footer and the order


class BinPane(QWidget):
    """The project's clips."""

    def __init__(self, session: Session, menus: Menus) -> None:
        super().__init__()
        self._bin = session.bin
        self._list = ClipListView(session)
        self._filter = self._filter_field()
        self._actions = BinActions(menus, session, self, self._start_filtering)
        self._list.link_clicked.connect(self._follow_link)
        self._list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._list.customContextMenuRequested.connect(self._show_context_menu)
        self._sort_button = menu_button(self._actions.sort_menu, "Sort clips", icon("sort"))
        self._totals = eliding_label(role="muted")
        self._totals.setAccessibleName("Totals")
        self._attention = icon_button("alert", "Clips that need attention", self._show_attention)
        self._attention.setIcon(icon("alert", WARNING))
        self._attention.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        keeping_room(self._attention)
        self._lay_out(menus)
        self._actions.sort_menu.triggered.connect(self._list.scrollToTop)
        for name in "Move clip earlier", "Move clip later":
            menus.actions[name].triggered.connect(self._list.reveal_current)

        self._has_several = False  # selected
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.setInterval(SUMMARY_INTERVAL)
        self._timer.timeout.connect(self._look_at_all)
        session.events.subscribe(self._note_change, "project", "analyses", "sources", "queue")
        session.events.subscribe(self._show_listing, "bin")
        session.events.subscribe(self._follow_selection, "selection")

    def _lay_out(self, menus: Menus) -> None:
        def buttons(*names: str) -> list[QToolButton]:
            return [action_button(menus.actions[name]) for name in names]

        tools = row(
            *buttons("Open", "Add a folder or card"),
            STRETCH,
            *buttons("Copy settings", "Paste settings", "Apply to all"),
            menu_button(self._actions.looks_menu, "Looks", self._actions.looks_menu.icon()),
        )
        tools.setSpacing(TIGHT)
        footer = row(self._totals, self._attention)
        footer.setStretch(0, 1)
        header = column(tools, row(self._filter, self._sort_button))
        header.setContentsMargins(MARGIN, 2 * TIGHT, MARGIN, 0)
        footer.setContentsMargins(MARGIN, 0, MARGIN, 2 * TIGHT)
        layout = column(header, self._list, footer)
        layout.setContentsMargins(0, 0, 0, 0)  # names need all the width
        self.setLayout(layout)

    def _filter_field(self) -> QLineEdit:
        field = QLineEdit()
        field.setAccessibleName("Filter clips by name")
        field.setPlaceholderText("Filter by name")
        field.setClearButtonEnabled(True)
        field.setAcceptDrops(False)  # files go on to the window
        for clear in field.findChildren(QToolButton):
            clear.setAccessibleName("Clear the filter")
            clear.setToolTip(tooltip("Clear the filter"))
            clear.setIcon(icon("close"))
        field.textChanged.connect(self._bin.filter_by)
        field.textChanged.connect(self._list.reveal_current)
        field.returnPressed.connect(self._go_to_matches)
        return field

    def _start_filtering(self) -> None:
        self._filter.setFocus()
        self._filter.selectAll()

    def _go_to_matches(self) -> None:
        shown = self._bin.listing.shown
        if shown and not {clip.key for clip in shown} & {clip.key for clip in self._bin.selected}:
            self._bin.show(shown[0])
        self._list.setFocus()

    def _show_context_menu(self, point: QPoint) -> None:
        self._actions.context_menu.popup(self._list.mapToGlobal(point))

    def _follow_link(self, link: Link, clip: ProjectClip) -> None:
        match link:
            case Link.FIND:
                self._actions.locate(clip)
            case Link.RETRY:
                self._bin.retry([clip])
            case Link.REMOVE:
                self._bin.remove([clip])

    def _show_attention(self) -> None:
        self._bin.listing.sort_by(SortOrder.ATTENTION)
        self._list.scrollToTop()

    def _note_change(self) -> None:
        self._list.repaint_rows()
        if not self._timer.isActive():
            self._timer.start()

    def _look_at_all(self) -> None:
        self._show_totals()
        if self._list.underMouse() or QApplication.activePopupWidget() or QApplication.mouseButtons():
            self._timer.start()  # no row may move while it is aimed at
        else:
            self._bin.listing.settle()

    def _show_listing(self) -> None:
        listing = self._bin.listing
        if self._filter.text() != listing.filter:
            self._filter.setText(listing.filter)
        self._sort_button.setToolTip(
            tooltip(f"Sorted by: {listing.order}" + ", reversed" * listing.is_reversed)
        )
        is_sorted = listing.order != SortOrder.PROJECT or listing.is_reversed
        self._sort_button.setIcon(icon("sort", ACCENT if is_sorted else None))
        self._show_totals()

    def _follow_selection(self) -> None:
        """Going from one clip to another changes no total, and there is much else to do then."""
        had_several, self._has_several = self._has_several, len(self._bin.selected) > 1
        if had_several or self._has_several:
            self._show_totals()

    def _show_totals(self) -> None:
        totals = self._bin.totals()
        self._totals.setText(totals.text)
        self._totals.setToolTip(tooltip(totals.text))
        self._attention.setVisible(totals.needing_attention > 0)
        self._attention.setText(str(totals.needing_attention))
