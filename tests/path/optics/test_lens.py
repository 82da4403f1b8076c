"""Correcting by turning rays through a lens, and straightening it."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

import stabilizer
from stabilizer import Settings
from stabilizer.api.planning import plan_data
from stabilizer.core.geometry import as_pairs, dense_map
from stabilizer.motion.subjects.track import SubjectTrack
from tests.guided import by_lens, furthest_outside
from tests.rig import Rig

pytestmark = pytest.mark.slow

FISHEYE = Rig(frames=60, field_of_view=120, fisheye=True, shake=7)
WIDE = Rig(frames=60, field_of_view=100, shake=7)
UPRIGHT = replace(FISHEYE, size=(360, 640), aim=lambda times: (0, 0.15 * times, 0))
SOME = range(2, 58, 4)
FRAMINGS = [
    {},
    {"max_zoom": 1.04},
    {"mode": "lock", "max_zoom": 1.2},
    {"aspect": "9:16", "position_x": 0.2},
    {"aspect": 2.39, "smoothness": 3},
    {"roll": 6, "zoom": "adaptive"},
    {"rescale": False},
]


@cache
def motion(rig):
    return by_lens(rig, rig.motion())


def planned(rig, **settings):
    return stabilizer.plan(motion(rig), Settings(**settings))


def rim(x, y):
    return np.maximum(abs(x), abs(y)) > 0.8


def centre(x, y):
    return np.maximum(abs(x), abs(y)) < 0.4


def crookedness(rig, plan, frame):
    """How far the output's top edge and left edge are from straight lines in the world, in units."""
    along = np.linspace(0, 1, 21)
    worst = 0
    for edge in np.column_stack([along, 0 * along]), np.column_stack([0 * along, along]):
        rays = rig.seen(frame, (plan.to_source(edge, frame) - 0.5) * rig.extent @ [1, 1j])
        worst = max(worst, rig.focal * np.abs(rays @ np.linalg.svd(rays)[2][-1]).max())
    return worst


@pytest.mark.parametrize("mesh_strength", [100, 0])
@pytest.mark.parametrize("rig", [FISHEYE, WIDE, UPRIGHT])
def test_the_rim_is_as_steady_as_the_centre(rig, mesh_strength):
    plan = planned(rig, mesh_strength=mesh_strength, max_zoom=1.3)
    outer, inner = (rig.jitter(plan, where, SOME) for where in (rim, centre))
    assert outer < min(0.07, 1.5 * inner + 0.005)


def test_a_slow_sway_reshapes_a_fisheye_only_so_far():
    rig = replace(FISHEYE, shake=2, aim=lambda times: (0, 0.1 * np.sin(5 * times), 0))
    rough = by_lens(rig, rig.motion(rig.tracks(noise=0.3)))
    places = np.stack(np.meshgrid(*[np.linspace(0, 1, 13)] * 2), 2).reshape(-1, 2)

    def distortion(**settings):
        plan, worst = stabilizer.plan(rough, Settings(mesh_strength=0, max_zoom=1.3, **settings)), 0
        for sources in (plan.to_source(places, frame) * rig.extent for frame in SOME):
            nearest = cv2.perspectiveTransform(places[None], cv2.findHomography(places, sources)[0])[0]
            worst = max(worst, np.sqrt(np.square(sources - nearest).sum(1).mean()))
        return worst

    assert distortion(smoothness=2) < 0.9 < 1.2 < distortion(mode="lock")


def test_a_violent_shake_is_turned_out_in_full_where_that_shows():
    rig = replace(FISHEYE, shake=10)
    assert rig.jitter(planned(rig, mesh_strength=0, max_zoom=1.3), rim, SOME) < 0.05


def test_without_the_lens_the_rim_swims():
    assert FISHEYE.jitter(planned(FISHEYE, mesh_strength=0, lens="off"), rim, SOME) > 0.5


