"""The figures and the advice, which show under every tab."""

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QResizeEvent
from PyQt6.QtWidgets import QFrame, QLabel

from ...models.panels.advice import advice, details
from ...models.panels.figures import Figure, Figures
from ...models.session import Session
from ..kit.builders import MARGIN, SPACING, TIGHT, column, eliding_label, row, scaled_font, tooltip, with_role

ADVICE_LINES = 3
_HELP = {
    "Shake removed": "How much of the shake is gone, as measured on the scene's tracked points.",
    "Picture kept": "How much of the picture's area still shows, where it is zoomed the most.",
}


class Findings(QFrame):
    """What the settings achieve, and the most pressing piece of advice. Its size never changes."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        with_role(self, "card")
        self._preview = session.preview
        self._figures = Figures(session.preview)
        self._shake, self._kept = numbers = [_number(title) for title in _HELP]
        self._details, self._advice = eliding_label(role="muted"), eliding_label()
        self._details.setAccessibleName("Figures")
        self._details.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self._advice.setAccessibleName("Advice")
        self._advice.setWordWrap(True)
        self._advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._advice.setFixedHeight(ADVICE_LINES * (self.fontMetrics().lineSpacing() + 1))
        columns = []
        for title, number in zip(_HELP, numbers, strict=True):
            (caption := eliding_label(title)).setAlignment(Qt.AlignmentFlag.AlignHCenter)
            columns.append(column(number, caption))
            columns[-1].setSpacing(0)
        layout = column(row(*columns), self._details, self._advice)
        layout.setSpacing(2 * TIGHT)
        layout.setContentsMargins(MARGIN, SPACING, MARGIN, TIGHT)
        self.setLayout(layout)
        session.events.subscribe(self._refresh, "project", "plan", "shake", "analysis")

    def resizeEvent(self, event: QResizeEvent | None) -> None:  # noqa: N802
        self._refresh()

    def _refresh(self) -> None:
        self._figures.update()
        _show(self._shake, self._figures.shake_removed)
        _show(self._kept, self._figures.picture_kept)
        _show_first(self._details, lines := details(self._preview), self._that_fit(lines))
        _show_first(self._advice, lines := [*advice(self._preview)], "".join(lines[:1]))

    def _that_fit(self, parts: list[str]) -> str:
        """As many as the line holds whole, and at least one."""
        texts = [" \N{MIDDLE DOT} ".join(parts[:count]) for count in range(len(parts), 1, -1)]
        width_of, room = self._details.fontMetrics().horizontalAdvance, self._details.width()
        return next((text for text in texts if width_of(text) < room), "".join(parts[:1]))


def _number(title: str) -> QLabel:
    widget = eliding_label()
    widget.setAccessibleName(title)
    widget.setToolTip(tooltip(_HELP[title]))
    widget.setAlignment(Qt.AlignmentFlag.AlignHCenter)
    widget.setFont(scaled_font(widget, 2, bold=True))
    return widget


def _show(number: QLabel, figure: Figure) -> None:
    number.setText(figure.text)
    number.setEnabled(figure.is_final)
    number.setAccessibleDescription(figure.text + ", draft" * (not figure.is_final))


def _show_first(widget: QLabel, lines: list[str], text: str) -> None:
    """Show the text, with all the lines in the tooltip."""
    if text != widget.text():
        widget.setText(text)
        widget.setAccessibleDescription(text)
    widget.setToolTip("".join(map(tooltip, lines)))
