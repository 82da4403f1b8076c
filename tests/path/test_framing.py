"""Levelling, placing a narrower view, following a subject, and the crop with no rescaling."""

import numpy as np
import pytest

from stabilizer import Motion, Settings, plan
from stabilizer.api.motion import motion_data
from stabilizer.api.planning import plan_data
from stabilizer.core.geometry import Geometry
from stabilizer.motion.file import with_tilt_evidence
from stabilizer.motion.subjects.track import SubjectTrack
from stabilizer.path import planning
from stabilizer.preview import SpanKind, summarise_plan
from tests.motions import centre_seen, jitter, motion_of, tremor

TIME = np.arange(300)
SHAKE = tremor(300, 2, seed=3)
MARK = (0.4, 0.4, 0.1, 0.1)
CORNERS = [[0, 0], [1, 0], [0, 1], [1, 1]]


def similarities(planned, size=(640, 360)):
    """Scale and roll from output to source, as complex numbers."""
    matrices = np.array([planned.matrix(index) for index in range(len(planned))])
    return matrices[:, :, 0] @ [640, 360j] / size[0]


def no_border_shows(planned):
    corners = np.array([planned.to_source(CORNERS, index) for index in range(len(planned))])
    return np.abs(corners - 0.5).max() <= 0.5 + 1e-8


@pytest.mark.parametrize("roll", [3, -20, 45])
def test_a_roll_gets_its_zoom_on_top_of_the_limit(roll):
    shift = SHAKE + 40j * np.sin(TIME / 9)
    planned = plan(motion_of(shift), Settings(roll=roll, max_zoom=1.05, smoothness=1))
    needed = np.cos(np.radians(roll)) + abs(np.sin(np.radians(roll))) * 16 / 9
    assert (plan_data(planned).level_zoom, plan_data(planned).shake_zoom) == pytest.approx((needed, 1.05))
    assert planned.zooms == pytest.approx(needed * 1.05)
    assert jitter(centre_seen(planned, shift)) < 0.2 * jitter(shift)
    assert no_border_shows(planned)


def test_with_no_zoom_a_roll_shows_its_corners():
    planned = plan(motion_of(SHAKE), Settings(roll=30, zoom="none"))
    assert (planned.zooms == 1).all()
    assert jitter(centre_seen(planned, SHAKE)) < 0.01


@pytest.mark.parametrize(("strength", "kept"), [(100, 0), (40, 0.6)])
def test_the_horizon_stays_level_as_the_camera_rolls(strength, kept, monkeypatch):
    bank = np.radians(4 + 10 * np.sin(TIME / 40))
    tilt = bank + tremor(300, 0.004, seed=1).real
    monkeypatch.setattr(planning, "shot_tilt", lambda *_: tilt)
    motion = motion_of((SHAKE + 2 * TIME) * np.exp(1j * tilt), tilt)
    planned = plan(motion, Settings(horizon="auto", horizon_strength=strength, smoothness=0.5))
    seen = tilt - np.angle(similarities(planned))
    assert np.degrees(np.abs(seen - kept * bank)).max() < 0.5
    assert jitter(seen) < 0.01 * jitter(tilt)
    assert plan_data(planned).shake_zoom < 1.06 < plan_data(planned).level_zoom
    assert no_border_shows(planned)


def test_the_horizon_stays_level_where_the_path_meets_the_crop(monkeypatch):
    tilt = np.radians(3 + 0.8 * np.sin(TIME / 2.5))
    monkeypatch.setattr(planning, "shot_tilt", lambda *_: tilt)
    motion = motion_of((SHAKE + 24j * np.sin(TIME / 50) ** 9) * np.exp(1j * tilt), tilt)
    planned = plan(motion, Settings(horizon="auto", max_zoom=1.1, smoothness=2))
    assert plan_data(planned).crop_limited.any()
    assert np.degrees(np.abs(tilt - np.angle(similarities(planned)))).max() < 0.25


def test_an_adaptive_zoom_levels_only_where_it_must():
    planned = plan(motion_of(SHAKE), Settings(zoom="adaptive", keyframe=["8:roll=0", "9:roll=10"]))
    assert planned.zooms[0] < 1.05 < 1.28 < planned.zooms[-1]
    assert no_border_shows(planned)


