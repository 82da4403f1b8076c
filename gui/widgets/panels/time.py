"""The Time tab."""

from stabilizer.settings.keyframes import Keyframe

from ...models.editors.cuts import Cut, CutState
from ...models.session import Session
from ...models.wording.formatting import format_keyframe
from ..controls.group import Group
from ..controls.settings import SettingControls
from ..kit.builders import STRETCH, bind_delete_key, button, row
from ..kit.icons import icon
from ..kit.theme import KEYFRAME_COLOUR, MUTED
from .moments import Entry, ItemList, MomentList
from .panel import Panel


class TimePanel(Panel):
    """The current clip's range, speed, keyframes and cuts."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._lay_out(
            Group(
                "Range and speed",
                SettingControls(session, ["start", "end", "whole_clip", "speed", "fps"]),
                expanded=True,
            ),
            Group("Keyframes", KeyframeList(session), expanded=True),
            Group("Cuts", CutList(session), expanded=True),
        )


class KeyframeList(MomentList[Keyframe]):
    """The current clip's keyframes. As in the timeline, the one at the playhead is selected."""

    def __init__(self, session: Session) -> None:
        view = ItemList("Keyframes", 6, "The diamond beside a setting sets one at the playhead.")
        super().__init__(session, ["keyframe"], view, self._entry)
        self._remove = button("Remove", self._remove_selected, name="Remove keyframe")
        bind_delete_key(view, self._remove)
        self._lay_out(row(STRETCH, self._remove))
        view.currentRowChanged.connect(self._enable_button)
        session.events.subscribe(self._refresh, "project", "clip")
        session.events.subscribe(self._follow_playhead, "playhead")

    def _entry(self, key: Keyframe) -> Entry:
        text = f"{self._session.timecode.format(key.time)}   {format_keyframe(key)}"
        return Entry(text, icon("rhombus-medium", KEYFRAME_COLOUR), key.time)

    def _remove_selected(self) -> None:
        if key := self.selected:
            self._session.keyframes.remove(key)

    def _refresh(self) -> None:
        self._show_items(self._session.keyframes.all, self.selected)
        self._follow_playhead()
        self._enable_button()

    def _follow_playhead(self) -> None:
        here = [key for key in self._items if self._session.playhead.is_at(key.time)]
        if here and self.selected not in here:
            self._view.setCurrentRow(self._items.index(here[0]))

    def _enable_button(self) -> None:
        self._remove.setEnabled(self.selected is not None)


class CutList(MomentList[Cut]):
    """Where the current clip's shots begin."""

    def __init__(self, session: Session) -> None:
        view = ItemList("Cuts", 5, "The clip is one shot. Each shot is steadied by itself.")
        super().__init__(session, ["add_cut", "remove_cut"], view, self._entry)
        self._add = button("Add a cut", session.cuts.add, "Begin a new shot at the playhead.")
        self._remove = button("Remove the cut", session.cuts.remove, "The one that is near the playhead.")
        bind_delete_key(view, self._remove)
        self._lay_out(row(STRETCH, self._add, self._remove))
        view.currentRowChanged.connect(self._go_to_selected)  # the buttons work at the playhead
        session.events.subscribe(self._refresh, "project", "clip", "plan")
        session.events.subscribe(self._enable_buttons, "playhead")

    def _entry(self, cut: Cut) -> Entry:
        picture = icon("close", MUTED) if cut.state == CutState.REMOVED else icon("content-cut")
        return Entry(f"{self._session.timecode.format(cut.time)}   {cut.state}", picture, cut.time)

    def _refresh(self) -> None:
        self._show_items(self._session.cuts.all, self.selected)
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        self._add.setEnabled(self._session.cuts.can_add)
        self._remove.setEnabled(self._session.cuts.near is not None)
