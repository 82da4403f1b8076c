"""The in and out points as timecode."""

import math
from collections.abc import Callable
from typing import Any

from stabilizer.settings.times import MOMENT

from ..playhead import Playhead
from ..wording.notation import Notation
from ..wording.words import Words
from .timecode import Timecode


class MomentNotation(Notation):
    """Writes and reads a time as timecode. As in an editor, an end is shown as the last frame before it."""

    def __init__(
        self, words: Words, playhead: Playhead, timecode: Callable[[], Timecode], *, is_end: bool
    ) -> None:
        super().__init__(MOMENT, words)
        self.number = None
        self._playhead, self._timecode, self._is_end = playhead, timecode, is_end

    @property
    def allowed(self) -> str:
        example = self._timecode().format(self._playhead.duration / 2)
        return f"a timecode in the clip, such as {example}, or a time such as 2.5 s"

    def text(self, value: Any) -> str:
        if value is None:
            return super().text(value)
        timecode = self._timecode()
        return timecode.format(max(value - self._is_end / timecode.rate, 0))

    def value(self, text: str) -> float | None:
        playhead = self._playhead
        time = self._timecode().parse(text, playhead.time, playhead.duration)
        moment = playhead.moment_of(playhead.nearest_frame(time) + self._is_end)
        return moment if moment < math.inf else None
