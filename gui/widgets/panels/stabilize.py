"""The Stabilize tab, which is all that most clips need."""

from stabilizer.settings.schema import STRENGTHS

from ...models.session import Session
from ...models.viewer.tools import Tool
from ..controls.group import Group
from ..controls.settings import SettingControl, SettingControls
from ..kit.builders import MARGIN, column, row
from ..viewer.tools import tool_button
from .panel import Panel
from .steadiness import SteadinessControl
from .styles import StyleButtons


class StabilizePanel(Panel):
    """The style, the steadiness and the horizon, over the settings behind them."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        draw = tool_button(session, Tool.HORIZON)
        draw.setText("Draw it")
        horizon = row(SettingControl(session, "horizon"), draw)
        horizon.setStretch(0, 1)
        first = column(StyleButtons(session), SteadinessControl(session), horizon)
        first.insertSpacing(1, MARGIN)
        first.addSpacing(MARGIN)
        self._lay_out(
            first,
            Group("Fine tuning", SettingControls(session, ["smoothness", "max_zoom", "strength", "mode"])),
            Group("Kinds of shake", SettingControls(session, ["model", *STRENGTHS[1:]])),
        )
