"""The filters that mix components, or frames."""

import numpy as np
import pytest
from PIL import Image

from stabilizer.core.frame import Frame
from stabilizer.core.video_info import BT709, BT2020, HLG, LIMITED, PQ, ColourInfo, MasteringDisplay
from stabilizer.filters import Lut3D, Overlay, XFade
from stabilizer.filters.chain import FilterChain
from stabilizer.filters.tonemap import CURVES, with_peak
from stabilizer.filters.xfade import TransitionRenderer
from stabilizer.imaging.device_frame import DeviceFrame
from stabilizer.settings.values import TRANSITIONS
from tests.filters import references as ref
from tests.filters.harness import DEPTHS, assert_rounded, components, run_chain, sample, write_cube
from tests.planes import noise

pytestmark = pytest.mark.slow

HDR = {"range": LIMITED, "matrix": BT2020, "primaries": BT2020}


def as_rgb(frame):
    parts, peak = components(frame), frame.format.peak
    return np.dstack([parts[c] / peak for c in "rgb"]) if "r" in parts else ref.to_rgb(parts, peak, ref.BT601)


def as_components(frame, rgb):
    parts, peak = components(frame), frame.format.peak
    return parts | (
        {c: rgb[..., i] * peak for i, c in enumerate("rgb")}
        if "r" in parts
        else ref.to_yuv420(rgb, peak, ref.BT601)
    )


@pytest.mark.parametrize("name", [*DEPTHS, "bgra"])
@pytest.mark.parametrize("blend", [0, 0.2])
def test_colorkey_multiplies_alpha_by_the_distance_from_the_key(device, name, blend):
    info, frame = sample(name)
    parts, beyond = components(frame), np.linalg.norm(as_rgb(frame) - [0.2, 0.4, 0.6], axis=-1) / 3**0.5 - 0.3
    alpha = parts.get("a", info.format.peak) * (np.clip(beyond / blend, 0, 1) if blend else beyond > 0)
    assert_rounded(run_chain(device, f"colorkey=0x336699:0.3:{blend}", info, frame), parts | {"a": alpha})


@pytest.mark.parametrize(
    ("name", "method"),
    [
        *((name, "tetrahedral") for name in (*DEPTHS, "bgra")),
        ("yuv420p", "trilinear"),
        ("yuv420p", "nearest"),
    ],
)
def test_lut3d_interpolates_its_table(device, name, method, tmp_path):
    (info, frame), table = sample(name), noise((4, 4, 4, 3), "float64")
    result = run_chain(device, [Lut3D(write_cube(tmp_path / "look.cube", table), method)], info, frame)
    assert_rounded(result, as_components(frame, ref.lookup(as_rgb(frame), table, method)))


