"""The window, worked as a user would."""

import errno
import multiprocessing
import shlex
import shutil

import numpy as np
import pytest
from PyQt6.QtGui import QPalette
from PyQt6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QListWidget,
    QMessageBox,
    QScrollBar,
    QWidget,
)

from stabilizer import Settings
from stabilizer.cli import run
from stabilizer.gui.widgets.controls.form import Control
from stabilizer.gui.widgets.controls.value import ValueControl
from stabilizer.pipeline.cache.entries import MotionEntry
from stabilizer.settings.schema import declarations
from tests.gui.actions import (
    Answer,
    Key,
    add_filter,
    answer,
    drop,
)
from tests.media import colours

pytestmark = pytest.mark.slow


def test_a_drop_and_one_click_give_a_file(user, clip, tmp_path):
    drop(user.window, source := shutil.copy(clip, tmp_path / "new.mp4"))
    user.wait(lambda: user.session.preview.analysis_progress)
    user.click("Export")
    assert user.exported().output == tmp_path / "new.stable.mp4"
    assert len(colours(tmp_path / "new.stable.mp4")) == 40
    user.wait(lambda: user.session.preview.shake_removed)
    assert user.session.preview.shake_removed > 0.7
    assert MotionEntry(source, Settings()).load()
    assert user.window.preferences.recent_files == [str(source)]


def test_adjust_mask_filter_export_save_and_reopen(new_user, shaky, tmp_path, monkeypatch):
    user = new_user()
    user.open(shaky)
    smoothness = user.window.findChild(ValueControl, "smoothness")
    for typed, value, position in ("0.4", 0.4, 20), ("Auto", "auto", 26):
        smoothness.editor.setText(typed)
        smoothness.editor.editingFinished.emit()
        assert (user.session.clip.settings.smoothness, smoothness.slider.value()) == (value, position)
    user.session.reveal("smoothness")
    user.find("Smoothness").setValue(50)
    user.draw("Ignore this", (0.6, 0.7), (0.1, 0.2))
    add_filter(user, "unsharp")
    user.find("Amount").setValue(user.find("Amount").maximum())
    for key in (Key.Key_Right,) * 3 + (Key.Key_I,):
        user.press(key)
    user.tab("Export")
    user.click("Video")
    user.find("Codec").setCurrentText("FFV1 (lossless)")
    settings = user.session.clip.settings
    assert (settings.smoothness, settings.start, settings.codec) == (2.5, 0.1, "ffv1")
    assert settings.ignore == (pytest.approx((0.1, 0.2, 0.5, 0.5), abs=0.005),)
    assert settings.post.startswith("unsharp=luma_amount=")

    user.click("Export")
    exported = user.exported().output
    user.type("Destination", "cli.mkv")
    user.click("Copy as command")
    assert run(shlex.split(QApplication.clipboard().text())[1:]) == 0
    assert len(colours(exported)) == 37
    assert np.array_equal(colours(exported), colours(tmp_path / "cli.mkv"))

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "work"), ""))
    user.choose("Save project")
    assert user.window.close()
    again = new_user()
    again.open(tmp_path / "work.stabilizer")
    assert again.session.project.clips == user.session.project.clips
    again.session.reveal("smoothness")
    assert again.find("Smoothness").value() == 50
    assert again.window.windowTitle() == "work.stabilizer - Stabilizer"


def test_an_error_that_comes_while_a_clip_opens_does_not_offer_to_find_it(user, shaky):
    user.window.commands.open([shaky])
    user.session.notices.show_error("There is no OpenCL device")
    buttons = [
        each.accessibleName()
        for each in user.window.status.banner.findChildren(QAbstractButton)
        if each.isVisible()
    ]
    assert (user.session.preview.clip_summary, buttons) == (None, ["Dismiss"])


def test_closing_asks_and_leaves_no_process(user, clip, tmp_path, monkeypatch):
    user.window.commands.open([shutil.copy(clip, tmp_path / "new.mp4")])
    user.wait(lambda: user.session.preview.analysis_progress)
    user.click("Cancel analysis")
    assert user.find("Analyse")
    user.find("Steadiness").setValue(9)
    user.click("Export")
    asked = answer(monkeypatch, Answer.Yes)  # to the export, but it is no answer about saving
    assert not user.window.close()
    assert [each.split()[1] for each in asked] == ["export", "the"]
    answers = iter([Answer.Yes, Answer.Discard])
    monkeypatch.setattr(QMessageBox, "exec", lambda _: next(answers))
    before = set(multiprocessing.active_children())
    assert user.window.close()
    assert not before & set(multiprocessing.active_children())
    assert sorted(each.name for each in tmp_path.rglob("*.*")) == ["new.mp4", "window.ini"]


def test_it_fits_names_its_controls_and_remembers(new_user, shaky):
    user = new_user()
    user.open(shaky)
    window = user.window
    assert window.minimumSizeHint().width() <= 1260
    assert window.minimumSizeHint().height() <= 640
    placed = {name for each in window.findChildren(Control) for name in each.names}
    placed |= {each.objectName() for each in window.findChildren(QWidget, "purpose")}  # the presets
    assert {each.name for each in declarations()} - placed == {"as_one", "chapters", "one_pass"}
    kinds = QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit, QListWidget
    inputs = [each for each in window.workspace.findChildren(kinds) if not isinstance(each, QScrollBar)]
    assert [
        each for each in inputs if not (each.accessibleName() or each.objectName().startswith("qt_"))
    ] == []
    user.choose("Light")
    window.resize(window.width(), 640)
    assert window.close()
    again = new_user(size=None).window
    assert again.height() == 640
    assert QApplication.palette().color(QPalette.ColorRole.Window).lightness() > 200


def test_a_full_disk_is_a_message_and_the_work_is_kept(user, shaky, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    user.open(shaky)
    user.session.change_setting("roll", 3.0)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "work"), ""))
    answer(monkeypatch, Answer.Save)
    monkeypatch.setattr("os.fsync", full)
    assert not user.window.close()
    assert "No space left on device" in user.window.status.banner.label.text()
    assert user.session.project.unsaved
