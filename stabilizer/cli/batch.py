"""`stabilizer run` on many clips."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

from ..backends.selection import select_backend
from ..batch.cluster import run_on_cluster
from ..batch.dry_run import rehearse
from ..batch.job import Job, Outcome
from ..batch.local import run_locally
from ..batch.scan import find_jobs, is_many
from ..core.errors import DiskFullError, OutputError
from ..core.files import check_folder
from ..core.profiling import active
from ..pipeline.report import Progress, share_removed
from ..video.write.containers import CONTAINERS, IMAGES
from .display import DISK_FULL, FAILED, complain, say, show_table
from .interrupts import INTERRUPTED
from .progress import Bars


def run_batch(
    sources: Sequence[Path],
    output: str | None,
    like: Job,
    recursive: bool,
    dry_run: bool,
    count: int,
    cluster: str | None,
    as_json: bool,
) -> int:
    folder = None if output is None else Path(output)
    if folder and not folder.is_dir() and folder.suffix.lower() in CONTAINERS | IMAGES:
        if is_many(sources):
            raise OutputError(f"{folder}: names one file, but many clips need a folder")
        jobs, folder = [replace(like, source=sources[0], destination=folder)], None
    else:
        jobs = find_jobs(sources, folder, like, recursive=recursive)
    if dry_run:
        return _dry_run(jobs, as_json)
    if like.device and not cluster:
        select_backend(like.device)  # a wrong choice would fail every clip
    if folder:
        try:
            check_folder(folder)
        except DiskFullError as error:
            complain("error", str(error))
            return DISK_FULL

    outcomes: list[Outcome] = []
    try:
        _work_through(jobs, count, cluster, as_json, outcomes)
    except KeyboardInterrupt:
        complain("note", f"stopped after {len(outcomes)} of {len(jobs)} clips; run it again to go on")
        return INTERRUPTED
    if not as_json:
        _show_closing_table(outcomes, jobs)
    if outcomes[-1].disk_full:
        complain("note", "the batch stopped because the disk is full; make room and run it again to go on")
        return DISK_FULL
    return FAILED * any(each.status == "failed" for each in outcomes)


def _work_through(
    jobs: Sequence[Job], count: int, cluster: str | None, as_json: bool, outcomes: list[Outcome]
) -> None:
    """Adds to `outcomes`, so that the caller has them after an interruption too."""
    with Bars() as bars:

        def watch(job: Job, progress: Progress) -> None:
            bars.frames(job.source, progress, job.source.name)

        bars.show("all", "All clips", 0, len(jobs))
        running = run_on_cluster(jobs, cluster, watch) if cluster else run_locally(jobs, count, watch)
        with closing(running):
            for outcome in running:
                if outcome.times and (profile := active.get()):
                    outcome.times.add_to(profile)
                outcomes.append(replace(outcome, times=None))
                bars.remove(outcome.source)
                bars.show("all", "All clips", len(outcomes), len(jobs))
                _tell(outcome, as_json, f"{len(outcomes)}/{len(jobs)}")
                if outcome.disk_full:
                    return


def _dry_run(jobs: Sequence[Job], as_json: bool) -> int:
    status = 0
    for outcome in map(rehearse, jobs):
        if outcome.error:
            status = FAILED
            complain("error", outcome.error)
        if as_json:
            say(_as_json(outcome))
        elif not outcome.error:
            say(
                f"{outcome.source} -> {outcome.output}"
                + " (finished already)" * (outcome.status == "skipped")
            )
    return status


def _tell(outcome: Outcome, as_json: bool, count: str) -> None:
    if outcome.error:
        complain("error", outcome.error)
    for warning in outcome.report.warnings if outcome.report else ():
        complain("warning", f"{outcome.source}: {warning}")
    if as_json:
        say(_as_json(outcome))
    elif outcome.status == "done":
        complain(count, f"wrote {outcome.output}")


def _as_json(outcome: Outcome) -> str:
    facts = {
        "status": outcome.status,
        "source": outcome.source,
        "output": outcome.output,
        "error": outcome.error or None,
    }
    return json.dumps(facts | (asdict(outcome.report) if outcome.report else {}), default=str)


def _show_closing_table(outcomes: Sequence[Outcome], jobs: Sequence[Job]) -> None:
    def row(outcome: Outcome) -> tuple[str, ...]:
        figures, report = ("", "", ""), outcome.report
        if report:
            gone = share_removed(report.shake_before, report.shake_after)
            figures = f"{gone:.0%}", f"{report.zoom:.2f}", f"{outcome.seconds:.1f}"
        detail = outcome.error.removeprefix(f"{outcome.source}: ") or str(outcome.output)
        detail += " (copied, as it needs no correction)" * bool(report and report.copied)
        return str(outcome.source), outcome.status, *figures, detail

    order = {job.source: number for number, job in enumerate(jobs)}
    ordered = sorted(outcomes, key=lambda each: (each.status == "failed", order[each.source]))
    show_table(("Clip", "Result", "Shake gone", "Zoom", "Seconds", "Output, or cause"), map(row, ordered))
    counts = Counter(each.status for each in outcomes)
    left = f", {len(jobs) - len(outcomes)} left to do" * (len(outcomes) < len(jobs))
    say(f"{counts['done']} done, {counts['skipped']} skipped as finished, {counts['failed']} failed{left}.")
