"""One clip's work, as plain data that can go to another process or another machine."""

import logging
import os
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache as remembered
from pathlib import Path
from typing import Literal

from ..api.motion import Motion
from ..backends.base import Backend
from ..backends.opencl import OpenCLBackend
from ..backends.selection import select_backend
from ..core.errors import CancelledError, DeviceError, DiskFullError, StabilizerError, one_line
from ..core.files import naming
from ..core.profiling import profiling
from ..motion.data import MotionData
from ..opencl.discovery import candidates
from ..pipeline.analysis import analyze_clip
from ..pipeline.output import OutputTarget
from ..pipeline.rendering import Analyser, stabilize_file
from ..pipeline.report import ProgressCallback, Report
from ..settings.schema import Settings
from ..video.clip import Clip
from ..video.read.fingerprints import watching
from ..video.read.image_sequence import open_clip
from .cache import Cache
from .times import Times


@dataclass(frozen=True)
class Job:
    source: Path
    destination: Path  # a file or, with a stem, a folder that need not exist yet
    stem: str | None
    settings: Settings
    device: str | None = None
    overwrite: bool = False
    redo: bool = False  # whether to pass over what the cache knows
    profiled: bool = False
    may_skip: bool = True

    @property
    def place(self) -> tuple[Path, str | None]:
        return Path(os.path.realpath(self.destination)), self.stem

    def finished(self) -> Path | None:
        output = None if self.redo else Cache().finished(self.source, self.settings, self.place)
        return output and self.as_given(output)

    def as_given(self, output: Path) -> Path:
        """An output's path, spelt as the destination is."""
        folder = self.destination if self.stem else self.destination.parent
        with suppress(ValueError):
            return folder / Path(os.path.realpath(output.parent), output.name).relative_to(
                os.path.realpath(folder)
            )
        return output


@dataclass(frozen=True)
class Outcome:
    source: Path
    status: Literal["done", "skipped", "failed", "planned"]
    output: Path | None = None
    report: Report | None = None
    error: str = ""
    seconds: float = 0.0
    disk_full: bool = False
    times: Times | None = None  # if the job was profiled


def run_job(job: Job, progress: ProgressCallback | None = None, slot: int = 0) -> Outcome:
    """It raises nothing for a clip that fails. Workers with different `slot`s take different devices."""
    if not job.profiled:
        return _run(job, progress, slot)
    with profiling() as profile:
        outcome = _run(job, progress, slot)
    return replace(outcome, times=Times.of(profile))


def _run(job: Job, progress: ProgressCallback | None, slot: int) -> Outcome:
    start, cache = time.perf_counter(), Cache()
    try:
        if job.may_skip and (output := job.finished()):
            return Outcome(job.source, "skipped", output)
        if job.stem:
            with naming(job.destination):
                job.destination.mkdir(parents=True, exist_ok=True)
        # The record comes before the name, so that no interruption leaves an output that we do not know.
        record = cache.recorder(job.source, job.settings, job.place)
        target = OutputTarget(job.destination, job.overwrite, job.stem, record)
        backend = worker_backend(job.device, slot)
        analyser = cached_analyser(job.source, job.settings, redo=job.redo)
        report = stabilize_file(job.source, target, job.settings, backend, progress, analyser)
        record(report.output, report.output)
        return Outcome(job.source, "done", report.output, report, seconds=time.perf_counter() - start)
    except CancelledError:
        raise
    except StabilizerError as error:
        if isinstance(error, DeviceError):
            worker_backend.cache_clear()  # a context that has failed may never work again
        return failure(job, str(error), disk_full=isinstance(error, DiskFullError))
    except Exception as error:
        logging.getLogger(__name__).debug("%s failed", job.source, exc_info=True)
        return failure(job, one_line(error))


def failure(job: Job, error: str, *, disk_full: bool = False) -> Outcome:
    named = error if error.startswith(str(job.source)) else f"{job.source}: {error}"
    return Outcome(job.source, "failed", error=named, disk_full=disk_full)


def cached_analyser(source: Path, settings: Settings, *, redo: bool = False) -> Analyser:
    """An analyser that goes through the cache. Make it before the source is opened."""
    keep = Cache().motion_keeper(source, settings)

    def analyse(
        clip: Clip, settings: Settings, backend: Backend, progress: ProgressCallback | None
    ) -> MotionData:
        if (motion := None if redo else Cache().motion(source, settings)) is None:
            keep(motion := analyze_clip(clip, settings, backend, progress))
        return motion

    return analyse


def analysed(source: Path, settings: Settings, device: str | None, progress: ProgressCallback) -> Motion:
    """A clip's motion, from the cache if it is there."""
    with watching(source) as check:
        analyse = cached_analyser(source, settings)
        with open_clip(source, settings.fps, settings.hardware) as clip:
            motion = analyse(clip, settings, select_backend(device), progress)
        check()
    return Motion(motion)


@remembered
def worker_backend(choice: str | None, slot: int = 0) -> Backend:
    """Opened once for each process, so that its kernels are built once."""
    gpus = [each for each in candidates() if each.kind == "gpu" and each.fits((choice or "gpu").lower())]
    if len(gpus) > 1:
        with suppress(DeviceError):
            return OpenCLBackend(gpus[slot % len(gpus)].open())
    return select_backend(choice)
