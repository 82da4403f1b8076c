"""Rendering the real frames of a clip for the screen, before and after stabilizing."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..core.errors import SourceError
from ..core.sources import Source
from ..core.timing import TIME_TOLERANCE
from ..core.video_info import VideoInfo
from ..rendering.config import reach_for
from ..video.clip import Clip, TimedFrame
from ..video.read.fingerprints import file_states
from ..video.read.opening import open_clip
from ..video.read.seeker import Seeker
from .composer import Composer, StandIn
from .data import PreviewFrame, PreviewRequest

QUICK_FRAMES = 3  # so many are decoded too quickly for a stand-in to be worth showing


class _OpenClip(NamedTuple):
    key: tuple[Source, float | None, str | None]  # all that it was opened with
    seeker: Seeker
    info: VideoInfo  # for display
    file_states: tuple[tuple[int, ...], ...]


class Previewer:
    """Decodes and composes the frames that are asked for. The clip stays open while requests can use it.

    One thread at a time may render. Any may ask what is `at_hand` or `is_near`.
    """

    def __init__(self) -> None:
        self._composer = Composer()
        self._open: _OpenClip | None = None
        self._on_decoded: Callable[[StandIn], object] | None = None

    def render(
        self, request: PreviewRequest, on_decoded: Callable[[StandIn], object] | None = None
    ) -> PreviewFrame:
        """Raises SourceError if the clip cannot be read. A failure to stabilize goes in the frame's error.

        `on_decoded` gets each frame that is decoded on the way. It may raise CancelledError.
        """
        self._on_decoded = on_decoded
        opened = self._opened(request)
        try:
            preview = self._composer.compose(request, opened.info, opened.seeker)
            # To a decoder, a file that has gone only ends early or is damaged.
            is_in_doubt = opened.seeker.is_at_end or "damage" in opened.seeker.clip.warnings
            if not (is_in_doubt and _has_changed(opened)):
                return preview
        except (SourceError, OSError):
            if not _has_changed(opened):
                self.close()  # its file may be closed
                raise
        self.close()
        opened = self._opened(request)  # which says what has become of it
        return self._composer.compose(request, opened.info, opened.seeker)

    def at_hand(self, request: PreviewRequest) -> tuple[StandIn, VideoInfo] | None:
        """The nearest frame that is decoded already, if there is one, and the clip's info."""
        if not ((opened := self._open_for(request)) and (held := opened.seeker.held)):
            return None
        timed = min(held, key=lambda each: abs(each.time - request.time))
        return StandIn(timed.time, timed.frame), opened.info

    def is_near(self, request: PreviewRequest) -> bool:
        """Whether the frame needs hardly any decoding."""
        if not ((opened := self._open_for(request)) and (held := opened.seeker.held)):
            return False
        reach = held[-1].time + QUICK_FRAMES / opened.seeker.clip.rate
        return held[0].time <= request.time + TIME_TOLERANCE <= reach

    def seeking_saves(self, after: float, until: float) -> bool:
        """Whether a frame at `until` is had sooner by a seek than by reading on. For the rendering thread."""
        return not self._open or self._open.seeker.clip.seeking_saves(after, until)

    def close(self) -> None:
        """Close the clip and the renderers. A later request opens them again."""
        self._composer.close()
        opened, self._open = self._open, None
        if opened:
            opened.seeker.clip.store = None
            opened.seeker.clip.close()

    def frames(self, clip: Clip, start: float) -> Iterator[TimedFrame]:
        """As the clip's FrameStore, it sees what a seek passes over too."""
        for timed in clip.decoded_frames(start):
            if self._on_decoded:
                self._on_decoded(StandIn(timed.time, timed.frame))
            yield timed

    def _open_for(self, request: PreviewRequest) -> _OpenClip | None:
        opened = self._open
        return opened if opened and opened.key == (request.source, request.fps, request.device) else None

    def _opened(self, request: PreviewRequest) -> _OpenClip:
        if not (opened := self._open_for(request)):
            self.close()
            clip = open_clip(request.source, request.fps)
            try:
                info = self._composer.display(request.device).info_of(clip)
            except BaseException:
                clip.close()
                raise
            clip.store = self
            key = request.source, request.fps, request.device
            opened = self._open = _OpenClip(key, Seeker(clip), info, file_states(clip.files))
        # Each new plan fills its cache afresh, which should take no decoding.
        opened.seeker.keep(2 * reach_for(opened.info.frame_bytes) + 2 if request.fills_border else 0)
        return opened


def _has_changed(opened: _OpenClip) -> bool:
    return file_states(opened.seeker.clip.files) != opened.file_states
