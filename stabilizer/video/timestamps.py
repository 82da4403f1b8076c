"""Moving timestamps, and repairing them so that they rise strictly, as a muxer demands."""

import heapq
from collections import deque
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any, TypeVar

T = TypeVar("T")


def fraction(rational: Any) -> Fraction:
    """One of PyAV's rationals as a Fraction. PyAV 19 has a class of its own for them."""
    return Fraction(rational)


def move_packet(packet: Any, seconds: Fraction, time_base: Fraction) -> None:
    """Make one of PyAV's packets later by `seconds`, and put its times in `time_base`."""
    scale, shift = fraction(packet.time_base) / time_base, seconds / time_base
    packet.pts, packet.dts = (
        None if each is None else round(each * scale + shift) for each in (packet.pts, packet.dts)
    )
    packet.duration = round((packet.duration or 0) * scale)
    packet.time_base = time_base


def with_rising_timestamps(
    items: Iterable[tuple[int | None, T]], interval: int, depth: int
) -> Iterator[tuple[int, T]]:
    """Pairs of a timestamp and an item, with the items in their order and the timestamps rising strictly.

    Timestamps that already rise are left exactly as they are. Those that are shuffled by up to `depth`
    places are sorted, a missing one follows the one before by `interval`, equal ones are set a tick apart,
    and one far in the future is brought back. Where the clock starts again, as in joined recordings, the
    rest of the clip is shifted to follow on. It reads `depth` items ahead.
    """
    queue: deque[T] = deque()
    heap: list[int] = []  # the timestamps of the items in the queue
    highest = last_yielded = None
    shift = 0

    def pop_oldest() -> tuple[int, T]:
        nonlocal last_yielded
        lowest = heapq.heappop(heap)
        last_yielded = lowest if last_yielded is None else max(lowest, last_yielded + 1)
        return last_yielded, queue.popleft()

    for original, item in items:
        expected = 0 if highest is None else highest + interval
        timestamp = expected if original is None else original + shift
        if highest is not None and timestamp < highest - 2 * depth * interval:
            others = sorted(heap)[:-1]
            if others and others[-1] < timestamp:  # the highest was an outlier
                heap[:] = [*others, (others[-1] + timestamp) // 2]
                highest = timestamp
            else:  # the clock has started again
                shift += expected - timestamp
                timestamp = expected
        highest = timestamp if highest is None else max(highest, timestamp)
        heapq.heappush(heap, timestamp)
        queue.append(item)
        if len(queue) > depth:
            yield pop_oldest()
    while queue:
        yield pop_oldest()
