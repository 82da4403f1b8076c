"""A sensor's angles around some pictures, in a form that is quick to look up again and again."""

import numpy as np

from ...core.geometry import Array
from .record import Record, box_filtered, buzz_of

MARGIN = 0.2  # seconds of the log around the pictures
RATES, OVERSAMPLING = (1000, 4000), 8  # hertz, and in the sensor's own rate


class AngleTable:
    """The sensor's summed angles around some pictures, at even times that are close enough to interpolate."""

    def __init__(self, record: Record, times: Array) -> None:
        """`times` (3, n) are the sensor's, of pictures in order and of their neighbours."""
        self.rate = float(np.clip(OVERSAMPLING / record.interval, *RATES))
        breaks = np.flatnonzero(times[0, 1:] - times[2, :-1] > 2 * MARGIN) + 1
        parts: list[Array] = []
        origins = []
        for run in np.split(times, breaks, 1):
            origins += [run[0, 0] - MARGIN - sum(map(len, parts)) / self.rate] * run.shape[1]
            parts.append(record.angles(np.arange(run[0, 0] - MARGIN, run[2, -1] + MARGIN, 1 / self.rate)))
        self.interval = float(np.median(np.diff(times, axis=0)))  # between pictures
        self.buzz = max(buzz_of(part, self.rate, self.interval) for part in parts)  # in hertz
        self._origins, self._angles = np.array(origins)[:, None], np.concatenate(parts)

    def at(self, times: Array, exposure: float) -> tuple[Array, Array]:
        """The angles and the rates (3, n, points, 3) at `times` near those pictures', under an exposure."""
        angles = box_filtered(self._angles, np.hypot(exposure * self.rate, 1))
        places = ((times - self._origins) * self.rate).clip(0, len(angles) - 2)
        whole = places.astype(int)
        before = angles.take(whole, 0)
        changes = angles.take(whole + 1, 0) - before
        return before + changes * (places - whole)[..., None], changes * self.rate
