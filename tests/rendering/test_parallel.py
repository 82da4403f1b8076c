"""Rendering with several frames in flight, as on a GPU."""

from dataclasses import replace

import numpy as np
import pytest

import stabilizer
from stabilizer.backends.opencl import OpenCLBackend
from stabilizer.core.geometry import FULL_FRAME
from stabilizer.rendering.config import RenderConfig
from stabilizer.rendering.frame_renderer import FrameRenderer
from stabilizer.rendering.parallel import render_stream
from stabilizer.rendering.requests import RenderRequest, WarpRequest
from tests.planes import info_of, noise_frame

# A value for each setting that the frame renderer reads.
RENDERED = {
    "pre": "unsharp", "post": "unsharp", "compare": True, "debug_view": True, "size": "48x32",
    "border": "mirror", "interpolation": "lanczos", "aspect": "1:1", "zoom": "none",
}  # fmt: skip


def threaded(device):
    backend = OpenCLBackend(device)
    backend.render_threads, backend.plain_warp_threads = 3, 5
    return backend


def requests_for(frame, count):
    """Each with pixels, a time and a mesh of its own."""
    for index in range(count):
        rolled = replace(frame, planes=tuple(np.roll(plane, index, 0) for plane in frame.planes))
        yield RenderRequest(rolled, index / 30, [WarpRequest(np.full((2, 2, 2), -index / 3, np.float32))])


@pytest.mark.parametrize(
    ("pixels", "changes"),
    [
        *((pixels, {}) for pixels in ("yuv420p", "yuv422p10le", "yuva444p", "bgr0")),
        *(("yuv420p", {name: value}) for name, value in RENDERED.items()),
    ],
    ids=str,
)
def test_frames_in_flight_come_in_order_and_look_as_they_do_alone(device, pixels, changes):
    frame, backend = noise_frame(pixels, 96, 64), threaded(device)
    config = RenderConfig(info_of(frame), FULL_FRAME, stabilizer.Settings(**changes))
    alone = FrameRenderer(backend, config)
    with render_stream(backend, config, requests_for(frame, 11)) as results:  # the last launch is not full
        for request, result in zip(requests_for(frame, 11), results, strict=True):
            expected = alone.render(request, config.result.blank())
            for found, wanted in zip(result.planes, expected.planes, strict=True):
                np.testing.assert_array_equal(found, wanted)


def test_fewer_frames_wait_in_memory_for_a_software_encoder(device):
    frame = noise_frame("yuv420p", 96, 64)
    config = RenderConfig(info_of(frame), FULL_FRAME, stabilizer.Settings())

    def read_ahead(for_software_encoder):
        requests = requests_for(frame, 100)
        with render_stream(
            threaded(device), config, requests, for_software_encoder=for_software_encoder
        ) as results:
            next(results)
        return 100 - sum(1 for _ in requests)

    assert 2 * read_ahead(True) < read_ahead(False) < 50
