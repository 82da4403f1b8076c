import numpy as np
import pytest

import stabilizer
from stabilizer.api.planning import plan_data
from stabilizer.path.finishing.shake import measure_shake
from tests.layered import COUNT, STILL, Plane, box, motion_from, shown, tracks_of, wander
from tests.motions import jitter

SHAKE = wander(1, 1, seed=1)
MIDDLE = np.abs(np.arange(COUNT) - 45) < 12


def misled_plan(path, fitted_path):
    return stabilizer.plan(motion_from(tracks_of(Plane(path)), fitted=tracks_of(Plane(fitted_path))))


def test_a_right_plan_has_no_fallback():
    assert plan_data(misled_plan(SHAKE, SHAKE)).reduced_spans == ()


def test_a_stretch_that_a_wrong_fit_would_shake_is_left_and_reported():
    plan = misled_plan(SHAKE, SHAKE + MIDDLE * wander(4, 1, seed=2))
    result = shown(plan, SHAKE)
    assert jitter(result[MIDDLE]) < 1.1 * jitter(SHAKE[MIDDLE])
    assert max(jitter(result[:15]), jitter(result[-15:])) < 0.1 * jitter(SHAKE)
    [(start, end)] = plan_data(plan).reduced_spans
    assert 0.6 < start < 1.15
    assert 1.85 < end < 2.4


@pytest.mark.parametrize("path", [STILL, 0.5 * np.arange(COUNT) + 0j], ids=["still", "pan"])
def test_a_steady_shot_that_is_wholly_misjudged_is_left_as_it_is(path):
    plan = misled_plan(path, wander(30, 6, seed=3) + wander(4, 1, seed=2))
    assert (plan.zooms == 1).all()
    assert np.abs(shown(plan, path) - path).max() < 1e-6


def test_a_fallback_stays_inside_the_picture():
    plan = misled_plan(8 * SHAKE, 8 * SHAKE + MIDDLE * wander(30, 1, seed=2))
    assert plan_data(plan).reduced.any()
    meshes = np.array([plan.mesh(index) for index in range(COUNT)])
    assert np.abs(meshes - 0.5).max() < 0.501


def test_the_shake_that_is_gone_is_the_scenes_and_not_a_dashboards():
    motion = motion_from(tracks_of(Plane(4 * SHAKE), Plane(STILL, box(-400, -20, 400, 300))))
    before, after = measure_shake(plan_data(stabilizer.plan(motion)))
    assert abs(before - jitter(4 * SHAKE)) < 0.1
    assert after < 0.05 * before
