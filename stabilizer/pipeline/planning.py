"""From motion to a plan: choosing the pictures, fitting under the masks, and planning."""

from dataclasses import replace

from ..core import profiling
from ..core.errors import SettingsError
from ..core.files import NO_FILES, HeldFiles, holding_files
from ..motion.cut_edits import unmatched_removals, with_edited_cuts
from ..motion.data import CameraFit, MotionData
from ..motion.fit.masks import Mask
from ..motion.refit import fit_for
from ..motion.subjects.holding import held_fit
from ..motion.subjects.marks import check_marks
from ..motion.subjects.track import SubjectTrack, subject_track
from ..path.data import PlanData
from ..path.hyperlapse.deriving import hyperlapse_of
from ..path.hyperlapse.measurements import chosen_track
from ..path.optics.carrying import with_gyro_steps
from ..path.planning import make_plan, pictures_in_range
from ..settings.regions import TimedRegion
from ..settings.schema import REGIONS, SUBJECTS, Settings
from ..video.clip import Clip

ROUNDING = 0.05  # seconds; a clip's length as a player shows it may be so much over the real one


def plan_motion(motion: MotionData, settings: Settings, files: HeldFiles = NO_FILES) -> PlanData:
    """The plan for a motion under these settings. It reads their masks and lens profile, but for `files`."""
    with profiling.stage("plan"), holding_files(files) as files:
        if motion.signature.to_the_end:
            _check_times(settings, float(motion.edges[-1]))
        pictures = pictures_in_range(motion, settings)
        found = found_fit(motion, settings)
        unmatched = unmatched_removals(found, motion, settings)
        fit = with_edited_cuts(found, motion, settings)
        subjects = _subjects(motion, fit, settings, pictures.start)
        if settings.hold:
            fit = held_fit(fit, subjects["hold"], motion.interval)
        if settings.speed > 1:
            motion = hyperlapse_of(motion, fit, pictures, settings)
            assert motion.selection
            subjects = {name: chosen_track(motion.selection, track) for name, track in subjects.items()}
            fit, pictures = motion.fit, range(len(motion))
        plan = make_plan(motion, fit, pictures, settings, subjects)
        return replace(plan, unmatched_removals=unmatched, files=files)


def found_fit(motion: MotionData, settings: Settings) -> CameraFit:
    """The scene's motion by the picture, any gyro and its marks, before the user's cuts and subjects."""
    fit = with_gyro_steps(fit_for(motion, settings), motion.interval)
    if not settings.scene:
        return fit
    from ..motion.marked_scene.fitting import marked_fit  # few runs need SciPy's trees

    marked = marked_fit(motion, fit, settings, pictures_in_range(motion, settings).start)
    return with_gyro_steps(marked, motion.interval)


def _subjects(motion: MotionData, fit: CameraFit, settings: Settings, first: int) -> dict[str, SubjectTrack]:
    """The track of each setting that marks a subject."""
    return {
        name: subject_track(motion, marks, first, fit.cuts)
        for name in SUBJECTS
        if (marks := getattr(settings, name))
    }


def check_plannable(clip: Clip, settings: Settings) -> None:
    """Refuse, before analysis, the settings that planning would refuse after it."""
    Mask(settings.ignore + settings.hold + settings.follow + settings.scene, clip.info.geometry.extent)
    check_marks(settings)
    check_times_in(clip, settings)


def check_times_in(clip: Clip, settings: Settings) -> None:
    """Refuse a time beyond the clip's end, which a motion that stops before it cannot tell."""
    latest = max(_named_times(settings).values(), default=0)
    # The header's length will do for a time well inside it. The real one takes a read of the whole file.
    if latest > max((clip.expected_frames() or 0) / float(clip.rate) - 1, 0):
        _check_times(settings, clip.duration())


def _named_times(settings: Settings) -> dict[str, float]:
    """Each time in the settings that must lie in the clip, by what a message calls it."""
    regions = [(name, each) for name in REGIONS for each in getattr(settings, name)]
    return {
        **{f"the keyframe {key}": key.time for key in settings.keyframe},
        **{f"the cut at {time:g} s": time for time in settings.add_cut + settings.remove_cut},
        **{f"{name} {each}": each.start for name, each in regions if isinstance(each, TimedRegion)},
    }


def _check_times(settings: Settings, length: float) -> None:
    for name, time in _named_times(settings).items():
        if time > length + ROUNDING:
            raise SettingsError(f"{name} lies outside the clip, which is {length:.2f} s long")
