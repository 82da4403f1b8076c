import numpy as np
import pytest

from stabilizer.fill.flow import CELL, FlowGrid, as_moves, sample
from tests.fill.tracks import CORNERS, EXTENT, inside, pair

GRID = FlowGrid(EXTENT)


def moves_at(image, *points):
    return CELL * as_moves(sample(image, GRID.to_cells(np.array([points]))))[0]


def test_a_similarity_holds_beyond_the_edge_and_backward_undoes_it():
    slope, shift = 0.01 + 0.02j, 7 - 4j
    flow, points = GRID.flow(*pair(slope * CORNERS + shift)), np.array([340 + 200j, -345 + 0j, 10 - 205j])
    moves = moves_at(flow.forward, *points)
    np.testing.assert_allclose(moves, slope * points + shift, atol=0.05)
    np.testing.assert_allclose(moves_at(flow.backward, *points + moves), -moves, atol=0.05)


def test_the_ground_goes_on_speeding_up_below_the_frame():
    def ground(points):
        return 3 + 0.04 * np.maximum(points.imag, 0)

    flow = GRID.flow(*pair(ground(CORNERS)))
    sky, last_track, below = moves_at(flow.forward, -200j, 160j, 200j)
    assert sky == pytest.approx(3, abs=0.2)
    assert abs(below - ground(200j)) < 0.7 * abs(last_track - ground(200j))


def test_a_blank_wall_moves_with_the_scene_and_not_with_the_nearest_subject():
    corners = CORNERS[CORNERS.real < 0]
    flow = GRID.flow(*pair(np.where(inside(-60, -40, 0, 40, corners), 9j, 2), corners))
    np.testing.assert_allclose(moves_at(flow.forward, -30, 330), [9j, 2], atol=0.7)


def test_a_caption_is_marked_and_does_not_hold_the_flow_back():
    flow = GRID.flow(*pair(np.where(inside(-100, 140, 100, 160), 0, 5j)))
    np.testing.assert_allclose(moves_at(flow.forward, 150j, 190j), 5j, atol=0.1)
    assert flow.fixed.sum() == 11 * 2


def test_a_still_scene_is_no_caption():
    assert not GRID.flow(*pair(np.where(inside(-100, -100, 100, 100), 6, 0))).fixed.any()


def test_too_few_tracks_give_no_flow():
    assert GRID.flow(*pair(3, CORNERS[:5])) is None
