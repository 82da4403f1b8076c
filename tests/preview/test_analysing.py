"""Analysis as a worker process does it for the window, and the settings for drafts and exports."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

import stabilizer
from stabilizer import CancelledError, Settings
from stabilizer.api.motion import motion_data
from stabilizer.api.planning import plan_data
from stabilizer.core.threads import cancellable
from stabilizer.motion import refit
from stabilizer.preview import (
    ClipFigures,
    HandedMotion,
    Pace,
    analysing,
    handover_folder,
    measuring_values,
    narrowed,
    plan_near,
)
from stabilizer.preview.analysing import analyse_clip
from tests.media import make_clip, woven

SUBJECT = "0.3,0.3,0.4,0.4"


class Channel:
    """Stands in for the line to the window. It is told each of the paces in turn, as it waits."""

    def __init__(self, source, *paces):
        self.source, self.paces, self.drafts, self.reports = source, [*paces], [], []

    def __call__(self, progress):
        self.reports.append(progress.done)

    def send(self, handed):
        self.drafts.append(handed.take(self.source))

    def told(self, *, wait=False):
        del self.paces[:wait]
        return self.paces[0]


def analysed(source, settings, *paces, earlier=None):
    channel = Channel(source, *paces)
    with handover_folder(earlier) as folder:
        result = analyse_clip(source, settings, None, folder, channel)
        return result.take(source) if isinstance(result, HandedMotion) else result, channel.drafts


@pytest.fixture
def own_clip(clip, tmp_path):
    return shutil.copy(clip, tmp_path / "in.mp4")


@pytest.fixture
def many_drafts(monkeypatch):
    monkeypatch.setattr(analysing, "FIRST_DRAFT", 9)
    monkeypatch.setattr(analysing, "DRAFT_INTERVAL", 0)
    monkeypatch.setattr(analysing, "DRAFT_GROWTH", 2)


@pytest.mark.parametrize("settings", [Settings(), Settings(mode="lock", start=0.1)])
def test_drafts_grow_are_near_the_motion_and_leave_it_as_it_would_be(
    own_clip, settings, many_drafts, monkeypatch, tmp_path
):
    monkeypatch.setattr("stabilizer.motion.fit.scene.BATCH", 8)  # so that the fit has given some pictures
    motion, drafts = analysed(own_clip, settings, Pace.WATCHED)
    assert [*map(len, drafts)] == [9, 18, 36]
    for draft in drafts:
        assert np.array_equal(draft.times, motion.times[: len(draft)])
        steps = motion_data(draft).fit.steps[:, 1]
        assert np.abs(steps - motion_data(motion).fit.steps[: len(steps), 1]).max() < 0.3
        assert len(stabilizer.plan(draft, narrowed(settings, draft))) == len(draft)
    motion.save(tmp_path / "watched.motion")
    stabilizer.analyze(own_clip, settings).save(tmp_path / "plain.motion")
    assert (tmp_path / "watched.motion").read_bytes() == (tmp_path / "plain.motion").read_bytes()


def test_a_draft_of_fields_has_whole_frames(tmp_path, many_drafts):
    path = make_clip(tmp_path / "a.mkv", woven((0, 1), frames=12), options={"flags": "+ildct+ilme"})
    _, drafts = analysed(path, Settings(), Pace.WATCHED)
    assert [*map(len, drafts)] == [18]


def test_a_clip_out_of_view_waits_while_it_is_paused_and_gives_only_figures(own_clip, many_drafts):
    figures, drafts = analysed(own_clip, Settings(), Pace.PAUSED, Pace.PAUSED, Pace.UNWATCHED)
    assert isinstance(figures, ClipFigures)
    assert (figures.shake_removed > 0.7, 0.7 < figures.share_kept < 1, drafts) == (True, True, [])


def test_a_motion_that_the_cache_has_lost_is_not_tracked_again(own_clip, motion, monkeypatch):
    monkeypatch.setattr("stabilizer.pipeline.analysis.Tracker", lambda *_, **__: pytest.fail("it tracked"))
    full = Settings(full_frame=True)
    assert not analysed(own_clip, full, Pace.WATCHED, earlier=motion)[0].missing(full)


def test_the_whole_clip_is_analysed_for_a_range_and_a_mark_stays_in_its_first_frame(own_clip, motion):
    settings = Settings(start=0.31, end=1, whole_clip=True, hold=SUBJECT)
    whole = stabilizer.analyze(own_clip, Settings(**measuring_values(settings)), cache=True)
    assert np.array_equal(motion_data(whole).fit.steps, motion_data(motion).fit.steps)
    assert not whole.missing(replace(settings, hold=f"{SUBJECT}@0.34"))
    assert len(stabilizer.plan(whole, settings)) == 20
    reports = []
    stabilizer.analyze(own_clip, Settings(end=0.5, whole_clip=True), progress=reports.append, cache=True)
    assert reports == []


def test_a_plan_near_a_time_has_only_that_part_and_a_draft_leaves_out_later_marks(clip, motion):
    assert np.allclose(plan_near(motion, Settings(), Settings(end=1), 0.5, 9).times[[0, -1]], [0.5, 29 / 30])
    assert plan_near(motion, Settings(), Settings(end=1), 1.1, 9) is None
    part = stabilizer.analyze(clip, Settings(end=0.5))
    draft = narrowed(Settings(hold=[SUBJECT, f"{SUBJECT}@1"], end=1.2), part)
    assert ([each.start for each in draft.hold], draft.end) == ([0], None)


def test_planning_can_be_cancelled(motion):
    with cancellable(lambda: True), pytest.raises(CancelledError):
        stabilizer.plan(motion)
    assert len(stabilizer.plan(motion)) == 40


def test_a_plan_near_a_time_fits_only_that_part_under_a_new_mask(motion, monkeypatch):
    masked = Settings(ignore=["0,0,1,1@0.8-1"], scene=[f"{SUBJECT}@0.1"])
    whole = plan_data(stabilizer.plan(motion, replace(masked, scene=()))).fit
    monkeypatch.setattr(refit, "refitted", None)
    near = plan_data(plan_near(motion, Settings(), masked, 0.5, 1.2))
    assert np.allclose(near.times, np.arange(15, 36) / 30)
    assert not near.fit.tracked[9:14].any()
    assert np.allclose(near.fit.steps, whole.steps[15:35], atol=0.05)
