"""The on-disk cache of analyses, proxies and records of finished outputs. Losing any of it only costs time.

Each entry is a plain file, not a row in diskcache: version 5.6.4 of that unpickles what it finds even with
its JSON backend (CVE-2025-69872), and its SQLite index fails every lookup once it is damaged or unwritable.
"""

import hashlib
import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import IO, ClassVar

from platformdirs import user_cache_path

from ...core.errors import SettingsError, StabilizerError
from ...core.files import PathLike
from ...core.sources import Source, parts_of
from ...core.version import __version__
from ...motion.data import MotionData
from ...motion.file import load_motion, save_motion
from ...settings.schema import Settings, for_any_machine, tracking_values
from ...video.read.fingerprints import fingerprint
from ..gyro.needs import logs_for
from ..named_files import files_in, with_files

DEFAULT_MEGABYTES = 2048
MIN_FILE_BYTES = 4096  # a file takes at least one block of the disk
HEADROOM = 0.1  # the share of the limit that eviction leaves free, and that is added before the next one
PROXY_SHARE = 0.5  # of the limit, at most: proxies are larger than analyses, and quicker to make again
_ENTRY_NAME = re.compile(r"[0-9a-f]{32}\.(motion|done|proxy)")  # no other file in the folder is ever removed


class Cache:
    """A cache's folder, by default the user's, and its size limit. See docs/batch.md for their variables."""

    # By folder, for the whole process. Its first entry in one always starts an eviction.
    _bytes_since_eviction: ClassVar[dict[Path, int]] = {}

    def __init__(self, folder: PathLike | None = None) -> None:
        folder = folder or os.environ.get("STABILIZER_CACHE") or user_cache_path("stabilizer")
        self.folder = Path(folder).absolute()
        megabytes = os.environ.get("STABILIZER_CACHE_MB") or str(DEFAULT_MEGABYTES)
        if not megabytes.isdecimal():
            raise SettingsError(f"STABILIZER_CACHE_MB must be a whole number, not {megabytes!r}")
        self._max_bytes = int(megabytes) << 20

    def enforce_limit(self, added: Path) -> None:
        """Count a new entry, and evict old ones if that is due. Listing the folder each time is too slow."""
        counts, size = self._bytes_since_eviction, max(added.stat().st_size, MIN_FILE_BYTES)
        counts[self.folder] = counts.get(self.folder, self._max_bytes) + size
        if counts[self.folder] >= HEADROOM * self._max_bytes:
            counts[self.folder] = 0
            self._evict()

    def has_room_for_proxies(self, size: int) -> bool:
        return size < PROXY_SHARE * self._max_bytes

    def _evict(self) -> None:
        """Remove the least recently used entries. Records go last, as they are small and save more."""
        entries = []
        for path in self.folder.iterdir():
            if _ENTRY_NAME.fullmatch(path.name):
                with suppress(FileNotFoundError):  # another worker may be evicting too
                    stat = path.stat()
                    is_large = path.suffix != OutputRecord.suffix
                    entries.append((is_large, -stat.st_mtime_ns, max(stat.st_size, MIN_FILE_BYTES), path))
        total_bytes = proxy_bytes = 0
        for *_, size, path in sorted(entries):
            is_proxy = path.suffix == ProxyEntry.suffix
            proxy_bytes += size * is_proxy
            is_spare = is_proxy and not self.has_room_for_proxies(proxy_bytes)
            total_bytes += 0 if is_spare else size
            if is_spare or total_bytes > (1 - HEADROOM) * self._max_bytes:
                with suppress(OSError):  # it has gone, or on Windows is open
                    path.unlink()


def chosen_cache(choice: bool | PathLike | None) -> Cache | None:
    """The cache that a caller asks for: the user's, none, or a folder."""
    if isinstance(choice, bool | None):
        return Cache() if choice else None
    if not (isinstance(choice, str | os.PathLike) and (name := os.fspath(choice)) and "\0" not in name):
        raise SettingsError(f"cache must be True, False or a folder, not {choice!r}")
    return Cache(choice)


