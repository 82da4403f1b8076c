"""Knowing a clip by its timestamps, its aspect and a few thumbnails, so that a proxy passes for it."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..core.frame import Frame
from ..core.geometry import Array, Geometry

THUMBNAIL = 48  # pixels a side, whatever the aspect
LEAST_SAMPLES = 10 * THUMBNAIL  # along a side, if there are more to choose from
ASPECT_TOLERANCE = 0.02  # proxies round their sides to even numbers
PROXY_TIME_TOLERANCE = 0.1  # seconds; containers round timestamps, and transcoders mend untidy ones
MOST_DIFFERENCE = 0.1
MOST_RETOUCHED_DIFFERENCE = 0.5  # a caller may have graded, sharpened or titled its frames
NOISE = 2.0  # levels of detail that count as blank
LEAST_DETAIL = 0.5  # levels; less is only rounding


def has_thumbnail(index: int) -> bool:
    """Close together at first, so that a wrong clip shows early."""
    return index in (1, 4, 16, 64) or index % 128 == 0


def thumbnail(frame: Frame, geometry: Geometry) -> Array:
    sampled = frame.brightness(*(max(side // LEAST_SAMPLES, 1) for side in frame.size))
    grey = cv2.resize(sampled, (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA)
    return geometry.upright(np.clip(np.nan_to_num(grey) * 255, 0, 255).round().astype(np.uint8))


def difference(first: Array, second: Array) -> float:
    """0 for the same detail and about 1 for unrelated detail, whatever the brightness and contrast."""
    a, b = _detail(first), _detail(second)
    energy_a, energy_b = np.mean(a * a), np.mean(b * b)
    strongest = max(energy_a, energy_b)
    likeness = np.mean(a * b) / np.sqrt(energy_a * energy_b + 1e-6)
    return float((1 - likeness) * strongest / (strongest + NOISE**2))


def _detail(picture: Array) -> Array:
    detail: Array = picture - cv2.GaussianBlur(picture.astype(np.float32), (0, 0), 1.0)
    return detail


@dataclass(frozen=True)
class ClipSignature:
    """Each check returns how the other clip differs, or None if it does not."""

    geometry: Geometry
    origin: float  # the timestamp of the clip's first frame
    times: Array  # in seconds from that frame
    thumbnails: dict[int, Array]
    to_the_end: bool = True  # False if analysis was told to stop early
    fields: bool = False  # whether the pictures are fields, two to a frame
    until: float | None = None  # when the last picture ends, on the clock of `times`

    def check_shape(self, other: Geometry) -> str | None:
        ours, theirs = (np.divide(*each.shown_size) for each in (self.geometry, other))
        if abs(theirs / ours - 1) > ASPECT_TOLERANCE:
            return f"its aspect is {theirs:.2f}, not {ours:.2f}"
        return None

    def check_picture(self, index: int, time: float, frame: Frame | None, geometry: Geometry) -> str | None:
        """With no frame, by its time alone."""
        if index >= len(self.times):
            return f"it has more than {len(self.times)} frames"
        if abs(time - self.times[index]) > PROXY_TIME_TOLERANCE:
            return f"frame {index} comes at {time:.2f} s, not {self.times[index]:.2f} s"
        known = self.thumbnails.get(index)
        if frame and known is not None and difference(known, thumbnail(frame, geometry)) > MOST_DIFFERENCE:
            return f"frame {index} shows another picture"
        return None

    def check_retouched(self, index: int, frame: Frame, geometry: Geometry) -> str | None:
        """For a caller's own frame. One with no detail, as in a fade to black, might be of any clip."""
        if (known := self.thumbnails.get(index)) is None:
            return None
        theirs = thumbnail(frame, geometry)
        if min(_detail(known).std(), _detail(theirs).std()) < LEAST_DETAIL:
            return None
        return (
            f"frame {index} shows another picture"
            if difference(known, theirs) > MOST_RETOUCHED_DIFFERENCE
            else None
        )
