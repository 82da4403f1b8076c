"""Several files as one clip of the window."""

import shlex

import numpy as np
import pytest

from stabilizer import analyze
from stabilizer.batch.projects.file import read_project
from stabilizer.cli import run
from tests.media import colours, make_clip

pytestmark = pytest.mark.slow


@pytest.fixture
def cut_in_two(clip, tmp_path, with_cached_motion):
    """Writes the shaky clip's halves under two names, and analyses them as one."""

    def write(*names):
        parts, frames = tuple(tmp_path / name for name in names), colours(clip)
        for part, half, timecode in zip(parts, (frames[:20], frames[20:]), ("00", "20"), strict=True):
            make_clip(part, half, metadata={"timecode": f"10:00:00:{timecode}"})
        return with_cached_motion(parts, analyze(parts))

    return write


def test_clips_are_taken_as_one_saved_and_split_again(user, shaky, cut_in_two, tmp_path):
    session, parts = user.session, cut_in_two("a.mp4", "b.mp4")
    user.open(shaky, *parts)
    session.bin.select(session.bin.clips[1:])
    user.choose("Take clips as one recording")
    assert [clip.name for clip in session.project.clips] == [shaky.name, "a.mp4 (2 files)"]
    session.playhead.seek(1)
    assert len(user.frame().request.plan) == 40
    session.exports.choices.set_one_file(False)
    assert session.notices.current.text.startswith("Only the chapters")
    command = shlex.split(session.exports.command_line())
    assert (command[2:4], command[-1]) == ([*map(str, parts)], "--as-one")

    session.save(tmp_path / "a.stabilizer")
    assert read_project(tmp_path / "a.stabilizer") == session.project.clips
    user.choose("Split the recording")
    assert [clip.parts for clip in session.project.clips[1:]] == [parts[:1], parts[1:]]
    assert "--as-one" not in session.exports.command_line()
    user.choose("Undo")
    assert session.clip.parts == parts


def test_chapters_open_as_one_clip_and_are_exported_as_a_batch_would(user, cut_in_two, tmp_path):
    session, parts = user.session, cut_in_two("GH010042.MP4", "GH020042.MP4")
    user.window.commands.open(parts[1:])
    user.open(parts[0])
    assert [clip.parts for clip in session.project.clips] == [parts]
    assert not session.project.unsaved
    session.change_setting("codec", "ffv1")
    user.click("Export")
    assert user.exported().output, session.notices.current
    assert (
        run([*shlex.split(session.exports.command_line())[1:], f"--output={tmp_path / 'cli'}/", "--jobs=1"])
        == 0
    )
    outputs = sorted(tmp_path.glob("*.stable.*"))
    assert [len(colours(each)) for each in outputs] == [20, 20]
    for each in outputs:
        assert np.array_equal(colours(each), colours(tmp_path / "cli" / each.name))
    session.range.set(0.5, None)
    assert "--as-one" in session.exports.command_line()
