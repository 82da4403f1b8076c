"""The one slider from more picture to more steadiness."""

from PyQt6.QtCore import QRect, Qt
from PyQt6.QtGui import QColor, QPainter, QPaintEvent

from ...models.editors.style import REACH
from ...models.panels.effects import STEADINESS, why_no_effect
from ...models.session import Session
from ...models.wording.formatting import format_setting
from ..controls.form import Control
from ..controls.inputs import Slider
from ..controls.labels import small_button
from ..kit.builders import STRETCH, column, eliding_label, label, row, tooltip
from ..kit.theme import colours

HELP = (
    "Steadying needs room to move the picture in, so more steadiness crops more. The mark is the style's own."
)


class SteadinessControl(Control):
    """It sets the smoothness and the zoom limit together, and says what they are."""

    def __init__(self, session: Session) -> None:
        super().__init__(STEADINESS)
        self._session = session
        self._slider = _MarkedSlider(-REACH, REACH)
        self._slider.setAccessibleName("Steadiness")
        self._slider.setToolTip(tooltip(HELP))
        self._slider.valueChanged.connect(session.style.slide)
        self._caption = eliding_label(role="muted")
        self._caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._reset_button = small_button("restore", "Reset Steadiness", self.reset, "Go back to the mark")
        under = row(self._caption, self._reset_button)
        under.setSpacing(0)
        under.insertSpacing(0, self._reset_button.width())
        under.setStretch(1, 1)
        ends = row(label("More picture", bold=True), STRETCH, label("More steadiness", bold=True))
        layout = column(ends, self._slider, under)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        session.events.subscribe(self._refresh, "project", "plan")

    def reset(self) -> None:
        self._session.style.slide(0)

    def _refresh(self) -> None:
        if not (clip := self._session.clip):
            return
        style, reason = self._session.style, why_no_effect(STEADINESS, clip, None)
        self._slider.setEnabled(not reason)
        step = self._slider.value() if self._slider.isSliderDown() else style.step
        self._slider.show_position(step)
        self._set_is_default(not step)
        self._reset_button.setVisible(bool((step or style.is_by_hand) and not reason))
        limit = f"zoom of up to {format_setting('max_zoom', round(clip.settings.max_zoom, 2))}"
        own = f"With a {limit}" if step else "As the style has it"
        if style.has_nothing_to_gain:
            own = "This clip needs no more zoom"
        self._caption.setText(reason or (f"Set by hand: {limit}" if style.is_by_hand else own))
        self._slider.setAccessibleDescription(f"{self._caption.text()}. {HELP}")


class _MarkedSlider(Slider):
    """It has a mark at 0."""

    def paintEvent(self, event: QPaintEvent | None) -> None:  # noqa: N802
        with QPainter(self) as painter:
            mark = QRect(self.handle_at(0).center().x(), 0, 2, self.height())
            painter.fillRect(mark, QColor(colours().muted if self.isEnabled() else colours().line))
        super().paintEvent(event)
