import numpy as np
import pytest

from stabilizer.core.geometry import Geometry, as_pairs, identity_mesh

ORIENTATIONS = [((x, 0), (0, y)) for x in (1, -1) for y in (1, -1)]
ORIENTATIONS += [((0, x), (y, 0)) for x in (1, -1) for y in (1, -1)]


def test_units_are_centred_square_and_640_long():
    edges = np.array([[-0.5, -0.5], [1439.5, 1079.5]])
    assert Geometry(1440, 1080, 4 / 3).to_units(edges, (1440, 1080)) == pytest.approx(
        [-320 - 180j, 320 + 180j]
    )


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_pictures_points_and_meshes_turn_alike(orientation):
    geometry, size = Geometry(6, 4, 1.5, orientation), (6, 4)

    def fractions(pixels):
        return as_pairs(geometry.to_units(pixels, size)) / geometry.extent + 0.5

    turned = geometry.upright(fractions(np.dstack(np.indices((4, 6))[::-1])))
    np.testing.assert_allclose(
        turned * turned.shape[1::-1] - 0.5, np.dstack(np.indices(turned.shape[:2])[::-1]), atol=1e-9
    )

    nodes = identity_mesh(3, 5) * size - 0.5
    offsets = np.random.default_rng(0).normal(size=nodes.shape)
    np.testing.assert_allclose(geometry.stored_offsets(geometry.upright(fractions(nodes + offsets))), offsets)
