from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

from stabilizer.api.motion import motion_data
from stabilizer.motion.gyro.calibration import Calibration
from stabilizer.motion.gyro_calibration import verdict
from stabilizer.motion.gyro_calibration.aligning import aligned
from stabilizer.motion.gyro_calibration.calibrating import calibrate, fits
from stabilizer.motion.lens.model import Lens
from stabilizer.motion.tracks import Tracks
from stabilizer.telemetry.data import Samples, Telemetry
from tests.motion.gyro_calibration.cases import (
    OFFSET,
    Filtered,
    gait,
    only,
    picture_record,
    tracked,
    with_dancer,
    with_dashboard,
    with_flow,
    with_rates,
)
from tests.motions import motion_of
from tests.rig import SHUFFLED, Rig, with_blackout, with_pasted_subject, with_subject

pytestmark = pytest.mark.slow

PLAIN = Rig(frames=75, readout=0.02)
LONG_LENS = Rig(frames=75, field_of_view=15, shake=8)
BIAS = 0.01, -0.02, 0.015


def assert_right(found, rig, offset=OFFSET, axes=SHUFFLED):
    assert fits(found)
    assert found.score > 0.98
    assert found.offset == pytest.approx(offset, abs=2e-4)
    assert found.lens.focal == pytest.approx(rig.focal, rel=0.01)
    assert found.readout == pytest.approx(abs(rig.readout), abs=3e-4)
    np.testing.assert_allclose(found.axes, np.transpose(axes), atol=0.02)


def test_everything_is_found_with_nothing_given():
    found = calibrate(PLAIN.telemetry(), tracked(PLAIN))
    assert_right(found, PLAIN)
    assert (found.drift, found.exposure, found.lens.projection, found.row_direction) == (0, 0, 1, 1j)
    np.testing.assert_allclose(found.bias, BIAS, atol=1e-3)
    assert Calibration.from_json(found.as_json()).as_json() == found.as_json()


@pytest.mark.parametrize(
    "rig",
    [
        Rig(frames=32, seed=1),
        Rig(frames=60, fisheye=True, field_of_view=140, seed=2),
        LONG_LENS,
        Rig(frames=50, rate=15, seed=3),
        Rig(frames=200, rate=120, readout=0.006, seed=4),
        Rig(frames=60, size=(360, 640), readout=-0.015, aim=lambda times: (0, 0.6 * times, 0)),
        Rig(frames=60, shake=0.3, aim=gait),
    ],
    ids=["one second", "fisheye", "long lens", "15 fps", "120 fps", "upright pan", "walk"],
)
def test_other_cameras(rig):
    found = calibrate(rig.telemetry(), tracked(rig))
    assert_right(found, rig)
    assert found.lens.projection == pytest.approx(0 if rig.fisheye else 1, abs=0.1)
    assert found.readout * found.row_direction == pytest.approx(1j * rig.readout, abs=3e-4)


@pytest.mark.parametrize(
    "axes", [np.eye(3), -np.eye(3), np.eye(3)[[1, 0, 2]], Rotation.from_rotvec([0.3, 0.3, 0.1]).as_matrix()]
)
@pytest.mark.parametrize("rig", [PLAIN, Filtered(frames=75, gains=(1, 1, 0.03))], ids=["roll", "hardly any"])
def test_any_axes(rig, axes):
    assert_right(calibrate(rig.telemetry(axes=axes), tracked(rig)), rig, axes=axes)


@pytest.mark.parametrize("axis", range(3))
def test_shake_about_one_axis(axis):
    rig = Filtered(frames=60, gains=tuple(np.eye(3)[axis]))
    found = calibrate(rig.telemetry(), tracked(rig))
    assert fits(found)
    assert found.offset == pytest.approx(OFFSET, abs=2e-4)
    np.testing.assert_allclose(found.axes[axis], np.transpose(SHUFFLED)[axis], atol=0.02)


