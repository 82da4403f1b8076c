"""The four settings that matter most, what they achieve, and all the rest."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QComboBox, QToolButton, QWidget

from stabilizer.settings.schema import STYLES
from stabilizer.settings.values import Choice

from ..models.entry import DECLARED
from ..models.session import Session
from ..models.study import HELD
from .controls import Control, SettingControls
from .export_panel import IN_VIEW as FOR_EXPORT
from .parts import column, label

IN_VIEW = ("smoothness", "max_zoom", "mode")
ELSEWHERE = (*IN_VIEW, *FOR_EXPORT, "ignore", "hold", "pre", "post")


class SettingsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._style = Control(
            "Style", Choice(tuple(STYLES)), "handheld", "A set of settings for what was filmed.",
            lambda style: session.edit(lambda entry: entry.styled(style)),
        )  # fmt: skip
        self.shake, self.kept, self._advice = label(bold=True), label(bold=True), label(wrap=True)
        rest = SettingControls(session, [name for name in DECLARED if name not in ELSEWHERE], headings=True)
        rest.hide()
        more = QToolButton()
        more.setText("Advanced")
        more.setAccessibleName("Advanced")
        more.setCheckable(True)
        more.setAutoRaise(True)
        more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        more.setArrowType(Qt.ArrowType.RightArrow)
        more.toggled.connect(rest.setVisible)
        more.toggled.connect(
            lambda on: more.setArrowType(Qt.ArrowType.DownArrow if on else Qt.ArrowType.RightArrow)
        )
        main = SettingControls(session, IN_VIEW)
        layout = column(self._style, main, self.shake, self.kept, self._advice, more, rest, None)
        layout.insertSpacing(2, 10)
        self.setLayout(layout)
        session.on(self._show_style, "project")
        session.on(self._show_figures, "study", "shake")

    def _show_style(self) -> None:
        if (entry := self._session.entry) and isinstance(combo := self._style.editor, QComboBox):
            self._style.display(entry.style or "custom")
            if not entry.style:
                combo.blockSignals(True)
                combo.setPlaceholderText("custom")
                combo.setCurrentIndex(-1)
                combo.blockSignals(False)

    def _show_figures(self) -> None:
        study, removed = self._session.study, self._session.shake_removed
        self.shake.setText("Shake removed: " + ("…" if removed is None else f"{removed:.0%}"))
        self.kept.setText("Picture kept: " + (f"{study.kept:.0%}" if study else "…"))
        held = study and any(mark.kind == HELD for mark in study.marks)
        self._advice.setText(
            "The zoom limit holds the amber stretches back. Raise it to steady them more." if held else ""
        )
