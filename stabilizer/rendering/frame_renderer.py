"""The one renderer of frames: for files, previews, the library's `Renderer` and live video."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..backends.base import Backend, BackendFrame, BackendTransit
from ..core.frame import Frame, PixelFormat
from ..core.geometry import identity_mesh
from ..filters.chain import FilterChain
from ..filters.stages import FilterContext
from ..filters.tonemap import Tonemap
from ..imaging.launches import Launch, enqueue
from ..imaging.packing import packed_info
from .config import RenderConfig
from .frame_cache import FrameCache
from .requests import RenderRequest
from .warp_stages import CachedWarpStage, WarpStage


class FrameRenderer:
    """Renders frames in any order: pre-filters, warp, letterbox, post-filters, then an overlay or comparison.

    It allocates once, and a frame stays in the backend's memory from the first step to the last. It serves
    one thread at a time. A plain warp works in the host's own memory where the backend can.

    To fill a border it has a `cache`, and reads frames only from there: store a request's own frame first,
    and those of its neighbours that can be had.
    """

    def __init__(self, backend: Backend, config: RenderConfig) -> None:
        backend.check_settings(config.settings)
        self._backend = backend = backend.fork()
        self._is_plain = config.is_plain_warp
        self._context = FilterContext()
        settings = config.settings

        warped = backend.frame(config.placement.result)
        self.cache = FrameCache(backend, config, self._context) if config.fills else None
        self._warp = (
            CachedWarpStage(backend, config, self.cache, warped)
            if self.cache
            else WarpStage(backend, config, self._context, warped)
        )
        self._post: list[Launch] = []
        self._result = warped
        if not config.draws_on_warp:
            self._post, self._result = backend.filters(config.post, warped, self._context)

        canvas = warped if config.draws_on_warp else self._warp.source
        self._painter = backend.painter(canvas) if settings.debug_view else None
        self._comparison: list[Launch] = []
        if settings.compare:
            self._comparison, self._result = self._side_by_side(config, self._result)
        elif settings.debug_view:
            self._result = canvas
        self._conforming, self._result = config.conforming.build(backend, self._result, self._context)
        self._packings: dict[PixelFormat, tuple[Callable[[BackendFrame], None], BackendFrame]] = {}
        self._latest: BackendTransit | None = None

    @property
    def is_done(self) -> bool:
        """Whether the backend has finished all that was started."""
        return self._latest is None or self._latest.is_done

    def render(self, request: RenderRequest, out: Frame) -> Frame:
        """Fill `out`, any frame like the config's `result`, and return it."""
        self._queue(request, None, self._result)
        return self._result.download(out)

    def start(self, request: RenderRequest, out: Frame, *, packed: bool, borrow: bool) -> BackendTransit:
        """Queue the work that fills `out`, which has plain rows. Further frames may be started meanwhile.

        `out` is like the config's `result` or, if it is `packed`, has a `packed_info` of that. The request's
        frame is free to change when this returns, unless we may `borrow` it until the work is done.
        """
        transit, source = self._backend.transit(), None
        if borrow and self._is_plain and request.frame:
            source = transit.borrow(request.frame, self._warp.source)
        pack, result = self._packing(out.format) if packed else (None, self._result)
        if pack or self._is_plain:
            result = transit.borrow(out, result, writes=True) or result
        self._queue(request, source, self._result if pack else result)
        if pack:
            pack(result)
        transit.download(result, out)
        self._latest = transit
        return transit

    def close(self) -> None:
        self._latest = None
        self._context.close()

    def _queue(self, request: RenderRequest, source: BackendFrame | None, result: BackendFrame) -> None:
        """Queue the work for a request. Only a plain warp can take other frames than its own."""
        if self._is_plain:
            assert isinstance(self._warp, WarpStage)
            self._warp.run_plain(request, source, result)
            return
        self._context.time = request.time
        self._warp.run(request)
        enqueue(self._post)
        if self._painter:
            for stroke in request.strokes:
                self._painter.lines(*stroke)
        enqueue(self._comparison)
        enqueue(self._conforming)

    def _packing(self, layout: PixelFormat) -> tuple[Callable[[BackendFrame], None], BackendFrame]:
        """What converts the result to this format, and a frame for it to fill."""
        if layout not in self._packings:
            packed = self._backend.frame(packed_info(self._result.info, layout))
            self._packings[layout] = self._backend.packer(self._result, packed), packed
        return self._packings[layout]

    def _side_by_side(self, config: RenderConfig, after: BackendFrame) -> tuple[list[Launch], BackendFrame]:
        """The launches that put the source beside `after`, and the frame that they fill."""
        backend, result = self._backend, self._backend.frame(config.composed)
        # Of the filters, the source gets only a tone map, as both halves must share one set of colour tags.
        tonemaps = [each for each in (*config.pre.filters, *config.post.filters) if isinstance(each, Tonemap)]
        launches, before = backend.filters(
            FilterChain(tonemaps, config.source), self._warp.source, self._context
        )
        if (alike := replace(after.info, geometry=before.info.geometry)) != before.info:
            conversion, before = backend.converted(before, alike)
            launches += conversion
        left, right = (result.region(*half) for half in config.halves)
        reduction = float(np.max(np.divide(before.info.size, left.info.size)))
        scaler = backend.warp(before, left, config.settings.interpolation, reduction=reduction)
        offsets = before.info.geometry.stored_offsets(identity_mesh(2, 2), left.info.size)
        return [*launches, partial(scaler.compose, offsets), partial(right.copy_from, after)], result
