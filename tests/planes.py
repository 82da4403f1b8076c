"""Images, frames and guarded planes for the kernels' tests."""

from dataclasses import replace

import cv2
import numpy as np

from stabilizer.clips.generate import photograph
from stabilizer.core.frame import Frame, pixel_format
from stabilizer.core.geometry import Geometry
from stabilizer.core.video_info import ColourInfo, VideoInfo
from stabilizer.imaging.device_frame import DeviceFrame

DTYPES = ["uint8", "uint16", "float16", "float32"]
CANARY = 0xA5


def noise(shape, dtype, peak=None, seed=0):
    """Uniform noise: from 0 to 1 in floats, and otherwise up to `peak` or the type's maximum."""
    values = np.random.default_rng(seed).random(shape)
    if np.dtype(dtype).kind == "f":
        return values.astype(dtype)
    return np.round(values * (peak or np.iinfo(dtype).max)).astype(dtype)


def noise_frame(name, width, height):
    """A frame of noise in the pixel format `name`. Its rows are padded, as a decoder's are."""
    layout = pixel_format(name)
    planes = (
        noise((h, w + 5, c), layout.dtype, layout.peak, seed)[:, :w]
        for seed, (h, w, c) in enumerate(layout.shapes(width, height))
    )
    return Frame(layout, tuple(planes))


def info_of(frame, **colour):
    return VideoInfo(frame.format, Geometry(*frame.size), ColourInfo(**colour))


def uploaded(device, frame, **colour):
    device_frame = DeviceFrame(device, info_of(frame, **colour))
    device_frame.upload(frame)
    return device_frame


def grey_frame(image):
    return Frame(pixel_format("grayf32le"), (np.float32(image)[..., None],))


def scene(width, height, left=200, top=400):
    """A grey crop of the photograph, from 0 to 1."""
    return cv2.cvtColor(
        photograph()[top : top + height, left : left + width], cv2.COLOR_RGB2GRAY
    ) / np.float32(255)


class Guarded:
    """A plane with an offset and an awkward stride, surrounded by bytes that no kernel may write."""

    def __init__(self, device, shape, dtype, pixels=None):
        height, width, channels = shape
        size = np.dtype(dtype).itemsize
        stride = (width * channels + 7) * size
        self._bytes = device.array_of(np.full((height + 2, stride), CANARY, np.uint8))
        self._inside = np.s_[1:-1, 3 * size : (3 + width * channels) * size]
        plain = device.plane(width, height, channels, dtype)
        self.plane = replace(plain, buffer=self._bytes.buffer, stride=stride, offset=stride + 3 * size)
        if pixels is not None:
            self.plane.upload(pixels)

    @classmethod
    def of(cls, device, pixels):
        return cls(device, np.atleast_3d(pixels).shape, pixels.dtype, pixels)

    def download(self):
        around = self._bytes.download()
        around[self._inside] = CANARY
        assert (around == CANARY).all(), "a kernel wrote outside its plane"
        return self.plane.download()
