"""Rendering a stream of requests in order, with several frames in flight."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from math import prod
from queue import Empty, SimpleQueue

from ..backends.base import Backend
from ..core.frame import Frame
from ..core.threads import batched, parallel_map, prefetch
from ..core.video_info import VideoInfo
from ..video.av_frames import AvFrame, blank_av_frame, plane_views
from .config import RenderConfig
from .frame_renderer import FrameRenderer
from .requests import RenderRequest

MAX_BATCH = 4  # frames
BATCH_PIXELS = 8_400_000
SOFTWARE_BATCH_PIXELS = 2_100_000  # a software encoder is the limit, so more would only take memory


def batch_size(backend: Backend, info: VideoInfo, for_software_encoder: bool = False) -> int:
    """How many frames to pass between threads at once. Beside a GPU, a handover costs as much as the work."""
    if backend.render_threads == 1:
        return 1
    pixels = SOFTWARE_BATCH_PIXELS if for_software_encoder else BATCH_PIXELS
    return min(max(pixels // prod(info.size), 1), MAX_BATCH)


@contextmanager
def render_stream(
    backend: Backend,
    config: RenderConfig,
    requests: Iterable[RenderRequest],
    *,
    for_software_encoder: bool = False,
) -> Iterator[Iterator[Frame]]:
    """The output frame of each request. A frame's memory is reused once the next is asked for."""
    pool, batch = _FramePool(config.result), batch_size(backend, config.source, for_software_encoder)
    if config.fills:
        with (
            backend.reporting_failure(),
            closing(FrameRenderer(backend, config)) as renderer,
            prefetch("fill meshes", iter(requests), ahead=1) as ready,
            prefetch(config.stage, _filled(renderer, config.reach, ready, pool), ahead=1) as filled,
        ):
            yield pool.recycled(filled)
        return

    def worker(renderer: FrameRenderer) -> Callable[[list[RenderRequest]], Sequence[Frame]]:
        def render(some: list[RenderRequest]) -> Sequence[Frame]:
            outs = [pool.take() for _ in some]
            renderer.render_many(some, outs)
            return outs

        return render

    with backend.reporting_failure(), ExitStack() as renderers:
        workers = [
            worker(renderers.enter_context(closing(FrameRenderer(backend, config, batch))))
            for _ in range(_thread_count(backend, config, for_software_encoder))
        ]
        with parallel_map(config.stage, workers, batched(requests, batch), len(workers) + 1) as results:
            yield pool.recycled(chain.from_iterable(results))


def _filled(
    renderer: FrameRenderer, reach: int, requests: Iterable[RenderRequest], pool: "_FramePool"
) -> Iterator[Frame]:
    """Cache each request's frame as it comes, and render it once the `reach` after it have come too.

    It is the work of one thread with one queue, so that there is one cache, and no frame is uploaded twice.
    """
    assert renderer.cache
    waiting: deque[RenderRequest] = deque()
    for request in requests:
        due = []  # those whose neighbours this frame might displace
        while waiting and waiting[0].number + reach < request.number:
            due.append(waiting.popleft())
        yield from (renderer.render(each, pool.take()) for each in due[:-1])
        if due:  # the device works on the last while the host copies this frame
            renderer.start(due[-1:])
        assert request.frame
        renderer.cache.store(request.number, request.frame, request.time)
        waiting.append(request._replace(frame=None))
        if due:
            renderer.finish([out := pool.take()])
            yield out
    for request in waiting:
        yield renderer.render(request, pool.take())


def _thread_count(backend: Backend, config: RenderConfig, for_software_encoder: bool) -> int:
    if not config.is_plain_warp:
        return backend.render_threads
    # Each thread holds several frames, and one alone warps faster than software encodes.
    return 1 if for_software_encoder else backend.plain_warp_threads


class _FramePool:
    """Output frames to use again, since new memory costs a page fault for every 4 KB."""

    def __init__(self, info: VideoInfo) -> None:
        self._info = info
        self._free: SimpleQueue[AvFrame] = SimpleQueue()

    def take(self) -> AvFrame:
        try:
            av_frame = self._free.get_nowait().av_frame
        except Empty:
            return blank_av_frame(self._info)
        av_frame.make_writable()  # an encoder that still holds the memory keeps it
        return AvFrame(self._info.format, plane_views(av_frame, self._info.format), av_frame)

    def recycled(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """Yield each frame, and take it back when the next is asked for."""
        for frame in frames:
            yield frame
            assert isinstance(frame, AvFrame)
            self._free.put(frame)
