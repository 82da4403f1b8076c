"""The menu bar: every command, with its shortcut."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PyQt6.QtGui import QAction, QActionGroup, QKeySequence
from PyQt6.QtWidgets import QMainWindow, QMenu

from ..models.session import Session
from .audio_player import AudioPlayer
from .commands import Commands
from .preferences import Preferences
from .theme import THEMES
from .viewer import Viewer, ViewMode
from .viewer_overlays import ViewerOverlay

StandardKey = QKeySequence.StandardKey
SPLIT_STEP = 0.05  # of the viewer's width


class Menus:
    """Fills a window's menu bar, and keeps its actions enabled and ticked as the session changes."""

    def __init__(
        self,
        window: QMainWindow,
        session: Session,
        commands: Commands,
        preferences: Preferences,
        viewer: Viewer,
        audio_player: AudioPlayer,
    ) -> None:
        self._window = window
        self._session = session
        self._commands = commands
        self._preferences = preferences
        self.actions: dict[str, QAction] = {}  # by their texts, without any ellipsis
        self._clip_actions: list[QAction] = []  # those that need a clip
        self._fill_file_menu(self._add_menu("&File"))
        self._fill_edit_menu(self._add_menu("&Edit"))
        self._fill_view_menu(self._add_menu("&View"), viewer)
        self._fill_playback_menu(self._add_menu("&Playback"), audio_player)
        self._device_menu = self._add_menu("&Device")
        self._add_action(self._add_menu("&Help"), "About", commands.show_about, needs_clip=False)
        session.events.subscribe(self._enable_actions, "project")
        session.events.subscribe(self._fill_device_menu, "devices")
        viewer.changed.connect(lambda: self.actions[viewer.mode].setChecked(True))

    def _fill_file_menu(self, menu: QMenu) -> None:
        session, commands = self._session, self._commands
        add = partial(self._add_action, menu)
        add("New project", commands.new_project, StandardKey.New)
        add("Open…", commands.browse, StandardKey.Open, needs_clip=False)
        recent = self._add_menu("Open recent", menu)
        recent.aboutToShow.connect(lambda: self._fill_recent_menu(recent))
        menu.aboutToShow.connect(lambda: recent.setEnabled(bool(self._preferences.recent_files)))
        add("Open the sample clip", commands.open_sample, needs_clip=False)
        menu.addSeparator()
        add("Save project", commands.save, StandardKey.Save)
        add("Save project as…", commands.save_as, "Ctrl+Shift+S")
        menu.addSeparator()
        add("Find a moved clip…", commands.locate_clip)
        add("Previous clip", partial(session.select_neighbour, -1), "Ctrl+Up")
        add("Next clip", partial(session.select_neighbour, 1), "Ctrl+Down")
        add("Move clip earlier", partial(session.move_clip, -1), "Alt+Up")
        add("Move clip later", partial(session.move_clip, 1), "Alt+Down")
        add("Take clips as one recording…", commands.take_as_one, "Ctrl+J")
        add("Split the recording", session.split_recording)
        add("Remove clip", session.remove_clip, "Ctrl+W")
        menu.addSeparator()
        add("Export", commands.export, "Ctrl+E")
        add("Export all", session.export_all, "Ctrl+Shift+E")
        menu.addSeparator()
        add("Quit", self._window.close, "Ctrl+Q", needs_clip=False)

    def _fill_recent_menu(self, menu: QMenu) -> None:
        menu.clear()
        for name in self._preferences.recent_files:
            menu.addAction(_without_mnemonics(name), partial(self._commands.open, [Path(name)]))

    def _fill_edit_menu(self, menu: QMenu) -> None:
        session = self._session
        add = partial(self._add_action, menu)
        add("Undo", session.undo, StandardKey.Undo)
        add("Redo", session.redo).setShortcuts(StandardKey.Redo)
        menu.addSeparator()
        add("Set in point", session.set_in_point, "I").setIconText("In")
        add("Set out point", session.set_out_point, "O").setIconText("Out")
        add("Clear in and out", partial(session.set_range, 0, None), "Alt+X")
        menu.addSeparator()
        add("Add a cut", session.cuts.add, "B")
        add("Remove the cut", session.cuts.remove, "Shift+B")
        menu.addSeparator()
        add("Apply these settings to all", session.apply_to_all)
        add("Copy as command", self._commands.copy_command_line, "Ctrl+Shift+C")

    def _fill_view_menu(self, menu: QMenu, viewer: Viewer) -> None:
        self._add_choices(menu, {mode: partial(viewer.set_mode, mode) for mode in ViewMode}, viewer.mode)
        for number, mode in enumerate(ViewMode, 1):
            self.actions[mode].setShortcut(str(number))
        self._add_action(menu, "Move the split left", partial(viewer.move_split, -SPLIT_STEP), "[")
        self._add_action(menu, "Move the split right", partial(viewer.move_split, SPLIT_STEP), "]")
        self._add_toggle(menu, "Zoom to 100%", viewer.set_actual_size, "Z").setIconText("100%")
        menu.addSeparator()
        for overlay, shortcut, short_text in (
            (ViewerOverlay.CROP_OUTLINE, "C", "Crop"),
            (ViewerOverlay.POINTS, "P", "Points"),
            (ViewerOverlay.MESH, "G", "Mesh"),
        ):
            action = self._add_toggle(menu, overlay, partial(viewer.set_overlay, overlay), shortcut)
            action.setIconText(short_text)
        menu.addSeparator()
        themes = {name: partial(self._commands.choose_theme, name) for name in THEMES}
        self._add_choices(self._add_menu("Theme", menu), themes, self._preferences.theme)

    def _fill_playback_menu(self, menu: QMenu, audio_player: AudioPlayer) -> None:
        session, playhead = self._session, self._session.playhead

        def go_to_mark(direction: int) -> None:
            times = [key.time for key in session.keyframes.all]
            times += [each.start for each in session.preview.spans] + [
                each.start for each in session.marks.timed
            ]
            playhead.seek_nearest(times, direction)

        add = partial(self._add_action, menu)
        add("Play or pause", lambda: playhead.play(0 if playhead.speed else 1), "Space")
        add("Play backwards", partial(playhead.shuttle, -1), "J")
        add("Pause", playhead.pause, "K")
        add("Play forwards", partial(playhead.shuttle, 1), "L")
        add("Previous frame", partial(session.preview.step, -1), "Left")
        add("Next frame", partial(session.preview.step, 1), "Right")
        add("Back a second", lambda: playhead.seek(playhead.time - 1), "Shift+Left")
        add("On a second", lambda: playhead.seek(playhead.time + 1), "Shift+Right")
        add("Previous mark", partial(go_to_mark, -1), "Ctrl+Left")
        add("Next mark", partial(go_to_mark, 1), "Ctrl+Right")
        add("Go to the start", partial(playhead.seek, 0), "Home")
        add("Go to the end", lambda: playhead.seek(playhead.duration), "End")
        menu.addSeparator()
        loop = self._add_toggle(menu, "Loop", partial(setattr, playhead, "looping"), "Ctrl+L")
        loop.setChecked(playhead.looping)
        self._add_toggle(menu, "Mute", audio_player.set_muted, "M")

    def _fill_device_menu(self) -> None:
        devices = self._session.devices
        texts: dict[str | None, str] = {None: "Automatic"}
        for choice, name in devices.names.items():
            texts[choice] = _without_mnemonics(f"{choice}: {name}" if choice.isdecimal() else name)
        if devices.choice not in texts:  # it was there at the last run
            self._commands.choose_device(None)
        choices = {text: partial(self._commands.choose_device, choice) for choice, text in texts.items()}
        self._add_choices(self._device_menu, choices, texts[devices.choice])

    def _enable_actions(self) -> None:
        clip = self._session.clip
        for action in self._clip_actions:
            action.setEnabled(clip is not None)
        self.actions["Take clips as one recording"].setEnabled(len(self._session.project.clips) > 1)
        self.actions["Split the recording"].setEnabled(bool(clip and clip.later_parts))
        self.actions["Undo"].setEnabled(bool(self._session.project.undo_stack))
        self.actions["Redo"].setEnabled(bool(self._session.project.redo_stack))

    def _add_menu(self, title: str, parent: QMenu | None = None) -> QMenu:
        holder = parent or self._window.menuBar()
        assert holder is not None
        menu = QMenu(title, self._window)
        holder.addMenu(menu)
        return menu

    def _add_action(
        self,
        menu: QMenu,
        text: str,
        command: Callable[[], object],
        shortcut: str | StandardKey = "",
        *,
        needs_clip: bool = True,
    ) -> QAction:
        action = QAction(text, menu)
        action.setShortcut(QKeySequence(shortcut))
        action.triggered.connect(lambda: self._commands.finish_typing())
        action.triggered.connect(lambda: command())
        menu.addAction(action)
        self.actions[text.rstrip("…")] = action
        if needs_clip:
            self._clip_actions.append(action)
        return action

    def _add_toggle(
        self, menu: QMenu, text: str, on_toggle: Callable[[bool], object], shortcut: str
    ) -> QAction:
        action = self._add_action(menu, text, lambda: None, shortcut)
        action.setCheckable(True)
        action.toggled.connect(on_toggle)
        return action

    def _add_choices(self, menu: QMenu, commands: Mapping[str, Callable[[], object]], chosen: str) -> None:
        """Add an action for each text, of which one at a time is ticked."""
        group = QActionGroup(menu)
        for text, command in commands.items():
            action = self._add_action(menu, text, command, needs_clip=False)
            group.addAction(action)
            action.setCheckable(True)
            action.setChecked(text == chosen)


def _without_mnemonics(text: str) -> str:
    """A menu reads a lone ampersand as the mark of a shortcut."""
    return text.replace("&", "&&")
