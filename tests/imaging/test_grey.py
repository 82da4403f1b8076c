import cv2
import numpy as np
import pytest

from stabilizer.imaging.grey import GreyReducer
from tests.planes import noise_frame

pytestmark = pytest.mark.slow


def rgb(r, g, b):
    return 0.2126 * r + 0.7152 * g + 0.0722 * b


LUMA = {
    "yuv420p": lambda p: p[0][..., 0] / 255,
    "yuv422p10le": lambda p: p[0][..., 0] / 1023,
    "yuv444p16le": lambda p: p[0][..., 0] / 65535,
    "nv12": lambda p: p[0][..., 0] / 255,
    "p010le": lambda p: p[0][..., 0] / 65472,
    "grayf32le": lambda p: p[0][..., 0],
    "rgb24": lambda p: rgb(*(p[0][..., c] for c in (0, 1, 2))) / 255,
    "abgr": lambda p: rgb(*(p[0][..., c] for c in (3, 2, 1))) / 255,
    "rgb48le": lambda p: rgb(*(p[0][..., c] for c in (0, 1, 2))) / 65535,
    "rgbaf16le": lambda p: rgb(*(p[0][..., c] for c in (0, 1, 2))),
    "gbrp12le": lambda p: rgb(*(p[i][..., 0] for i in (2, 0, 1))) / 4095,
    "gbrpf32le": lambda p: rgb(*(p[i][..., 0] for i in (2, 0, 1))),
}


def check(device, name, size, reduced):
    frame = noise_frame(name, *size)
    reducer = GreyReducer(device, frame.format, size, reduced)
    reducer.stage([frame])
    reducer.reduce()
    luma = LUMA[name]([plane.astype(float) for plane in frame.planes])
    expected = cv2.resize(luma, reduced, interpolation=cv2.INTER_AREA)
    np.testing.assert_allclose(reducer.result.download()[..., 0], expected, atol=2e-5)


@pytest.mark.parametrize("name", LUMA)
@pytest.mark.parametrize("reduced", [(111, 57), (37, 19), (50, 33), (1, 1)])
def test_grey_is_the_mean_luma_of_each_area(device, name, reduced):
    check(device, name, (111, 57), reduced)


def test_the_widest_frame_loses_no_precision(device):
    check(device, "yuv420p", (16383, 5), (640, 2))


@pytest.mark.parametrize("reduced", [(37, 19), (50, 33)])
def test_the_blur_is_binomial(device, reduced):
    frame = noise_frame("grayf32le", 111, 57)
    reducer = GreyReducer(device, frame.format, frame.size, reduced, blur=True)
    reducer.stage([frame])
    reducer.reduce()
    sharp = cv2.resize(frame.planes[0], reduced, interpolation=cv2.INTER_AREA)
    expected = cv2.GaussianBlur(sharp, (3, 3), 0, borderType=cv2.BORDER_REPLICATE)
    np.testing.assert_allclose(reducer.result.download()[..., 0], expected, atol=2e-5)
