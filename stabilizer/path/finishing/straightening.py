"""The `straighten` setting: a rectilinear view in place of the lens's own, in the same warp."""

from dataclasses import replace

import numpy as np

from ...core.geometry import as_pairs, polygon_areas
from ..data import PlanData


def straightened(plan: PlanData) -> PlanData:
    """The plan with straight lines straight, if its lens is known. It shows no more than it did."""
    planned = plan.corrections
    if planned.lens is None:
        return plan
    straight = replace(planned, lens=planned.lens.straightened(planned.crop, plan.zooms))
    views = [each.to_source(np.zeros(1, int), planned.crop.polygon)[0] for each in (planned, straight)]
    before, after = polygon_areas(as_pairs(np.array(views)))
    return replace(plan, corrections=straight, straight_share=float(after / before))
