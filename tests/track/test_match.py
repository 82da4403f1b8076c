import numpy as np

from stabilizer.track.corners import NOWHERE
from stabilizer.track.match import LOWE_RATIO, MAX_HAMMING_DISTANCE, Features, LayerPairs, Matcher

SLOTS, RADIUS = 208, 150.0


def features(device, corners, bits):
    words = np.packbits(bits, axis=-1, bitorder="little").view("<u4")
    return Features(device.array_of(np.float32(corners).mT), device.array_of(words.mT))


def nearest_by_ratio_test(distances):
    best, second = np.sort(distances, axis=1)[:, :2].T
    return np.where((best <= MAX_HAMMING_DISTANCE) & (best < LOWE_RATIO * second), distances.argmin(1), -1)


def test_matches_are_mutual_nearest_neighbours_within_the_radius_and_pass_the_ratio_test(device):
    random = np.random.default_rng(0)
    source = random.integers(0, 400, (SLOTS, 2)).astype(float)
    bits = random.random((SLOTS, 256)) < 0.5
    source[100:140] = source[:40] + 3  # lookalikes
    bits[100:140] = bits[:40] ^ (random.random((40, 256)) < 0.02)
    order = random.permutation(SLOTS)
    target = (source + random.integers(-130, 130, (SLOTS, 2)))[order]
    target_bits = (bits ^ (random.random((SLOTS, 256)) < random.uniform(0, 0.35, (SLOTS, 1))))[order]
    source[-5:] = target[:5] = NOWHERE

    pairs = LayerPairs(device.array_of(np.int32([[0, 1], [1, 0]])), 2)
    found = Matcher(device, SLOTS, RADIUS).match(
        pairs, features(device, [source, target], [bits, target_bits])
    )

    near = (np.linalg.norm(source[:, None] - target, axis=2) <= RADIUS) & (source[:, :1] != NOWHERE)
    distances = np.where(near, (bits[:, None] != target_bits).sum(2), np.inf)
    picks = nearest_by_ratio_test(distances), nearest_by_ratio_test(distances.T)
    corners = source, target
    for side, moves in enumerate(found.download()):
        pick, back = picks[side], picks[1 - side]
        mutual = (pick >= 0) & (back[pick] == np.arange(SLOTS))
        assert 60 < mutual.sum() < (picks[0] >= 0).sum() + (picks[1] >= 0).sum() - mutual.sum()
        expected = np.where(mutual[:, None], corners[1 - side][pick] - corners[side], NOWHERE)
        np.testing.assert_array_equal(moves.T, expected)


def guesses(device, corners, moves):
    result = device.array((2, SLOTS))
    Matcher(device, SLOTS, RADIUS).guess_moves(
        LayerPairs(device.array_of(np.int32([0, 1])), 1),
        *(device.array_of(np.float32(each.T)) for each in (corners, moves)),
        result,
    )
    return result.download().T


def test_each_corner_takes_the_nearest_match_that_its_neighbours_verify(device):
    corners = 20.0 * np.array([(x, y) for y in range(13) for x in range(16)])
    truth = np.where(corners[:, :1] < 160, [40, 5], [-30, 0])
    moves = np.where(np.isin(corners[:, :1], [0, 20, 280, 300]), truth, NOWHERE)
    moves[100] = 90, -90  # a chance match
    np.testing.assert_array_equal(guesses(device, corners, moves), truth)


def test_chance_matches_alone_give_no_guess(device):
    random = np.random.default_rng(0)
    moves = np.full((SLOTS, 2), NOWHERE)
    moves[::10] = random.integers(-150, 150, moves[::10].shape)
    assert (guesses(device, random.integers(0, 400, (SLOTS, 2)), moves) == NOWHERE).all()
