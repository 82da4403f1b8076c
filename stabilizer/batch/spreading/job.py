"""The client's side of one long clip: it plans it, and then has it rendered in segments or by one worker."""

from contextlib import suppress
from dataclasses import replace
from threading import Semaphore

from ...backends.base import Backend
from ...core.errors import DeviceError
from ...path.data import PlanData
from ...pipeline.copying import changes_nothing
from ...pipeline.report import Progress, ProgressCallback, throttled
from ...pipeline.segments.data import segments_of
from ...pipeline.segments.writing import can_start_anywhere
from ...rendering.config import RenderConfig
from ...video.read.fingerprints import watch_for_changes
from ...video.read.opening import open_clip
from ..job import Job, Outcome
from ..running import do_job, outcome_of, plan_of, worker_backend, write_output
from ..tasks import Tasks
from .analysis import SpreadAnalysis
from .rendering import SpreadRender
from .sizing import LongClip, encoding_of


def spread_job(
    job: Job, found: LongClip, tasks: Tasks, turn: Semaphore, on_progress: ProgressCallback
) -> Outcome:
    """Do a job on all the workers, as far as it can be spread. It holds a `turn` while it does that."""
    bare, report = replace(job, plan=None), throttled(on_progress)

    def progress(latest: Progress) -> None:
        tasks.check_running()
        report(latest)

    def work() -> Outcome:
        rest = job
        with turn, watch_for_changes(job.recording) as check_unchanged:
            tasks.check_running()
            if backend := _own_backend(job):
                plan = job.plan or plan_of(job, backend, progress, SpreadAnalysis(tasks, bare).motion)
                if job.only_plans:
                    return Outcome(job.source, "done", plan=plan)
                check_unchanged()
                if in_segments := _for_segments(job, plan, found):
                    executor = SpreadRender(tasks, bare)
                    written = write_output(
                        replace(job, plan=in_segments), backend, progress, executor.execute
                    )
                    return Outcome.done(job, replace(written, device=executor.device or written.device))
                rest = replace(job, plan=plan)
        outcome: Outcome = tasks.result(tasks.submit(do_job, rest, on_progress=progress))
        return outcome

    return outcome_of(job, work)


def _own_backend(job: Job) -> Backend | None:
    """This machine's device for the fit: the job's, or else its best. None if neither suits the settings."""
    for choice in (job.device, None):
        with suppress(DeviceError):
            backend = worker_backend(choice).fork()
            backend.check_settings(job.settings)
            return backend
    return None


def _for_segments(job: Job, plan: PlanData, found: LongClip) -> PlanData | None:
    """The plan to render in segments, or None if the output has none that can be rendered apart."""
    with open_clip(job.source if job.is_chapter else job.recording, job.settings.fps) as clip:
        encoding = encoding_of(job, clip)
        if not (
            segments_of(range(round(found.frames / job.settings.speed)), (), encoding)
            and not encoding.has_bitrate
            and can_start_anywhere(clip, plan)
            and not changes_nothing(plan, RenderConfig.for_plan(plan, clip.info))
        ):
            return None
    # The join needs the headers of the workers' encoder, so it must open here too.
    if encoding.encoder != found.encoder:
        return replace(plan, settings=replace(plan.settings, hardware="off"))
    return plan
