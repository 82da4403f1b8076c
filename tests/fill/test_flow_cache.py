import numpy as np
import pytest

from stabilizer.core.geometry import FULL_FRAME
from stabilizer.motion.data import FILL_REACH
from tests.fill.tracks import EXTENT, inside, pair

POINTS = np.array([330 + 100j, 330 - 120j])


@pytest.fixture
def carried(backend):
    """Points carried from a picture through steps, each of which is the corners' moves, or None for a cut."""

    def carry(steps, picture=0, points=POINTS):
        cache, first = backend.flow_cache(EXTENT, FULL_FRAME, 50), 40  # so that they wrap around
        for step, moves in enumerate(steps, first):
            cache.store(step, pair(0 if moves is None else moves), moves is not None)
        return cache.carry(points, cache.reach(first + picture, range(first, first + len(steps))))

    return carry


def test_points_follow_the_steps_both_ways_as_far_as_the_reach_or_a_cut(carried):
    pan = -4 + 1j
    found = carried([pan, None, *[pan] * 30], 4)
    assert found.distances.tolist() == [-1, -2, *range(1, FILL_REACH + 1)]
    moves = found.distances[:, None] * pan
    np.testing.assert_allclose(found.points, POINTS + moves, atol=0.05)
    np.testing.assert_allclose(found.own_anchors, [314 + 100j, 314 - 120j])
    np.testing.assert_allclose(found.anchors, found.own_anchors + moves, atol=0.05)
    assert found.weights.min() > 0.99


def test_with_no_flow_there_is_no_neighbour(carried):
    assert carried([None]).points.shape == (0, 2)


def test_a_point_that_lands_on_a_caption_has_no_weight(carried):
    on_it, beside = carried([np.where(inside(240, 80, 300, 120), 0, -5)] * 10).weights[-1]
    assert on_it == 0
    assert beside > 0.99


def test_what_stands_still_only_now_and_then_is_no_caption(carried):
    resting = np.where(inside(240, 80, 300, 120), 0, -4)
    assert carried([*[resting] * 5, *[-4] * 8]).weights[-1].min() > 0.99


def test_a_still_scene_is_no_caption(carried):
    assert carried([np.where(inside(-100, -100, 100, 100), 6, 0)] * 10).weights.min() > 0.99


def test_a_point_that_lands_on_a_passer_by_has_little_weight(carried):
    passing = np.where(inside(300, 80, 300, 120), -3 - 9j, -3)
    on_him, beside = carried([*[-3] * 12, passing], points=POINTS + 15).weights[-1]
    assert on_him < 0.1
    assert beside > 0.95
