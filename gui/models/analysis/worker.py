"""One analysis at a time, in a process of its own."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from stabilizer import Motion, Progress
from stabilizer.preview import (
    ClipFigures,
    HandedMotion,
    Pace,
    analyse_clip,
    handover_folder,
    missing_measurements,
)

from ..progress import ProgressEstimator
from ..tasks import IsStale, LatestTaskRunner, Post, WorkerSlot
from .needs import Needs


class Analysed(NamedTuple):
    """A clip's motion, and what a plan does without each thing that it lacks, by its name."""

    motion: Motion
    missing: dict[str, str]


class Draft(NamedTuple):
    """The motion of the first part of a range."""

    motion: Motion


@dataclass(eq=False)
class Job:
    """An analysis that is under way."""

    needs: Needs
    earlier: Motion | None = None  # which it adds to
    pace: Pace = Pace.UNWATCHED
    progress: ProgressEstimator = field(default_factory=lambda: ProgressEstimator("Analysing"))
    frames_done: int = 0

    def set_pace(self, pace: Pace) -> None:
        if self.pace == Pace.PAUSED:
            self.progress.forget_speed()
        self.pace = pace


News = (
    Progress | Draft | Analysed | ClipFigures | str
)  # a job ends with one of the last three; text is an error


class AnalysisWorker:
    """A thread and a process that run one Job. All its News goes to `on_news`, on the window's thread."""

    def __init__(self, post: Post, on_news: Callable[[Job, News], object]) -> None:
        self.job: Job | None = None
        self.is_warm = False  # whether its process has been started
        self._post = post
        self._on_news = on_news
        self._slot = WorkerSlot()
        self._runner = LatestTaskRunner("analysis", post, self._on_failed)

    def start(self, job: Job, device: str | None) -> None:
        self.job, self.is_warm = job, True
        source, settings = job.needs.clip.recording, job.needs.settings

        def pass_on(message: Progress | HandedMotion) -> None:
            news = message if isinstance(message, Progress) else Draft(message.take(source))
            self._post(lambda: self._on_news(job, news) if self.job is job else None)

        def run(is_stale: IsStale) -> Analysed | ClipFigures:
            with handover_folder(job.earlier) as folder:
                arguments = source, settings, device, folder
                result: HandedMotion | ClipFigures = self._slot.run(
                    analyse_clip, arguments, is_stale, pass_on, to_tell=lambda: job.pace
                )
                if isinstance(result, ClipFigures):
                    return result
                motion = result.take(source)
            return Analysed(motion, missing_measurements(motion, settings))

        self._runner.submit(run, self._finish)

    def release(self) -> None:
        """Drop any job and end the process, without waiting."""
        self.job, self.is_warm = None, False
        self._runner.submit(lambda _: self._slot.close())

    def close(self) -> None:
        self._runner.close(self._slot.close)

    def _on_failed(self, error: str) -> None:
        self.is_warm = False
        self._finish(error)

    def _finish(self, news: News) -> None:
        job, self.job = self.job, None
        if job:
            self._on_news(job, news)
