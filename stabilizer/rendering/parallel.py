"""Doing a clip's tasks, with several frames in flight."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from math import prod
from queue import Empty, SimpleQueue

import numpy as np

from ..core.frame import Frame
from ..core.threads import batched, spread
from ..core.video_info import VideoInfo
from ..imaging.device_frame import DeviceFrame
from ..opencl.device import Device
from ..video.av_frames import AvFrame, blank, views
from ..warp.warper import Warper
from .config import RenderConfig
from .filtering import reporting_failure
from .frame_renderer import view_on
from .requests import RenderRequest

HANDED_PIXELS = 8_400_000
HANDED_TO_SOFTWARE = 2_100_000  # such an encoder is the limit, so more would only take memory

Worker = Callable[[list[RenderRequest]], Sequence[Frame]]


def handed_at_once(device: Device | None, info: VideoInfo, for_software_encoder: bool = False) -> int:
    """Frames for each handover between threads, which beside a GPU costs as much as the work."""
    fitting = (HANDED_TO_SOFTWARE if for_software_encoder else HANDED_PIXELS) // prod(info.size)
    return min(max(fitting, 1), 4) if device and device.tuning.in_flight > 1 else 1


@contextmanager
def shown(
    device: Device | None,
    recipe: RenderConfig,
    tasks: Iterable[RenderRequest],
    *,
    for_software_encoder: bool = False,
) -> Iterator[Iterator[Frame]]:
    """The output for each task. A frame is reused once the next is asked for."""
    spare, batch = _SpareFrames(recipe.result), handed_at_once(device, recipe.source, for_software_encoder)

    def worker() -> Worker:
        if device and batch > 1 and recipe.is_plain_warp:
            return _all_at_once(device.fork(), recipe, batch, spare)
        view = built.enter_context(closing(view_on(device, recipe)))
        return lambda some: [view.show(task, spare.take()) for task in some]

    with reporting_failure(device), ExitStack() as built:
        workers = [worker() for _ in range(_worker_count(device, recipe, for_software_encoder))]
        with spread(recipe.stage, workers, batched(tasks, batch), len(workers) + 1) as results:
            yield spare.recycled(chain.from_iterable(results))


def _worker_count(device: Device | None, recipe: RenderConfig, for_software_encoder: bool) -> int:
    # Each worker holds several frames, and one alone warps faster than software encodes.
    if not device or (for_software_encoder and recipe.is_plain_warp):
        return 1
    return device.tuning.plain_warps if recipe.is_plain_warp else device.tuning.in_flight


class _SpareFrames:
    """New memory costs a page fault for every 4 KB."""

    def __init__(self, info: VideoInfo) -> None:
        self._info = info
        self._frames: SimpleQueue[AvFrame] = SimpleQueue()

    def take(self) -> AvFrame:
        try:
            picture = self._frames.get_nowait().picture
        except Empty:
            return blank(self._info)
        picture.make_writable()  # an encoder that still holds the memory keeps it
        return AvFrame(self._info.format, views(picture, self._info.format), picture)

    def recycled(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        for frame in frames:
            yield frame
            assert isinstance(frame, AvFrame)
            self._frames.put(frame)


def _all_at_once(device: Device, recipe: RenderConfig, batch: int, spare: _SpareFrames) -> Worker:
    """The frames share each launch and transfer, which cost a GPU's driver more than the warp takes."""
    source, result = (DeviceFrame(device, info, layers=batch) for info in (recipe.source, recipe.result))
    warper = Warper(source, result, recipe.settings.interpolation, "REPEAT")

    def show(tasks: list[RenderRequest]) -> Sequence[Frame]:
        meshes, outs = [task.warps[0].offsets for task in tasks], [spare.take() for _ in tasks]
        source.upload(*(task.frame for task in tasks))
        warper.warp(np.array(meshes + meshes[-1:] * (batch - len(tasks))))
        result.download_layers(outs)
        return outs

    return show
