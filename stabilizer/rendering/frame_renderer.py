"""The one renderer of frames: for files, previews, the library's `Renderer` and live video."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..backends.base import Backend, BackendFrame
from ..core.frame import Frame
from ..core.geometry import identity_mesh
from ..filters.chain import FilterChain
from ..filters.stages import FilterContext
from ..filters.tonemap import Tonemap
from ..imaging.launches import Launch, enqueue
from .config import RenderConfig
from .frame_cache import FrameCache
from .requests import RenderRequest
from .warp_stages import CachedWarpStage, WarpStage


class FrameRenderer:
    """Renders frames in any order: pre-filters, warp, letterbox, post-filters, then an overlay or comparison.

    It allocates once, and a frame stays in the backend's memory from the first step to the last. It serves
    one thread at a time. A plain warp takes up to `batch` frames in each launch and transfer, which cost a
    GPU's driver more than the warp itself.

    To fill a border it has a `cache`, and reads frames only from there: store a request's own frame first,
    and those of its neighbours that can be had.
    """

    def __init__(self, backend: Backend, config: RenderConfig, batch: int = 1) -> None:
        backend.check_settings(config.settings)
        self._backend = backend = backend.fork()
        self._batch = batch if config.is_plain_warp else 1
        self._context = FilterContext()
        settings = config.settings

        warped = backend.frame(config.placement.result, self._batch)
        self.cache = FrameCache(backend, config, self._context) if config.fills else None
        self._warp = (
            CachedWarpStage(backend, config, self.cache, warped)
            if self.cache
            else WarpStage(backend, config, self._context, warped, self._batch)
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

    def render(self, request: RenderRequest, out: Frame) -> Frame:
        """Fill `out`, a frame like the config's `result`, and return it."""
        self.start([request])
        self.finish([out])
        return out

    def render_many(self, requests: Sequence[RenderRequest], outs: Sequence[Frame]) -> None:
        """Fill each of `outs`, sharing launches where it can."""
        for first in range(0, len(requests), self._batch):
            self.start(requests[first : first + self._batch])
            self.finish(outs[first : first + self._batch])

    def close(self) -> None:
        self._context.close()

    def start(self, requests: Sequence[RenderRequest]) -> None:
        """Queue the work for up to a batch. Until `finish`, only the cache may be used."""
        request = requests[0]  # several come only to a plain warp, which reads just their frames and meshes
        self._context.time = request.time
        self._warp.run(requests)
        enqueue(self._post)
        if self._painter:
            for stroke in request.strokes:
                self._painter.lines(*stroke)
        enqueue(self._comparison)

    def finish(self, outs: Sequence[Frame]) -> None:
        """Wait for what was started, and fill `outs` with it."""
        self._result.download_layers(outs)

    def _side_by_side(self, config: RenderConfig, after: BackendFrame) -> tuple[list[Launch], BackendFrame]:
        """The launches that put the source beside `after`, and the frame that they fill."""
        backend, result = self._backend, self._backend.frame(config.result)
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
