"""The result of analysis."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import RangeError
from ..core.files import PathLike, check_destination, naming, replacing
from ..core.geometry import FULL_FRAME, LONG_SIDE, Area, Array, Geometry, is_orientation
from .archive import Archive
from .cuts import find_cuts
from .fit.fitter import SURE_POINTS
from .grid import Grid
from .signature import THUMBNAIL, ClipSignature
from .tracks import NO_TRACKS, Tracks, unshuffle

CHUNK = 256  # pictures whose tracks are stored together


class Motion:
    """How the camera moved through a clip. Get one from `analyze` or `Motion.load`.

    Names with an underscore are for this package alone.
    """

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._source: Path | None = None  # the clip, if this was analysed here and not loaded
        self._read: list[tuple[int, ...]] = []  # the states of the files that analysis read
        self._refitted: tuple[object, Motion] | None = None  # under the masks that were last planned with
        with archive.reporting_damage():
            header = archive.header()
            count = header["pictures"]
            self._warnings = tuple(map(str, header.get("warnings", ())))  # about the clip
            self._geometry = _geometry(header["geometry"])
            self._stamps = archive.array("times", "<f8", count)
            origin = float(header.get("origin", self._stamps[0]))
            self._elapsed = times = self._stamps - origin  # since the clip's first frame
            self._steps = archive.array("steps", "<c8", count - 1, 2).astype(complex)
            self._confidence = archive.array("confidence", "<f4", count - 1)
            self._excess = archive.array("excess", "<c8", count, 2).astype(complex)
            pictures = archive.array("thumbnails", "u1", None, THUMBNAIL, THUMBNAIL)
            thumbnails = dict(zip(header["thumbnails"], pictures, strict=True))
            to_the_end = bool(header.get("to_the_end", True))
            until = None if header.get("until") is None else float(header["until"])
            self._identity = ClipSignature(
                self._geometry, origin, times, thumbnails, to_the_end, bool(header.get("fields")), until
            )
            left, top, right, bottom = header.get("picture", FULL_FRAME)
            self._picture: Area = left, top, right, bottom
            self._has_keyframes, self._has_wobble = bool(header.get("keyframes")), bool(header.get("wobble"))
            plausible = np.abs(np.concatenate([self._steps, self._excess])) < [0.9, 8 * LONG_SIDE]
            inside = 0 <= left < right - 0.01 < right <= 1 and 0 <= top < bottom - 0.01 < bottom <= 1
            if not (np.isfinite(times).all() and (np.diff(times) > 0).all() and plausible.all() and inside):
                raise ValueError("impossible values")
            support = SURE_POINTS * self._confidence
            if self._has_wobble:
                support = archive.array("support", "<u2", count - 1)
        self._cuts = find_cuts(self._steps[:, 1], support)

    @classmethod
    def load(cls, path: PathLike) -> "Motion":
        """Read a motion file. Raises MotionError if it is not one, or is damaged."""
        return cls(Archive.load(Path(path)))

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        path = Path(path)
        check_destination(path, overwrite=overwrite, inputs=[self._source] if self._source else [])
        with replacing(path, overwrite=overwrite) as temporary, naming(path), temporary.open("wb") as file:
            self._archive.write_to(file)

    def matches(self, source: PathLike | Iterable[Any], *, order: str = "rgb") -> bool:
        """Whether a clip, or an iterable of its frames, is the footage that was analysed, at any size.

        It compares the aspect, every frame's time and some of the pictures, and reads until one differs.
        Raises SourceError for a clip that cannot be opened.
        """
        from ..pipeline.matching import matches  # only this method needs a decoder

        return matches(self, source, order)

    def __len__(self) -> int:
        return len(self.times)

    @property
    def times(self) -> Array:
        """Each picture's timestamp in the source, in seconds."""
        return self._stamps

    @property
    def origin(self) -> float:
        """The timestamp of the clip's first frame, from which `cuts` and `untracked` count."""
        return self._identity.origin

    @property
    def confidence(self) -> Array:
        """From 0 to 1 for each step, of which there is one fewer than pictures. 0 is a step not tracked."""
        return self._confidence

    @property
    def cuts(self) -> tuple[float, ...]:
        """When each shot but the first begins, in seconds from the clip's first frame."""
        return tuple(self._elapsed[self._cuts].tolist())

    @property
    def untracked(self) -> tuple[tuple[float, float], ...]:
        """The start and end of each stretch that could not be tracked, on the same clock as the cuts."""
        lost = self._confidence == 0
        lost[self._cuts - 1] = False
        edges = np.flatnonzero(np.diff(lost, prepend=False, append=False))
        return tuple((start, end) for start, end in self._elapsed[edges].reshape(-1, 2).tolist())

    def step(self, index: int, *, width: float | None = None) -> Array:
        """The 2x3 matrix that takes a point of the scene from picture `index` to the next.

        It works in square pixels of the upright picture, at `width` or else at the analysed size. The
        centre of the first pixel is (0, 0).
        """
        if not (isinstance(index, int | np.integer) and -len(self) < index < len(self) - 1):
            raise RangeError(f"the motion has {len(self) - 1} steps, and none with the index {index}")
        size = self._geometry.shown_size
        size = size * (width or size[0]) / size[0]
        slope, shift = self._steps[index]
        a, b = 1 + slope, shift * size.max() / LONG_SIDE - slope * complex(*(size - 1) / 2)
        return np.array([[a.real, -a.imag, b.real], [a.imag, a.real, b.imag]])

    def _of(self, source: Path) -> "Motion":
        """Say which clip a loaded motion was analysed from."""
        self._source, self._archive.name = source.absolute(), f"the motion of {source}"
        return self

    def _note_read(self, files: list[Path]) -> None:
        self._read = _file_states(files)

    def _was_read(self, files: list[Path]) -> bool:
        """Whether these are the very files that were analysed, and unchanged."""
        return bool(self._read) and self._read == _file_states(files)

    @property
    def _interval(self) -> float:
        """The usual time from one picture to the next."""
        return float(np.median(np.diff(self._elapsed))) if len(self) > 1 else 0.04

    @property
    def _edges(self) -> Array:
        """When each picture begins, and then when the last one ends, on the clock of `_elapsed`."""
        last, until = self._elapsed[-1], self._identity.until
        return np.append(self._elapsed, until if until and last < until < np.inf else last + self._interval)

    def _tracks(self, pictures: range) -> Iterator[Tracks]:
        for chunk in _chunks(pictures):
            with self._archive.reporting_damage():
                sets = self._archive.array(f"sets/{chunk}", "<i4", None, 4)
                rows = unshuffle(self._archive.array(f"tracks/{chunk}", "u1", 12, int(sets[:, 3].sum())))
            found = dict.fromkeys(range(chunk * CHUNK, (chunk + 1) * CHUNK), NO_TRACKS)
            unpacked = Tracks.unpack(rows)
            for (before, now, after, count), end in zip(sets.tolist(), np.cumsum(sets[:, 3]), strict=True):
                part = unpacked.where(np.s_[end - count : end])
                if (before, after) == (now - 1, now + 1):
                    found[now] = part
                elif before < now == after and now in found:
                    found[now] = replace(found[now], anchor=part, keyframe=before)
            yield from (tracks for index, tracks in found.items() if index in pictures)

    def _wobble(self, pictures: range) -> Array:
        """A field on the Grid for each picture."""
        nodes = len(Grid(self._geometry.extent))
        with self._archive.reporting_damage():
            chunks = [
                self._archive.array(f"wobble/{chunk}", "<f2", min(CHUNK, len(self) - chunk * CHUNK), nodes, 2)
                for chunk in _chunks(pictures)
            ]
        pairs = np.concatenate(chunks)[pictures.start % CHUNK :][: len(pictures)]
        return pairs.astype(np.float32).view(np.complex64)[..., 0]


def _chunks(pictures: range) -> range:
    return range(pictures.start // CHUNK, -(-pictures.stop // CHUNK))


def _geometry(stored: dict[str, Any]) -> Geometry:
    (a, b), (c, d) = stored["orientation"]
    width, height, pixel_aspect = (stored[key] for key in ("width", "height", "pixel_aspect"))
    if not (is_orientation(a, b, c, d) and all(1e-3 < n < 1e6 for n in (width, height, pixel_aspect))):
        raise ValueError("not a picture's geometry")
    return Geometry(width, height, pixel_aspect, ((int(a), int(b)), (int(c), int(d))))


def _file_states(files: list[Path]) -> list[tuple[int, ...]]:
    try:
        return [(f.st_dev, f.st_ino, f.st_size, f.st_mtime_ns, f.st_ctime_ns) for f in map(Path.stat, files)]
    except OSError:  # one has gone since it was opened
        return []
