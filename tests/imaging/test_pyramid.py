import cv2
import numpy as np
import pytest

from stabilizer.imaging.pyramid import Pyramid, Resampler
from tests.planes import DTYPES, Guarded, noise

pytestmark = pytest.mark.slow

SIZES = [(67, 21), (96, 8), (5, 3), (2, 2), (1, 1)]
# Half floats are compared with OpenCV's float result, to their own precision.
TOLERANCE = {"uint8": 1, "uint16": 1, "float16": 5e-4, "float32": 1e-5}


def opencv(function, pixels, **options):
    result = function(pixels.astype(np.float32) if pixels.dtype == np.float16 else pixels, **options)
    return np.atleast_3d(result).astype(float)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("dtype", DTYPES)
def test_halving_and_doubling_agree_with_opencv(device, dtype, channels):
    resampler = Resampler(device, device.plane(1, 1, channels, dtype))
    for width, height in SIZES:
        pixels = noise((height, width, channels), dtype)
        source = Guarded.of(device, pixels).plane
        cases = [
            (resampler.pyr_down, opencv(cv2.pyrDown, pixels)),
            (resampler.pyr_up, opencv(cv2.pyrUp, pixels)),
            (resampler.pyr_up, opencv(cv2.pyrUp, pixels, dstsize=(2 * width - 1, 2 * height - 1))),
        ]
        for operation, expected in cases:
            result = Guarded(device, expected.shape, dtype)
            operation(source, result.plane)
            np.testing.assert_allclose(result.download(), expected, rtol=0, atol=TOLERANCE[dtype])


def test_a_pyramid_halves_down_to_its_min_side(device):
    pyramid, expected = Pyramid(device, 181, 99, min_side=22), noise((99, 181), "float32")
    pyramid.levels[0].upload(expected)
    pyramid.rebuild()
    assert [(level.width, level.height) for level in pyramid.levels] == [(181, 99), (91, 50), (46, 25)]
    for level in pyramid.levels:
        np.testing.assert_allclose(level.download()[..., 0], expected, atol=1e-5)
        expected = cv2.pyrDown(expected)
