"""The sharpness of each picture."""

import cv2
import numpy as np
import pytest

from stabilizer.core.frame import Frame, pixel_format
from stabilizer.core.geometry import Geometry
from stabilizer.motion.samples import Sampler
from tests.scenes import plain


def measured(grey, name="gray"):
    layout = pixel_format(name)
    plane = np.dstack([grey / 255 * layout.peak] * len(layout.planes[0].components)).astype(layout.dtype)
    sampler = Sampler(Geometry(*grey.shape[::-1]))
    sampler.add(Frame(layout, (plane,)))
    return sampler.figures().sharpness[0]


def picture(width=640):
    grey = plain()[0].reshape(*plain()[0].shape[:2], -1).mean(2)
    return cv2.resize(grey, (width, width * 9 // 16), interpolation=cv2.INTER_CUBIC).clip(0, 255)


@pytest.mark.parametrize("width", [320, 640, 1920])
@pytest.mark.parametrize("direction", [1, 1j, 1 + 1j, 1 - 1j])
def test_a_blur_of_five_units_lowers_it(width, direction):
    sharp = picture(width)
    shifts = np.linspace(-2.5, 2.5, 7) * width / 640 * direction / abs(direction)
    moves = [np.array([[1, 0, shift.real], [0, 1, shift.imag]]) for shift in shifts]
    blurred = np.mean([cv2.warpAffine(sharp, m, sharp.shape[::-1], borderMode=1) for m in moves], 0)
    assert measured(blurred) < 0.92 * measured(sharp)


@pytest.mark.parametrize("name", ["gray10le", "rgb24", "rgbaf16le", "grayf32le"])
def test_exposure_and_pixel_format_do_not_count(name):
    assert measured(0.6 * picture() + 20, name) == pytest.approx(measured(picture()), rel=0.02)


@pytest.mark.parametrize("shape", [(2, 2), (360, 640)])
def test_a_blank_picture_has_none(shape):
    assert measured(np.full(shape, 90.0)) == 0
