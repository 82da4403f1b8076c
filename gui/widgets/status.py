"""The widgets that show a notice, and the progress of work in the background."""

from PyQt6.QtCore import Qt, QUrl
from PyQt6.QtGui import QDesktopServices
from PyQt6.QtWidgets import QFrame, QProgressBar, QSizePolicy, QWidget

from ..models.session import Session
from .kit.builders import button, label, row
from .kit.menu_bar import Menus

MAX_NOTICE_LENGTH = 500  # characters
ERROR_RGB, SUCCESS_RGB, INFO_RGB = "229, 72, 77", "48, 164, 108", "47, 140, 255"
PROGRESS_STEPS = 1000


class NoticeBanner(QFrame):
    """The strip under the pages that shows the current notice, with buttons for what can be done about it."""

    def __init__(self, session: Session, menus: Menus) -> None:
        super().__init__()
        self._session = session
        self.label = label(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._locate_button = button("Find the clip…", menus.actions["Find a moved clip"].trigger)
        self._remove_button = button("Remove the clip", session.bin.remove)
        self._folder_button = button("Show folder", self._show_folder)
        dismiss = button("Dismiss", session.notices.clear)
        layout = row(self.label, self._locate_button, self._remove_button, self._folder_button, dismiss)
        layout.setStretch(0, 1)
        layout.setContentsMargins(10, 4, 4, 4)
        self.setLayout(layout)
        self.setAccessibleName("Message")
        self.hide()
        session.events.subscribe(self._refresh, "notice")

    def _show_folder(self) -> None:
        if (notice := self._session.notices.current) and notice.output:
            QDesktopServices.openUrl(QUrl.fromLocalFile(str(notice.output.parent)))

    def _refresh(self) -> None:
        notice = self._session.notices.current
        self.setVisible(notice is not None)
        if not notice:
            return
        tint = ERROR_RGB if notice.is_error else SUCCESS_RGB if notice.output else INFO_RGB
        self.setStyleSheet(f"NoticeBanner {{ background: rgba({tint}, 70); border-radius: 4px }}")
        ellipsis = "…" if len(notice.text) > MAX_NOTICE_LENGTH else ""
        self.label.setText(notice.text[:MAX_NOTICE_LENGTH] + ellipsis)
        self._locate_button.setVisible(notice.clip_is_unreadable)
        self._remove_button.setVisible(notice.clip_is_unreadable)
        self._folder_button.setVisible(notice.output is not None)


class ProgressIndicator(QWidget):
    """A bar and a Cancel button for the analysis or, when none runs, for the export.

    After an analysis was cancelled or has failed, it offers to start one.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._preview = session.preview
        self._queue = session.queue
        self._label = label()
        self._bar = QProgressBar()
        self._bar.setTextVisible(False)
        self._bar.setFixedSize(130, 10)
        self._bar.setAccessibleName("Progress")
        self._cancel_button = button("Cancel", self._cancel)
        self._analyse_button = button("Analyse", session.preview.analyse)
        layout = row(self._label, self._bar, self._cancel_button, self._analyse_button)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        session.events.subscribe(self._refresh, "analysis", "queue", "clip")

    def _cancel(self) -> None:
        if self._preview.analysis_progress:
            self._preview.cancel_analysis()
        elif export := self._queue.running:
            self._queue.cancel(export)

    def _refresh(self) -> None:
        preview = self._preview
        analysis, export = preview.analysis_progress, self._queue.running
        text = analysis.text if analysis else f"Export: {export.detail}" if export else ""
        if waiting := sum(item is not export for item in self._queue.unfinished):
            text += f" ({waiting} to export next)"
        self._label.setText(text)
        work = analysis or export
        self._bar.setVisible(work is not None)
        self._cancel_button.setVisible(work is not None)
        self._analyse_button.setVisible(preview.needs_analysis and not analysis)
        if work:
            self._bar.setRange(0, 0 if work.share is None else PROGRESS_STEPS)  # with none, it shows as busy
            self._bar.setValue(round(PROGRESS_STEPS * (work.share or 0)))
