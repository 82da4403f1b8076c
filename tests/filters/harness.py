"""Running a chain on noise, component by component."""

import numpy as np

from stabilizer.core.frame import pixel_format
from stabilizer.core.geometry import UPRIGHT, Geometry
from stabilizer.core.video_info import ColourInfo, VideoInfo
from stabilizer.filters.chain import FilterChain
from stabilizer.filters.stages import FilterContext
from stabilizer.imaging.device_frame import DeviceFrame
from stabilizer.imaging.launches import enqueue
from tests.planes import noise_frame

SIZE = (53, 37)
DEPTHS = ["yuv420p", "yuv420p16le"]


def sample(name, size=SIZE, orientation=UPRIGHT, **colour):
    """The VideoInfo and a frame of noise, for the pixel format `name`."""
    info = VideoInfo(pixel_format(name), Geometry(*size, orientation=orientation), ColourInfo(**colour))
    return info, noise_frame(name, *size)


def components(frame):
    """Each component as floats, by its letter."""
    return {
        letter: plane[..., channel].astype(float)
        for plane, layout in zip(frame.planes, frame.format.planes, strict=True)
        for channel, letter in enumerate(layout.components)
    }


def run_chain(device, chain, info, frame):
    with FilterContext() as context:
        source = DeviceFrame(device, info)
        launches, result = FilterChain(chain, info).build(source, context)
        source.upload(frame)
        enqueue(launches)
        return result.download()


def assert_rounded(frame, expected, slack=4e-6):
    """Each sample is the nearest to the expected value, but for `slack` of the whole range."""
    found, layout = components(frame), frame.format
    assert found.keys() == expected.keys()
    whole = layout.dtype.kind == "u"
    for letter, values in expected.items():
        assert found[letter].shape == values.shape
        error = np.abs(found[letter] - (np.clip(values, 0, layout.peak) if whole else values)).max()
        assert error <= 0.5 * whole + slack * layout.peak, f"{letter} is off by {error}"


def write_cube(path, entries):
    """`entries` is indexed by red, green and blue."""
    rows = entries.transpose(2, 1, 0, 3).reshape(-1, 3)
    np.savetxt(path, rows, header=f'# a comment\nTITLE "Test"\nLUT_3D_SIZE {len(entries)}', comments="")
    return path
