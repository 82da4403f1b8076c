"""The stage between analysis and planning: fitting the stored tracks again under the user's masks."""

from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from ..settings.regions import Region, images_of
from .archive import ArchiveWriter
from .data import CameraFit, MotionData
from .fit.fitter import CameraFitter
from .fit.masks import IgnoredRegions
from .recorder import MotionRecorder

# Each motion's latest masked fit, by its masks, so that changing another setting does not fit it all again.
_latest: WeakKeyDictionary[MotionData, tuple[object, CameraFit]] = WeakKeyDictionary()


def fit_under_masks(motion: MotionData, ignore: tuple[Region, ...]) -> CameraFit:
    """The scene's motion without the regions to `ignore`.

    It reads no video, and its result always has mesh residuals and layers: a motion file without them is
    fitted again too.
    """
    if motion.fit.mesh_residuals and motion.fit.layers and not ignore:
        return motion.fit
    key = masks_key(ignore)
    latest = _latest.get(motion)
    if latest is None or latest[0] != key:
        extent = motion.geometry.extent
        fitter = CameraFitter(extent, IgnoredRegions(ignore, extent, motion.edges))
        latest = _latest[motion] = key, _refit(motion, fitter)
    return latest[1]


def masks_key(ignore: tuple[Region, ...]) -> object:
    """A value that differs for other regions, and once one of their images has been edited."""
    return ignore, [*map(_modified_at, images_of(ignore))]


def _refit(motion: MotionData, fitter: CameraFitter) -> CameraFit:
    with ArchiveWriter() as archive, MotionRecorder(archive) as recorder:
        for tracks, fit in fitter.fit(motion.tracks(range(len(motion)))):
            recorder.add(tracks, fit)
        transitions = motion.fit.transitions
        return recorder.finish(motion.name, motion.signature, motion.active_area, transitions=transitions).fit


def _modified_at(image: Path) -> int:
    with suppress(OSError, ValueError):  # reading the mask will name the cause
        return image.stat().st_mtime_ns
    return 0
