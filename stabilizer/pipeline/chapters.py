"""One chapter of a recording, as the stretch of its plan that is written to a file of its own."""

from collections.abc import Iterator
from typing import NamedTuple

from ..core.errors import SourceError
from ..core.timing import count_before
from ..path.data import PlanData
from ..video.clip import TimedFrame
from ..video.read.parts.layout import Part
from ..video.read.parts.recording import SplitRecording
from ..video.read.reader import VideoReader


class Chapter(NamedTuple):
    """A part of an open recording, and that part opened by itself, whose other streams the output gets."""

    recording: SplitRecording
    clip: VideoReader

    @property
    def part(self) -> Part:
        return self.recording.parts[self.recording.files.index(self.clip.path)]

    def pictures(self, plan: PlanData, margin: int = 0) -> range:
        """Its pictures by their indices in the plan, with up to `margin` more on each side."""
        first, stop = (count_before(plan.times, float(each)) for each in (self.part.start, self.part.end))
        if first == stop:
            raise SourceError(f"{self.part.path}: is too short to have a frame at this speed")
        return range(max(first - margin, 0), min(stop + margin, len(plan)))

    def own_frames(self, frames: Iterator[TimedFrame]) -> Iterator[TimedFrame]:
        """Those of the recording's frames that are its own, on its own clock."""
        part, tick, clip = self.part, self.recording.time_base, self.clip
        for timed in frames:
            time = (timed.pts - self.recording.first_pts) * tick
            if part.start <= time < part.end:
                pts = round((timed.pts * tick - part.shift) / clip.time_base)
                duration = round(timed.duration * tick / clip.time_base)
                yield timed._replace(time=float(time - part.start), pts=pts, duration=duration)
        clip.warnings |= self.recording.part_warnings.get(part.path, {})
