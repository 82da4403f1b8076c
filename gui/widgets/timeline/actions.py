"""The commands for playback, the range and the cuts."""

from collections.abc import Callable
from functools import partial

from ...models.session import Session
from ..kit.menu_bar import Menus


def add_playback_actions(menus: Menus, session: Session, set_muted: Callable[[bool], object]) -> None:
    playhead = session.playhead

    def go_to_mark(direction: int) -> None:
        times = [key.time for key in session.keyframes.all]
        times += [each.start for each in session.preview.spans] + [each.start for each in session.marks.timed]
        playhead.seek_nearest(times, direction)

    add = menus.section("Playback").add
    add("Play or pause", lambda: playhead.play(0 if playhead.speed else 1), "Space", "play")
    add("Play backwards", partial(playhead.shuttle, -1), "J")
    add("Pause", playhead.pause, "K")
    add("Play forwards", partial(playhead.shuttle, 1), "L")
    add = menus.section("Playback").add
    add("Previous frame", partial(session.preview.step, -1), "Left", "step-backward")
    add("Next frame", partial(session.preview.step, 1), "Right", "step-forward")
    add("Back a second", lambda: playhead.seek(playhead.time - 1), "Shift+Left")
    add("On a second", lambda: playhead.seek(playhead.time + 1), "Shift+Right")
    add("Previous mark", partial(go_to_mark, -1), "Ctrl+Left")
    add("Next mark", partial(go_to_mark, 1), "Ctrl+Right")
    add("Go to the start", partial(playhead.seek_end, -1), "Home")
    add("Go to the end", partial(playhead.seek_end, 1), "End")
    toggle = menus.section("Playback").toggle
    toggle("Loop", partial(setattr, playhead, "looping"), "Ctrl+L", "repeat").setChecked(playhead.looping)
    toggle("Mute", set_muted, "M", "volume-off")


def add_edit_actions(menus: Menus, session: Session) -> None:
    add = menus.section("Edit").add
    add("Set in point", session.range.start_here, "I", "ray-start")
    add("Set out point", session.range.end_here, "O", "ray-end")
    add("Clear in and out", partial(session.range.set, 0, None), "Alt+X")
    add = menus.section("Edit").add
    add("Add a cut", session.cuts.add, "B", "content-cut")
    add("Remove the cut", session.cuts.remove, "Shift+B")
