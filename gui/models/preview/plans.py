"""Planning the clip in view, and measuring the shake that is removed."""

import time
from collections.abc import Callable
from typing import NamedTuple

from stabilizer import Motion, Plan, Settings, SettingsError, StabilizerError
from stabilizer.preview import (
    PlanSummary,
    cancellable,
    give_same_fit,
    give_same_plan,
    measure_shake_removed,
    plan_near,
    summarise_plan,
)

from ..events import EventBus
from ..playhead import Playhead
from ..tasks import IsStale, LatestTaskRunner, Post

LONG_PLAN = 600  # pictures; more take too long to plan under a slider
NEAR = 4.0  # seconds on each side of the playhead that a draft of a long plan covers
SETTLE_DELAY = 0.25  # seconds before slow work begins, so as not to hold up a slider that is still moving


class _Wanted(NamedTuple):
    motion: Motion
    settings: Settings
    is_draft: bool  # then a failure to plan is no error


class PlanStage:
    """Keeps a plan in step with a motion and settings. `show` gets each plan that the viewer is to use.

    For a long clip, a plan of the seconds around the playhead serves until the whole is ready.
    """

    def __init__(
        self,
        post: Post,
        events: EventBus,
        playhead: Playhead,
        show: Callable[[Plan | None], object],
        on_error: Callable[[str], object],
    ) -> None:
        self._events = events
        self._playhead = playhead
        self._show = show
        self._on_error = on_error
        self._whole_runner = LatestTaskRunner("plan", post, self._on_failed)
        self._near_runner = LatestTaskRunner("near", post, lambda _: None)  # the whole plan names any cause
        self._shake_runner = LatestTaskRunner("shake", post, on_error)
        self._wanted: _Wanted | None = None
        self._planned: _Wanted | None = None  # what `summary` is of
        self._near_time: float | None = None  # the middle of the plan that serves meanwhile, if one does
        self.has_failed = False  # to plan what is wanted now
        self.summary: PlanSummary | None = None
        self.shake_removed: float | None = None
        events.subscribe(self._follow_playhead, "playhead")

    @property
    def is_current(self) -> bool:
        """Whether `summary` is of the latest motion and settings."""
        return (
            self._wanted is not None and self._planned is not None and self._wanted[:2] == self._planned[:2]
        )

    @property
    def is_near(self) -> bool:
        """Whether the viewer has a plan of only the seconds around the playhead."""
        return self._near_time is not None

    @property
    def is_behind(self) -> bool:
        """Whether the plan that is wanted takes more than a moment, and an earlier one serves."""
        if self.is_current or not (self._wanted and self._planned):
            return False
        (motion, settings, _), planned = self._wanted, self._planned
        if motion is not planned.motion or not give_same_fit(planned.settings, settings):
            return True
        return len(motion) > LONG_PLAN and not give_same_plan(planned.settings, settings)

    def set(self, motion: Motion, settings: Settings, *, is_draft: bool) -> None:
        before, wanted = self._wanted, _Wanted(motion, settings, is_draft)
        if wanted == before or (before and wanted[:2] == before[:2] and (is_draft or self.is_current)):
            return
        self._wanted, self.has_failed, previous = wanted, False, self.summary
        is_edit = before is not None and before.motion is motion
        goes_near = (is_edit or self.is_near or not previous) and self._can_plan_near(wanted)
        if goes_near or (before and not give_same_fit(before.settings, settings)):
            self._whole_runner.cancel()  # or else it may finish, so that a drag shows as it goes
        if goes_near:
            self._plan_near()
        elif self.is_near:
            self._end_near()
        is_cancelled = self._whole_runner.cancellation()

        def plan(is_stale: IsStale) -> PlanSummary | None:
            time.sleep(SETTLE_DELAY * goes_near)
            try:
                with cancellable(is_cancelled):
                    return None if goes_near and is_stale() else summarise_plan(motion, settings, previous)
            except StabilizerError as error:
                if is_stale() or (is_draft and isinstance(error, SettingsError)):
                    return None
                raise

        self._whole_runner.submit(
            plan, lambda summary: self._on_planned(wanted, summary), deliver_superseded=True
        )

    def clear(self) -> None:
        """Forget the plan, and abandon all work without waiting for it."""
        for runner in self._whole_runner, self._near_runner, self._shake_runner:
            runner.cancel()
        self._wanted = self._planned = self._near_time = self.summary = self.shake_removed = None
        self.has_failed = False

    def close(self) -> None:
        for runner in self._whole_runner, self._near_runner, self._shake_runner:
            runner.close()

    def _can_plan_near(self, wanted: _Wanted) -> bool:
        """A hyperlapse's choice of frames takes the whole clip, and so does a new fit with a subject."""
        settings, (motion, planned) = wanted.settings, self._fit_at_hand(wanted)
        if len(self.summary.times if self.summary else motion) <= LONG_PLAN or settings.speed > 1:
            return False
        if not give_same_fit(planned, settings):
            return not (settings.hold or settings.follow)
        return not (self.summary and give_same_plan(planned, settings))

    def _fit_at_hand(self, wanted: _Wanted) -> tuple[Motion, Settings]:
        """A motion, and settings for which it needs no new fit."""
        plan = self.summary.plan if self.summary else None
        return (plan.motion, plan.settings) if plan else (wanted.motion, Settings())

    def _plan_near(self) -> None:
        assert self._wanted
        (motion, planned), settings = self._fit_at_hand(self._wanted), self._wanted.settings
        middle = self._near_time = self._playhead.time
        self._near_runner.submit(
            lambda _: plan_near(motion, planned, settings, middle - NEAR, middle + NEAR),
            self._on_near,
            deliver_superseded=True,
        )

    def _on_near(self, plan: Plan | None) -> None:
        if plan:
            self._show(plan)
            self._events.emit("analysis")

    def _end_near(self) -> None:
        """Go back to the latest plan of the whole."""
        self._near_runner.cancel()
        self._near_time = None
        self._show(self.summary.plan if self.summary else None)

    def _on_failed(self, error: str) -> None:
        self.has_failed = True
        self._end_near()
        self._on_error(error)

    def _follow_playhead(self) -> None:
        if self._near_time is not None and abs(self._playhead.time - self._near_time) > NEAR / 2:
            self._plan_near()

    def _on_planned(self, wanted: _Wanted, summary: PlanSummary | None) -> None:
        if not summary:
            return
        previous, self.summary, self._planned = self.summary, summary, wanted
        self._end_near()
        if not (previous and previous.has_same_path(summary)):
            self.shake_removed = None
            self._measure_shake(summary.plan)
            self._events.emit("plan")
        self._events.emit("shake", "analysis")

    def _measure_shake(self, plan: Plan) -> None:
        def measure(is_stale: IsStale) -> float:
            time.sleep(SETTLE_DELAY)
            with cancellable(is_stale):
                return measure_shake_removed(plan)

        self._shake_runner.submit(measure, self._on_shake_measured)

    def _on_shake_measured(self, share: float) -> None:
        self.shake_removed = share
        self._events.emit("shake")
