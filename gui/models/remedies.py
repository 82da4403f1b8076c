"""What each flag on the timeline means, and what mends it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from stabilizer import Settings
from stabilizer.core.timing import count_before, index_at
from stabilizer.preview import SpanKind, value_at
from stabilizer.settings.schema import MAX_ZOOM, SUBJECTS

from .editors.cuts import CutState
from .session import Session
from .timeline.flags import Flag, FlagKind
from .viewer.tools import Tool
from .wording.words import TIMES

LEAST_RAISE = 0.15  # of the zoom limit
LEAD = 0.5  # seconds on either side of a stretch, in which its path needs the room too
ZOOM_SPEED = 0.12  # by which a raised limit changes in a second: less than a plan's zoom can follow


class Remedy(NamedTuple):
    text: str  # of its button
    apply: Callable[[], object]


class _Offers:
    """Each public method gives the remedies of one sort that can help at a flag: perhaps none."""

    def __init__(self, session: Session, flag: Flag) -> None:
        self._session, self._flag, self._playhead = session, flag, session.playhead
        self._settings = session.clip.settings if session.clip else Settings()
        times = self._playhead.frame_times
        self._first, self._stop = index_at(times, flag.start), count_before(times, flag.end)

    def remove_cut(self) -> Iterator[Remedy]:
        yield self._in_frame(self._first, "Remove the cut", self._session.cuts.remove)

    def restore_cut(self) -> Iterator[Remedy]:
        yield self._in_frame(self._first, "Bring the cut back", self._session.cuts.add)

    def add_cut(self) -> Iterator[Remedy]:
        if self._stop == self._first + 1:  # a cut stands for one step only
            yield self._in_frame(self._stop, "Add a cut", self._session.cuts.add)

    def mark_again(self) -> Iterator[Remedy]:
        for kind in (kinds := [kind for kind in SUBJECTS if getattr(self._settings, kind)]):
            yield self._tool("Mark it again" + f" to {kind}" * (len(kinds) > 1), Tool(kind))

    def mark_scene_again(self) -> Iterator[Remedy]:
        yield self._tool("Mark it again", Tool.SCENE)

    def let_go(self) -> Iterator[Remedy]:
        """Only for a sole mark: the track of any other may still run through the stretch."""
        marks = [mark for mark in self._session.marks.all if mark.kind in SUBJECTS]
        if len(marks) == 1 and index_at(self._playhead.frame_times, marks[0].start) < self._first:
            yield self._in_frame(
                self._first - 1, "Let it go here", partial(self._session.marks.end_here, *marks)
            )

    def choose_scene(self) -> Iterator[Remedy]:
        yield self._tool("Choose the scene", Tool.SCENE)
        yield self._tool("Ignore a region", Tool.IGNORE)

    def more_room(self) -> Iterator[Remedy]:
        settings, (start, end, _) = self._settings, self._flag
        if settings.zoom == "none":
            yield self._change("Allow a zoom", "zoom", Settings.zoom)
            return
        limits = [value_at(settings, "max_zoom", time) for time in (start, (start + end) / 2, end)]
        raised = round(min(max(limits) + max(max(limits) - 1, LEAST_RAISE), MAX_ZOOM.high), 2)
        if raised > min(limits):
            ease = (raised - min(limits)) / ZOOM_SPEED
            apply = partial(
                self._session.keyframes.raise_between, "max_zoom", raised, start - LEAD, end + LEAD
            )
            yield Remedy(f"Allow {raised:g}{TIMES} here", partial(apply, ease))
        if not settings.full_frame and settings.speed == 1:
            yield self._change("Use full frame", "full_frame", True)
        yield self._reveal("Show the zoom limit", "max_zoom")

    def level(self) -> Iterator[Remedy]:
        yield self._tool("Draw the horizon", Tool.HORIZON)
        yield self._change("Turn levelling off", "horizon", "off")

    def keep_blurred(self) -> Iterator[Remedy]:
        yield self._change("Keep blurred frames", "skip_blurred", False)

    def other_evidence(self) -> Iterator[Remedy]:
        if self._settings.ignore:
            yield self._reveal("Check the masks", "ignore")
        else:
            yield self._reveal("Use a gyro log", "gyro")

    def trim(self) -> Iterator[Remedy]:
        """Whichever keeps more of the range."""
        playhead, set_range = self._playhead, self._session.range.set
        before = self._first - count_before(playhead.frame_times, playhead.in_point)
        after = count_before(playhead.frame_times, playhead.range_end) - self._stop
        if after > max(before, 1):
            start = playhead.moment_of(self._stop)
            yield self._in_frame(
                self._stop, "Trim to after it", partial(set_range, start, playhead.out_point)
            )
        elif before > 1:
            end = playhead.moment_of(self._first)
            yield self._in_frame(
                self._first - 1, "Trim to before it", partial(set_range, playhead.in_point, end)
            )

    def _in_frame(self, index: int, text: str, command: Callable[[], object]) -> Remedy:
        def apply() -> None:
            self._playhead.pause_in_frame(index)
            command()

        return Remedy(text, apply)

    def _tool(self, text: str, tool: Tool) -> Remedy:
        """A tool works on the playhead's frame, which the user may choose within the stretch."""

        def apply() -> None:
            index = self._playhead.index
            is_within = self._first < index < self._stop  # in its first frame, the trouble hardly shows
            self._playhead.pause_in_frame(index if is_within else (self._first + self._stop) // 2)
            self._session.tools.take(tool)

        return Remedy(text, apply)

    def _change(self, text: str, name: str, value: object) -> Remedy:
        return Remedy(text, partial(self._session.change_setting, name, value))

    def _reveal(self, text: str, name: str) -> Remedy:
        return Remedy(text, partial(self._session.reveal, name))


class _Entry(NamedTuple):
    sentence: str
    offers: tuple[Callable[[_Offers], Iterator[Remedy]], ...]  # the best first


_TABLE: dict[FlagKind, _Entry] = {
    SpanKind.CUT: _Entry(
        "A new shot begins here, and each shot is steadied by itself.", (_Offers.remove_cut,)
    ),
    CutState.REMOVED: _Entry(
        "You removed a cut here, so both sides are steadied as one shot.", (_Offers.restore_cut,)
    ),
    SpanKind.LOST: _Entry(
        "The subject cannot be found here, so the picture goes by the scene.",
        (_Offers.mark_again, _Offers.let_go, _Offers.trim),
    ),
    SpanKind.SCENE_LOST: _Entry(
        "The layer that you chose cannot be found here, so the scene is found by itself.",
        (_Offers.mark_scene_again, _Offers.trim),
    ),
    SpanKind.UNTRACKED: _Entry(
        "Too little in the picture can be followed, so the shake stays in.",
        (_Offers.add_cut, _Offers.trim, _Offers.other_evidence),
    ),
    SpanKind.UNSURE: _Entry(
        "Several things move here and any could be the scene, so less is corrected.",
        (_Offers.choose_scene, _Offers.trim),
    ),
    SpanKind.REDUCED: _Entry(
        "A full correction would add shake here. Something may be misleading it.",
        (_Offers.choose_scene, _Offers.trim),
    ),
    SpanKind.CROP_LIMITED: _Entry(
        "It could be steadier here, but the picture has no more room to move.", (_Offers.more_room,)
    ),
    SpanKind.UNLEVELLED: _Entry("Too few lines in this shot show which way is up.", (_Offers.level,)),
    SpanKind.BLURRED: _Entry(
        "These frames are softer than those around them, and get no image.", (_Offers.keep_blurred,)
    ),
    SpanKind.DROPPED: _Entry(
        "The recording lost frames here, so what moves will jump. They cannot be brought back.",
        (_Offers.trim,),
    ),
}


def explanation(flag: Flag) -> str:
    return _TABLE[flag.kind].sentence


def remedies(session: Session, flag: Flag) -> list[Remedy]:
    offers = _Offers(session, flag)
    return [remedy for offer in _TABLE[flag.kind].offers for remedy in offer(offers)]
