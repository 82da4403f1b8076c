"""What the viewer shows is what is exported, once its drafts have given way."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import stabilizer
from stabilizer import Settings
from stabilizer.api.motion import motion_data
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.batch.projects.file import write_project
from stabilizer.clips.generate import SyntheticShot
from stabilizer.gui.models.exporting.presets import left_out
from stabilizer.gui.models.preview import plans
from stabilizer.pipeline.cache.entries import MotionEntry
from tests.media import make_clip

pytestmark = pytest.mark.slow


@pytest.fixture
def user(session_user):
    return session_user


def export(user, format, **settings):
    """The plan in the viewer, and the export's file."""
    user.session.edit_clip(lambda clip: replace(clip.with_settings(**settings), format=format))
    plan = user.frame().request.plan
    user.session.exports.export_selected()
    return plan, user.exported().output


def same_export(plan, exported):
    stabilizer.export(plan, "json", previewed := exported.with_name("previewed.json"))
    return json.loads(previewed.read_text())["frames"] == json.loads(exported.read_text())["frames"]


def test_a_trim_keeps_the_analysis_and_the_export_uses_it(user, shaky):
    motion = user.open(shaky).request.plan.motion
    user.session.range.set(0.4, 1.1)
    plan, exported = export(user, "json")
    assert (plan.motion, len(plan)) == (motion, 21)
    assert same_export(plan, exported)
    assert not MotionEntry(shaky, Settings(start=0.4, end=1.1)).load()
    user.session.range.set(0, None)
    assert user.session.clip.settings == Settings()


def test_a_project_with_a_range_is_previewed_from_the_analysis_that_the_command_makes(user, shaky, tmp_path):
    settings = Settings(start=0.4, end=1.1)
    write_project([ProjectClip(shaky, settings)], tmp_path / "a.stabilizer")
    user.session.load(tmp_path / "a.stabilizer")
    plan, exported = export(user, "json")
    assert np.array_equal(
        motion_data(plan.motion).fit.steps, motion_data(stabilizer.analyze(shaky, settings)).fit.steps
    )
    assert same_export(plan, exported)
    assert len(user.session.playhead.frame_times) == 40


def test_a_rigid_format_is_previewed_without_the_mesh_the_fill_and_the_filters(user, shaky, tmp_path):
    user.open(shaky)
    plan, exported = export(user, "csv", full_frame=True, post="sobel", readout=20)
    assert (plan.settings.full_frame, plan.settings.post) == (False, "")
    rows, columns, _ = plan.mesh(9).shape
    points = np.dstack(
        [*np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), np.ones((rows, columns))]
    )
    assert np.allclose(plan.mesh(9), points @ plan.matrix(9).T, atol=1e-6)
    assert stabilizer.export(plan, "csv", tmp_path / "previewed.csv") in ((), [])
    assert (tmp_path / "previewed.csv").read_text() == exported.read_text()
    assert left_out(user.session.clip) == [
        "The filters are left out.",
        "This format holds only shift, roll and scale, so wobble stays. The plug-in corrects that too.",
        "This format cannot fill a border, so it zooms to hide it.",
    ]


def test_a_draft_is_shown_while_the_clip_is_analysed_and_the_other_clips_follow(user, clip, tmp_path):
    session, drafts = user.session, []

    session.events.subscribe(
        lambda: session.preview.motion and drafts.append(len(session.preview.motion)), "analysis"
    )
    user.open(*(shutil.copy(clip, tmp_path / name) for name in ("a.mp4", "b.mp4")))
    assert (drafts[0], drafts[-1], session.preview.draft_reason) == (24, 40, "")
    user.wait(lambda: all(session.analyses.of(each).figures for each in session.project.clips))
    first, second = (session.analyses.of(each) for each in session.project.clips)
    assert first == second
    assert first.figures.shake_removed == session.preview.shake_removed > 0.7


def test_an_edit_of_a_long_clip_shows_near_the_playhead_first(user, shaky, monkeypatch):
    monkeypatch.setattr(plans, "LONG_PLAN", 30)
    monkeypatch.setattr(plans, "NEAR", 0.2)
    preview, shown, sizes = user.session.preview, [], set()
    user.session.events.subscribe(lambda: sizes.add(len(preview.frames._plan or ())), "analysis")
    user.open(shaky)
    assert sizes == {0, 6, 40}
    user.session.playhead.seek(0.5)
    user.frame()
    monkeypatch.setattr(
        preview._plans, "_show", lambda plan: (shown.append(plan), preview.frames.set_plan(plan))
    )
    monkeypatch.setattr(plans, "SETTLE_DELAY", 1)
    user.session.change_setting("roll", 5.0)
    assert preview.draft_reason == "planning the rest"
    user.frame()
    assert [(len(plan), plan.settings.roll) for plan in shown] == [(12, 5), (40, 5)]
    assert preview.draft_reason == ""


def test_a_clip_that_is_left_keeps_its_analysis_and_the_work_is_done_once(user, clip, tmp_path):
    long = make_clip(tmp_path / "long.mp4", SyntheticShot(400, (160, 90)).pictures())
    session, shares = user.session, []
    user.add(long)
    user.wait(lambda: session.preview.motion)
    left = session.clip
    session.events.subscribe(lambda: shares.append(session.analyses.of(left)[:2]), "analyses")
    user.open(shutil.copy(clip, tmp_path / "other.mp4"))
    user.wait(lambda: session.analyses.of(left).state == "Ready")
    assert [*dict.fromkeys(state for state, _ in shares)] == ["Analysing", "Paused", "Ready"]
    done = [share for state, share in shares if state != "Ready"]
    assert done == sorted(done)


def test_a_picture_of_earlier_settings_says_so(user, shaky):
    user.open(shaky)
    session, preview = user.session, user.session.preview
    session.marks.add("ignore", "0,0,0.2,0.2")
    assert preview.draft_reason == "planning again"
    user.frame()
    session.change_setting("keyframe", ["9:roll=1"])  # which lies beyond the clip's end
    user.wait(lambda: session.notices.has_error)
    assert preview.draft_reason == "of earlier settings"
    session.editor.undo()
    user.wait(lambda: session.analyses.of(session.clip).state == "Ready")
    assert preview.draft_reason == ""
