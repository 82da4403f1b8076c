"""Choosing the ranges of one file to stabilize, and the job that renders each."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from math import ceil, lcm
from typing import NamedTuple, Self

from ..batch.job import Job
from ..core.errors import SettingsError
from ..rendering.config import STABLE_LABEL
from ..settings.purposes import with_purpose
from ..settings.schema import accept
from ..settings.times import MOMENT
from .media import Media

NEAR = 1  # seconds; ranges with less between their handles are one result


class Handles(NamedTuple):
    """How much to stabilize beyond each end of a cut."""

    seconds: float = 1.0
    frames: int = 0

    @classmethod
    def parse(cls, text: str) -> Self:
        """From a time, or from frames such as 12f. Raises SettingsError."""
        if found := re.fullmatch(r"([0-9]{1,9})f", text.strip().lower()):
            return cls(0, int(found[1]))
        try:
            return cls(accept("handles", MOMENT, text))
        except SettingsError:
            raise SettingsError(
                f"handles must be seconds such as 1.5, or frames such as 12f, not {text!r}"
            ) from None

    def at(self, rate: Fraction) -> int:
        return self.frames + ceil(round(self.seconds * rate, 6))


@dataclass(frozen=True, order=True)
class Need:
    """Frames of a file that one result must hold. That begins at a multiple of `step`."""

    first: int
    stop: int
    step: int = 1

    def is_met_by(self, frames: range) -> bool:
        return frames.start <= self.first and self.stop <= frames.stop and not frames.start % self.step


def jobs_for(
    media: Media, needs: Iterable[Need], handles: Handles, template: Job, existing: Sequence[str]
) -> dict[range, Job]:
    """The jobs that meet the needs, by their frames. `template` has the file's source and stem.

    `existing` has the names in the results' folder. A finished one that holds a range serves for it.
    """
    spare = handles.at(media.rate)
    padded = [
        replace(each, first=max(each.first - spare, 0), stop=min(each.stop + spare, media.frames))
        for each in needs
    ]
    label = re.escape(with_purpose(STABLE_LABEL, template.settings))
    name = re.compile(rf"{re.escape(template.stem or '')}\.([0-9]+)-([0-9]+)\.{label}\b")
    earlier = [range(int(found[1]), int(found[2]) + 1) for found in map(name.match, existing) if found]
    earlier = [each for each in earlier if each and _job(media, each, template).finished_output()]
    earlier.sort(key=lambda each: (len(each), each.start))

    @cache
    def aligned(need: Need) -> Need:
        if any(map(need.is_met_by, earlier)):
            return need
        return replace(need, first=media.even_frame(need.first, need.step))

    near = ceil(NEAR * media.rate)
    groups = _merged(padded, near)
    while (moved := _merged(map(aligned, groups), near)) != groups:  # an earlier start may reach another
        groups = moved
    chosen = (next(filter(each.is_met_by, earlier), range(each.first, each.stop)) for each in groups)
    return {frames: _job(media, frames, template) for frames in chosen}


def _merged(needs: Iterable[Need], near: int) -> list[Need]:
    merged: list[Need] = []
    for need in sorted(needs):
        if merged and need.first - merged[-1].stop < near:
            last = merged.pop()
            need = Need(last.first, max(last.stop, need.stop), lcm(last.step, need.step))
        merged.append(need)
    return merged


def _job(media: Media, frames: range, template: Job) -> Job:
    settings = replace(
        template.settings,
        start=float(frames.start / media.rate),
        end=float(frames.stop / media.rate) if frames.stop < media.frames else None,
        fps=None if media.first_number is None else float(media.rate),
    )
    return replace(template, settings=settings, stem=f"{template.stem}.{frames.start}-{frames[-1]}")
