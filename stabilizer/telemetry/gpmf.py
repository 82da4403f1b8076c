"""GoPro's `gpmd` track: about a second of each sensor's readings in each payload.

All is given on the picture's axes: x right, y down and z forward.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d

from ..core.errors import SourceError
from ..core.geometry import Array
from .cleaning import ACCELERATION_HERTZ, UNSOUND, cleaned, damage_notes
from .data import GYRO_NAME, STANDARD_GRAVITY, Payloads, Samples, Telemetry
from .klv import GpmfItem, parse_items
from .orientation import rates_between, rotations

PICTURE_NAME = "the camera's record of its stabilized picture"
MAX_ITEMS = 256  # on each of the three levels that are read: devices, their streams, and those streams' items
MAX_READINGS = 20_000_000  # of all sensors
SMOOTHING = 15  # payloads over which a sensor's clock is even
MAX_STAMP_ERROR = 0.5  # seconds between a payload's time and its first reading's
MIN_AGREEMENT = np.cos(np.radians(30))  # between the camera's gravity and its accelerometer, on average
_WIDTHS = {b"GYRO": 3, b"ACCL": 3, b"GRAV": 3, b"CORI": 4, b"IORI": 4, b"SHUT": 1}
_TYPES = {
    b"b": "i1", b"B": "u1", b"s": ">i2", b"S": ">u2", b"l": ">i4", b"L": ">u4",
    b"j": ">i8", b"J": ">u8", b"f": ">f4", b"d": ">f8",
}  # fmt: skip
# GoPro's X is to the left, Y backward and Z up. A small letter is the opposite way.
_AXES = dict(zip(b"xzyXZY", np.vstack([np.eye(3), -np.eye(3)]), strict=True))


class _Batch(NamedTuple):
    """One sensor's readings in one payload."""

    payload: int
    values: Array  # (k, width), scaled
    stamp: float  # the first one's time, in seconds on the camera's clock; NaN if it has none
    total: int | None  # the count of all readings so far


def read_gpmf(payloads: Payloads) -> list[Telemetry]:
    """The picture's record if the camera stabilized it, and then the gyro's.

    Damage is passed over. If that leaves nothing, it raises SourceError with the cause alone.
    """
    with np.errstate(all="ignore"):
        streams = _streams(payloads)
        clock = _clock_offsets(streams[b"CORI"] or streams[b"SHUT"], payloads)
        rates, lost = cleaned(*_readings(streams[b"GYRO"], payloads, 3, clock))
        times, forces = _readings(streams[b"ACCL"], payloads, 3, clock)
        accelerations, _ = cleaned(times, forces / STANDARD_GRAVITY, ACCELERATION_HERTZ)
        records = [*_picture_record(streams, payloads, accelerations)]
    if rates:
        lost += (len(payloads.times) - len(streams[b"GYRO"])) * len(rates.times) // len(streams[b"GYRO"])
        notes = damage_notes(GYRO_NAME, lost)
        records.append(Telemetry(GYRO_NAME, rates, accelerations, on_clip_clock=True, notes=notes))
    if not records and (b"GYRO" in payloads.data or b"STRM" not in payloads.data):
        raise SourceError(UNSOUND)
    return records


def _picture_record(
    streams: dict[bytes, list[_Batch]], payloads: Payloads, accelerations: Samples | None
) -> Iterator[Telemetry]:
    """CORI turns the world's axes into the body's, and IORI those into the picture's, once for each frame."""
    sizes = {key: {(each.payload, len(each.values)) for each in streams[key]} for key in (b"CORI", b"IORI")}
    paired = sizes[b"CORI"] & sizes[b"IORI"]
    body, crop, gravity = (
        [each for each in streams[key] if (each.payload, len(each.values)) in paired]
        for key in (b"CORI", b"IORI", b"GRAV")
    )
    times, body_values = _readings(body, payloads, 4)
    _, crop_values = _readings(
        [a._replace(values=b.values) for a, b in zip(body, crop, strict=True)], payloads, 4
    )
    if len(times) < 2 or not np.ptp(crop_values, axis=0).any():
        return
    (to_body, body_sound), (to_picture, crop_sound) = rotations(body_values), rotations(crop_values)
    rates, lost = cleaned(*rates_between(times, (to_picture * to_body).inv(), body_sound & crop_sound))
    if not rates:
        return
    down = {each.payload: each.values for each in gravity}
    filled = [each._replace(values=down.get(each.payload, each.values[:, :3] * np.nan)) for each in body]
    up = -_readings(filled, payloads, 3)[1]
    up[~crop_sound | ~(np.abs(np.linalg.norm(up, axis=1) - 1) < 0.1)] = np.nan
    tilts, _ = cleaned(times, to_picture.apply(up), ACCELERATION_HERTZ)
    if tilts and accelerations:  # the format does not fix gravity's axes, so they are checked
        own, measured = np.nanmean(up, 0), accelerations.values.mean(0, float)
        tilts = (
            tilts if own @ measured > MIN_AGREEMENT * np.linalg.norm(own) * np.linalg.norm(measured) else None
        )
    notes = damage_notes(PICTURE_NAME, lost)
    yield Telemetry(PICTURE_NAME, rates, tilts, on_clip_clock=True, of_picture=True, notes=notes)


