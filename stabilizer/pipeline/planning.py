"""From motion to a plan: choosing the pictures, fitting under the masks, and planning."""

from dataclasses import replace

from ..core import profiling
from ..core.geometry import FULL_FRAME, Array
from ..motion.data import CameraFit, MotionData
from ..motion.fit.masks import Mask
from ..motion.refit import fit_under_masks
from ..motion.subjects.holding import held_fit
from ..motion.subjects.marks import check_marks
from ..motion.subjects.track import SubjectTrack, subject_track, track_by_points
from ..path.crop import CropLimits
from ..path.data import PlanData
from ..path.planning import make_plan, pictures_in_range
from ..settings.schema import SUBJECTS, Settings


def plan_motion(motion: MotionData, settings: Settings) -> PlanData:
    """The plan for a motion under these settings. It reads any mask files that they name."""
    with profiling.stage("plan"):
        pictures = pictures_in_range(motion, settings)
        fit = fit_under_masks(motion, settings.ignore)
        subjects = _subjects(motion, fit, settings, pictures.start)
        if settings.hold:
            fit = held_fit(fit, subjects["hold"], motion.interval)
        return replace(make_plan(motion, fit, pictures, settings), subjects=subjects)


def _subjects(motion: MotionData, fit: CameraFit, settings: Settings, first: int) -> dict[str, SubjectTrack]:
    """The track of each setting that marks a subject: as it was measured, or else by its points."""
    return {
        name: subject_track(motion, marks, first, fit.cuts) or track_by_points(motion, marks, first, fit.cuts)
        for name in SUBJECTS
        if (marks := getattr(settings, name))
    }


def check_plannable(extent: Array, settings: Settings) -> None:
    """Refuse, before analysis, the settings that planning would refuse after it."""
    Mask(settings.ignore + settings.hold + settings.follow, extent)
    check_marks(settings)
    CropLimits.of(extent, FULL_FRAME, settings)
