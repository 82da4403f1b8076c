"""The Frame tab."""

from PyQt6.QtWidgets import QWidget

from stabilizer.preview import POSITIONS

from ...models.session import Session
from ...models.tools import Tool
from ..controls.settings import SettingControls
from ..kit.builders import STRETCH, column, label, row
from ..viewer.tools import tool_button

CROP_SETTINGS = ("aspect", *POSITIONS)
LEVEL_SETTINGS = "horizon", "horizon_strength", "roll"
FRAME_SETTINGS = (*CROP_SETTINGS, "rescale", *LEVEL_SETTINGS)


class FramePanel(QWidget):
    """The output's shape, its place in the source, and its levelling."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        crop, level = SettingControls(session, CROP_SETTINGS), SettingControls(session, LEVEL_SETTINGS)
        self._tools = [tool_button(session, tool) for tool in (Tool.PLACE, Tool.FOLLOW)]
        self._positions = [crop.controls[name] for name in POSITIONS]
        self._horizon_strength = level.controls["horizon_strength"]
        layout = column(
            label("Crop", bold=True),
            crop,
            row(*self._tools),
            SettingControls(session, ["rescale"]),
            label("Level", bold=True),
            level,
            STRETCH,
        )
        layout.insertSpacing(4, 10)
        self.setLayout(layout)
        session.events.subscribe(self._enable_controls, "project", "plan")

    def _enable_controls(self) -> None:
        if clip := self._session.clip:
            is_reframed = bool(clip.settings.aspect or clip.settings.size)
            for tool in self._tools:
                tool.setEnabled(is_reframed)
            if self._session.tools.current == Tool.PLACE and not is_reframed:
                self._session.tools.take(None)
            summary = self._session.preview.plan_summary
            for name, control in zip(POSITIONS, self._positions, strict=True):
                control.setEnabled(summary is not None and name in summary.travel)
            self._horizon_strength.setEnabled(clip.settings.horizon == "auto")
