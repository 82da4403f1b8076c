"""The stage between analysis and planning: fitting the stored tracks again, with a guide and masks."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from ..core.files import read_setting_file
from ..settings.regions import Region, with_image
from ..settings.schema import Settings
from ..settings.values import OFF
from .archive import ArchiveWriter
from .data import CameraFit, MotionData
from .file import with_unguided_fit
from .fit.fitter import CameraFitter
from .fit.guide import Guide, guide_key
from .fit.masks import MAX_FILE_MIB, IgnoredRegions
from .fit.scene import UNMARKED, Marked
from .gyro.data import Gyro
from .gyro.prediction import Prediction
from .lens.bending import Bending
from .lens.model import Lens
from .lens.profile import read_profile
from .recorder import MotionRecorder
from .tracks import Tracks

Watch = Callable[[Iterator[Tracks]], Iterator[Tracks]]  # passes the tracks on, to show progress or to cancel
_BY_PICTURE = "sharpness", "fill_trust", "tilt_evidence"  # the optional arrays of a motion

# Each motion's latest fit, by its guide and masks, so that changing another setting does not fit it again.
_latest: WeakKeyDictionary[MotionData, tuple[object, CameraFit]] = WeakKeyDictionary()


def fit_for(motion: MotionData, settings: Settings) -> CameraFit:
    """The scene's motion under the settings' gyro and lens, and without the regions to `ignore`.

    It reads no video, and its result always has mesh residuals and layers: a motion file without them is
    fitted again too.
    """
    gyro, lens = in_use(motion, settings)
    guided_by = guide_key(gyro, lens)
    is_stored = _has_fit(motion, guided_by) and not settings.ignore
    if is_stored and not guided_by:
        return motion.fit
    key = guided_by, masks_key(settings.ignore)
    latest = _latest.get(motion)
    if latest is None or latest[0] != key:
        guide = _guide(motion, gyro, lens)
        fitted = motion if is_stored else refitted(motion, guide, settings.ignore)
        latest = _latest[motion] = key, replace(fitted.fit, guide=guide)
    return latest[1]


def fitted_for(motion: MotionData, settings: Settings, watch: Watch = iter) -> MotionData:
    """The motion with the fit for the settings' gyro and lens as its own, which is then saved with it."""
    gyro, lens = in_use(motion, settings)
    if _has_fit(motion, guide_key(gyro, lens)):
        return motion
    return refitted(motion, _guide(motion, gyro, lens), (), watch)


def fitted_excerpt(motion: MotionData, pictures: range, settings: Settings) -> MotionData:
    """A draft of only some pictures, whose own fit is under the settings' gyro, lens and masks.

    It has no subjects, and nothing by which to recognise its clip.
    """
    own, extent = slice(pictures.start, pictures.stop), motion.geometry.extent
    signature = replace(
        motion.signature,
        times=motion.times[own],
        thumbnails={0: motion.signature.thumbnails[0]},
        to_the_end=False,
        end=float(motion.edges[pictures.stop]),
    )
    gyro, lens = in_use(motion, settings)
    guide = _guide(replace(motion, signature=signature), gyro, lens)
    edges = motion.edges[pictures.start : pictures.stop + 1]
    ignored = IgnoredRegions(settings.ignore, extent, edges) if settings.ignore else None
    with ArchiveWriter() as archive:
        recorder = MotionRecorder(archive)
        tracks = (replace(each, reference=None) for each in motion.tracks(pictures))  # it may lie outside
        for picture in CameraFitter(extent, ignored, guide=guide).fit(tracks):
            recorder.add(*picture)
        excerpt = recorder.finish(motion.name, signature, motion.active_area)
    measured: dict[str, Any] = {
        name: values[own] for name in _BY_PICTURE if (values := getattr(motion, name)) is not None
    }
    if (record := motion.gyro) and record.tilts is not None:
        record = replace(record, tilts=record.tilts[own])
    return replace(excerpt, gyro=record, lens=motion.lens, guide_key=guide_key(gyro, lens), **measured)


def masks_key(ignore: tuple[Region, ...]) -> list[str]:
    """A value that differs for other regions. An image counts by its content, wherever it lies."""

    def digest(image: Path) -> Path:
        return Path(hashlib.sha256(read_setting_file(image, "the mask", MAX_FILE_MIB)).hexdigest())

    return [str(with_image(each, digest)) for each in ignore]


def in_use(motion: MotionData, settings: Settings) -> tuple[Gyro | None, Lens | None]:
    """The motion's gyro and lens, as the settings change them."""
    gyro = None if settings.gyro == OFF else motion.gyro
    if gyro:
        calibration = gyro.calibration
        if settings.readout is not None:
            direction = motion.geometry.row_direction
            calibration = replace(calibration, readout=settings.readout / 1000, row_direction=direction)
        gyro = replace(gyro, calibration=calibration, start=gyro.start + settings.gyro_offset / 1000)
    return gyro, None if settings.lens == OFF else _lens(motion, gyro, settings)


def _lens(motion: MotionData, gyro: Gyro | None, settings: Settings) -> Lens | None:
    """A gyro measures a lens better than the tracks alone, and finds that a clip is a crop of its profile."""
    by_gyro = gyro.calibration.lens if gyro and gyro.calibration.shows_lens else None
    if not isinstance(settings.lens, Path):
        return by_gyro or motion.lens
    profile = read_profile(settings.lens, motion.geometry)
    uncropped = by_gyro and replace(by_gyro, focal=profile.focal, centre=profile.centre)
    return by_gyro if uncropped == profile == motion.lens else profile


def _has_fit(motion: MotionData, guided_by: str) -> bool:
    return motion.fit.is_complete and motion.guide_key == guided_by


def _guide(motion: MotionData, gyro: Gyro | None, lens: Lens | None) -> Guide:
    extent = motion.geometry.extent
    prediction = Prediction.of(gyro, motion.times, extent) if gyro else None
    return Guide(gyro, prediction, Bending(lens, extent) if lens else None)


def refitted(
    motion: MotionData,
    guide: Guide,
    ignore: tuple[Region, ...],
    watch: Watch = iter,
    marked: Marked = UNMARKED,
) -> MotionData:
    """The motion with a new fit of its stored tracks."""
    if not (guide.gyro or guide.lens or ignore or marked) and (kept := with_unguided_fit(motion)):
        return kept
    extent = motion.geometry.extent
    ignored = IgnoredRegions(ignore, extent, motion.edges) if ignore else None
    with ArchiveWriter() as archive:
        recorder = MotionRecorder(archive, with_tracks=False)
        stored = watch(motion.tracks(range(len(motion))))
        for tracks, fit in CameraFitter(extent, ignored, guide=guide).fit(stored, marked):
            recorder.add(tracks, fit)
        return recorder.finish_refit(motion, guide_key(guide.gyro, guide.lens))
