"""The cuts that the user adds and removes."""

from dataclasses import replace

import numpy as np

from ..settings.schema import Settings
from .cuts import nearest_cut
from .data import CameraFit, MotionData


def with_edited_cuts(fit: CameraFit, motion: MotionData, settings: Settings) -> CameraFit:
    """The fit with the cuts that the settings add and remove. One that is added replaces its transition."""
    if not (settings.add_cut or settings.remove_cut):
        return fit
    edges = motion.frame_edges
    frames = {int(np.abs(edges - time).argmin()) for time in settings.add_cut} - {0, len(edges) - 1}
    added = {frame * motion.pictures_per_frame for frame in frames}
    removed = {nearest_cut(fit.cuts, motion.times, time) for time in settings.remove_cut}
    removed |= {cut for first, cut, last in fit.transitions if any(first <= each <= last for each in added)}
    cuts = np.array(sorted(added.union(each for each in fit.cuts.tolist() if each not in removed)), int)
    return replace(
        fit, cuts=cuts, transitions=tuple(each for each in fit.transitions if each.cut not in removed)
    )


def unmatched_removals(fit: CameraFit, motion: MotionData, settings: Settings) -> tuple[float, ...]:
    """The times in `settings.remove_cut` that are near none of the fit's cuts."""
    return tuple(time for time in settings.remove_cut if nearest_cut(fit.cuts, motion.times, time) is None)
