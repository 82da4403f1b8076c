"""The messages that the window shows to the user."""

from collections import deque
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from .events import EventBus
from .wording.messages import in_window_words

MAX_HISTORY = 500  # notices


class Notice(NamedTuple):
    """An error, or a piece of news."""

    text: str
    is_error: bool
    output: Path | None = None  # the file that it says was written
    clip_is_unreadable: bool = False


class NoticeBoard:
    """Holds the one notice that is on show, and those that came before it."""

    def __init__(self, events: EventBus) -> None:
        self._events = events
        self.current: Notice | None = None
        self.history: deque[tuple[datetime, Notice]] = deque(maxlen=MAX_HISTORY)  # with the current one
        self._unread: set[Notice] = set()

    @property
    def has_error(self) -> bool:
        return self.current is not None and self.current.is_error

    @property
    def missed_errors(self) -> int:
        """How many went out of view before the user had dealt with them."""
        return len(self._unread - {self.current})

    def show_error(self, text: str, *, clip_is_unreadable: bool = False) -> None:
        self._show(Notice(in_window_words(text), is_error=True, clip_is_unreadable=clip_is_unreadable))

    def show_info(self, text: str, output: Path | None = None) -> None:
        self._show(Notice(in_window_words(text), is_error=False, output=output))

    def _show(self, notice: Notice | None) -> None:
        self.current = notice = notice if notice and notice.text else None
        if notice and not (self.history and self.history[-1][1] == notice):
            self.history.append((datetime.now(), notice))
            if notice.is_error and not notice.clip_is_unreadable:  # which its row goes on saying
                self._unread.add(notice)
        self._events.emit("notice")

    def clear(self) -> None:
        self._show(None)

    def dismiss(self) -> None:
        """Clear a notice that the user has dealt with."""
        self._unread -= {self.current}
        self._show(None)

    def mark_all_read(self) -> None:
        self._unread.clear()
        self._events.emit("notice")
