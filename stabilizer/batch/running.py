"""Doing one job of a batch, in a worker."""

import functools
import logging
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace

from ..backends.base import Backend
from ..backends.opencl import OpenCLBackend
from ..backends.selection import select_backend
from ..core.errors import (
    CancelledError,
    DeviceError,
    StabilizerError,
)
from ..core.files import reporting_write_errors
from ..core.profiling import profiling
from ..opencl.discovery import candidates
from ..path.data import PlanData
from ..pipeline.cache.analysing import Measurer, cached_analyser
from ..pipeline.one_pass.stabilizing import stabilize_file_in_one_pass
from ..pipeline.opening import open_planned_clip
from ..pipeline.output import OutputTarget
from ..pipeline.rendering import render_clip
from ..pipeline.report import ProgressCallback, Report
from ..pipeline.segments.data import SegmentExecutor
from ..pipeline.stabilizing import plan_recording, render_chapter, stabilize_file
from .exports import ExportJob, write_for_editor
from .job import Job, Outcome
from .profile_snapshot import ProfileSnapshot


def run_job(job: Job, progress: ProgressCallback | None = None, slot: int = 0) -> Outcome:
    """Do a job in this process. A failure is an outcome; only a cancellation is raised.

    `slot` is the worker's number on its machine, which picks its GPU.
    """
    return outcome_of(job, lambda: do_job(job, progress, slot))


def outcome_of(job: Job, work: Callable[[], Outcome]) -> Outcome:
    """What `work` returns, with its time and any profile, or else the job's failure."""
    start = time.perf_counter()
    with profiling() if job.profiled else nullcontext() as profile:
        try:
            outcome = replace(work(), seconds=time.perf_counter() - start)
        except CancelledError:
            raise
        except Exception as error:
            note_failure(job, error)
            outcome = Outcome.of_error(job, error)
    return replace(outcome, profile=ProfileSnapshot.of(profile)) if profile else outcome


def note_failure(job: Job, error: Exception) -> None:
    """Leave this process fit for the next job, and log the traceback of what was not raised on purpose."""
    if isinstance(error, DeviceError):
        worker_backend.cache_clear()  # a context that has failed may never work again
    elif not isinstance(error, StabilizerError):
        logging.getLogger(__name__).debug("%s failed", job.source, exc_info=True)


def do_job(job: Job, progress: ProgressCallback | None, slot: int) -> Outcome:
    """Do a job in this process, and raise its failure."""
    if job.may_skip and (output := job.finished_output()):
        return Outcome(job.source, "skipped", output, parts=job.parts)
    backend = worker_backend(job.device, slot)
    if job.format:
        return _export(job, job.format, backend, progress)
    if job.only_plans:
        return Outcome(job.source, "done", plan=plan_of(job, backend, progress))
    return Outcome.done(job, write_output(job, backend, progress))


def _export(job: Job, format: str, backend: Backend, progress: ProgressCallback | None) -> Outcome:
    """Write the job's correction in an editor's format, and record it in the cache."""
    record = job.output_record()
    export = ExportJob(job.recording, job.settings, format, timeline_fps=job.timeline_fps)
    output, warnings, _ = write_for_editor(export, output_target(job), backend, progress)
    record.save(output, output)
    return Outcome(job.source, "done", output, parts=job.parts, warnings=warnings)


def plan_of(
    job: Job, backend: Backend, progress: ProgressCallback | None, measure: Measurer | None = None
) -> PlanData:
    """The plan of a job's whole recording."""
    analyser = cached_analyser(job.recording, job.settings, redo=job.redo, measure=measure)
    return plan_recording(job.recording, output_target(job), job.settings, backend, progress, analyser)


def output_target(job: Job) -> OutputTarget:
    """Where the job writes. Its folder is made if need be."""
    if job.stem:
        with reporting_write_errors(job.destination):
            job.destination.mkdir(parents=True, exist_ok=True)
    return OutputTarget(job.destination, job.overwrite, job.stem, redo=job.redo)


def write_output(
    job: Job, backend: Backend, progress: ProgressCallback | None, executor: SegmentExecutor | None = None
) -> Report:
    """Write the job's output, and record it in the cache. An `executor` is for a job that has its plan."""
    record = job.output_record()
    # The output is recorded before it takes its name, so that no interruption leaves one with no record.
    target = replace(output_target(job), before_rename=record.save)
    if job.plan is None and job.settings.one_pass:
        report = stabilize_file_in_one_pass(job.recording, target, job.settings, backend, progress)
    elif job.plan is None:
        analyser = cached_analyser(job.recording, job.settings, redo=job.redo)
        report = stabilize_file(job.recording, target, job.settings, backend, progress, analyser)
    elif job.is_chapter:
        report = render_chapter(job.source, job.parts, job.plan, target, backend, progress, executor=executor)
    else:
        with target.made_from(job.recording) as target, open_planned_clip(job.plan, job.recording) as clip:
            report = render_clip(
                clip, job.plan, target, backend.fork(), progress, executor=executor, keeps_motion=True
            )
    record.save(report.output, report.output)  # in case taking the name changed its fingerprint
    return report


@functools.cache
def worker_backend(choice: str | None, slot: int = 0) -> Backend:
    """The backend for a worker. The GPUs that fit `choice` go to the slots round-robin.

    It is opened once in each process, so that its kernels are built once.
    """
    gpus = [each for each in candidates() if each.kind == "gpu" and each.fits((choice or "gpu").lower())]
    if len(gpus) > 1:
        with suppress(DeviceError):
            return OpenCLBackend(gpus[slot % len(gpus)].open())
    return select_backend(choice)
