"""The frames that each frame of a hyperlapse may be: those near its even place in time."""

from typing import NamedTuple

import numpy as np

from ...core.geometry import Array

DRIFT = 0.75  # of the speed: how many frames from its place a frame may be taken
MAX_EACH_SIDE = 6  # candidates; the work grows with the cube of their number
UNEVENNESS = 0.4  # of the speed: how much longer or shorter than that a gap may be
TIMING_COST = 2.0  # of a gap that is wrong by the whole speed, in units a picture squared like all the costs


class Candidates(NamedTuple):
    """The c candidates for each of the k output frames of one shot. The middle one is at the even place."""

    frames: Array  # (k, c) rising along both axes, though they may repeat at a shot's ends
    gap_costs: Array  # (k - 1, c, c) of going from each to each of the next; infinite if that is not allowed

    @classmethod
    def around(cls, places: Array, shot: range, clock: Array, speed: float) -> "Candidates":
        """Those within a `shot`, for the places in it and the clock that `even_places` gives."""
        stride = max(round(DRIFT * speed / MAX_EACH_SIDE), 1)
        side = min(round(DRIFT * speed / stride), MAX_EACH_SIDE)
        frames = np.clip(places[:, None] + stride * np.arange(-side, side + 1), shot.start, shot.stop - 1)
        gaps = clock[frames[1:, None]] - clock[frames[:-1, :, None]]
        allowed = (gaps > 0) & (np.abs(gaps - speed) < max(UNEVENNESS * speed, 1) + 0.01)
        allowed[:, side, side] = True  # so that there is always a way through
        return cls(
            frames, np.where(allowed, TIMING_COST * (gaps / speed - 1) ** 2, np.inf).astype(np.float32)
        )


def even_places(intervals: Array, speed: float) -> tuple[Array, Array]:
    """The frame that shows at each multiple of `speed`, and the clock (n,) of all frames.

    `intervals` (n - 1,) and the clock count in usual intervals. No frame is taken twice, so a pause in a
    clip of variable rate is passed over.
    """
    clock = np.append(0, np.cumsum(np.minimum(intervals, speed)))
    moments = speed * np.arange(max(round((clock[-1] + 1) / speed), 1))
    return np.unique(np.searchsorted(clock, moments + 0.5 - 1e-6, "right") - 1), clock