class _CacheEntry:
    """One file of the cache, named by a hash of the release, a source, settings and the files they name.

    It stands for those files as they are when it is made. So make it before the work whose result it
    will hold: if they change meanwhile, nothing is saved. A failure to load or save is never an error.
    """

    suffix: ClassVar[str]

    def __init__(
        self, source: Source, settings: Settings, *extra_key: object, cache: Cache | None = None
    ) -> None:
        self._cache = cache or Cache()
        self._source = source
        self._settings = settings
        self._extra_key = extra_key
        self.path = self._current_path()

    def _current_path(self) -> Path | None:
        """The entry's path for the files as they are now, or None if one of them cannot be read."""
        files = self._files()
        try:
            settings = with_files(self._settings, Path.absolute)
            fingerprints = [fingerprint(file) for file in (*files, *files_in(self._settings))]
        except (StabilizerError, OSError, ValueError):
            return None
        paths = [os.path.realpath(each) for each in parts_of(self._source)]
        key = (__version__, paths, settings, fingerprints, self._extra_key)
        digest = hashlib.sha256(ascii(key).encode()).hexdigest()
        return self._cache.folder / f"{digest[:32]}{self.suffix}"

    def _files(self) -> list[Path]:
        """The files that it stands for, beside those that the settings name."""
        return [*parts_of(self._source)]

    def _prepare_write(self) -> Path | None:
        """Make the folder and return the entry's path, or None if the files in its key have changed."""
        if self.path is None or self.path != self._current_path():
            return None
        self._cache.folder.mkdir(parents=True, exist_ok=True)
        return self.path


class MotionEntry(_CacheEntry):
    """The cached analysis of a clip, as a motion file. Only the settings of the analysis are in its key.

    The motion itself says which log and lens profile it was made with, so that another costs no tracking.
    """

    suffix = ".motion"

    def __init__(self, source: Source, settings: Settings, cache: Cache | None = None) -> None:
        super().__init__(source, Settings(**tracking_values(settings)), cache=cache)

    def load(self) -> MotionData | None:
        with suppress(StabilizerError, OSError):
            if self.path:
                with suppress(OSError):  # a cache that cannot be written still serves
                    os.utime(self.path)  # eviction goes by this time
                return load_motion(self.path, self._source)
        return None

    def save(self, motion: MotionData) -> None:
        with suppress(StabilizerError, OSError):
            if path := self._prepare_write():
                save_motion(motion, path, overwrite=True)
                self._cache.enforce_limit(path)


class ProxyEntry(_CacheEntry):
    """The file of a clip's small frames, which grows in place. `layout` is all that its contents go by."""

    suffix = ".proxy"

    def __init__(self, source: Source, layout: object) -> None:
        super().__init__(source, Settings(), layout)

    def open(self, max_bytes: int) -> IO[bytes] | None:
        """Open or make it, to read and write. None if the cache is too small for it. May raise OSError."""
        if not (self.path and self._cache.has_room_for_proxies(max_bytes)):
            return None
        self._cache.folder.mkdir(parents=True, exist_ok=True)
        self.path.touch()  # eviction goes by this time
        return self.path.open("r+b", buffering=0)

    def count(self) -> None:
        """Have the cache count it, once it has grown. May raise OSError."""
        if self.path:
            self._cache.enforce_limit(self.path)


class OutputRecord(_CacheEntry):
    """The record that a clip was rendered to a destination: the output's path and fingerprint, as JSON."""

    suffix = ".done"

    def __init__(self, source: Source, settings: Settings, destination: object) -> None:
        # A batch that ran short of memory may go on with fewer threads.
        super().__init__(source, for_any_machine(settings), destination)

    def _files(self) -> list[Path]:
        return [*super()._files(), *logs_for(self._source, self._settings)]

    def load(self) -> Path | None:
        """The output's absolute path, if the output is still as it was written."""
        with suppress(OSError, ValueError, TypeError):
            if self.path:
                output, recorded = json.loads(self.path.read_bytes())
                if recorded == fingerprint(Path(output)):
                    return Path(output)
        return None

    def save(self, written: Path, output: Path) -> None:
        """Record the finished file `written`, which has the name `output` or is about to take it."""
        with suppress(StabilizerError, OSError):
            if path := self._prepare_write():
                path.write_text(json.dumps([str(output.absolute()), fingerprint(written)]), encoding="ascii")
                self._cache.enforce_limit(path)
