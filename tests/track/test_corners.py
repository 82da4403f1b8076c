import cv2
import numpy as np
import pytest

from stabilizer.track.corners import FAST_THRESHOLD, MIN_RESPONSE, NOWHERE, CornerDetector
from tests.planes import Guarded, scene

MARGIN = 10


def detect(device, picture, method="harris"):
    detector = CornerDetector(device, *picture.shape[::-1], MARGIN, method)
    corners = device.array((2, detector.slots))
    detector.detect(Guarded.of(device, picture).plane, corners)
    return detector, corners.download().T


def test_the_harris_response_agrees_with_opencv(device):
    picture = scene(203, 117)
    detector, _ = detect(device, picture)
    # OpenCV scales Sobel's operator by 1/4 where we take 1/8, and the response is of the fourth power.
    expected = cv2.cornerHarris(picture, 5, 3, 0.04, borderType=cv2.BORDER_REPLICATE) / 16
    np.testing.assert_allclose(detector.response.download()[..., 0], expected, atol=1e-5 * expected.max())


def test_every_cell_gives_its_best_corner_the_last_row_and_column_too(device):
    detector, corners = detect(device, scene(403, 217))
    response = detector.response.download()[..., 0]
    xs, ys = (
        MARGIN + np.arange(n + 1) * (side - 2 * MARGIN) // n
        for n, side in zip(detector.grid, (403, 217), strict=True)
    )
    assert (xs[-1], ys[-1]) == (403 - MARGIN, 217 - MARGIN)
    expected = np.full_like(corners, NOWHERE)
    for slot, (row, column) in enumerate(np.ndindex(*detector.grid[::-1])):
        cell = response[ys[row] : ys[row + 1], xs[column] : xs[column + 1]]
        if cell.max() > MIN_RESPONSE:
            y, x = np.unravel_index(cell.argmax(), cell.shape)
            expected[slot] = xs[column] + x, ys[row] + y
    np.testing.assert_array_equal(corners, expected)
    assert (corners[:, 0] != NOWHERE).sum() > 450


def test_a_straight_edge_is_no_corner(device):
    picture = np.zeros((90, 131), np.float32)
    picture[:, 60:] = 1
    assert (detect(device, picture)[1] == NOWHERE).all()


@pytest.mark.parametrize("size", [(203, 117), (48, 44)])
def test_fast_finds_the_corners_that_opencv_finds(device, size):
    levels = np.uint8(255 * scene(*size))
    response = detect(device, levels / np.float32(255), "fast")[0].response.download()[..., 0]
    expected = cv2.FastFeatureDetector_create(FAST_THRESHOLD, True, cv2.FAST_FEATURE_DETECTOR_TYPE_9_16)
    found = {(x, y): response[y, x] for y, x in np.argwhere(response)}
    assert found == {corner.pt: corner.response for corner in expected.detect(levels)}
    assert len(found) > 50
