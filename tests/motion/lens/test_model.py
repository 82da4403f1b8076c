"""The lens model, against a camera whose maths is written another way."""

import json

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from stabilizer.core.geometry import as_complex, as_pairs
from stabilizer.motion.lens.model import EQUIDISTANT, RECTILINEAR, Lens, turns_of
from tests.rig import Rig

POINTS = np.random.default_rng(0).uniform(-1, 1, (200, 2)) @ [320, 180j]
RIGS = [Rig(field_of_view=100), Rig(field_of_view=120, fisheye=True)]
PROFILE = Lens(290, EQUIDISTANT, (0.05, 0.02, -0.03, 0.004), 4 - 3j)


def lens_of(rig):
    return Lens(rig.focal, EQUIDISTANT if rig.fisheye else RECTILINEAR)


def after(rig, rotation):
    return rig.points(Rotation.from_rotvec(rotation).inv().apply(rig.rays(POINTS)))


@pytest.mark.parametrize("rig", RIGS)
def test_a_turn_rotates_the_rays(rig):
    rotation = np.array([0.1, -0.15, 0])
    assert lens_of(rig).turned(POINTS, turns_of(rotation)) == pytest.approx(after(rig, rotation))
    assert lens_of(rig).field_of_view(rig.extent) == pytest.approx(rig.field_of_view)


@pytest.mark.parametrize("rig", RIGS)
def test_the_flow_is_that_of_a_small_rotation(rig):
    rotation = np.array([1e-4, -2e-4, 3e-4])
    assert lens_of(rig).flow(POINTS, rotation) == pytest.approx(after(rig, rotation) - POINTS, abs=2e-4)


@pytest.mark.parametrize("lens", [Lens(300, 0.5), Lens(300, -0.5), Lens(300, EQUIDISTANT), PROFILE])
def test_a_turn_back_undoes_a_turn(lens):
    assert lens.turned(lens.turned(POINTS, 0.1 - 0.05j), -0.1 + 0.05j) == pytest.approx(POINTS)


def test_distortion_is_that_of_opencvs_fisheye_model():
    straight, matrix = Lens(200), np.array([[290, 0, 4], [0, 290, -3], [0, 0, 1.0]])
    expected = cv2.fisheye.distortPoints(as_pairs(POINTS / 200)[None], matrix, np.array(PROFILE.distortion))
    assert straight.turned(POINTS, 0, PROFILE) == pytest.approx(as_complex(expected[0]), abs=1e-3)


def test_a_lens_is_stored_whole():
    assert Lens.from_json(json.loads(json.dumps(PROFILE.as_json()))) == PROFILE


@pytest.mark.parametrize("change", [{"centre": (1e300, 0)}, {"distortion": [1e300]}, {"focal": float("nan")}])
def test_a_stored_lens_that_would_overflow_is_refused(change):
    with pytest.raises(ValueError, match="impossible"):
        Lens.from_json(PROFILE.as_json() | change)
