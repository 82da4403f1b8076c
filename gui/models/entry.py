"""One clip of a project, with all that was chosen for it."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from stabilizer.api.settings_file import with_files
from stabilizer.batch.job import Job
from stabilizer.batch.scan import find_jobs
from stabilizer.filters.base import Filter
from stabilizer.filters.syntax import parse
from stabilizer.settings.schema import STYLES, Settings, Stage, declarations, style_values, with_changes
from stabilizer.settings.values import Regions, Size

VIDEO = "video"
DECLARED = {each.name: each for each in declarations()}
OF_ONE_CLIP = ("start", "end", "fps", "ignore", "hold")


class Link(NamedTuple):
    filter: Filter
    on: bool = True


@dataclass(frozen=True)
class Entry:
    source: Path
    settings: Settings = field(default_factory=Settings)
    off: tuple[tuple[str, int, str], ...] = ()  # filters switched off: the chain, the place, the text
    format: str = VIDEO  # or one of EXPORTS
    destination: Path | None = None  # a file or a folder
    timeline_fps: float | None = None  # of the editor that an export is for
    key: int = field(default_factory=count().__next__, compare=False)  # it outlasts edits

    def changed(self, **values: Any) -> "Entry":
        return replace(self, settings=with_files(with_changes(self.settings, **values), Path.absolute))

    @property
    def style(self) -> str | None:
        ours = self.settings
        return next((name for name in STYLES if replace(ours, **style_values(name)) == ours), None)

    def styled(self, style: str) -> "Entry":
        return self.changed(**style_values(style))

    def like(self, other: "Entry") -> "Entry":
        """With the other's settings, but its own range and masks."""
        own = {name: getattr(self.settings, name) for name in OF_ONE_CLIP}
        shared = other.destination is None or is_folder(other.destination)
        return replace(
            other, source=self.source, key=self.key, settings=replace(other.settings, **own),
            destination=other.destination if shared else self.destination,
        )  # fmt: skip

    def links(self, chain: str) -> list[Link]:
        links = [Link(each) for each in parse(getattr(self.settings, chain))]
        for name, place, text in self.off:
            if name == chain:
                links[place:place] = [Link(each, False) for each in parse(text)]
        return links

    def linked(self, chain: str, links: Sequence[Link]) -> "Entry":
        off = [each for each in self.off if each[0] != chain]
        off += [(chain, place, str(link.filter)) for place, link in enumerate(links) if not link.on]
        return replace(self.changed(**{chain: [link.filter for link in links if link.on]}), off=tuple(off))

    def command(self, device: str | None, destination: Path | None, *, overwrite: bool = False) -> str:
        """The same job for this system's shell."""
        words = ["stabilizer", "run" if self.format == VIDEO else "export", str(self.source)]
        editors = {"format": self.format, "timeline-fps": self.timeline_fps} if self.format != VIDEO else {}
        flags = {**editors, "output": destination, "device": device}
        words += [f"--{name}={spelled(value)}" for name, value in flags.items() if value]
        words += ["--overwrite"] * overwrite
        for name, each in DECLARED.items():
            flag, value = "--" + name.replace("_", "-"), getattr(self.settings, name)
            if value != each.default:
                parts = value if isinstance(each.kind, Regions) else [value]
                words += [flag if part is True else f"{flag}={spelled(part, each.kind)}" for part in parts]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def entries_for(paths: Sequence[Path]) -> list[Entry]:
    """The clips that the command would find: those of a folder, and numbered images as one."""
    jobs = find_jobs(paths, None, Job(Path(), Path(), None, Settings()))
    return [Entry(job.source.absolute()) for job in jobs]


def is_folder(destination: Path) -> bool:
    """A name with no ending is a folder, even if it is still to be made."""
    return not destination.suffix or os.path.isdir(destination)  # noqa: PTH112, as Path.is_dir may raise


def spelled(value: object, kind: object = None) -> str:
    """As a person would type it."""
    if isinstance(value, tuple):
        return ("x" if isinstance(kind, Size) else ",").join(map(spelled, value))
    return "" if value is None else repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def read_by(stage: Stage, settings: Settings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name, each in DECLARED.items() if stage in each.stages}
