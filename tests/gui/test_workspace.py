"""The window around the panes: its layout, messages, themes, dialogs and help."""

from dataclasses import replace
from pathlib import Path

import pytest
from PyQt6.QtCore import QDir, QMimeData, QPoint, QSize, Qt, QUrl
from PyQt6.QtGui import QColor, QDragEnterEvent, QDragLeaveEvent, QPalette
from PyQt6.QtWidgets import QApplication, QFileDialog, QSplitter, QTreeWidgetItemIterator

from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.gui.models.editors.edit_names import describe_edit
from stabilizer.gui.models.editors.style import values_at
from stabilizer.gui.widgets.drop import DropHint
from stabilizer.gui.widgets.kit import theme
from stabilizer.gui.widgets.kit.dialogs import FileKind, ask_file, ask_save_file
from tests.gui.actions import Answer, Key, answer

pytestmark = pytest.mark.slow


def places(user):
    QApplication.processEvents()
    widgets = user.window, user.window.status, *user.window.workspace.areas
    return [each.geometry() if each.isVisible() else None for each in widgets]


def test_nothing_moves_for_a_message_and_an_error_is_not_lost_under_the_next(user, shaky):
    user.open(shaky)
    notices, before = user.session.notices, places(user)
    error = "a long error\n" * 99
    notices.show_error(error, clip_is_unreadable=True)
    assert places(user) == before
    notices.show_error("another")
    assert places(user) == before
    notices.show_info("Wrote it", shaky)
    assert places(user) == before
    assert user.find("Messages").text() == "1 error"
    user.click("Messages")
    user.click("Copy all")
    assert error in QApplication.clipboard().text()
    assert not notices.missed_errors


@pytest.mark.parametrize("size", [(960, 490), (1024, 550), (1280, 670), (2560, 1400)])
def test_it_fits_the_screen_less_a_title_bar_and_a_task_bar(new_user, shaky, size):
    user = new_user(QSize(*size))
    user.window.workspace.grab()  # as at the start, while it is hidden
    user.open(shaky)
    assert user.window.size() == QSize(*size)
    assert user.window.viewer.width() > 0.45 * size[0]
    assert user.find("Panels")
    if not user.window.workspace.bin.isVisible():
        assert size[0] < 1280
        user.click("Show the bin")
        assert (places(user)[0].size(), user.window.workspace.bin.isVisible()) == (QSize(*size), True)


def test_the_layout_is_remembered_and_can_be_reset(new_user, shaky):
    user = new_user()
    user.open(shaky)
    first = places(user)[1:]
    handle = user.window.workspace.findChild(QSplitter).handle(1)
    user.drag(handle, handle.rect().center(), handle.rect().center() + QPoint(40, 0))
    user.choose("Show the panels")
    changed = places(user)[1:]
    assert (changed[2].width(), changed[5]) == (pytest.approx(first[2].width() + 40, abs=2), None)
    assert user.window.close()

    again = new_user()
    again.open(shaky)
    assert places(again)[1:] == changed
    again.choose("Reset the layout")
    assert places(again)[1:] == first


def test_a_drop_says_where_it_lands_and_never_moves_the_files(user, shaky):
    user.open(shaky)
    window, hint = user.window, user.window.findChild(DropHint)
    for name, text, place in (
        ("card", "Add card to the bin", window.workspace.bin),
        ("day.stabilizer", "Open the project day", window.workspace),
    ):
        (data := QMimeData()).setUrls([QUrl.fromLocalFile(f"/{name}")])
        actions, shift = (
            Qt.DropAction.MoveAction | Qt.DropAction.CopyAction,
            Qt.KeyboardModifier.ShiftModifier,
        )
        window.dragEnterEvent(
            event := QDragEnterEvent(QPoint(), actions, data, Qt.MouseButton.LeftButton, shift)
        )
        assert (hint.text(), event.dropAction()) == (text, Qt.DropAction.CopyAction)
        assert hint.width() == pytest.approx(place.width(), abs=9)
    window.dragLeaveEvent(QDragLeaveEvent())
    assert hint.isHidden()


def test_the_welcome_page_keeps_a_project_among_many_clips(user, tmp_path):
    user.session.editor.edit([ProjectClip(tmp_path / "a.mp4")])
    user.session.save(path := tmp_path / "day.stabilizer")
    for each in path, *(tmp_path / f"{number}.mp4" for number in range(30)):
        user.window.preferences.add_recent_file(each)
    user.choose("New project")
    user.click("day.stabilizer")
    assert user.session.project.path == path


