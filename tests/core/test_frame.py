import av
import numpy as np
import pytest

from stabilizer.core.frame import pixel_format
from stabilizer.video.av_frames import plane_views

KNOWN = sorted(name for name in av.video.format.names if pixel_format(name))


def test_the_common_formats_are_native_and_odd_ones_are_not():
    assert {"yuv420p", "yuvj422p", "yuva444p12le", "nv12", "p010le", "rgb24", "bgr0", "gbrp", "gray"} <= set(
        KNOWN
    )
    assert not {"pal8", "yuyv422", "rgb565le", "rgb8", "yuv420p10be", "monob", "x2rgb10le"} & set(KNOWN)


def test_every_layout_agrees_with_ffmpeg():
    for name in KNOWN:
        layout, frame = pixel_format(name), av.VideoFrame(37, 19, name)
        assert [shape[:2] for shape in layout.shapes(37, 19)] == [
            (p.height, p.width) for p in frame.planes
        ], name
        assert layout.dtype.itemsize == -(-frame.format.components[0].bits // 8), name


@pytest.mark.parametrize("name", ["rgb24", "bgra", "0rgb", "bgr48le", "gbrp10le", "gbrapf32le"])
def test_luma_terms_point_at_the_right_colours(name):
    frame = av.VideoFrame.from_ndarray(np.full((8, 8, 3), (250, 100, 20), np.uint8), "rgb24").reformat(
        format=name
    )
    layout = pixel_format(name)
    luma = sum(
        weight * plane_views(frame, layout)[plane][4, 4, channel]
        for plane, channel, weight in layout.luma_terms
    )
    assert luma * 255 == pytest.approx(0.2126 * 250 + 0.7152 * 100 + 0.0722 * 20, abs=1.5)
