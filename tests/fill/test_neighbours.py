import numpy as np

from stabilizer.core.geometry import FULL_FRAME
from stabilizer.fill.neighbours import Carrier
from stabilizer.motion.data import FILL_REACH
from tests.fill.tracks import EXTENT, inside, pair

CARRIER = Carrier(EXTENT, FULL_FRAME)
POINTS = np.array([330 + 100j, 330 - 120j])


def flow(moves):
    return CARRIER.grid.flow(*pair(moves))


def test_points_follow_the_steps_both_ways_as_far_as_the_reach_or_a_cut():
    pan = flow(-4 + 1j)
    carried = CARRIER.carry(POINTS, [pan, pan, None, pan], [pan] * 40)
    assert carried.distances.tolist() == [-1, -2, *range(1, FILL_REACH + 1)]
    moves = carried.distances[:, None] * (-4 + 1j)
    np.testing.assert_allclose(carried.points, POINTS + moves, atol=0.05)
    np.testing.assert_allclose(carried.anchors, carried.own_anchors + moves, atol=0.05)
    np.testing.assert_allclose(CARRIER.depths(carried.own_anchors), 6)
    assert carried.weights.min() > 0.99


def test_with_no_flow_there_is_no_neighbour():
    assert CARRIER.carry(POINTS, [], [None]).points.shape == (0, 2)


def test_a_point_that_lands_on_a_caption_has_no_weight():
    captioned = flow(np.where(inside(240, 80, 300, 120), 0, -5))
    carried = CARRIER.carry(POINTS, [], [captioned] * 10)
    assert carried.weights[-1, 0] == 0
    assert carried.weights[-1, 1] > 0.99


def test_a_point_that_lands_on_a_passer_by_has_little_weight():
    passing = flow(np.where(inside(300, 80, 300, 120), -3 - 9j, -3))
    on_him, beside = CARRIER.carry(POINTS + 15, [], [*[flow(-3)] * 12, passing]).weights[-1]
    assert on_him < 0.1
    assert beside > 0.95
