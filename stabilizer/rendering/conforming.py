"""The last step for an output that any player must show: whole pictures of square pixels, in SDR."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..backends.base import Backend, BackendFrame
from ..core.geometry import Geometry, identity_mesh
from ..core.video_info import VideoInfo
from ..filters.chain import FilterChain
from ..filters.stages import FilterContext
from ..filters.tonemap import Tonemap
from ..imaging.launches import Launch
from ..settings.purposes import is_for_players
from ..settings.schema import Settings

LARGEST_PLAYABLE = 2160, 4096  # the short side and the long one, within H.264's level 5.2


class Conforming:
    """Brings frames like `source` to what players take, if the settings' purpose asks for that.

    Of two fields it shows the first. The pixel format is left to the encoder.
    """

    def __init__(self, source: VideoInfo, settings: Settings) -> None:
        self._interpolation = settings.interpolation
        self._source = self._shaped = source
        if is_for_players(settings):
            geometry = _playable(source.geometry, may_shrink=not settings.size)
            self._shaped = replace(source.with_geometry(geometry), field_order=(), psf_order=())
        is_too_bright = is_for_players(settings) and source.colour.is_hdr
        self._tone_map = FilterChain([Tonemap()] * is_too_bright, self._shaped)
        self.result = self._tone_map.result

    def build(
        self, backend: Backend, source: BackendFrame, context: FilterContext
    ) -> tuple[list[Launch], BackendFrame]:
        """The launches to queue for each frame that `source` holds, and where they leave the result."""
        shaping: list[Launch] = []
        if self._shaped != self._source:
            shaped = backend.frame(self._shaped)
            shaping, source = [self._reshaping(backend, source, shaped)], shaped
        tone_map, result = backend.filters(self._tone_map, source, context)
        return shaping + tone_map, result

    def _reshaping(self, backend: Backend, source: BackendFrame, result: BackendFrame) -> Launch:
        size, wanted, fields = np.array(self._source.size), self._shaped.size, self._source.field_order
        read = np.where(abs(size - wanted) <= 1, wanted, size)  # to scale by one pixel would only blur
        nodes = identity_mesh(2, 2)
        positions = nodes * read - 0.5
        if fields:
            source, positions = source.field(fields[0]), (positions - (0, fields[0])) / (1, 2)
        warp = backend.warp(source, result, self._interpolation, reduction=float(max(read / wanted)))
        return partial(warp.compose, (positions - (nodes * wanted - 0.5)).astype(np.float32))


def _playable(geometry: Geometry, *, may_shrink: bool) -> Geometry:
    """The same shape in square pixels, with even sides."""
    shown = geometry.display_size
    scale = min(*LARGEST_PLAYABLE / np.sort(shown), 1) if may_shrink else 1
    exact = geometry.resized(shown * scale, 1.0)
    return replace(exact, width=max(exact.width // 2, 1) * 2, height=max(exact.height // 2, 1) * 2)
