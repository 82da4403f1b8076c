"""Analyses, and records of finished outputs, in the user's cache. Losing any of it only costs time."""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from platformdirs import user_cache_path

from ..errors import SettingsError, StabilizerError
from ..motion.motion import Motion
from ..settings import Settings, declarations
from ..video.numbering import Numbering
from .settings_file import with_files

DEFAULT_MEGABYTES = 2048
BLOCK = 4096  # bytes: the least that a file takes
SAMPLE = 1 << 16
_ENTRY = re.compile(r"[0-9a-f]{32}\.(motion|done)")  # nothing else in the folder is ever removed
_UNTRIMMED = [1 << 62]  # the bytes that this process has added since it last trimmed


class Cache:
    def __init__(self) -> None:
        self.folder = Path(os.environ.get("STABILIZER_CACHE") or user_cache_path("stabilizer"))
        megabytes = os.environ.get("STABILIZER_CACHE_MB") or str(DEFAULT_MEGABYTES)
        if not megabytes.isdecimal():
            raise SettingsError(f"STABILIZER_CACHE_MB must be a whole number, not {megabytes!r}")
        self._limit = int(megabytes) << 20

    def motion_path(self, source: Path, settings: Settings) -> Path:
        wanted = {
            each.name: getattr(settings, each.name) for each in declarations() if "analyze" in each.stages
        }
        return self.folder / f"{_key(source, Settings(**wanted))}.motion"

    def motion(self, source: Path, settings: Settings) -> Motion | None:
        with suppress(StabilizerError, OSError):
            motion = Motion.load(path := self.motion_path(source, settings))
            os.utime(path)  # it is the least recently used that go
            return motion._of(source)
        return None

    def keep_motion(self, source: Path, settings: Settings, motion: Motion) -> None:
        with suppress(StabilizerError, OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            motion.save(path := self.motion_path(source, settings), overwrite=True)
            self._added(path)

    def finished(self, source: Path, settings: Settings, place: object) -> Path | None:
        """The output that was made from this source with these settings, if it is still as it was."""
        with suppress(OSError, ValueError, TypeError):
            output, stamp = json.loads(self._record(source, settings, place).read_bytes())
            if stamp == _output_stamp(Path(output)):
                return Path(output)
        return None

    def keep_finished(
        self, source: Path, settings: Settings, place: object, written: Path, output: Path
    ) -> None:
        """`written` may be the file that is about to take the name `output`."""
        with suppress(StabilizerError, OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            path = self._record(source, settings, place)
            path.write_text(json.dumps([str(output.absolute()), _output_stamp(written)]), encoding="ascii")
            self._added(path)

    def _record(self, source: Path, settings: Settings, place: object) -> Path:
        # A batch that ran short of memory goes on with fewer threads.
        return self.folder / f"{_key(source, replace(settings, encoder_threads=None), place)}.done"

    def _added(self, path: Path) -> None:
        _UNTRIMMED[0] += max(path.stat().st_size, BLOCK)
        if _UNTRIMMED[0] >= self._limit / 10:  # looking at every file each time would be slow
            _UNTRIMMED[0] = 0
            self._trim()

    def _trim(self) -> None:
        """Records are kept before analyses, as they are small and save more; then the newest."""
        entries, kept = [], 0
        for path in self.folder.iterdir():
            with suppress(FileNotFoundError):  # another worker may be trimming too
                if _ENTRY.fullmatch(path.name):
                    facts = path.stat()
                    entries.append((path.suffix != ".done", -facts.st_mtime_ns, facts.st_size, path))
        for *_, size, path in sorted(entries):
            if (kept := kept + max(size, BLOCK)) > 0.9 * self._limit:
                path.unlink(missing_ok=True)


def _key(source: Path, settings: Settings, *more: object) -> str:
    named = [source]

    def noted(path: Path) -> Path:
        named.append(path)
        return path.absolute()

    facts = (
        metadata.version("stabilizer"),
        os.path.realpath(source),
        with_files(settings, noted),
        _stamps(named),
        more,
    )
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]


def _stamps(paths: Iterable[Path]) -> list[list[int]]:
    """The size and the modification time of each file, summed over the images that a name stands for."""
    stamps = []
    for path in paths:
        facts = [each.stat() for each in _files(path)]
        stamps.append([sum(each.st_size for each in facts), sum(each.st_mtime_ns for each in facts)])
    return stamps


def _output_stamp(path: Path) -> list[object]:
    """Outputs take their source's date and some codecs give one size, so a sample of the bytes counts too."""
    sample, files = hashlib.sha256(), _files(path)
    if files:
        with (middle := files[len(files) // 2]).open("rb") as file:
            file.seek(middle.stat().st_size // 2)
            sample.update(file.read(SAMPLE))
    return [*_stamps([path])[0], sample.hexdigest()]


def _files(path: Path) -> list[Path]:
    numbering = Numbering.of_source(path)
    return [each for _, each in numbering.existing()] if numbering else [path]
