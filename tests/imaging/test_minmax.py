import numpy as np
import pytest

from stabilizer.imaging.minmax import MinMax
from tests.planes import DTYPES, Guarded, noise


@pytest.mark.parametrize(("dtype", "channels"), [*((dtype, 1) for dtype in DTYPES), ("uint8", 3)])
@pytest.mark.parametrize("shape", [(45, 83), (1, 1), (70, 3)])
def test_extremes_are_the_first_in_reading_order(device, dtype, channels, shape):
    pixels = noise((*shape, channels), dtype)  # in 8 bits, each extreme comes many times
    found = MinMax(device, Guarded.of(device, pixels).plane, channels - 1).find().download()
    values = pixels[..., -1]
    expected = [(values.flat[i], i % shape[1], i // shape[1]) for i in (values.argmin(), values.argmax())]
    np.testing.assert_array_equal(found, np.array(expected, float))


def test_negative_values_count_and_nans_do_not(device):
    pixels = np.array([[np.nan, -3, -1], [-7, np.nan, -2]], np.float32)
    assert MinMax(device, Guarded.of(device, pixels).plane).find().download().tolist() == [
        [-7, 0, 1],
        [-1, 2, 0],
    ]


@pytest.mark.parametrize(("min_span", "top"), [(0.01, 1.0), (0.5, 0.2)])
def test_contrast_is_stretched_up_to_a_limit(device, min_span, top):
    ramp = np.linspace(0, 1, 9 * 35, dtype=np.float32).reshape(9, 35, 1)
    result = Guarded(device, ramp.shape, "float32")
    MinMax(device, Guarded.of(device, 0.3 + 0.1 * ramp).plane).normalise(result.plane, min_span)
    np.testing.assert_allclose(result.download(), top * ramp, atol=1e-5)
