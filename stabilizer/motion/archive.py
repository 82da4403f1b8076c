"""The motion file's container: a zip of a JSON header and named arrays. See docs/motion-file.md."""

import io
import json
import shutil
import threading
import weakref
import zipfile
import zlib
from collections import deque
from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any, Self

import numpy as np

from ..core.errors import MotionError
from ..core.files import reporting_output_errors
from ..core.geometry import Array
from ..core.spill import NOT_KEPT, folder_on_disk
from ..core.threads import check_cancelled

FORMATS = {"motion": "stabilizer-motion", "plan": "stabilizer-plan"}  # a plan file is such a zip too
HEADER = "header.json"
VERSION = 1
MAX_WRITES = 5  # that may wait to be compressed: the entries of one chunk
IN_MEMORY_BYTES = 8 << 20  # a larger archive moves to a temporary file
COPY_BYTES = 1 << 20
MAX_ENTRY_BYTES = 512 << 20
MAX_FILE_BYTES = 16 << 30

_NOT_KEPT = NOT_KEPT.format("the analysis")
_DAMAGE_ERRORS = (
    zipfile.BadZipFile, zlib.error, EOFError, KeyError, IndexError, TypeError, ValueError, OverflowError,
    RuntimeError, MemoryError, OSError, AttributeError,
)  # fmt: skip


@contextmanager
def open_zip_file(path: Path, kind: str) -> Iterator[IO[bytes]]:
    """Open a file that begins as a zip does. Raises MotionError, which calls for a file of this `kind`."""
    try:
        with path.open("rb") as file:
            if file.read(2) != b"PK":
                raise MotionError(f"{path}: is not a {kind} file")
            if path.stat().st_size > MAX_FILE_BYTES:
                raise MotionError(f"{path}: is larger than the limit of {MAX_FILE_BYTES >> 30} GiB")
            file.seek(0)
            yield file
    except OSError as error:
        raise MotionError(f"{path}: cannot be read: {error.strerror}") from error


def read_header(file: zipfile.ZipFile, name: str, kind: str, latest: int) -> dict[str, Any]:
    """The header of a file of this `kind`. Raises MotionError for another kind, or a version too high."""
    if min((each.header_offset for each in file.infolist()), default=0):
        raise zipfile.BadZipFile("it is cut short, and what was found is a zip inside it")
    header = json.loads(read_entry(file, HEADER)) if HEADER in file.namelist() else None
    if not isinstance(header, dict) or header.get("format") not in FORMATS.values():
        raise MotionError(f"{name}: is not a {kind} file")
    if header["format"] != FORMATS[kind]:
        raise MotionError(f"{name}: is a {header['format'].partition('-')[2]} file, not a {kind} file")
    if header["version"] > latest:
        raise MotionError(f"{name}: has format version {header['version']}; upgrade to read it")
    return header


def read_entry(file: zipfile.ZipFile, name: str) -> bytes:
    """An entry's content, once its size and its checksum have passed."""
    if file.getinfo(name).file_size > MAX_ENTRY_BYTES:
        raise ValueError("an entry is too large")
    return file.read(name)


@contextmanager
def reporting_damage(message: str) -> Iterator[None]:
    """Turn any error that malformed content can raise in the block into a MotionError."""
    try:
        yield
    except _DAMAGE_ERRORS as error:
        raise MotionError(message) from error


class Archive:
    """A motion file open for reading. It reads on demand, from a private copy that outlives the file."""

    def __init__(self, name: str, file: IO[bytes]) -> None:
        self.name, self._file = name, file
        self._reading = threading.Lock()  # the file has one position
        weakref.finalize(self, file.close)
        with self.reporting_damage():
            self._zip = zipfile.ZipFile(file)

    def __reduce__(self) -> tuple[type[Self], tuple[str, io.BytesIO]]:
        self.write_to(copy := io.BytesIO())
        return type(self), (self.name, copy)

    @classmethod
    def load(cls, path: Path, name: str) -> Self:
        """Copy and verify a file. `name` is what messages about damage call it."""
        with open_zip_file(path, "motion") as file:
            archive = cls.copy_of(file, name)
        with archive.reporting_damage():
            archive.header()  # first, to name a file of another kind
        archive.verify()
        return archive

    @classmethod
    def copy_of(cls, file: IO[bytes], name: str) -> Self:
        """An archive of the rest of an open file."""
        return cls(name, _private_copy(file))

    def verify(self) -> None:
        """Raise MotionError if an entry is too large or fails its checksum."""
        with self.reporting_damage():
            if any(entry.file_size > MAX_ENTRY_BYTES for entry in self._zip.infolist()):
                raise ValueError("an entry is too large")
            if self._zip.testzip():
                raise ValueError("a checksum is wrong")

    def write_to(self, file: IO[bytes]) -> None:
        with self._reading:
            self._file.seek(0)
            shutil.copyfileobj(self._file, file)

    def arrays(self, *only: str) -> Iterator[tuple[str, bytes]]:
        """The file name and content of each entry but the header, or of `only` these arrays or folders."""
        beginnings = tuple(each + ending for each in only for ending in ("/", ".npy")) or ""
        for name in self._zip.namelist():
            if name != HEADER and name.startswith(beginnings):
                with self._reading, self.reporting_damage():
                    content = self._zip.read(name)
                yield name, content

    def header(self) -> dict[str, Any]:
        return read_header(self._zip, self.name, "motion", VERSION)

    def array(self, name: str, dtype: str, *shape: int | None) -> Array:
        """The array `name`, which must have this type and shape. None stands for any length."""
        check_cancelled()  # all long work on a motion comes by here
        with self._reading, self._zip.open(f"{name}.npy") as entry:
            values: Array = np.lib.format.read_array(entry, allow_pickle=False)
        fits = values.ndim == len(shape) and all(
            n in (None, m) for n, m in zip(shape, values.shape, strict=True)
        )
        if not (fits and values.dtype == dtype and np.isfinite(values).all()):
            raise ValueError(f"{name} is malformed")
        values.flags.writeable = False
        return values

    def reporting_damage(self) -> AbstractContextManager[None]:
        return reporting_damage(f"{self.name}: is damaged; analyze the clip again")


