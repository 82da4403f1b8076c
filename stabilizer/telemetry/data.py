"""What a camera's sensors recorded, on their own clock and axes."""

from dataclasses import dataclass
from typing import NamedTuple

from ..core.geometry import Array

GYRO_NAME = "the camera's gyro"  # in any format
STANDARD_GRAVITY = 9.80665  # metres a second squared


class Payloads(NamedTuple):
    """The n samples of a container's data track. Times are in seconds from the clip's first frame."""

    data: bytes  # all of them, end to end
    sizes: Array  # (n,) int64
    times: Array  # (n,)
    durations: Array  # (n,)
    shown: Array  # (n, 2): the times between which an edit list plays each; infinite where it cuts nothing


class Samples(NamedTuple):
    """The readings of a sensor with three axes. They may be uneven in time, and have gaps."""

    times: Array  # (k,) float64 seconds, strictly rising
    values: Array  # (k, 3) float32, all finite


@dataclass(frozen=True, eq=False)
class Telemetry:
    """One record of a camera's turning. A file may hold several."""

    name: str  # what a report calls it, such as "clip.gcsv" or "the camera's gyro"
    rates: Samples  # radians a second
    # On the same axes, in g: an accelerometer's readings, or the camera's own estimate of gravity alone.
    # At rest they point up.
    accelerations: Samples | None = None
    on_clip_clock: bool = False  # whether its times count from the clip's first frame
    # Whether it describes the picture as stabilized in the camera, and not the body. Each sample is then the
    # mean rate of one step between frames, at the middle of that step, and says nothing of single rows.
    of_picture: bool = False
    notes: tuple[str, ...] = ()  # each names damage that was passed over
