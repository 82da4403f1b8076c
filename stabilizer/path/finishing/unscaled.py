"""A crop with no rescaling: a smaller frame in place of a zoom."""

from dataclasses import replace

import numpy as np

from ..data import PlanData


def without_rescaling(plan: PlanData) -> PlanData:
    """The plan with a view that fits inside that of its most zoomed picture, and a scale of 1 throughout."""
    corrections, geometry = plan.corrections, plan.motion.geometry
    scales = np.abs(corrections.a)
    pixel = geometry.extent / (np.abs(geometry.orientation) @ geometry.size)
    # Half of each side is a whole number of pixels, so the sides are even, as encoders want them.
    view = np.maximum(np.floor(corrections.crop.view * scales.min() / pixel + 1e-6), 1) * pixel
    crop = replace(corrections.crop, view=view, reframes=True)
    lens = corrections.lens
    lens = lens and replace(lens, axes=crop.centre + (lens.axes - crop.centre) * scales)
    corrections = replace(corrections, a=corrections.a / scales, crop=crop, lens=lens)
    return replace(plan, corrections=corrections, zooms=np.ones(len(plan)), shake_zoom=1.0, level_zoom=1.0)
