"""Rendering the viewer's frame, and the timeline's thumbnails.

The exact frame has one thread, which may have to decode for a second. Drafts have another, and are made from
what is at hand: a proxy, or a frame that is decoded already. The viewer gets whichever is the better.
"""

import math
import time
from contextlib import suppress
from functools import partial

from stabilizer import CancelledError, Plan
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.preview import (
    PREROLL,
    ClipProxies,
    Composer,
    Previewer,
    PreviewFrame,
    PreviewImage,
    PreviewRequest,
    StandIn,
    ViewOptions,
)

from ..devices import DeviceSelection
from ..events import EventBus
from ..notices import NoticeBoard
from ..playhead import Playhead
from ..tasks import IsStale, LatestTaskRunner, Post
from .proxies import ProxyKeeper

# All are in seconds.
REST = 0.12  # for which a drag or a slider must rest, before the exact frame is begun
MAX_LAG = 0.2  # of playback, by which exact frames may trail before drafts step in
CATCH_UP = 0.5  # that decoding is given to keep up with fast or backward playback
READ_ON = 2.0  # of the clip: within this, decoding that is under way is still of use


class FrameStage:
    """Keeps `frame` in step with the playhead, the plan and the view, in the background."""

    def __init__(
        self, post: Post, events: EventBus, notices: NoticeBoard, devices: DeviceSelection, playhead: Playhead
    ) -> None:
        self._events = events
        self._notices = notices
        self._devices = devices
        self._playhead = playhead
        self.view = ViewOptions()
        self.frame: PreviewFrame | None = None
        self._clip: ProjectClip | None = None
        self._plan: Plan | None = None
        self._latest: PreviewRequest | None = None
        self._creeps_back = False  # whether the playhead is going backwards where there are no proxies
        self._revision = self._shown_revision = 0  # counts the changes of plan, view and device
        self._exact_time = math.inf  # of the latest exact frame, shown or not
        self._previewer, self._drafter = Previewer(), Composer()
        self._exact_runner = LatestTaskRunner("preview", post, self._show_error)
        self._draft_runner = LatestTaskRunner("draft", post, self._show_error)
        self._keeper = ProxyKeeper(post, self._on_new_proxies, self._show_error)

    def thumbnail_at(self, time: float) -> PreviewImage | None:
        """A small original from near a time, if one is at hand. "thumbnails" tells of better ones."""
        return self._keeper.thumbnail_at(time)

    def open(self, clip: ProjectClip) -> None:
        """Show the frames of a clip that is known to open."""
        self._clip = clip
        self.render()
        self._keeper.open(self._request(clip))

    def clear(self) -> None:
        """Forget the clip, and abandon the work on it without waiting."""
        self._clip = self._plan = self._latest = self.frame = None
        self._exact_time = math.inf
        self._keeper.clear()
        self._draft_runner.cancel()
        self._exact_runner.cancel()
        self._exact_runner.submit(lambda _: self._previewer.close())  # or its card could not be ejected

    def close(self) -> None:
        self.clear()
        self._draft_runner.close(self._drafter.close)
        self._exact_runner.close(self._previewer.close)
        self._keeper.close()

    def set_plan(self, plan: Plan | None) -> None:
        self._plan = plan
        self.render()

    def set_view(self, view: ViewOptions) -> None:
        if view != self.view:
            self.view = view
            self.render()

    def render(self) -> None:
        if not self._clip:
            return
        request = self._request(self._clip)
        previous, self._latest = self._latest or request, request
        if request.time != previous.time:
            self._creeps_back = 0 < previous.time - request.time < READ_ON and not self._has_proxy(request)
        if request._replace(time=previous.time, may_downscale=previous.may_downscale) != previous:
            self._revision += 1
        self._keeper.is_playing = self._playhead.speed != 0
        self._keeper.give_way(request.time)
        if request.device != previous.device:
            self._keeper.open(request)
        if self._playhead.speed:
            self._render_playing(request)
        else:
            self._render_paused(request, previous)

    def _request(self, clip: ProjectClip) -> PreviewRequest:
        return PreviewRequest(
            source=clip.recording,
            fps=clip.settings.fps,
            device=self._devices.choice,
            plan=self._plan,
            time=self._playhead.time,
            view=self.view,
            may_downscale=self._playhead.speed != 0,
        )

    # What to ask for

    def _render_paused(self, request: PreviewRequest, previous: PreviewRequest) -> None:
        is_dragged, is_near = self._playhead.scrubbing, self._previewer.is_near(request)
        # A plain warp of a decoded frame is almost as quick at full size as its draft, if its thread is free.
        is_quick = self.frame and self.frame.is_exact and not request.fills_border
        has_slow_plan = not (is_quick or (self.frame and self.frame.request.plan is request.plan))
        if is_dragged or has_slow_plan or not is_near:
            self._start_draft(request)
        if is_dragged:  # a slow drag where there are no proxies has only the decoder
            waits = self._has_proxy(request) or abs(request.time - previous.time) > READ_ON
        else:
            waits = has_slow_plan and is_near
        self._start_exact(request, REST if waits else 0)

    def _render_playing(self, request: PreviewRequest) -> None:
        playhead = self._playhead
        pace, interval = playhead.speed * playhead.rate, playhead.duration / len(playhead.frame_times)
        trails = abs(request.time - self._exact_time) > max(MAX_LAG * abs(pace), 2 * interval)
        if trails:
            self._start_draft(request)
        had_its_chance = pace != 1 and playhead.clock() - playhead.anchor[1] > CATCH_UP
        if not (trails and had_its_chance and self._has_proxy(request)):
            self._start_exact(request, 0)

    def _has_proxy(self, request: PreviewRequest) -> bool:
        return bool((proxies := self._keeper.proxies) and proxies.store.has_near(request.time))

    def _on_new_proxies(self) -> None:
        if self._latest and not (self.frame and self.frame.is_exact and self.frame.request is self._latest):
            self._start_draft(self._latest)
        self._events.emit("thumbnails")

    def _start_draft(self, request: PreviewRequest) -> None:
        proxies = self._keeper.proxies
        self._draft_runner.submit(
            lambda _: self._draft(request, proxies),
            partial(self._offer, self._revision),
            deliver_superseded=True,
        )

    def _start_exact(self, request: PreviewRequest, delay: float) -> None:
        task = partial(self._exact, request, time.monotonic() + delay)
        self._exact_runner.submit(task, partial(self._offer, self._revision), deliver_superseded=True)

    # In the background

    def _draft(self, request: PreviewRequest, proxies: ClipProxies | None) -> PreviewFrame | None:
        found = self._previewer.at_hand(request)
        distance = abs(found[0].time - request.time) if found else math.inf
        if proxies and (proxy := proxies.stand_in(request, within=distance)):
            found = proxy, proxies.info
        return self._drafter.compose(request, found[1], found[0]) if found else None

    def _exact(self, request: PreviewRequest, begin_at: float, is_stale: IsStale) -> PreviewFrame | None:
        while time.monotonic() < begin_at and not is_stale():
            time.sleep(REST / 20)

        def on_decoded(decoded: StandIn) -> None:
            proxies = self._keeper.proxies  # first: it is this clip's if the clip is still wanted afterwards
            if self._is_left_behind(request, decoded.time):
                raise CancelledError("the playhead has moved on")
            self._keeper.give_way(request.time)
            if proxies:
                proxies.store.add(*decoded)

        with suppress(CancelledError):
            return None if is_stale() else self._previewer.render(request, on_decoded)
        return None

    def _is_left_behind(self, request: PreviewRequest, decoded: float) -> bool:
        """Whether decoding for a request, which has come to this time, no longer leads to the playhead."""
        latest = self._latest
        if not latest or (latest.source, latest.fps) != (request.source, request.fps):
            return True
        if latest.time > request.time + READ_ON:
            return self._previewer.seeking_saves(request.time, latest.time)
        # Going backwards, each new seek would be overtaken too. This one leaves proxies on its way.
        return latest.time < (min(decoded, request.time) if self._creeps_back else request.time) - PREROLL

    # What to show

    def _offer(self, revision: int, frame: PreviewFrame | None) -> None:
        if not frame:
            return
        if frame.is_exact:
            self._exact_time = frame.request.time
        is_final = frame.is_exact and frame.request is self._latest
        if (
            is_final
            or not self.frame
            or self._merit(revision, frame) >= self._merit(self._shown_revision, self.frame)
        ):
            self.frame, self._shown_revision = frame, revision
            if frame.error:
                self._show_error(frame.error)
            self._events.emit("frame")

    def _merit(self, revision: int, frame: PreviewFrame) -> tuple[int, float, bool]:
        """A sort key that is highest for the newest plan and view, and then for the nearest frame."""
        shown = frame.request.time if frame.is_exact else frame.time
        return revision, -round(abs(shown - self._playhead.time), 3), frame.is_exact

    def _show_error(self, text: str) -> None:
        if not ((notice := self._notices.current) and notice.text == text):  # every frame may fail alike
            self._notices.show_error(text)
