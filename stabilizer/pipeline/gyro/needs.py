"""Whether a motion has the gyro and the lens that settings ask for, by the files that those come from.

A motion file keeps what it holds until another file is named, since it may be far from its clip's log. The
cache must give what a new analysis would: for that, ask `as_new`.
"""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from ...core.sources import Source, parts_of
from ...motion.data import MotionData
from ...motion.gyro.provenance import LensOrigin
from ...settings.schema import Settings
from ...settings.values import OFF
from .finding import logs_beside

BLOCK, MAX_BLOCKS = 1 << 16, 256  # a larger file is known by so many blocks of bytes, evenly spread


class Needs(NamedTuple):
    """What is still to be found for a motion."""

    lens: bool
    gyro: bool


def needs_of(
    motion: MotionData | None, source: Source | None, settings: Settings, *, as_new: bool = False
) -> Needs:
    """What a motion lacks that these settings and this clip could give it. None is one still to be made."""
    if motion is None:
        return Needs(True, settings.gyro != OFF)
    origin = motion.lens_origin
    if origin is None or as_new or isinstance(settings.lens, Path):
        origin = lens_origin(settings)
    lacks_lens = origin != motion.lens_origin
    if settings.gyro == OFF or (motion.gyro and not as_new):
        return Needs(lacks_lens, lacks_named_log(motion, settings))
    if isinstance(settings.gyro, Path) and not motion.gyro:
        return Needs(lacks_lens, True)
    search = motion.gyro_search
    return Needs(lacks_lens, not search or search.key != search_key(source, settings, origin))


def lacks_named_log(motion: MotionData, settings: Settings) -> bool:
    """Whether the settings name a log that the motion does not hold. One that is gone is known by name."""
    if not isinstance(log := settings.gyro, Path):
        return False
    if not (motion.gyro and (search := motion.gyro_search)):
        return True
    return search.digest != digest if (digest := file_digest(log)) else search.name != log.name


def lens_origin(settings: Settings) -> LensOrigin:
    profile = settings.lens
    return LensOrigin(profile.name, file_digest(profile)) if isinstance(profile, Path) else LensOrigin()


def logs_for(source: Source | None, settings: Settings) -> list[Path]:
    """The log that the settings name or, if they leave that open, those beside the clip."""
    if isinstance(settings.gyro, Path):
        return [settings.gyro]
    return logs_beside(source) if source and settings.gyro != OFF else []


def search_key(source: Source | None, settings: Settings, lens: LensOrigin) -> str:
    """Text that differs wherever looking for telemetry might end otherwise."""
    logs = [(each.name, file_digest(each)) for each in logs_for(source, settings)]
    # The pictures are the motion's own, so their files' sizes are enough to tell a proxy from its original.
    sizes = [*map(_size, parts_of(source))] if source and not isinstance(settings.gyro, Path) else None
    return hashlib.sha256(ascii((logs, sizes, lens.digest)).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    """A digest of a file's content, wherever it lies. It is empty if the file cannot be read."""
    if not (size := _size(path)):
        return ""
    digest = hashlib.sha256(str(size).encode())
    try:
        with path.open("rb", buffering=0) as file:
            for start in range(0, size, max(size // MAX_BLOCKS, BLOCK)):
                file.seek(start)
                digest.update(file.read(BLOCK))
    except OSError:
        return ""
    return digest.hexdigest()[:32]


def _size(path: Path) -> int:
    return path.stat().st_size if os.path.isfile(path) else 0  # noqa: PTH113, as Path.is_file may raise
