import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

from stabilizer.opencl.transfer import transfer_for

LAYOUTS = {
    "packed": lambda pixels: pixels,
    "flipped": lambda pixels: pixels[::-1, ::-1, ::-1],
    "by columns": np.asfortranarray,
    "padded": lambda pixels: np.hstack([pixels, pixels])[:, : pixels.shape[1]],
    "overlapping rows": lambda pixels: as_strided(pixels, strides=(pixels.strides[1], *pixels.strides[1:])),
    "one row repeated": lambda pixels: np.broadcast_to(pixels[:1], pixels.shape),
    "one pixel repeated": lambda pixels: np.broadcast_to(pixels[:1, :1], pixels.shape),
}


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float16", "float32"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layers_of_any_layout_come_back_as_they_went(device, dtype, layout):
    shapes, random = (
        [(5, 37, 1), (6, 64, 1), (3, 19, 2), (1, 7, 3), (4, 1, 4), (1, 1, 1)],
        np.random.default_rng(0),
    )
    layers = [
        [LAYOUTS[layout](random.uniform(0, 250, each).astype(dtype)) for each in shapes] for _ in range(3)
    ]
    transfer = transfer_for(device, device.planes(shapes, dtype, layers=4))
    transfer.stage(layers[1:], 1)
    transfer.stage(layers[:1])
    transfer.send(3)
    transfer.fetch(back := [[np.empty(each, dtype) for each in shapes] for _ in range(3)])
    np.testing.assert_equal(back, layers)
