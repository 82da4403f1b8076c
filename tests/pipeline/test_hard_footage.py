"""Each kind of footage that breaks stabilizers, at the default settings."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from benchmarks import referee
from tests import scenes
from tests.filming import CENTRE, greys, jolts, steadied
from tests.scenes import SHOT, plain

pytestmark = pytest.mark.slow

MIDDLE = np.s_[60:270, :]  # clear of the captions


def assert_well_framed(result, least_kept=0.8, most_bend=0.5):
    kept, outside, bend = result.framing()
    assert kept >= least_kept
    assert outside <= 0.005
    assert bend <= most_bend


def test_plain_shake(tmp_path):
    result = steadied(tmp_path, plain())
    assert 4 <= referee.steadiness(greys(result.before), 30)[0] <= 5
    assert result.jitter() <= 0.15
    assert_well_framed(result)
    assert (result.report.cuts, result.report.untracked, result.report.readout) == ((), (), 0)


@pytest.mark.parametrize("sky", [0, 70])
def test_the_background_is_held_behind_a_large_subject(sky, tmp_path):
    result = steadied(tmp_path, scenes.subject(sky=sky))
    for x in (0.1, 0.5, 0.9):  # behind the subject too, where a mesh would follow it
        assert jolts(result.gaze(SHOT, x, 0.6)).mean() <= 0.15
    assert result.report.zoom**-2 >= 0.8


def test_traffic_and_water_add_no_motion(tmp_path):
    result = steadied(tmp_path, scenes.traffic())
    assert np.abs(result.sources(0.3, 0.8) - result.sources(0.3, 0.8)[0]).max() < 0.05
    assert result.report.zoom == 1


@pytest.mark.parametrize(
    "pictures", [scenes.flashes, scenes.dim, lambda: scenes.dim(level=120)], ids=["flashes", "dark", "flat"]
)
def test_poor_light_is_tracked_as_well(pictures, tmp_path):
    result = steadied(tmp_path, pictures())
    assert result.report.untracked == result.report.cuts == ()
    assert jolts(result.gaze(SHOT, 0.25, 0.25)).mean() <= 0.15
    assert result.jitter() <= 0.25
    assert result.report.zoom**-2 >= 0.8


def test_captions_are_not_taken_for_a_still_camera(tmp_path):
    result = steadied(tmp_path, scenes.captioned(plain()))
    assert result.jitter(part=MIDDLE) <= 0.25
    assert jolts(result.gaze(SHOT, 0.5, 0.9)).mean() <= 0.25
    assert result.report.zoom**-2 >= 0.8


@pytest.mark.parametrize(("rows", "columns"), [(44, 0), (0, 80), (0, 8)])
def test_a_letterbox_stays_still_and_out_of_the_active_area(rows, columns, tmp_path):
    result = steadied(tmp_path, scenes.barred(rows, columns))
    inside = np.s_[rows : 360 - rows, columns : 640 - columns]
    bars = np.pad(np.zeros((360 - 2 * rows, 640 - 2 * columns), bool), [[rows], [columns]], constant_values=1)
    assert greys(result.after)[:, bars].max() < 16
    picture = greys(each[inside] for each in result.after)
    for edge in (picture[:, 0], picture[:, -1], picture[:, :, 0], picture[:, :, -1]):
        assert np.median(edge, axis=1).min() > 30
    assert result.jitter(part=inside) <= 0.15


def test_each_shot_has_its_own_path_and_zoom(tmp_path):
    result = steadied(tmp_path, scenes.cut())
    assert (result.report.cuts, result.report.untracked) == (pytest.approx((36 / 30,)), ())
    calm, rough = np.split(result.plan.zooms, 2)
    assert np.ptp(calm) == np.ptp(rough) == 0
    assert calm[0] - 1 < (rough[0] - 1) / 2
    for frames in (np.s_[:36], np.s_[36:], np.s_[30:36], np.s_[36:42]):
        assert result.jitter(frames) <= 0.15
    assert_well_framed(result)


def test_a_covered_lens_is_bridged_and_reported(tmp_path):
    result = steadied(tmp_path, scenes.covered())
    assert np.multiply(result.report.untracked, 30) == pytest.approx(np.array([[27, 43]]))
    assert result.report.cuts == ()
    assert max(result.jitter(np.s_[:28]), result.jitter(np.s_[43:])) <= 0.15
    assert jolts(result.sources()[29:42]).max() < 0.2
    assert result.report.zoom <= steadied(tmp_path, plain()).report.zoom + 0.01


def test_defocus_is_reported_and_does_not_set_the_zoom(tmp_path):
    result = steadied(tmp_path, scenes.defocused())
    assert result.report.cuts == ()
    assert 22 / 30 < np.min(result.report.untracked) < np.max(result.report.untracked) < 49 / 30
    assert max(result.jitter(np.s_[:22]), result.jitter(np.s_[49:])) <= 0.15
    assert result.report.zoom <= steadied(tmp_path, plain()).report.zoom + 0.01


def test_a_repeated_frame_gets_the_same_correction(tmp_path):
    result = steadied(tmp_path, scenes.repeated())
    for index in range(5, SHOT.frames - 1, 5):
        np.testing.assert_array_equal(result.plan.mesh(index), result.plan.mesh(index + 1))
    assert result.jitter() <= 0.15
    assert_well_framed(result)


@pytest.mark.parametrize("distinct", [0.5, 0.8])
def test_a_pan_padded_to_a_higher_rate_stays_even_and_its_stutter_is_not_shake(distinct, tmp_path):
    report = steadied(tmp_path, scenes.PAN.pictures((np.arange(60) * distinct).astype(int))).report
    assert report.shake_after < 0.1 * report.shake_before


def test_smoothing_runs_on_real_time(tmp_path):
    frames = np.cumsum([1, 1, 1, 2, 1, 1, 3, 1, 1.5, 1] * 5) - 1
    timing = {"timestamps": [round(3000 * frame) for frame in frames], "time_base": Fraction(1, 90000)}
    result = steadied(tmp_path, scenes.PAN.pictures(frames), timing)
    speeds = np.diff(result.gaze(scenes.PAN, frames=frames)) / np.diff(frames)
    assert np.abs(speeds - 3).max() < 0.4


@pytest.mark.parametrize("shot", [scenes.WHIP, scenes.ROLL], ids=["whip", "roll"])
def test_a_sharp_turn_is_followed_and_the_rest_stays_calm(shot, tmp_path):
    result = steadied(tmp_path, shot.pictures())
    assert result.plan.motion.untracked == result.plan.motion.cuts == ()
    meshes = np.array([result.plan.mesh(index) for index in range(shot.frames)])
    assert meshes.min() > -1e-6
    assert meshes.max() < 1 + 1e-6
    assert result.plan.zooms.max() <= 1.15 + 1e-9
    gaze = result.gaze(shot, 0.2, 0.2)
    for calm in (gaze[:45], gaze[105:]):
        assert jolts(calm).mean() <= 0.15
        assert np.abs(np.diff(calm)).max() < 1


def test_a_slow_pan_stays_even(tmp_path):
    result = steadied(tmp_path, scenes.PAN.pictures())
    assert np.abs(np.diff(result.gaze(scenes.PAN)) - 3).max() < 0.3
    assert result.jitter() <= 0.25
    assert_well_framed(result, least_kept=0.75)


def test_a_real_zoom_stays_even(tmp_path):
    result = steadied(tmp_path, scenes.ZOOM.pictures())
    width = np.abs(result.gaze(scenes.ZOOM, 0.9) - result.gaze(scenes.ZOOM, 0.1))
    assert np.diff(np.log(width)) == pytest.approx(-0.006, abs=0.0006)
    assert result.jitter() <= 0.25


def test_a_wide_lens_does_not_swim(tmp_path):
    result = steadied(tmp_path, scenes.WIDE.pictures())
    assert result.jitter() <= 0.25
    assert_well_framed(result, least_kept=0.75, most_bend=1.2)
    assert result.jitter() < result.with_settings(model="similarity").jitter() / 2


@pytest.mark.parametrize("turned", [False, True])
def test_a_rolling_shutter_is_measured_along_the_sensors_rows(turned, tmp_path):
    result = steadied(tmp_path, plain(scenes.JELLO), {"matrix": (0, 1, -1, 0)} if turned else {})
    assert result.report.readout == pytest.approx(25, abs=3)
    assert result.jitter() <= 0.25
    assert_well_framed(result, most_bend=1.2)


def test_a_steady_clip_is_untouched(tmp_path):
    result = steadied(tmp_path, replace(scenes.TRIPOD, pan=1, frames=40).pictures(), codec="ffv1", crf=None)
    assert result.report.zoom == 1
    assert result.sources() == pytest.approx(CENTRE, abs=1e-9)
    np.testing.assert_array_equal(result.after, result.before)
