"""Each remedy of a flag on the timeline takes that flag away."""

from dataclasses import replace

import numpy as np
import pytest

from stabilizer import Settings, analyze
from stabilizer.gui.models.editors.cuts import CutState
from stabilizer.gui.models.remedies import explanation, remedies
from stabilizer.gui.models.timeline.flags import Flag
from stabilizer.gui.models.viewer.tools import Tool
from stabilizer.gui.widgets.timeline.lanes.flags import FLAG_ICONS
from stabilizer.preview import SpanKind, summarise_plan, value_at
from tests import scenes
from tests.layered import Plane, box, motion_from, tracks_of, wander
from tests.media import make_clip

pytestmark = pytest.mark.slow

SHOT = replace(scenes.SHOT, frames=60, size=(320, 180), shake=0.5, rumble=0.5)
BOX = "0.125,0.333,0.22,0.333"


@pytest.fixture
def user(session_user):
    return session_user


@pytest.fixture
def filmed(user, tmp_path, with_cached_motion):
    """Opens a clip of some pictures with some settings, and returns the session."""

    def open_clip(pictures, timestamps=None, **settings):
        path = make_clip(tmp_path / "clip.mp4", pictures, timestamps=timestamps)
        user.open(with_cached_motion(path, analyze(path, Settings(**settings))))
        user.session.edit_clip(lambda clip: clip.with_settings(**settings))
        user.frame()
        return user.session

    return open_clip


def flags_of(user, kind):
    user.frame()
    return [flag for flag in user.session.flags.all if flag.kind == kind]


def mend(user, kind, text, then=lambda: None):
    """Apply a remedy, and perhaps use the tool that it gives. That must leave no flag of the kind."""
    (flag,) = flags_of(user, kind)
    dict(remedies(user.session, flag))[text]()
    then()
    assert flags_of(user, kind) == []


def test_every_kind_has_words_a_remedy_and_an_icon_of_its_own(user, shaky):
    user.open(shaky)
    for kind in *SpanKind, CutState.REMOVED:
        flag = Flag(0.2, 0.4, kind)
        assert explanation(flag).endswith(".")
        assert remedies(user.session, flag)
    assert len({icon for icon, _ in FLAG_ICONS.values()}) == len(SpanKind) + 1


def test_a_cut_is_removed_and_brought_back(user, filmed):
    session = filmed(each[::2, ::2] for each in scenes.cut()[20:52])
    mend(user, SpanKind.CUT, "Remove the cut")
    mend(user, CutState.REMOVED, "Bring the cut back")
    assert session.clip.settings == Settings()
    mend(user, SpanKind.CUT, "Remove the cut")
    mend(user, SpanKind.UNTRACKED, "Add a cut")


def test_levelling_by_hand_turns_only_the_shot_at_the_playhead(user, shaky):
    user.open(shaky)
    session, times = user.session, user.session.playhead.frame_times
    session.edit_clip(lambda clip: clip.with_settings(add_cut=times[[5, 12]].tolist(), roll=1))
    user.frame()
    for frame, degrees in (8, 2), (15, -3), (6, 1), (0, 4):
        session.playhead.seek(times[frame])
        session.framing.turn(degrees)
    rolls = [value_at(session.clip.settings, "roll", time) for time in times]
    assert rolls == pytest.approx([5] * 5 + [4] * 7 + [-2] * (len(times) - 12), abs=0.01)


@pytest.mark.parametrize(("dark", "text"), [(10, "Trim to after it"), (45, "Trim to before it")])
def test_what_is_not_tracked_is_trimmed_away(user, filmed, dark, text):
    session = filmed([each * (not dark <= index < dark + 6) for index, each in enumerate(scenes.plain(SHOT))])
    mend(user, SpanKind.UNTRACKED, text)
    assert session.playhead.is_in_range
    assert len(session.preview.plan_summary.times) >= 42


def test_dropped_frames_are_trimmed_away(user, filmed):
    kept = [index for index in range(60) if index not in (20, 21)]
    filmed([scenes.plain(SHOT)[index] for index in kept], kept)
    mend(user, SpanKind.DROPPED, "Trim to after it")


def test_a_shot_is_levelled_by_hand_or_not_at_all(user, filmed):
    session = filmed(scenes.plain(SHOT), horizon="auto")
    mend(user, SpanKind.UNLEVELLED, "Draw the horizon", lambda: session.change_setting("roll", 2.0))
    assert session.tools.current == Tool.HORIZON
    session.editor.undo()
    mend(user, SpanKind.UNLEVELLED, "Turn levelling off")


def test_blurred_frames_are_kept(user, filmed):
    pictures = [*scenes.plain(SHOT)]
    pictures[30] = np.uint8(np.mean([np.roll(pictures[30], by, axis=1) for by in range(-3, 4)], axis=0))
    filmed(pictures, skip_blurred=True)
    mend(user, SpanKind.BLURRED, "Keep blurred frames")


def test_a_lost_subject_is_let_go_or_marked_again(user, filmed):
    front, back = scenes.cutout(70, 60), scenes.cutout(140, 120)[:60, 70:][:, ::-1].copy()
    pictures = (
        scenes.paste(each, front if index < 30 else back, 40, 60)
        for index, each in enumerate(scenes.plain(SHOT))
    )
    session = filmed(pictures, hold=BOX)
    mend(user, SpanKind.LOST, "Let it go here")
    session.editor.undo()
    mend(user, SpanKind.LOST, "Mark it again", lambda: session.marks.add(session.tools.current.value, BOX))
    assert len(session.clip.settings.hold) == 2


@pytest.mark.parametrize("remedy", [{"scene": "0.8,0.4,0.1,0.2"}, {"ignore": "0,0,0.5,1"}])
def test_an_unsure_scene_is_told_apart_and_a_mark_settles_it(remedy):
    left = Plane(wander(4, 1, seed=7), box(-3000, -300, 0, 300))
    motion = motion_from(tracks_of(Plane(wander(4, 1, seed=1)), left))
    before, after = (summarise_plan(motion, Settings(**each)).spans for each in ({}, remedy))
    assert SpanKind.UNSURE in {span.kind for span in before}
    assert not {SpanKind.UNSURE, SpanKind.REDUCED} & {span.kind for span in after}
