"""Filters that convert, on the rarer pixel formats."""

import av
import numpy as np
import pytest
from PIL import Image

from stabilizer.core.frame import pixel_format
from stabilizer.core.video_info import PQ
from stabilizer.filters import Lut3D, Overlay
from stabilizer.filters.chain import FilterChain
from stabilizer.opencl.discovery import open_device
from tests.filters.harness import components, run_chain, sample, write_cube

pytestmark = pytest.mark.slow

READ = sorted(name for name in av.video.format.names if pixel_format(name))


@pytest.mark.parametrize("chain", ["colorkey", "transpose", "tonemap", "tonemap=format=p010", "tonemap=r=tv"])
def test_whatever_is_read_becomes_a_format_that_ffmpeg_has(chain):
    results = {name: FilterChain(chain, sample(name, transfer=PQ)[0]).result.format.name for name in READ}
    assert len(results) > 80
    assert {name: result for name, result in results.items() if result not in READ} == {}


@pytest.mark.parametrize(("name", "samples"), [
    ("p010le", {"y": 43397, "u": 42444, "v": 4096}), ("yuvj411p", {"y": 179, "u": 171, "v": 1}),
    ("0bgr", {"r": 0, "g": 255, "b": 255}), ("gbrapf32le", {"r": 0, "g": 1, "b": 1}),
])  # fmt: skip
def test_a_red_logo_through_a_negative_is_cyan(name, samples, tmp_path):
    Image.new("RGB", (60, 40), "red").save(tmp_path / "red.png")
    negative = write_cube(tmp_path / "negative.cube", 1.0 - np.moveaxis(np.indices((2, 2, 2)), 0, -1))
    info, frame = sample(name)
    found = components(
        run_chain(open_device(), [Overlay(file=tmp_path / "red.png"), Lut3D(negative)], info, frame)
    )
    for letter, expected in samples.items():
        assert np.abs(found[letter] - expected).max() <= info.format.peak / 255
