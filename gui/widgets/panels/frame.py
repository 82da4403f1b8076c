"""The Frame tab."""

from stabilizer.preview import POSITIONS

from ...models.session import Session
from ...models.viewer.tools import Tool
from ..controls.group import Group
from ..controls.settings import SettingControls
from .panel import Panel, tool_row


class FramePanel(Panel):
    """The result's shape, its place in the source, its levelling and its edges."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        crop = SettingControls(session, ["aspect", *POSITIONS]), tool_row(session, Tool.CROP, Tool.FOLLOW)
        edges = SettingControls(session, ["zoom", "full_frame", "border", "rescale"])
        self._lay_out(
            Group("Shape and crop", *crop, expanded=True),
            Group("Level", SettingControls(session, ["roll", "horizon_strength"]), expanded=True),
            Group("Zoom and edges", edges, expanded=True),
        )
