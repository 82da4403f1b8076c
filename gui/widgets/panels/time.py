"""The Time tab."""

from PyQt6.QtWidgets import QWidget

from stabilizer.settings.keyframes import Keyframe

from ...models.editors.cuts import Cut
from ...models.formatting import format_keyframe, format_time
from ...models.session import Session
from ..controls.settings import SettingControls
from ..kit.builders import STRETCH, bind_delete_key, button, column, label, row
from .moments import MomentList

TIME_SETTINGS = ("speed", "keyframe", "add_cut", "remove_cut")


class TimePanel(QWidget):
    """The current clip's speed, keyframes and cuts."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._keyframes = MomentList[Keyframe](
            "Keyframes",
            session.playhead,
            lambda key: f"{format_time(key.time)}   {format_keyframe(key)}",
            lambda key: key.time,
        )
        self._remove_keyframe = button("Remove", self._remove_selected_keyframe, name="Remove keyframe")
        bind_delete_key(self._keyframes, self._remove_keyframe)
        self._cuts = MomentList[Cut](
            "Cuts",
            session.playhead,
            lambda cut: f"{format_time(cut.time)}   {cut.state}",
            lambda cut: cut.time,
        )
        self._add_cut = button("Add a cut", session.cuts.add, "Begin a new shot at the playhead.")
        self._remove_cut = button("Remove the cut", session.cuts.remove, "The one that is near the playhead.")
        layout = column(
            SettingControls(session, ["speed"]),
            row(label("Keyframes", bold=True), STRETCH, self._remove_keyframe),
            self._keyframes,
            label("The diamond beside a setting sets one.", wrap=True),
            row(label("Cuts", bold=True), STRETCH, self._add_cut, self._remove_cut),
            self._cuts,
            STRETCH,
        )
        layout.insertSpacing(4, 10)
        layout.insertSpacing(1, 10)
        self.setLayout(layout)
        session.events.subscribe(self._refresh, "project", "plan")
        session.events.subscribe(self._enable_buttons, "playhead")

    def _remove_selected_keyframe(self) -> None:
        if key := self._keyframes.selected:
            self._session.keyframes.remove(key)

    def _refresh(self) -> None:
        self._keyframes.show_items(self._session.keyframes.all)
        self._cuts.show_items(self._session.cuts.all)
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        self._remove_keyframe.setEnabled(self._keyframes.count() > 0)
        self._add_cut.setEnabled(self._session.cuts.can_add)
        self._remove_cut.setEnabled(self._session.cuts.near is not None)
