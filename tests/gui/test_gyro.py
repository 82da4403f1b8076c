"""The Camera tab's gyro and lens, worked as a user would."""

import shutil
from unittest.mock import patch

import numpy as np
import pytest
from PyQt6.QtCore import Qt

from stabilizer.batch.projects.file import read_project
from stabilizer.gui.widgets.kit import dialogs

pytestmark = pytest.mark.slow


@pytest.fixture
def folder(logged, tmp_path, with_cached_motion, user):
    """Holds the open clip, which has its log beside it."""
    folder = shutil.copytree(logged, tmp_path / "footage")
    shutil.copy(folder / "own.gcsv", folder / "<b>in.gcsv")
    user.open(with_cached_motion((folder / "in.mp4").rename(folder / "<b>in.mp4")))
    user.tab("Camera")
    return folder


def report(user):
    user.wait(lambda: not user.session.preview.missing)
    user.frame()
    return user.find("Gyro report").text()


def toggle(user, name):
    user.press(Qt.Key.Key_Space, user.find(name))


def choose(user, name, file):
    with patch.object(dialogs, "ask_file", return_value=file):
        user.find(name).setCurrentText("Choose a file…")


def plot(user):
    return user.find("Gyro plot").grab().toImage()


def test_the_plot_shows_a_wrong_offset_and_each_change_only_plans_again(user, folder):
    preview = user.session.preview
    assert report(user).startswith("Gyro: used <b>in.gcsv, which fits the picture")
    motion, curves, planned, drawn = (
        preview.motion,
        preview.plan_summary.gyro_curves,
        preview.plan_summary,
        plot(user),
    )
    right, wrong = (
        np.nanmedian(np.abs(curves.sensed(curves.times, offset) - curves.tracked), axis=1)
        for offset in (0, 5)
    )
    assert (right < wrong / 2).all()
    assert np.isnan(curves.tracked[:, 36:43]).all()  # the picture is black, and has no step of its own
    assert np.isfinite(curves.sensed(curves.times)).all()

    user.type("Gyro offset", "2.5")
    assert plot(user) != drawn
    assert "and moved +2.5 ms" in report(user)
    assert not np.allclose(preview.plan_summary.plan.mesh(40), planned.plan.mesh(40))
    toggle(user, "Use the gyro")
    assert report(user) == "Gyro: off."
    user.session.save(folder / "p.stabilizer")
    settings = read_project(folder / "p.stabilizer")[0].settings
    assert (settings.gyro, settings.gyro_offset) == ("off", 2.5)

    user.choose("Undo")
    user.choose("Undo")
    user.frame()
    assert np.array_equal(preview.plan_summary.plan.mesh(40), planned.plan.mesh(40))
    assert (preview.motion, plot(user)) == (motion, drawn)
    user.session.playhead.seek(2)
    assert plot(user) != drawn


def test_files_are_chosen_and_an_unusable_one_loses_nothing(user, folder):
    session = user.session
    choose(user, "Gyro log", folder / "later.gcsv")
    assert "used later.gcsv" in report(user)
    toggle(user, "Use the gyro")
    assert session.clip.settings.gyro == "off"
    toggle(user, "Use the gyro")
    before, history, motion = session.clip, [*session.project.undo_stack], session.preview.motion
    assert before.settings.gyro == folder / "later.gcsv"

    for control, file in ("Gyro log", "foreign.gcsv"), ("Lens profile", "own.gcsv"):
        choose(user, control, folder / file)
        user.wait(lambda: session.notices.has_error)
        assert session.notices.current.text.startswith(f"{folder / file}: the l")
        assert (session.clip, session.project.undo_stack, session.preview.motion) == (before, history, motion)
        session.notices.clear()
        assert "used later.gcsv" in report(user)

    choose(user, "Lens profile", folder / "lens.json")
    toggle(user, "Straighten lines")
    user.click("Reset Gyro log")
    assert "used <b>in.gcsv" in report(user)
    assert "from lens.json" in report(user)
    assert session.clip.settings.straighten
    assert not session.preview.plan_summary.camera_warnings
