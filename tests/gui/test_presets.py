"""The Export tab: presets, the destination and the plug-ins."""

import shlex

import numpy as np
import pytest

from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.cli import run
from stabilizer.gui.models.exporting.presets import EDITORS
from stabilizer.gui.widgets.controls.value import ValueControl
from stabilizer.hosts.installing import Installation
from stabilizer.settings.export_formats import EXPORTS
from tests.gui.actions import Answer, answer
from tests.media import colours

pytestmark = pytest.mark.slow


def with_clips(user, *paths):
    user.session.editor.edit([ProjectClip(path) for path in paths])
    user.tab("Export")
    return user.session


def name_shown(user, name):
    user.wait(lambda: user.find("File name").accessibleDescription() == name)


def test_a_preset_is_one_step_for_the_selected_clips_and_later_ones_follow(new_user, shaky, tmp_path):
    user = new_user()
    session = with_clips(user, *(tmp_path / name for name in ("a/C1.avi", "b/C1.avi", "b/C2.avi")))
    before = session.project.clips
    session.bin.select(before[:2])
    user.click("For editing")
    assert [clip.preset for clip in session.project.clips] == ["editing", "editing", "same"]
    assert user.find("Export").text() == "Export 2 clips"
    user.click("Select all clips to export")
    assert user.find("Preset").currentText() == "Several presets"
    user.choose("Undo")
    assert session.project.clips == before

    session.bin.select_all()
    user.click("Vertical")
    user.type("Destination", "cut.mp4")
    assert "several clips need a folder" in session.notices.current.text
    (tmp_path / "out").mkdir()
    user.type("Destination", str(tmp_path / "out"))
    name_shown(user, "C1.vertical.stable.mp4 and 2 more")
    session.bin.show(session.project.clips[1])
    name_shown(user, "C1-2.vertical.stable.mp4")
    user.add(shaky)
    assert (session.clip.source, session.clip.preset, session.clip.destination) == (
        shaky,
        "vertical",
        tmp_path / "out",
    )
    user.window.shut_down()

    (again := new_user()).add(shaky)
    assert (again.session.clip.preset, again.session.clip.destination) == ("same", tmp_path / "out")


def test_vertical_shows_in_the_preview_and_the_command_writes_the_same(user, shaky, tmp_path):
    user.open(shaky)
    user.tab("Export")
    user.click("Vertical")
    user.session.exports.choices.change_setting("preset", "ultrafast")
    assert user.frame().result.full_size == (100, 180)
    assert (user.session.framing.why_fixed, user.session.marks.aspect_to_follow) == ("", "")
    user.click("Export")
    exported = user.exported().output
    name_shown(user, second := exported.name.replace(".vertical", "-2.vertical"))
    command = shlex.split(user.session.exports.command_line())
    assert command[3:] == [f"--output={tmp_path / second}", "--purpose=vertical", "--preset=ultrafast"]
    assert run(command[1:]) == 0
    assert colours(exported).shape == (40, 180, 100, 3)
    assert np.array_equal(colours(exported), colours(tmp_path / second))


def test_only_the_settings_that_apply_are_shown(user, tmp_path):
    choices = with_clips(user, tmp_path / "a.mp4").exports.choices
    for preset, shown, hidden in (
        ("same", "codec crf container audio metadata size", "prores_profile sound timeline_fps skip_blurred"),
        ("editing", "editing_codec prores_profile sound", "codec crf container metadata dnxhr_profile"),
        ("vertical", "crf preset sound compare", "codec editing_codec size audio metadata"),
        ("blender", "timeline_fps size overwrite", "codec crf sound compare interpolation encoder_threads"),
    ):
        choices.choose_preset(preset)
        controls = {name: user.window.findChild(ValueControl, name) for name in f"{shown} {hidden}".split()}
        assert [name for name, control in controls.items() if not control.isHidden()] == shown.split()


def test_a_missing_plugin_is_offered_for_the_editor_that_lacks_it(user, tmp_path, monkeypatch):
    assert EDITORS.keys() == EXPORTS.keys()
    monkeypatch.setenv("FREI0R_PATH", str(tmp_path))
    monkeypatch.setenv("OFX_PLUGIN_PATH", str(tmp_path))
    monkeypatch.setattr("stabilizer.hosts.places._system_openfx_folder", lambda: tmp_path)

    def install():
        (tmp_path / "stabilizer.so").touch()
        return Installation([], ["For Resolve, copy it."])

    monkeypatch.setattr("stabilizer.gui.models.exporting.plugins.install_for_hosts", install)
    session = with_clips(user, tmp_path / "a.mp4")
    plugins = session.exports.plugins
    user.click("To an editor's plug-in")
    user.find("Editor").setCurrentText("Kdenlive")
    name_shown(user, "a.kdenlive")
    user.wait(user.find("Install the plug-in").isEnabled)
    user.click("Install the plug-in")
    user.wait(lambda: plugins.remarks)
    assert (plugins.state("kdenlive").name, plugins.state("mesh").name) == ("INSTALLED", "MISSING")
    assert plugins.remarks[0] == "For Resolve, copy it."


def test_export_all_asks_if_only_some_clips_have_the_preset_that_shows(user, monkeypatch, tmp_path):
    session, queued = with_clips(user, tmp_path / "a.mp4", tmp_path / "b.mp4"), []
    monkeypatch.setattr(session.exports, "export", queued.append)
    user.click("Vertical")
    session.exports.choices.change_setting("crf", 30)
    user.tab("Frame")
    assert user.find("Aspect").currentText() == "9:16 (vertical)"
    for choice in Answer.Cancel, Answer.No, Answer.Yes, Answer.Cancel:  # by the last, they are alike
        answer(monkeypatch, choice)
        user.click("Export all")
    assert [(b.preset, b.settings.crf) for _, b in queued] == [("same", None), *[("vertical", 30)] * 2]
