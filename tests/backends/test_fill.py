"""The fill's pixels, on each device and by OpenCV, for neighbours whose true places are known."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

import stabilizer
from stabilizer.backends.opencl import OpenCLBackend
from stabilizer.backends.opencv import OpenCVBackend
from stabilizer.clips.generate import photograph
from stabilizer.core.frame import Frame, pixel_format
from stabilizer.core.geometry import FULL_FRAME, as_complex, as_pairs
from stabilizer.fill.flow_cache import ANCHOR_INSET, Carried
from stabilizer.rendering.config import RenderConfig
from stabilizer.rendering.frame_renderer import FrameRenderer
from stabilizer.rendering.requests import RenderRequest, WarpRequestBuilder
from stabilizer.warp.fill_mesh import fringe_of
from tests.planes import info_of

pytestmark = pytest.mark.slow

WIDTH, HEIGHT, OWN = 640, 200, 5  # so that a unit is a pixel
VIEW = -20 - 12j  # the output's place in the scene, from the own picture's
# The neighbours', by their distance. None covers all the border, but together they do.
PLACES = {-1: -8 + 0j, -2: -28 - 8j, -3: -16 - 16j, 1: -4j, 2: -12 - 20j, 3: -32 - 4j, 4: -24 - 16j}


def view(place, name="gray", scale=1):
    """The scene as a frame in any format. Its components are the photograph's colours in turn."""
    layout, left, top = pixel_format(name), 300 + int(place.real), 400 + int(place.imag)
    crop, planes = photograph()[top : top + HEIGHT, left : left + WIDTH] * np.float32(layout.peak / 255), []
    for plane, (rows, columns, _) in zip(
        layout.planes, layout.shapes(scale * WIDTH, scale * HEIGHT), strict=True
    ):
        colours = cv2.resize(crop, (columns, rows), interpolation=cv2.INTER_AREA)
        planes.append(
            colours[..., [layout.letters.index(each) % 3 for each in plane.components]].astype(layout.dtype)
        )
    return Frame(layout, tuple(planes))


def filled(backend, name="gray", *, places=PLACES, error=0, change=lambda _, frame: frame, scale=1, at=VIEW):
    """The output and its request. Positions are carried with an `error`, and frames undergo a `change`."""

    def carry(points):
        inside = np.array([WIDTH, HEIGHT]) / 2 - ANCHOR_INSET
        anchors, moves = as_complex(as_pairs(points).clip(-inside, inside)), error - np.c_[[*places.values()]]
        return Carried(
            np.array([*places], int),
            points + moves,
            np.ones((len(moves), len(points))),
            anchors,
            anchors + moves,
        )

    config = RenderConfig(info_of(view(0j, name, scale)), FULL_FRAME, stabilizer.Settings(border="fill"))
    renderer = FrameRenderer(backend, config)
    for distance, place in {0: 0j, **places}.items():
        renderer.cache.store(OWN + distance, change(distance, view(place, name, scale)), 0)
    warp = WarpRequestBuilder(config, 1).request(
        np.tile(as_pairs(np.array(scale * at)), (2, 2, 1)), OWN, 0, carry
    )
    return renderer.render(RenderRequest(None, 0, [warp], number=OWN), config.result.blank()), warp


