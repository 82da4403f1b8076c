"""The stage between analysis and planning: fitting the stored tracks again under the user's masks."""

from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from ..settings.regions import Region
from .archive import ArchiveWriter
from .data import CameraFit, MotionData
from .fit.fitter import CameraFitter
from .recorder import MotionRecorder

# Each motion's latest masked fit, by its masks, so that changing another setting does not fit it all again.
_latest: WeakKeyDictionary[MotionData, tuple[object, CameraFit]] = WeakKeyDictionary()


def fit_under_masks(
    motion: MotionData, ignore: tuple[Region, ...], hold: tuple[Region, ...], hold_from: int
) -> CameraFit:
    """The camera motion without the regions to `ignore`, and following the subjects to `hold`.

    Those subjects are marked in picture `hold_from`. It reads no video, and its result always has mesh
    residuals and layers: a motion file without them is fitted again too.
    """
    if motion.fit.mesh_residuals and motion.fit.layers and not (ignore or hold):
        return motion.fit
    masks = ignore, hold, hold_from if hold else 0
    key = masks, [*map(_modified_at, ignore + hold)]
    latest = _latest.get(motion)
    if latest is None or latest[0] != key:
        latest = _latest[motion] = key, _refit(motion, CameraFitter.masked(motion.geometry.extent, *masks))
    return latest[1]


def _refit(motion: MotionData, fitter: CameraFitter) -> CameraFit:
    with ArchiveWriter() as archive, MotionRecorder(archive) as recorder:
        for tracks, fit in fitter.fit(motion.tracks(range(len(motion)))):
            recorder.add(tracks, fit)
        transitions = motion.fit.transitions
        return recorder.finish(motion.name, motion.signature, motion.active_area, transitions=transitions).fit


def _modified_at(region: Region) -> int:
    with suppress(OSError, ValueError):  # reading the mask will name the cause
        if isinstance(region, Path):
            return region.stat().st_mtime_ns
    return 0
