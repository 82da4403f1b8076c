"""The bin of clips."""

import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import (
    QFileDialog,
    QLabel,
)

pytestmark = pytest.mark.slow


def test_a_bad_file_is_a_plain_message_and_a_moved_clip_is_found(user, shaky, tmp_path, monkeypatch):
    (bad := tmp_path / "<img src=x>.mp4").write_text("not a video")
    user.window.commands.open([bad])
    user.wait(user.window.banner.isVisible)
    assert user.window.banner.label.text().startswith(f"{bad}: is not a video")
    shown = [each for each in user.window.findChildren(QLabel) if each.text()]
    assert {each.textFormat() for each in shown} == {Qt.TextFormat.PlainText}
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(shaky), ""))
    user.click("Find the clip")
    assert user.frame().result.full_size == (320, 180)