def test_undo_and_redo_say_what_they_do(user):
    a, b, c = clips = tuple(ProjectClip(Path(name)) for name in "abc")
    for after, words in (
        ((a,), "removing 2 clips"),
        ((*clips, ProjectClip(Path("d"))), "adding a clip"),
        ((b, a, c), "the change of order"),
        ((replace(a, later_parts=(b.source,)), c), "joining the clips"),
        ((a.with_settings(start=1, end=2), b, c), "the change of in and out"),
        (
            (a.with_settings(max_zoom=2), b.with_settings(max_zoom=2), c),
            "the change of zoom limit in 2 clips",
        ),
        ((a.with_style("action"), b, c), "the change of style"),
        ((a.with_settings(**values_at("handheld", 5)), b, c), "the change of steadiness"),
        ((a.with_settings(roll=2, speed=4), b, c), "the change of settings"),
        ((a.with_settings(follow="0.1,0.1,0.2,0.2", aspect="1:1"), b, c), "adding a subject to follow"),
        ((replace(a, destination=Path("e")), b, c), "the change of destination"),
    ):
        assert describe_edit(clips, after) == words
    user.session.editor.edit(clips)
    user.choose("Undo")
    assert [user.window.menus.actions[name].text() for name in ("Undo", "Redo")] == [
        "Undo",
        "Redo adding 3 clips",
    ]


@pytest.mark.parametrize("colours", [theme.LIGHT, theme.DARK])
def test_every_text_has_a_contrast_of_four_and_a_half(colours):
    def luminance(colour):
        linear = (
            c / 12.92 if c < 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(colour).getRgbF()
        )
        return 0.05 + sum(share * c for share, c in zip((0.2126, 0.7152, 0.0722, 0), linear, strict=True))

    texts = colours.text, colours.muted, colours.link, colours.error, colours.warning, colours.success
    grounds = colours.window, colours.base, colours.bar, colours.button, colours.hover, colours.selection
    for pair in [("white", theme.ACCENT), *((text, ground) for text in texts for ground in grounds)]:
        darker, lighter = sorted(map(luminance, pair))
        assert lighter / darker >= 4.5, pair


def test_the_theme_follows_the_system_unless_one_is_chosen(user, monkeypatch):
    def window_colour_under(scheme):
        monkeypatch.setattr(type(hints), "colorScheme", lambda _: scheme)
        hints.colorSchemeChanged.emit(scheme)
        QApplication.processEvents()
        return user.window.welcome.palette().color(QPalette.ColorRole.Window).name()

    hints = QApplication.styleHints()
    assert window_colour_under(Qt.ColorScheme.Light) == theme.LIGHT.window
    assert window_colour_under(Qt.ColorScheme.Dark) == theme.DARK.window
    user.choose("Dark")
    assert window_colour_under(Qt.ColorScheme.Light) == theme.DARK.window


def test_dialogs_filter_in_any_case_and_each_kind_remembers_its_folder(new_user, tmp_path, monkeypatch):
    def offered(window, kind, chosen=""):
        asked = []
        monkeypatch.setattr(
            QFileDialog, "getOpenFileName", lambda *given: asked.extend(given) or (str(chosen), "")
        )
        ask_file(window.viewer, "Choose", kind)
        return asked[2], [each[each.index("(") + 1 : -1].split() for each in asked[3].split(";;")]

    window = new_user().window
    offered(window, FileKind.LUT, tmp_path / "state/warm.cube")
    offered(window, FileKind.CLIP, tmp_path / "a.mp4")
    assert window.close()
    window = new_user().window
    assert offered(window, FileKind.LUT)[0] == str(tmp_path / "state")
    folder, (clips, anything) = offered(window, FileKind.CLIP)
    assert (folder, anything) == (str(tmp_path), ["*"])
    assert [QDir.match(clips, name) for name in ("a.MP4", "b.Mov", "c.mts", "d.THM")] == [True] * 3 + [False]

    (tmp_path / "day.stabilizer").touch()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "day"), ""))
    asked = answer(monkeypatch, Answer.No)
    assert ask_save_file(window, "Save", FileKind.PROJECT, Path("a.stabilizer")) is None
    assert asked == ["Replace day.stabilizer?"]


def test_the_guide_follows_links_shows_pictures_and_searches(user):
    user.choose("Guide")
    page = user.find("Page")
    assert page.toPlainText().startswith("The window")
    assert page.loadResource(2, QUrl("images/window.png")).width() > 200
    page.anchorClicked.emit(QUrl("guide.md#full-frame"))
    assert page.cursorForPosition(QPoint(30, 15)).block().text() == "Full frame"
    assert user.find("Pages").currentItem().text() == "Guide"
    user.bot.keyClicks(user.find("Find in this page"), "ZOOM")
    first = page.textCursor()
    user.bot.keyClick(user.find("Find in this page"), Key.Key_Return)
    assert page.textCursor().selectedText().lower() == first.selectedText().lower() == "zoom"
    assert page.textCursor().position() != first.position()
    user.click("Back")
    assert page.toPlainText().startswith("The window")


def test_the_list_of_shortcuts_has_every_command_with_a_key(user):
    user.choose("Shortcuts")
    rows, each = {}, QTreeWidgetItemIterator(user.find("Shortcuts"))
    while item := each.value():
        rows[item.text(0)] = item.text(1)
        each += 1
    assert (rows["Play or pause"], rows["Undo"]) == ("Space", "Ctrl+Z")
    assert all(rows[name] for name, action in user.window.menus.actions.items() if action.shortcuts())
