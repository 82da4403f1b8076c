"""All that one window holds. Widgets call it, and listen to it by topic."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from stabilizer.api.motion import Motion, motion_data
from stabilizer.core.errors import StabilizerError
from stabilizer.core.files import naming
from stabilizer.core.timing import TIME_TOLERANCE
from stabilizer.filters import XFade
from stabilizer.opencl.discovery import HOW_TO_GET_ONE, OPENCV, candidates
from stabilizer.pipeline.report import Progress

from .entry import Entry, entries_for
from .exports import FAILED, Export, ExportQueue, Meter, destination_of, export_clip, export_joined
from .playhead import Playhead
from .preview import ClipSummary, Previewer, PreviewFrame, PreviewImage, PreviewRequest, ViewOptions, facts_of
from .project import Entries, Project, found_in, read_project, write_project
from .study import PlanSummary, for_analysis, motion_of, settled_shake, study_of
from .tasks import LatestTaskRunner, Post, Stale

Topic = Literal[
    "project",
    "clip",
    "analysis",
    "study",
    "shake",
    "playhead",
    "picture",
    "queue",
    "message",
    "devices",
    "thumbnails",
]


class Message(NamedTuple):
    text: str
    bad: bool = True
    file: Path | None = None  # that was written


class Session:
    """Only the window's thread may call it. `post` brings results from the others back to that."""

    def __init__(self, post: Post, recovery: Path) -> None:
        self.post, self._recovery = post, recovery
        self._listeners: dict[Topic, list[Callable[[], object]]] = defaultdict(list)
        self.project, self.wish, self.overwrite = Project(), ViewOptions(), False
        self.entry: Entry | None = None  # the one in the viewer
        self.device: str | None = None
        self.devices: dict[str, str] = {}  # names, by what chooses them
        self.message: Message | None = None
        self.facts: ClipSummary | None = None
        self.thumbnails: list[PreviewImage] = []
        self.analysis: Meter | None = None  # while one runs
        self.motion: Motion | None = None
        self.study: PlanSummary | None = None
        self.shake_removed: float | None = None
        self.picture: PreviewFrame | None = None
        self.playhead = Playhead(self._moved)
        self.queue = ExportQueue(post, lambda: self._tell("queue"), self._exported)
        self._previewer, self._thumbnailer = Previewer(), Previewer()
        names = ("open", "plan", "shake", "preview", "recovery", "devices")
        self._lanes = {name: LatestTaskRunner(name, post, self.say) for name in names}
        self._lanes["analysis"] = LatestTaskRunner("analysis", post, self._analysis_failed)

    def on(self, listener: Callable[[], object], *topics: Topic) -> None:
        for topic in topics:
            self._listeners[topic].append(listener)

    def say(self, text: str, *, bad: bool = True, file: Path | None = None) -> None:
        self.message = Message(text, bad, file) if text else None
        self._tell("message")

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """A refusal becomes a message, and the controls go back to what is true."""
        try:
            yield
        except StabilizerError as error:
            self.say(str(error))
            self._tell("project")

    def close(self, *, keep_unsaved: bool = False) -> None:
        self._listeners.clear()
        for lane in self._lanes.values():
            lane.drop()
        self.queue.close()
        for name, lane in self._lanes.items():
            lane.close(self._previewer.close) if name == "preview" else lane.close()
        _keep_for_recovery(self.project.entries, self._recovery, keep_unsaved and self.project.unsaved)

    # The project

    def add(self, paths: Sequence[Path]) -> None:
        with self.reporting():
            added = entries_for(paths)
            self.project.edit([*self.project.entries, *added])
            self._sync(added[0])

    def remove(self) -> None:
        self.project.edit([each for each in self.project.entries if each is not self.entry])
        self._sync()

    def move(self, by: int) -> None:
        entries, at = list(self.project.entries), self._place
        entries.insert(max(at + by, 0), entries.pop(at))
        self.project.edit(entries)
        self._sync()

    def select(self, entry: Entry) -> None:
        self._sync(entry)

    def select_neighbour(self, by: int) -> None:
        self._sync(self.project.entries[(self._place + by) % len(self.project.entries)])

    @property
    def _place(self) -> int:
        return next(at for at, each in enumerate(self.project.entries) if each is self.entry)

    def load(self, path: Path | None) -> None:
        with self.reporting():
            self.project = Project(read_project(path) if path else (), path)
            self._sync()

    def recover(self, path: Path) -> None:
        with self.reporting(), naming(path):
            self.project = Project(read_project(path.replace(self._recovery)))
            self._sync()
            self.say("The window did not close properly last time. Your unsaved work is back.", bad=False)

    def save(self, path: Path) -> None:
        with self.reporting():
            self.project.save(path)
            self._sync()

    def relink(self, path: Path) -> None:
        """Other lost clips are looked for in the same folder."""
        entries, at = [found_in(path.parent, each) for each in self.project.entries], self._place
        entries[at] = replace(entries[at], source=path)
        self.project.edit(entries)
        self._sync(self.project.entries[at])

    def edit(self, change: Callable[[Entry], Entry], gesture: str = "") -> None:
        with self.reporting():
            self.project.edit([change(e) if e is self.entry else e for e in self.project.entries], gesture)
            if self.message and self.message.bad and self.facts:
                self.say("")
            self._sync()

    def change(self, name: str, value: Any) -> None:
        self.edit(lambda entry: entry.changed(**{name: value}), name if isinstance(value, float) else "")

    def set_in(self) -> None:
        start, end = round(self.playhead.time, 4), self.playhead.range[1]
        self.edit(
            lambda entry: entry.changed(
                start=start, end=end if end and end > start + TIME_TOLERANCE else None
            )
        )

    def set_out(self) -> None:
        """The frame in the viewer is the last that is kept."""
        head = self.playhead
        end = round(float(head.times[head.index + 1]), 4) if head.index + 1 < len(head.times) else None
        start = head.range[0] if head.range[0] <= head.time + TIME_TOLERANCE else 0
        self.edit(lambda entry: entry.changed(start=start, end=end))

    def go_to_mark(self, direction: int) -> None:
        starts = [mark.start for mark in self.study.marks] if self.study else []
        if ahead := [
            each for each in starts[::direction] if (each - self.playhead.time) * direction > TIME_TOLERANCE
        ]:
            self.playhead.seek(ahead[0])

    def apply_to_all(self) -> None:
        if entry := self.entry:
            self.project.edit([each.like(entry) for each in self.project.entries])
            self._sync()
            self.say("Every clip has these settings now. Each keeps its own range and masks.", bad=False)

    def travel(self, *, back: bool) -> None:
        before = self.project.entries
        self.project.travel(back=back)
        differing = [each for each in self.project.entries if not any(each is old for old in before)]
        self._sync(differing[0] if len(differing) == 1 else None)

    # Exports and devices

    def export(self, entries: Sequence[Entry]) -> None:
        for each in entries:
            self.queue.add(Export(each.source.name, export_clip, (each, self.device, self.overwrite)))

    def join(self, transition: str, seconds: float) -> None:
        entries = self.project.entries
        arguments = entries, XFade(transition, seconds), self.device, self.overwrite
        self.queue.add(Export(f"{len(entries)} clips, joined", export_joined, arguments))

    def command(self) -> str:
        entry = self.entry
        return entry.command(self.device, destination_of(entry), overwrite=self.overwrite) if entry else ""

    def list_devices(self) -> None:
        def listed(found: dict[str, str]) -> None:
            self.devices = found | {OPENCV: "OpenCV (no filters)"}
            self._tell("devices")
            if not found:
                self.say(f"There is no OpenCL device, so OpenCV stands in; {HOW_TO_GET_ONE}")

        self._lanes["devices"].submit(
            lambda _: {str(each.number): each.name for each in candidates()}, listed
        )

    def choose_device(self, choice: str | None) -> None:
        self.device = choice
        self.say("")
        if self.facts and not self.motion:
            self.analyse()
        self._show()

    def _exported(self, item: Export) -> None:
        failed = item.state == FAILED
        self.say(f"The export failed: {item.detail}" if failed else item.detail, bad=failed, file=item.output)

    # The stages, each of which starts the next

    def _sync(self, wanted: Entry | None = None) -> None:
        old, entries, unsaved = self.entry, self.project.entries, self.project.unsaved
        same = (each for each in entries if old and each.key == old.key)
        self.entry = new = wanted or next(same, entries[0] if entries else None)
        self.playhead.range = (new.settings.start, new.settings.end) if new else (0, None)
        same_clip = old and new and (old.source, old.settings.fps) == (new.source, new.settings.fps)
        retried = wanted and not self.facts
        if not (old and new and same_clip) or retried:
            self._open()
        elif for_analysis(old.settings) != for_analysis(new.settings):
            self.analyse()
        elif old.settings != new.settings:
            self._plan()
        self._lanes["recovery"].submit(
            lambda _: _keep_for_recovery(entries, self._recovery, unsaved), lambda _: None
        )
        self._tell("project")

    def _open(self) -> None:
        for name in ("open", "analysis", "plan", "shake", "preview"):
            self._lanes[name].drop()
        self.facts = self.motion = self.study = self.shake_removed = self.picture = None
        self.thumbnails, self.playhead.speed, self.playhead.time = [], 0, 0.0
        self.playhead.measure(np.zeros(1), 0)
        self._analysing(None)
        self.say("")
        self._tell("clip", "study", "shake", "picture")
        if entry := self.entry:
            self._lanes["open"].submit(lambda _: facts_of(entry.source, entry.settings.fps), self._opened)

    def _opened(self, facts: ClipSummary) -> None:
        self.facts = facts
        frames = max(round(facts.duration / facts.interval), 1)
        self.playhead.measure(np.arange(frames) * facts.interval, facts.interval)
        self.analyse()
        self._tell("clip")
        request, thumbnails = self._request(), self.thumbnails  # the next clip gets a list of its own

        def collect(stale: Stale) -> None:
            for each in self._thumbnailer.thumbnails(request, facts.duration, stale):
                thumbnails.append(each)
                self.post(lambda: self._tell("thumbnails"))

        self._lanes["open"].submit(collect, lambda _: None)

    def analyse(self) -> None:
        if not (self.entry and self.facts):
            return
        source, settings = self.entry.source, for_analysis(self.entry.settings)
        device, meter = self.device, Meter("Analysing")

        def note(progress: Progress) -> None:
            meter.note(progress)
            self.post(lambda: self._tell("analysis"))

        self._lanes["plan"].drop()
        self._lanes["shake"].drop()
        self.motion = self.study = self.shake_removed = None
        self._analysing(meter)
        self._tell("study", "shake")
        self._show()
        self._lanes["analysis"].submit(
            lambda stale: motion_of(source, settings, device, stale, note), self._analysed
        )

    def cancel_analysis(self) -> None:
        self._lanes["analysis"].drop()
        self._analysing(None)

    def _analysing(self, meter: Meter | None) -> None:
        self.analysis, self.queue.held = meter, bool(meter)
        self.queue.advance()
        self._tell("analysis")

    def _analysis_failed(self, error: str) -> None:
        self._analysing(None)
        self.say(error)

    def _analysed(self, motion: Motion) -> None:
        self.motion, data = motion, motion_data(motion)
        self._analysing(None)
        self.playhead.measure(data.frame_times, data.frame_interval)
        if data.warnings:
            self.say("; ".join(data.warnings), bad=False)
        self._plan()

    def _plan(self) -> None:
        if self.entry and (motion := self.motion):
            settings, last = self.entry.settings, self.study
            self._lanes["shake"].drop()
            self._lanes["plan"].submit(lambda _: study_of(motion, settings, last), self._planned, late=True)

    def _planned(self, study: PlanSummary) -> None:
        replanned, self.study = not self.study or self.study.shot is not study.shot, study
        self._show()
        if replanned:
            self.shake_removed = None
            self._lanes["shake"].drop()
            self._tell("study")

    def _moved(self) -> None:
        self._show()
        self._tell("playhead")

    def look(self, wish: ViewOptions) -> None:
        if wish != self.wish:
            self.wish = wish
            self._show()

    def _request(self) -> PreviewRequest:
        assert self.entry
        plan, head = self.study.plan if self.study else None, self.playhead
        return PreviewRequest(
            self.entry.source,
            self.entry.settings.fps,
            self.device,
            plan,
            head.time,
            self.wish,
            bool(head.speed),
        )

    def _show(self) -> None:
        if self.entry and self.facts:
            request = self._request()
            self._lanes["preview"].submit(lambda _: self._previewer.picture(request), self._shown, late=True)

    def _shown(self, picture: PreviewFrame) -> None:
        before, self.picture, plan = self.picture, picture, picture.request.plan
        if picture.problem and not (self.message and self.message.text == picture.problem):
            self.say(picture.problem)
        self._tell("picture")
        # The figure waits for the picture, which it would otherwise slow down.
        fresh = self.study and plan is self.study.plan and not (before and before.request.plan is plan)
        if plan and fresh and self.shake_removed is None:
            self._lanes["shake"].submit(lambda stale: settled_shake(plan, stale), self._measured)

    def _measured(self, removed: float) -> None:
        self.shake_removed = removed
        self._tell("shake")

    def _tell(self, *topics: Topic) -> None:
        for topic in topics:
            for listener in self._listeners[topic]:
                listener()


def _keep_for_recovery(entries: Entries, path: Path, unsaved: bool) -> None:
    if unsaved:
        write_project(entries, path)
    else:
        with suppress(OSError):  # a read-only folder refuses even if there is no such file
            path.unlink()