@pytest.mark.parametrize(
    "change",
    [
        with_subject,
        with_dancer,
        with_dashboard,
        lambda rig, tracks: with_blackout(tracks, range(25, 55)),
        with_flow(lambda points: points * np.maximum(points.imag + 60, 0) / 2500),
        with_flow(lambda points: 3 * (points.real > -100)),
    ],
    ids=["subject", "dancer", "dashboard", "blackness", "road", "passing train"],
)
def test_the_scene_is_found_among_other_layers(change):
    found = calibrate(PLAIN.telemetry(), tracked(PLAIN, change))
    assert_right(found, PLAIN)
    np.testing.assert_allclose(found.bias, BIAS, atol=2e-3)


def test_a_subject_that_does_not_shake_is_not_taken_for_a_short_lens():
    motion = motion_data(PLAIN.motion(with_pasted_subject(PLAIN.tracks(500))))
    assert_right(calibrate(PLAIN.telemetry(), motion), PLAIN)


def test_axes_stay_square_if_a_faint_shake_shows_no_better():
    rig = Rig(frames=120, shake=0.25)
    found = calibrate(rig.telemetry(noise=0.01), tracked(rig))
    assert fits(found)
    np.testing.assert_allclose(found.axes, np.transpose(SHUFFLED), atol=2e-3)


def test_the_view_from_a_side_window_is_not_taken_for_a_bias():
    motion = tracked(PLAIN, with_flow(lambda points: 2.1 + points.imag / 100))
    assert np.abs(calibrate(PLAIN.telemetry(bias=0), motion).bias).max() < 0.02


def test_a_file_with_no_layers_and_a_later_start():
    motion = tracked(PLAIN, with_subject)
    signature = replace(motion.signature, times=motion.times + 50)
    motion = replace(motion, fit=replace(motion.fit, layers=None), signature=signature)
    assert_right(calibrate(PLAIN.telemetry(), motion), PLAIN, OFFSET - 50)


def test_uneven_frames():
    frames = np.cumsum(np.random.default_rng(0).choice([2, 2, 3], 70))
    rig, points = Rig(frames=frames[-1] + 1, rate=60), next(Rig().tracks(100)).now
    tracks = [
        Tracks.of(
            *(
                rig.shown(each, rig.seen(frame, points))
                for each in frames.take([k - 1, k, k + 1], mode="clip")
            )
        )
        for k, frame in enumerate(frames)
    ]
    motion = motion_data(motion_of(np.zeros(70, complex), tracks=tracks, times=(frames - frames[0]) / 60))
    assert_right(calibrate(rig.telemetry(), motion), rig, OFFSET + frames[0] / 60)


@pytest.mark.parametrize(
    ("buzz", "shake", "readout", "exposure", "hertz"),
    [
        ((47, 1), 4, 0.015, 0, 200),
        ((83, 3), 0.3, 0.025, 0, 400),
        ((140, 2), 0.3, 0.03, 0, 2000),
        ((47, 2), 4, 0.02, 0.008, 1000),
        ((140, 3), 2, 0.022, 0.005, 1000),
    ],
)
def test_a_buzz_above_the_frame_rate(buzz, shake, readout, exposure, hertz):
    rig = Filtered(frames=70, shake=shake, buzz=buzz, readout=readout, exposure=exposure, seed=buzz[0])
    found = calibrate(replace(rig, exposure=0).telemetry(hertz=hertz), tracked(rig))
    assert_right(found, rig)
    assert np.sinc(found.exposure * buzz[0]) == pytest.approx(np.sinc(exposure * buzz[0]), abs=0.02)


def test_a_buzz_alone_is_found_to_a_whole_number_of_waves():
    rig = Rig(frames=70, shake=0, buzz=(52, 2), readout=0.02)
    found = calibrate(rig.telemetry(), tracked(rig))
    assert fits(found)
    assert found.readout == pytest.approx(0.02, abs=3e-4)


@pytest.mark.parametrize("speed", [15, 29])
def test_a_regular_shake_is_found_at_one_of_the_places_where_it_is_the_same(speed):
    def aim(times):
        return [0.003 * np.sin(speed * times + axis) for axis in range(3)]

    rig = Rig(frames=48, rate=24, shake=0, buzz=(55, 1), readout=0.03, aim=aim)
    found = calibrate(rig.telemetry(), tracked(rig))
    assert fits(found)
    assert found.lens.focal == pytest.approx(rig.focal, rel=0.01)


