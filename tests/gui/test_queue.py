"""The queue of exports."""

import multiprocessing
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QPlainTextEdit

from stabilizer import CancelledError, Progress, StabilizerError
from stabilizer.batch.exports import ExportResult
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.core.part_folders import part_folder
from stabilizer.gui.models.exporting.progress import ExportProgress
from stabilizer.gui.widgets.kit import dialogs
from stabilizer.gui.widgets.queue.table_model import Column
from tests.gui.actions import Key
from tests.media import colours

pytestmark = pytest.mark.slow
LEFT = Qt.MouseButton.LeftButton


class HeldWorker:
    """In place of the queue's process. Each export lasts until the test ends it."""

    def __init__(self):
        self.jobs, self.ended, self.pid = [], 0, 77
        self._outcome, self._go = None, threading.Event()

    def run(self, work, arguments, is_stale, on_message, is_cancelled):
        self.jobs.append(arguments[0])
        try:
            on_message(Progress(stage="render", done=1, total=4))
            while not self._go.wait(0.002):
                if is_stale():
                    raise CancelledError("cancelled")
            self._go.clear()
            if isinstance(self._outcome, str):
                raise StabilizerError(self._outcome)
            return self._outcome
        finally:
            self.ended += 1

    def end(self, error="", warnings=()):
        """The window has not heard of it yet when this returns."""
        ended = self.ended
        self._outcome = error or ExportResult(Path("/out/a.mp4"), warnings)
        self._go.set()
        while self.ended == ended:
            threading.Event().wait(0.002)

    def close(self):
        pass


class Table:
    """The table of a queue of four exports, of which the first runs."""

    def __init__(self, user, folder):
        self.user, self.queue = user, user.session.queue
        self.worker = self.queue._worker = HeldWorker()
        self.queue._is_being_analysed = lambda _: False
        user.session.exports._known = lambda _: SimpleNamespace(work=1, obstacle="")
        user.session.editor.edit([ProjectClip(folder / f"{name}.mp4") for name in "abcd"])
        user.choose("Export all")
        self.view = user.find("Export queue")
        self.wait_for(0)

    @property
    def states(self):
        return " ".join(item.state for item in self.queue.items)

    def wait_for(self, row):
        self.user.wait(lambda: self.queue.items[row].share)

    def at(self, row, column):
        return self.view.visualRect(self.view.model().index(row, column)).center()

    def text(self, row, column):
        return self.view.model().index(row, column).data()

    def click(self, row, column):
        self.user.bot.mouseClick(self.view.viewport(), LEFT, pos=self.at(row, column))


@pytest.fixture
def table(user, tmp_path):
    return Table(user, tmp_path)


def test_a_rows_cancel_stops_only_that_row_whichever_is_selected(table):
    table.click(3, Column.CLIP)
    table.click(1, Column.CANCEL)
    assert table.states == "Running Cancelled Waiting Waiting"
    table.click(0, Column.CANCEL)
    table.user.bot.mouseDClick(table.view.viewport(), LEFT, pos=table.at(0, Column.CANCEL))
    table.wait_for(2)
    assert table.states == "Cancelled Cancelled Running Waiting"
    table.user.click("Cancel all")
    table.user.wait(lambda: table.worker.ended == 2)
    assert table.states == "Cancelled Cancelled Cancelled Cancelled"
    assert [job.source.name for job in table.worker.jobs] == ["a.mp4", "c.mp4"]


@pytest.mark.parametrize("is_known", [True, False])
def test_a_cancel_that_comes_too_late_leaves_the_file_done_and_the_next_running(table, is_known):
    table.worker.end()
    if is_known:
        table.wait_for(1)
    table.click(0, Column.CANCEL)
    table.wait_for(1)
    assert table.states == "Done Running Waiting Waiting"


def test_rows_that_shift_take_no_cancel_from_the_mouse_or_the_keyboard(table):
    user, viewport = table.user, table.view.viewport()
    table.worker.end()
    table.wait_for(1)
    table.click(0, Column.CLIP)
    table.queue.clear_finished()
    user.press(Key.Key_Delete, table.view)
    assert table.states == "Running Waiting Waiting"

    table.worker.end()
    table.wait_for(1)
    user.bot.mousePress(viewport, LEFT, pos=table.at(1, Column.CANCEL))
    table.queue.clear_finished()
    user.bot.mouseRelease(viewport, LEFT, pos=table.at(1, Column.CANCEL))
    assert table.states == "Running Waiting"

    table.click(1, Column.CLIP)
    user.session.exports.export(user.session.project.clips[:1])
    user.press(Key.Key_Delete, table.view)
    assert table.states == "Running Cancelled Waiting"
    user.window.viewer.setFocus()  # a table that was clicked leaves Left and Right to the playhead
    for key in (Key.Key_Right,) * Column.RETRY + (Key.Key_Return,):
        user.press(key, table.view)
    assert table.states == "Running Waiting Waiting"