def _streams(payloads: Payloads) -> dict[bytes, list[_Batch]]:
    """Each sensor's batches, from the first device that has that sensor."""
    streams: dict[bytes, list[_Batch]] = defaultdict(list)
    devices: dict[bytes, bytes] = {}
    sticky: dict[bytes, dict[bytes, GpmfItem]] = defaultdict(dict)  # what holds until it is given again
    count = 0
    for number, (start, end) in enumerate(pairwise([0, *np.cumsum(payloads.sizes).tolist()])):
        for device, items in _stream_items(payloads.data[start:end]):
            key = next((each.key for each in items if each.key in _WIDTHS), None)
            if not key or devices.setdefault(key, device) != device:
                continue
            own = {each.key: each for each in items}
            sticky[key] |= {name: own[name] for name in (b"SCAL", b"ORIN") if name in own}
            values = _values([each for each in items if each.key == key], sticky[key])
            if len(values) and not (streams[key] and streams[key][-1].payload == number):
                stamp, total = (own.get(name) for name in (b"STMP", b"TSMP"))
                seconds = int.from_bytes(stamp.data[:8]) / 1e6 if stamp else np.nan
                streams[key].append(_Batch(number, values, seconds, total and int.from_bytes(total.data[:8])))
                count += len(values)
        if count > MAX_READINGS:
            break
    return streams


def _stream_items(payload: bytes) -> Iterator[tuple[bytes, list[GpmfItem]]]:
    """The device's identifier and the items of each stream."""

    def items(data: bytes) -> list[GpmfItem]:
        return [*islice(parse_items(data), MAX_ITEMS)]

    for device in items(payload):
        inner = items(device.data) if device.key == b"DEVC" else []
        identifier = next((each.data for each in inner if each.key == b"DVID"), b"")
        yield from ((identifier, items(each.data)) for each in inner if each.key == b"STRM")


def _numbers(item: GpmfItem) -> Array:
    kind = _TYPES.get(item.type)
    if not kind or item.size % np.dtype(kind).itemsize:
        return np.zeros(0, np.float32)
    return np.frombuffer(item.data, kind).astype(np.float32)


def _values(items: list[GpmfItem], sticky: dict[bytes, GpmfItem]) -> Array:
    """One sensor's readings (k, width), scaled, and on the picture's axes if it names its own."""
    width = _WIDTHS[items[0].key]
    scale = _numbers(sticky[b"SCAL"]) if b"SCAL" in sticky else np.ones(1, np.float32)
    rows = [_numbers(each) for each in items]
    if len(scale) not in (1, width) or any(
        len(a) != width * b.count for a, b in zip(rows, items, strict=True)
    ):
        return np.zeros((0, width))
    values: Array = np.concatenate(rows).reshape(-1, width) / scale
    if items[0].key in (b"GYRO", b"ACCL"):
        order = sticky[b"ORIN"].data if b"ORIN" in sticky else b""
        order = order if sorted(order.upper()) == [*b"XYZ"] else b"ZXY"
        values = values @ np.array([_AXES[letter] for letter in order], np.float32)
    return values


def _runs(batches: list[_Batch], payloads: Payloads) -> list[list[_Batch]]:
    """The batches, split wherever readings are missing between two, or an edit joins them."""
    runs = [batches[:1]] if batches else []
    for before, batch in pairwise(batches):
        gap = (
            payloads.times[batch.payload]
            - payloads.times[before.payload]
            - payloads.durations[before.payload]
        )
        is_counted = (
            batch.total is None or before.total is None or batch.total - before.total == len(batch.values)
        )
        if not (is_counted and batch.payload == before.payload + 1 and abs(gap) < MAX_STAMP_ERROR / 5):
            runs.append([])
        runs[-1].append(batch)
    return runs


def _times(run: list[_Batch], payloads: Payloads, clock: Array | None) -> Array:
    """The times of a run's readings, which are even, though each payload takes what happens to be ready."""
    numbers = [each.payload for each in run]
    firsts = np.cumsum([0, *(len(each.values) for each in run)])
    starts = payloads.times[numbers]
    places, times = firsts, np.append(starts, starts[-1] + payloads.durations[numbers[-1]])
    if clock is not None:
        stamps = np.array([each.stamp for each in run]) + clock[numbers]
        sound = np.abs(stamps - starts) < MAX_STAMP_ERROR
        if sound.any() and np.ptp(firsts[:-1][sound]) >= firsts[-1] / 3:
            places, times = firsts[:-1][sound], stamps[sound]
        elif sound.any():  # too few to give the rate
            times = times + np.median((stamps - starts)[sound])
    half = len(places) // 2
    interval = np.median((times[half:] - times[:-half]) / (places[half:] - places[:-half]))
    drift = median_filter(times - interval * places, SMOOTHING, mode="mirror") if half > SMOOTHING else None
    every = np.arange(firsts[-1])
    if drift is None:
        return np.asarray(interval * every + np.median(times - interval * places))
    return np.asarray(interval * every + np.interp(every, places, uniform_filter1d(drift, SMOOTHING)))


def _clock_offsets(frames: list[_Batch], payloads: Payloads) -> Array:
    """What takes a stamp to the clip's clock in each payload, by a stream that keeps step with the frames."""
    offsets = np.full(len(payloads.times), np.nan)
    for run in _runs(frames, payloads):
        firsts = np.cumsum([0, *(len(each.values) for each in run[:-1])])
        stamps = np.array([each.stamp for each in run])
        offsets[[each.payload for each in run]] = _times(run, payloads, None)[firsts] - stamps
    return offsets


def _readings(
    batches: list[_Batch], payloads: Payloads, width: int, clock: Array | None = None
) -> tuple[Array, Array]:
    """A sensor's times (k,) and values (k, width). Without a `clock`, its stamps are not used."""
    times = np.concatenate([np.zeros(0), *(_times(run, payloads, clock) for run in _runs(batches, payloads))])
    values = np.concatenate([np.zeros((0, width), np.float32), *(each.values for each in batches)])
    numbers = np.repeat([each.payload for each in batches], [len(each.values) for each in batches]).astype(
        int
    )
    is_shown = (payloads.shown[numbers, 0] <= times) & (times < payloads.shown[numbers, 1])
    return times[is_shown], values[is_shown]
