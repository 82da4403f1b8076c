from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy import ndimage

from stabilizer.imaging.pyramid import Pyramid
from stabilizer.opencl.device import Device
from stabilizer.opencl.discovery import candidates
from stabilizer.opencl.tuning import CPU_TUNING
from stabilizer.track.corners import NOWHERE
from stabilizer.track.lucas_kanade import MIN_LEVEL_SIDE, LucasKanade
from stabilizer.track.match import LayerPairs
from tests.planes import scene

SOURCE = cv2.GaussianBlur(scene(301, 203), (0, 0), 0.8)
CORNERS = np.float32([(x, y) for y in range(50, 160, 15) for x in range(80, 230, 20)])


def track(device, target, guess=(NOWHERE, NOWHERE), corners=CORNERS):
    """The moves (corners, 2) from SOURCE into `target`."""
    pyramid = Pyramid(device, 301, 203, MIN_LEVEL_SIDE, 2)
    pair = LayerPairs(device.array_of(np.int32([0, 1])), 1)
    for layer, picture in enumerate((SOURCE, target)):
        pyramid.levels[0].layer_range(layer).upload(np.float32(picture))
    pyramid.rebuild(0, 2)
    moves = device.array(corners.T.shape)
    guesses = np.float32(np.broadcast_to(guess, corners.shape))
    LucasKanade(device).track(pair, pyramid, device.array_of(corners.T), device.array_of(guesses.T), moves)
    return moves.download().T


def shifted(move):
    return ndimage.shift(SOURCE, move[::-1], order=5, mode="nearest")


@pytest.mark.parametrize(
    ("move", "guess"),
    [
        ((0.3, -0.6), (NOWHERE, NOWHERE)),
        ((-11.25, 7.5), (NOWHERE, NOWHERE)),
        ((58.4, -31.7), (60, -30)),
        ((2.5, 1.1), (-400, 300)),  # a wrong guess is dropped
    ],
)
def test_moves_are_found_to_a_few_hundredths_of_a_pixel(device, move, guess):
    assert np.abs(track(device, shifted(move), guess) - move).max() < 0.05


def test_moves_agree_with_opencv(device):
    target = cv2.warpAffine(
        SOURCE, cv2.getRotationMatrix2D((150, 100), 0.3, 1.0), (301, 203), flags=cv2.INTER_CUBIC
    )
    pair = (np.uint8(np.clip(each, 0, 1) * 255 + 0.5) for each in (SOURCE, target))
    expected = cv2.calcOpticalFlowPyrLK(*pair, CORNERS, None, winSize=(15, 15))[0] - CORNERS
    assert np.abs(track(device, target) - expected).mean() < 0.02


def test_a_change_of_light_changes_nothing(device):
    target = shifted((1.4, 2.2))
    np.testing.assert_allclose(track(device, 0.3 * target + 0.5), track(device, target), atol=2e-3)


def test_a_corner_is_lost_in_a_blank_picture_or_when_it_leaves(device):
    assert (track(device, np.full_like(SOURCE, 0.5)) == NOWHERE).all()
    at_edge = np.float32([(10, y) for y in range(20, 180, 10)])
    assert (track(device, shifted((-6, 0)), (-6, 0), at_edge) == NOWHERE).all()


def test_nearly_all_corners_are_lost_in_another_scene(device):
    assert (track(device, scene(301, 203, left=1000, top=800)) == NOWHERE).mean() > 0.95


def test_the_number_of_lanes_changes_no_bit():
    handle = next(each.handle for each in candidates() if each.kind == "cpu")
    devices = (Device(handle, replace(CPU_TUNING, lanes=lanes)) for lanes in (4, 8, 16))
    first, *others = (track(device, shifted((-11.25, 7.3))) for device in devices)
    np.testing.assert_array_equal(others, [first, first])
