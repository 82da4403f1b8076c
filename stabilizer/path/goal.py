"""What the settings ask of the planner."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..core.geometry import Array
from ..settings.schema import SMOOTHNESS, Settings, border_is_free
from ..settings.values import AUTO


@dataclass(frozen=True)
class SmoothingGoal:
    """How smooth the path should be, and how much of each kind of shake to remove."""

    smoothness: float  # seconds; quicker movement is shake
    automatic: bool  # choose the zoom by its price, and then smooth as far as there is room
    locked: bool  # hold still, as on a tripod
    strength: float  # from 0 to 1, overall
    axis_strengths: Array  # (4,) from 0 to 1, for pan, tilt, roll and scale; `strength` is included
    mesh_strength: float  # from 0 to 1; `strength` is included
    uses_mesh: bool  # whether mesh residuals count at all

    @classmethod
    def of(cls, settings: Settings) -> Self:
        locked = settings.mode == "lock"
        smoothness = SMOOTHNESS.usual if settings.smoothness == AUTO else settings.smoothness
        # A lock has no smoothness to choose. With a border there is no crop to stop more smoothing.
        automatic = settings.smoothness == AUTO and not locked and not border_is_free(settings)
        strength = settings.strength / 100 if smoothness or locked else 0.0
        percents = [
            settings.pan_strength,
            settings.tilt_strength,
            settings.roll_strength,
            settings.zoom_strength,
        ]
        if settings.model == "translation":
            percents[2:] = 0, 0
        uses_mesh = settings.model == "mesh" and not settings.hold  # the residuals are the background's
        mesh_strength = strength * settings.mesh_strength / 100 if uses_mesh else 0.0
        axis_strengths = strength * np.array(percents) / 100
        return cls(smoothness, automatic, locked, strength, axis_strengths, mesh_strength, uses_mesh)

    def without_correction(self) -> Self:
        return replace(self, strength=0.0, axis_strengths=np.zeros(4), mesh_strength=0.0)
