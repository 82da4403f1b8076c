"""Several analyses in one worker process, each on a thread, so that one can wait while another runs.

A process for each would cost a second to start, and hold an OpenCL runtime of its own while it waits.
"""

import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from shutil import rmtree
from typing import NamedTuple, NoReturn, cast

from ..backends.selection import select_backend
from ..core.errors import CancelledError, SettingsError, SourceError, StabilizerError, error_message
from ..core.sources import Source
from ..pipeline.report import Progress, throttled
from ..process import trim_heap
from ..settings.schema import Settings
from .analysing import Channel, HandedMotion, Pace, analyse_clip
from .figures import ClipFigures


class JobSpec(NamedTuple):
    """An analysis that the editor wants. Only its pace may change."""

    number: int
    source: Source
    settings: Settings
    device: str | None
    folder: Path  # from `handover_folder`
    pace: Pace


class JobReply(NamedTuple):
    """News of a JobSpec: progress, a draft, or at last the motion, the figures or the text of an error."""

    number: int
    content: Progress | HandedMotion | ClipFigures | str
    is_last: bool = False
    spoils_process: bool = False  # a device that has failed may never work again in it


def serve_analyses(device: str | None, channel: Channel) -> NoReturn:
    """Work on the JobSpecs that the channel was last told, and send JobReplies. One left out is dropped."""
    with suppress(StabilizerError):  # an analysis will name the cause
        select_backend(device)  # so that the first need not wait for the runtime
    analyses: dict[int, _Analysis] = {}
    try:
        while True:
            specs = {spec.number: spec for spec in cast(Sequence[JobSpec], channel.told(wait=True))}
            for number in analyses.keys() - specs:
                analyses.pop(number).set_pace(None)
            for number, spec in specs.items():
                if number in analyses:
                    analyses[number].set_pace(spec.pace)
                else:
                    analyses[number] = _Analysis(spec, channel)
    finally:
        for analysis in analyses.values():
            analysis.set_pace(None)
            rmtree(analysis.folder, ignore_errors=True)  # the editor may have been killed


class _Analysis:
    """One JobSpec's thread, which starts when this is made, and its own Channel."""

    def __init__(self, spec: JobSpec, channel: Channel) -> None:
        self._spec, self._channel = spec, channel
        self.folder = spec.folder
        self._pace: Pace | None = spec.pace  # None once it is dropped
        self._changed = threading.Condition()
        self._report = throttled(self.send)
        threading.Thread(target=self._run, name="stabilizer-analysis").start()

    def set_pace(self, pace: Pace | None) -> None:
        with self._changed:
            self._pace = pace
            self._changed.notify()

    def __call__(self, progress: Progress) -> None:
        self._report(progress)

    def send(self, message: object) -> None:
        self._channel.send(JobReply(self._spec.number, cast(Progress | HandedMotion, message)))

    def told(self, *, wait: bool = False) -> Pace:
        with self._changed:
            self._changed.wait_for(lambda: not wait or self._pace != Pace.PAUSED)
            if self._pace is None:
                raise CancelledError("cancelled")
            return self._pace

    def _run(self) -> None:
        number, source, settings, device, folder, _ = self._spec
        with suppress(KeyboardInterrupt):  # the editor is gone
            try:
                reply = JobReply(number, analyse_clip(source, settings, device, folder, self), is_last=True)
            except Exception as error:
                is_about_the_clip = isinstance(error, SourceError | SettingsError)
                reply = JobReply(number, error_message(error), True, spoils_process=not is_about_the_clip)
            self._channel.send(reply)
        trim_heap()
