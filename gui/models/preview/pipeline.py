"""The background stages that lead from the current clip to the frame in the viewer.

    open -> MotionStage -> PlanStage -> FrameStage

Each stage starts the next when its result arrives. An edit reruns only the stages that it affects.
"""

import math
import time

from stabilizer import Motion
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.preview import (
    ClipFigures,
    ClipSummary,
    PlanSummary,
    PreviewFrame,
    TimelineSpan,
    narrowed,
    summarise_clip,
    summarise_motion,
)
from stabilizer.settings.schema import analysed_range

from ..analysis.needs import Needs
from ..analysis.progress import ProgressEstimator
from ..analysis.scheduler import Analyses
from ..analysis.status import AnalysisState
from ..devices import DeviceSelection
from ..events import EventBus
from ..notices import NoticeBoard
from ..playhead import Playhead
from ..tasks import PAINT_TIME, LatestTaskRunner, Post
from .frames import FrameStage
from .motions import MotionStage
from .plans import PlanStage


class PreviewPipeline:
    """The current clip, the playhead in it, and each stage's result. A result is None until it arrives."""

    def __init__(
        self, post: Post, events: EventBus, notices: NoticeBoard, devices: DeviceSelection, analyses: Analyses
    ) -> None:
        self._events = events
        self._notices = notices
        self._analyses = analyses
        self._needs: Needs | None = None
        self._timed: Motion | None = None  # whose frames the playhead has
        self._open_error = ""
        self.clip_summary: ClipSummary | None = None
        self.playhead = Playhead(self._on_playhead_moved)
        self.frames = FrameStage(post, events, notices, devices, self.playhead)
        self._open_runner = LatestTaskRunner("open", post, self._on_open_failed)
        self._motions = MotionStage(post, notices, analyses, self._on_motion)
        self._plans = PlanStage(post, events, self.playhead, self.frames.set_plan, self._on_plan_failed)
        events.subscribe(self._report_figures, "shake")

    @property
    def clip(self) -> ProjectClip | None:
        return self._needs.clip if self._needs else None

    @property
    def motion(self) -> Motion | None:
        """The best so far: it may be a draft, or that of an earlier range."""
        return self._motions.motion

    @property
    def missing(self) -> dict[str, str]:
        """What a plan does without each thing that the motion lacks, by its name."""
        return self._motions.missing

    @property
    def is_analysed(self) -> bool:
        """Whether the motion is the one that an export would use."""
        return self._motions.is_final

    @property
    def analysis_progress(self) -> ProgressEstimator | None:
        """Only while the clip is being analysed."""
        return job.progress if (job := self._analyses.viewed_job) else None

    @property
    def needs_analysis(self) -> bool:
        """Whether the analysis of the open clip was stopped, or has failed."""
        state = self._analyses.of(self.clip).state if self.clip and self.clip_summary else None
        return not self.is_analysed and state in (AnalysisState.STOPPED, AnalysisState.FAILED)

    @property
    def plan_summary(self) -> PlanSummary | None:
        return self._plans.summary

    @property
    def spans(self) -> list[TimelineSpan]:
        return self.plan_summary.spans if self.plan_summary else []

    @property
    def shake_removed(self) -> float | None:
        return self._plans.shake_removed

    @property
    def frame(self) -> PreviewFrame | None:
        return self.frames.frame

    @property
    def is_as_exported(self) -> bool:
        """Whether the plan is the one that an export would make now."""
        return self.is_analysed and self._plans.is_current

    @property
    def draft_reason(self) -> str:
        """Why the result is not what an export would give, if that lasts more than a moment."""
        if self.analysis_progress:
            return "still analysing"
        if self.needs_analysis:
            return "not fully analysed"
        if self._plans.has_failed:
            return "of earlier settings"
        if self._plans.is_near:
            return "planning the rest"
        return "planning again" if self._plans.is_behind else ""

    def set_clip(self, clip: ProjectClip | None, *, retry: bool = False) -> None:
        """Show another clip, or an edit of this one. With `retry`, one that did not open is tried again."""
        old, self._needs = self.clip, self._analyses.needs_of(clip) if clip else None
        self.playhead.in_point = clip.settings.start if clip else 0
        self.playhead.out_point = clip.settings.end if clip else None
        if not (old and clip and _same_frames(old, clip)) or (retry and not self.clip_summary):
            self._open()
        elif self._needs and self.clip_summary and clip is not old:
            self._motions.show(self._needs)
            self._plan()
        elif self._needs and self._open_error and clip is not old:
            self._analyses.report(self._needs, None, self._open_error)  # no setting mends that
        self.playhead.set_rate(clip.settings.speed if clip else 1)

    def keeping_analysis(self, before: ProjectClip, edited: ProjectClip) -> ProjectClip:
        """An edit of the clip, with `whole_clip` set so that a new range takes the least analysis."""
        start, end, duration = edited.settings.start, edited.settings.end, self.playhead.duration
        if (start, end) == (before.settings.start, before.settings.end):
            return edited
        share_done = 1 if self._motions.is_tracked else self._analyses.of(before).share or 0
        is_less_work = (1 - share_done) * duration <= min(end or math.inf, duration) - start
        has_whole = analysed_range(before.settings) == (0, None)
        return edited.with_settings(whole_clip=bool(start or end) and has_whole and is_less_work)

    def step(self, direction: int) -> None:
        """Pause, at the next frame (1) or the one before (-1). A hyperlapse's result has only some."""
        if self.playhead.rate > 1 and self.frames.view.result and self.plan_summary:
            self.playhead.pause()
            self.playhead.seek_nearest(self.plan_summary.times.tolist(), direction)
        else:
            self.playhead.step(direction)

    def analyse(self) -> None:
        """Take up an analysis that was stopped, or has failed."""
        if self.clip:
            self._analyses.retry(self.clip)

    def cancel_analysis(self) -> None:
        if self.clip:
            self._analyses.stop(self.clip)

    def cancel(self) -> None:
        """Abandon the work of every stage, without waiting for it."""
        self._open_runner.cancel()
        self._motions.clear()
        self._plans.clear()
        self.frames.clear()

    def close(self) -> None:
        self.cancel()
        self._open_runner.close()
        self._motions.close()
        self._plans.close()
        self.frames.close()

    def _open(self) -> None:
        self.cancel()
        self.clip_summary = self._timed = None
        self._open_error = ""
        self._analyses.view(self.clip, self._open)
        self.playhead.reset()
        self._notices.clear()
        self._events.emit("clip", "analysis", "plan", "shake", "frame")
        if clip := self.clip:
            self._open_runner.submit(lambda _: _summarise_soon(clip), self._on_opened)

    def _on_open_failed(self, error: str) -> None:
        self._open_error = error
        self._notices.show_error(error, clip_is_unreadable=True)
        if self._needs:
            self._analyses.request(None)
            self._analyses.report(self._needs, None, error)

    def _on_opened(self, summary: ClipSummary) -> None:
        assert self._needs
        self.clip_summary = summary
        self._motions.show(self._needs)
        self.playhead.set_frame_times(summary.frame_times, summary.frame_interval)
        self._events.emit("clip")
        self.frames.open(self._needs.clip)

    def _on_motion(self) -> None:
        if self.motion and self.motion is not self._timed and self._motions.is_tracked and self.clip_summary:
            is_first, self._timed = self._timed is None, self.motion
            summary = summarise_motion(self.motion, self.clip_summary)
            self.playhead.set_frame_times(summary.frame_times, summary.frame_interval)
            if summary.warnings and is_first:
                self._notices.show_info("; ".join(summary.warnings))
        self._plan()
        self._report_figures()
        self._events.emit("analysis")

    def _plan(self) -> None:
        if not (self._needs and self.motion):
            return
        is_draft = not self._motions.is_tracked
        if settings := narrowed(self._needs.settings, self.motion) if is_draft else self._needs.settings:
            self._plans.set(self.motion, settings, is_draft=is_draft)
            self._report_figures()
        else:
            self._plans.clear()
            self.frames.set_plan(None)
            self._events.emit("plan", "shake")

    def _on_plan_failed(self, error: str) -> None:
        self._notices.show_error(error)
        if self._needs and self.is_analysed:
            self._analyses.report(self._needs, None, error)
        self._events.emit("shake", "analysis")

    def _report_figures(self) -> None:
        if self._needs and self.is_as_exported and self.plan_summary and self.shake_removed is not None:
            self._analyses.report(self._needs, ClipFigures.of(self.plan_summary, self.shake_removed))

    def _on_playhead_moved(self) -> None:
        self.frames.render()
        self._events.emit("playhead")


def _summarise_soon(clip: ProjectClip) -> ClipSummary:
    time.sleep(PAINT_TIME)
    return summarise_clip(clip.recording, clip.settings.fps)


def _same_frames(first: ProjectClip, second: ProjectClip) -> bool:
    return (first.key, first.parts, first.settings.fps) == (second.key, second.parts, second.settings.fps)
