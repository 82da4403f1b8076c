"""One export of the queue, and how far it has come."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from stabilizer.batch.projects.clip import ProjectClip

from .request import ExportRequest


class ExportState(StrEnum):
    """How far an export has come. The value is its label."""

    WAITING = "Waiting"
    RUNNING = "Running"
    DONE = "Done"
    FAILED = "Failed"
    CANCELLED = "Cancelled"


@dataclass(eq=False)
class QueuedExport:
    """A row of the queue: what is asked for, and what has come of it."""

    request: ExportRequest
    cost: float | None = None  # in any unit that grows as its time does, if that is known
    state: ExportState = ExportState.WAITING
    share: float | None = None  # that is done, while it runs
    seconds_left: float | None = None  # while it runs, once that can be told
    seconds_spent: float = 0.0
    output: Path | None = None
    later_outputs: tuple[Path, ...] = ()  # of its other chapters
    warnings: tuple[str, ...] = ()
    error: str = ""

    @property
    def clips(self) -> tuple[ProjectClip, ...]:
        """As they were when it was queued."""
        return self.request.clips

    @property
    def name(self) -> str:
        return f"{len(self.clips)} clips, joined" if self.request.transition else self.clips[0].name

    @property
    def written(self) -> str:
        """Names its files, once it is done."""
        return ", ".join([f"Wrote {self.output}", *(path.name for path in self.later_outputs)])

    @property
    def is_unfinished(self) -> bool:
        return self.state in (ExportState.WAITING, ExportState.RUNNING)

    @property
    def can_retry(self) -> bool:
        return self.state in (ExportState.FAILED, ExportState.CANCELLED)


def describe_outcomes(items: Iterable[QueuedExport]) -> str:
    """Such as "28 done, 2 failed"."""
    counts = Counter(item.state for item in items)
    return ", ".join(f"{counts[state]} {state.lower()}" for state in ExportState if counts[state])
