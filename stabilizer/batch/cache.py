"""Analyses, and records of finished outputs, in the user's cache. Losing any of it only costs time."""

import hashlib
import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from platformdirs import user_cache_path

from ..api.settings_file import with_files
from ..core.errors import SettingsError, StabilizerError
from ..motion.data import MotionData
from ..motion.file import load_motion, save_motion
from ..settings.schema import Settings, declarations
from ..video.read.fingerprints import fingerprint

Recorder = Callable[[Path, Path], None]
DEFAULT_MEGABYTES = 2048
BLOCK = 4096  # bytes: the least that a file takes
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

    def motion(self, source: Path, settings: Settings) -> MotionData | None:
        with suppress(StabilizerError, OSError):
            motion = load_motion(path := self.motion_path(source, settings), source)
            os.utime(path)  # it is the least recently used that go
            return motion
        return None

    def motion_keeper(self, source: Path, settings: Settings) -> Callable[[MotionData], None]:
        """A function that keeps an analysis of the source as it is now, unless it has changed by then."""
        return self._keeper(
            lambda: self.motion_path(source, settings),
            lambda path, motion: save_motion(motion, path, overwrite=True),
        )

    def finished(self, source: Path, settings: Settings, place: object) -> Path | None:
        """The output that was made from this source with these settings, if it is still as it was."""
        with suppress(OSError, ValueError, TypeError):
            output, known = json.loads(self._record(source, settings, place).read_bytes())
            if known == fingerprint(Path(output)):
                return Path(output)
        return None

    def recorder(self, source: Path, settings: Settings, place: object) -> Recorder:
        """A function that records an output of the source as it is now, unless it has changed by then.

        It takes the written file, and the name that this has or is about to take.
        """

        def write(path: Path, written: Path, output: Path) -> None:
            path.write_text(json.dumps([str(output.absolute()), fingerprint(written)]), encoding="ascii")

        return self._keeper(lambda: self._record(source, settings, place), write)

    def _keeper(self, entry: Callable[[], Path], write: Callable[..., None]) -> Callable[..., None]:
        """An entry's name holds its source's stamp, so it is worked out before the work and after."""
        before = None
        with suppress(StabilizerError, OSError):
            before = entry()

        def keep(*values: object) -> None:
            with suppress(StabilizerError, OSError):
                if (path := entry()) == before:
                    self.folder.mkdir(parents=True, exist_ok=True)
                    write(path, *values)
                    self._added(path)

        return keep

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
        [*map(fingerprint, named)],
        more,
    )
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]
