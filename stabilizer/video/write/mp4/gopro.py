"""Trimming and joining GoPro's telemetry and HiLights. The format is GPMF, which GoPro publishes."""

import struct
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from datetime import datetime, timedelta
from math import inf

from ....telemetry.klv import GpmfItem, parse_items
from ...boxes import Box

_GPS_TIME = "%y%m%d%H%M%S.%f"


def trim_payload(payload: bytes, start: float, end: float, seconds: float) -> bytes:
    """A `gpmd` sample that lasts `seconds`, with only the readings between two fractions of it.

    Readers spread a sample's readings evenly over its duration, so a shorter sample must have fewer.
    """

    def trim(items: list[GpmfItem]) -> list[GpmfItem]:
        last = items[-1]  # the readings. What comes before them is sticky: it describes them.
        sticky = [each for each in items if each.key != last.key]
        repeated = items[len(sticky) :]
        count = len(repeated) if len(repeated) > 1 else last.count
        if not count or not last.size:
            return items
        first = min(round(start * count), count - 1)
        stop = max(round(end * count), first + 1)
        if len(repeated) > 1:  # each reading is an item
            kept = repeated[first:stop]
        else:  # each is a row of one item
            kept = [last.with_data(b"".join(last.rows()[first:stop]))]
        return [*(_advance_sticky(each, seconds * first / count, count - stop) for each in sticky), *kept]

    return _map_streams(payload, trim)


def trim_hilights(udta: Box, start: float, end: float) -> None:
    """Keep the HiLights between two times in seconds, counted from the first. Cameras have used two boxes."""
    start_ms = round(start * 1000)
    length_ms = (end - start) * 1000

    def trim_rows(rows: list[bytes], times: int) -> bytes:
        """Each row begins with `times` times in milliseconds: the HiLight's own, then its in and out."""
        layout = struct.Struct(f">{times}I")
        kept = []
        for row in rows:
            at = [each - start_ms for each in layout.unpack_from(row)]
            if 0 <= at[0] < length_ms:
                clamped = (int(min(max(each, 0), length_ms)) for each in at)
                kept.append(layout.pack(*clamped) + row[layout.size :])
        return b"".join(kept)

    def trim_stream(items: list[GpmfItem]) -> list[GpmfItem]:
        return [
            each.with_data(trim_rows(each.rows(), 3)) if each.key == b"HLMT" and each.size >= 12 else each
            for each in items
        ]

    for box in udta.all("HMMT"):
        _set_moments(box, trim_rows(_moments(box), 1))
    for box in udta.all("GPMF"):
        box.data = _map_streams(box.data, trim_stream).ljust(len(box.data), b"\0")


def append_hilights(udta: Box, later: Box, seconds: float) -> None:
    """Add the HiLights of the `later` part's `udta`, which begins after so many seconds."""
    later = deepcopy(later)
    trim_hilights(later, -seconds, inf)
    for box in later.all("HMMT"):
        if own := udta.find("HMMT"):
            _set_moments(own, b"".join(_moments(own) + _moments(box)))
        else:
            udta.children.append(box)
    for box in later.all("GPMF"):
        if own := udta.find("GPMF"):
            own.data = _with_hilights_of(own.data, box.data).ljust(len(own.data), b"\0")
        else:
            udta.children.append(box)


def without_hilights(data: bytes) -> bytes:
    """The devices in GPMF data that are not about HiLights: the camera's settings."""
    return b"".join(bytes(each) for each in parse_items(data) if b"HLMT" not in each.data)


def _with_hilights_of(data: bytes, later: bytes) -> bytes:
    """GPMF data with more HiLights. Without any, a camera writes their device with no stream."""
    added = [each for each in parse_items(later) if _hilight_rows(bytes(each))]
    if not added:
        return data
    rows = _hilight_rows(data) + _hilight_rows(later)

    def extend(items: list[GpmfItem]) -> list[GpmfItem]:
        return [each.with_data(rows) if each.key == b"HLMT" else each for each in items]

    return without_hilights(data) + _map_streams(bytes(added[0]), extend)


def _hilight_rows(data: bytes) -> bytes:
    found: list[bytes] = []

    def collect(items: list[GpmfItem]) -> list[GpmfItem]:
        found.extend(each.data for each in items if each.key == b"HLMT")
        return items

    _map_streams(data, collect)
    return b"".join(found)


def _moments(hmmt: Box) -> list[bytes]:
    """The rows of an `HMMT` box, each a time in milliseconds."""
    count = min(int.from_bytes(hmmt.data[:4]), len(hmmt.data) // 4 - 1)
    return [hmmt.data[4 * row + 4 : 4 * row + 8] for row in range(count)]


def _set_moments(hmmt: Box, rows: bytes) -> None:
    hmmt.data = ((len(rows) // 4).to_bytes(4) + rows).ljust(len(hmmt.data), b"\0")


def _advance_sticky(item: GpmfItem, seconds: float, dropped: int) -> GpmfItem:
    """A sticky item, updated for readings that begin `seconds` later and lack the last `dropped`."""
    number = int.from_bytes(item.data)
    with suppress(ValueError, OverflowError):  # a GPS with no fix gives no date
        if item.key == b"STMP":  # the first reading's time, in microseconds
            return item.with_data((number + round(seconds * 1e6)).to_bytes(len(item.data)))
        if item.key == b"TSMP":  # the count of readings so far
            return item.with_data((number - dropped).to_bytes(len(item.data)))
        if item.key == b"GPSU":
            time = datetime.strptime(item.data.decode(), _GPS_TIME) + timedelta(seconds=seconds)
            return item.with_data(time.strftime(_GPS_TIME)[:16].encode())
    return item


def _map_streams(
    data: bytes, change: Callable[[list[GpmfItem]], list[GpmfItem]], *, in_device: bool = False
) -> bytes:
    """GPMF data in which the items of each stream have been passed through `change`."""
    items = []
    end = 0
    for item in parse_items(data):
        end += len(bytes(item))
        if item.key == b"DEVC" and item.size and not in_device:
            item = item.with_data(_map_streams(item.data, change, in_device=True))
        elif item.key == b"STRM" and (inner := [*parse_items(item.data)]):
            item = item.with_data(b"".join(map(bytes, change(inner))))
        items.append(item)
    return b"".join(map(bytes, items)) + data[end:]
