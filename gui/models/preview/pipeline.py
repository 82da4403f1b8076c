"""The background stages that lead from the current clip to the frame in the viewer.

    open -> analyse -> plan -> render a frame -> measure the shake removed
         -> thumbnails

Each stage starts the next when its result arrives. An edit reruns only the stages that it affects.
"""

import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from stabilizer import Motion, Plan, Progress, Settings
from stabilizer.batch.exports import analyse_to_file, cached_motion, load_analysis
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.core.sources import Source
from stabilizer.preview import (
    ClipSummary,
    PlanSummary,
    PreviewFrame,
    TimelineSpan,
    analysis_settings,
    measure_shake_removed,
    measuring_settings,
    missing_measurements,
    summarise_clip,
    summarise_motion,
    summarise_plan,
)

from ..devices import DeviceSelection
from ..events import EventBus
from ..notices import NoticeBoard
from ..playhead import Playhead
from ..progress import ProgressEstimator
from ..tasks import IsStale, LatestTaskRunner, Post, run_in_process
from .frames import FrameStage

SHAKE_DELAY = 0.25  # seconds before the shake is measured, so as not to slow a slider that is still moving


class PreviewPipeline:
    """The current clip, the playhead in it, and each stage's result. A result is None until it arrives."""

    def __init__(self, post: Post, events: EventBus, notices: NoticeBoard, devices: DeviceSelection) -> None:
        self._post = post
        self._events = events
        self._notices = notices
        self._devices = devices

        self.clip: ProjectClip | None = None
        self.playhead = Playhead(self._on_playhead_moved)
        self.frames = FrameStage(post, events, notices, devices, self.playhead)

        self.clip_summary: ClipSummary | None = None
        self.analysis_progress: ProgressEstimator | None = None  # only while an analysis runs
        self.motion: Motion | None = None
        self.missing: dict[str, str] = {}  # what the motion lacks, as `missing_measurements` gives it
        self.plan_summary: PlanSummary | None = None
        self._measured: Plan | None = None
        self.shake_removed: float | None = None

        self._open_runner = LatestTaskRunner("open", post, self._on_open_failed)
        self._analysis_runner = LatestTaskRunner("analysis", post, self._on_analysis_failed)
        self._plan_runner = LatestTaskRunner("plan", post, notices.show_error)
        events.subscribe(self._on_rendered, "frame")
        self._shake_runner = LatestTaskRunner("shake", post, notices.show_error)

    @property
    def frame(self) -> PreviewFrame | None:
        return self.frames.frame

    @property
    def draft_reason(self) -> str:
        """Why the result is not yet what an export would give, in a few words. Empty if it is."""
        return "analysing" if self.missing else ""

    @property
    def spans(self) -> list[TimelineSpan]:
        return self.plan_summary.spans if self.plan_summary else []

    @property
    def needs_analysis(self) -> bool:
        """Whether the open clip has no motion yet, or one that lacks what its settings ask for."""
        return bool(self.clip and self.clip_summary and (self.missing or not self.motion))

    def set_clip(self, clip: ProjectClip | None, *, retry: bool = False) -> None:
        """Show another clip, or an edit of this one. With `retry`, one that did not open is tried again."""
        old, self.clip = self.clip, clip
        self.playhead.in_point = clip.settings.start if clip else 0
        self.playhead.out_point = clip.settings.end if clip else None
        if not (old and clip and _same_frames(old, clip)) or (retry and not self.clip_summary):
            self._open()
        elif analysis_settings(old.settings) != analysis_settings(clip.settings):
            self._set_motion(None)
            self.analyse()
        elif old.settings != clip.settings:
            self._plan()
            is_tracking = self.analysis_progress and not self.motion  # any further pass comes after that
            if not is_tracking and self._to_measure(old) != self._to_measure(clip):
                self._set_motion(self.motion)
                self.cancel_analysis()
                self.analyse()
        self.playhead.set_rate(clip.settings.speed if clip else 1)

    def step(self, direction: int) -> None:
        """Pause, at the next frame (1) or the one before (-1). A hyperlapse's result has only some."""
        if self.playhead.rate > 1 and self.frames.view.result and self.plan_summary:
            self.playhead.pause()
            self.playhead.seek_nearest(self.plan_summary.times.tolist(), direction)
        else:
            self.playhead.step(direction)

    def use_new_device(self) -> None:
        """Render again on the device that is now chosen, and analyse on it if that is still to be done."""
        self.analyse()
        self.frames.render()

    def cancel(self) -> None:
        """Abandon the work of every stage, without waiting for it."""
        self._open_runner.cancel()
        self._analysis_runner.cancel()
        self._plan_runner.cancel()
        self.frames.clear()
        self._shake_runner.cancel()

    def close(self) -> None:
        self.cancel()
        self._open_runner.close()
        self._analysis_runner.close()
        self._plan_runner.close()
        self.frames.close()
        self._shake_runner.close()

    # Open

    def _open(self) -> None:
        self.cancel()
        self.clip_summary = self.plan_summary = self.shake_removed = None
        self._set_motion(None)
        self.playhead.reset()
        self._set_analysis_progress(None)
        self._notices.clear()
        self._events.emit("clip", "plan", "shake", "frame")
        if clip := self.clip:
            self._open_runner.submit(
                lambda _: summarise_clip(clip.recording, clip.settings.fps), self._on_opened
            )

    def _on_open_failed(self, error: str) -> None:
        self._notices.show_error(error, clip_is_unreadable=self.clip_summary is None)

    def _on_opened(self, summary: ClipSummary) -> None:
        self.clip_summary = summary
        self.playhead.set_frame_times(summary.frame_times, summary.frame_interval)
        self.analyse()
        self._events.emit("clip")
        assert self.clip
        self.frames.open(self.clip, summary)

    # Analyse

    def analyse(self) -> None:
        """Get the motion, or add what it lacks, if that is needed. Any motion serves until then."""
        if not (self.clip and self.needs_analysis):
            return
        source, earlier = self.clip.recording, self.motion
        settings = self._to_measure(self.clip)
        device = self._devices.choice
        estimator = ProgressEstimator("Analysing")

        def on_progress(progress: Progress) -> None:
            estimator.update(progress)
            self._post(lambda: self._events.emit("analysis"))

        self._set_analysis_progress(estimator)
        if not earlier:
            self._drop_plan()
        self._analysis_runner.submit(
            lambda is_stale: _get_motion(source, settings, earlier, device, is_stale, on_progress),
            lambda motion: self._on_analysed(motion, settings),
        )

    def _to_measure(self, clip: ProjectClip) -> Settings:
        """All that analysis is asked. While it stays the same, an edit leaves a running analysis alone."""
        return measuring_settings(clip.used_settings, self.motion)

    def _set_motion(self, motion: Motion | None) -> None:
        self.motion = motion
        self.missing = missing_measurements(motion, self.clip.used_settings) if motion and self.clip else {}

    def _drop_plan(self) -> None:
        self._plan_runner.cancel()
        self._shake_runner.cancel()
        self.plan_summary = self.shake_removed = None
        self._events.emit("plan", "shake")
        self.frames.set_plan(None)

    def cancel_analysis(self) -> None:
        self._analysis_runner.cancel()
        self._set_analysis_progress(None)

    def _set_analysis_progress(self, estimator: ProgressEstimator | None) -> None:
        self.analysis_progress = estimator
        self._events.emit("analysis", "analyses")

    def _on_analysis_failed(self, error: str) -> None:
        self._set_analysis_progress(None)
        self._notices.show_error(error)

    def _on_analysed(self, motion: Motion, asked: Settings) -> None:
        self._set_motion(motion)
        self._set_analysis_progress(None)
        summary = summarise_motion(motion)
        self.playhead.set_frame_times(summary.frame_times, summary.frame_interval)
        if summary.warnings:
            self._notices.show_info("; ".join(summary.warnings))
        self._plan()
        if self.clip and self._to_measure(self.clip) != asked:  # more may have been asked meanwhile
            self.analyse()

    # Plan

    def _plan(self) -> None:
        if self.clip and (motion := self.motion):
            settings, previous = self.clip.used_settings, self.plan_summary
            self._shake_runner.cancel()
            self._plan_runner.submit(
                lambda _: summarise_plan(motion, settings, previous),
                self._on_planned,
                deliver_superseded=True,
            )

    def _on_planned(self, summary: PlanSummary) -> None:
        previous, self.plan_summary = self.plan_summary, summary
        self.frames.set_plan(summary.plan)
        if not (previous and previous.has_same_path(summary)):
            self.shake_removed = None
            self._shake_runner.cancel()
            self._events.emit("plan")

    # Render

    def _on_playhead_moved(self) -> None:
        self.frames.render()
        self._events.emit("playhead")

    def _on_rendered(self) -> None:
        # The measurement waits for the plan's first frame, which it would otherwise slow down.
        plan = self.frame.request.plan if self.frame else None
        is_latest_plan = self.plan_summary and plan is self.plan_summary.plan
        is_first_frame, self._measured = plan is not self._measured, plan
        if plan and is_latest_plan and is_first_frame and self.shake_removed is None:
            self._measure_shake(plan)

    # Measure

    def _measure_shake(self, plan: Plan) -> None:
        def measure(is_stale: IsStale) -> float:
            time.sleep(SHAKE_DELAY)
            return 0 if is_stale() else measure_shake_removed(plan)

        self._shake_runner.submit(measure, self._on_shake_measured)

    def _on_shake_measured(self, share: float) -> None:
        self.shake_removed = share
        self._events.emit("shake")


def _same_frames(first: ProjectClip, second: ProjectClip) -> bool:
    return first.parts == second.parts and first.settings.fps == second.settings.fps


def _get_motion(
    source: Source,
    settings: Settings,
    earlier: Motion | None,
    device: str | None,
    is_stale: IsStale,
    on_progress: Callable[[Progress], object],
) -> Motion:
    """A clip's motion from the cache, or else from a worker process, which adds to any `earlier` one."""
    if (motion := cached_motion(source, settings)) and not missing_measurements(motion, settings):
        return motion
    with TemporaryDirectory() as folder:
        motion_file = Path(folder, "clip.motion")
        if earlier:
            earlier.save(motion_file)
        run_in_process(analyse_to_file, (source, settings, device, motion_file), is_stale, on_progress)
        return load_analysis(motion_file, source)
