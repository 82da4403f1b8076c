"""The stage between analysis and planning: fitting the stored tracks again under the user's masks."""

import hashlib
from pathlib import Path
from weakref import WeakKeyDictionary

from ..core.files import read_setting_file
from ..settings.regions import Region, with_image
from .archive import ArchiveWriter
from .data import CameraFit, MotionData
from .fit.fitter import CameraFitter
from .fit.masks import MAX_FILE_MIB, IgnoredRegions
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
    """A value that differs for other regions. An image counts by its content, wherever it lies."""

    def digest(image: Path) -> Path:
        return Path(hashlib.sha256(read_setting_file(image, "the mask", MAX_FILE_MIB)).hexdigest())

    return [str(with_image(each, digest)) for each in ignore]


def _refit(motion: MotionData, fitter: CameraFitter) -> CameraFit:
    with ArchiveWriter() as archive, MotionRecorder(archive) as recorder:
        for tracks, fit in fitter.fit(motion.tracks(range(len(motion)))):
            recorder.add(tracks, fit)
        transitions = motion.fit.transitions
        return recorder.finish(motion.name, motion.signature, motion.active_area, transitions=transitions).fit
