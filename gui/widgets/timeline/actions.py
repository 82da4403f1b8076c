"""The commands for playback, the range, cuts, keyframes and the timeline's view."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtGui import QKeySequence
from PyQt6.QtWidgets import QMenu, QWidget

from stabilizer.preview import AXES
from stabilizer.settings.schema import KEYFRAMES, STRENGTHS

from ...models.panels.effects import why_no_effect
from ...models.session import Session
from ...models.wording.formatting import setting_title
from ..kit.builders import popup_menu, tooltip
from ..kit.menu_bar import Menus
from ..kit.preferences import Preferences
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
        menu, clip = popup_menu(timeline.ruler), session.clip
        finer, keyed = QMenu("Strength of one part", menu), []
        for name in KEYFRAMES.kinds:
            parent = finer if name in STRENGTHS[1:] else menu
            action = parent.addAction(setting_title(name), partial(timeline.add_keyframe, name))
            assert action
            if clip and (reason := why_no_effect(name, clip, session.preview.plan_summary)):
                action.setEnabled(False)
                action.setToolTip(tooltip(reason))
                parent.setToolTipsVisible(True)
            elif parent is menu and session.keyframes.of(name):
                keyed.append(action)
        menu.addMenu(finer)
        menu.setActiveAction((keyed or menu.actions())[0])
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


def add_view_actions(menus: Menus, session: Session, timeline: Timeline, preferences: Preferences) -> QMenu:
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

    def add_switch(text: str, name: str, apply: Callable[[bool], object], *, at_first: bool) -> None:
        action = plots.toggle(text, apply)
        action.setChecked(preferences.is_on(f"plots/{name}", at_first))
        apply(action.isChecked())
        action.toggled.connect(partial(preferences.switch, f"plots/{name}"))

    for name in AXES:
        show = partial(timeline.show_plot, name)
        add_switch(f"Plot the {name.lower()}", name.lower(), show, at_first=name in FIRST_PLOTS)
    plots.menu.addSeparator()
    add_switch("Plot only the shake", "only_shake", timeline.plot_only_shake, at_first=True)
    return plots.menu