class ArchiveWriter:
    """Builds an archive in memory or a temporary file. Leaving its block before `finish` discards it.

    It compresses on a second thread, so an error may come from a later call.
    """

    def __init__(self, begun: IO[bytes] | None = None) -> None:
        self._unfinished = ExitStack()
        self._file = self._unfinished.enter_context(begun or _private_file())
        self._zip = zipfile.ZipFile(self._file, "a" if begun else "w")
        self._unfinished.callback(lambda: self._zip.close())
        self._compressor = self._unfinished.enter_context(ThreadPoolExecutor(1, "stabilizer"))
        self._writes: deque[Future[None]] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with suppress(OSError):  # it is being thrown away
            self._unfinished.close()

    def copy(self) -> Self:
        """Another writer, which has all that this one has so far."""
        self._wait(0)
        with reporting_output_errors(_NOT_KEPT):
            self._zip.close()  # which writes its directory
            self._zip = zipfile.ZipFile(self._file, "a")
            self._file.seek(0)
            return type(self)(_private_copy(self._file))

    def add(self, name: str, values: Array) -> None:
        np.lib.format.write_array(data := io.BytesIO(), values, allow_pickle=False)
        self._write(f"{name}.npy", data.getvalue())

    def add_all(self, archive: Archive, *, but: Collection[str]) -> None:
        """Copy all of another archive's arrays `but` some, even those that this release does not know."""
        folders = {name.partition("/")[0] for name in but}  # or old chunks might outnumber the new ones
        for name, content in archive.arrays():
            if name.removesuffix(".npy").partition("/")[0] not in folders:
                self._write(name, content)

    def add_moved(self, archive: Archive, names: Collection[str], out_of: str = "", into: str = "") -> None:
        """Copy these arrays, or folders of them, from one folder to another. Each ends in a slash."""
        for name, content in archive.arrays(*(out_of + each for each in names)):
            self._write(into + name.removeprefix(out_of), content)

    def finish(self, name: str, header: dict[str, Any]) -> Archive:
        text = json.dumps({"format": FORMATS["motion"], "version": VERSION, **header}, indent=1)
        self._wait(0)
        self._compressor.shutdown()
        with reporting_output_errors(_NOT_KEPT), self._zip:
            self._zip.writestr(_entry(HEADER), text)
        self._unfinished.pop_all()
        return Archive(name, self._file)

    def _write(self, name: str, content: bytes) -> None:
        self._wait(MAX_WRITES - 1)
        # The quickest compression is five times as quick, and a tenth larger.
        self._writes.append(
            self._compressor.submit(self._zip.writestr, _entry(name), content, compresslevel=1)
        )

    def _wait(self, unfinished: int) -> None:
        with reporting_output_errors(_NOT_KEPT):
            while len(self._writes) > unfinished:
                self._writes.popleft().result()


def _private_file() -> IO[bytes]:
    return SpooledTemporaryFile(IN_MEMORY_BYTES, dir=folder_on_disk())


def _private_copy(file: IO[bytes]) -> IO[bytes]:
    with ExitStack() as on_failure:
        copy = on_failure.enter_context(_private_file())
        while block := file.read(COPY_BYTES):
            with reporting_output_errors(_NOT_KEPT):
                copy.write(block)
        on_failure.pop_all()
    return copy


def _entry(name: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)  # undated, so that the same analysis gives the same bytes
    entry.compress_type = zipfile.ZIP_DEFLATED
    return entry
