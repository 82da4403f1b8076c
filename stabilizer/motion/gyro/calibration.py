"""How a sensor's clock and axes relate to a clip's."""

from dataclasses import dataclass
from itertools import permutations, product
from typing import Any, Self

import numpy as np

from ...core.geometry import Array
from ..lens.model import Lens

# Each order and sign of three axes: (48, 3, 3), with the identity first.
SQUARE_AXES = np.array(
    [
        np.eye(3)[list(order)] * signs
        for order in permutations(range(3))
        for signs in product((1, -1), repeat=3)
    ]
)


@dataclass(frozen=True, eq=False)
class Calibration:
    """What comparing a sensor with the tracks found.

    The camera's axes are those of the upright picture: x is right, y is down and z is forward. A picture's
    time is that of its middle row, in the middle of its exposure.
    """

    offset: float  # the sensor's time at the clip's first frame, in seconds
    drift: float  # the seconds that the sensor's clock gains in each of the clip's
    axes: Array  # (3, 3): the camera's rates are axes @ (the sensor's - bias)
    bias: Array  # (3,) in radians a second
    lens: Lens
    readout: float  # seconds from the first row to the last; 0 if the sensor says nothing of single rows
    row_direction: complex  # in which the rows follow one another, in the upright picture
    exposure: float  # seconds over which a row averages the camera's motion
    score: float  # the correlation between the sensor's shake and the picture's, up to 1
    # Whether the picture bends as `lens` says. If not, it tells only the focal length.
    shows_lens: bool = True
    stated: bool = False  # a camera's record of its own picture, taken as it is. Its lens may be a mere guess
    objection: str = ""  # why the sensor is not to be trusted, however high its score; never stored

    def sensor_times(self, times: Array) -> Array:
        """The sensor's times for `times` in seconds from the clip's first frame."""
        return self.offset + (1 + self.drift) * times

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """The inverse of `as_json`. Raises ValueError, TypeError or KeyError if it is malformed."""
        numbers = {name: float(stored[name]) for name in ("offset", "drift", "readout", "exposure", "score")}
        axes, bias = np.array(stored["axes"], float).reshape(3, 3), np.array(stored["bias"], float).reshape(3)
        direction = complex(*stored["row_direction"])
        is_bounded = (np.abs([*numbers.values(), *axes.ravel(), *bias]) < 1e12).all()
        if not (is_bounded and direction in (1, -1, 1j, -1j) and abs(numbers["readout"]) < 1):
            raise ValueError("the calibration is impossible")
        flags = {name: bool(stored[name]) for name in ("shows_lens", "stated")}
        found: dict[str, Any] = {"lens": Lens.from_json(stored["lens"]), **numbers, **flags}
        return cls(axes=axes, bias=bias, row_direction=direction, **found)

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "objection"} | {
            "axes": self.axes.tolist(),
            "bias": self.bias.tolist(),
            "lens": self.lens.as_json(),
            "row_direction": (self.row_direction.real, self.row_direction.imag),
        }
