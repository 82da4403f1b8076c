"""Filters one after another, on the device, on the picture as a player shows it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..core.errors import SettingsError
from ..core.geometry import UPRIGHT, Orientation
from ..core.video_info import VideoInfo
from ..imaging.convert import rotated_info, turn
from ..imaging.device_frame import DeviceFrame
from ..imaging.launches import Launch, Launches
from ..settings.values import LARGEST_SIDE
from .base import Filter, FilterContext
from .syntax import parse


class Turn(Filter):
    """Stands a picture upright, or lays it back as it was stored."""

    by: Orientation
    orientation: Orientation

    def __post_init__(self) -> None:
        pass

    def _output(self, info: VideoInfo) -> VideoInfo:
        return rotated_info(info, self.by, self.orientation)

    def _build(self, source: DeviceFrame, result: DeviceFrame, context: FilterContext) -> Launches:
        return turn(source, result, self.by)


def laid_back(orientation: Orientation) -> Turn:
    (a, b), (c, d) = orientation
    return Turn(((a, c), (b, d)), orientation)


class FilterChain:
    """Making one checks it against the clip, and needs no device. `label` names it in errors."""

    def __init__(self, filters: str | Sequence[Filter], source: VideoInfo, label: str = "") -> None:
        self.source = self.result = source
        self._steps: list[tuple[Filter, VideoInfo]] = []
        with labelled(label):
            self.filters = parse(filters) if isinstance(filters, str) else tuple(filters)
            steps, orientation = self.filters, source.geometry.orientation
            if steps and orientation != UPRIGHT:
                steps = (Turn(orientation, UPRIGHT), *steps, laid_back(orientation))
            for each in steps:
                with labelled(getattr(each, "_name", "")):
                    self.result = each._output(self.result)
                    if max(self.result.size) > LARGEST_SIDE:
                        raise SettingsError(
                            f"the result would be over the limit of {LARGEST_SIDE} pixels a side"
                        )
                self._steps.append((each, self.result))

    @classmethod
    def before_warp(cls, filters: str, source: VideoInfo, label: str) -> "FilterChain":
        chain = cls(filters, source, label)
        for each in chain.filters:
            if each._reshapes:
                raise SettingsError(
                    f"{label}: {each._name} changes the size or the orientation, "
                    "so it cannot come before the warp; use --post"
                )
        return chain

    def build(self, source: DeviceFrame, context: FilterContext) -> tuple[list[Launch], DeviceFrame]:
        launches: list[Launch] = []
        for each, info in self._steps:
            result = DeviceFrame(source.device, info)
            launches += each._build(source, result, context)
            source = result
        return launches, source


@contextmanager
def labelled(label: str) -> Iterator[None]:
    try:
        yield
    except SettingsError as error:
        raise (SettingsError(f"{label}: {error}") if label else error) from None
