import numpy as np
import pytest

from stabilizer.motion.fit.residuals import IrlsMeshFit
from stabilizer.opencl.discovery import open_device
from stabilizer.track.mesh_fit import DeviceMeshFit

WIDE = np.array([640.0, 360.0])


def scene(extent, pictures=16, count=500):
    """A wave of acceleration and a slope of velocity, a subject on the right, and some points lost."""
    random = np.random.default_rng(0)
    x, y = random.uniform(-0.52, 0.52, (2, pictures, count))  # some lie just outside
    subject, trust = x > 0.3, random.uniform(0.2, 1, x.shape) * (random.random(x.shape) > 0.1)
    values = np.dstack([np.sin(4 * y), x * y, y + 9 * subject, x]) + random.normal(0, 0.05, (*x.shape, 4))
    points, gates = x * extent[0] + 1j * y * extent[1], random.uniform(1, 3, (pictures, 1))
    return (points.astype("F"), values.astype("f"), trust.astype("f"), gates.astype("f")), subject


@pytest.mark.parametrize("extent", [(640, 360), (360, 640), (640, 640), (640, 20)], ids=str)
def test_fields_and_foreign_points_are_the_hosts(device, extent):
    extent = np.array(extent, float)
    given, subject = scene(extent)
    (fields, foreign), (expected, _) = (
        each.grow(*given) for each in (DeviceMeshFit(device, extent), IrlsMeshFit(extent))
    )
    assert np.abs(expected).max() > 0.9
    np.testing.assert_allclose(fields, expected, atol=1e-3)
    np.testing.assert_array_equal(foreign, subject)


def test_they_are_a_cpus_to_the_last_bit(device):
    given, _ = scene(WIDE)
    ours, theirs = (DeviceMeshFit(each, WIDE).grow(*given)[0] for each in (device, open_device("cpu")))
    np.testing.assert_array_equal(ours, theirs)


def test_a_batch_leaves_nothing_behind_for_the_next(device):
    grower = DeviceMeshFit(device, WIDE)
    grower.grow(*scene(WIDE)[0])
    for pictures, count in (3, 500), (1, 2):
        (points, values, trust, gates), _ = scene(WIDE, pictures, count)
        trust[0] = 0
        fields, foreign = grower.grow(points, values, trust, gates)
        assert foreign.shape == points.shape
        assert not fields[0].any()
        np.testing.assert_allclose(fields, IrlsMeshFit(WIDE).grow(points, values, trust, gates)[0], atol=1e-3)
