"""The bin of clips."""

from dataclasses import replace

import pytest
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtWidgets import QFileDialog, QInputDialog, QLabel

from stabilizer import Settings, load_settings
from stabilizer.gui.models.analysis.status import AnalysisState, AnalysisStatus
from stabilizer.gui.models.bin import sources
from stabilizer.gui.models.bin.listing import SortOrder
from stabilizer.gui.models.bin.sources import Fault
from stabilizer.gui.widgets.bin.delegate import Link
from stabilizer.preview import ClipFigures, SpanKind
from tests.gui.actions import Answer, Key, answer

pytestmark = pytest.mark.slow
Modifier = Qt.KeyboardModifier
OWN = {
    "start": 0.1, "roll": 3, "aspect": "9:16", "position_x": 0.2, "ignore": "0,0,0.1,0.1", "add_cut": 0.5,
    "keyframe": "0.5:strength=20", "gyro": "off", "scene": "0,0,1,1@0.5",
}  # fmt: skip


@pytest.fixture
def card(user, tmp_path, copy_of_shaky, monkeypatch):
    """A folder of four clips that need no analysis, which the user has opened."""
    monkeypatch.setattr(sources, "POLL_INTERVAL", 0.05)
    (folder := tmp_path / "card" / "DCIM").mkdir(parents=True)
    for name in "abcd":
        copy_of_shaky(folder / f"{name}.mp4")
    user.add(folder.parent)
    return folder


def names(clips):
    return "".join(clip.source.stem for clip in clips)


def listed(user):
    return names(user.find("Clips").model().clips)


def click(user, row, modifier=Modifier.NoModifier, link=None):
    view = user.find("Clips")
    index = view.model().index(row)
    rect = view.visualRect(index)
    at = rect.topLeft() + QPoint(20, 20)
    if link:
        at = view.itemDelegate().links(view.model().row_at(index), rect)[link].center()
    user.bot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, modifier, at)


def spoken(user, row):
    return user.find("Clips").model().index(row).data(Qt.ItemDataRole.AccessibleTextRole)


def test_clips_are_selected_moved_filtered_and_removed(user, card):
    session = user.session
    click(user, 1)
    click(user, 3, Modifier.ShiftModifier)
    click(user, 2, Modifier.ControlModifier)
    assert (names(session.bin.selected), session.clip.name) == ("bd", "d.mp4")
    user.choose("Move clip earlier")
    assert listed(user) == names(session.bin.clips) == "bdac"
    user.press(Key.Key_Delete, user.find("Clips"))
    assert (listed(user), names(session.bin.selected)) == ("ac", "a")
    user.choose("Undo")
    user.choose("Undo")
    assert listed(user) == "abcd"

    user.choose("Select all clips")
    user.type("Filter clips by name", "C.")
    assert (listed(user), names(session.bin.selected)) == ("c", "c")
    user.add(card / "b.mp4")
    assert (listed(user), session.clip.name) == ("abcd", "b.mp4")
    assert "Duplicate" in session.notices.current.text
    user.add(card)
    assert (listed(user), session.clip.name) == ("abcd", "b.mp4")
    user.choose("Duplicate")
    user.wait(lambda: "0:01 long" in spoken(user, 2))
    assert (listed(user), spoken(user, 2).splitlines()[0]) == ("abbcd", "b.mp4 (2)")


def test_what_needs_attention_rises_but_not_under_the_pointer(user, card, monkeypatch):
    session, view, statuses = user.session, user.find("Clips"), {}
    monkeypatch.setattr(session.analyses, "of", lambda clip: statuses.get(clip.source.stem, AnalysisStatus()))
    monkeypatch.setattr(view, "underMouse", lambda: True)
    user.choose(SortOrder.ATTENTION)
    for name, spans in ("a", {}), ("b", {SpanKind.REDUCED: 0.01}), ("c", {SpanKind.LOST: 0.3}):
        statuses[name] = AnalysisStatus(AnalysisState.DONE, figures=ClipFigures(0.8, 0.9, spans, ()))
    statuses["d"] = AnalysisStatus(AnalysisState.FAILED, error=f"{card / 'd.mp4'}: is <b>odd")
    session.events.emit("analyses")
    user.wait(lambda: user.find("Totals").text() == "4 clips, 0:05, 3 ready")
    assert listed(user) == "abcd"
    monkeypatch.setattr(view, "underMouse", lambda: False)
    user.wait(lambda: listed(user) == "dcba")
    assert "Subject lost in 30% of the clip" in spoken(user, 1)
    assert "Is &lt;b&gt;odd" in view.model().index(0).data(Qt.ItemDataRole.ToolTipRole)
    assert names(session.bin.clips) == "abcd"


