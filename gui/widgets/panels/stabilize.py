"""The Stabilize tab."""

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtWidgets import QComboBox, QToolButton, QWidget

from stabilizer.preview import PlanSummary, SpanKind
from stabilizer.settings.schema import STYLES, border_mode
from stabilizer.settings.values import Choice

from ...models.clip import DECLARATIONS
from ...models.preview_pipeline import PreviewPipeline
from ...models.session import Session
from ..builders import STRETCH, column, label
from ..controls import SettingControls, ValueControl
from .export import EXPORT_SETTINGS
from .filters import CHAIN_TITLES
from .masks import MASK_KINDS

MAIN_SETTINGS = ("smoothness", "max_zoom", "mode")
ADVANCED_SETTINGS = tuple(
    name
    for name in DECLARATIONS
    if name not in (*MAIN_SETTINGS, *EXPORT_SETTINGS, *MASK_KINDS, *CHAIN_TITLES)
)
CUSTOM_STYLE = "custom"


class SettingsPanel(QWidget):
    """The style, the main settings and what they achieve. Under Advanced are all that no other tab has."""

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
        self._shake_removed = label(bold=True)
        self._share_kept = label(bold=True)
        self._share_filled = label(bold=True)
        self._advice = label(wrap=True)
        advanced = SettingControls(session, ADVANCED_SETTINGS, headings=True)
        layout = column(
            self._style,
            SettingControls(session, MAIN_SETTINGS),
            self._shake_removed,
            self._share_kept,
            self._share_filled,
            self._advice,
            _disclosure_button("Advanced", advanced),
            advanced,
            STRETCH,
        )
        layout.insertSpacing(2, 10)
        self.setLayout(layout)
        session.events.subscribe(self._show_style, "project")
        session.events.subscribe(self._show_figures, "plan", "shake", "analysis")

    def _show_style(self) -> None:
        clip, combo_box = self._session.clip, self._style.editor
        if clip and isinstance(combo_box, QComboBox):
            style = clip.style
            self._style.show_value(style or CUSTOM_STYLE)
            if not style:  # it is shown, but is not on offer
                with QSignalBlocker(combo_box):
                    combo_box.setPlaceholderText(CUSTOM_STYLE)
                    combo_box.setCurrentIndex(-1)

    def _show_figures(self) -> None:
        preview = self._session.preview
        summary, removed = preview.plan_summary, preview.shake_removed
        self._shake_removed.setText("Shake removed: " + ("…" if removed is None else f"{removed:.0%}"))
        self._share_kept.setText("Picture kept: " + (_describe_kept(summary) if summary else "…"))
        self._share_filled.setText(f"Filled border: {summary.share_filled:.1%}" if summary else "")
        self._share_filled.setVisible(bool(summary and border_mode(summary.plan.settings) == "fill"))
        self._advice.setText(_advice(preview))


def _describe_kept(summary: PlanSummary) -> str:
    varies = summary.mean_kept >= summary.share_kept + 0.01
    return f"{summary.share_kept:.0%}" + f", {summary.mean_kept:.0%} on average" * varies


def _advice(preview: PreviewPipeline) -> str:
    if preview.motion and preview.needs_analysis:
        return "The picture is cropped until the clip has been analysed for full frame."
    if not (preview.clip and any(span.kind == SpanKind.CROP_LIMITED for span in preview.spans)):
        return ""
    settings = preview.clip.settings
    if settings.zoom == "none":
        return "The amber stretches would need a zoom to be steadier. Choose one under Advanced."
    other_way = "" if border_mode(settings) else ", or choose the style full-frame,"
    return f"The zoom limit holds the amber stretches back. Raise it{other_way} to steady them more."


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
