"""Finding each frame's picture in a plan, by its time in the source."""

from collections.abc import Iterator
from functools import partial
from itertools import dropwhile

import cv2
import numpy as np

from ..core.errors import MotionError
from ..core.frame import Frame
from ..core.geometry import Geometry
from ..motion.motion import Motion
from ..path.cadence import MOVING, step_sizes, still_steps
from ..path.planning import Plan
from ..video.clip import Clip, TimedFrame
from ..video.read.reader import VideoReader
from ..video.read.source import video_tracks

BEHIND = 0.75  # of the usual interval
LONGEST_RUN = 8  # of repeated pictures
COMPARED_WIDTH = 320


def pictures_per_frame(clip: Clip, motion: Motion) -> int:
    """Two if the motion is of fields, or of a proxy that made a frame of each."""
    return 2 if (motion._identity.fields or clip.info.fields) and clip.rate * motion._interval < 0.75 else 1


def check_clip(clip: Clip, motion: Motion) -> None:
    """By its shape and the first analysed picture, for callers that will not read it all."""
    geometry, identity, start = clip.info.geometry, motion._identity, motion._elapsed[0]
    _check_reading(clip, motion)
    _refuse(clip, motion, identity.check_shape(geometry))
    first = next(_frames_from(clip, motion, 0), None)
    _refuse(clip, motion, None if first else f"it ends before {start:.2f} s")
    assert first
    picture = _first_picture(first, clip, pictures_per_frame(clip, motion))
    _refuse(clip, motion, identity.check_picture(0, start, picture, geometry))


def paired(clip: Clip, plan: Plan) -> Iterator[tuple[int, TimedFrame]]:
    """The plan's frames of the clip with their pictures, while it proves to be the clip that was analysed.

    A transcoder that evens out the frame rate repeats pictures in a proxy. Those are passed over.
    """
    motion, times, first, index, count = plan.motion, plan._elapsed, plan._pictures.start, 0, 0
    geometry, stride = clip.info.geometry, pictures_per_frame(clip, motion)
    from_proxy, previous = geometry.size != motion._geometry.size and stride == 1, None
    still, slow = (  # for each picture, how it was reached
        np.pad(steps[first : first + len(plan) - 1] & from_proxy, 1)
        for steps in (still_steps(motion._steps, motion.confidence > 0), step_sizes(motion._steps) < MOVING)
    )
    interval, refuse = motion._interval, partial(_refuse, clip, motion)
    # Its pictures are not compared, as a decoder's threads patch up broken frames differently each time.
    unchanged = motion._was_read(clip.files)

    _check_reading(clip, motion)
    refuse(motion._identity.check_shape(geometry))
    trim = clip.trimmer(plan.settings.start, plan.settings.end)
    for timed in _frames_from(clip, motion, first):
        while slow[index] and times[index] < timed.time - BEHIND * interval:
            index += 1
        # Stamps are often too rough to tell, but then the pictures can.
        fresh = index + int(still[index : index + LONGEST_RUN].argmin())
        if previous and index < fresh < len(plan):
            moved = _has_moved(previous, timed.frame, geometry, motion, first + fresh - 1)
            index = fresh if moved else index
        if index >= len(plan) and not plan._runs_to_the_end:
            return
        # A proxy's range may begin with a repeat of a long frame.
        time = max(timed.time, times[0]) if from_proxy else timed.time
        picture = None if unchanged else _first_picture(timed, clip, stride)
        refuse(motion._identity.check_picture(first + index, time, picture, geometry))
        yield index, trim(timed)
        index, count, previous = min(index + stride, len(plan)), count + 1, timed.frame
    if len(plan) - index > LONGEST_RUN or not slow[index:-1].all():
        refuse(f"it has {count} frames, not {len(plan) // stride}")


def _check_reading(clip: Clip, motion: Motion) -> None:
    """Refuse a motion that was measured on this clip, but on other pictures than are read from it now.

    Files with no `until` come from a release that read the first track, uncropped, in the flag's field order.
    The thumbnails are too coarse to show that reliably.
    """
    if motion._identity.until is not None or not isinstance(clip, VideoReader):
        return
    size, first = motion._geometry.size, video_tracks(clip.container)[0]
    context, ours = first.codec_context, size == clip.crop.whole_size(clip.info.size)
    if first.index != clip.stream.index and context and size == (context.width, context.height):
        fault = "from the first video track of {}, not the default one"
    elif ours and any(clip.crop):
        fault = "without the crop that {} asks for"
    elif ours and motion._identity.fields and clip.info.fields[::-1] == clip.flagged_fields != ():
        fault = "in the wrong field order, which {} is flagged with"
    else:
        return
    raise MotionError(
        f"{motion._archive.name}: was measured {fault.format(clip.path)}; analyze the clip again"
    )


def _frames_from(clip: Clip, motion: Motion, picture: int) -> Iterator[TimedFrame]:
    """The clip's frames, from the one that shows this picture of the motion."""
    time, edges = motion._elapsed[picture], motion._edges[max(picture - 1, 0) : picture + 2]
    slack = min(motion._interval, *np.diff(edges)) / 2  # a proxy's clock may be rounded differently

    def is_earlier(timed: TimedFrame) -> bool:
        ends = timed.time + float(timed.duration * clip.time_base)
        return bool(timed.time < time - slack and ends < time + slack)

    return dropwhile(is_earlier, clip.whole_frames(max(time - slack, 0)))


def _first_picture(timed: TimedFrame, clip: Clip, stride: int) -> Frame:
    return timed.frame.field(clip.info.fields[0]) if clip.info.fields and stride == 2 else timed.frame


def _refuse(clip: Clip, motion: Motion, difference: str | None) -> None:
    if difference:
        raise MotionError(f"{motion._archive.name}: is from another clip than {clip.path}: {difference}")


def _has_moved(before: Frame, after: Frame, geometry: Geometry, motion: Motion, step: int) -> bool:
    """Whether two frames differ by more than half of what that step would do."""
    size = COMPARED_WIDTH, max(round(COMPARED_WIDTH / np.divide(*geometry.shown_size)), 1)
    old, new = (
        cv2.resize(geometry.upright(frame.brightness()), size, interpolation=cv2.INTER_AREA)
        for frame in (before, after)
    )
    matrix = motion.step(step, width=COMPARED_WIDTH)
    moved = cv2.warpAffine(old, matrix, size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    return bool(np.abs(new - old).mean() > np.abs(moved - old).mean() / 2)
