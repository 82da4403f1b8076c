"""Whether a fitted calibration is to be trusted."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...core.geometry import Array
from ..gyro.calibration import Calibration
from ..lens.model import RECTILINEAR
from .adjustment import FOCAL, PAN_SWAY, PROJECTION, ROLL, SHIFT, TILT_SWAY, GyroFit
from .agreement import Agreement
from .bias import bias_of
from .sampling import Sample, limiting, shake_of

MIN_SCORE = 0.7
MIN_LEAD = 40.0  # of a match over its rivals: any log of the same walker or engine has many of them
SURE_SCORE = 0.995  # a match so close serves, even if it is at another turn of something periodic
MIN_SHARE, MIN_WINDOWS = 1 / 3, 1.5  # so many pictures are judged without those that show something else
SMOOTHING = 0.01  # seconds; what is quicker than that at a high frame rate is mostly tracking noise
GAIN_TOLERANCE, SWAY_TOLERANCE = 0.2, 1.5  # the second in radians a second
MAX_FLATNESS = 0.5  # the share of a lens's perspective that the picture may lack
MIN_PERSPECTIVE = 0.2  # the square of a projection that is plainly more than none
MIN_PROJECTION = -0.55  # a little beyond an equisolid fisheye's
FOLLOWING_SHARE, FOLLOWED_SHARE = 0.1, 0.8  # of a picture's tracks, and of the pictures
MAX_ADDED = 1.2  # the power of the shake once a record is taken out, over that before
FOLLOWING_ERROR, FOLLOWING_SLACK = 0.5, 0.2  # in units, and of the move

POOR = "it does not match the picture"
CHANCE = "its match with the picture may be chance"
PARTIAL = "the picture shows only part of its shake"


def judged(fit: GyroFit, interval: float, lead: float) -> Calibration:
    """The fitted calibration with its bias, its score and any objection.

    `interval` is the pictures', and `lead` is that of the `Match` that the fit began with.
    """
    calibration = replace(fit.calibration, shows_lens=_shows_lens(fit), stated=fit.stated)
    sample, moves = fit.whole, fit.predicted_moves(fit.whole)
    agreement, usable = Agreement.of(sample, moves, interval), sample.tracked[:, 0]
    kept = usable & ~agreement.contradicted() & ~agreement.drowned()
    if kept.sum() < max(MIN_SHARE * usable.sum(), MIN_WINDOWS * agreement.window):
        kept = usable
    shakes = np.array(agreement.best()) * kept[:, None]
    score = _correlation(gaussian_filter1d(shakes, SMOOTHING / interval, 1), kept)

    if fit.stated:
        # Nothing was searched, so chance is no danger. And such a picture may have no shake to correlate.
        followed = _followed_score(sample, moves)
        if (
            followed is None
            or np.square(shakes[0] - shakes[1]).sum() > MAX_ADDED * np.square(shakes[0]).sum()
        ):
            return replace(calibration, score=score, objection=POOR)
        return replace(calibration, score=max(score, followed))
    if score < MIN_SCORE:
        objection = POOR
    elif lead < MIN_LEAD and score < SURE_SCORE:
        objection = CHANCE
    else:
        # No lens may be short enough to make up for it.
        is_weaker = (shakes[0] * shakes[1]).sum() < (1 - GAIN_TOLERANCE) * np.square(shakes[1]).sum()
        objection = PARTIAL if is_weaker or _is_partial(fit) else ""
    bias = bias_of(fit.sample, fit.predicted_moves(fit.sample), fit.closeness, calibration.lens)
    return replace(
        calibration, bias=np.linalg.solve(calibration.axes, bias), score=score, objection=objection
    )


def _correlation(shakes: Array, known: Array) -> float:
    """That of the shown and the predicted shake (2, n, 3), in which a few jolts do not count for all."""
    products = np.einsum("inc,jnc,n->ij", shakes, shakes, limiting(np.square(shakes).sum((0, 2)), known))
    return float(products[0, 1] / np.sqrt(products[0, 0] * products[1, 1] + 1e-18))


def _shows_lens(fit: GyroFit) -> bool:
    """Whether the lens is a profile, or the picture has its perspective and is not just shifted."""
    if fit.profile or fit.stated:
        return fit.profile is not None
    return bool(
        fit.estimate(SHIFT).change < MAX_FLATNESS and fit.calibration.lens.projection > MIN_PROJECTION
    )


def _is_partial(fit: GyroFit) -> bool:
    """Whether a stabilizer passes for a shorter lens: by the roll, the perspective, its lag or a profile."""
    roll, shift, focal, projection = map(fit.estimate, (ROLL, SHIFT, FOCAL, PROJECTION))
    # A walker's bobbing can feign a lag about one axis.
    sways = fit.estimate(PAN_SWAY), fit.estimate(TILT_SWAY)
    # A picture with no perspective at all was shifted as a whole, as a scan or a drawing is.
    has_perspective = RECTILINEAR + projection.change > max(2 * projection.error, MIN_PERSPECTIVE)
    # No lens is quite like that, and the roll takes up some of the difference.
    is_flat = not has_perspective and shift.exceeds(MAX_FLATNESS)
    return (
        (roll.exceeds(GAIN_TOLERANCE * (1 + is_flat)) and (roll.change > 0 or fit.rolls()))
        or (has_perspective and shift.change > 0 and shift.exceeds(GAIN_TOLERANCE))
        or (min(sway.change for sway in sways) > SWAY_TOLERANCE and any(sway.exceeds(0) for sway in sways))
        or (fit.profile is not None and focal.change < 0 and focal.exceeds(GAIN_TOLERANCE))
    )


def _followed_score(sample: Sample, predicted: Array) -> float | None:
    """The correlation of speeds in the tracks that move as `predicted`, or None if there often are none."""
    moves = sample.positions[::2] - sample.positions[1]
    following = (np.abs(moves - predicted) < FOLLOWING_ERROR + FOLLOWING_SLACK * np.abs(predicted)).all(0)
    followed = sample.tracked[:, 0] & (following.mean(1) > FOLLOWING_SHARE)
    if followed.sum() < FOLLOWED_SHARE * sample.tracked[:, 0].sum():
        return None
    speeds = np.array(
        [shake_of(sample.positions[1], on - back, following) for back, on in (moves, predicted)]
    )
    speeds = speeds[:, followed] - speeds[:, followed].mean(1, keepdims=True)
    return _correlation(speeds, np.ones(followed.sum(), bool))
