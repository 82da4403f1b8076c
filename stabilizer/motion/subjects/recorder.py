"""Making a subject's passes from pictures that come once, in order."""

from array import array
from itertools import pairwise

import numpy as np

from ...core.geometry import Array
from ...core.opencv import cv2
from ...core.spill import SpillFile
from ..fit.masks import Mask
from .appearance import AppearanceTracker
from .marks import Mark
from .passes import UNSEEN, Sighting

MAX_UNSEEN = 10.0  # seconds; the longer the search, the likelier it is to find a lookalike
JPEG_QUALITY = 92


class PassRecorder:
    """Tracks forward as the pictures come. Those up to the last mark wait on disk for the backward pass."""

    def __init__(self) -> None:
        self._marks: list[Mark] = []
        self._times = array("d")
        self._forward = array("f")  # six numbers for each sighting
        self._tracker: AppearanceTracker | None = None
        self._stored = _StoredPictures()

    @property
    def is_tracking(self) -> bool:
        """Whether the forward pass has a use for the next picture."""
        return self._tracker is not None and self._tracker.unseen < MAX_UNSEEN

    def add(self, picture: Array | None, time: float, mask: Mask | None, *, more_marks: bool) -> None:
        """Take the next picture, with its mark if it has one. It may be None if nothing is left to track."""
        sighting = UNSEEN
        if picture is not None:
            if mask or more_marks:
                self._stored.add(picture)
            if mask:
                self._marks.append(Mark(len(self._times), mask))
                self._tracker, sighting = AppearanceTracker(picture, mask), Sighting(*mask.box)
            elif self._tracker and self.is_tracking:
                sighting = self._tracker.follow(picture, max(time - self._times[-1], 1e-3))
        self._times.append(time)
        self._forward.frombytes(np.array(sighting, np.complex64).tobytes())

    def finish(self) -> Array:
        """The passes (2, n, 3). This makes the backward one."""
        forward = np.frombuffer(self._forward, np.complex64).reshape(-1, 3)
        backward = np.zeros_like(forward)
        for stop, (marked, mask, _) in zip(
            [-1, *(each.picture for each in self._marks)], self._marks, strict=False
        ):
            backward[marked] = forward[marked]
            tracker = AppearanceTracker(self._stored.read(marked), mask) if marked > stop + 1 else None
            for later, index in pairwise(range(marked, stop, -1)):
                if tracker and tracker.unseen < MAX_UNSEEN:
                    seconds = max(self._times[later] - self._times[index], 1e-3)
                    backward[index] = tracker.follow(self._stored.read(index), seconds)
        return np.stack([forward, backward])

    def close(self) -> None:
        self._stored.close()


class _StoredPictures:
    """Pictures (rows, columns, 3) in a temporary file. Each is one grey JPEG of its stacked channels."""

    def __init__(self) -> None:
        self._file = SpillFile("the pictures before a mark")
        self._offsets = array("q", [0])

    def add(self, picture: Array) -> None:
        stacked = np.vstack(cv2.split(picture))
        _, data = cv2.imencode(".jpg", stacked, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
        self._offsets.append(self._file.append(data).stop)

    def read(self, index: int) -> Array:
        data = self._file.read(slice(self._offsets[index], self._offsets[index + 1]))
        stacked = np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE))
        return np.dstack(np.split(stacked, 3))

    def close(self) -> None:
        self._file.close()
