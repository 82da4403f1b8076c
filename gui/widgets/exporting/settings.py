"""The encoder's, the file's and the machine's settings, folded away."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PyQt6.QtWidgets import QWidget

from stabilizer.batch.projects.clip import DECLARATIONS, ProjectClip
from stabilizer.settings.values import Choice, Rate, Switch, ValueType

from ...models.exporting.presets import open_choices
from ...models.session import Session
from ...models.wording.settings import SETTING_WORDS
from ...models.wording.words import Words
from ..controls.group import Group
from ..controls.value import ValueControl
from ..kit.builders import column

GROUPS = {
    "Video": (
        "codec", "editing_codec", "prores_profile", "dnxhr_profile", "crf", "bitrate", "preset", "size",
        "interpolation",
    ),
    "File": (
        "container", "editing_container", "audio", "sound", "metadata", "as_one", "skip_blurred",
        "timeline_fps", "overwrite",
    ),
    "For checking": ("compare", "debug_view"),
    "This computer": ("hardware", "encoder_threads", "memory_budget"),
}  # fmt: skip
_SOUND = Words("Sound", "Keep the sound, in the form that the preset needs, or leave it out.")
_TIMELINE_RATE = Words(
    "Timeline's rate", "The editor's frame rate, if it is not the clip's.", {None: "The clip's"}
)
_OVERWRITE = Words(
    "Replace files",
    "Replace an earlier export, and do not number the new one. An original is never replaced.",
)


class ExportSettings(QWidget):
    """Controls that show the current clip's values, and change those of all the selected clips.

    Each shows only while it has an effect.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._controls: dict[str, tuple[ValueControl, Callable[[ProjectClip], object]]] = {}
        self._add_special_controls()
        for name in {name for names in GROUPS.values() for name in names} - self._controls.keys():
            self._add_setting(name, name, DECLARATIONS[name].kind, DECLARATIONS[name].default)
        self._groups = {
            names: Group(title, *(self._controls[name][0] for name in names))
            for title, names in GROUPS.items()
        }
        layout = column(*self._groups.values())
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def refresh(self) -> None:
        if not (clip := self._session.clip):
            return
        shown = open_choices(clip) | {"overwrite"}
        for name, (control, value_of) in self._controls.items():
            control.setVisible(name in shown)
            if name in shown:
                control.show_value(value_of(clip))
            else:  # so that its group neither marks nor resets it
                control.show_default()
        for names, group in self._groups.items():
            group.setVisible(not shown.isdisjoint(names))
        can_split = clip.may_write_chapters
        self._controls["as_one"][0].show_reason(
            "" if can_split else "A range or a file's name makes one file."
        )

    def _add_setting(self, key: str, name: str, kind: ValueType, default: Any) -> None:
        words, change = SETTING_WORDS[name], self._session.exports.choices.change_setting
        control = ValueControl(words, kind, default, partial(change, name))
        if key == name:
            control.names = (name,)
        control.setObjectName(key)
        self._controls[key] = control, lambda clip: getattr(clip.used_settings, name)

    def _add_special_controls(self) -> None:
        exports = self._session.exports
        choices = exports.choices

        def add(key: str, control: ValueControl, value_of: Callable[[ProjectClip], object]) -> None:
            control.setObjectName(key)
            self._controls[key] = control, value_of

        def set_sound(keep: bool) -> None:
            choices.change_setting("audio", "copy" if keep else "none")

        def set_overwrite(overwrite: bool) -> None:
            exports.overwrite = overwrite
            exports.next_outputs.update()
            self.refresh()

        self._add_setting("editing_codec", "codec", Choice(("prores", "dnxhr")), "prores")
        self._add_setting("editing_container", "container", Choice(("mov", "mxf")), "mov")
        add(
            "sound",
            ValueControl(_SOUND, Switch(), True, set_sound),
            lambda clip: clip.settings.audio != "none",
        )
        one_file = ValueControl(SETTING_WORDS["as_one"], Switch(), False, choices.set_one_file)
        add("as_one", one_file, lambda clip: not clip.writes_chapters)
        rate = ValueControl(_TIMELINE_RATE, Rate(), None, choices.set_timeline_fps)
        add("timeline_fps", rate, lambda clip: clip.timeline_fps)
        add(
            "overwrite", ValueControl(_OVERWRITE, Switch(), False, set_overwrite), lambda _: exports.overwrite
        )
