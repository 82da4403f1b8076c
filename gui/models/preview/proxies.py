"""The thread that looks after the proxies of the clip in view."""

import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress

from stabilizer import StabilizerError
from stabilizer.preview import ClipProxies, PreviewImage, PreviewRequest

from ..tasks import IsStale, LatestTaskRunner, Post

POLL_INTERVAL = 0.25  # seconds between looks at what an analysis has added
NEWS_INTERVAL = 0.1  # seconds, at least, between updates of the thumbnails
# Seconds for which filling waits: after the viewer has worked, and after an analysis has added a proxy.
AFTER_VIEWER, AFTER_ANALYSIS = 0.5, 3.0


class ProxyKeeper:
    """Surveys the clip, makes thumbnails, and fills in the proxies that nothing else brings.

    It gives way by waiting. At a low priority it would be set aside while it holds the interpreter's lock,
    and stall the window. `on_news` is called on the window's thread when there are better thumbnails.
    """

    def __init__(self, post: Post, on_news: Callable[[], object], on_error: Callable[[str], object]) -> None:
        self._post, self._on_news = post, on_news
        self._runner = LatestTaskRunner("proxies", post, on_error)
        self._wake = threading.Event()
        self._opened: list[ClipProxies] = []  # the clip's, once they are open. Each clip has its own list
        self._playhead_time = self._viewer_worked_at = 0.0
        self.is_playing = False

    @property
    def proxies(self) -> ClipProxies | None:
        return next(iter(self._opened), None)

    def thumbnail_at(self, time: float) -> PreviewImage | None:
        if not (proxies := self.proxies):
            return None
        image, could_be_better = proxies.filmstrip.at(time)
        if could_be_better:
            self._wake.set()
        return image

    def open(self, request: PreviewRequest) -> None:
        opened = self._opened = []
        self._runner.submit(lambda is_stale: self._keep(request, opened, is_stale))
        self._wake.set()

    def give_way(self, playhead_time: float) -> None:
        """Note that the viewer is at work. Any thread may call it."""
        self._playhead_time, self._viewer_worked_at = playhead_time, time.monotonic()

    def clear(self) -> None:
        self._opened = []
        self._runner.cancel()
        self._wake.set()

    def close(self) -> None:
        self.clear()
        self._runner.close()

    def _keep(self, request: PreviewRequest, opened: list[ClipProxies], is_stale: IsStale) -> None:
        # The viewer tells of a clip that cannot be read, or of a device that fails.
        with suppress(StabilizerError, OSError), closing(ClipProxies(request)) as proxies:
            opened.append(proxies)
            analysed_at, looked_at = time.monotonic(), 0.0  # an analysis may be about to begin
            while not is_stale():
                if (now := time.monotonic()) >= looked_at + NEWS_INTERVAL:
                    self._wake.clear()
                    looked_at = now
                    analysed_at = now if proxies.store.refresh() else analysed_at
                    if proxies.update_filmstrip():
                        self._post(lambda: is_stale() or self._on_news())
                is_idle = now > max(self._viewer_worked_at + AFTER_VIEWER, analysed_at + AFTER_ANALYSIS)
                filler = proxies.filler
                surveys = not (filler.has_overview and self.is_playing)
                if (surveys and filler.survey()) or (is_idle and filler.fill(self._playhead_time)):
                    time.sleep(min(time.monotonic() - now, NEWS_INTERVAL))  # so it works half of the time
                elif not is_stale() and self._wake.wait(POLL_INTERVAL) and not is_stale():
                    time.sleep(max(looked_at + NEWS_INTERVAL - time.monotonic(), 0))
