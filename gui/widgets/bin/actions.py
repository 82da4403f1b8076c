"""The bin's commands in the menus."""

from functools import partial

from PyQt6.QtWidgets import QInputDialog, QLineEdit, QMenu, QWidget

from stabilizer.batch.projects.clip import ProjectClip

from ...models.bin.listing import SortOrder
from ...models.bin.looks import MAX_NAME_LENGTH
from ...models.session import Session
from ..kit.dialogs import FileKind, ask_file, ask_folder, confirm, show_in_folder
from ..kit.icons import icon
from ..kit.menu_bar import Command, Menus, Section, always, without_mnemonics


class BinActions:
    """Adds the commands, and holds the menus that the bin's own buttons and rows open."""

    def __init__(self, menus: Menus, session: Session, parent: QWidget, start_filtering: Command) -> None:
        self._session = session
        self._parent = parent
        self._bin = clips = session.bin
        sharing = session.sharing

        def has_several() -> bool:
            return len(clips.clips) > 1

        adding = menus.section("Clip").add
        adding(
            "Add a folder or card…", self._add_folder, "Ctrl+Shift+O", "folder-plus-outline", enabled=always
        )

        going = menus.section("Clip")
        going.add("Previous clip", partial(clips.show_neighbour, -1), "Ctrl+Up", enabled=has_several)
        going.add("Next clip", partial(clips.show_neighbour, 1), "Ctrl+Down", enabled=has_several)
        going.add("Select all clips", clips.select_all, "Ctrl+A", enabled=has_several)
        going.add("Filter clips by name", start_filtering, "Ctrl+F", "magnify")
        self.sort_menu = self._sort_menu(going.submenu("Sort clips by"))

        giving = menus.section("Clip")
        settings = [
            giving.add("Copy settings", sharing.copy, "Ctrl+C", "content-copy"),
            giving.add(
                "Paste settings",
                sharing.paste,
                "Ctrl+V",
                "content-paste",
                enabled=lambda: sharing.copied and session.clip,
            ),
            giving.add(
                "Apply to all", sharing.apply_to_all, "Ctrl+Shift+A", "check-all", enabled=has_several
            ),
        ]
        looks = giving.submenu("Looks")
        self.looks_menu = looks.menu
        self.looks_menu.setIcon(icon("palette-swatch-outline"))
        self._save_look = looks.add("Save as a look…", self._ask_look_name, icon="plus")
        self._delete_menu = looks.submenu("Delete a look").menu
        self.looks_menu.aboutToShow.connect(sharing.looks.refresh)
        self._listed: list[str] | None = None
        self._list_looks()
        session.events.subscribe(self._list_looks, "looks")

        add = menus.section("Clip").add
        arranging = [
            add("Duplicate", clips.duplicate, icon="content-duplicate"),
            add(
                "Take clips as one recording",
                clips.take_as_one,
                "Ctrl+J",
                "link-variant",
                enabled=lambda: len(clips.selected) > 1,
            ),
            add(
                "Split the recording",
                clips.split_recording,
                icon="link-variant-off",
                enabled=lambda: any(clip.later_parts for clip in clips.selected),
            ),
        ]
        add("Move clip earlier", partial(clips.move, -1), "Alt+Up", enabled=has_several)
        add("Move clip later", partial(clips.move, 1), "Alt+Down", enabled=has_several)

        mending = menus.section("Clip")
        add = mending.add
        files = [
            add(
                "Stop analysing",
                lambda: clips.stop(clips.selected),
                icon="stop",
                enabled=lambda: any(clips.rows.of(clip).can_stop for clip in clips.selected),
            ),
            add(
                "Try again",
                lambda: clips.retry(clips.selected),
                icon="refresh",
                enabled=lambda: any(clips.rows.of(clip).can_retry for clip in clips.selected),
            ),
            add(
                "Find a moved clip…",
                lambda: self.locate(clips.current),
                icon="file-search-outline",
            ),
            add(
                "Show clip in folder",
                lambda: show_in_folder(clips.current.source),
                icon="folder-outline",
            ),
            add("Remove clip", clips.remove, "Ctrl+W", "trash-can-outline"),
        ]

        self.context_menu = QMenu(parent)
        for group in [*settings, self.looks_menu.menuAction()], arranging, files:
            self.context_menu.addActions(filter(None, group))
            self.context_menu.addSeparator()
        for menu in mending.menu, self.context_menu:  # what analysis allows changes too often to follow
            menu.aboutToShow.connect(menus.enable_actions)

    def locate(self, clip: ProjectClip) -> None:
        if path := ask_file(self._parent, f"Find {self._bin.lost_file(clip).name}", FileKind.CLIP):
            self._bin.relink(path, clip)

    def _add_folder(self) -> None:
        if folder := ask_folder(self._parent, "Add a folder or card", FileKind.CLIP):
            self._bin.add([folder])

    def _sort_menu(self, section: Section) -> QMenu:
        listing = self._bin.listing
        section.choices({order: partial(listing.sort_by, order) for order in SortOrder}, listing.order)
        choices = dict(zip(SortOrder, section.menu.actions(), strict=True))
        section.menu.addSeparator()
        reverse = section.add(
            "Reversed", lambda: listing.sort_by(listing.order, reverse=not listing.is_reversed)
        )
        reverse.setCheckable(True)

        def tick() -> None:
            choices[listing.order].setChecked(True)
            reverse.setChecked(listing.is_reversed)

        self._session.events.subscribe(tick, "bin")
        section.menu.setIcon(icon("sort"))
        return section.menu

    def _list_looks(self) -> None:
        sharing, menu = self._session.sharing, self.looks_menu
        if (names := sharing.looks.names) == self._listed:
            return
        self._listed = names
        for action in menu.actions()[: menu.actions().index(self._save_look)]:
            menu.removeAction(action)
            action.deleteLater()
        self._delete_menu.clear()
        self._delete_menu.setEnabled(bool(names))
        for name in names:
            text = without_mnemonics(name)
            menu.insertAction(self._save_look, menu.addAction(text, partial(sharing.apply_look, name)))
            self._delete_menu.addAction(text, partial(self._delete_look, name))
        menu.insertSeparator(self._save_look)

    def _ask_look_name(self) -> None:
        dialog = QInputDialog(self._parent)
        dialog.setWindowTitle("Save as a look")
        dialog.setLabelText("A look holds how this clip is steadied and filtered.\nName:")
        dialog.setOkButtonText("Save")
        dialog.setTextValue("My look")
        if line := dialog.findChild(QLineEdit):
            line.setAccessibleName("Name of the look")
            line.setMaxLength(MAX_NAME_LENGTH)
        name = " ".join(dialog.textValue().split()) if dialog.exec() else ""
        dialog.deleteLater()
        taken = self._session.sharing.looks.named_like(name)
        if name and (not taken or confirm(self._parent, f"Replace the look “{taken}”?")):
            self._session.sharing.save_look(name)

    def _delete_look(self, name: str) -> None:
        if confirm(self._parent, f"Delete the look “{name}”? Clips that have it keep their settings."):
            self._session.sharing.looks.delete(name)