@pytest.mark.parametrize("command", ["Apply to all", "Paste settings", "look"])
def test_a_clip_keeps_its_own_under_the_settings_of_another(user, card, command):
    session, given = user.session, {"strength": 60, "post": "unsharp", "max_zoom": 1.4}
    first, second = session.bin.clips[:2]
    session.editor.edit_clips([second], lambda clip: clip.with_settings(**OWN))
    session.edit_clip(
        lambda clip: replace(clip, destination=card).with_settings(
            strength=60, post="unsharp", crf=30, roll=-1, size="160x90", keyframe="0:max_zoom=1.4"
        )
    )
    before = session.bin.clips
    user.choose("Copy settings")
    session.bin.select(before[1:] if command != "Apply to all" else [first])
    if command == "look":
        session.sharing.looks.save("mine", session.sharing.copied.settings)
        user.wait(lambda: session.sharing.looks.names)
        session.sharing.apply_look("mine")
        user.wait(lambda: session.bin.clips != before)
    else:
        user.choose(command)
        given["crf"] = 30
    assert [clip.settings for clip in session.bin.clips] == [
        before[0].settings, Settings(**OWN, **given), Settings(**given), Settings(**given),
    ]  # fmt: skip
    assert session.bin.clips[2].destination == (None if command == "look" else card)
    assert "On b.mp4, keyframes still decide" in session.notices.current.text
    user.choose("Undo")
    assert session.bin.clips == before


def test_a_look_of_any_name_is_a_settings_file_that_is_kept(user, card, new_user, tmp_path, monkeypatch):
    typed = ["../<b>&é%41", ".nul", "CON"]
    user.session.edit_clip(lambda clip: clip.with_settings(strength=30, roll=2, codec="vp9"))
    for name in typed:
        monkeypatch.setattr(QInputDialog, "exec", lambda dialog, name=name: dialog.setTextValue(name) or True)
        user.choose("Save as a look")
    user.wait(lambda: len(user.session.sharing.looks.names) == 3)
    assert [load_settings(path) for path in (tmp_path / "state/looks").iterdir()] == [
        Settings(strength=30)
    ] * 3
    looks = new_user().session.sharing.looks
    user.wait(lambda: looks.names == typed)
    *offered, _, _, deleting = user.find("Looks").menu().actions()
    assert [each.text() for each in offered] == ["../<b>&&é%41", ".nul", "CON"]
    answer(monkeypatch, Answer.Yes)
    deleting.menu().actions()[0].trigger()
    user.wait(lambda: user.session.sharing.looks.names == typed[1:])


def test_rows_recover_when_the_card_comes_back_or_is_found(user, card, tmp_path, monkeypatch):
    session = user.session

    def wait_for(*faults):
        user.wait(lambda: tuple(session.bin.sources.of(clip).fault for clip in session.bin.clips) == faults)

    user.wait(lambda: all(session.bin.sources.of(clip).poster for clip in session.bin.clips))
    whole = (card / "d.mp4").read_bytes()
    (card / "d.mp4").write_bytes(whole[:999])
    wait_for(None, None, None, Fault.UNREADABLE)
    assert "a copy was interrupted" in spoken(user, 3)
    click(user, 3)
    user.wait(lambda: session.notices.has_error)
    (card / "d.mp4").write_bytes(whole)
    user.wait(lambda: session.preview.clip_summary)

    moved = card.rename(tmp_path / "moved")
    wait_for(*[Fault.OFFLINE] * 4)
    moved.rename(card)
    wait_for(*[None] * 4)
    card.rename(moved)
    wait_for(*[Fault.OFFLINE] * 4)
    click(user, 0, link=Link.REMOVE)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(moved / "c.mp4"), ""))
    click(user, 1, link=Link.FIND)
    wait_for(*[None] * 3)
    assert [clip.source for clip in session.bin.clips] == [moved / f"{name}.mp4" for name in "bcd"]


def test_a_row_tells_of_its_export_even_after_the_queue_is_cleared(user, card):
    session = user.session
    session.edit_clip(lambda clip: replace(clip, format="fusion", destination=card.parent.parent))
    session.exports.export([session.clip])
    assert spoken(user, 0).endswith(("Queued for export", "Being exported"))
    assert user.exported().output
    session.queue.clear_finished()
    assert spoken(user, 0).endswith("Exported")
    session.change_setting("roll", 2.0)
    assert spoken(user, 0).endswith("Changed since its export")
    assert "export" not in spoken(user, 1).splitlines()[-1].lower()


def test_a_bad_file_is_a_plain_message_and_a_moved_clip_is_found(user, shaky, tmp_path, monkeypatch):
    (bad := tmp_path / "<img src=x>.mp4").write_text("not a video")
    user.window.commands.open([bad])
    user.wait(user.window.status.banner.isVisible)
    assert user.window.status.banner.label.text().startswith(f"{bad}: is not a video")
    shown = [each for each in user.window.findChildren(QLabel) if each.text()]
    assert {each.textFormat() for each in shown} == {Qt.TextFormat.PlainText}
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(shaky), ""))
    user.click("Find the clip")
    user.wait(lambda: not user.session.bin.is_searching)
    assert user.frame().result.full_size == (320, 180)


def test_a_project_opens_on_a_good_clip_and_gets_none_from_an_earlier_search(user, shaky, tmp_path):
    session, bad, path = user.session, tmp_path / "bad.mp4", tmp_path / "day.stabilizer"
    bad.write_text("none")
    session.exports.choices.last_folder = tmp_path
    user.add(bad, shaky)
    assert session.clip.destination == tmp_path
    assert not session.project.unsaved
    user.wait(lambda: session.bin.rows.of(session.project.clips[0]).is_broken)
    assert session.bin.progress()[0] in ("", "0 of 1 clip analysed")
    session.save(path)
    session.load(path)
    assert session.clip.source == shaky
    session.bin.add([tmp_path])
    session.load(None)
    assert (session.bin.is_searching, session.notices.current) == (False, None)
    user.add(bad)
    assert [clip.source for clip in session.project.clips] == [bad]
