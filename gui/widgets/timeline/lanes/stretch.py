"""What the lanes have in common in which the ends of a stretch can be dragged."""

from collections.abc import Callable

from PyQt6.QtCore import QPointF

from stabilizer.core.timing import count_before

from .lane import Drag, Lane


class StretchLane(Lane):
    """Shows a dragged end at once, but edits only at the release: each edit may need a new analysis."""

    _dragged: tuple[float, float] | None = None  # the stretch as the drag has it

    def _drag_end(self, start: float, end: float, *, is_start: bool, edit: Callable[[], object]) -> Drag:
        """The playhead follows, in the stretch's first or last frame. `edit` moves that end to it."""
        playhead, axis, time_before = self._playhead, self._axis, self._playhead.time
        count = len(playhead.frame_times)
        first = min(count_before(playhead.frame_times, start), count - 1)
        stop = max(count_before(playhead.frame_times, end), first + 1)
        offset = self._pressed_at.x() - axis.x_of(start if is_start else end)

        edge = edge_before = first if is_start else stop

        def move(point: QPointF) -> None:
            nonlocal edge
            if self._dragged or self._has_moved(point):
                is_at_an_end = not axis.left < point.x() < axis.right
                edge = playhead.nearest_edge(axis.time_at(point.x() - offset * (not is_at_an_end)))
                edge = min(edge, stop - 1) if is_start else max(edge, first + 1)
                time = min(playhead.moment_of(edge), playhead.duration)
                self._dragged = (time, end) if is_start else (start, time)
            playhead.pause_in_frame(edge if is_start else edge - 1)

        def finish(keep: bool) -> None:
            self._dragged = None
            if not keep:
                playhead.seek(time_before)
            elif edge != edge_before:
                edit()

        return Drag(move, finish)
