"""The Stabilize tab."""

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtWidgets import QComboBox, QToolButton, QWidget

from stabilizer.batch.projects.clip import DECLARATIONS
from stabilizer.settings.schema import REGIONS, STYLES
from stabilizer.settings.values import Choice

from ...models.session import Session
from ..controls.settings import SettingControls
from ..controls.value import ValueControl
from ..exporting.panel import EXPORT_SETTINGS, PART_SETTINGS
from ..kit.builders import STRETCH, column
from .filters import CHAIN_TITLES
from .frame import FRAME_SETTINGS
from .gyro import GYRO_SETTINGS
from .time import TIME_SETTINGS

MAIN_SETTINGS = ("smoothness", "strength", "max_zoom", "mode")
_ELSEWHERE = (
    *MAIN_SETTINGS,
    *FRAME_SETTINGS,
    *GYRO_SETTINGS,
    *REGIONS,
    *TIME_SETTINGS,
    *CHAIN_TITLES,
    *EXPORT_SETTINGS,
    *PART_SETTINGS,
    "one_pass",  # an export is to be what the preview shows
)
ADVANCED_SETTINGS = tuple(name for name in DECLARATIONS if name not in _ELSEWHERE)
CUSTOM_STYLE = "custom"


class SettingsPanel(QWidget):
    """The style and the main settings. Under Advanced are all that no other tab has."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._style = ValueControl(
            title="Style",
            kind=Choice(tuple(STYLES)),
            default="handheld",
            help="A set of settings for what was filmed.",
            on_change=lambda style: session.edit_clip(lambda clip: clip.with_style(style)),
        )
        advanced = SettingControls(session, ADVANCED_SETTINGS, headings=True)
        layout = column(
            self._style,
            SettingControls(session, MAIN_SETTINGS),
            _disclosure_button("Advanced", advanced),
            advanced,
            STRETCH,
        )
        layout.insertSpacing(2, 10)
        self.setLayout(layout)
        session.events.subscribe(self._show_style, "project")

    def _show_style(self) -> None:
        clip, combo_box = self._session.clip, self._style.editor
        if clip and isinstance(combo_box, QComboBox):
            style = clip.style
            self._style.show_value(style or CUSTOM_STYLE)
            if not style:  # it is shown, but is not on offer
                with QSignalBlocker(combo_box):
                    combo_box.setPlaceholderText(CUSTOM_STYLE)
                    combo_box.setCurrentIndex(-1)


def _disclosure_button(text: str, section: QWidget) -> QToolButton:
    """A button with an arrow that shows and hides a section, which starts hidden."""
    widget = QToolButton()
    widget.setText(text)
    widget.setAccessibleName(text)
    widget.setCheckable(True)
    widget.setAutoRaise(True)
    widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def expand(expanded: bool) -> None:
        section.setVisible(expanded)
        widget.setArrowType(Qt.ArrowType.DownArrow if expanded else Qt.ArrowType.RightArrow)

    expand(False)
    widget.toggled.connect(expand)
    return widget
