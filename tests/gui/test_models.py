"""The window's models, without Qt."""

import shutil
import threading
import tomllib
from pathlib import Path
from queue import SimpleQueue

import numpy as np
import pytest

from stabilizer import Settings, SettingsError, StabilizerError, gui
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.batch.projects.file import read_project, write_project
from stabilizer.gui.models.playhead import Playhead
from stabilizer.gui.models.tasks import LatestTaskRunner
from stabilizer.gui.models.wording.formatting import format_value
from stabilizer.settings.values import Ratio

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


@pytest.mark.parametrize("text", ["9:16", "21:9", "3:2", "1:1", "2.39", "1.85", "0.123"])
def test_an_aspect_is_shown_as_it_is_usually_written(text):
    assert format_value(Ratio().accept(text), Ratio()) == text


def test_playback_keeps_the_clips_time_and_loops_in_its_range():
    now = [0.0]
    playhead = Playhead(lambda: None, lambda: now[0])
    playhead.set_frame_times(np.arange(100) / 25, 0.04)
    playhead.in_point, playhead.out_point = 1.0, 2.0
    seen = []
    playhead.play(1)
    for now[0], playhead.looping in ((0.5, True), (0.99, True), (1.01, True), (2.1, False)):
        playhead.tick()
        seen.append((playhead.index, playhead.speed))
    assert seen == [(37, 1), (49, 1), (25, 1), (49, 0)]


def test_in_and_out_points_take_in_the_frame_at_the_playhead_and_never_cross():
    playhead = Playhead(lambda: None)
    playhead.set_frame_times(np.arange(100) / 30, 1 / 30)
    playhead.in_point, playhead.out_point = 1.0667, 2.0333  # frames 32 to 60, rounded as the settings are
    ranges = {}
    for index in (31, 32, 60, 61, 99):
        playhead.seek(index / 30)
        ranges[index] = playhead.range_starting_here(), playhead.range_ending_here()
    assert ranges == {
        31: ((1.0333, 2.0333), (0, 1.0667)),
        32: ((1.0667, 2.0333), (1.0667, 1.1)),
        60: ((2.0, 2.0333), (1.0667, 2.0333)),
        61: ((2.0333, None), (1.0667, 2.0667)),
        99: ((3.3, None), (1.0667, None)),
    }


def test_going_from_span_to_span_passes_one_that_begins_at_a_second_field():
    playhead = Playhead(lambda: None)
    playhead.set_frame_times(np.arange(100) / 25, 0.04)
    visited = []
    for direction in (1, 1, 1, -1, -1):
        playhead.seek_nearest([0.42, 2.0], direction)
        visited.append(playhead.index)
    assert visited == [10, 50, 50, 10, 10]


def test_stale_work_is_dropped():
    posted, ran, delivered, gate = SimpleQueue(), [], [], threading.Event()
    runner = LatestTaskRunner("test", posted.put, delivered.append)
    runner.submit(lambda _: gate.wait(), delivered.append)
    for number in range(5):
        runner.submit(lambda _, number=number: ran.append(number) or number, delivered.append)
    gate.set()
    while not delivered:
        posted.get()()
    runner.close()
    assert ran == delivered == [4]


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (ModuleNotFoundError(name="PyQt6"), r"\[gui\] extra"),
        (ImportError("libEGL.so.1: cannot open shared object file"), "libegl1 on Debian"),
        (OSError("libxcb-cursor.so.0: cannot open shared object file"), "libxcb-cursor0 on"),
        (OSError("libxkbcommon-x11.so.0: cannot open shared object file"), "libxkbcommon-x11-0 on"),
    ],
)
def test_what_is_missing_is_named(monkeypatch, error, advice):
    def refuse(_):
        raise error

    monkeypatch.setattr(gui, "import_module", refuse)
    with pytest.raises(StabilizerError, match=advice):
        gui.launch([])
