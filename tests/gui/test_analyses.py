"""Which clip is analysed when. No process is started: the test itself sends the news."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from stabilizer import Progress
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.gui.models.analysis.scheduler import Analyses, Request
from stabilizer.gui.models.analysis.worker import Analysed, AnalysisWorker
from stabilizer.gui.models.events import EventBus
from stabilizer.preview import ClipFigures

FIGURES = ClipFigures(0.9, 0.8, {}, ())


class Bin:
    """Five clips, and a preview that has no motion for any."""

    def __init__(self):
        self.clips = [ProjectClip(Path(f"{name}.mp4")) for name in "abcde"]
        self.analyses = Analyses(None, EventBus(), SimpleNamespace(choice=None))
        self.view(0)

    def view(self, index):
        self.analyses.view(self.clips[index], lambda: self.view(index))
        self.analyses.follow(self.clips)
        self.analyses.request(Request(self.analyses.needs_of(self.clips[index]), None, self))

    def take(self, _, news):
        if isinstance(news, Analysed):
            self.analyses.request(None)

    def tell(self, index, news):
        worker = self.analyses._worker
        (job,) = (each for each in worker.jobs if each.needs.clip.source == self.clips[index].source)
        worker._deliver(job, news)

    def advance(self, index, done):
        self.tell(index, Progress(stage="analyze", done=done, total=100))

    @property
    def states(self):
        return " ".join(self.analyses.of(clip).state for clip in self.clips)


@pytest.fixture
def day(monkeypatch):
    monkeypatch.setattr(AnalysisWorker, "start", lambda *_: None)
    return Bin()


def test_leaving_a_clip_pauses_its_analysis_and_it_goes_on_from_there(day):
    day.advance(0, 40)
    day.view(2)
    assert day.states == "Paused Waiting Analysing Waiting Waiting"
    day.tell(2, Analysed(None, {}))
    assert day.states == "Analysing Waiting Ready Waiting Waiting"
    assert day.analyses.of(day.clips[0]).share == 0.4
    day.tell(0, FIGURES)
    assert day.states == "Ready Waiting Ready Analysing Waiting"
    assert day.analyses.of(day.clips[0]).figures == FIGURES


def test_of_too_many_the_one_with_the_least_work_begins_again(day):
    for index, done in enumerate([50, 5, 30, 20]):
        day.view(index)
        day.advance(index, done)
    day.view(4)
    assert day.states == "Paused Waiting Paused Paused Analysing"


def test_a_crash_fails_the_clip_that_was_running_and_a_paused_one_begins_again(day):
    day.advance(0, 40)
    day.view(4)
    day.analyses._worker._on_died("it died")
    assert day.states == "Analysing Waiting Waiting Waiting Failed"
    assert day.analyses.of(day.clips[0]).share is None


def test_a_clip_that_fails_is_marked_and_the_others_go_on(day):
    day.tell(0, "a.mp4: is gone")
    day.tell(1, "b.mp4: is not a video")
    assert day.states == "Failed Failed Analysing Waiting Waiting"
    assert day.analyses.of(day.clips[1]).error == "b.mp4: is not a video"
    day.analyses.retry(day.clips[0])
    assert day.states == "Analysing Failed Paused Waiting Waiting"


def test_a_stopped_clip_waits_for_a_retry_or_for_settings_that_ask_for_more(day):
    day.analyses.stop(day.clips[0])
    day.clips[0] = day.clips[0].with_settings(strength=50)
    day.analyses.follow(day.clips)
    assert day.states == "Stopped Analysing Waiting Waiting Waiting"
    day.clips[0] = day.clips[0].with_settings(full_frame=True)
    day.view(0)
    assert day.states == "Analysing Paused Waiting Waiting Waiting"


def test_other_work_holds_all_but_the_clip_in_view_and_a_removed_clip_is_dropped(day):
    day.view(1)
    day.analyses.hold_others(True)
    assert day.states == "Paused Analysing Waiting Waiting Waiting"
    day.tell(1, Analysed(None, {}))
    assert day.states == "Paused Ready Waiting Waiting Waiting"
    removed = day.clips.pop(0)
    day.analyses.follow(day.clips)
    assert not day.analyses.is_under_way(removed)


def test_new_settings_keep_the_old_figures_until_they_are_planned_again(day):
    day.tell(0, Analysed(None, {}))
    day.tell(1, FIGURES)
    day.clips[1] = day.clips[1].with_settings(max_zoom=1.5)
    day.analyses.follow(day.clips)
    assert day.analyses.of(day.clips[1]).figures == FIGURES
    day.tell(2, FIGURES)
    day.tell(1, newer := FIGURES._replace(share_kept=0.6))
    assert day.analyses.of(day.clips[1]) == ("Ready", None, None, "", newer)


def test_a_clip_that_an_export_waits_for_goes_on_beside_the_clip_in_view_and_playback(day):
    day.view(1)
    day.analyses.hold_others(True)
    day.analyses.hurry(day.clips[:1])
    assert day.states == "Analysing Analysing Waiting Waiting Waiting"
    day.tell(0, FIGURES)
    assert day.states == "Ready Analysing Waiting Waiting Waiting"


def test_a_file_that_has_changed_is_analysed_from_its_start(day):
    day.advance(0, 40)
    day.view(1)
    day.analyses.stop(day.clips[2])
    for clip in day.clips[0], day.clips[2]:
        day.analyses.renew(clip)
    assert day.states == "Waiting Analysing Stopped Waiting Waiting"


def test_a_failure_under_earlier_settings_is_not_that_of_the_clip_in_view(day):
    day.clips[0] = day.clips[0].with_settings(gyro="off")
    day.view(0)
    day.tell(0, "the log does not fit")
    assert day.states == "Analysing Waiting Waiting Waiting Waiting"
    day.tell(0, "a.mp4: is gone")
    assert day.states == "Failed Analysing Waiting Waiting Waiting"


def test_looking_at_a_clip_keeps_the_further_pass_of_its_duplicate(day):
    day.clips[1] = day.clips[0].duplicate().with_settings(full_frame=True)
    day.analyses.follow(day.clips)
    day.tell(0, Analysed(None, {}))
    day.advance(1, 40)
    day.analyses.request(None)
    assert day.analyses.of(day.clips[1]).share == 0.4


def test_a_clip_that_does_not_open_stays_failed_on_another_device(day):
    day.analyses.request(None)
    day.analyses.report(day.analyses.needs_of(day.clips[0]), None, "it is stereo")
    day.analyses.use_new_device()
    assert day.analyses.of(day.clips[0]).error == "it is stereo"
