"""The vignette, against its formula in NumPy."""

from dataclasses import replace

import numpy as np
import pytest

from stabilizer import SettingsError
from stabilizer.core.frame import Frame
from stabilizer.core.video_info import HLG, PQ
from stabilizer.filters import Vignette, parse
from stabilizer.filters.chain import FilterChain
from stabilizer.filters.stages import FilterContext
from stabilizer.imaging.device_frame import DeviceFrame
from stabilizer.imaging.launches import enqueue
from tests.filters import references as ref
from tests.filters.harness import SIZE, assert_rounded, components, run_chain, sample

pytestmark = pytest.mark.slow

WIDTH, HEIGHT = SIZE


def falloff(x, y, angle=np.pi / 5, x0=WIDTH / 2, y0=HEIGHT / 2, aspect=1, backward=False, pixel_aspect=1):
    distance = (
        np.hypot((x - x0) * pixel_aspect, (y - y0) * aspect) / np.hypot(WIDTH * pixel_aspect, HEIGHT) * 2
    )
    gain = np.cos(np.minimum(angle * distance, np.pi / 2)) ** 4
    return 1 / np.maximum(gain, 1 / 256) if backward else gain * (distance < 1.00005)


def vignetted(info, frame, **lens):
    parts = components(frame)
    for letter in set(parts) - set("a0"):
        (across, down), zero = info.subsampling(letter), info.levels(letter)[0]
        y, x = np.indices(parts[letter].shape)
        parts[letter] = zero + (parts[letter] - zero) * falloff(x * across, (y + 0.5) * down - 0.5, **lens)
    return parts


@pytest.mark.parametrize("name", ["yuv420p", "nv12", "yuva422p10le", "0bgr", "grayf32le"])
def test_every_layout_is_scaled_about_its_black(device, name):
    info, frame = sample(name)
    for mode in "forward", "backward":
        found = run_chain(device, f"vignette=mode={mode}:dither=0", info, frame)
        assert_rounded(found, vignetted(info, frame, backward=mode == "backward"))


@pytest.mark.parametrize(
    ("options", "lens"),
    [
        ("PI/3:w/4:5", {"angle": np.pi / 3, "x0": WIDTH / 4, "y0": 5}),
        ("a=9:aspect=4/3", {"angle": np.pi / 2, "aspect": 4 / 3}),
        ("1.2:0:0:1", {"angle": 1.2, "x0": 0, "y0": 0, "backward": True}),
        ("-1", {"angle": 0}),
    ],
)
def test_its_options(device, options, lens):
    info, frame = sample("yuv420p")
    found = run_chain(device, f"vignette={options}:dither=false", info, frame)
    assert_rounded(found, vignetted(info, frame, **lens), slack=2e-5)


def test_it_is_round_as_the_picture_is_shown(device):
    info, frame = sample("gray")
    wide = info.with_geometry(replace(info.geometry, pixel_aspect=1.5))
    assert_rounded(
        run_chain(device, "vignette=dither=0", wide, frame), vignetted(info, frame, pixel_aspect=1.5)
    )
    sideways = sample("gray", SIZE[::-1], ((0, -1), (1, 0)))[0]
    stored = Frame(frame.format, (np.ascontiguousarray(np.rot90(frame.planes[0])),))
    expected = np.rot90(vignetted(info, frame, x0=9)["y"])
    assert_rounded(run_chain(device, "vignette=x0=9:dither=0", sideways, stored), {"y": expected})
    interlaced = replace(info, field_order=(1, 0))
    assert_rounded(run_chain(device, "vignette=dither=0", interlaced, frame), vignetted(info, frame))


def test_dither_keeps_the_mean_between_two_levels(device):
    info, frame = sample("gray")
    flat = Frame(frame.format, (np.full_like(frame.planes[0], 4),))
    errors = (
        components(run_chain(device, "vignette=0.2", info, flat))["y"] - vignetted(info, flat, angle=0.2)["y"]
    )
    assert np.abs(errors).max() < 1
    assert abs(errors.mean()) < 0.01  # rounding alone is off by 0.1
    assert_rounded(run_chain(device, "vignette=0", info, frame), components(frame))


@pytest.mark.parametrize(("transfer", "light"), [(PQ, ref.pq_light), (HLG, ref.hlg_light)])
def test_hdr_is_lifted_by_as_much_light_as_sdr(device, transfer, light):
    info, frame = sample("gbrpf32le", transfer=transfer)
    frame = Frame(frame.format, tuple(0.1 + 0.45 * plane for plane in frame.planes))
    lifted = run_chain(device, "vignette=mode=backward", info, frame)
    before, after = (light(np.dstack([components(each)[c] for c in "rgb"])) for each in (frame, lifted))
    gain = falloff(*np.indices(SIZE[::-1])[::-1], backward=True)[..., None] ** 2.4
    np.testing.assert_allclose(after, before * gain, rtol=2e-3)


def at_times(device, chain, *times):
    info, frame = sample("gray")
    with FilterContext() as context:
        source = DeviceFrame(device, info)
        launches, result = FilterChain(chain, info).build(source, context)
        source.upload(frame)
        for time in times:
            context.time = time
            enqueue(launches)
            yield result.download()


def test_expressions_follow_the_time(device):
    for time, found in zip((2, 0.5), at_times(device, "vignette=t/4:dither=0", 2, 0.5), strict=True):
        assert_rounded(found, vignetted(*sample("gray"), angle=time / 4))
    with pytest.raises(SettingsError, match=r"vignette: 1/\(t-1\) has no usable value"):
        list(at_times(device, "vignette=1/(t-1)", 1))


@pytest.mark.parametrize(("when", "count"), [("init", 1), ("frame", 2)])
def test_a_flicker_is_the_same_whenever_a_frame_is_filtered(device, when, count):
    frames = at_times(device, f"vignette='PI/4+random(1)*PI/50':eval={when}", 1, 2, 1)
    assert len({each.planes[0].tobytes() for each in frames}) == count


def test_it_is_written_as_it_is_read():
    value = Vignette("PI/4", mode="backward", dither=False)
    assert parse(str(value)) == parse("vignette=PI/4:w/2:h/2:1:0:0") == (value,)
    with pytest.raises(SettingsError, match="dither must be 1 or 0, not 'maybe'"):
        parse("vignette=dither=maybe")
