import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stabilizer.telemetry import camm
from stabilizer.telemetry.camm import read_camm
from tests.rig import Rig
from tests.sensors import as_payloads, camm_packet, camm_samples

RIG = Rig(frames=30, aim=lambda times: (0.3, 4 * times, 0.2))
TRUTH = RIG.telemetry(offset=0, after=0, hertz=200, axes=np.eye(3), bias=0, noise=0)
OTHERS = {1: 2, 4: 3, 5: 6, 6: 14, 7: 3}  # the types that are not read, and their sizes in words


@settings(max_examples=40, deadline=None)
@given(
    st.sampled_from([1, 2, 7, 50, 200]),
    st.lists(st.sampled_from([*OTHERS]), max_size=4),
    st.binary(max_size=9),
)
def test_readings_come_back_from_among_other_packets(together, others, unknown):
    before = b"".join(camm_packet(kind, *[1.5] * OTHERS[kind]) for kind in others)
    samples = [before + each + camm_packet(1030) + unknown for each in camm_samples(TRUTH, together)]
    [record] = read_camm(as_payloads(samples, together / 200))
    np.testing.assert_allclose(record.rates.times, TRUTH.rates.times, atol=1e-9)
    np.testing.assert_array_equal(record.rates.values, TRUTH.rates.values)
    pairs = TRUTH.accelerations.values.reshape(-1, 2, 3).mean(1)
    np.testing.assert_allclose(record.accelerations.values, pairs, atol=1e-5)
    assert (record.on_clip_clock, record.notes) == (True, ())


def test_two_sensors_may_each_have_a_sample_at_one_time():
    samples = [half for each in camm_samples(TRUTH) for half in (each[:16], each[16:])]
    [record] = read_camm(as_payloads(samples, 0, TRUTH.rates.times.repeat(2)))
    np.testing.assert_equal(record.rates, TRUTH.rates)


def test_orientations_give_rates_also_past_half_a_turn():
    samples = [camm_packet(0, *each) for each in RIG.orientation(TRUTH.rates.times).as_rotvec()]
    [record] = read_camm(as_payloads(samples, 1 / 200))
    np.testing.assert_allclose(record.rates.times, TRUTH.rates.times[1:] - 1 / 400)
    np.testing.assert_allclose(
        record.rates.values, (TRUTH.rates.values[1:] + TRUTH.rates.values[:-1]) / 2, atol=5e-3
    )


@pytest.mark.parametrize(
    "sample", [camm_packet(2, 1, 2), camm_packet(2, np.nan, 0, 0), camm_packet(2, 0, 90, 0)]
)
def test_a_damaged_packet_costs_only_itself(sample):
    samples = camm_samples(TRUTH)
    samples[50] = sample
    [record] = read_camm(as_payloads(samples, 1 / 200))
    np.testing.assert_array_equal(record.rates.values, np.delete(TRUTH.rates.values, 50, 0))
    assert "passed over 1 reading" in record.notes[0]


def test_a_track_of_positions_alone_has_no_record():
    assert read_camm(as_payloads([camm_packet(5, *[0] * 6)] * 20)) == []


def test_the_limit_of_packets_holds():
    [record] = read_camm(as_payloads([camm_packet(2, 0, 0, 0) * (camm.MAX_PACKETS + 9)]))
    assert len(record.rates.times) == camm.MAX_PACKETS
