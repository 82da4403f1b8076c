import numpy as np
import pytest

from stabilizer import Settings
from stabilizer.core.geometry import FULL_FRAME
from stabilizer.motion.grid import Grid
from stabilizer.path.camera_path import CameraPath
from stabilizer.path.crop import CropLimits
from stabilizer.path.displacement import displacement_from
from stabilizer.path.goal import SmoothingGoal
from stabilizer.path.window import solve_window
from tests.motions import GEOMETRY, tremor


def solve(shifts, **options):
    steps = np.column_stack([0 * shifts, shifts])
    camera = CameraPath(
        steps, np.ones(len(steps)), 30, np.ones(len(steps), bool), None, np.arange(len(steps) + 1)
    )
    crop, goal = CropLimits.of(GEOMETRY.extent, FULL_FRAME, Settings()), SmoothingGoal.of(Settings())
    return solve_window(camera, None, Grid(GEOMETRY.extent), crop, goal, fixed_zoom=True, **options).rigid


def test_a_window_that_is_pinned_to_a_whole_shots_past_goes_on_as_that_does():
    shifts = np.diff(tremor(90))
    whole = solve(shifts)
    rest = solve(shifts[40:], past=whole.state[40:42])
    np.testing.assert_allclose(rest.b, whole.b[40:], atol=0.01)
    assert np.abs(solve(shifts[40:]).b - whole.b[40:]).max() > 0.1


@pytest.mark.parametrize("pinned", [1, 2])
def test_a_displacement_keeps_its_past(pinned):
    acceleration = tremor(60)[:, None]
    whole = displacement_from(acceleration, 30)
    np.testing.assert_allclose(displacement_from(acceleration, 30, whole[:pinned]), whole, atol=1e-9)
    moved = displacement_from(acceleration, 30, whole[:pinned] + 5)
    np.testing.assert_array_equal(moved[:pinned], whole[:pinned] + 5)
    assert abs(moved[pinned] - whole[pinned]) > 1
