"""Deciding whether a clip is already steady, so that a stream copy loses less than a render."""

import numpy as np

from ..path.data import PlanData
from ..rendering.config import RenderConfig
from ..settings.schema import Settings

NEGLIGIBLE = 0.25  # pixels; resampling would blur more than so small a correction steadies
BLOCK = 64  # meshes that are worked out at once
# The settings that ask for a change even in a clip that is steady. The rest only say how to steady it.
_CHANGING = (
    "size", "aspect", "rescale", "pre", "post", "compare", "debug_view", "speed", "purpose",
    "codec", "crf", "preset", "bitrate", "prores_profile", "dnxhr_profile", "audio", "metadata",
)  # fmt: skip


def changes_nothing(plan: PlanData, config: RenderConfig) -> bool:
    """Whether no setting asks for a change, and no point of any picture would move visibly."""
    default = Settings()
    if any(getattr(plan.settings, name) != getattr(default, name) for name in _CHANGING):
        return False
    placement = config.placement
    for first in range(0, len(plan), BLOCK):
        offsets = placement.offsets(plan.meshes(np.arange(first, min(first + BLOCK, len(plan)))))
        if np.abs(offsets + placement.source_rect[:2]).max() >= NEGLIGIBLE:
            return False
    return True
