"""The frames around the one being rendered, kept in the backend's memory to fill its border from."""

from ..backends.base import Backend, BackendFrame
from ..core.frame import Frame
from ..filters.stages import FilterContext
from ..imaging.launches import enqueue
from .config import RenderConfig

PASSED = -1  # the number of a frame that the caller hands in. It has a layer of its own, and is no neighbour


class FrameCache:
    """Pre-filtered frames by their number in the plan, in `config.cached_frames` layers of one buffer.

    A frame's layer follows from its number, so no two within `config.reach` of one frame displace each other.
    """

    def __init__(self, backend: Backend, config: RenderConfig, context: FilterContext) -> None:
        self._context = context
        self.layers = backend.frames(config.pre.result, config.cached_frames)
        self._numbers: list[int | None] = [None] * len(self.layers)
        self.versions = [0] * len(self.layers)  # how often each has been written
        self._originals = backend.frames(config.source, len(self.layers)) if config.caches_originals else None
        self._is_direct = not (config.pre.filters or backend.stages_transfers)
        if not self._is_direct:
            self._source = backend.frame(config.source)
            self._pre, self._filtered = backend.filters(config.pre, self._source, context)

    def __contains__(self, number: int) -> bool:
        return self._numbers[self.layer_of(number)] == number

    def layer_of(self, number: int) -> int:
        """The index in `layers` that this frame has, or would have."""
        ring = len(self.layers) - 1
        return ring if number == PASSED else number % ring

    def original(self, number: int) -> BackendFrame:
        """A frame as it was before the filters, for a comparison."""
        return (self._originals or self.layers)[self.layer_of(number)]

    def store(self, number: int, frame: Frame, time: float) -> None:
        """Upload a frame, and filter it as of its `time`. It is free to change when this returns."""
        layer = self.layer_of(number)
        self._numbers[layer] = None  # in case this fails half-way
        self.versions[layer] += 1
        if self._is_direct:
            self.layers[layer].upload(frame)
        else:
            self._context.time = time
            self._source.upload(frame)
            enqueue(self._pre)
            self.layers[layer].copy_from(self._filtered)
            if self._originals:
                self._originals[layer].copy_from(self._source)
        self._numbers[layer] = number

    def forget(self, number: int | None = None) -> None:
        """Drop one frame, or all."""
        self._numbers = [None if number in (None, each) else each for each in self._numbers]
