"""What the bin says of each clip, and of all."""

from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum, StrEnum
from math import prod
from typing import NamedTuple

from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.preview import ClipFigures
from stabilizer.settings.purposes import output_aspect

from ..analysis.scheduler import Analyses
from ..analysis.status import AnalysisState, AnalysisStatus
from ..events import EventBus
from ..exporting.items import ExportState, QueuedExport
from ..wording.formatting import format_length, without_name
from .sources import Fault, SourceInfo, SourceMonitor
from .troubles import notable_troubles, trouble_shares


class Attention(IntEnum):
    """How much a clip needs its user."""

    NONE = 0
    WARNING = 1
    ERROR = 2


class ExportBadge(StrEnum):
    """What has come of a clip's latest export. The value is its label."""

    QUEUED = "Queued for export"
    RUNNING = "Being exported"
    FAILED = "Export failed"
    DONE = "Exported"
    OUTDATED = "Changed since its export"


class Row(NamedTuple):
    """All that is known of one clip."""

    clip: ProjectClip
    source: SourceInfo
    analysis: AnalysisStatus
    export: ExportBadge | None

    @property
    def length(self) -> float | None:
        """The seconds between its in and out points."""
        if not self.source.poster:
            return None
        whole, settings = self.source.poster.duration, self.clip.settings
        return max(min(settings.end or whole, whole) - settings.start, 0)

    @property
    def obstacle(self) -> str:
        """Why its files cannot be read, if they cannot."""
        return self.source.cause if self.source.fault else ""

    @property
    def work(self) -> float | None:
        """Its seconds times its pixels, with which the time for its export grows."""
        poster = self.source.poster
        return (self.length or 0) * prod(poster.image.full_size) if poster else None

    @property
    def aspect(self) -> float | None:
        """The shape that it is cut to, or None if it keeps its own."""
        width, height = self.source.poster.image.full_size if self.source.poster else (1, 1)
        return output_aspect(self.clip.used_settings, width / height)

    @property
    def is_broken(self) -> bool:
        fault = self.source.fault
        return fault != Fault.GROWING if fault else self.analysis.state == AnalysisState.FAILED

    @property
    def is_ready(self) -> bool:
        return self.analysis.state == AnalysisState.DONE and not self.source.fault

    @property
    def can_stop(self) -> bool:
        return self.analysis.state in (AnalysisState.WAITING, AnalysisState.RUNNING, AnalysisState.PAUSED)

    @property
    def can_retry(self) -> bool:
        return self.is_broken or self.analysis.state == AnalysisState.STOPPED

    @property
    def figures(self) -> ClipFigures | None:
        return self.analysis.figures if self.is_ready else None

    @property
    def share(self) -> float | None:
        """That of its analysis which is done, while that is under way."""
        return self.analysis.share if self.can_stop and not self.source.fault else None

    @property
    def state(self) -> str:
        state = self.source.fault or self.analysis.state
        return str(state) if self.share is None else f"{state} {self.share:.0%}"

    @property
    def attention(self) -> Attention:
        if self.is_broken:
            return Attention.ERROR
        return Attention.WARNING if not self.source.fault and self.reasons else Attention.NONE

    @property
    def urgency(self) -> float | None:
        """Orders by attention, and then by how much of the clip is troubled. None until that is known."""
        if not (self.figures or self.attention):
            return None
        shares = trouble_shares(self.figures) if self.figures else {}
        return self.attention + max(shares.values(), default=0) / 2

    @property
    def reasons(self) -> list[str]:
        """Why it needs attention, or cannot be used yet."""
        if self.source.fault:
            return [self.source.cause]
        if self.is_broken:
            return [without_name(self.analysis.error, self.clip.parts)]
        return [*self._troubles(), *[str(ExportBadge.FAILED)] * (self.export == ExportBadge.FAILED)]

    @property
    def description(self) -> list[str]:
        """The row in words, a line for each thing, for a tooltip and a screen reader."""
        lines = [self.state, *self.reasons]
        if self.share is not None and self.analysis.seconds_left is not None:
            lines[0] += f", {format_length(self.analysis.seconds_left)} left"
        if self.attention == Attention.WARNING:
            lines[0] += ", but needs a look:"
        if figures := self.figures:
            lines.append(f"Shake removed {figures.shake_removed:.0%}, picture kept {figures.share_kept:.0%}")
        if (poster := self.source.poster) and self.length is not None:
            whole = f", trimmed from {format_length(poster.duration)}" * self.clip.is_trimmed
            size = "{:.0f}\N{MULTIPLICATION SIGN}{:.0f}".format(*poster.image.full_size)
            lines.append(f"{size}, {format_length(self.length)} long{whole}")
        if self.clip.later_parts:
            lines.append(f"{len(self.clip.parts)} files, up to {self.clip.parts[-1].name}")
        if self.export and self.export != ExportBadge.FAILED:
            lines.append(str(self.export))
        return lines

    def _troubles(self) -> Iterator[str]:
        if figures := self.figures:
            yield from notable_troubles(figures).values()
            yield from (without_name(each, self.clip.parts) for each in figures.warnings)


class Rows:
    """Puts each clip's row together. It remembers exports that have been cleared from the queue."""

    def __init__(
        self,
        events: EventBus,
        sources: SourceMonitor,
        analyses: Analyses,
        exports: Callable[[], Sequence[QueuedExport]],
    ) -> None:
        self._sources = sources
        self._analyses = analyses
        self._exports = exports
        self._latest: dict[int, tuple[ExportState, ProjectClip]] = {}  # by the clip's key
        events.subscribe(self._note_exports, "queue")

    def of(self, clip: ProjectClip) -> Row:
        return Row(clip, self._sources.of(clip), self._analyses.of(clip), self._export_badge(clip))

    def _note_exports(self) -> None:
        self._latest = {key: each for key, each in self._latest.items() if each[0] == ExportState.DONE}
        for item in sorted(self._exports(), key=lambda item: item.is_unfinished):
            if item.state != ExportState.CANCELLED:
                self._latest |= {clip.key: (item.state, clip) for clip in item.clips}

    def _export_badge(self, clip: ProjectClip) -> ExportBadge | None:
        match self._latest.get(clip.key):
            case None:
                return None
            case ExportState.DONE, exported:
                return ExportBadge.DONE if exported is clip or exported == clip else ExportBadge.OUTDATED
            case ExportState.FAILED, _:
                return ExportBadge.FAILED
            case ExportState.RUNNING, _:
                return ExportBadge.RUNNING
        return ExportBadge.QUEUED
