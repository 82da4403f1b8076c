"""Giving the settings of one clip, or of a saved look, to others. What belongs to a clip stays with it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from stabilizer import Settings
from stabilizer.batch.projects.clip import LOOK_SETTINGS, PER_CLIP_SETTINGS, ProjectClip, with_look

from ..editors.keyframes import shown_value
from ..events import EventBus
from ..notices import NoticeBoard
from ..playhead import Playhead
from ..project.editor import ClipChange, ProjectEditor
from ..wording.formatting import name_clips, setting_title
from .looks import Looks


class SettingsSharing:
    """Copy, paste, Apply to all and looks. Each is one edit, and its notice says what did not carry over."""

    def __init__(
        self,
        editor: ProjectEditor,
        events: EventBus,
        notices: NoticeBoard,
        playhead: Playhead,
        looks: Looks,
        selected: Callable[[], Sequence[ProjectClip]],
    ) -> None:
        self.looks = looks
        self.copied: ProjectClip | None = None
        self._editor = editor
        self._events = events
        self._notices = notices
        self._playhead = playhead
        self._selected = selected

    def copy(self) -> None:
        if clip := self._as_shown():
            self.copied = clip
            self._events.emit("selection")  # which Paste can now be given
            self._notices.show_info(f"Copied the settings of {clip.name}.{_about_its_keyframes(clip)}")

    def paste(self) -> None:
        if self.copied:
            self._give_choices(self.copied, self._selected())

    def apply_to_all(self) -> None:
        self._apply_to(self._editor.project.clips)

    def apply_to_selected(self) -> None:
        self._apply_to(self._selected())

    def _apply_to(self, clips: Sequence[ProjectClip]) -> None:
        clip = self._as_shown()
        if clip and (others := [each for each in clips if each.key != clip.key]):
            self._give_choices(clip, others, _about_its_keyframes(clip))

    def save_look(self, name: str) -> None:
        if clip := self._as_shown():
            self.looks.save(name, clip.settings)

    def apply_look(self, name: str) -> None:
        self.looks.load(name, partial(self._give_look, name, {clip.key for clip in self._selected()}))

    def _as_shown(self) -> ProjectClip | None:
        """The current clip, in which a setting with keyframes has the value that its control shows."""
        if not (clip := self._editor.clip):
            return None
        time = self._playhead.time
        shown = {name: shown_value(clip.settings, name, time) for name in _keyed([clip])}
        return clip.with_settings(**shown)

    def _give_choices(self, giver: ProjectClip, clips: Sequence[ProjectClip], remark: str = "") -> None:
        self._give(clips, lambda clip: clip.with_choices_of(giver), f"the settings of {giver.name}", remark)

    def _give_look(self, name: str, keys: set[int], look: Settings) -> None:
        clips = [clip for clip in self._editor.project.clips if clip.key in keys]
        changed = {clip.key: with_look(clip.settings, look) for clip in clips}
        remark = ""
        for setting in LOOK_SETTINGS:
            wanted = getattr(look, setting)
            if refusing := [each for each in clips if getattr(changed[each.key], setting) != wanted]:
                remark += (
                    f" {setting_title(setting)} was left as it is on {name_clips(refusing)}, "
                    "where it does not go with another setting."
                )
        self._give(
            clips, lambda clip: replace(clip, settings=changed[clip.key]), f"the look “{name}”", remark
        )

    def _give(self, clips: Sequence[ProjectClip], change: ClipChange, what: str, remark: str) -> None:
        if not (clips and self._editor.edit_clips(clips, change)):
            return
        text = f"Gave {what} to {name_clips(clips)}.{remark}"
        if keyed := [clip for clip in clips if _keyed([clip])]:
            where = name_clips(keyed)
            text += f" On {where}, keyframes still decide {_titles(_keyed(keyed))}."
        self._notices.show_info(
            f"{text} Range, framing, roll, masks, keyframes and gyro stay with each clip."
        )


def _keyed(clips: Iterable[ProjectClip]) -> set[str]:
    """The settings that can be shared, and have keyframes in any of the clips."""
    return {key.name for clip in clips for key in clip.settings.keyframe}.difference(PER_CLIP_SETTINGS)


def _titles(names: Iterable[str]) -> str:
    return " and ".join(sorted(map(setting_title, names)))


def _about_its_keyframes(clip: ProjectClip) -> str:
    keyed = _keyed([clip])
    return f" The value of {_titles(keyed)} is that at the playhead." if keyed else ""
