"""A chain of filters on frames from the host, and back."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext

import numpy as np

from ..core.errors import DeviceError, SourceError
from ..core.frame import Frame
from ..core.threads import spread
from ..core.video_info import VideoInfo
from ..filters.base import FilterContext
from ..filters.chain import FilterChain
from ..filters.syntax import parse
from ..filters.tonemap import with_peak
from ..imaging.device_frame import DeviceFrame
from ..opencl.device import Device
from ..opencl.discovery import HOW_TO_GET_ONE
from ..video.clip import Clip
from ..video.read.image_sequence import open_clip

Blank = Callable[[VideoInfo], Frame]
SCANNED_FRAMES = 12


def needed(device: Device | None, what: str) -> Device:
    if device is None:
        raise DeviceError(f"OpenCL is needed for {what}; {HOW_TO_GET_ONE}")
    return device


def reporting_failure(device: Device | None) -> AbstractContextManager[None]:
    return device.reporting_failure() if device else nullcontext()


def with_scanned_peak(clip: Clip, device: Device | None, *chains: str) -> VideoInfo:
    """With the peak that a tone map needs, from frames spread through the whole clip."""

    def samples() -> Iterator[Frame]:
        seconds = float((clip.expected_frames() or 0) / clip.rate)
        with open_clip(clip.path, float(clip.rate)) as again:
            for start in np.unique(np.linspace(0, seconds, SCANNED_FRAMES, endpoint=False)):
                try:
                    yield next(again.frames(start)).frame
                except SourceError:  # the length was an estimate
                    return

    filters = [each for chain in chains for each in parse(chain)]
    if not filters:
        return clip.info
    with (device := needed(device, "filters")).reporting_failure():
        return with_peak(clip.info, filters, device, samples() if clip.files else ())


class ChainRunner:
    def __init__(self, device: Device, chain: FilterChain) -> None:
        self._source, self._context, self.info = (
            DeviceFrame(device, chain.source),
            FilterContext(),
            chain.result,
        )
        self._launches, self._result = chain.build(self._source, self._context)

    def filter(self, frame: Frame, time: float, out: Frame) -> Frame:
        self._context.time = time
        self._source.upload(frame)
        for launch in self._launches:
            launch()
        return self._result.download(out)

    def close(self) -> None:
        self._context.close()


@contextmanager
def filtered(
    device: Device, chain: FilterChain, frames: Iterable[tuple[float, Frame]], blank: Blank = VideoInfo.blank
) -> Iterator[Iterator[Frame]]:
    """With several frames in flight."""

    def worker(each: ChainRunner) -> Callable[[tuple[float, Frame]], Frame]:
        return lambda timed: each.filter(timed[1], timed[0], blank(each.info))

    with device.reporting_failure(), FilterContext() as built:
        workers = [
            built.enter_context(closing(ChainRunner(device.fork(), chain)))
            for _ in range(device.tuning.in_flight)
        ]
        with spread("filter", [*map(worker, workers)], frames, len(workers) + 2) as results:
            yield results
