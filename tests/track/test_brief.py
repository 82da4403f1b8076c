import numpy as np

from stabilizer.track.brief import DESCRIPTOR_WORDS, BriefExtractor, sampling_pattern
from tests.planes import Guarded, noise


def test_all_256_comparisons_differ():
    pairs = {frozenset([(x1, y1), (x2, y2)]) for x1, y1, x2, y2 in sampling_pattern().T}
    assert len(pairs) == 256
    assert all(len(pair) == 2 for pair in pairs)


def test_descriptors_agree_with_numpy_up_to_the_edges(device):
    half_size = noise((41, 53), "float32")
    corners = np.random.default_rng(0).integers(0, [105, 81], (32, 2))
    corners[:2] = (0, 0), (104, 80)
    descriptors = device.array((DESCRIPTOR_WORDS, 32), np.uint32)
    BriefExtractor(device).describe(
        Guarded.of(device, half_size).plane, device.array_of(np.float32(corners.T)), descriptors
    )

    x, y = corners.T[..., None] // 2
    x1, y1, x2, y2 = sampling_pattern()
    first, second = (
        half_size[np.clip(y + dy, 0, 40), np.clip(x + dx, 0, 52)] for dx, dy in ((x1, y1), (x2, y2))
    )
    expected = np.packbits(first < second, axis=1, bitorder="little").view("<u4")
    np.testing.assert_array_equal(descriptors.download().T, expected)
