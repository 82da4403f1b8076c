"""Progress bars, on a terminal only."""

import sys
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Self

from ..pipeline.report import Progress, ProgressCallback
from .display import visible_in

STAGES = {"analyze": "Analysing", "render": "Rendering"}


class Bars:
    def __init__(self) -> None:
        from rich import progress as bars
        from rich.console import Console

        console = Console(stderr=True)
        columns = (
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
            bars.TextColumn("{task.fields[speed]}"),
            bars.TimeRemainingColumn(),
            bars.TextColumn("left"),
        )
        self._bars = bars.Progress(
            *columns,
            console=console,
            transient=True,
            disable=not console.is_terminal,
            redirect_stdout=sys.stdout.isatty(),
        )
        self._tasks: dict[Hashable, bars.Task] = {}

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bars.stop()

    def show(self, key: Hashable, label: str, done: int, total: int | None, unit: str = "") -> None:
        label = visible_in(label, sys.stderr)
        if key in self._tasks and self._tasks[key].description != label:
            self.remove(key)
        if key not in self._tasks:
            added = self._bars.add_task(label, total=total, speed="")
            self._tasks[key] = next(each for each in self._bars.tasks if each.id == added)
        task = self._tasks[key]
        self._bars.update(
            task.id, completed=done, total=total, speed=f"{task.speed or 0:.0f} {unit}" if unit else ""
        )

    def frames(self, key: Hashable, progress: Progress, name: str = "") -> None:
        self.show(key, f"{STAGES[progress.stage]} {name}".strip(), progress.done, progress.total, "fps")

    def remove(self, key: Hashable) -> None:
        if task := self._tasks.pop(key, None):
            self._bars.remove_task(task.id)


@contextmanager
def progress_bar() -> Iterator[ProgressCallback]:
    """A bar for each stage."""
    with Bars() as bars:
        yield lambda progress: bars.frames(progress.stage, progress)
