"""Running stages one after another on the device. A stage is all that a chain knows of a filter."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from ..core.errors import SettingsError
from ..core.geometry import UPRIGHT, Orientation
from ..core.video_info import VideoInfo
from ..imaging.convert import inverse_orientation, rotate, rotated_info
from ..imaging.device_frame import DeviceFrame
from ..imaging.launches import Launch, Launches
from ..settings.values import MAX_SIDE


class FilterContext(ExitStack):
    """The state of a running chain: the current time, and the files that its filters hold open."""

    time = 0.0  # of the frame, in seconds from the output's first


class FilterStage(NamedTuple):
    """One operation in a chain: a filter with its options set, or a rotation."""

    name: str  # for errors
    # The format and size of the result, from the source's. Raises SettingsError; needs no device.
    output_info: Callable[[VideoInfo], VideoInfo]
    # The launches that fill a result (the second frame) from a source (the first). Called once.
    build: Callable[[DeviceFrame, DeviceFrame, FilterContext], Launches]
    needs_peak: bool = False  # whether it reads the source's HDR peak; see hdr_peak.py


class StageChain:
    """Stages in order, checked against a clip's format. Only `build` needs a device.

    Stages see the frame as a player shows it: one that is stored rotated is stood upright for them,
    and rotated back afterwards.
    """

    def __init__(self, stages: Sequence[FilterStage], source: VideoInfo) -> None:
        stored = source.geometry.orientation
        if stages and stored != UPRIGHT:
            stages = [_rotation(stored, UPRIGHT), *stages, _rotation(inverse_orientation(stored), stored)]
        self.source = self.result = source
        self._stages: list[tuple[FilterStage, VideoInfo]] = []
        for stage in stages:
            with labelled(stage.name):
                self.result = stage.output_info(self.result)
                if max(self.result.size) > MAX_SIDE:
                    raise SettingsError(f"the result would be over the limit of {MAX_SIDE} pixels a side")
            self._stages.append((stage, self.result))

    def build(self, source: DeviceFrame, context: FilterContext) -> tuple[list[Launch], DeviceFrame]:
        """The launches to queue for each frame that `source` holds, and where they leave the result."""
        launches: list[Launch] = []
        for stage, info in self._stages:
            result = DeviceFrame(source.device, info)
            launches += stage.build(source, result, context)
            source = result
        return launches, source


@contextmanager
def labelled(label: str) -> Iterator[None]:
    """Put `label` in front of the message of any SettingsError from the block."""
    try:
        yield
    except SettingsError as error:
        raise (SettingsError(f"{label}: {error}") if label else error) from None


def _rotation(by: Orientation, orientation: Orientation) -> FilterStage:
    """The stage that rotates the pixels `by` this, and tags the result with `orientation`."""
    return FilterStage(
        name="",
        output_info=lambda info: rotated_info(info, by, orientation),
        build=lambda source, result, _: rotate(source, result, by),
    )
