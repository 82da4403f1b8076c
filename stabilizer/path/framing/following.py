"""Following a subject with a narrower view, as a camera operator would.

The view's centre is put on the subject, and the smoother then takes that for part of the camera's motion.
So the output gets the calmest path through the scene that keeps the subject near its middle.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_edt

from ...core.geometry import Array, as_complex, as_pairs
from ...motion.subjects.track import SubjectTrack
from ..curves import slow_part, smoothstep
from .crop import CropLimits, Following

NOISE_SECONDS = 0.12  # what is quicker in a track is the tracker's noise, or a body's bob
WAIT_SECONDS, RETURN_SECONDS = 0.75, 2.0  # for a subject that is lost, and then to ease back
# Of the view's half size: for a subject that fills it, and for a small one.
LEAST_LEEWAY, MOST_LEEWAY = 0.15, 0.35


class Subject(NamedTuple):
    """A subject in the pictures of one shot. Lengths are in units."""

    centres: Array  # (pictures,) complex
    sizes: Array  # (pictures, 2): half its width and height
    followed: Array  # (pictures,) bool: it is found, and asked for

    @classmethod
    def of(cls, track: SubjectTrack, pictures: Array) -> "Subject":
        """The part of a whole motion's track at the indices `pictures`."""
        return cls(track.centres[pictures], track.sizes[pictures], (track.found & track.wanted)[pictures])


def following(crop: CropLimits, subject: Subject, travel: Array, rate: float) -> CropLimits:
    """The crop with its view on the subject, as far as it can `travel` (2,) from the centre.

    Where there is no subject, it eases back to the position that it had.
    """
    if not (subject.followed.any() and travel.any()):
        return crop
    pictures, known = np.arange(len(subject.followed)), np.flatnonzero(subject.followed)
    measured = np.column_stack([as_pairs(subject.centres - crop.centre).clip(-travel, travel), subject.sizes])
    bridged = np.column_stack([np.interp(pictures, known, each[known]) for each in measured.T])
    places, sizes = np.hsplit(slow_part(bridged, NOISE_SECONDS * rate), 2)
    places = as_complex(places.clip(-travel, travel))

    away = distance_transform_edt(~subject.followed) / rate
    weights = smoothstep(1 - (away - WAIT_SECONDS) / RETURN_SECONDS)
    offset = weights * places + (1 - weights) * crop.framing.offset
    moves = weights[1:] * np.diff(places)  # the easing is smooth already
    shown = crop.reach * (1 - crop.max_margins[:, None])
    leeway = np.clip(shown - sizes, LEAST_LEEWAY * shown, MOST_LEEWAY * shown)
    leeway = np.where(travel > 0, leeway / np.maximum(weights, 1e-3)[:, None], np.inf)
    framing = replace(crop.framing, offset=offset, following=Following(moves, leeway))
    return replace(crop, framing=framing)
