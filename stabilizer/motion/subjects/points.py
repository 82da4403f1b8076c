"""A subject's passes from a motion's stored tracks alone, for want of its pixels."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ...core.geometry import Array, as_pairs
from ..data import MotionData
from ..fit.subject import OWN_MOTION, PointTracker
from ..similarity import PointMoves, SimilarityDelta
from .marks import Mark
from .passes import UNSEEN, Sighting

MAX_UNSEEN = 1.0  # seconds without points, after which they cannot be told from another object's
DEAD_STOP = 0.15  # of its recent speed through the scene
SPEED_FORGETTING = 0.5


def passes_by_points(motion: MotionData, marks: Sequence[Mark]) -> Array:
    passes = np.zeros((2, len(motion), 3), np.complex64)
    bounds = [-1, *(mark.picture for mark in marks), len(motion)]
    for mark, before, after in zip(marks, bounds, bounds[2:], strict=False):
        for own, pictures in zip(
            passes, (range(mark.picture, after), range(mark.picture, before, -1)), strict=True
        ):
            for picture, sighting in zip(pictures, _sightings(motion, mark, pictures), strict=False):
                own[picture] = sighting
    return passes


def _sightings(motion: MotionData, mark: Mark, pictures: range) -> Iterator[Sighting]:
    """The subject in each of the `pictures`, which begin at its mark, until it is lost for good."""
    tracker, (centre, size) = PointTracker(mark.mask), mark.mask.box
    yield Sighting(centre, size)
    forward, unseen, speed = pictures.step > 0, 0, 0.0
    for picture, (old, new) in zip(pictures, pairwise(motion.tracks(pictures)), strict=False):
        scene = SimilarityDelta(*motion.fit.steps[picture - (not forward)])
        scene = scene if forward else scene.inverse
        starts = np.hstack([old.now, new.before if forward else new.after])[None]
        ends = np.hstack([old.after if forward else old.before, new.now])[None]
        step, support = tracker.advance(PointMoves.of(starts, ends - starts), scene, picture)
        move = step.slope * centre + step.shift
        own_speed = abs(move - scene.slope * centre - scene.shift)
        centre, size = centre + move, size * abs(1 + step.slope)
        # A subject slows down before it rests. One that stops dead has left its region to the background.
        if support and not (own_speed < DEAD_STOP * speed and speed > OWN_MOTION):
            unseen, speed = 0, speed + SPEED_FORGETTING * (own_speed - speed)
        else:
            unseen += 1
        is_outside = (np.abs(as_pairs(np.array(centre))) > motion.geometry.extent / 2).any()
        if is_outside or unseen * motion.interval > MAX_UNSEEN:
            return
        yield UNSEEN if unseen else Sighting(centre, size, move)
