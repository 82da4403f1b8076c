"""The Clip menu."""

from functools import partial

from PyQt6.QtWidgets import QWidget

from ...models.session import Session
from ..kit.dialogs import FileKind, ask_file
from ..kit.menu_bar import Menus
from .clip_picker import ClipPicker


def add_clip_actions(menus: Menus, session: Session, parent: QWidget) -> None:
    clips = session.bin

    def locate() -> None:
        if session.clip and (path := ask_file(parent, f"Find {session.clip.source.name}", FileKind.CLIP)):
            clips.relink(path)

    def take_as_one() -> None:
        picker = ClipPicker(parent, clips.clips, session.clip)
        if picker.exec():
            clips.take_as_one(picker.ticked)
        picker.deleteLater()

    add = menus.section("Clip").add
    add("Previous clip", partial(clips.show_neighbour, -1), "Ctrl+Up")
    add("Next clip", partial(clips.show_neighbour, 1), "Ctrl+Down")
    add("Move clip earlier", partial(clips.move, -1), "Alt+Up")
    add("Move clip later", partial(clips.move, 1), "Alt+Down")
    add("Apply to all", clips.apply_to_all)
    add("Take clips as one recording…", take_as_one, "Ctrl+J", enabled=lambda: len(clips.clips) > 1)
    add(
        "Split the recording",
        clips.split_recording,
        enabled=lambda: session.clip and session.clip.later_parts,
    )
    add("Find a moved clip…", locate)
    add("Remove clip", clips.remove, "Ctrl+W")
