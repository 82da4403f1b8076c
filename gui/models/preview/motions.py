"""Getting the motion of the clip in view."""

import time
from collections.abc import Callable
from functools import partial

from stabilizer import Motion
from stabilizer.preview import motion_at_hand, seconds_covered

from ..analysis.needs import Needs
from ..analysis.scheduler import Analyses, Request
from ..analysis.worker import Analysed, DraftMotion
from ..notices import NoticeBoard
from ..tasks import IsStale, LatestTaskRunner, Post

TRACKING_DELAY = 0.4  # seconds before other tracks are sought, as the range may still be moving


class MotionStage:
    """Holds the best motion that there is so far, and has the one that an export would use made.

    Until that comes, a draft serves, or a motion from before an edit. `on_change` tells of each.
    """

    def __init__(
        self, post: Post, notices: NoticeBoard, analyses: Analyses, on_change: Callable[[], object]
    ) -> None:
        self._notices = notices
        self._analyses = analyses
        self._on_change = on_change
        self._runner = LatestTaskRunner("motion", post, self._on_failed)
        self._needs: Needs | None = None
        self._tracked_for: Needs | None = None  # None while the motion is a draft
        self.motion: Motion | None = None
        self.missing: dict[str, str] = {}  # as in `Analysed`
        self.is_final = False  # whether the motion is an export's

    @property
    def is_tracked(self) -> bool:
        """Whether the motion has the right tracks, whatever else it lacks."""
        return bool(self._needs and self._tracked_for and self._needs.tracking == self._tracked_for.tracking)

    def show(self, needs: Needs) -> None:
        """Take the open clip, or an edit of it."""
        before, self._needs = self._needs, needs
        if not before or before.measuring != needs.measuring:
            is_retracked = before and before.tracking != needs.tracking
            self.look_up(TRACKING_DELAY if is_retracked else 0)

    def look_up(self, delay: float = 0) -> None:
        """See what the motion or the cache has of all that is needed, and request the rest."""
        if not (needs := self._needs):
            return
        earlier = self.motion if self.is_tracked else None
        source, settings = needs.clip.recording, needs.settings

        def find(is_stale: IsStale) -> tuple[Motion | None, dict[str, str]]:
            time.sleep(delay)
            return (None, {}) if is_stale() else motion_at_hand(source, settings, earlier)

        self.is_final = False
        self._analyses.expect_request()
        self._runner.submit(find, lambda found: self._on_found(needs, *found))

    def take(self, needs: Needs, news: DraftMotion | Analysed | str) -> None:
        """Take what an analysis for these `needs` has given. The clip may have been edited since."""
        if not self._needs:
            return
        if isinstance(news, str):
            self._notices.show_error(news)
        elif isinstance(news, DraftMotion):
            covered = partial(seconds_covered, settings=self._needs.settings)
            if not self.motion or covered(news.motion) > covered(self.motion):
                self.motion, self._tracked_for = news.motion, None
                self._on_change()
        else:
            self.motion, self._tracked_for = news.motion, needs
            if needs.measuring == self._needs.measuring:
                self._runner.cancel()
                self.is_final, self.missing = True, news.missing
                self._analyses.request(None)
            else:
                self.look_up()
            self._on_change()

    def clear(self) -> None:
        self._runner.cancel()
        self._needs = self._tracked_for = self.motion = None
        self.missing, self.is_final = {}, False

    def close(self) -> None:
        self._runner.close()

    def _on_found(self, needs: Needs, motion: Motion | None, missing: dict[str, str]) -> None:
        self.missing, self.is_final = missing, bool(motion and not missing)
        if motion:
            self.motion, self._tracked_for = motion, needs
        self._analyses.request(None if self.is_final else Request(needs, motion, self))
        self._on_change()

    def _on_failed(self, error: str) -> None:
        self._analyses.request(None)
        self._notices.show_error(error)
        if self._needs:
            self._analyses.report(self._needs, None, error)
