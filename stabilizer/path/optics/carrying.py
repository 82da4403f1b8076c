"""Carrying the path by the gyro where the picture says too little: it is dark, blurred or covered."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import binary_opening

from ...core.geometry import Array
from ...core.timing import runs_where
from ...motion.data import CameraFit
from ...motion.gyro.prediction import Prediction
from ..gaps import filled_steps

CONFIDENCE = 0.5  # of a step that is the gyro's, which misses the camera's travel
WEAK = 0.15  # a confidence under which the gyro is the better, if most steps have more
GLIMPSE_SECONDS = 0.25  # a scene that is seen for less between two gaps is left to the gyro
CHECK_SECONDS = 0.6  # on each side of a cut
MAX_DISAGREEMENT = 0.6  # of the gyro's shake, for the picture to show the same


def with_gyro_steps(fit: CameraFit, interval: float) -> CameraFit:
    """The fit with its gyro's steps where the scene is not seen, if it has one. `interval` is in seconds.

    What the picture adds to the gyro, which is travel and drift, is interpolated through each gap.
    """
    prediction = fit.guide.prediction
    if prediction is None or not prediction.known.any() or fit.carried is not None:
        return fit
    seen = fit.tracked & ~fit.hidden
    seen = _if_most(seen & (fit.confidence >= WEAK), seen)
    # Noise in the dark passes for a picture now and then.
    lasting = binary_opening(seen, np.ones(round(GLIMPSE_SECONDS / interval) | 1, bool))
    seen = _if_most(lasting, seen)
    if fit.marked:  # the user's layer may be small, and need not move as the gyro does
        seen = seen | (fit.tracked & fit.marked.followed[:-1])
    fit = _without_false_cuts(fit, prediction, seen, max(round(CHECK_SECONDS / interval), 4))
    within = prediction.known & fit.within_shots

    added = np.where(seen[:, None], fit.steps - prediction.steps, 0)
    for run in runs_where(within):
        added[run] = filled_steps(added[run], np.ones(len(added[run])), seen[run], 1 / interval)
    carried = within & ~seen
    beside = np.append(carried, False) | np.append(False, carried)
    return replace(
        fit,
        steps=np.where(carried[:, None], prediction.steps + added, fit.steps),
        confidence=np.where(carried, np.float32(CONFIDENCE), fit.confidence),
        rigid_residuals=fit.rigid_residuals * ~beside[:, None],
        sureness=np.where(carried, 1, fit.sureness),
        hidden=fit.hidden & ~carried,
        carried=carried,
    )


def _if_most(sound: Array, seen: Array) -> Array:
    """The `sound` steps, unless they are too few of those that are `seen`."""
    return sound if sound.sum() > seen.sum() / 2 else seen


def _without_false_cuts(fit: CameraFit, prediction: Prediction, seen: Array, span: int) -> CameraFit:
    """Drop each cut at which the picture follows the gyro on both sides: it is a jolt, or a covered lens."""

    def follows(steps: slice) -> bool:
        both = (seen & prediction.known)[steps]
        own, predicted = (
            np.diff(each[steps, 1])[both[:-1] & both[1:]] for each in (fit.steps, prediction.steps)
        )
        enough = len(own) >= span // 2
        return bool(
            enough and np.median(np.abs(own - predicted)) < MAX_DISAGREEMENT * np.median(np.abs(predicted))
        )

    spans = {cut: (cut - 1, cut) for cut in fit.cuts.tolist()}
    spans |= {cut: (first, last) for first, cut, last in fit.transitions}
    false = [
        cut
        for cut, (first, last) in spans.items()
        if follows(slice(max(first - span, 0), first)) and follows(slice(last, last + span))
    ]
    transitions = tuple(each for each in fit.transitions if each.cut not in false)
    return replace(fit, cuts=fit.cuts[~np.isin(fit.cuts, false)], transitions=transitions)
