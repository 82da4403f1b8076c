"""First guesses of a calibration, from a match. Under a buzz, descent alone would end in the wrong wave."""

import numpy as np

from ...core.geometry import Array
from ..gyro.calibration import SQUARE_AXES, Calibration
from ..lens.model import Lens
from .record import Record, box_filtered, buzz_of
from .sampling import RADIUS, Sample, robust_weights
from .search import Match

PICTURES = 64  # over more, an unknown drift would blur a buzz
STRIPS = 24
REACH = 0.012  # seconds by which a match may be off
LONGEST_READOUT = 0.04  # seconds
RATE = 2000  # hertz
STEPS_IN_PERIOD, COARSEST_STEP = 10, 0.003  # of the quickest shake, and in seconds
# In periods of a buzz, which keeps all, 64%, 30%, 0 and -22% of its size.
EXPOSURES = np.array([0, 0.5, 0.75, 1, 1.4])
EXPOSURE_COST = 0.02  # of the explained shake, since under a buzz alone all exposures explain as much
RIVAL_SHARE = 0.85  # of the highest peak
FOCAL_RANGE = 100.0, 50_000.0  # units
USUAL_FOCAL = 500.0
HABIT = 2e-4  # of the shake's power: what speaks for axes that are right-handed and square to the camera


def starts(record: Record, sample: Sample, match: Match, extent: Array) -> list[Calibration]:
    """The likeliest calibrations near a `match` of this `sample`, with no drift.

    Each thin strip of the picture is correlated with the sensor at many lags. An offset and a readout are
    then a line through that table, which a Radon transform finds.
    """
    rows = np.flatnonzero(sample.tracked[:, match.group])
    sample = sample.where(rows[max(len(rows) - PICTURES, 0) // 2 :][:PICTURES])
    times, interval = sample.times + match.offset, float(np.median(sample.times[2] - sample.times[1]))
    margin = REACH + LONGEST_READOUT + interval
    grid = np.arange(times.min() - margin, times.max() + margin, 1 / RATE)
    angles = record.angles(grid)
    buzz = 0.0 if record.of_picture else buzz_of(angles, RATE, interval)
    step = min(COARSEST_STEP, 1 / (STEPS_IN_PERIOD * buzz + 1))
    shifts = np.arange(-round(REACH / step), round(REACH / step) + 1)
    widest = 0 if record.of_picture else int(LONGEST_READOUT / 2 / step)
    slopes, lags = np.arange(-widest, widest + 1), np.arange(shifts[0] - widest, shifts[-1] + widest + 1)
    lines = np.rint(slopes[:, None] * (2 * np.arange(STRIPS) + 1 - STRIPS) / STRIPS).astype(int)
    lines = (shifts[:, None, None] + lines - lags[0]) * STRIPS + np.arange(STRIPS)
    sound = record.covers(times[0] - REACH, times[2] + REACH)
    strips, counts, norm = _strip_sums(sample, sample.members(match.group) & sound[:, None], extent)

    options = []
    for exposure in EXPOSURES[buzz * interval >= EXPOSURES] / max(buzz, 1):
        smoothed, when = box_filtered(angles, exposure * RATE), times[..., None] + step * lags
        shake = sample.shake(np.stack([np.interp(when, grid, each) for each in smoothed.T], -1))
        covariance = np.einsum("nli,nlj->ij", shake * counts[:, None, None], shake) / len(lags)
        covariance += (1e-3 * np.trace(covariance) + 1e-30) * np.eye(3)
        table = np.tensordot(strips, shake, (1, 0)).transpose(0, 3, 1, 2, 4).reshape(2, -1, 3, 3)
        sums = np.array([each.take(lines, 0).sum(2) for each in table])
        explained = (sums @ np.linalg.inv(covariance) * sums).sum((3, 4)).max(1)
        along, slope = np.unravel_index(explained.argmax(), explained.shape)
        merit = explained.max() * (1 - EXPOSURE_COST * (exposure > 0))
        options.append((merit, exposure, along, slopes[slope], sums[along, :, slope], covariance))
    _, exposure, along, slope, products, covariance = max(options, key=lambda option: option[0])

    # Free axes take up any phase of a buzz. Those that also suit the slower shake of the match do not.
    alone = products / (norm * np.sqrt(np.trace(covariance)))
    together = alone + match.products
    # Under a buzz with no slower shake, the match is chance.
    picks = [together, alone] if buzz else [together]
    guesses = []
    for evidence in picks:
        peak = _peak(evidence)
        axes, focal = _axes_and_focal(evidence[peak], products[peak], covariance)
        guesses.append(
            Calibration(
                offset=match.offset + step * shifts[peak],
                drift=0.0,
                axes=axes,
                bias=np.zeros(3),
                lens=Lens(focal),
                readout=float(2 * step * abs(slope)),
                row_direction=(1, 1j)[along] * (-1 if slope < 0 else 1),
                exposure=exposure,
                score=0.0,
            )
        )
    return guesses


def _peak(products: Array) -> int:
    """The shift nearest the middle at which some rotation explains `products` (shifts, 3, 3) about best."""
    merits = np.linalg.svd(products, compute_uv=False).sum(1)
    rim = np.pad(merits, 1)
    peaks = np.flatnonzero((merits >= np.maximum(rim[2:], rim[:-2])) & (merits >= RIVAL_SHARE * merits.max()))
    return int(peaks[np.abs(peaks - len(merits) // 2).argmin()])


def _strip_sums(sample: Sample, members: Array, extent: Array) -> tuple[Array, Array, float]:
    """The tracks' summed shake (2, n, STRIPS, 3) in columns and in rows, their weight (n,), and its norm."""
    points, accelerations = sample.positions[1], sample.accelerations()
    weights = robust_weights(accelerations, members.astype(float))
    arms = points - (points * weights).sum() / (weights.sum() + 1e-9)
    spread = (np.abs(arms) ** 2 * weights).sum() / (weights.sum() + 1e-9) + RADIUS
    rolls = -(arms.conj() * accelerations).imag * RADIUS / spread
    shakes = np.stack([accelerations.imag, -accelerations.real, rolls], -1) * weights[..., None]
    places = np.stack([points.real / extent[0], points.imag / extent[1]])
    strips = ((places + 0.5) * STRIPS).clip(0, STRIPS - 1).astype(int)
    sums = (strips[:, :, None] == np.arange(STRIPS)[:, None]) @ shakes
    return sums, weights.sum(1), np.sqrt((np.abs(accelerations) ** 2 * weights).sum()) + 1e-9


def _axes_and_focal(evidence: Array, products: Array, covariance: Array) -> tuple[Array, float]:
    """By orthogonal Procrustes. The axes also hold a factor, if the log is in degrees."""
    habit = HABIT * np.linalg.norm(evidence) + 1e-12
    square = SQUARE_AXES[((SQUARE_AXES * evidence).sum((1, 2)) + habit * np.linalg.det(SQUARE_AXES)).argmax()]
    focal = USUAL_FOCAL
    for _ in range(2):
        left, _, right = np.linalg.svd(evidence * [[1], [1], [focal / RADIUS]] + 3 * habit * square)
        axes = left @ right
        shown, sensed = (axes * products).sum(1), (axes @ covariance * axes).sum(1)
        scale = np.radians(1) if shown.sum() < FOCAL_RANGE[0] / 2 * sensed.sum() else 1
        focal = float(np.clip(shown[:2].sum() / sensed[:2].sum() / scale, *FOCAL_RANGE))
    return axes * scale, focal
