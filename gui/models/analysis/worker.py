"""The process in which clips are analysed, and its jobs."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from stabilizer import Motion, Progress, StabilizerError
from stabilizer.preview import (
    ClipFigures,
    HandedMotion,
    JobReply,
    JobSpec,
    Pace,
    handover_folder,
    missing_measurements,
    serve_analyses,
)

from ..tasks import IsStale, LatestTaskRunner, Post
from ..worker_slot import WorkerSlot
from .needs import Needs
from .progress import ProgressEstimator


class Analysed(NamedTuple):
    """A clip's motion, and what a plan does without each thing that it lacks, by its name."""

    motion: Motion
    missing: dict[str, str]


class DraftMotion(NamedTuple):
    """The motion of the first part of a range."""

    motion: Motion


@dataclass(eq=False)
class AnalysisJob:
    """An analysis that is under way."""

    needs: Needs
    earlier: Motion | None = None  # which it adds to
    device: str | None = None
    pace: Pace = Pace.UNWATCHED
    progress: ProgressEstimator = field(default_factory=ProgressEstimator)
    frames_done: int = 0
    number: int = field(default_factory=count().__next__)

    def set_pace(self, pace: Pace) -> None:
        if self.pace == Pace.PAUSED:
            self.progress.forget_speed()
        self.pace = pace


# A job ends with one of the last three. Text is an error.
News = Progress | DraftMotion | Analysed | ClipFigures | str


class AnalysisWorker:
    """Has the `jobs` worked on, each at its pace. Their News goes to `on_news`, on the window's thread."""

    def __init__(self, post: Post, on_news: Callable[[AnalysisJob, News], object]) -> None:
        # The runner's thread reads it, so it is replaced and never changed.
        self.jobs: tuple[AnalysisJob, ...] = ()
        self._post = post
        self._on_news = on_news
        self._is_started = False
        self._runner = LatestTaskRunner("analysis", post, self._on_died)

    def start(self, device: str | None) -> None:
        """Start the process, unless it runs. The first job would."""
        if not self._is_started:
            self._is_started = True
            self._runner.submit(lambda is_stale: self._serve(device, is_stale))

    def add(self, job: AnalysisJob) -> None:
        self.jobs += (job,)
        self.start(job.device)

    def drop(self, job: AnalysisJob | None) -> None:
        self.jobs = tuple(each for each in self.jobs if each is not job)

    def stop(self) -> None:
        """Drop every job and end the process, without waiting."""
        self.jobs, self._is_started = (), False
        self._runner.cancel()

    def close(self) -> None:
        self._runner.close()

    def _deliver(self, job: AnalysisJob, news: News, spoils_process: bool = False) -> None:
        if job not in self.jobs:
            return
        if not isinstance(news, Progress | DraftMotion):
            self.drop(job)
        if spoils_process and not self.jobs:
            self.stop()
        self._on_news(job, news)

    def _on_died(self, error: str) -> None:
        """The job that was running is taken for the cause. The others are lost."""
        jobs = self.jobs
        self.stop()
        if jobs:
            self._on_news(min(jobs, key=lambda job: job.pace == Pace.PAUSED), error)

    def _serve(self, device: str | None, is_stale: IsStale) -> None:
        with closing(_Handovers()) as handovers, closing(WorkerSlot()) as slot:

            def pass_on(reply: JobReply) -> None:
                if job := next((each for each in self.jobs if each.number == reply.number), None):
                    news = _news_in(reply, job)
                    self._post(lambda: self._deliver(job, news, reply.spoils_process))

            slot.run(serve_analyses, (device,), is_stale, pass_on, to_tell=lambda: handovers.specs(self.jobs))


class _Handovers:
    """A `handover_folder` for each job, for as long as the job lasts."""

    def __init__(self) -> None:
        self._folders: dict[AnalysisJob, tuple[Path, ExitStack]] = {}

    def specs(self, jobs: tuple[AnalysisJob, ...]) -> list[JobSpec]:
        for job in self._folders.keys() - jobs:
            self._folders.pop(job)[1].close()
        for job in {*jobs} - self._folders.keys():
            stack = ExitStack()
            self._folders[job] = stack.enter_context(handover_folder(job.earlier)), stack
        return [
            JobSpec(
                job.number,
                job.needs.clip.recording,
                job.needs.settings,
                job.device,
                self._folders[job][0],
                job.pace,
            )
            for job in jobs
        ]

    def close(self) -> None:
        self.specs(())


def _news_in(reply: JobReply, job: AnalysisJob) -> News:
    """It reads any motion's file."""
    if not isinstance(reply.content, HandedMotion):
        return reply.content
    try:
        motion = reply.content.take(job.needs.clip.recording)
        return (
            Analysed(motion, missing_measurements(motion, job.needs.settings))
            if reply.is_last
            else DraftMotion(motion)
        )
    except StabilizerError as error:
        return str(error)
