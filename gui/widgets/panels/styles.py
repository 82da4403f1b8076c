"""The styles, as large buttons."""

from functools import partial

from PyQt6.QtWidgets import QWidget

from ...models.panels.effects import why_no_effect
from ...models.session import Session
from ...models.wording.settings import STYLE_WORDS
from ..controls.large_button import LargeButton
from ..kit.builders import TIGHT, column, tooltip

_ICONS = {
    "handheld": "cellphone", "walking": "walk", "action": "bike-fast", "tripod": "camera-lock-outline",
    "full-frame": "arrow-expand-all",
}  # fmt: skip


class StyleButtons(QWidget):
    """That of the current clip's style is down. None is if its settings are those of no style."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setObjectName("style")
        self._buttons = {
            style: LargeButton(_ICONS[style], words.title, words.help, words.help)
            for style, words in STYLE_WORDS.items()
        }
        for style, button in self._buttons.items():
            button.clicked.connect(partial(self._choose, style))
        layout = column(*self._buttons.values())
        layout.setSpacing(TIGHT + 1)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        session.events.subscribe(self._refresh, "project")

    def _choose(self, style: str, _: bool) -> None:
        self._session.style.choose(style)

    def _refresh(self) -> None:
        if clip := self._session.clip:
            for style, button in self._buttons.items():
                button.setChecked(style == self._session.style.style)
            full_frame, reason = self._buttons["full-frame"], why_no_effect("full_frame", clip, None)
            full_frame.setEnabled(not reason)
            full_frame.line.setText(reason or STYLE_WORDS["full-frame"].help)
            full_frame.setAccessibleDescription(full_frame.line.text())
            full_frame.setToolTip(tooltip(full_frame.line.text()))