def test_rows_tell_what_happened_and_one_notice_comes_at_the_end(table, monkeypatch, tmp_path):
    user, shown, notices = table.user, [], []
    monkeypatch.setattr(dialogs, "show_in_folder", shown.append)
    user.session.events.subscribe(lambda: notices.append(user.session.notices.current), "notice")
    user.choose("Export all")  # as a double click would
    assert (table.text(0, Column.STATE), table.queue.summary) == ("25%", ("Exporting 1 of 4", 0.25 / 4))
    table.worker.end(warnings=("the sound is left out",))
    table.wait_for(1)
    assert table.text(3, Column.TIME)
    assert table.queue.summary.text.endswith(" left")
    table.worker.end(f"{tmp_path / 'b.mp4'}: is <b>empty")
    for row in 2, 3:
        table.wait_for(row)
        table.worker.end()
    user.exported()
    assert [table.text(row, Column.STATE) for row in range(3)] == ["Done, with 1 note", "Is <b>empty", "Done"]
    told = [each.text for each in notices if each and "xport" in each.text]
    assert told == ["Exports: 3 done, 1 failed. The queue says why."]
    table.click(0, Column.FOLDER)
    table.click(1, Column.FOLDER)
    assert shown == [Path("/out/a.mp4")]
    table.click(0, Column.DETAILS)
    assert table.view.findChild(QPlainTextEdit).toPlainText().endswith("The sound is left out.")


def test_a_retry_takes_the_clip_as_it_is_now_but_keeps_the_rows_preset(table, tmp_path):
    session = table.user.session
    table.queue.cancel(*table.queue.items[1:])
    table.worker.end("the disk is full")
    table.user.exported()
    session.exports.choices.choose_preset("vertical")
    session.exports.choices.set_destination(str(tmp_path / "big"))
    session.change_setting("roll", 2.0)
    table.user.click("Retry all")
    table.wait_for(0)
    job = table.worker.jobs[-1]
    assert (job.destination, job.settings.roll, job.settings.purpose) == (tmp_path / "big", 2, None)
    assert table.states == "Running Waiting Waiting Waiting"


@pytest.mark.parametrize("passes", ["r", "ar", "aar", "arr", "rarr"])
def test_progress_only_rises_over_any_passes(passes):
    progress, shares = ExportProgress([3, 1, 1][: passes.count("r")], 0.3), []
    for stage in passes:
        for done in range(1, 11):
            progress.update(Progress(stage={"a": "analyze", "r": "render"}[stage], done=done, total=10))
            shares.append(progress.share)
    assert shares == sorted(shares)
    assert (shares[0] <= 0.1, shares[-11:][0] < 0.9, shares[-1]) == (True, True, 0.99)


def test_a_missing_clip_is_passed_over_and_the_others_share_a_process(user, shaky, copy_of_shaky, tmp_path):
    session, workers = user.session, set()
    session.events.subscribe(lambda: workers.add(session.queue._worker._worker), "queue")
    user.open(shaky)
    late = tmp_path / "late.mp4"
    session.editor.edit([ProjectClip(late), session.clip, session.clip.with_settings(roll=1).duplicate()])
    session.bin.select_all()
    session.exports.choices.choose_preset("csv")
    user.wait(lambda: not any(map(session.analyses.is_under_way, session.project.clips)))
    user.wait(lambda: session.bin.rows.of(session.project.clips[0]).obstacle)
    user.click("Export")
    assert "late.mp4 is not there" in session.queue.items[0].error
    user.exported()
    assert [each.state for each in session.queue.items] == ["Failed", "Done", "Done"]
    assert len(workers - {None}) == 1
    user.wait(
        lambda: not {each.pid for each in multiprocessing.active_children()} & {w.pid for w in workers if w}
    )

    copy_of_shaky(late)
    (tmp_path / "late.csv").write_text("mine")
    user.click("Retry all")
    session.bin.select(session.project.clips[:2])
    session.exports.choices.choose_preset("sharing")
    session.exports.choices.change_setting("preset", "ultrafast")
    user.tab("Export")
    user.click("Join clips")
    user.type("Its length", "0.5")
    user.click("Join the selected clips")
    assert user.exported().output == tmp_path / "late.sharing.joined.mp4"
    assert len(colours(user.exported().output)) == 40 + 40 - 15
    assert (tmp_path / "late.csv").read_text() == "mine"
    assert (tmp_path / "late-2.csv").exists()
    assert not [*tmp_path.glob(".stabilizer*")]


def test_what_a_killed_worker_was_writing_is_removed(table, tmp_path):
    (part := part_folder(tmp_path / "a.stable.mp4")).mkdir()
    (part / f"{table.worker.pid}-half.part").touch()
    table.worker.end("the process that worked on it died (Killed)")
    table.wait_for(1)
    assert not part.exists()