def border_error(frame, wanted, plane=0):
    """The mean error in levels, of the left and the top border."""
    errors = np.abs(frame.planes[plane] - wanted.planes[plane].astype(float)) * 255 / frame.format.peak
    rows, columns = errors.shape[:2]
    return max(errors[:, : 20 * columns // WIDTH].mean(), errors[: 12 * rows // HEIGHT].mean())


@pytest.mark.parametrize("name", ["yuv420p", "yuv422p10le", "p010le", "bgra", "gbrpf32le"])
def test_a_device_and_opencv_fill_the_border_alike_and_leave_the_rest(device, name):
    wanted, results = (
        view(VIEW, name),
        [filled(each, name)[0] for each in (OpenCLBackend(device), OpenCVBackend())],
    )
    for index, (_, across, down) in enumerate(wanted.format.planes):
        fringe_x, fringe_y = map(int, fringe_of(wanted.format.planes[index]))
        inside = np.s_[12 // down + fringe_y :, 20 // across + fringe_x :]
        for result in results:
            np.testing.assert_allclose(result.planes[index][inside], wanted.planes[index][inside], atol=1e-3)
            assert border_error(result, wanted, index) < 0.7
        assert border_error(*results, index) < 0.3


@pytest.mark.parametrize("scale", [1, 3])
def test_a_position_that_is_a_little_off_is_refined(backend, scale):
    wanted = view(VIEW, scale=scale)
    unrefined = border_error(view(VIEW + 1 + 1j, scale=scale), wanted)
    assert border_error(filled(backend, error=1 + 1j, scale=scale)[0], wanted) < 0.4 * unrefined


@pytest.mark.parametrize(("gain", "offset"), [(1, -12), (0.6, 0), (0.8, 45)])
def test_exposure_is_matched(backend, gain, offset):
    def exposed(distance, frame):
        return replace(frame, planes=(frame.planes[0] * gain + offset / 255,)) if distance else frame

    assert border_error(filled(backend, "grayf32le", change=exposed)[0], view(VIEW, "grayf32le")) < 1.5


def test_a_neighbour_that_shows_something_else_gives_way(backend):
    def hidden(distance, frame):
        return replace(frame, planes=(frame.planes[0][::-1, ::-1],)) if distance in (-1, -2, 2) else frame

    assert border_error(filled(backend, change=hidden)[0], view(VIEW)) < 1.5


def test_a_sample_that_is_no_number_spoils_only_its_surroundings(backend):
    def spoilt(_, frame):
        frame.planes[0][100, 10:12] = [[np.nan], [np.inf]]
        return frame

    assert 0 < np.sum(~np.isfinite(filled(backend, "grayf32le", change=spoilt)[0].planes[0])) < 100


def test_what_no_picture_saw_takes_the_colours_beside_it(backend):
    result = filled(backend, places={})[0].planes[0][12:, :, 0].astype(int)
    assert np.abs(result[:, 19] - result[:, 20]).max() <= 2
    assert result[:, 0].mean() == pytest.approx(result[:, 20].mean(), rel=0.05)
    assert np.abs(np.diff(result[:, 0])).mean() < 0.8 * np.abs(np.diff(result[:, 20])).mean()


def test_a_thing_that_moves_beyond_the_edge_is_not_copied(backend):
    def passing(distance, frame):
        if distance == -2:  # out of the own picture's sight
            cv2.circle(frame.planes[0], (14, 110), 7, 255, -1)
        return frame

    result = filled(backend, change=passing)[0].planes[0]
    assert (result.astype(int) - view(VIEW).planes[0]).max() < 40


@pytest.mark.parametrize("places", [PLACES, {}], ids=["seen", "unseen"])
def test_a_tinted_fringe_leaves_no_line_and_no_band(backend, places):
    def tinted(_, frame):
        for plane in frame.planes[1:]:
            plane[:] = 128
            plane[:2] = plane[:, :2] = 122
        return frame

    result = filled(backend, "yuv420p", places=places, change=tinted)[0]
    tint = np.abs(np.array(result.planes[1:], int) - 128)
    assert tint[:, :, :12].mean() < 1.5
    assert tint.max() <= 3


def test_only_neighbours_that_reach_the_border_are_asked_for(backend):
    result, warp = filled(backend, at=0j)
    assert (warp.fill, warp.neighbours) == (None, ())
    np.testing.assert_array_equal(result.planes[0], view(0j).planes[0])
    warp = filled(backend, places={-1: 8 + 8j, -2: -28 - 16j, 1: 12 + 4j})[1]
    assert [each.number for each in warp.neighbours] == [OWN - 2]
