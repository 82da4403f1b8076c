"""A thin bar for the share of some work that is done."""

from PyQt6.QtWidgets import QProgressBar

STEPS = 1000


class ProgressBar(QProgressBar):
    """A progress bar with no text. `name` is for screen readers, and `height` is in pixels."""

    def __init__(self, name: str, height: int) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setRange(0, STEPS)
        self.setTextVisible(False)
        self.setFixedHeight(height)

    def show_share(self, share: float | None) -> None:
        self.setUpdatesEnabled(False)  # or it would paint all that is pending in the window, at once
        self.setValue(round(STEPS * (share or 0)))
        self.setUpdatesEnabled(True)
