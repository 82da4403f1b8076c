"""The file that holds a clip's proxies, in the user's cache.

It begins with a table of SLOTS entries, one for each equal stretch of time. The proxies follow, in the order
in which they came. One process may read it while others write, with no lock: an entry is written after its
proxy, and a proxy that fails its checksum is dropped, to be made again.
"""

import os
import tempfile
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Self

import numpy as np

from ...core.errors import StabilizerError
from ...core.frame import Frame
from ...core.geometry import Array
from ...core.timing import TIME_TOLERANCE
from ...pipeline.cache.entries import ProxyEntry
from ...video.av_frames import AvFrame
from ...video.clip import Clip
from .coding import MAX_BYTES, decode, encode, proxy_info

SLOTS = 6000
MAX_RATE = 15  # proxies a second; a clip that would need more than SLOTS gets fewer
NEAR = 2  # slots either way, within which a proxy is a fair likeness of a frame
_ENTRY = np.dtype([("time", "<f8"), ("offset", "<u4"), ("length", "<u4"), ("checksum", "<u4")])
_TABLE_BYTES = SLOTS * _ENTRY.itemsize
MAX_FILE_BYTES = _TABLE_BYTES + SLOTS * MAX_BYTES


class ProxyStore:
    """A clip's proxies, for any thread. Times are in seconds from the clip's first frame.

    Where the cache cannot take them, they go in a temporary file. No failure to read or write is an error.
    `nearest`, `has` and `has_near` never wait for the file.
    """

    def __init__(self, clip: Clip) -> None:
        self._source_info, self.info = clip.info, proxy_info(clip.info)
        estimate = max(float((clip.expected_frames() or 0) / clip.rate), clip.stated_duration)
        self.duration = estimate or clip.duration()
        self.spacing = max(self.duration / (SLOTS - 1), 1 / min(float(clip.rate), MAX_RATE))
        self._table = np.zeros(SLOTS, _ENTRY)  # an empty slot has the length 0
        self._lock = threading.Lock()  # for the file
        self._has_added = False
        self._entry, self._file = self._open(clip)
        self.refresh()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock, suppress(OSError):
            file, self._file = self._file, None
            if file:
                file.close()
            if file and self._entry and self._has_added:
                self._entry.count()

    @property
    def is_shared(self) -> bool:
        """Whether it is in the cache, where other processes find it."""
        return self._entry is not None

    @property
    def filled(self) -> Array:
        """Whether each slot has its proxy: (SLOTS,)."""
        return np.asarray(self._table["length"] > 0)

    def slot_at(self, time: float) -> int:
        return min(max(int((time + TIME_TOLERANCE) // self.spacing), 0), SLOTS - 1)

    def time_of(self, slot: int) -> float:
        """When the frame in a slot begins."""
        return float(self._table["time"][slot])

    def has(self, time: float) -> bool:
        return bool(self._table["length"][self.slot_at(time)])

    def has_near(self, time: float) -> bool:
        slot = self.slot_at(time)
        return bool(self._table["length"][max(slot - NEAR, 0) : slot + NEAR + 1].any())

    def nearest(self, time: float, preferred: Callable[[Array], Array] | None = None) -> int | None:
        """The slot of the nearest proxy, if there is any. `preferred` says which of some times come first."""
        slots = np.flatnonzero(self._table["length"])
        times = self._table["time"][slots]
        if preferred and (chosen := preferred(times)).any():
            slots, times = slots[chosen], times[chosen]
        return int(slots[np.abs(times - time).argmin()]) if len(slots) else None

    def add(self, time: float, frame: Frame) -> None:
        """Keep a proxy of one of the clip's frames, if its slot is empty."""
        if self.has(time) or not self._file:
            return
        data = encode(frame, self._source_info, self.info.size)
        with self._lock, suppress(OSError):
            if self._file and (offset := self._file.seek(0, os.SEEK_END)) + len(data) <= MAX_FILE_BYTES:
                offset = self._file.seek(max(offset, _TABLE_BYTES))
                if self._file.write(data) == len(data):
                    self._has_added = True
                    self._set_entry(self.slot_at(time), (time, offset, len(data), _checksum(time, data)))

    def read(self, slot: int) -> AvFrame | None:
        """The proxy in a slot, which is like `info`. If it is damaged there is none, and the slot empties."""
        with self._lock:
            time, offset, length, checksum = self._table[slot].tolist()
            with suppress(OSError):
                if self._file and length:
                    self._file.seek(offset)
                    data = self._file.read(length)
                    if _checksum(time, data) == checksum and (frame := decode(data, self.info)):
                        return frame
                    self._set_entry(slot, (0, 0, 0, 0))
            self._table[slot] = 0
        return None

    def refresh(self) -> bool:
        """Take in what other processes have added, and tell whether there was any."""
        with self._lock, suppress(OSError), np.errstate(all="ignore"):
            if self._file:
                self._file.seek(0)
                table = np.frombuffer(self._file.read(_TABLE_BYTES).ljust(_TABLE_BYTES, b"\0"), _ENTRY)
                ends = table["offset"].astype(np.int64) + table["length"]
                slots = np.clip((table["time"] + TIME_TOLERANCE) // self.spacing, 0, SLOTS - 1)
                is_sound = (slots == np.arange(SLOTS)) & (ends <= self._file.seek(0, os.SEEK_END))
                is_new = is_sound & (table["length"] > 0) & ~self.filled
                self._table[is_new] = table[is_new]
                return bool(is_new.any())
        return False

    def _set_entry(self, slot: int, entry: tuple[float, int, int, int]) -> None:
        assert self._file
        self._table[slot] = entry
        self._file.seek(slot * _ENTRY.itemsize)
        self._file.write(self._table[slot].tobytes())

    def _open(self, clip: Clip) -> tuple[ProxyEntry | None, IO[bytes] | None]:
        with suppress(StabilizerError, OSError):
            entry = ProxyEntry(clip.source, (clip.rate, self.spacing, self.info.summary))
            if file := entry.open(min(round(self.duration / self.spacing), SLOTS) * MAX_BYTES):
                return entry, file
        with suppress(OSError):
            return None, tempfile.TemporaryFile(buffering=0)
        return None, None


def _checksum(time: float, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(np.float64(time).tobytes()))
