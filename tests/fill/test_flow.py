import numpy as np
import pytest

from stabilizer.core.geometry import FULL_FRAME
from tests.fill.tracks import CORNERS, EXTENT, inside, pair


@pytest.fixture
def moves_at(backend):
    """How some points move forward, or else backward, under the flow of a pair of pictures."""

    def moves(pictures, points, backward=False, area=FULL_FRAME):
        cache, points = backend.flow_cache(EXTENT, area, 4), np.array(points, complex)
        cache.store(0, pictures)
        return (cache.carry(points, cache.reach(int(backward), range(1))).points - points).ravel()

    return moves


def test_a_similarity_holds_beyond_the_edge_and_backward_undoes_it(moves_at):
    slope, shift = 0.01 + 0.02j, 7 - 4j
    pictures, points = pair(slope * CORNERS + shift), np.array([340 + 200j, -345 + 0j, 10 - 205j])
    moves = moves_at(pictures, points)
    np.testing.assert_allclose(moves, slope * points + shift, atol=0.05)
    np.testing.assert_allclose(moves_at(pictures, points + moves, backward=True), -moves, atol=0.05)


def test_the_ground_goes_on_speeding_up_below_the_frame(moves_at):
    def ground(points):
        return 3 + 0.04 * np.maximum(points.imag, 0)

    sky, last_track, below = moves_at(pair(ground(CORNERS)), [-200j, 160j, 200j])
    assert sky == pytest.approx(3, abs=0.2)
    assert abs(below - ground(200j)) < 0.7 * abs(last_track - ground(200j))


def test_a_blank_wall_moves_with_the_scene_and_not_with_the_nearest_subject(moves_at):
    corners = CORNERS[CORNERS.real < 0]
    pictures = pair(np.where(inside(-60, -40, 0, 40, corners), 9j, 2), corners)
    np.testing.assert_allclose(moves_at(pictures, [-30, 330]), [9j, 2], atol=0.7)


def test_a_caption_does_not_hold_the_flow_back(moves_at):
    pictures = pair(np.where(inside(-100, 140, 100, 160), 0, 5j))
    np.testing.assert_allclose(moves_at(pictures, [150j, 190j]), 5j, atol=0.1)


def test_tracks_that_stick_to_a_letterbox_are_left_out(moves_at):
    pictures = pair(np.where(CORNERS.imag < 130, 3 + 4j, 3))
    np.testing.assert_allclose(moves_at(pictures, [160j], area=(0, 0, 1, 0.9)), 3 + 4j, atol=0.1)


def test_too_few_tracks_give_no_flow(moves_at):
    assert not moves_at(pair(3, CORNERS[:5]), [0]).size
