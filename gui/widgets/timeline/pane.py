"""The transport bar and the timeline, with their commands in the menus."""

from collections.abc import Callable

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QMenu, QToolButton, QWidget

from ...models.session import Session
from ..kit.builders import TIGHT, column, tooltip
from ..kit.icons import icon
from ..kit.menu_bar import Menus
from ..kit.preferences import Preferences
from .actions import add_edit_actions, add_playback_actions, add_view_actions
from .timecode_field import TimecodeField
from .timeline import Timeline
from .transport import TransportBar

IN_EVERY_LANE = "Set in point", "Set out point", "Clear in and out", "Add a cut", "Add a keyframe"


class TimelinePane(QWidget):
    """All that lies under the viewer."""

    outgrown = pyqtSignal(arguments=[])  # `wanted_height` has risen
    scrubbed = pyqtSignal(arguments=[])

    def __init__(
        self, session: Session, menus: Menus, preferences: Preferences, set_muted: Callable[[bool], object]
    ) -> None:
        super().__init__()
        self.wanted_height = 0  # the most so far, or the viewer would change its size from clip to clip
        self._timeline = timeline = Timeline(session)
        timeline.lanes_changed.connect(self._follow_lanes)
        timecode = TimecodeField(session, timeline)
        add_playback_actions(menus, session, timeline, timecode, set_muted)
        add_edit_actions(menus, session, timeline)
        _add_plots_button(timeline, add_view_actions(menus, session, timeline, preferences))
        for lane in timeline.lanes:
            lane.scrubbed.connect(self.scrubbed)
            lane.shared_actions = [menus.actions[name] for name in IN_EVERY_LANE]
        for plot in timeline.plots:
            plot.double_clicked.connect(menus.actions["Add a keyframe"].trigger)
        self._transport = TransportBar(session, menus, timecode)
        layout = column(self._transport, timeline)
        layout.setStretch(1, 1)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def _follow_lanes(self) -> None:
        if (
            height := self._transport.sizeHint().height() + self._timeline.wanted_height
        ) > self.wanted_height:
            self.wanted_height = height
            self.outgrown.emit()


def _add_plots_button(timeline: Timeline, menu: QMenu) -> None:
    """In the corner beside the ruler."""
    button = QToolButton(timeline.ruler)
    button.setText("Plots")
    button.setAccessibleName("Plots")
    button.setToolTip(tooltip("Choose which moves of the camera are plotted"))
    button.setIcon(icon("chart-bell-curve-cumulative"))
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setMenu(menu)
    button.setStyleSheet("QToolButton { padding: 0 }")
    button.setGeometry(2 * TIGHT, 0, button.sizeHint().width(), timeline.ruler.minimumHeight() - 1)
