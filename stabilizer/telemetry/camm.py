"""Google's camera motion metadata (CAMM): little-endian packets of two zero bytes, a type and numbers."""

import numpy as np

from ..core.errors import SourceError
from ..core.geometry import Array
from .cleaning import ACCELERATION_HERTZ, UNSOUND, cleaned, damage_notes
from .data import GYRO_NAME, STANDARD_GRAVITY, Payloads, Telemetry
from .orientation import rates_between, rotations

ORIENTATION_NAME = "the camera's record of its orientation"
MAX_PACKETS = 4096  # in one sample. They do not nest
_ORIENTATION, _GYRO, _ACCELEROMETER = 0, 2, 3
_SIZES = np.array([16, 12, 16, 16, 16, 28, 60, 16, 0])  # by type, with the header; 0 for any later type


def read_camm(payloads: Payloads) -> list[Telemetry]:
    """The gyro's record, and then one from the orientations.

    Damage is passed over. If that leaves nothing, it raises SourceError with the cause alone.
    """
    data = np.frombuffer(payloads.data, np.uint8)
    samples, places, types, damaged = _packets(data, payloads.sizes)

    def readings(wanted: int) -> tuple[Array, Array]:
        own = types == wanted
        if not own.any():
            return np.zeros(0), np.zeros((0, 3))
        vectors = np.lib.stride_tricks.sliding_window_view(data, 12)[places[own] + 4]
        return _times(samples[own], payloads), vectors.view("<f4").astype(float)

    with np.errstate(all="ignore"):
        times, forces = readings(_ACCELEROMETER)
        accelerations, _ = cleaned(times, forces / STANDARD_GRAVITY, ACCELERATION_HERTZ)
        sources = {GYRO_NAME: cleaned(*readings(_GYRO))}
        times, vectors = readings(_ORIENTATION)
        if len(times):
            sources[ORIENTATION_NAME] = cleaned(*rates_between(times, *rotations(vectors)))
    has_motion = np.isin(types, [_GYRO, _ORIENTATION]).any()
    if (has_motion or not len(types)) and not any(rates for rates, _ in sources.values()):
        raise SourceError(UNSOUND)
    return [
        Telemetry(name, rates, accelerations, on_clip_clock=True, notes=damage_notes(name, lost + damaged))
        for name, (rates, lost) in sources.items()
        if rates
    ]


def _packets(data: Array, sizes: Array) -> tuple[Array, Array, Array, int]:
    """The sample, offset and type of each whole packet in their order, and how many are cut short.

    A packet of an unknown type has no known size, so the rest of its sample is skipped.
    """
    ends = np.cumsum(sizes)
    samples, places = np.arange(len(sizes)), ends - sizes
    found, damaged = [np.zeros((3, 0), int)], 0
    for _ in range(MAX_PACKETS):
        has_header = places + 4 <= ends[samples]
        samples, places = samples[has_header], places[has_header]
        if not len(samples):
            break
        types = np.minimum(data[places + 2] + 256 * data[places + 3].astype(int), len(_SIZES) - 1)
        is_known = (_SIZES[types] > 0) & (data[places] == 0) & (data[places + 1] == 0)
        fits = places + _SIZES[types] <= ends[samples]
        damaged += int((is_known & ~fits & (types == _GYRO)).sum())
        found.append(np.stack([samples, places, types])[:, is_known & fits])
        samples, places = found[-1][0], found[-1][1] + _SIZES[found[-1][2]]
    packets = np.concatenate(found, 1)
    samples, places, types = packets[:, np.argsort(packets[1], kind="stable")]
    return samples, places, types, damaged


def _times(samples: Array, payloads: Payloads) -> Array:
    """The times of one sensor's packets. Those that share a sample are spread evenly up to its next."""
    numbers, firsts, counts = np.unique(samples, return_index=True, return_counts=True)
    starts = payloads.times[numbers]
    intervals = np.diff(starts) / counts[:-1]
    usual = np.median(intervals) if len(intervals) else payloads.durations[numbers[0]] / counts[0]
    intervals = np.append(np.where((intervals > 0) & (intervals < 2 * usual), intervals, usual), usual)
    ranks = np.arange(len(samples)) - np.repeat(firsts, counts)
    times: Array = np.repeat(starts, counts) + ranks * np.repeat(intervals, counts)
    return times
