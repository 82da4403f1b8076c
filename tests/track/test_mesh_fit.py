from dataclasses import replace

import numpy as np
import pytest

from stabilizer.motion.fit.residuals import IrlsMeshFit
from stabilizer.opencl.device import Device
from stabilizer.opencl.discovery import candidates
from stabilizer.opencl.tuning import CPU_TUNING
from stabilizer.track.mesh_fit import DeviceMeshFit

WIDE = np.array([640.0, 360.0])


def scene(extent, pictures=16, count=500):
    """A wave of acceleration and a slope of velocity, a subject on the right, and some points lost."""
    random = np.random.default_rng(0)
    x, y = random.uniform(-0.52, 0.52, (2, pictures, count))  # some lie just outside
    subject = x > 0.3
    weights = random.uniform(0.2, 1, x.shape) * (random.random(x.shape) > 0.1)
    values = np.dstack([np.sin(4 * y), x * y, y + 9 * subject, x]) + random.normal(0, 0.05, (*x.shape, 4))
    points = x * extent[0] + 1j * y * extent[1]
    cutoffs = random.uniform(1, 3, (pictures, 1))
    return (points.astype("F"), values.astype("f"), weights.astype("f"), cutoffs.astype("f")), subject


@pytest.mark.parametrize("extent", [(640, 360), (360, 640), (640, 640), (640, 20)], ids=str)
def test_the_mesh_agrees_with_the_hosts_and_the_subject_is_the_outliers(device, extent):
    extent = np.array(extent, float)
    inputs, subject = scene(extent)
    mesh, outliers = DeviceMeshFit(device, extent).fit(*inputs)
    expected, _ = IrlsMeshFit(extent).fit(*inputs)
    assert np.abs(expected).max() > 0.9
    np.testing.assert_allclose(mesh, expected, atol=1e-3)
    np.testing.assert_array_equal(outliers, subject)


def test_neither_the_device_nor_the_size_of_a_work_group_changes_a_bit(device):
    inputs, _ = scene(WIDE)
    handle = next(each.handle for each in candidates() if each.kind == "cpu")
    expected, _ = DeviceMeshFit(device, WIDE).fit(*inputs)
    for size in 1, 8:
        mesh, _ = DeviceMeshFit(Device(handle, replace(CPU_TUNING, cooperative_group_size=size)), WIDE).fit(
            *inputs
        )
        np.testing.assert_array_equal(mesh, expected)


def test_a_batch_leaves_nothing_behind_for_the_next(device):
    mesh_fit = DeviceMeshFit(device, WIDE)
    mesh_fit.fit(*scene(WIDE)[0])
    for pictures, count in (3, 500), (1, 2):
        (points, values, weights, cutoffs), _ = scene(WIDE, pictures, count)
        weights[0] = 0
        mesh, outliers = mesh_fit.fit(points, values, weights, cutoffs)
        assert outliers.shape == points.shape
        assert not mesh[0].any()
        np.testing.assert_allclose(
            mesh, IrlsMeshFit(WIDE).fit(points, values, weights, cutoffs)[0], atol=1e-3
        )
