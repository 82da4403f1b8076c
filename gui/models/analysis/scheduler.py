"""Deciding which clips are analysed when."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from stabilizer import Motion, Progress
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.preview import ClipFigures, Pace

from ..devices import DeviceSelection
from ..events import EventBus
from ..tasks import Post
from .needs import Needs
from .status import AnalysisState, AnalysisStatus
from .worker import Analysed, AnalysisJob, AnalysisWorker, DraftMotion, News

MAX_UNDER_WAY = 4  # each holds a decoder, and the tracker's memory


class Requester(Protocol):
    """Takes what comes of the analysis of the clip in view."""

    def take(self, needs: Needs, news: DraftMotion | Analysed | str) -> None: ...


class Request(NamedTuple):
    """What the clip in view still lacks."""

    needs: Needs
    earlier: Motion | None  # with its tracks, if it has those
    requester: Requester


class _Outcome(NamedTuple):
    """What came of a clip, as it was then."""

    needs: Needs
    figures: ClipFigures | None
    error: str = ""


class Analyses:
    """Analyses each of the project's clips, one at a time, and keeps their figures.

    The clip in view comes first. An analysis that must make way is paused, and goes on later.
    """

    def __init__(self, post: Post, events: EventBus, devices: DeviceSelection) -> None:
        self._events = events
        self._devices = devices
        self._worker = AnalysisWorker(post, self._on_news)
        self._needs: dict[int, Needs] = {}  # by the clips' keys, in their order
        self._outcomes: dict[int, _Outcome] = {}  # likewise
        self._stopped: set[int] = set()
        self._viewed: int | None = None
        self._reopen: Callable[[], object] = lambda: None
        self._request: Request | None = None
        self._awaits_request = False
        self.is_held = False
        self._hurried: Sequence[ProjectClip] = ()

    # For the bin, the queue and the status bar

    def of(self, clip: ProjectClip) -> AnalysisStatus:
        needs, outcome = self.needs_of(clip), self._outcomes.get(clip.key)
        figures = outcome.figures if outcome else None
        if clip.key in self._stopped:
            return AnalysisStatus(AnalysisState.STOPPED, figures=figures)
        if outcome and outcome.needs.measuring == needs.measuring:
            if outcome.error:
                return AnalysisStatus(AnalysisState.FAILED, error=outcome.error)
            if not (self._request and clip.key == self._viewed):
                return AnalysisStatus(AnalysisState.DONE, figures=figures)
        if clip.key == self._viewed and not (self._request or self._awaits_request):
            return AnalysisStatus(AnalysisState.DONE, figures=figures)
        if job := self._job_for(needs):
            state = AnalysisState.PAUSED if job.pace == Pace.PAUSED else AnalysisState.RUNNING
            return AnalysisStatus(state, job.progress.share, job.progress.seconds_left, figures=figures)
        return AnalysisStatus(figures=figures)

    def is_under_way(self, clip: ProjectClip) -> bool:
        """Whether what the clip needs is being tracked, or is about to be."""
        is_next = self._awaits_request and clip.key == self._viewed
        return is_next or self._job_for(self.needs_of(clip)) is not None

    def retry(self, clip: ProjectClip) -> None:
        """Analyse a clip that failed or was stopped."""
        if clip.key in self._stopped:
            self._stopped.remove(clip.key)
        else:
            self._forget(clip)
        self._schedule()

    def renew(self, clip: ProjectClip) -> None:
        """Drop all that is known of a clip whose file has changed or come back. A stopped one stays so."""
        self._worker.drop(self._job_for(self.needs_of(clip)))
        self._forget(clip)
        self._schedule()

    def stop(self, clip: ProjectClip) -> None:
        """Drop a clip's analysis, until `retry` or until its settings ask for another."""
        self._stopped.add(clip.key)
        self._worker.drop(self._job_for(self.needs_of(clip)))
        self._schedule()

    # For the session

    def needs_of(self, clip: ProjectClip) -> Needs:
        known = self._needs.get(clip.key)
        return known if known and known.clip is clip else Needs(clip)

    def follow(self, clips: Sequence[ProjectClip]) -> None:
        """Take the project's clips as they now are."""
        before, self._needs = self._needs, {clip.key: self.needs_of(clip) for clip in clips}
        kept = self._stopped & self._needs.keys()
        self._stopped = {key for key in kept if self._needs[key].measuring == before[key].measuring}
        self._schedule()

    def warm_up(self) -> None:
        """Start the worker before there is a clip, so that the first need not wait for that."""
        self._worker.start(self._devices.choice)

    def hold_others(self, is_held: bool) -> None:
        """While other work wants the machine, only the clip in view is analysed."""
        if is_held != self.is_held:
            self.is_held = is_held
            self._schedule()

    def hurry(self, clips: Sequence[ProjectClip]) -> None:
        """Name the clips that an export waits for. Their analyses go on, whatever else does."""
        if clips != self._hurried:
            self._hurried = clips
            self._schedule()

    def use_new_device(self) -> None:
        """Try again what has failed, and begin the clip in view again."""
        no_analysis = None if self._request else self._viewed  # so no device was the cause
        self._outcomes = {
            key: each for key, each in self._outcomes.items() if not each.error or key == no_analysis
        }
        self._worker.drop(self.viewed_job)
        self._schedule()

    def cancel(self) -> None:
        self._worker.stop()

    def close(self) -> None:
        self._worker.close()

    # For the preview

    @property
    def viewed_job(self) -> AnalysisJob | None:
        """The analysis that the clip in view waits for."""
        return self._job_for(self._request.needs) if self._request else None

    def view(self, clip: ProjectClip | None, reopen: Callable[[], object]) -> None:
        """Name the clip in view, which is then left to the preview. Nothing begins until its `request`."""
        self._viewed, self._reopen = clip.key if clip else None, reopen
        self._request, self._awaits_request = None, clip is not None

    def expect_request(self) -> None:
        self._awaits_request = True

    def request(self, request: Request | None) -> None:
        """Say what the clip in view lacks, if anything."""
        self._request, self._awaits_request = request, False
        has_tracks = not request or request.earlier
        needs = self._needs.get(self._viewed) if self._viewed is not None else None
        if has_tracks and needs and (job := self._job_for(needs)) and job.needs.measuring != needs.measuring:
            is_in_the_way = request or job.needs.clip.key == self._viewed  # or it is a duplicate's
            self._worker.drop(job if is_in_the_way else None)  # a further pass, for other settings
        if request and (outcome := self._outcomes.get(request.needs.clip.key)) and outcome.error:
            del self._outcomes[request.needs.clip.key]
        self._schedule()

    def report(self, needs: Needs, figures: ClipFigures | None, error: str = "") -> None:
        """Keep what the preview has found of the clip in view."""
        self._outcomes[needs.clip.key] = _Outcome(needs, figures, error)
        self._events.emit("analyses")

    # Scheduling

    def _forget(self, clip: ProjectClip) -> None:
        self._outcomes.pop(clip.key, None)
        if clip.key == self._viewed:
            self._reopen()

    def _job_for(self, needs: Needs) -> AnalysisJob | None:
        return next((job for job in self._worker.jobs if job.needs.tracking == needs.tracking), None)

    def _schedule(self) -> None:
        if not self._awaits_request:
            for job in self._worker.jobs:
                if not any(job.needs.tracking == each.tracking for each in self._needs.values()):
                    self._worker.drop(job)
            watched = self._serve_request()
            hurried = filter(None, (self._job_for(self.needs_of(clip)) for clip in self._hurried))
            running = next(hurried, None) or (None if watched or self.is_held else self._serve_others())
            for job in self._worker.jobs:
                job.set_pace(
                    Pace.WATCHED if job is watched else Pace.UNWATCHED if job is running else Pace.PAUSED
                )
        self._events.emit("analysis", "analyses")

    def _serve_request(self) -> AnalysisJob | None:
        if not (request := self._request):
            return None
        outcome = self._outcomes.get(key := request.needs.clip.key)
        has_failed = outcome and outcome.error and outcome.needs.measuring == request.needs.measuring
        if has_failed or key in self._stopped:
            return None
        return self.viewed_job or self._start(request.needs, request.earlier, Pace.WATCHED)

    def _serve_others(self) -> AnalysisJob | None:
        if self._worker.jobs:
            return max(self._worker.jobs, key=lambda job: job.progress.share or 0)
        keys = [*self._needs]
        after = keys.index(self._viewed) + 1 if self._viewed in self._needs else 0
        waiting = [self._needs[key] for key in keys[after:] + keys[:after] if self._waits(key)]
        # One that has figures needs only new ones, which is quick.
        first = min(waiting, key=lambda needs: needs.clip.key not in self._outcomes, default=None)
        return self._start(first, None, Pace.UNWATCHED) if first else None

    def _waits(self, key: int) -> bool:
        outcome, clip = self._outcomes.get(key), self._needs[key].clip
        is_current = outcome and (outcome.needs.clip is clip or outcome.needs.clip == clip)
        return not (is_current or key == self._viewed or key in self._stopped)

    def _start(self, needs: Needs, earlier: Motion | None, pace: Pace) -> AnalysisJob:
        if len(self._worker.jobs) == MAX_UNDER_WAY:
            self._worker.drop(min(self._worker.jobs, key=lambda each: each.frames_done))
        self._worker.add(job := AnalysisJob(needs, earlier, self._devices.choice, pace))
        return job

    def _on_news(self, job: AnalysisJob, news: News) -> None:
        request = (
            self._request if self._request and self._request.needs.tracking == job.needs.tracking else None
        )
        if isinstance(news, Progress):
            job.progress.update(news)
            job.frames_done = max(job.frames_done, news.done)
            self._events.emit("analysis", "analyses")
            return
        if isinstance(news, str) and request and request.needs.measuring != job.needs.measuring:
            request = None  # the cause may be a setting that the clip in view does not have
        if isinstance(news, ClipFigures) and job.needs.clip.key != self._viewed:
            self._outcomes[job.needs.clip.key] = _Outcome(job.needs, news)
        elif isinstance(news, str):
            failed = request.needs if request else job.needs
            self._outcomes[failed.clip.key] = _Outcome(failed, None, news)
        if request and not isinstance(news, ClipFigures):
            request.requester.take(job.needs, news)
        if not isinstance(news, DraftMotion):
            self._schedule()
