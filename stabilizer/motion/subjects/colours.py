"""Telling a subject from its surroundings by colour, which lasts when its shape changes."""

import numpy as np
from scipy.ndimage import gaussian_filter

from ...core.geometry import Array

BINS = 12, 32, 32  # of luma and chroma
CHROMA_STEP = 5  # levels in a bin
BLUR = 0.6  # bins, so that a slight change of light changes little
FORGETTING = 0.06  # the weight of each new histogram
PRIOR_SHARE, PRIOR_LIKELIHOOD = 4e-5, 0.25  # a colour that was never seen is probably not the subject's

_LEVELS = np.arange(256)
_CHROMA_BINS = np.clip((_LEVELS - 126) // CHROMA_STEP + BINS[2] // 2, 0, BINS[2] - 1)  # grey is mid-bin
_OFFSETS = _LEVELS * BINS[0] // 256 * BINS[1] * BINS[2], _CHROMA_BINS * BINS[2], _CHROMA_BINS


class ColourModel:
    """Histograms of a subject and its surroundings.

    It learns from a YCrCb `patch` (rows, columns, 3), and their `weights` (2, rows, columns) in it.
    """

    def __init__(self, patch: Array, weights: Array) -> None:
        self._set(_histograms(patch, weights))

    def learn(self, patch: Array, weights: Array) -> None:
        self._set(self._shares + FORGETTING * (_histograms(patch, weights) - self._shares))

    def likelihood(self, pixels: Array) -> Array:
        """That each of the pixels (..., 3) is the subject's, from 0 to 1."""
        return np.asarray(self._likelihoods[_bins(pixels)])

    def _set(self, shares: Array) -> None:
        self._shares = shares
        self._likelihoods = (shares[0] + PRIOR_SHARE * PRIOR_LIKELIHOOD) / (shares.sum(0) + PRIOR_SHARE)


def _bins(pixels: Array) -> Array:
    return np.asarray(sum(offsets[pixels[..., channel]] for channel, offsets in enumerate(_OFFSETS)))


def _histograms(patch: Array, weights: Array) -> Array:
    bins = _bins(patch).ravel()
    shares = [np.bincount(bins, each.ravel(), np.prod(BINS)) / (each.sum() + 1e-9) for each in weights]
    cubes = np.array(shares, np.float32).reshape(2, *BINS)
    return np.asarray(gaussian_filter(cubes, BLUR, radius=1, axes=(1, 2, 3)).reshape(2, -1))
