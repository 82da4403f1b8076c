"""What was measured in a whole motion, for the pictures of its hyperlapse."""

from dataclasses import fields

from ...core.geometry import Array
from ...motion.data import Selection
from ...motion.horizon.tilt import shot_tilt
from ...motion.subjects.track import SubjectTrack


def chosen_track(selection: Selection, track: SubjectTrack) -> SubjectTrack:
    """A subject's track through the whole motion, at the chosen pictures."""
    return SubjectTrack(*(getattr(track, each.name)[selection.pictures] for each in fields(track)))


def chosen_tilt(selection: Selection, shot: range) -> Array | None:
    """`shot_tilt` for a shot of the hyperlapse. The pictures that are left out give their evidence too."""
    motion, fit, among, pictures = selection
    whole = next(each for each in fit.shots(among) if pictures[shot.start] < each.stop)
    tilt = shot_tilt(motion, fit, whole)
    return (
        None
        if tilt is None
        else tilt[pictures[shot.start : shot.stop].clip(max=whole.stop - 1) - whole.start]
    )
