import numpy as np
import pytest

from stabilizer import DeviceError


@pytest.mark.parametrize("view", [np.s_[:, :7], np.s_[::-1, :7], np.s_[:, ::2], np.s_[:, 13:6:-1]])
def test_a_plane_takes_an_array_with_any_strides(device, view):
    pixels = np.arange(5 * 14 * 3, dtype=np.uint16).reshape(5, 14, 3)[view]
    plane = device.plane(7, 5, 3, np.uint16)
    plane.upload(pixels)
    np.testing.assert_array_equal(plane.download(), pixels)


def test_planes_that_kernels_cannot_address_are_refused(device):
    with pytest.raises(DeviceError, match="over the 2 GiB"):
        device.planes([(16384, 16384, 1)] * 3, np.float32)
