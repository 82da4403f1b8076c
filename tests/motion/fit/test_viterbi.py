from itertools import product

import numpy as np
import pytest

from stabilizer.motion.fit.viterbi import Viterbi


@pytest.mark.parametrize("seed", range(5))
def test_stages_taken_as_they_settle_follow_the_cheapest_whole_path(seed):
    costs = np.random.default_rng(seed).random((7, 3, 3))
    cheapest = min(product(range(3), repeat=8), key=lambda path: costs[range(7), path[:-1], path[1:]].sum())
    viterbi, states = Viterbi(np.zeros(3)), []
    for stage in costs:
        viterbi.add(stage[None])
        states += [marginals.argmin() for marginals in viterbi.take(viterbi.settled())]
    assert states
    states += [marginals.argmin() for marginals in viterbi.take(7 - len(states))]
    assert states == list(cheapest[1:])
