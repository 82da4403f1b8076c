from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stabilizer import SourceError
from stabilizer.telemetry import gpmf as parser
from stabilizer.telemetry.gpmf import read_gpmf
from stabilizer.video.write.mp4.gopro import trim_payload
from tests.rig import Rig
from tests.sensors import as_payloads, gpmf_device, gpmf_payloads
from tests.video.cameras import gpmf

BODY = Rig(frames=150, aim=lambda times: (0.2, 0.5 * times, 0.3 * np.sin(times)))
PICTURE = replace(BODY, shake=1, seed=3, aim=lambda times: (0.1, 0.5 * times, 0.05))


def exact(rig=BODY, hertz=197.3):
    return rig.telemetry(offset=0, after=0, hertz=hertz, axes=np.eye(3), bias=0, noise=0)


def assert_follows(samples, truth, tolerance):
    expected = np.column_stack([np.interp(samples.times, truth.times, each) for each in truth.values.T])
    np.testing.assert_allclose(samples.values, expected, atol=tolerance)


@settings(max_examples=30, deadline=None)
@given(
    st.floats(100, 900),
    st.integers(1, 40),
    st.booleans(),
    st.permutations("XYZ").flatmap(lambda axes: st.tuples(*(st.sampled_from([a, a.lower()]) for a in axes))),
)
def test_readings_come_back_evenly_timed_and_on_the_pictures_axes(hertz, seconds, stamped, order):
    truth = exact(replace(BODY, frames=30 * seconds), hertz if seconds < 10 else 100 + hertz / 100)
    [record] = read_gpmf(as_payloads(gpmf_payloads(truth, stamped=stamped, order="".join(order))))
    np.testing.assert_allclose(record.rates.values, truth.rates.values, atol=2e-4)
    tolerance = 1e-5 if stamped and seconds > 1 else 1.5 * truth.rates.times[1]
    np.testing.assert_allclose(record.rates.times, truth.rates.times, atol=tolerance)
    assert_follows(record.accelerations, truth.accelerations, 0.03)
    assert (record.on_clip_clock, record.of_picture, record.notes) == (True, False, ())


def test_a_stabilized_pictures_record_comes_first_with_its_own_gravity():
    payloads = gpmf_payloads(exact(), body=BODY.orientation, picture=PICTURE.orientation)
    picture, gyro = read_gpmf(as_payloads(payloads))
    assert (picture.of_picture, gyro.of_picture) == (True, False)
    frames = np.arange(150) / 30
    poses = PICTURE.orientation(frames)
    np.testing.assert_allclose(picture.rates.times, frames[1:] - 1 / 60, atol=1e-6)
    np.testing.assert_allclose(
        picture.rates.values, (poses[:-1].inv() * poses[1:]).as_rotvec() * 30, atol=5e-3
    )
    np.testing.assert_allclose(picture.accelerations.values, poses.inv().apply([0, -1, 0]), atol=1e-3)


def test_without_stabilization_there_is_only_the_gyro():
    payloads = gpmf_payloads(exact(), body=BODY.orientation, picture=BODY.orientation)
    assert [each.name for each in read_gpmf(as_payloads(payloads))] == ["the camera's gyro"]


def test_gravity_that_the_accelerometer_contradicts_is_left_out():
    truth = exact()
    turned = replace(
        truth, accelerations=truth.accelerations._replace(values=truth.accelerations.values[:, [0, 2, 1]])
    )
    picture, _ = read_gpmf(
        as_payloads(gpmf_payloads(turned, body=BODY.orientation, picture=PICTURE.orientation))
    )
    assert picture.accelerations is None


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:100], lambda data: b"\xff" * len(data)]
)
def test_a_lost_payload_is_a_gap_that_moves_no_other_reading(damage):
    payloads = gpmf_payloads(truth := exact())
    payloads[2] = damage(payloads[2])
    [record] = read_gpmf(as_payloads(payloads))
    np.testing.assert_allclose(record.rates.times, truth.rates.times[truth.rates.times // 1 != 2], atol=1e-5)
    assert "passed over 197 readings" in record.notes[0]


def test_a_wild_stamp_moves_nothing():
    payloads = gpmf_payloads(truth := exact())
    at = payloads[2].index(b"STMP") + 10
    payloads[2] = payloads[2][:at] + b"\x7f" + payloads[2][at + 1 :]
    np.testing.assert_allclose(read_gpmf(as_payloads(payloads))[0].rates.times, truth.rates.times, atol=1e-5)


def test_a_scale_sticks_and_may_differ_by_axis_and_a_second_device_is_ignored():
    def readings(value):
        return gpmf(b"GYRO", b"l", 12, np.full(30, value, ">i4").tobytes())

    scale = gpmf(b"SCAL", b"f", 4, np.array([10, 20, 40], ">f4").tobytes())
    other = gpmf_device([readings(9)], identifier=2)
    [record] = read_gpmf(
        as_payloads([gpmf_device([scale, readings(4)]) + other, other + gpmf_device([readings(4)])])
    )
    np.testing.assert_allclose(record.rates.values, [[-0.2, -0.4, -0.1]] * 20)


def test_the_limits_of_nesting_and_size_hold(monkeypatch):
    payloads = gpmf_payloads(exact())
    nested = payloads[0]
    for _ in range(2000):
        nested = gpmf(b"DEVC", b"\0", 4, nested)
    crowded = gpmf(b"EMPT", b"B", 1, b"") * parser.MAX_ITEMS + payloads[0]
    with pytest.raises(SourceError, match="too few readings"):
        read_gpmf(as_payloads([nested, crowded]))
    assert trim_payload(nested, 0.2, 0.8, 1) == nested
    monkeypatch.setattr(parser, "MAX_READINGS", 500)
    assert read_gpmf(as_payloads(payloads))[0].rates.times[-1] == pytest.approx(2, abs=0.01)
