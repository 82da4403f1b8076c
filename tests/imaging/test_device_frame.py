import numpy as np
import pytest

from stabilizer.core.frame import Frame
from stabilizer.imaging.device_frame import DeviceFrame, Painter
from tests.planes import info_of, noise_frame, uploaded


def test_lines_are_drawn_where_they_lie_and_cut_at_the_edge(device):
    frame = noise_frame("rgb24", 45, 31)
    device_frame = uploaded(device, frame)
    starts, ends = np.array([[5.0, 4], [40, -9]]), np.array([[15.0, 4], [40, 99]])
    Painter(device_frame).lines(starts, ends, (1, 0, 0), 3)
    expected = frame.planes[0].copy()
    expected[3:6, 4:17] = expected[:, 39:42] = 255, 0, 0
    np.testing.assert_array_equal(device_frame.download().planes[0], expected)


@pytest.mark.parametrize("name", ["yuv420p", "yuv422p10le", "nv12", "yuva444p", "rgb24", "gbrpf32le"])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_frames_come_back_from_their_layers_unchanged(device, name, count):
    first = noise_frame(name, 151, 31)  # so that the planes' strides differ
    frames = [Frame(first.format, tuple(np.roll(p, n, 0) for p in first.planes)) for n in range(count)]
    device_frame = DeviceFrame(device, info_of(first), layers=3)
    device_frame.upload(*frames)
    device_frame.download_layers(outs := [device_frame.info.blank() for _ in frames])
    np.testing.assert_equal([each.planes for each in outs], [each.planes for each in frames])