@pytest.mark.parametrize("speed", [1, 10])
def test_an_unknown_horizon_changes_nothing_and_is_marked_if_it_was_measured(speed):
    unmeasured = motion_of(SHAKE)
    no_lines = Motion(with_tilt_evidence(motion_data(unmeasured), np.zeros((300, 2))))
    unlevelled = similarities(plan(unmeasured, Settings(speed=speed)))
    for motion, ends in (unmeasured, []), (no_lines, [10]):
        summary = summarise_plan(motion, Settings(horizon="auto", speed=speed), None)
        np.testing.assert_array_equal(similarities(summary.plan), unlevelled)
        assert [end for _, end in plan_data(summary.plan).unlevelled_spans] == pytest.approx(ends)
        assert [each.end for each in summary.spans if each.kind == SpanKind.UNLEVELLED] == pytest.approx(ends)


@pytest.mark.parametrize(("position", "centre"), [(0.3, 0.3), (0, 0.175), (1, 0.825)])
def test_a_narrower_view_lies_where_it_is_put_and_is_steady(position, centre):
    roll = tremor(300, 0.004, seed=1).real
    planned = plan(motion_of(SHAKE, roll), Settings(aspect="9:16", position_x=position))
    centres = np.array([planned.to_source([0.5, 0.5], index) for index in range(300)])
    assert centres[:, 0].mean() == pytest.approx(centre, abs=0.015)
    assert jitter(centre_seen(planned, SHAKE) * np.exp(-1j * roll)) < 0.05
    assert no_border_shows(planned)


def test_a_keyed_position_eases_from_edge_to_edge():
    keys = ["2:position_x=0", "6:position_x=1"]
    path = centre_seen(plan(motion_of(SHAKE), Settings(aspect="9:16", keyframe=keys)), SHAKE).real
    assert path[[0, 60, 120, 180, 299]] == pytest.approx([-213, -213, 0, 213, 213], abs=4)
    assert np.abs(np.diff(path, 2)).max() < 0.25


def followed(monkeypatch, shift, in_scene, found=True, **settings):
    """The plan, and how far the subject lies from the output's centre."""
    centres, everywhere = in_scene + shift + tremor(300, 1.5, seed=2), np.ones(300, bool)
    track = SubjectTrack(centres, np.full((300, 2), 30.0), everywhere & found, everywhere)
    monkeypatch.setattr("stabilizer.pipeline.planning.subject_track", lambda *_: track)
    planned = plan(motion_of(shift), Settings(aspect="9:16", follow=MARK, **settings))
    assert no_border_shows(planned)
    return planned, (in_scene - centre_seen(planned, shift)).real


@pytest.mark.parametrize("shake", [SHAKE, 0 * SHAKE], ids=["handheld", "tripod"])
@pytest.mark.parametrize("more", [{}, {"smoothness": 0.7}, {"mode": "lock"}, {"max_zoom": 1}], ids=str)
def test_the_view_keeps_a_subject_near_its_middle_and_the_scene_steady(shake, more, monkeypatch):
    walk = 170 * np.sin(TIME / 35) + 4 * np.sin(TIME / 2.5)
    planned, off_centre = followed(monkeypatch, shake, walk, **more)
    assert np.abs(off_centre).max() < 45
    assert jitter(centre_seen(planned, shake).real) < 0.2


def test_the_view_does_not_chase_a_subject_that_fidgets(monkeypatch):
    planned, _ = followed(monkeypatch, SHAKE, 120 + 15 * np.sin(TIME / 8))
    assert centre_seen(planned, SHAKE).real == pytest.approx(120, abs=4)


def test_the_view_stops_at_the_edge_and_eases_back_from_a_lost_subject(monkeypatch):
    planned, _ = followed(monkeypatch, SHAKE, 100 + 2.0 * TIME, found=TIME < 100)
    path = centre_seen(planned, SHAKE).real
    assert path[100] > 175
    assert path[-1] == pytest.approx(0, abs=10)
    assert np.abs(np.diff(path, 2)).max() < 0.5


@pytest.mark.parametrize("more", [{}, {"zoom": "adaptive"}, {"roll": 4}, {"aspect": 1}], ids=str)
def test_with_no_rescaling_the_scale_is_1_and_the_frame_smaller(more):
    turns = tremor(300, 0.003, seed=1)
    motion = motion_of(SHAKE + 150 * (TIME >= 100), turns.real, turns.imag, geometry=Geometry(1280, 720))
    planned = plan(motion, Settings(rescale=False, **more))
    size = 2 * plan_data(planned).corrections.crop.view
    assert np.abs(similarities(planned, size)) == pytest.approx(1)
    assert size == pytest.approx(size.round())  # so in pixels it is even
    assert size[1] == pytest.approx(360 / plan(motion, Settings(zoom_strength=0, **more)).zooms.max(), abs=3)
    assert (planned.zooms == 1).all()
    assert no_border_shows(planned)
