"""Writing a `Telemetry` as cameras do, in GPMF or CAMM, by the formats' documents and not by the product."""

import struct

import numpy as np

from stabilizer.telemetry.data import Payloads
from tests.video.cameras import add_track, gpmf

G = 9.80665
BOOT = 80_000  # the camera's clock at the first frame, in microseconds


def gpmf_device(*streams, identifier=1):
    """One payload's device. Each stream is a list of items."""
    items = [gpmf(b"DVID", b"L", 4, identifier.to_bytes(4))]
    items += [gpmf(b"STRM", b"\0", 1, b"".join(each)) for each in streams]
    return gpmf(b"DEVC", b"\0", 4, b"".join(items))


def gpmf_batches(key, times, values, scale, seconds, count, *, stamped=True, extra=()):
    """A sensor's stream in each of `count` payloads."""
    numbers = np.floor(times / seconds + 1e-9).clip(0, count - 1)
    for number in range(count):
        own = np.flatnonzero(numbers == number)
        if not len(own):
            yield []
            continue
        stamp = gpmf(b"STMP", b"J", 8, round(BOOT + 1e6 * times[own[0]]).to_bytes(8))
        rows = np.rint(values[own] * scale).astype(">i2")
        yield [
            *[stamp] * stamped,
            gpmf(b"TSMP", b"L", 4, int(own[-1] + 1).to_bytes(4)),
            *extra,
            gpmf(b"SCAL", b"s", 2, scale.to_bytes(2)),
            gpmf(key, b"s", rows[0].nbytes, rows.tobytes()),
        ]


def gpmf_payloads(telemetry, *, seconds=1.0, rate=30, stamped=True, order="ZXY", body=None, picture=None):
    """The payloads for a record on the clip's clock and the picture's axes.

    `body` and `picture` give the orientations, from their axes to the world's, at an array of times.
    """
    count = round(telemetry.rates.times[-1] / seconds)
    frames = np.arange(round(count * seconds * rate)) / rate
    named = [gpmf(b"ORIN", b"c", 3, order.encode())]

    def channels(values):
        right, down, forward = values.T
        axes = {"X": -right, "Y": -forward, "Z": -down}
        return np.column_stack([axes[each.upper()] * (1 if each.isupper() else -1) for each in order])

    def batches(key, times, values, scale, extra=()):
        within = times < count * seconds
        return gpmf_batches(
            key, times[within], values[within], scale, seconds, count, stamped=stamped, extra=extra
        )

    streams = [
        batches(b"GYRO", telemetry.rates.times, channels(telemetry.rates.values), 3755, named),
        batches(b"SHUT", frames, np.ones((len(frames), 1)), 1),
    ]
    if forces := telemetry.accelerations:
        streams.append(batches(b"ACCL", forces.times, channels(G * forces.values), 417, named))
    if body:
        poses = body(frames)
        crop = picture(frames).inv() * poses
        streams += [
            batches(b"CORI", frames, (poses.inv() * poses[0]).as_quat(scalar_first=True), 32767),
            batches(b"IORI", frames, crop.as_quat(scalar_first=True), 32767),
            batches(b"GRAV", frames, poses.inv().apply([0, 1, 0]), 32767),
        ]
    return [gpmf_device(*each) for each in zip(*streams, strict=True)]


def camm_packet(kind, *values):
    return struct.pack(f"<HH{len(values)}f", 0, kind, *values)


def camm_samples(telemetry, together=1):
    """Samples that each have `together` readings of each sensor."""
    packets = [camm_packet(2, *each) for each in telemetry.rates.values]
    if forces := telemetry.accelerations:
        packets = [a + camm_packet(3, *G * b) for a, b in zip(packets, forces.values, strict=True)]
    return [b"".join(packets[at : at + together]) for at in range(0, len(packets), together)]


def as_payloads(samples, seconds=1.0, times=None):
    """Samples as a track's reader hands them over."""
    count = len(samples)
    return Payloads(
        b"".join(samples),
        np.array([*map(len, samples)], np.int64),
        seconds * np.arange(count) if times is None else np.array(times, float),
        np.full(count, float(seconds)),
        np.tile([-np.inf, np.inf], (count, 1)),
    )


def add_gpmf(clip, telemetry, **options):
    """Give an MP4 whose `moov` is last a GoPro's track. The record's times are the clip's."""
    return add_track(clip, 9, b"meta", [b"gpmd"], gpmf_payloads(telemetry, **options), 1000)


def add_camm(clip, telemetry, together=1):
    """The same for a CAMM track. `together` readings must take a whole number of milliseconds."""
    milliseconds = round(1000 * telemetry.rates.times[together])
    return add_track(clip, 9, b"meta", [b"camm"], camm_samples(telemetry, together), milliseconds)
