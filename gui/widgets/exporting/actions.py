"""The commands that export, and the header's buttons."""

from pathlib import Path

from PyQt6.QtWidgets import QApplication, QWidget

from stabilizer.batch.projects.clip import SAME
from stabilizer.settings.export_formats import EXPORTS

from ...models.exporting.presets import EDITOR, KINDS, preset_title
from ...models.session import Session
from ...models.wording.formatting import count_clips
from ..controls.inputs import ChoiceBox
from ..kit.builders import button, container, row, tooltip, with_role
from ..kit.dialogs import Answer, ask
from ..kit.menu_bar import Menus
from ..kit.preferences import Preferences

REMEMBERED_FOLDER = "exports"  # its name among the preferences' folders


def add_export_actions(menus: Menus, session: Session) -> None:
    exports, queue = session.exports, session.queue

    def copy_command_line() -> None:
        if clipboard := QApplication.clipboard():
            command = exports.command_line()
            clipboard.setText(command)
            session.notices.show_info("Copied the command for this clip. Paste it into a terminal.")

    def show_several() -> None:
        if len(queue.unfinished) > 1:
            menus.actions["Queue"].setChecked(True)

    def export_all() -> None:
        """The header shows one clip's preset, which is easily taken for that of all."""
        if (clip := session.clip) and not exports.choices.are_alike:
            question = (
                "The clips have different presets or folders. Export all like this one?\n\n"
                f"{clip.name}\n{preset_title(clip.preset)}, to {clip.used_destination}"
            )
            labels = {Answer.Yes: "All like this one", Answer.No: "Each as it is set"}
            answer = ask(
                section.menu.parentWidget() or section.menu,
                question,
                Answer.Yes | Answer.No | Answer.Cancel,
                labels,
            )
            if answer not in labels or (answer == Answer.Yes and not exports.choices.give_to_all(clip)):
                return
        exports.export_all()

    section = menus.section("File")
    add = section.add
    add("Export", exports.export_selected, "Ctrl+E", "export-variant").triggered.connect(show_several)
    add("Export all", export_all, "Ctrl+Shift+E").triggered.connect(show_several)
    add("Copy as command", copy_command_line, "Ctrl+Shift+C", "console")
    add("Cancel all exports", queue.cancel_all, enabled=lambda: queue.unfinished)
    add(
        "Retry all exports",
        exports.retry_all,
        enabled=lambda: any(item.can_retry for item in queue.items),
    )
    if preferences := Preferences.of(section.menu):
        remembered = preferences.folder(REMEMBERED_FOLDER)
        exports.choices.last_folder = Path(remembered) if remembered else None
        exports.choices.on_folder_chosen = lambda folder: preferences.set_folder(REMEMBERED_FOLDER, folder)


def export_button(menus: Menus, session: Session) -> QWidget:
    """The selected clips' preset, and the buttons that export them or all."""
    choices = session.exports.choices

    def use_for_all() -> None:
        preset = session.clip.preset if session.clip else SAME
        session.bin.select_all()
        choices.choose_preset(preset)

    def refresh() -> None:
        preset, count = choices.preset, len(session.bin.selected)
        presets.show_choice(preset, preset_title(preset) if preset else "Several presets")
        has_several = len(session.project.clips) > 1
        export.setText(f"Export {count_clips(count)}" if has_several else "Export")
        everything.setVisible(has_several)
        export.setAccessibleDescription(export.text())

    at_hand = [*(kind for kind in KINDS if kind != EDITOR), *(n for n, e in EXPORTS.items() if e.for_plugin)]
    presets = ChoiceBox({each: preset_title(each) for each in at_hand}, ("Use for all clips", use_for_all))
    presets.setAccessibleName("Preset")
    presets.setToolTip(tooltip("What is written of the selected clips. The Export tab has more."))
    presets.chosen.connect(lambda preset: choices.choose_preset(preset) if preset else None)
    help = "Write the selected clips (Ctrl+E). Your originals are never changed."
    export = with_role(button("Export 000 clips", menus.actions["Export"].trigger, help, "Export"), "primary")
    everything = button("Export all", menus.actions["Export all"].trigger, "Write every clip (Ctrl+Shift+E).")
    export.ensurePolished()
    export.setFixedWidth(export.sizeHint().width())  # so that nothing moves as the selection grows
    metrics = presets.fontMetrics()
    presets.setFixedWidth(metrics.horizontalAdvance(preset_title(SAME)) + 3 * metrics.height())
    session.events.subscribe(refresh, "project", "selection")
    return container(row(presets, export, everything))
