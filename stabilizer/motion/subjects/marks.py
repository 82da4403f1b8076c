"""Where and when a subject or the scene is marked."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ...core.errors import SettingsError
from ...core.timing import index_at
from ...settings.regions import Region, TimedRegion
from ...settings.schema import Settings
from ..data import MotionData
from ..fit.masks import Mask

ROUNDING = 0.1  # seconds by which a mark may miss the first or the last picture


class Mark(NamedTuple):
    """All that is marked in one picture."""

    picture: int
    mask: Mask
    regions: tuple[Region, ...] = ()  # that the mask is made of


def marks_in(motion: MotionData, regions: tuple[Region, ...], first: int) -> list[Mark]:
    """The marks in order. A region with no time is in picture `first`.

    Raises SettingsError if the motion does not have a mark's picture.
    """
    start, end = motion.edges[[0, -1]].tolist()
    frame_times, slack = motion.frame_times, max(1.5 * motion.frame_interval, ROUNDING)

    def picture_of(region: Region) -> int:
        if not isinstance(region, TimedRegion):
            return first
        if not start - slack < region.start < end + slack:
            raise SettingsError(
                f"the mark {region} is outside {motion.name}, which runs from {start:.2f} to {end:.2f} s"
            )
        return index_at(frame_times, region.start) * motion.pictures_per_frame

    by_picture = defaultdict(list)
    for region in regions:
        by_picture[picture_of(region)].append(region)
    extent = motion.geometry.extent
    return [Mark(at, Mask((*own,), extent), (*own,)) for at, own in sorted(by_picture.items())]


def check_marks(settings: Settings) -> None:
    """Refuse a mark that an analysis from `settings.start` to `settings.end` would not see."""
    start, end = settings.start, settings.end
    for mark in settings.hold + settings.follow + settings.scene:
        if isinstance(mark, TimedRegion) and not start <= mark.start <= (end or mark.start):
            side = f"before the start, {start:g} s" if mark.start < start else f"after the end, {end:g} s"
            raise SettingsError(f"the mark {mark} is {side}; place it within the range")


def key_of(marks: Sequence[Mark]) -> str:
    """What the passes of these marks are stored under. It changes with any pixel of a mask."""
    digest = hashlib.sha256()
    for picture, mask, _ in marks:
        digest.update(f"{picture}:".encode() + mask.bitmap.tobytes())
    return digest.hexdigest()[:32]
