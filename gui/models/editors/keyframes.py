"""Editing the current clip's keyframes at the playhead."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from stabilizer import Settings
from stabilizer.batch.projects.clip import DECLARATIONS
from stabilizer.core.timing import index_at
from stabilizer.preview import SpanKind, value_at
from stabilizer.settings.keyframes import Keyframe
from stabilizer.settings.schema import KEYFRAMES, PERCENT, POSITION, accept
from stabilizer.settings.values import AUTO

from .base import ClipEditor

DECIMALS = 3  # of a value between two keyframes
LEAST_STEPS = 30  # from the bottom of a lane to its top


class KeyframeEditor(ClipEditor):
    """A setting with keyframes has the value of the playhead's frame, and a change sets a keyframe there."""

    @property
    def all(self) -> tuple[Keyframe, ...]:
        return self._settings.keyframe

    def of(self, name: str) -> list[Keyframe]:
        return [key for key in self.all if key.name == name]

    def here(self, name: str) -> list[Keyframe]:
        """A setting's keyframes in the playhead's frame. Only typing can make more than one."""
        return [key for key in self.of(name) if self._playhead.is_at(key.time)]

    def value(self, name: str) -> Any:
        """Any setting's value at the playhead."""
        if not self.of(name):
            return getattr(self._settings, name)
        here = self.here(name)
        return here[0].value if here else shown_value(self._settings, name, self._playhead.time)

    def change(self, values: Mapping[str, Any], merge_key: str = "") -> None:
        """Change any settings. No keyframe can say "auto", so that removes a setting's keyframes."""
        keyed = {name for name in values if self.of(name)}
        if keyed:
            self._playhead.pause()  # or a drag would leave a trail of them
            merge_key = merge_key and f"{merge_key} in frame {self._playhead.index}"

        def changes() -> dict[str, Any]:
            plain, keys = dict(values), self.all
            for name in keyed:
                if accept(name, DECLARATIONS[name].kind, values[name]) == AUTO:
                    keys = _without(keys, self.of(name))
                else:
                    keys = (*_without(keys, self.here(name)), self._new(name, plain.pop(name)))
            return {"keyframe": keys} | plain

        self._edit(changes, merge_key)

    def change_in_shot(self, name: str, value: float, merge_key: str = "") -> None:
        """Give a setting one value all through the playhead's shot, by keyframes on both sides of its cuts.

        With no cuts, or with other keyframes in the shot, it is the same as `change`.
        """
        playhead, times = self._playhead, self._playhead.frame_times
        cuts = [
            playhead.nearest_frame(span.start) for span in self._preview.spans if span.kind == SpanKind.CUT
        ]
        first = max((cut for cut in cuts if cut <= playhead.index), default=0)
        stop = min((cut for cut in cuts if cut > playhead.index), default=len(times))
        sides = {cut + side for cut in (first, stop) if cut in cuts for side in (-1, 0)}
        keyed = {index_at(times, key.time): key for key in self.of(name)}
        inside = {frame: key for frame, key in keyed.items() if first <= frame < stop}
        if not sides or inside.keys() - sides or len({key.value for key in inside.values()}) > 1:
            self.change({name: value}, merge_key)
            return
        keys = [*_without(self.all, [*inside.values()])]
        for frame in sides:
            moment = playhead.moment_of(frame)
            if first <= frame < stop:
                keys.append(Keyframe(moment, name, value))
            elif frame not in keyed:
                keys.append(Keyframe(moment, name, shown_value(self._settings, name, moment)))
        self._edit(lambda: {"keyframe": keys}, merge_key and f"{merge_key} from frame {first}")

    def toggle(self, name: str) -> None:
        """Remove a setting's keyframe at the playhead, or else add one with the value that it has there."""
        assert name in KEYFRAMES.kinds
        if here := self.here(name):
            self.remove(here[0])
        else:
            self.add(name)

    def add(self, name: str) -> None:
        """Give a setting a keyframe at the playhead, with the value that it has there, unless it has one."""
        if not self.here(name):
            value = self.value(name)
            number = getattr(DECLARATIONS[name].kind, "usual", None) if value == AUTO else value
            self._edit(lambda: {"keyframe": (*self.all, self._new(name, number))})

    def move(self, key: Keyframe, frame: int, value: float, merge_key: str = "") -> Keyframe:
        """Give a keyframe the nearest frame and value that it can have, and take the playhead along.

        It stays out of a frame in which its setting has another. Returns it as it is then.
        """
        playhead, kind = self._playhead, KEYFRAMES.kinds[key.name]
        frame = min(max(frame, 0), len(playhead.frame_times) - 1)
        is_taken = any(index_at(playhead.frame_times, each.time) == frame for each in self.of(key.name))
        if value != key.value:
            value = min(max(in_steps(key.name, value), kind.low), kind.high)
        moved = Keyframe(key.time if is_taken else playhead.moment_of(frame), key.name, value)
        playhead.pause_in_frame(index_at(playhead.frame_times, moved.time))
        if moved != key:
            self._edit(lambda: {"keyframe": (*_without(self.all, [key]), moved)}, merge_key)
        return moved

    def raise_between(self, name: str, value: float, start: float, end: float, ease: float) -> None:
        """Keep a setting at a value or above from `start` to `end`, with `ease` seconds to and from that."""
        playhead, own = self._playhead, self.of(name)
        frames = {index_at(playhead.frame_times, key.time) for key in own}
        keys = [
            Keyframe(key.time, name, max(key.value, value)) if start - ease < key.time < end + ease else key
            for key in own
        ]
        for time, least in (start, value), (end, value), (start - ease, -math.inf), (end + ease, -math.inf):
            frame = playhead.nearest_frame(time)
            # One that eases back cannot lie beyond the clip, and at its end it would ease too quickly.
            if frame not in frames and (least == value or 0 <= time < playhead.duration):
                frames.add(frame)
                before = shown_value(self._settings, name, time)
                keys.append(Keyframe(playhead.moment_of(frame), name, max(before, least)))
        self._edit(lambda: {"keyframe": (*_without(self.all, own), *keys)})

    def scale(self, name: str) -> tuple[float, float]:
        """The values at the bottom and the top of a lane for a setting's keyframes."""
        kind, values = KEYFRAMES.kinds[name], [key.value for key in self.of(name)]
        if kind in (PERCENT, POSITION) or not values:
            return kind.low, kind.high
        extent = max(max(values) - min(values), LEAST_STEPS * value_step(name))
        low = min(max((min(values) + max(values) - extent) / 2, kind.low), kind.high - extent)
        return low, low + extent

    def remove(self, key: Keyframe) -> None:
        """Remove a keyframe. After its last one, a setting keeps that value."""
        kept = {key.name: key.value} if self.of(key.name) == [key] else {}
        self._edit(lambda: {"keyframe": _without(self.all, [key])} | kept)

    def clear(self, name: str) -> None:
        """Remove all of a setting's keyframes. It keeps the value that it has at the playhead."""
        self._edit(lambda: {"keyframe": _without(self.all, self.of(name)), name: self.value(name)})

    def _new(self, name: str, value: Any) -> Keyframe:
        return Keyframe(self._playhead.moment, name, value)


def shown_value(settings: Settings, name: str, time: float) -> float:
    """A setting's value at a time, rounded as its control shows it."""
    return round(value_at(settings, name, time), DECIMALS)


def value_step(name: str) -> float:
    """The round amount by which a keyframe's value moves: a hundredth of all that it can be, or less."""
    kind = KEYFRAMES.kinds[name]
    return float(10 ** math.floor(math.log10((kind.high - kind.low) / 100)))


def in_steps(name: str, value: float) -> float:
    return round(round(value / value_step(name)) * value_step(name), DECIMALS)


def _without(keys: Iterable[Keyframe], unwanted: list[Keyframe]) -> tuple[Keyframe, ...]:
    return tuple(key for key in keys if key not in unwanted)
