"""The output's size, its borders, and the views that show the work."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from stabilizer.clips.generate import photograph
from stabilizer.core.geometry import as_pairs
from tests.filming import greys, steadied
from tests.media import probe
from tests.scenes import SHOT, TRIPOD, plain

pytestmark = pytest.mark.slow

ROUGH = replace(SHOT, frames=40, shake=5)


@pytest.fixture(scope="module")
def rough(tmp_path_factory):
    return steadied(tmp_path_factory.mktemp("rough"), plain(ROUGH))


@pytest.mark.parametrize(
    ("settings", "size", "view"),
    [
        ({"size": "320x180"}, (320, 180), (1, 1)),
        ({"size": "1280x720"}, (1280, 720), (1, 1)),
        ({"size": "180x180"}, (180, 180), (360 / 640, 1)),
        ({"aspect": "9:16"}, (202, 360), (202.5 / 640, 1)),
        ({"aspect": "2.39"}, (640, 268), (1, 640 / 2.39 / 360)),
    ],
)
def test_size_and_aspect_set_the_frame(settings, size, view, rough):
    result = rough.with_settings(**settings)
    assert probe(result.report.output).size == size
    mesh = result.plan.mesh(20)
    sides = mesh[0, -1, 0] - mesh[0, 0, 0], mesh[-1, 0, 1] - mesh[0, 0, 1]  # a diagonal would count the roll
    assert np.multiply(sides, result.report.zoom) == pytest.approx(view, abs=0.01)
    assert result.jitter() < 0.15 * max(size[0] / view[0] / 640, 1)


def test_a_size_is_upright_in_a_turned_clip(tmp_path):
    result = steadied(tmp_path, plain(ROUGH)[:8], {"matrix": (0, 1, -1, 0)}, size="180x240")
    after = probe(result.report.output)
    assert (after.size, after.matrix) == ((240, 180), probe(result.source).matrix)


def test_spare_picture_serves_as_margin(tmp_path):
    sideways = replace(TRIPOD, frames=30, aim=lambda frame: (15 * np.sin(frame), 0, 0, 0))
    result = steadied(tmp_path, sideways.pictures())
    assert result.report.zoom > 1.04
    assert result.with_settings(aspect="1:1").report.zoom < 1.005


def test_a_smaller_size_does_not_alias(tmp_path):
    stripes = np.uint8(128 + 100 * np.sin(np.arange(640) * 2.2))
    result = steadied(tmp_path, [np.broadcast_to(stripes[:, None], (360, 640, 3))] * 3, size="200x112")
    assert greys(result.after)[:, :, 4:-4].std() < 2


def test_each_border_fills_what_the_source_does_not_reach(rough):
    black = rough.with_settings(zoom="none")
    assert black.report.zoom == 1
    assert black.jitter(part=np.s_[30:-30, 30:-30]) < 0.15
    empty = np.array([cv2.erode(np.uint8(each < 4), np.ones((3, 3))) for each in greys(black.after)]) > 0
    empty[:, :, :320] = False  # the photograph has black of its own there
    assert empty.mean() > 0.002
    corners = [(0, 0), (1, 0), (0, 1)]
    shown = as_pairs(np.transpose([black.sources(*corner) for corner in corners])).astype(np.float32).copy()
    frame, errors = np.float32(corners) * [640, 360] - 0.5, {}
    scene = greys(
        cv2.warpPerspective(
            photograph(), pose @ [*cv2.getAffineTransform(np.float32(frame), places), (0, 0, 1)], (640, 360),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        )
        for pose, places in zip(ROUGH.poses(), shown, strict=True)
    )  # fmt: skip
    for border in ("edge", "mirror", "blur", "fill"):
        result = greys(rough.with_settings(zoom="none", border=border).after).astype(int)
        assert np.quantile(result[empty], 0.01) > 10
        assert np.abs(result - greys(black.after))[:, 40:-40, 40:-40].mean() < 1
        errors[border] = np.median(np.abs(result - scene)[empty])
    assert errors["fill"] < 0.5 * min(errors["edge"], errors["mirror"], errors["blur"])


def test_a_border_lets_a_tight_zoom_limit_stay_steady(rough):
    assert rough.with_settings(max_zoom=1.02).report.shake_after > 0.2
    assert rough.with_settings(max_zoom=1.02, border="mirror").report.shake_after < 0.1


def test_compare_has_before_and_after(rough):
    result = rough.with_settings(compare=True)
    assert result.report.output.name == "in.compare.mp4"
    both = result.after.astype(int)
    assert np.abs(both[:, :, :640] - rough.before).mean() < 2
    assert np.abs(both[:, :, 640:] - rough.after).mean() < 2


def test_the_debug_view_draws_the_scene_another_layer_and_the_crop(tmp_path):
    pictures = [np.hstack([plain()[0][::-1, :160], each[:, 160:]]) // 2 for each in plain()[:20]]
    result = steadied(tmp_path, pictures, debug_view=True)
    red, green, blue = np.moveaxis(result.after[1:] > 150, -1, 0)
    inliers, outliers, crop = green & ~red, red & ~green, red & green & ~blue
    assert inliers[..., 180:].sum() > 10 * outliers[..., 180:].sum()
    assert outliers[..., :150].sum() > 3 * inliers[..., :150].sum()
    for x, y in ((0, 0.5), (0.5, 1)):
        place = result.sources(x, y)[10]
        assert crop[9, min(round(place.imag), 359), round(place.real)]
