"""Finding a sea or land horizon: a straight edge across most of the picture, with only sky above it."""

import numpy as np

from ...core.geometry import Array, as_pairs
from ...core.opencv import cv2
from .lines import MAX_TILT, MaskedPicture, leans_of, lengths_of, slopes_of

SEEDS = 5  # of the longest level segments, from which an edge is followed
REACH = 6  # pixels on each side of a line, in which its edge is sought
SMOOTHING = 7  # pixels along the edge
MIN_STEP = 1.5  # levels a pixel: the gradient of the faintest edge
MAX_DEVIATION = 0.8  # pixels from a straight line; a hillside has more
MIN_SHARE = 0.5  # of the way across the picture
MIN_SKY = 0.05  # of the picture
BUSY_STEP = 8.0  # levels a pixel: a gradient that is rare in a sky
MAX_BUSY_SHARE = 0.06
MIN_STANDING = 60.0  # units: the summed length of what stands against the sky, for its lean to count
MAX_LEAN = np.radians(4)


def find_horizon(picture: MaskedPicture, segments: Array) -> Array:
    """The two ends (1, 2) of the horizon in complex units, or (0, 2) if it does not show.

    `segments` are the picture's, the longest first.
    """
    for seed in segments[np.abs(slopes_of(segments)) < MAX_TILT][:SEEDS]:
        line = _followed(picture, np.sort(seed) / picture.pixel)
        if (
            line is not None
            and _is_under_sky(picture, line)
            and not _is_a_slope(line * picture.pixel, segments)
        ):
            return line[None] * picture.pixel
    return segments[:0]


def _followed(picture: MaskedPicture, line: Array) -> Array | None:
    """The ends of the edge that a line (2,) is part of, if it is long and straight; in centred pixels."""
    half = int(abs(picture.centre))
    along, across = np.arange(-half, half + 1), np.arange(-REACH, REACH + 1)
    for tolerance in (REACH / 2, 2 * MAX_DEVIATION, MAX_DEVIATION):
        direction, height = _direction_and_height(line)
        grey, inside = _sampled(picture, (along + 1j * (height + across[:, None])) * direction)
        darkening = cv2.blur(-np.gradient(grey, axis=0), (SMOOTHING, 1))
        shows = inside[REACH] & (darkening.max(0) > MIN_STEP)
        weights = np.maximum(darkening - darkening.max(0) / 2, 0)[:, shows]
        offsets = across @ weights / weights.sum(0)
        places = (along[shows] + 1j * (height + offsets))[np.abs(offsets) < tolerance] * direction
        if len(places) < SMOOTHING:
            return None
        dx, dy, x, y = cv2.fitLine(
            as_pairs(places).astype(np.float32), cv2.DIST_HUBER, 0.3, 0.01, 0.001
        ).ravel()
        line = np.sort(complex(x, y) + complex(dx, dy) * np.array([-half, half]))
    # A line that cuts a corner is judged by the way across the middle.
    width = _sampled(picture, along[None] * direction)[1].sum()
    return line if len(places) > MIN_SHARE * max(width, half) else None


def _is_under_sky(picture: MaskedPicture, line: Array) -> bool:
    """Whether all that is above a line (2,) in centred pixels is smooth."""
    direction, height = _direction_and_height(line)
    rows, columns = np.nonzero(picture.inside)
    above = ((columns + 1j * rows - picture.centre) / direction).imag < height - REACH / 2
    steps = np.hypot(*np.gradient(picture.grey.astype(np.float32)))[rows[above], columns[above]]
    return bool(above.mean() > MIN_SKY and np.mean(steps > BUSY_STEP) < MAX_BUSY_SHARE)


def _is_a_slope(line: Array, segments: Array) -> bool:
    """Whether the things that stand above a line (2,), such as a few trees, lean one way from it."""
    direction, height = _direction_and_height(line)
    levelled = segments / direction
    standing = levelled[(levelled.mean(1).imag < height) & (np.abs(leans_of(levelled)) < MAX_TILT)]
    lengths = lengths_of(standing)
    return bool(
        lengths.sum() > MIN_STANDING and abs(np.average(leans_of(standing), weights=lengths)) > MAX_LEAN
    )


def _direction_and_height(line: Array) -> tuple[complex, float]:
    """The unit vector along a line (2,), and how far below the centre it passes."""
    direction = (line[1] - line[0]) / abs(line[1] - line[0])
    return direction, (line[0] / direction).imag


def _sampled(picture: MaskedPicture, places: Array) -> tuple[Array, Array]:
    """The picture's grey as floats, and whether it is inside, at centred pixels (rows, columns)."""
    at = as_pairs(places + picture.centre).astype(np.float32)
    grey = cv2.remap(picture.grey, at, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return grey.astype(np.float32), cv2.remap(picture.inside, at, None, cv2.INTER_NEAREST) > 0
