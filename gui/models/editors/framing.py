"""Placing the current clip's crop, and levelling its horizon."""

import numpy as np

from stabilizer import Settings
from stabilizer.core.geometry import Array
from stabilizer.filters import parse
from stabilizer.filters.base import spec_of
from stabilizer.preview import POSITIONS, PreviewFrame, active_size, off_square, roll_to_level, value_at
from stabilizer.settings.purposes import is_reframed

from ..preview.pipeline import PreviewPipeline
from .keyframes import KeyframeEditor

MIDDLE = 0.5


class FramingEditor:
    """Turns what is done in the picture into the position and the roll, at the playhead.

    A position is an array of the POSITIONS. Moves and points are in fractions of the picture.
    """

    def __init__(self, preview: PreviewPipeline, keyframes: KeyframeEditor) -> None:
        self._preview = preview
        self._keyframes = keyframes

    @property
    def travel(self) -> Array:
        """How far the position can go from the middle: (2,)."""
        travel = self._preview.plan_summary.travel if self._preview.plan_summary else {}
        return np.array([travel.get(name, 0.0) for name in POSITIONS])

    @property
    def position(self) -> Array:
        return self._within_travel(np.array([self._keyframes.value(name) for name in POSITIONS]))

    @property
    def result_is_reshaped(self) -> bool:
        """Whether a filter turns or pads the result, so that places in it are no longer the plan's."""
        return any(spec_of(each).reshapes for each in parse(self._keyframes.value("post")))

    @property
    def has_no_room(self) -> bool:
        """Whether the plan shows that the crop cannot move."""
        return self._preview.plan_summary is not None and not self.travel.any()

    @property
    def why_fixed(self) -> str:
        """Why the crop cannot be moved at the playhead. Empty if it can."""
        frame = self._preview.frame
        if not (self._preview.clip and is_reframed(self._preview.clip.settings)):
            return "No room to move: choose another aspect first, such as 9:16"
        if not self._preview.plan_summary:
            return "The crop can be moved once this frame is analysed"
        if self.has_no_room:
            return "No room to move: the result has the shape of the original"
        return "The crop follows its subject here" if frame and "follow" in frame.subjects else ""

    def describe_position(self) -> str:
        """Where the crop is, such as "40% from the left"."""
        axis = int(np.argmax(self.travel))
        place, near, far = self.position[axis], *(("left", "right"), ("top", "bottom"))[axis]
        if abs(place - MIDDLE) > self.travel[axis] - 1e-4:
            return f"At the {near if place < MIDDLE else far} edge"
        return "In the middle" if place == MIDDLE else f"{place:.0%} from the {near}"

    def place(self, start: Array, move: Array, snap: Array | float = 0) -> None:
        """Put the crop a `move` (2,) away from the position `start`, or in the middle if within `snap`."""
        if not (summary := self._preview.plan_summary):
            return
        wanted = start + move / active_size(summary.plan)
        # Where there is little room, the edges must not snap too.
        snaps = np.abs(wanted - MIDDLE) < np.minimum(snap, self.travel / 2)
        position = self._within_travel(np.where(snaps, MIDDLE, wanted)).round(4)
        changes = zip(POSITIONS, position.tolist(), self.position.round(4).tolist(), strict=True)
        if values := {name: new for name, new, old in changes if new != old}:
            self._keyframes.change(values, "position")

    def pending_move(self, frame: PreviewFrame) -> Array:
        """How far the crop has been moved since a frame's plan was made: (2,)."""
        plan, clip = frame.request.plan, self._preview.clip
        if not (plan and clip and self.travel.any()) or "follow" in frame.subjects:
            return np.zeros(2)

        def position(settings: Settings) -> Array:
            return self._within_travel(np.array([value_at(settings, name, frame.time) for name in POSITIONS]))

        return np.asarray((position(clip.settings) - position(plan.settings)) * active_size(plan))

    def level(self, frame: PreviewFrame, line: Array, *, in_result: bool) -> None:
        """Set the roll so that a `line` (2, 2) of a frame's original or result is level, or upright."""
        if plan := frame.request.plan:
            roll = roll_to_level(plan, frame.time, line, in_output=in_result)
            self._keyframes.change_in_shot("roll", round(roll, 2))

    def turn(self, degrees: float) -> None:
        """Turn the result clockwise."""
        roll = self._keyframes.value("roll") + degrees
        if abs(off_square(roll) - roll) < 1:  # or it has passed its limit
            self._keyframes.change_in_shot("roll", round(roll, 2), "roll")

    def _within_travel(self, position: Array) -> Array:
        return np.asarray(np.clip(position, MIDDLE - self.travel, MIDDLE + self.travel))
