"""The queue of exports, and the work of each."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib import resources
from itertools import count
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_videos_path

from stabilizer.api.exporting import export
from stabilizer.api.planning import plan
from stabilizer.batch.dry_run import existing_output
from stabilizer.batch.job import Job, analysed, cached_analyser
from stabilizer.batch.worker import Work
from stabilizer.core.files import naming, scratch
from stabilizer.filters import XFade
from stabilizer.pipeline.exporting import check_old_stmaps, export_path
from stabilizer.pipeline.joining import join_clips
from stabilizer.pipeline.output import OutputTarget
from stabilizer.pipeline.rendering import stabilize_file
from stabilizer.pipeline.report import Progress, ProgressCallback
from stabilizer.settings.values import EXPORTS

from .entry import VIDEO, Entry, is_folder
from .playhead import clock_text
from .tasks import LatestTaskRunner, Post, in_process

SAMPLE = Path(str(resources.files("stabilizer.clips") / "mountain_path.mp4"))
WAITING, RUNNING, DONE, FAILED, CANCELLED = "Waiting", "Running", "Done", "Failed", "Cancelled"


class Written(NamedTuple):
    path: Path
    warnings: tuple[str, ...]


def destination_of(entry: Entry) -> Path:
    if entry.destination or entry.source != SAMPLE:
        return entry.destination or entry.source.parent
    return user_videos_path() if user_videos_path().is_dir() else Path.home()  # not into the installation


def _prepared(entry: Entry) -> Path:
    if is_folder(place := destination_of(entry)) and entry.destination:
        with naming(place):
            place.mkdir(parents=True, exist_ok=True)
    return place


def export_clip(entry: Entry, device: str | None, overwrite: bool, progress: ProgressCallback) -> Written:
    source, settings, place, stem = entry.source, entry.settings, _prepared(entry), None
    if entry.format == VIDEO:
        if place.is_dir() and not overwrite:
            stem = _free(source.stem, lambda stem: existing_output(Job(source, place, stem, settings)))
        target = OutputTarget(place, overwrite, None if stem == source.stem else stem)
        report = stabilize_file(source, target, settings, device, progress, cached_analyser(source, settings))
        copied = ("it needs no correction, so it was copied packet for packet",) * report.copied
        return Written(report.output, (*copied, *report.warnings))
    named, ending = source, EXPORTS[entry.format]
    if not overwrite:
        named = source.with_stem(_free(source.stem, lambda stem: (place / (stem + ending)).exists()))
    path = export_path(named, entry.format, place, overwrite=overwrite)
    if entry.format == "stmap":
        check_old_stmaps(path, source, settings.fps, entry.timeline_fps)
    made, rate = plan(analysed(source, settings, device, progress), settings), entry.timeline_fps
    return Written(
        path, export(made, entry.format, path, source=source, timeline_fps=rate, overwrite=overwrite)
    )


def export_joined(
    entries: Sequence[Entry], fade: XFade, device: str | None, overwrite: bool, progress: ProgressCallback
) -> Written:
    first, place = entries[0], _prepared(entries[0])
    folder = place if place.is_dir() else place.parent
    taken = {each.name.rpartition(".joined")[0] for each in folder.glob("*.joined*") if not overwrite}
    with scratch(folder / f"{first.source.stem}.parts") as temporary:
        with naming(folder):
            temporary.mkdir()
        parts = [
            export_clip(replace(each, format=VIDEO, destination=temporary), device, False, progress)
            for each in entries
        ]
        target = OutputTarget(place, overwrite, _free(first.source.stem, taken.__contains__))
        report = join_clips([part.path for part in parts], fade, target, first.settings, device, progress)
    return Written(report.output, (*(each for part in parts for each in part.warnings), *report.warnings))


def _free(stem: str, taken: Callable[[str], object]) -> str:
    return next(name for n in count(1) if not taken(name := f"{stem}-{n}" if n > 1 else stem))


class Meter:
    """How far a stage has come, and how long it has to go."""

    def __init__(self, text: str = "Starting") -> None:
        self.share: float | None = None
        self.text = text
        self._first: tuple[Progress, float] | None = None

    def note(self, progress: Progress) -> None:
        if not self._first or self._first[0].stage != progress.stage or progress.done < self._first[0].done:
            self._first = progress, time.monotonic()
        first, since = self._first
        self.text = "Analysing" if progress.stage == "analyze" else "Writing"
        self.share = progress.done / progress.total if progress.total else None
        if progress.total and progress.done > first.done:
            left = (
                (time.monotonic() - since) * (progress.total - progress.done) / (progress.done - first.done)
            )
            self.text += f" {self.share:.0%}, {clock_text(left, 0)} left"


@dataclass(eq=False)
class Export:
    name: str
    work: Work
    arguments: tuple[object, ...]
    state: str = WAITING
    detail: str = ""
    share: float | None = None
    output: Path | None = None


class ExportQueue:
    def __init__(self, post: Post, changed: Callable[[], object], ended: Callable[[Export], object]) -> None:
        self.items: list[Export] = []
        self.held = False  # while the open clip is analysed, which the export would otherwise do again
        self._post, self._changed, self._ended = post, changed, ended
        self._lane = LatestTaskRunner("export", post, lambda error: self._end(FAILED, error))

    @property
    def running(self) -> Export | None:
        return next((each for each in self.items if each.state == RUNNING), None)

    @property
    def unfinished(self) -> list[Export]:
        return [each for each in self.items if each.state in (WAITING, RUNNING)]

    def add(self, item: Export) -> None:
        if not any(each.arguments == item.arguments for each in self.unfinished):  # as from a double click
            self.items.append(item)
        self.advance()

    def cancel(self, item: Export) -> None:
        if item.state == RUNNING:
            self._lane.drop()
        if item in self.unfinished:
            item.state, item.detail = CANCELLED, ""
        self.advance()

    def retry(self, item: Export) -> None:
        if item.state in (FAILED, CANCELLED):
            item.state, item.detail = WAITING, ""
        self.advance()

    def clear(self) -> None:
        self.items = self.unfinished
        self._changed()

    def advance(self) -> None:
        if self.unfinished and not (self.running or self.held):
            self._begin(self.unfinished[0])
        self._changed()

    def close(self) -> None:
        self._lane.close()

    def _begin(self, item: Export) -> None:
        meter = Meter()
        item.state, item.detail, item.share = RUNNING, meter.text, None

        def note(progress: Progress) -> None:
            if item.state == RUNNING:
                meter.note(progress)
                item.detail, item.share = meter.text, meter.share
                self._changed()

        def done(written: Written) -> None:
            item.output = written.path
            self._end(DONE, "; ".join([f"Wrote {written.path}", *written.warnings]))

        self._lane.submit(
            lambda stale: in_process(item.work, item.arguments, stale, lambda p: self._post(lambda: note(p))),
            done,
        )

    def _end(self, state: str, detail: str) -> None:
        if item := self.running:
            item.state, item.detail = state, detail
            self._ended(item)
        self.advance()
