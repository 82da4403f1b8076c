"""The fit under the marks of the `scene` setting."""

from collections.abc import Iterator
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from ...core.timing import count_before
from ...settings.regions import TimedRegion
from ...settings.schema import Settings
from ..cut_edits import with_edited_cuts
from ..data import CameraFit, MarkedScene, MotionData
from ..fit.guide import guide_key
from ..fit.masks import IgnoredRegions, Mask
from ..fit.scene import MarkedTracks
from ..refit import masks_key, refitted
from ..subjects.marks import Mark, key_of, marks_in
from .following import LayerFollower

MAX_UNSEEN = 1.0  # seconds, after which what lies in a layer's place may be anything

# Each motion's latest, so that changing another setting does not fit it again.
_latest: WeakKeyDictionary[MotionData, tuple[object, CameraFit]] = WeakKeyDictionary()


def marked_fit(motion: MotionData, found: CameraFit, settings: Settings, first: int) -> CameraFit:
    """The fit in which the marked layers are the scene, wherever they can be followed.

    `found` is the fit without the marks, whose cuts stay. A mark with no time is in picture `first`.
    """
    shots = with_edited_cuts(found, motion, settings).shots(range(len(motion)))
    marks = marks_in(motion, settings.scene, first)
    ranges = [_range_of(mark, motion, shots) for mark in marks]
    guided_by = guide_key(found.guide.gyro, found.guide.lens)
    key = guided_by, masks_key(settings.ignore), key_of(marks), ranges
    latest = _latest.get(motion)
    if latest is None or latest[0] != key:
        latest = _latest[motion] = key, _fitted(motion, found, settings, marks, ranges)
    return latest[1]


def _range_of(mark: Mark, motion: MotionData, shots: list[range]) -> range:
    """The pictures that a mark is for: its shot, or the part of that in its range of time."""
    shot = next(each for each in shots if mark.picture in each)
    ends = [each.end for each in mark.regions if isinstance(each, TimedRegion) and each.end]
    if not ends:
        return shot
    stop = count_before(motion.frame_times, max(ends)) * motion.pictures_per_frame
    return range(mark.picture, min(max(stop, mark.picture + 1), shot.stop))


def _fitted(
    motion: MotionData, found: CameraFit, settings: Settings, marks: list[Mark], ranges: list[range]
) -> CameraFit:
    """A mark counts from its picture on, and before it wherever no earlier one does."""
    extent = motion.geometry.extent
    ignored = IgnoredRegions(settings.ignore, extent, motion.edges) if settings.ignore else None
    marked: dict[int, MarkedTracks] = {}
    wanted, empty = np.zeros(len(motion), bool), []
    for number, (mark, own) in enumerate(zip(marks, ranges, strict=True), 1):
        onward = dict(_followed(motion, mark.mask, number, range(mark.picture, own.stop), ignored))
        if not onward:
            empty.append(float(motion.times[mark.picture]))
            continue
        wanted[own] = True
        unclaimed = next((at for at in own if at not in marked), mark.picture)
        back = range(mark.picture, min(unclaimed, mark.picture) - 1, -1)
        marked = dict(_followed(motion, mark.mask, number, back, ignored)) | marked | onward

    followed = np.isin(np.arange(len(motion)), list(marked))
    fit = refitted(motion, found.guide, settings.ignore, marked=marked).fit if marked else found
    scene = MarkedScene(followed, wanted & ~followed, tuple(empty))
    return replace(fit, cuts=found.cuts, transitions=found.transitions, guide=found.guide, marked=scene)


def _followed(
    motion: MotionData, mask: Mask, number: int, pictures: range, ignored: IgnoredRegions | None
) -> Iterator[tuple[int, MarkedTracks]]:
    """The layer in each of the `pictures` that shows it, until it is lost. They begin at its mark."""
    follower, seen = LayerFollower(mask, forward=pictures.step > 0), None
    for picture, tracks in zip(pictures, motion.tracks(pictures), strict=True):
        members = follower.follow(ignored.hide(tracks, picture) if ignored else tracks, picture)
        if members is not None:
            seen = picture
            yield picture, MarkedTracks(number, np.packbits(members))
        elif seen is None or abs(picture - seen) * motion.interval > MAX_UNSEEN:
            return
