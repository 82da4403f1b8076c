"""`stabilizer run` on the window's project files."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from stabilizer import Settings
from stabilizer.batch.exports import export_clip
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.batch.projects.file import read_project, write_project
from stabilizer.batch.projects.jobs import export_among
from stabilizer.cli import batch
from tests.batch.helpers import ROOT, files
from tests.media import make_clip, probe, small_pictures

pytestmark = pytest.mark.slow


def project(*clips, name="p.stabilizer"):
    write_project(clips, Path(name).absolute())
    return name


def clip(name, *later, format="video", to=None, **settings):
    source, *parts = (Path(each).absolute() for each in (name, *later))
    destination = to and Path(to).absolute()
    return ProjectClip(source, Settings(**settings), (), format, destination, later_parts=(*parts,))


def outputs(out):
    lines = map(json.loads, out.splitlines())
    return [
        each["output"] and Path(each["output"]).absolute().relative_to(Path.cwd()).as_posix()
        for each in lines
    ]


@pytest.fixture
def jobs_of(command, monkeypatch):
    """The jobs that a command would run."""

    def call(*arguments):
        found = []
        monkeypatch.setattr(batch, "_run_jobs", lambda jobs, *_: (found.extend(jobs) or 0, []))
        assert command(*arguments)[0] == 0
        return found

    return call


def test_the_files_are_those_that_the_window_exports(clips, command):
    for side in ("run", "window"):
        clips(*(f"{side}/{name}.mp4" for name in ("a", "b", "card/a", "GH010042", "GH020042")))
        a, b, chapters = f"{side}/a.mp4", f"{side}/b.mp4", (f"{side}/GH010042.mp4", f"{side}/GH020042.mp4")
        project(
            clip(a, start=0.06, ignore="0,0.8,1,0.2", keyframe=["0:roll=0", "0.2:roll=4"], hold="0,0,1,1@0"),
            clip(a, post="unsharp"),
            clip(f"{side}/card/a.mp4", to=side, roll=2),
            clip(a, b, as_one=True, to=f"{side}/both.mov", prores_profile="lt"),
            clip(*chapters, roll=1),
            clip(*chapters, roll=3),
            clip(b, format="csv", to=f"{side}/new"),
            clip(b, format="stmap"),
            clip(b, to=f"{side}/cut.mov", purpose="vertical", aspect=1, codec="hevc"),
            name=f"{side}/p.stabilizer",
        )
    project_clips = read_project(Path("window/p.stabilizer"))
    for each in reversed(project_clips):  # neither the order nor leave to replace files changes a name
        export_clip(export_among(each, project_clips), "0", True, lambda _: None)

    status, out, _ = command("run/p.stabilizer", "--device", "0")
    assert (status, out.splitlines()[-1]) == (0, "11 done, 0 skipped as finished, 0 failed.")
    assert files("run") == files("window")
    assert {"a-3.stable.mp4", "GH020042-2.stable.mp4", "new/b.csv", "b.vertical.stable.mp4"} < set(
        files("run")
    )
    for name in files("run"):
        assert Path("run", name).read_bytes() == Path("window", name).read_bytes(), name
    assert command("run/p.stabilizer")[1].endswith("0 done, 11 skipped as finished, 0 failed.\n")


def test_going_through_the_presets_loses_nothing_of_a_clips_own():
    own = clip("a.mp4", to="cut.mkv", aspect="4:5", position_x=0.2, post="unsharp", codec="hevc", crf=60)
    edited = own
    for preset in "editing", "vertical", "kdenlive", "sharing":
        edited = read_project(Path(project(edited.with_preset(preset))).absolute())[0]
        used = edited.used_settings
        assert (edited.preset, used.aspect) == (preset, 9 / 16 if preset == "vertical" else 0.8)
        assert (used.position_x, used.post, edited.used_destination) == (0.2, "unsharp", Path.cwd())
    assert edited.with_preset("same") == own
    given = clip("b.mp4", aspect=1).with_choices_of(own.with_preset("vertical"))
    assert (given.preset, given.with_preset("same").used_settings.aspect) == ("vertical", 1)
    light = clip("a.mp4", purpose="editing", prores_profile="lt")
    assert light.with_preset("vertical").with_preset("editing") == light
    assert light.with_preset("same") == clip("a.mp4")


@pytest.mark.parametrize("name", ["DCIM/100GOPRO/a.MP4", "private/avchd/bdmv/stream/0.mts"])
def test_nothing_is_written_onto_a_card_unless_that_is_asked_for(name, monkeypatch):
    monkeypatch.setattr("stabilizer.batch.projects.destinations.user_videos_path", Path.cwd)
    assert clip(name).export_job().destination == Path("Stabilized").absolute()
    assert clip(name, to="DCIM/out").export_job().destination == Path("DCIM/out").absolute()
    assert clip("trip/a.mp4").export_job().destination is None


def test_version_1_runs_without_qt_and_goes_on_past_a_missing_clip(command):
    Path("trip/footage").mkdir(parents=True)
    shutil.copy(ROOT / "tests/gui/version-1.stabilizer", "trip/p.stabilizer")
    make_clip(Path("trip/footage/drive.mp4"), small_pictures((96, 64), 20))
    script = "import sys; sys.modules['PyQt6'] = sys.modules['stabilizer.gui'] = None\n"
    script += "from stabilizer.cli import main; main()"
    arguments = [sys.executable, "-c", script, "run", "trip/p.stabilizer", "--json"]
    done = subprocess.run(arguments, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=120)
    assert (done.returncode, outputs(done.stdout)) == (1, [None, "trip/footage/drive.setting"])
    assert "footage/walk.mp4" in done.stderr

    shutil.copy("trip/footage/drive.mp4", "trip/walk.mp4")  # found, since it is beside the project
    assert command("trip/p.stabilizer")[1].endswith("1 done, 1 skipped as finished, 0 failed.\n")
    assert len(probe("trip/steady/walk.stable.mp4").frames) == 5


def test_flags_and_a_settings_file_go_on_top_of_each_clips_own(clips, jobs_of):
    clips("a.mp4")
    own = {"start": 0.1, "smoothness": 2, "size": "64x64", "keyframe": ["0:roll=1", "0:strength=50"]}
    Path("s.toml").write_text("codec = 'hevc'\nsmoothness = 3\nstart = 0")
    flags = "--settings s.toml --smoothness auto --roll 2 --aspect 1:1"
    (job,) = jobs_of(project(clip("a.mp4", **own)), *flags.split())
    assert job.settings == Settings(start=0.1, codec="hevc", roll=2, aspect=1, keyframe="0:strength=50")


@pytest.mark.parametrize(
    ("flags", "parts"), [("", [2, 2]), ("--as-one", [2]), ("--no-chapters", [0, 0]), ("--end 0.3", [2])]
)
def test_flags_decide_how_a_recording_is_written(flags, parts, clips, jobs_of):
    clips("a.mp4", "b.mp4")
    assert [len(job.parts) for job in jobs_of(project(clip("a.mp4", "b.mp4")), *flags.split())] == parts


def test_no_output_takes_the_name_of_another_or_of_an_input(clips, command):
    clips("a.mp4", "a.stable.mp4", "c.mp4", "card/C.mp4")
    named = [clip("a.mp4", to=to, roll=roll) for to in ("x/cut.mov", "x/f/%03d.png") for roll in (1, 2)]
    project(clip("a.mp4"), clip("a.mp4"), clip("a.stable.mp4"), clip("card/C.mp4", to="."), *named)
    status, out, _ = command("*.stabilizer", ".", "p.stabilizer", "-o", ".", "--dry-run", "--json")
    assert status == 0
    assert outputs(out) == [
        "c.stable.mp4", "a-2.stable.mp4", "a.stable.stable.mp4", "C-2.stable.mp4",
        "cut.mov", "cut-2.mov", "f/%03d.png", "f-2/%03d.png",
    ]  # fmt: skip
    assert outputs(command(".", "--dry-run", "--json", "-o", "out")[1]) == [
        "out/a.stable.mp4",
        "out/c.stable.mp4",
    ]


def test_one_file_is_for_one_clip(clips, command):
    clips("a.mp4", "b.mp4")
    flags = "-o", "x.mov", "--dry-run", "--json"
    assert outputs(command(project(clip("a.mp4", "b.mp4")), *flags)[1]) == ["x.mov"]
    status, _, errors = command(project(clip("a.mp4"), clip("b.mp4")), *flags)
    assert (status, errors) == (1, "error: x.mov: names one file, but many clips need a folder\n")


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("version = 2", 2, "has format version 2"),
        ("[[clips", 2, "the project is not TOML"),
        ("clips = []", 1, "the project has no clips"),
        ('clips = [{source = "a\\u0000"}]', 2, "is not a project, or is damaged"),
        ("clips = [{source = 'a.mp4', settings = {start = 2}}]", 2, "a.mp4: end must be later than start"),
    ],
)
def test_a_project_that_cannot_be_run_stops_all(text, status, message, clips, command):
    clips("b.mp4")
    Path("p.stabilizer").write_text(text)
    ended, _, errors = command("b.mp4", "p.stabilizer", "--end", "1")
    assert (ended, errors.count("\n"), Path("b.stable.mp4").exists()) == (status, 1, False)
    assert errors.startswith(f"error: p.stabilizer: {message}")


def test_a_project_holds_names_that_are_not_utf_8():
    folder = Path("caf\udce9 \\udce9").absolute()
    clips = (clip(folder / "\udcffdc80.mp4", "b\udc80.mp4", to=folder, ignore=[folder / "mask.png"]),)
    assert read_project(Path(project(*clips))) == clips


def test_one_pass_takes_a_clip_whose_trim_kept_the_whole_analysis(clips, jobs_of):
    clips("a.mp4")
    name = project(clip("a.mp4", start=0.1, whole_clip=True))
    assert [jobs_of(name, *flags)[0].settings.whole_clip for flags in ([], ["--one-pass"])] == [True, False]
