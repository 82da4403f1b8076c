"""The controls for the current clip's settings, with a keyframe button for those that can have keyframes."""

from collections.abc import Iterable

from PyQt6.QtWidgets import QWidget

from stabilizer.batch.projects.clip import DECLARATIONS, ProjectClip
from stabilizer.settings.schema import FILES, KEYFRAMES
from stabilizer.settings.times import MOMENT
from stabilizer.settings.values import ValueType

from ...models.panels.effects import why_no_effect
from ...models.session import Session
from ...models.timeline.moment_notation import MomentNotation
from ...models.wording.notation import Notation
from ...models.wording.settings import SETTING_WORDS
from ..kit.builders import column, tooltip
from ..kit.dialogs import FileKind
from ..kit.icons import icon
from ..kit.theme import KEYFRAME_COLOUR, MUTED
from .value import ValueControl

_FILE_KINDS = {"gyro": FileKind.GYRO, "lens": FileKind.LENS}


class SettingControl(ValueControl):
    """The control for one setting. It shows the value at the playhead."""

    def __init__(self, session: Session, name: str) -> None:
        self._session, self._name, self._keyframes = session, name, session.keyframes
        declaration, words = DECLARATIONS[name], SETTING_WORDS[name]
        change = session.camera.choose if name in FILES else session.change_setting
        super().__init__(
            words=words,
            kind=declaration.kind,
            default=declaration.default,
            on_change=lambda value: change(name, value),
            file_kind=_FILE_KINDS.get(name, FileKind.ANY),
        )
        self._shown: object = None
        self.names = (name,)
        self.setObjectName(name)
        if name in KEYFRAMES.kinds:
            self.key_button.clicked.connect(lambda: session.keyframes.toggle(name))
            self.key_button.show()
            session.events.subscribe(self._follow_playhead, "playhead")
        session.events.subscribe(self._refresh, "project")
        if name in ("start", "end", "aspect"):  # how these are shown depends on the clip itself
            session.events.subscribe(self._refresh, "clip")
        session.events.subscribe(self._show_reason, "project", "plan")

    def reset(self) -> None:
        """Its keyframes go too."""

        def without_keyframes(clip: ProjectClip) -> ProjectClip:
            others = [key for key in clip.settings.keyframe if key.name != self._name]
            return clip.with_settings(keyframe=others, **{self._name: self._default})

        self._session.edit_clip(without_keyframes)

    def _build_notation(self, kind: ValueType) -> Notation:
        if kind is not MOMENT:
            return super()._build_notation(kind)
        session, is_end = self._session, self._name == "end"
        return MomentNotation(self._words, session.playhead, lambda: session.timecode, is_end=is_end)

    def _differs(self) -> bool:
        return bool(self._keyframes.of(self._name)) or (super()._differs() and not self._is_imposed)

    @property
    def _is_imposed(self) -> bool:
        """Whether the preset decides, in place of the clip's own value."""
        return self._name == "aspect" and bool(self._session.clip and self._session.clip.preset == "vertical")

    def _reset_help(self) -> str:
        return super()._reset_help() + ", and remove its keyframes" * bool(self._keyframes.of(self._name))

    def _refresh(self) -> None:
        self._default = self._session.style.default(self._name)
        self.show_value(
            self._session.bin.rows.of(self._session.bin.current).aspect
            if self._is_imposed
            else self._keyframes.value(self._name)
        )
        if self._name in KEYFRAMES.kinds:
            self._show_key()

    def _follow_playhead(self) -> None:
        if self._keyframes.of(self._name):
            self._refresh()

    def _show_reason(self) -> None:
        if clip := self._session.clip:
            self.show_reason(why_no_effect(self._name, clip, self._session.preview.plan_summary))

    def _show_key(self) -> None:
        is_keyed, is_here = state = (
            bool(self._keyframes.of(self._name)),
            bool(self._keyframes.here(self._name)),
        )
        if state != self._shown:
            self._shown = state
            name, colour = "rhombus" if is_here else "rhombus-outline", KEYFRAME_COLOUR if is_keyed else MUTED
            self.key_button.setIcon(icon(name, colour))
            self.key_button.setToolTip(
                tooltip(f"{'Remove the' if is_here else 'Set a'} keyframe at the playhead")
            )


class SettingControls(QWidget):
    """A column of controls for the named settings."""

    def __init__(self, session: Session, names: Iterable[str]) -> None:
        super().__init__()
        layout = column(*(SettingControl(session, name) for name in names))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
