"""Filters called on a caller's own frames."""

import av
import numpy as np
import pytest
from PIL import Image

from stabilizer import SettingsError, SourceError
from stabilizer.filters import AvgBlur, ColorKey, Lut3D, Normalize, Overlay, Pad, Tonemap, Transpose, XFade
from tests.filters import references as ref
from tests.planes import noise

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("shape", "dtype", "error"),
    [
        ((9, 21), "uint8", 0.51),
        ((9, 21, 3), "uint16", 0.51),
        ((9, 21, 4), "float32", 1e-6),
        ((9, 21, 1), "float16", 1e-3),
    ],
)
def test_an_array_comes_back_with_its_shape_and_type(shape, dtype, error):
    array = noise(shape, dtype)[::-1]
    result = AvgBlur(2).apply(array)
    assert (result.shape, result.dtype) == (shape, dtype)
    assert (
        np.abs(
            np.atleast_3d(result)[..., 0] - ref.box(np.atleast_3d(array)[..., 0].astype(float), 2, 2)
        ).max()
        < error
    )


@pytest.mark.parametrize(("order", "red"), [("rgb", [255, 0, 0]), ("bgr", [0, 0, 255])])
def test_colours_go_by_the_order_of_the_channels(order, red):
    padded = Pad(height=5, color="red").apply(np.full((4, 4, 3), 9, np.uint8), order=order)
    assert padded[3:, 0].tolist() == [[9, 9, 9], red]
    assert ColorKey("red").apply(padded, order=order)[3:, 0].tolist() == [[9, 9, 9, 255], [*red, 0]]


def test_grey_is_converted_where_a_filter_needs_colour():
    grey = np.uint8([[50, 100, 250]])
    assert Normalize().apply(grey).tolist() == [[0, 64, 255]]
    assert ColorKey("0x646464").apply(grey).tolist() == [
        [[50, 50, 50, 255], [100, 100, 100, 0], [250, 250, 250, 255]]
    ]


def test_a_table_is_read_over_its_domain(tmp_path):
    corners = "".join(f"\n{r} {g} {b}" for b, g, r in np.ndindex(2, 2, 2))
    (tmp_path / "wide.cube").write_text(f"LUT_3D_SIZE 2\nDOMAIN_MIN -1 0 0\nDOMAIN_MAX 1 2 4{corners}")
    result = Lut3D(tmp_path / "wide.cube").apply(np.float32([[[0, 1, 3], [5, -1, 1]]]))
    assert result == pytest.approx(np.array([[[0.5, 0.5, 0.75], [1, 0, 0.25]]]))


@pytest.mark.parametrize(
    "tonemap", [Tonemap(), Tonemap("reinhard", param=5), Tonemap("mobius", param=1, peak=1)], ids=str
)
@pytest.mark.parametrize("transfer", ["pq", "hlg"])
def test_a_ramp_of_hdr_runs_from_black_to_white(tonemap, transfer):
    result = tonemap.apply(np.linspace(0, 1, 64, dtype=np.float32)[None], transfer=transfer)[0]
    assert result[[0, -1]] == pytest.approx([0, 1], abs=2e-3)
    assert np.diff(result).min() > -1e-5


def test_a_pyav_frame_keeps_its_format_and_time():
    frame = av.VideoFrame.from_ndarray(noise((12, 16), "uint8"), "yuv420p")
    frame.pts = 7
    result = Transpose().apply(frame)
    assert (result.format.name, result.width, result.height, result.pts) == ("yuv420p", 8, 16, 7)
    assert np.array_equal(result.to_ndarray()[:16], frame.to_ndarray()[:8].T)


@pytest.mark.parametrize("name", ["logo.png", "logo.gif"])
def test_a_logo_with_a_palette_keeps_its_transparency(name, tmp_path):
    logo = Image.fromarray(np.uint8([[0, 1], [0, 1]]))
    logo.putpalette([0, 0, 0, 255, 0, 0])
    logo.save(tmp_path / name, transparency=0)
    found = Overlay(file=tmp_path / name).apply(np.full((2, 2, 3), 90, np.uint8))
    assert found.tolist() == [[[90, 90, 90], [255, 0, 0]]] * 2


def test_xfade_blends_two_arrays():
    black, white = np.zeros((4, 4), np.uint8), np.full((4, 4), 200, np.uint8)
    assert (XFade(duration=2, offset=1).blend(black, white, 1.5) == 50).all()
    with pytest.raises(SourceError, match="a frame is 4x3"):
        XFade().blend(black, white[1:], 0.5)


def test_what_cannot_be_filtered_is_refused():
    with pytest.raises(SourceError, match="not int64"):
        AvgBlur().apply(np.zeros((4, 4), np.int64))
    with pytest.raises(SettingsError, match="transfer must be pq or hlg"):
        Tonemap().apply(np.zeros((4, 4), np.uint8), transfer="log")


def test_an_arrays_class_and_strides_change_nothing(device):
    grey = noise((64, 64), "uint8")
    for array in grey.view(np.matrix).T, np.lib.stride_tricks.sliding_window_view(grey.ravel()[:99], 64):
        results = (AvgBlur().apply(each, device=device) for each in (array, np.array(array, order="C")))
        np.testing.assert_array_equal(*results)
