"""Keeping watch on the clips' files: what each looks like, and whether it is there and can be read."""

import math
import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple

from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.core.errors import error_message
from stabilizer.core.sources import as_source
from stabilizer.preview import Poster, read_poster

from ..tasks import PAINT_TIME, Post
from ..wording.formatting import without_name
from .recordings import Parts

POLL_INTERVAL = 1.5  # seconds between looks at the files. No system tells of a card's return in the same way
REST = 0.5  # seconds after an edit, for which rows out of view leave the machine to the window
CLOSE_TIMEOUT = 5  # seconds; a drive that has hung must not keep the window open


class Fault(StrEnum):
    """Why a clip cannot be used. The value is its label."""

    MISSING = "File is missing"
    OFFLINE = "Folder is missing"
    GROWING = "Still being copied"
    UNREADABLE = "Cannot be read"


class SourceInfo(NamedTuple):
    """What is known of a clip's files. The poster outlasts a fault."""

    poster: Poster | None = None
    recorded: float | None = None  # in seconds since 1970: by its header, or else the file's date
    fault: Fault | None = None
    cause: str = ""
    culprit: Path | None = None  # the part that is gone


class _Stamp(NamedTuple):
    """A file's size, date and identity, which change when it does. One that is gone has no size."""

    size: int | None
    modified: float = 0
    identity: tuple[int, ...] = ()
    has_folder: bool = True


_Key = tuple[Parts, float | None]  # and the frame rate of numbered images
_Stamps = tuple[_Stamp, ...]


class SourceMonitor:
    """Reads each clip's poster on a thread of its own, and again whenever its files have changed.

    `on_change` runs on the window's thread, with those clips that can be read again or have new content.
    """

    def __init__(self, post: Post, on_change: Callable[[list[ProjectClip]], object]) -> None:
        self._post = post
        self._on_change = on_change
        self._clips: Sequence[ProjectClip] = ()
        self._infos: dict[_Key, SourceInfo] = {}
        # The thread reads these two, so they are replaced and never changed.
        self._wanted: tuple[_Key, ...] = ()
        self._in_view: tuple[_Key, ...] = ()
        self._read: dict[_Key, _Stamps] = {}  # the files as they were when they were read
        self._changing: dict[_Key, _Stamps] = {}  # and at the last look, if they were different
        self._wake = threading.Event()
        self._edited_at = -math.inf
        self._is_closed = False
        self._thread = threading.Thread(target=self._run, name="gui-sources", daemon=True)
        self._thread.start()

    def of(self, clip: ProjectClip) -> SourceInfo:
        return self._infos.get(_key(clip), SourceInfo())

    def watch(self, clips: Sequence[ProjectClip]) -> None:
        self._edited_at = time.monotonic()
        if clips is not self._clips:
            self._clips, self._wanted = clips, tuple(map(_key, clips))
            self._wake.set()

    def prefer(self, in_view: Sequence[ProjectClip]) -> None:
        """Read these before the others."""
        self._in_view = tuple(map(_key, in_view))

    def read_again(self, clip: ProjectClip) -> None:
        self._read.pop(_key(clip), None)
        self._wake.set()

    def close(self) -> None:
        self._is_closed = True
        self._wake.set()
        self._thread.join(CLOSE_TIMEOUT)

    def _accept(self, key: _Key, info: SourceInfo, has_changed: bool) -> None:
        earlier = self._infos.get(key, SourceInfo())
        if info.fault:
            info = info._replace(poster=earlier.poster, recorded=earlier.recorded)
        self._infos[key] = info
        is_renewed = not info.fault and (has_changed or earlier.fault)
        self._on_change([clip for clip in self._clips if _key(clip) == key] if is_renewed else [])

    # The rest runs on the thread.

    def _run(self) -> None:
        polled_at = -math.inf
        while not self._is_closed:
            if time.monotonic() >= polled_at + POLL_INTERVAL:
                self._poll()
                polled_at = time.monotonic()
            unread = (each for each in (*self._in_view, *self._wanted) if each not in self._read)
            key = next(unread, None)
            if key and time.monotonic() < self._edited_at + (PAINT_TIME if key in self._in_view else REST):
                time.sleep(REST / 10)
            elif key:
                self._inspect(key, _stamps(key[0]), has_changed=False)
            elif self._wake.wait(POLL_INTERVAL):
                self._wake.clear()

    def _poll(self) -> None:
        """A file that has changed is read once it has come to rest."""
        for key in dict.fromkeys(self._wanted):
            if self._is_closed or not (read := self._read.get(key)):
                continue
            now, before = _stamps(key[0]), self._changing.pop(key, None)
            if now == before or (now != read and any(each.size is None for each in now)):
                self._inspect(key, now, has_changed=True)
            elif now != read or before:
                self._changing[key] = now
                if before:
                    info = SourceInfo(fault=Fault.GROWING, cause="It is read again once it stops changing.")
                    self._post(partial(self._accept, key, info, False))

    def _inspect(self, key: _Key, stamps: _Stamps, *, has_changed: bool) -> None:
        self._read[key] = stamps
        self._post(partial(self._accept, key, _info(*key, stamps), has_changed))


def _key(clip: ProjectClip) -> _Key:
    return clip.parts, clip.settings.fps


def _stamps(parts: Parts) -> _Stamps:
    return tuple(map(_stamp, parts))


def _stamp(path: Path) -> _Stamp:
    with suppress(OSError, ValueError):
        status = path.stat()
        return _Stamp(status.st_size, status.st_mtime, (status.st_ino, status.st_mode))
    return _Stamp(None, has_folder=os.path.isdir(path.parent))  # noqa: PTH112, as Path.is_dir may raise


def _info(parts: Parts, fps: float | None, stamps: _Stamps) -> SourceInfo:
    try:
        poster = read_poster(as_source(parts), fps)
    except Exception as error:  # whatever one file does, the others go on
        for part, stamp in zip(parts, stamps, strict=True):
            if stamp.size is None:
                fault = Fault.MISSING if stamp.has_folder else Fault.OFFLINE
                return SourceInfo(
                    fault=fault,
                    cause=f"{part} is not there. Put its card or drive back, or find it.",
                    culprit=part,
                )
        return SourceInfo(fault=Fault.UNREADABLE, cause=without_name(error_message(error), parts))
    return SourceInfo(poster, poster.created or stamps[0].modified)
