"""What a viewer needs to let a person work in the picture: the roll for a line, the crop's place, masks."""

from pathlib import Path

import numpy as np

from ..api.planning import Plan, plan_data
from ..core.geometry import LONG_SIDE, Array, as_complex
from ..core.timing import index_at
from ..motion.fit.masks import Mask
from .plan_summary import value_at


def roll_to_level(plan: Plan, time: float, line: Array, *, in_output: bool) -> float:
    """The setting `roll` under which a line is level or upright in the output's frame at `time`.

    The `line` (2, 2) is two points in fractions of the source, or of this plan's output.
    """
    data = plan_data(plan)
    ends = line if in_output else data.to_output(line, index_at(data.times, time))
    tilt = np.angle(as_complex((ends[1] - ends[0]) * data.corrections.output_frame[0]), deg=True)
    return off_square(value_at(data.settings, "roll", time) - float(tilt))


def off_square(degrees: float) -> float:
    """How far an angle is from the nearest that is level or upright: from -45 to 45."""
    return (degrees + 45) % 90 - 45


def output_matrix(plan: Plan, time: float) -> Array:
    """`Plan.matrix` for the frame at a time, in seconds from the clip's first frame."""
    data = plan_data(plan)
    return data.matrix(index_at(data.times, time))


def active_size(plan: Plan) -> Array:
    """The width and height (2,) that positions count in: those inside any letterbox, in fractions."""
    top_left, bottom_right = np.reshape(plan_data(plan).motion.active_area, (2, 2))
    return np.asarray(bottom_right - top_left)


def read_mask(path: Path) -> Array:
    """What a mask image marks, as booleans (rows, columns) that are to be stretched over the picture."""
    return Mask((path,), np.array([LONG_SIDE, LONG_SIDE])).bitmap
