"""The frames that are kept to fill a border from."""

import weakref
from unittest.mock import patch

import numpy as np
import pytest

import stabilizer
from stabilizer.backends.opencl import OpenCLBackend
from stabilizer.core.frame import pixel_format
from stabilizer.core.geometry import FULL_FRAME, Geometry
from stabilizer.core.video_info import VideoInfo
from stabilizer.filters.stages import FilterContext
from stabilizer.motion.data import FILL_REACH
from stabilizer.opencl.device import MAX_BUFFER_BYTES
from stabilizer.rendering.config import MAX_CACHE_BYTES, RenderConfig
from stabilizer.rendering.frame_cache import FrameCache
from stabilizer.rendering.parallel import render_stream
from stabilizer.rendering.requests import RenderRequest, WarpRequest
from tests.media import make_clip
from tests.planes import info_of, noise_frame


def config_for(info, **changes):
    return RenderConfig(info, FULL_FRAME, stabilizer.Settings(border="fill", **changes))


@pytest.mark.parametrize(
    ("pixels", "size", "whole_reach"),
    [
        ("rgbaf32le", (1920, 1080), True),
        ("yuv422p10le", (3840, 2160), True),
        ("rgbaf32le", (3840, 2160), False),
        ("yuv420p10le", (7680, 4320), False),
    ],
)
def test_the_cache_keeps_within_its_bound(pixels, size, whole_reach):
    info = VideoInfo(pixel_format(pixels), Geometry(*size))
    config, doubled = config_for(info), config_for(info, compare=True, pre="unsharp")
    assert config.cached_frames * info.frame_bytes <= MAX_CACHE_BYTES < MAX_BUFFER_BYTES
    assert 2 * doubled.cached_frames * info.frame_bytes <= MAX_CACHE_BYTES
    assert config.reach == FILL_REACH if whole_reach else 0 < config.reach < FILL_REACH


def test_each_frame_is_filtered_as_of_its_own_time(device, tmp_path):
    greys = [np.full((16, 32, 3), 20 * index, np.uint8) for index in range(10)]
    logo, frame = (
        make_clip(tmp_path / "a.mkv", greys, codec="ffv1", pixels="bgr0"),
        noise_frame("gbrp", 64, 32),
    )
    with FilterContext() as context:
        config = config_for(info_of(frame), pre=f"overlay=file='{logo}'", compare=True)
        cache = FrameCache(OpenCLBackend(device), config, context)
        for number in (7, 2, 3):
            cache.store(number, frame, number / 30 + 0.01)
    for number in (2, 3, 7):
        assert (cache.layers[cache.layer_of(number)].planes[0].download()[:16, :32] == 20 * number).all()
        np.testing.assert_array_equal(cache.original(number).planes[0].download(), frame.planes[0])


def test_a_stream_uploads_each_frame_once_and_keeps_none_on_the_host(device):
    made = []

    def requests():
        for number in range(60):
            made.append(weakref.ref(frame := noise_frame("yuv420p", 64, 32)))
            yield RenderRequest(frame, 0, [WarpRequest(np.zeros((2, 2, 2)))], number=number)

    config, stored, store = config_for(info_of(noise_frame("yuv420p", 64, 32))), [], FrameCache.store
    with (
        patch.object(FrameCache, "store", lambda *given: stored.append(given[1]) or store(*given)),
        render_stream(OpenCLBackend(device), config, requests()) as results,
    ):
        held = [sum(each() is not None for each in made) for _ in results]
    assert stored == [*range(len(held))] == [*range(60)]
    assert max(held) < FILL_REACH / 2
