"""The status bar: the notice, and the progress of analysis and of the queue."""

from PyQt6.QtCore import Qt, QTimer
from PyQt6.QtWidgets import QFrame, QLabel, QPushButton, QToolButton, QWidget

from ..models.session import Session
from ..models.wording.formatting import counted
from .kit.builders import (
    ICON_SIZE,
    MARGIN,
    TIGHT,
    button,
    column,
    eliding_label,
    icon_button,
    keeping_room,
    label,
    row,
    tooltip,
)
from .kit.dialogs import show_in_folder
from .kit.icons import icon
from .kit.menu_bar import Menus
from .kit.progress_bar import ProgressBar
from .kit.theme import ERROR
from .messages import notice_icon

MAX_NOTICE_LENGTH = 500  # characters. The list of messages has all of it.
COUNT_INTERVAL = 250  # milliseconds between counts of the clips that are analysed


class StatusBar(QFrame):
    """The strip at the window's foot. Its height never changes, and nothing in it widens the window."""

    def __init__(self, session: Session, menus: Menus) -> None:
        super().__init__()
        self.setObjectName("status")
        self._notices = session.notices
        self.banner = NoticeBanner(session, menus)
        self._messages = icon_button("message-text-outline", "Messages", menus.actions["Messages"].trigger)
        recover = menus.actions["Recover unsaved work"]
        offer = button(recover.text(), recover.trigger, "Open the work of another window that did not close.")
        offer.hide()
        recover.enabledChanged.connect(offer.setVisible)
        progress = QueueProgress(session, menus), AnalysisProgress(session)
        layout = row(self.banner, offer, *progress, self._messages)
        layout.setStretch(0, 1)
        layout.setContentsMargins(MARGIN, TIGHT, TIGHT, TIGHT)
        self.setLayout(layout)
        self.setFixedHeight(max(self.fontMetrics().height(), ICON_SIZE) + 14)
        self.setMinimumWidth(1)
        session.events.subscribe(self._show_missed_errors, "notice")

    def _show_missed_errors(self) -> None:
        count = self._notices.missed_errors
        errors = counted(count, "error") if count else ""
        styles = Qt.ToolButtonStyle
        self._messages.setToolButtonStyle(
            styles.ToolButtonTextBesideIcon if count else styles.ToolButtonIconOnly
        )
        self._messages.setText(errors)
        self._messages.setAccessibleDescription(errors)
        self._messages.setIcon(
            icon("message-alert-outline", ERROR) if count else icon("message-text-outline")
        )


class NoticeBanner(QWidget):
    """The current notice, with buttons for what can be done about it."""

    def __init__(self, session: Session, menus: Menus) -> None:
        super().__init__()
        self._session = session
        self._icon = QLabel()
        self.label = eliding_label()
        self.label.setAccessibleName("Message")
        self._locate_button = button("Find the clip…", menus.actions["Find a moved clip"].trigger)
        self._remove_button = button("Remove the clip", self._remove_clip)
        self._folder_button = button("Show in folder", self._show_in_folder)
        buttons = self._locate_button, self._remove_button, self._folder_button
        layout = row(
            self._icon, self.label, *buttons, icon_button("close", "Dismiss", session.notices.dismiss)
        )
        layout.setStretch(1, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        keeping_room(self).hide()
        session.events.subscribe(self._refresh, "notice")

    def _remove_clip(self) -> None:
        self._session.notices.dismiss()
        self._session.bin.remove([self._session.bin.current])

    def _show_in_folder(self) -> None:
        if (notice := self._session.notices.current) and notice.output:
            show_in_folder(notice.output)

    def _refresh(self) -> None:
        notice = self._session.notices.current
        self.setVisible(notice is not None)
        if not notice:
            return
        text = notice.text[:MAX_NOTICE_LENGTH] + "…" * (len(notice.text) > MAX_NOTICE_LENGTH)
        self._icon.setPixmap(notice_icon(notice).pixmap(ICON_SIZE))
        self.label.setText(text.replace("\n", " "))
        self.label.setToolTip(tooltip(text))
        self.label.setAccessibleDescription(text)
        self._locate_button.setVisible(notice.clip_is_unreadable)
        self._remove_button.setVisible(notice.clip_is_unreadable)
        self._folder_button.setVisible(notice.output is not None)


class Meter(QWidget):
    """A line of text over a thin bar. It only grows while it shows, so that its neighbours stay still."""

    def __init__(self, name: str, caption: QLabel | QPushButton | QToolButton) -> None:
        super().__init__()
        self._caption = caption
        self._bar = ProgressBar(name, 3)
        layout = column(caption, self._bar)
        layout.setSpacing(0)
        layout.setContentsMargins(MARGIN, 0, 0, TIGHT)
        self.setLayout(layout)
        self.hide()

    def show_progress(self, text: str, share: float | None) -> None:
        """With no text it is hidden."""
        self._caption.setText(text)
        width = self._caption.sizeHint().width() + MARGIN
        self.setFixedWidth(width if self.isHidden() else max(width, self.width()))
        self._bar.show_share(share)
        self.setVisible(bool(text))


class QueueProgress(Meter):
    """How far the exports have come. It leads to the queue, where each has its own Cancel."""

    def __init__(self, session: Session, menus: Menus) -> None:
        link = button("", lambda: menus.actions["Queue"].setChecked(True), "Show the queue", "Show the queue")
        link.setObjectName("link")
        super().__init__("Progress of the exports", link)
        queue = session.queue
        session.events.subscribe(lambda: self.show_progress(queue.summary.text, queue.summary.share), "queue")


class AnalysisProgress(QWidget):
    """How far the bin's analysis has come, and that of the clip in view, which can be cancelled or begun."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._all = Meter("Progress of all analyses", label(role="muted"))
        self._current = Meter("Progress of the analysis", label())
        self._cancel_button = button(
            "Cancel analysis", session.preview.cancel_analysis, "Stop analysing the clip in view."
        )
        self._analyse_button = button("Analyse", session.preview.analyse, "Analyse the clip in view.")
        layout = row(self._all, self._current, self._cancel_button, self._analyse_button)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self._count_timer = QTimer(self)
        self._count_timer.setSingleShot(True)
        self._count_timer.timeout.connect(self._count)
        session.events.subscribe(self._refresh, "analysis", "clip", "project")
        session.events.subscribe(self._count_soon, "analyses", "project", "sources")

    def _refresh(self) -> None:
        preview = self._session.preview
        progress = preview.analysis_progress
        self._current.show_progress(*((progress.text, progress.share) if progress else ("", None)))
        self._cancel_button.setVisible(progress is not None)
        self._analyse_button.setVisible(preview.needs_analysis and not progress)

    def _count_soon(self) -> None:
        if not self._count_timer.isActive():
            self._count_timer.start(COUNT_INTERVAL)

    def _count(self) -> None:
        self._all.show_progress(*self._session.bin.progress())