def test_a_few_waves_under_noise_are_trusted_where_no_other_place_fits_nearly_as_well():
    def aim(times):
        return [
            5e-4 * (np.sin(13 * (1 + k / 7) * times) + np.sin(31 * (1 - k / 9) * times)) for k in range(3)
        ]

    rig = Rig(frames=75, shake=0, aim=aim)
    found = calibrate(rig.telemetry(noise=0.01), tracked(rig))
    assert fits(found)
    assert found.offset == pytest.approx(OFFSET, abs=2e-3)


def test_rows_that_a_transcode_has_turned():
    rig = Rig(frames=60, readout=0.025, buzz=(83, 2))
    turned = (Tracks.of(*(1j * each for each in own.positions)) for own in rig.tracks(250))
    found = calibrate(rig.telemetry(), motion_data(replace(rig, size=(360, 640)).motion(turned)))
    assert found.readout * found.row_direction == pytest.approx(-0.025, abs=3e-4)


@pytest.mark.parametrize(
    "kept",
    [lambda t: t > 1.1, lambda t: t < 1.4, lambda t: abs(t - 1.2) > 0.3, lambda t: t % 0.25 > 0.02],
    ids=["late", "early", "gap", "dropouts"],
)
def test_a_log_that_covers_part_of_the_clip(kept):
    assert_right(calibrate(only(PLAIN.telemetry(), kept), tracked(PLAIN)), PLAIN)


def test_a_short_clip_in_a_long_log():
    log = PLAIN.telemetry(offset=400, after=100, hertz=100)
    assert_right(calibrate(log, tracked(PLAIN)), PLAIN, 400)
    assert_right(calibrate(replace(log, on_clip_clock=True), tracked(PLAIN)), PLAIN, 400)


def test_drift_over_a_long_clip():
    rig = Rig(frames=1800, buzz=(83, 1))
    motion = motion_data(motion_of(np.zeros(rig.frames, complex), tracks=list(rig.tracks(24))))
    log = rig.telemetry(drift=0.002)
    for part in log, only(log, lambda times: abs(times - 35) < 5):
        found = calibrate(part, motion)
        assert_right(found, rig)
        assert found.drift == pytest.approx(0.002, abs=1e-5)


def test_a_profile_is_kept_unless_the_picture_is_a_crop():
    log, motion, near = PLAIN.telemetry(), tracked(PLAIN), Lens(450.0, distortion=(0.001,))
    assert calibrate(log, motion, near).lens is near
    assert_right(calibrate(log, motion, Lens(300.0)), PLAIN)
    assert calibrate(log, motion, Lens(800.0)).objection == verdict.PARTIAL


def test_a_picture_that_only_shifts_and_rolls():
    turns, points = PLAIN.orientation(np.arange(-1, 76) / 30).as_rotvec(), next(Rig().tracks(250)).now
    rolls, shifts = np.exp(-1j * turns[:, 2]), PLAIN.focal * (1j * turns[:, 0] - turns[:, 1])
    tracks = [
        Tracks.of(
            *((points - shifts[now]) * rolls[k] / rolls[now] + shifts[k] for k in (now - 1, now, now + 1))
        )
        for now in range(1, 76)
    ]
    found = calibrate(PLAIN.telemetry(), motion_data(PLAIN.motion(with_subject(PLAIN, tracks))))
    assert fits(found)
    assert not found.shows_lens
    assert found.offset == pytest.approx(OFFSET, abs=5e-4)


def test_a_log_in_degrees():
    found = calibrate(with_rates(PLAIN.telemetry(), lambda rates, _: np.degrees(rates)), tracked(PLAIN))
    assert_right(replace(found, axes=np.degrees(found.axes)), PLAIN)


@pytest.mark.parametrize("gains", [2, (2, 2, 1), 1.4, 0.5, 1000])
def test_a_log_with_more_or_less_shake_than_the_picture_is_refused(gains):
    log = with_rates(PLAIN.telemetry(axes=np.eye(3)), lambda rates, _: rates * gains)
    assert not fits(calibrate(log, tracked(PLAIN)))


