"""What an optional measurement consists of."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from ...backends.base import Backend
from ...core.frame import Frame
from ...core.video_info import VideoInfo
from ...motion.data import MotionData
from ...settings.schema import Settings


class Meter(ABC):
    """Makes one measurement. It is given each of a motion's pictures once, in order, and then the motion."""

    @abstractmethod
    def add(self, picture: Frame, time: float) -> None:
        """Take the next picture, which shows at `time` seconds from the clip's first frame."""

    @abstractmethod
    def finish(self, motion: MotionData) -> MotionData:
        """A copy of the motion with the measurement."""

    def close(self) -> None:
        """Release what it holds, whether or not it has finished."""
        return


@dataclass(frozen=True)
class Measurement:
    """An optional measurement: when it is wanted, and how it is made."""

    name: str  # as `Motion.missing` gives it
    is_asked_for: Callable[[Settings], bool]
    is_in: Callable[[MotionData, Settings], bool]  # whether a motion has what these settings ask of it
    # Its meter, for frames like these. The motion is None during the analysis that makes it.
    meter: Callable[[VideoInfo, Settings, Backend, MotionData | None], Meter]
    without_it: str  # what a plan does then, to end the sentence "the motion was not analysed for NAME, so"
    comes_last: bool = False  # whether it builds on the motion and the others, and so takes a pass of its own