@pytest.mark.parametrize("name", DEPTHS)
def test_normalize_stretches_each_colour(device, name):
    info, frame = sample(name)
    frame = Frame(frame.format, tuple(p // 8 + info.format.peak // 9 * 4 for p in frame.planes))
    rgb = as_rgb(frame)
    low, high = ((end(rgb) + end(rgb, (0, 1))) / 2 for end in (np.min, np.max))
    black, white = np.add(low, [0.2, 0, 0]) / 2, (high + 1) / 2
    expected = black + (rgb - low) / (high - low) * (white - black)
    assert_rounded(
        run_chain(device, "normalize=0x330000:white:0:0.5:0.5", info, frame), as_components(frame, expected)
    )


@pytest.mark.parametrize("curve", CURVES)
@pytest.mark.parametrize(("transfer", "light"), [(PQ, ref.pq_light), (HLG, ref.hlg_light)])
@pytest.mark.parametrize(("name", "result"), [("yuv420p", "nv12"), ("yuv420p16le", "p010")])
def test_tonemap_agrees_with_its_formula(device, curve, transfer, light, name, result):
    info, frame = sample(name, transfer=transfer, **HDR)
    # Near the edge of the gamut, the power of 1 / 2.4 magnifies the least error without limit.
    peak, (luma, *chroma) = info.format.peak, frame.planes
    frame = Frame(frame.format, (luma // 2 + peak // 4, *(p // 32 + peak // 64 * 32 for p in chroma)))
    for desaturation in (0, 2):
        found = run_chain(
            device, f"tonemap={curve}:format={result}:peak=10:desat={desaturation}", info, frame
        )
        rgb = ref.tonemap(light(ref.to_rgb(components(frame), peak, ref.BT2020)), curve, 10, desaturation)
        assert_rounded(found, ref.to_yuv420(rgb, found.format.peak, ref.BT709), slack=1e-4)


@pytest.mark.parametrize(
    ("stated", "peak"),
    [
        ({"light": (400, 100), "mastering": MasteringDisplay((), 0, 4000)}, 4),
        ({"mastering": MasteringDisplay((), 0, 4000)}, 40),
        ({"mastering": MasteringDisplay((), 0, 0.1)}, None),
        ({}, None),
    ],
)
def test_the_peak_is_the_files_or_the_brightest_that_a_scan_finds(device, stated, peak):
    info, frame = sample("yuv420p16le", transfer=PQ, **HDR, **stated)
    frame = Frame(
        frame.format, (frame.planes[0] // 4 * 3, *(np.full_like(p, 32768) for p in frame.planes[1:]))
    )
    peak = peak or ref.pq_light(ref.to_rgb(components(frame), 65535, ref.BT2020).max())
    chain = FilterChain("tonemap=format=p010", info)
    found = run_chain(device, chain.filters, with_peak(info, chain.filters, device, [frame]), frame)
    expected = run_chain(device, f"tonemap=format=p010:peak={peak}", info, frame)
    assert np.abs(components(found)["y"] - components(expected)["y"]).max() <= 1
    assert chain.result.colour == ColourInfo(LIMITED, BT709, BT709, BT709)


def test_tonemap_leaves_other_video_alone(device):
    info, frame = sample("yuv420p")
    assert_rounded(run_chain(device, "tonemap", info, frame), components(frame))


@pytest.mark.parametrize("name", [*DEPTHS, "bgra"])
@pytest.mark.parametrize(("x", "y"), [(6, 4), (-3, 29), (41, -5), (60, 0)])
def test_overlay_blends_by_alpha_wherever_it_lies(device, name, x, y, tmp_path):
    (info, frame), logo = sample(name), noise((14, 19, 4), "uint8")
    Image.fromarray(logo).save(tmp_path / "logo.png")
    placed, peak = np.zeros((138, 154, 4)), info.format.peak
    placed[50 + y : 64 + y, 50 + x : 69 + x] = logo / 255
    rgb, alpha = placed[50:88, 50:104, :3], placed[50:88, 50:104, 3]
    luma = rgb @ [0.299, 0.587, 0.114]
    yuv = 16 + 219 * luma, 128 + 224 * (rgb[..., 2] - luma) / 1.772, 128 + 224 * (rgb[..., 0] - luma) / 1.402
    over = {c: np.round(each * (peak + 1) / 256) for c, each in zip("yuv", yuv, strict=True)}
    over |= {c: rgb[..., i] * peak for i, c in enumerate("rgb")} | {"a": peak}
    expected, parts = {}, components(frame)
    for letter, under in parts.items():
        step, (rows, columns) = 1 + (letter in "uv"), under.shape
        added, opacity = (
            each.reshape(38 // step, step, -1, step).mean((1, 3))[:rows, :columns]
            for each in (alpha * over[letter], alpha)
        )
        kept = parts["a"] / peak if "a" in parts and letter != "a" else 1
        expected[letter] = np.where(
            opacity,
            (added + under * kept * (1 - opacity)) / np.maximum(opacity + kept * (1 - opacity), 1e-9),
            under,
        )
    assert_rounded(
        run_chain(device, [Overlay(x, y, tmp_path / "logo.png")], info, frame), expected, slack=1.6e-5
    )


@pytest.mark.parametrize("name", DEPTHS)
@pytest.mark.parametrize("transition", TRANSITIONS)
def test_xfade_starts_on_one_frame_and_ends_on_the_other(device, name, transition):
    info, first = sample(name, (53, 41))
    second = Frame(first.format, tuple(~plane for plane in first.planes))
    fader = TransitionRenderer(XFade(transition, 2, 1), DeviceFrame(device, info), DeviceFrame(device, info))
    for device_frame, frame in zip(fader.sources, (first, second), strict=True):
        device_frame.upload(frame)
    assert_rounded(fader.at(1).download(), components(first))
    assert_rounded(fader.at(3).download(), components(second))
    a, b, found = (components(each)["y"] for each in (first, second, fader.at(1.5).download()))
    expected = {
        "fade": 0.75 * a + 0.25 * b,
        "wipeleft": np.hstack([a[:, :40], b[:, 40:]]), "wiperight": np.hstack([b[:, :14], a[:, 14:]]),
        "wipeup": np.vstack([a[:31], b[31:]]), "wipedown": np.vstack([b[:11], a[11:]]),
        "slideleft": np.hstack([a[:, 15:], b[:, :15]]), "slideright": np.hstack([b[:, 38:], a[:, :38]]),
        "slideup": np.vstack([a[11:], b[:11]]), "slidedown": np.vstack([b[30:], a[:30]]),
    }  # fmt: skip
    assert np.abs(found - expected[transition]).max() <= 0.5