@pytest.mark.parametrize(("share", "hertz"), [(0.5, 1), (0.9, 2)])
def test_an_optical_stabilizer_on_a_long_lens_is_refused(share, hertz):
    def before_it(rates, _):  # it takes out that share of the pan and tilt above that frequency
        pole = np.exp(-2 * np.pi * hertz / 400)
        body = lfilter([1, -pole], [1 - pole * share, pole * (share - 1)], rates, axis=0)
        return np.where([True, True, False], body, rates)

    found = calibrate(with_rates(LONG_LENS.telemetry(axes=np.eye(3)), before_it), tracked(LONG_LENS))
    assert found.score > 0.95
    assert found.objection == verdict.PARTIAL


@pytest.mark.parametrize("phase", range(4))
def test_bobbing_in_a_small_room_is_not_taken_for_a_stabilizer(phase):
    rig = Rig(frames=90, shake=1, aim=gait)
    steps = np.diff(4j * np.sin(12 * np.arange(-1, 91) / 30 + phase * np.pi / 2))
    tracks = (
        Tracks.of(own.before - steps[k], own.now, own.after + steps[k + 1])
        for k, own in enumerate(rig.tracks(100))
    )
    assert fits(calibrate(rig.telemetry(), motion_data(rig.motion(tracks))))


@pytest.mark.parametrize(
    "rig",
    [PLAIN, Rig(frames=60, shake=0.3, aim=gait), Rig(frames=60, shake=0.5, buzz=(23, 2), readout=0.02)],
    ids=["shake", "walk", "engine"],
)
def test_the_log_of_another_clip_is_refused(rig):
    for seed in range(10, 14):
        assert not fits(calibrate(replace(rig, seed=seed).telemetry(after=60, hertz=200), tracked(rig)))


def test_a_still_camera_tells_nothing():
    rig = Rig(frames=60, shake=0)
    assert not fits(calibrate(rig.telemetry(), tracked(rig)))
    assert not fits(calibrate(PLAIN.telemetry(), tracked(rig)))


@pytest.mark.parametrize("trimmed", [0, 20])
def test_a_record_of_the_picture(trimmed):
    record = picture_record(LONG_LENS, -trimmed)
    assert_right(calibrate(record, tracked(LONG_LENS)), LONG_LENS, trimmed / 30, np.eye(3))


def test_a_record_of_a_calm_picture_is_trusted_unless_it_is_contradicted():
    rig = Rig(frames=60, shake=0.005)
    found = calibrate(picture_record(rig), tracked(rig))
    assert fits(found)
    assert (found.offset, found.readout, found.axes.tolist()) == (0, 0, np.eye(3).tolist())
    assert not fits(calibrate(picture_record(PLAIN), tracked(rig)))
    assert not fits(calibrate(picture_record(rig), tracked(PLAIN)))


def test_nothing_raises_on_odd_records_and_motions():
    random, still = np.random.default_rng(0), np.zeros(40, complex)
    motions = [
        tracked(Rig(frames=32, seed=1)),
        *(motion_data(motion_of(still[:count])) for count in (1, 2, 40)),
    ]
    clocks = (
        [0],
        [0, 0.01],
        np.arange(400) / 100,
        1e6 + np.arange(99) / 99,
        np.arange(300.0) ** 3 / 1e7,
        [0, 9],
    )
    usual = calibrate(PLAIN.telemetry(), tracked(PLAIN))
    for motion, times, size, of_picture in product(motions, clocks, (0, None, 1e-30, 1e30), (False, True)):
        rates = np.ones((len(times), 3)) if size is None else random.normal(0, size, (len(times), 3))
        log = Telemetry(
            "odd", Samples(np.array(times, float), np.float32(rates)), None, of_picture, of_picture
        )
        found = calibrate(log, motion)
        assert found is None or (abs(found.score) <= 1 and not fits(found))
        gyro = aligned(log, found or usual, motion)
        assert len(gyro.known) == len(gyro.rotations) > 0
        assert np.abs(gyro.rotations).max() < np.pi
