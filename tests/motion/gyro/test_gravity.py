"""The tilt by an accelerometer, against a rig's true one. Angles are in degrees."""

from dataclasses import replace

import numpy as np
import pytest

from stabilizer.motion.gyro.gravity import gravity_tilts
from stabilizer.telemetry.data import Samples
from tests.gravity import BIAS, ROLLING, gyro_of, log_of, true_tilts, walking
from tests.rig import SHUFFLED, Rig

TILTED = Rig(frames=450, aim=lambda times: (0, 0, 0.1))
MIRRORED = (0, 1, 0), (1, 0, 0), (0, 0, 1)


def tilts(rig, log, gyro=None):
    return gravity_tilts(log, gyro or gyro_of(rig), np.arange(rig.frames) / rig.rate)


def worst_error(rig, found, least_share=1.0):
    known = found[:, 1] > 0
    assert known.mean() >= least_share
    return np.abs((np.degrees(found[:, 0]) - true_tilts(rig) + 90) % 180 - 90)[known].max()


def with_forces(log, change):
    times, forces = log.accelerations
    return replace(log, accelerations=Samples(times, np.float32(change(forces))))


def without(samples, start, end):
    kept = (samples.times < start + 1.7) | (samples.times > end + 1.7)
    return Samples(samples.times[kept], samples.values[kept])


@pytest.mark.parametrize("hertz", [30, 400, 2000])
@pytest.mark.parametrize("axes", [SHUFFLED, MIRRORED])
def test_a_walkers_steps_are_taken_out(hertz, axes):
    found = tilts(ROLLING, log_of(ROLLING, hertz=hertz, axes=axes), gyro_of(ROLLING, axes=axes))
    assert worst_error(ROLLING, found) < 0.4
    assert np.degrees(found[:, 2]) == pytest.approx(np.degrees(-ROLLING.aim(np.arange(150) / 30)[0]), abs=2)


@pytest.mark.parametrize("phase", [0, 0.3, 0.6])
def test_the_ends_are_right_in_a_log_that_ends_with_a_short_clip(phase):
    rig = replace(ROLLING, frames=60)
    log = log_of(rig, lambda times: walking(times + phase), offset=0, after=0)
    assert worst_error(rig, tilts(rig, log, gyro_of(rig, offset=0)), 0.95) < 0.7


@pytest.mark.parametrize(
    "change",
    [lambda a: 9.81 * a, lambda a: -4096 * a, lambda a: a[:, [1, 2, 0]], lambda a: a * [1, -1, 1]],
    ids=["metres", "counts that point down", "other axes", "one axis reversed"],
)
def test_any_scale_and_any_axes_will_do(change):
    assert worst_error(ROLLING, tilts(ROLLING, with_forces(log_of(ROLLING), change))) < 0.4


def test_a_pan_shows_the_accelerometers_bias():
    rig = replace(ROLLING, frames=900)
    assert worst_error(rig, tilts(rig, log_of(rig, force_bias=(0.03, -0.03, 0.03)))) < 1  # of 2.4


def test_gravity_shows_what_is_left_of_the_gyros_bias():
    gyro = gyro_of(TILTED, bias=np.add(BIAS, 0.01))  # 8 degrees in the clip
    assert worst_error(TILTED, tilts(TILTED, log_of(TILTED), gyro)) < 0.5


@pytest.mark.parametrize(("start", "force"), [(5, 0.3), (5, 0.06), (12, 0.3)])
def test_braking_is_no_tilt(start, force):
    log = log_of(TILTED, lambda t: np.outer((t > start) & (t < start + 3), [force, 0, 0]), after=0.1)
    assert worst_error(TILTED, tilts(TILTED, log)) < 0.5


def test_a_corner_through_half_of_the_clip_is_no_tilt():
    def heading(times):
        return 0.3 * np.clip(times - 3, 0, 6)

    def inward(times):
        forces = np.column_stack([np.cos(heading(times)), 0 * times, -np.sin(heading(times))])
        return 0.3 * ((times > 3) & (times < 9))[:, None] * forces

    rig = Rig(frames=360, aim=lambda times: (0, heading(times), 0.1))
    assert worst_error(rig, tilts(rig, log_of(rig, inward))) < 1  # of 17


def test_the_gyro_bridges_a_gap_in_the_readings_and_damage_to_them():
    rig = replace(ROLLING, frames=300)
    log = with_forces(log_of(rig), lambda a: np.where(np.arange(len(a))[:, None] % 900 == 0, 1e30, a))
    assert worst_error(rig, tilts(rig, replace(log, accelerations=without(log.accelerations, 3, 7)))) < 0.5


@pytest.mark.parametrize("is_contradicted", [False, True])
def test_nothing_is_claimed_where_the_gyro_is_not_known(is_contradicted):
    rig = replace(ROLLING, frames=300)
    log, gyro = log_of(rig), gyro_of(rig)
    if is_contradicted:
        gyro = replace(gyro, known=np.abs(np.arange(len(gyro.known)) * gyro.interval + gyro.start - 5) > 1)
    found = tilts(rig, log if is_contradicted else replace(log, rates=without(log.rates, 4, 6)), gyro)
    assert worst_error(rig, found, 0.75) < 0.5
    assert not found[122:178, 1].any()


def test_there_is_no_tilt_in_a_view_straight_down():
    rig = Rig(frames=150, aim=lambda times: (-0.32 * times, 0, 0.1))
    found = tilts(rig, log_of(rig))
    assert worst_error(rig, found, 0.7) < 1
    assert not found[130:, 1].any()


@pytest.mark.parametrize(
    "log",
    [
        lambda log: replace(log, accelerations=None),
        lambda log: replace(log, accelerations=without(log.accelerations, -1.69, 99)),
        lambda log: replace(log, accelerations=log.accelerations._replace(times=log.rates.times + 99)),
        lambda log: with_forces(log, lambda a: 0 * a),
        lambda log: with_forces(log, lambda a: 0 * a + [0, 0.1, 1]),
        lambda log: with_forces(log, lambda a: np.random.default_rng(0).normal(size=a.shape)),
        lambda _: log_of(ROLLING, lambda times: walking(times) + np.array([0, 1, 0])),
    ],
    ids=["none", "brief", "at another time", "zeros", "stuck", "noise", "with gravity taken out"],
)
def test_readings_that_are_not_gravitys_are_declined(log):
    assert tilts(ROLLING, log(log_of(ROLLING))) is None
