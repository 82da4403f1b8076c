"""The window as a program that is told to stop."""

import os
import subprocess
import sys

import pytest

from stabilizer.batch.projects.file import read_project

pytestmark = pytest.mark.slow

# It changes a setting, exports, and is stopped while a question is open and the export is half written.
SCRIPT = """
import dataclasses, os, pathlib, signal, stabilizer.cli
from PyQt6.QtCore import QCoreApplication, QTimer
from stabilizer.gui.widgets.window import Window

def drive(window, _):
    def poll():
        if [*pathlib.Path("out").glob("*.part/*.part")]:
            timer.stop()
            window.session.change_setting("smoothness", 1.5)
            os.kill(os.getpid(), signal.SIGTERM)
            window.close()

    window.session.bin.add([pathlib.Path(os.environ["CLIP"])])
    while window.session.bin.is_searching:
        QCoreApplication.processEvents()
    window.session.edit_clip(lambda clip: dataclasses.replace(clip, destination=pathlib.Path("out")))
    slow = {"size": "1920x1080", "preset": "placebo", "encoder_threads": 1}
    window.session.edit_clip(lambda clip: clip.with_settings(**slow))
    window.menus.actions["Export"].trigger()
    timer = QTimer(window)
    timer.timeout.connect(poll)
    timer.start(20)

Window.start = drive
stabilizer.cli.gui_main()
"""


def test_sigterm_saves_the_work_removes_the_unfinished_export_and_ends(shaky, tmp_path):
    environment = os.environ | {"XDG_STATE_HOME": str(tmp_path), "CLIP": str(shaky)}
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=tmp_path, env=environment, capture_output=True, timeout=120
    )
    assert (done.returncode, b"Traceback" in done.stderr) == (130, False)
    assert [*(tmp_path / "out").iterdir()] == []
    [kept] = (tmp_path / "stabilizer").glob("unsaved-*")
    assert read_project(kept)[0].settings.smoothness == 1.5