@pytest.mark.parametrize("straighten", [False, True])
@pytest.mark.parametrize("settings", FRAMINGS)
@pytest.mark.parametrize("rig", [FISHEYE, WIDE, UPRIGHT])
def test_no_border_shows_and_points_map_back(rig, settings, straighten):
    plan, points = planned(rig, **settings, straighten=straighten), np.array([[0.02, 0.03], [0.5, 0.9]])
    assert furthest_outside(rig, plan) < 0.15
    assert plan.to_output(plan.to_source(points, 20), 20) == pytest.approx(points, abs=1e-4)


@pytest.mark.parametrize("settings", [{}, {"straighten": True}])
def test_the_mesh_is_the_whole_warp(settings):
    plan = planned(FISHEYE, **settings)
    pixels = np.stack(np.meshgrid((np.arange(64) + 0.5) / 64, (np.arange(36) + 0.5) / 36), 2)
    assert dense_map(plan.mesh(20), 64, 36) == pytest.approx(plan.to_source(pixels, 20), abs=4e-4)


@pytest.mark.parametrize("model", ["translation", "similarity"])
def test_the_rigid_models_stay_rigid(model):
    plan = planned(FISHEYE, model=model)
    assert plan.mesh(20).shape == (2, 2, 2)
    assert plan.to_source([0.3, 0.6], 20) == pytest.approx(plan.matrix(20) @ [0.3, 0.6, 1])


def test_the_lenss_look_is_kept_by_default():
    assert crookedness(FISHEYE, planned(FISHEYE), 20) > 10


@pytest.mark.parametrize("settings", [{}, {"strength": 0}, {"aspect": 1, "position_x": 0.3}, {"speed": 2}])
def test_straightening_makes_lines_straight(settings):
    plan = planned(FISHEYE, straighten=True, **settings)
    if "speed" in settings:  # its shift is no turn, so only its lens can be told
        assert plan_data(plan).corrections.lens.straight
    else:
        assert crookedness(FISHEYE, plan, 20) < 0.5


def test_straightening_is_as_steady_and_says_what_it_keeps():
    plain, straight = (planned(FISHEYE, straighten=each, max_zoom=1.3) for each in (False, True))
    assert FISHEYE.jitter(straight, frames=SOME) < 0.05
    assert 0.7 < plan_data(straight).share_kept / plan_data(plain).share_kept < 0.9


@pytest.mark.parametrize("straighten", [False, True])
def test_a_followed_subject_stays_in_the_middle_far_from_the_lenss_axis(straighten, monkeypatch):
    ray, everywhere = FISHEYE.seen(0, np.array([190 + 20j])), np.ones(FISHEYE.frames, bool)
    centres = np.concatenate([FISHEYE.shown(frame, ray) for frame in range(FISHEYE.frames)])
    track = SubjectTrack(centres, np.full((len(centres), 2), 20.0), everywhere, everywhere)
    monkeypatch.setattr("stabilizer.pipeline.planning.subject_track", lambda *_: track)
    plan = planned(FISHEYE, aspect="9:16", follow=(0.7, 0.4, 0.1, 0.1), straighten=straighten, max_zoom=1.3)
    shown = [plan.to_output(as_pairs(centres[frame]) / FISHEYE.extent + 0.5, frame)[0] for frame in SOME]
    assert np.abs(np.mean(shown) - 0.5) < 0.03
    assert furthest_outside(FISHEYE, plan) < 0.15
    assert FISHEYE.jitter(plan, frames=SOME) < 0.12


def test_no_strength_moves_nothing():
    assert planned(FISHEYE, strength=0).mesh(20).tolist() == [[[0, 0], [1, 0]], [[0, 1], [1, 1]]]


@pytest.mark.parametrize("other", [{"model": "similarity"}, {"lens": "off"}])
def test_straightening_is_refused_where_it_cannot_act(other):
    with pytest.raises(stabilizer.SettingsError, match="not both"):
        Settings(straighten=True, **other)
