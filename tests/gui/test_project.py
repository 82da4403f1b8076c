"""A project: its file, what each clip keeps, and its history."""

import shutil
import tomllib
from pathlib import Path

import pytest

from stabilizer import Settings, SettingsError
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.batch.projects.file import read_project, write_project
from stabilizer.gui.models.project.project import Project

SAMPLE = Path(__file__).with_name("version-1.stabilizer")


def test_a_project_of_version_1_reads_and_moves_with_its_folder(tmp_path):
    walk, drive = clips = read_project(shutil.copy(SAMPLE, tmp_path / "a.stabilizer"))
    assert (walk.source, walk.destination) == (tmp_path / "footage/walk.mp4", tmp_path / "steady")
    assert walk.settings == Settings(smoothness=1.2, start=0.5, ignore=(0, 0.8, 1, 0.2), post="unsharp")
    assert [(str(slot.filter), slot.enabled) for slot in walk.filter_slots("post")] == [
        ("sobel", False),
        ("unsharp", True),
    ]
    assert drive.format == "fusion"
    write_project(clips, path := tmp_path / "b.stabilizer")
    assert read_project(path) == clips
    assert str(tmp_path) not in path.read_text()
    (tmp_path / "walk.mp4").touch()
    assert read_project(path)[0].source == tmp_path / "walk.mp4"


def test_a_project_with_every_key_that_the_first_release_wrote_keeps_them_all(tmp_path):
    """That release made the file, and each of its settings is off its default in one of the clips."""
    original = shutil.copy(SAMPLE.with_stem("version-1-in-full"), tmp_path / "a.stabilizer")
    write_project(read_project(original), again := tmp_path / "b.stabilizer")
    for old, new in zip(
        *(tomllib.loads(each.read_text())["clips"] for each in (original, again)), strict=True
    ):
        assert old.pop("settings").items() <= new["settings"].items()
        assert old.items() <= new.items()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2", "upgrade"),
        ("clips = 3", "not a project"),
        ("[[clips]]\nsource = 1", "not a project"),
        ("[[clips]]\nsource = 'a'\nsettings = {smoothnes = 1}", "the nearest is smoothness"),
        ("[[clip]]\nsource = 'a'", "a project has no key 'clip'; the nearest is clips"),
        ("verison = 2\nclips = []", "the nearest is version"),
        ("[[clips]]\nsorce = 'a'", "a clip has no key 'sorce'; the nearest is source"),
        ("[[clips]]\nsource = 'a'\ndestinaton = 'b'", "the nearest is destination"),
        ("[[clips]]\nsource = 'a'\nsmoothness = 1", r"smoothness is a setting, and belongs under \[clips"),
        ("[[clips]]\nsource = 'a'\noff = [{chain = 'pre', plase = 0}]", "the nearest is place"),
        ("[[", "not TOML"),
    ],
)
def test_a_bad_project_gets_one_error(tmp_path, text, message):
    (path := tmp_path / "a.stabilizer").write_text(text)
    with pytest.raises(SettingsError, match=message):
        read_project(path)


def test_a_clip_keeps_what_is_its_own_under_other_settings_and_styles():
    own = {"start": 1, "hold": "0,0,1,1", "follow": "0,0,1,1@2", "roll": 3, "position_x": 0.2}
    own |= {"keyframe": "1:max_zoom=1.1", "add_cut": 2, "remove_cut": 3}
    clip = ProjectClip(Path("a"), Settings(**own))
    others = Settings(end=0.5, smoothness=2, position_y=1, keyframe="0:roll=1", horizon="auto")
    other = ProjectClip(Path("b"), others, destination=Path("b.mov"))
    assert clip.with_choices_of(other) == ProjectClip(
        Path("a"), Settings(**own, smoothness=2, horizon="auto")
    )
    assert clip.with_style("action").settings == Settings.from_style("action", **own)


def turn(project, *rolls):
    for roll in rolls:
        project.edit([project.clips[0].with_settings(roll=roll)])


def history(project):
    return [clips[0].settings.roll for clips in (*project.undo_stack, project.clips, *project.redo_stack)]


def test_each_drag_is_one_step_and_one_that_comes_to_nothing_is_none():
    project = Project((ProjectClip(Path("a.mp4")),))
    for rolls in (1, 2, 3), (4, 5):
        project.begin_drag()
        turn(project, *rolls)
        project.end_drag()
    assert history(project) == [0, 3, 5]

    project.undo()
    for rolls, cancel in ((6, 7), True), ((8, 3), False):
        project.begin_drag()
        turn(project, *rolls)
        project.end_drag(cancel=cancel)
        assert (project.clips[0].settings.roll, history(project)) == (3, [0, 3, 5])
