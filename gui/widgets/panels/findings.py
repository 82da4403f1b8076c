"""The figures and the advice, which show under every tab."""

from PyQt6.QtWidgets import QWidget

from ...models.advice import advice, figures
from ...models.session import Session
from ..kit.builders import column, label


class Findings(QWidget):
    """What the settings achieve, and the most pressing piece of advice."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._preview = session.preview
        self._figures = label(bold=True)
        self._figures.setAccessibleName("Figures")
        self._advice = label(wrap=True)
        self._advice.setAccessibleName("Advice")
        layout = column(self._advice, self._figures)  # in this order, so that the figures stay in place
        layout.setContentsMargins(10, 4, 4, 4)
        self.setLayout(layout)
        session.events.subscribe(self._refresh, "project", "plan", "shake", "analysis")

    def _refresh(self) -> None:
        self._figures.setText("\n".join(figures(self._preview)))
        self._advice.setText(next(advice(self._preview), ""))
        self._advice.setVisible(bool(self._advice.text()))
