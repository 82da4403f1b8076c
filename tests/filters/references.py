"""The filters' formulas in NumPy. They similarity no code with the product."""

import numpy as np
from scipy import ndimage

BT601, BT709, BT2020 = (0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)
TO_BT709 = [[1.660491, -0.587641, -0.07285], [-0.12455, 1.1329, -0.008349], [-0.018151, -0.100579, 1.11873]]


def correlate(a, matrix):
    return ndimage.correlate(a, np.array(matrix, float), mode="nearest")


def box(a, across, down):
    window = 2 * down + 1, 2 * across + 1
    total, count = (ndimage.uniform_filter(each, window, mode="constant") for each in (a, np.ones_like(a)))
    return total / count


def unsharp(a, across, down, amount):
    def taps(size):
        radius = (int(np.ceil(size)) | 1) // 2
        weights = np.exp(-16 * (np.arange(-radius, radius + 1) / size) ** 2)
        return weights / weights.sum()

    return a + amount * (a - correlate(a, np.outer(taps(down), taps(across))))


def gradient(a, middle):
    matrix = np.outer([1, middle, 1], [-1, 0, 1])
    return np.hypot(correlate(a, matrix), correlate(a, matrix.T))


def roberts(a):
    return np.hypot(correlate(a, [[1, 0], [0, -1]]), correlate(a, [[0, 1], [-1, 0]]))


def dilation(a, limit=np.inf, bits=255):
    footprint = np.insert(bits >> np.arange(8) & 1, 4, 1).reshape(3, 3)
    return np.minimum(ndimage.maximum_filter(a, footprint=footprint, mode="nearest"), a + limit)


def nlmeans(a, strength, patch, window):
    half, radius = patch // 2, window // 2
    padded, inner = np.pad(a, half + radius, "edge"), np.s_[half:-half, half:-half]
    centre, total, weight = padded[radius:-radius, radius:-radius], 0, 0
    for dy, dx in np.ndindex(window, window):
        shifted = padded[dy : dy + centre.shape[0], dx : dx + centre.shape[1]]
        similarity = np.exp(
            -correlate((centre - shifted) ** 2, np.ones((patch, patch)))[inner] / (10 * strength) ** 2
        )
        total, weight = total + similarity * shifted[inner], weight + similarity
    return total / weight


def to_rgb(components, peak, luma_weights):
    """From limited-range YUV. Chroma lies at the left of its block, half way down."""
    level, (red, blue), (rows, columns) = (peak + 1) / 256, luma_weights, np.indices(components["y"].shape)
    positions = [rows, columns] if components["u"].shape == rows.shape else [rows / 2 - 0.25, columns / 2]
    y = (components["y"] / level - 16) / 219
    u, v = (
        (ndimage.map_coordinates(components[c], positions, order=1, mode="nearest") / level - 128) / 224
        for c in "uv"
    )
    r, b = y + (2 - 2 * red) * v, y + (2 - 2 * blue) * u
    return np.dstack([r, (y - red * r - blue * b) / (1 - red - blue), b])


def to_yuv420(rgb, peak, luma_weights):
    level, (red, blue) = (peak + 1) / 256, luma_weights
    y = rgb @ [red, 1 - red - blue, blue]
    tent = np.outer([0, 1, 3, 3, 1], [1, 2, 1]) / 32
    u, v = (correlate((rgb[..., c] - y) / (2 - 2 * k), tent)[::2, ::2] for c, k in ((2, blue), (0, red)))
    return {"y": (16 + 219 * y) * level, "u": (128 + 224 * u) * level, "v": (128 + 224 * v) * level}


def lookup(rgb, table, method):
    position = np.clip(rgb, 0, 1) * (len(table) - 1)
    if method != "tetrahedral":
        positions, order = np.moveaxis(position, -1, 0), int(method == "trilinear")
        return np.dstack([ndimage.map_coordinates(table[..., c], positions, order=order) for c in range(3)])
    result = np.zeros_like(rgb)
    for pixel in np.ndindex(rgb.shape[:2]):
        corner = np.minimum(position[pixel].astype(int), len(table) - 2)
        fractions, result[pixel] = position[pixel] - corner, table[tuple(corner)]
        for axis in np.argsort(-fractions):
            before = table[tuple(corner)]
            corner[axis] += 1
            result[pixel] += fractions[axis] * (table[tuple(corner)] - before)
    return result


def pq_light(signal):
    p = np.clip(signal, 0, 1) ** (32 / 2523)
    return 100 * (np.maximum(p - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * p)) ** (8192 / 1305)


def hlg_light(signal):
    """On a display of 1000 nits."""
    e = np.clip(signal, 0, 1)
    scene = np.where(e > 0.5, (np.exp((e - 0.55991073) / 0.17883277) + 0.28466892) / 12, e**2 / 3)
    return 10 * scene * (scene @ [0.2627, 0.678, 0.0593])[..., None] ** 0.2


def curve(name, s, peak):
    def hable(v):
        return (v * (0.15 * v + 0.05) + 0.004) / (v * (0.15 * v + 0.5) + 0.06) - 0.02 / 0.3

    a, b = -0.09 * (peak - 1) / (peak - 0.51), (0.09 + 0.4 * peak) / (peak - 1)
    curves = {
        "linear": s / peak,
        "gamma": np.where(s > 0.05, (s / peak) ** (1 / 1.8), s * (0.05 / peak) ** (1 / 1.8) / 0.05),
        "reinhard": s / (s + 1) * (peak + 1) / peak,
        "hable": hable(s) / hable(peak),
        "mobius": np.where(s > 0.3, (b + 0.3) ** 2 / (b - a) * (s + a) / (s + b), s),
    }
    return np.minimum(curves.get(name, s), 1)


def tonemap(light, name, peak, desaturation):
    """From BT.2020 light to BT.709's signal."""
    light = light @ np.transpose(TO_BT709)
    brightest = np.maximum(light.max(-1, keepdims=True), 1e-6)
    luma = np.maximum(light @ [[0.212639], [0.715169], [0.072192]], 0)
    greyness = np.maximum(1 - 0.18 / brightest, 0) ** (10 / desaturation) if desaturation else 0
    colour = np.maximum(light * curve(name, brightest, peak) / brightest, 0) ** (1 / 2.4)
    return colour + greyness * (curve(name, luma, peak) ** (1 / 2.4) - colour)
