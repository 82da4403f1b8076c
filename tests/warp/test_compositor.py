import numpy as np
import pytest

from stabilizer.core.frame import Frame, pixel_format
from stabilizer.core.geometry import Geometry, identity_mesh
from stabilizer.imaging.device_frame import DeviceFrame
from stabilizer.warp.compositor import Compositor
from tests.planes import grey_frame, noise_frame, scene, uploaded

pytestmark = pytest.mark.slow

SIZE = 203, 117


def shift(x, y=0):
    return np.full((2, 2, 2), [x, y], float)


def compose(device, frame, offsets, border, size=None, reduction=1, **colour):
    source = uploaded(device, frame, **colour)
    result = DeviceFrame(device, source.info.with_geometry(Geometry(*size or frame.size)))
    Compositor(source, result, "bicubic", border, reduction).compose(offsets)
    return result.download()


@pytest.mark.parametrize(
    ("name", "full_range", "black"),
    [
        ("yuv420p", False, [[16], [128], [128]]),
        ("yuv420p", True, [[0], [128], [128]]),
        ("yuv422p10le", False, [[64], [512], [512]]),
        ("bgra", True, [[0, 0, 0, 255]]),
    ],
)
def test_a_black_border_is_black_in_every_format(device, name, full_range, black):
    frame = noise_frame(name, 130, 38)
    result = compose(device, frame, shift(-20), "black", range=1 + full_range)
    for before, after, samples in zip(frame.planes, result.planes, black, strict=True):
        border = 20 * before.shape[1] // 130
        assert (after[:, :border] == samples).all()
        np.testing.assert_array_equal(after[:, border:], before[:, :-border])


def test_a_blurred_border_is_the_frame_without_its_detail(device):
    image = scene(*SIZE)
    result = compose(device, grey_frame(image), shift(-40), "blur").planes[0][..., 0]
    np.testing.assert_array_equal(result[:, 40:], image[:, :-40])
    assert result[:, :40].mean() == pytest.approx(image[:, :40].mean(), abs=0.02)
    assert np.abs(np.diff(result[:, :40])).mean() < 0.1 * np.abs(np.diff(image[:, :40])).mean()


@pytest.mark.parametrize("size", [(400, 20), (133, 16)])
def test_a_smaller_output_does_not_alias(device, size):
    def reduced(period):
        stripes = np.tile(128 + 100 * np.sin(2 * np.pi * np.arange(640) / period), (32, 1))
        frame = Frame(pixel_format("gray"), (np.uint8(stripes)[..., None],))
        offsets = Geometry(640, 32).stored_offsets(identity_mesh(2, 2), size)
        result = compose(device, frame, offsets, None, size=size, reduction=640 / size[0])
        return result.planes[0][:, 4:-4].std() / stripes.std()

    pixel = 640 / size[0]
    assert reduced(1.27 * pixel) < 0.1  # too fine for the output
    assert reduced(6 * pixel) > 0.95
