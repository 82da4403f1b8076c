"""The commands for playback, the range, cuts, keyframes and the timeline's view."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtGui import QKeySequence
from PyQt6.QtWidgets import QMenu, QWidget

from stabilizer.preview import AXES
from stabilizer.settings.schema import KEYFRAMES, STRENGTHS

from ...models.session import Session
from ...models.wording.formatting import setting_title
from ..kit.builders import popup_menu
from ..kit.menu_bar import Menus
from .timeline import Timeline

KEY_ZOOM = 2.0
FIRST_PLOTS = "Pan", "Tilt"


def add_playback_actions(
    menus: Menus, session: Session, timeline: Timeline, timecode: QWidget, set_muted: Callable[[bool], object]
) -> None:
    playhead = session.playhead

    def go_to_mark(direction: int) -> None:
        times = [key.time for key in session.keyframes.all]
        times += [each.start for each in session.flags.all] + [each.start for each in session.marks.timed]
        playhead.seek_nearest(times, direction)
        timeline.focus_at_playhead()

    add = menus.section("Playback").add
    add("Play or pause", lambda: playhead.play(0 if playhead.speed else 1), "Space", "play")
    add("Play backwards", partial(playhead.shuttle, -1), "J")
    add("Pause", playhead.pause, "K")
    add("Play forwards", partial(playhead.shuttle, 1), "L")
    add = menus.section("Playback").add
    add("Previous frame", partial(session.preview.step, -1), "Left", "step-backward")
    add("Next frame", partial(session.preview.step, 1), "Right", "step-forward")
    add("Back a second", partial(playhead.seek_by, -1), "Shift+Left")
    add("On a second", partial(playhead.seek_by, 1), "Shift+Right")
    add("Previous mark", partial(go_to_mark, -1), "Ctrl+Left")
    add("Next mark", partial(go_to_mark, 1), "Ctrl+Right")
    add("Go to the start", partial(playhead.seek_end, -1), "Home", "skip-backward")
    add("Go to the end", partial(playhead.seek_end, 1), "End", "skip-forward")
    add("Go to a timecode", timecode.setFocus, "Ctrl+G")
    toggle = menus.section("Playback").toggle
    toggle("Loop", partial(setattr, playhead, "looping"), "Ctrl+L", "repeat").setChecked(playhead.looping)
    toggle("Mute", set_muted, "M", "volume-off")


def add_edit_actions(menus: Menus, session: Session, timeline: Timeline) -> None:
    def add_keyframe() -> None:
        """In the lane that has the focus, unless that has one here. Or else the user chooses one."""
        if (name := timeline.keyed_setting) and not session.keyframes.here(name):
            timeline.add_keyframe(name)
            return
        menu = popup_menu(timeline.ruler)
        finer = QMenu("Strength of one part", menu)
        for name in KEYFRAMES.kinds:
            parent = finer if name in STRENGTHS[1:] else menu
            parent.addAction(setting_title(name), partial(timeline.add_keyframe, name))
        menu.addMenu(finer)
        menu.setActiveAction(menu.actions()[0])
        menu.popup(timeline.ruler.at_playhead())

    add = menus.section("Edit").add
    add("Set in point", session.range.start_here, "I", "ray-start")
    add("Set out point", session.range.end_here, "O", "ray-end")
    add("Clear in and out", partial(session.range.set, 0, None), "Alt+X")
    add = menus.section("Edit").add
    add("Add a cut", session.cuts.add, "B", "content-cut")
    add("Remove the cut", session.cuts.remove, "Shift+B")
    add("Add a keyframe…", add_keyframe, "D", "rhombus-outline")
    add("Show the remedies", timeline.show_remedies)


def add_view_actions(menus: Menus, session: Session, timeline: Timeline) -> QMenu:
    """Returns the menu of the plots."""
    view, playhead, section = session.view, session.playhead, menus.section("View")
    zoom_in = section.add(
        "Zoom the timeline in", partial(view.zoom_by, KEY_ZOOM), "+", "magnify-plus-outline"
    )
    zoom_in.setShortcuts([QKeySequence("+"), QKeySequence("=")])
    section.add("Zoom the timeline out", partial(view.zoom_by, 1 / KEY_ZOOM), "-", "magnify-minus-outline")
    section.add("Show the whole clip", view.fit, "\\", "arrow-expand-horizontal")
    section.add("Show the range", lambda: view.show_stretch(playhead.in_point, playhead.range_end), "Alt+\\")
    plots = section.submenu("Plots")
    for name in AXES:
        timeline.show_plot(name, False)
        plots.toggle(f"Plot the {name.lower()}", partial(timeline.show_plot, name)).setChecked(
            name in FIRST_PLOTS
        )
    plots.menu.addSeparator()
    plots.toggle("Plot only the shake", timeline.plot_only_shake).setChecked(True)
    return plots.menu
