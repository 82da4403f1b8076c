"""Descriptor matching, by kernels/match.cl. It finds the motion that is too large for Lucas-Kanade."""

from typing import NamedTuple

import numpy as np

from ..opencl.device import Device
from ..opencl.kernel import Argument, Kernel
from ..opencl.memory import DeviceArray

MAX_HAMMING_DISTANCE = 72  # of 256 bits; unrelated corners differ in about 128
LOWE_RATIO = 0.85  # the best distance must be under this fraction of the second best
MAX_SLOTS = 2048  # the keys in match.cl have 11 bits for a slot


class Features(NamedTuple):
    """The corners of every layer, and their BRIEF descriptors."""

    corners: DeviceArray  # (layers, 2, slots) float32
    descriptors: DeviceArray  # (layers, DESCRIPTOR_WORDS, slots) uint32


class LayerPairs(NamedTuple):
    """The pairs of pictures to compare. For matching, the second half is the first with each pair swapped."""

    layers: DeviceArray  # (pairs, 2) int32: the source's layer and the target's
    length: int  # the rows in use


class Matcher:
    """A brute-force Hamming matcher, with Lowe's ratio test and a check for mutual nearest neighbours.

    It compares only corners that lie within `search_radius` pixels of one another.
    """

    def __init__(self, device: Device, slots: int, search_radius: float, max_pairs: int = 2) -> None:
        assert slots <= MAX_SLOTS, "more slots than the keys in match.cl can number"
        self._slots = slots
        self._criteria = float(search_radius), MAX_HAMMING_DISTANCE, LOWE_RATIO
        self._nearest_slots = device.array((max_pairs, slots), np.int32)
        self._moves = device.array((max_pairs, 2, slots))
        self._verified = device.array((max_pairs, 2, slots))
        self._match_nearest = device.kernel("match", "match_nearest")
        self._keep_mutual = device.kernel("match", "keep_mutual")
        self._verify = device.kernel("match", "verify_by_neighbours")
        self._propagate = device.kernel("match", "propagate_moves")

    def match(self, pairs: LayerPairs, features: Features) -> DeviceArray:
        """The move of each source corner to its match, or NOWHERE, as (pairs, 2, slots) in pixels.

        The array is valid until the next call.
        """
        self._launch(self._match_nearest, pairs, *features, *self._criteria, self._nearest_slots)
        self._launch(self._keep_mutual, pairs, features.corners, self._nearest_slots, self._moves)
        return self._moves

    def guess_moves(
        self, pairs: LayerPairs, corners: DeviceArray, moves: DeviceArray, guesses: DeviceArray
    ) -> None:
        """Fill `guesses`: every corner gets the move of the nearest match whose neighbours move with it.

        `moves` is a result of `match`, and `guesses` has its shape.
        """
        self._launch(self._verify, pairs, corners, moves, self._verified)
        self._launch(self._propagate, pairs, corners, self._verified, moves, guesses)

    def _launch(self, kernel: Kernel, pairs: LayerPairs, *arguments: Argument) -> None:
        kernel.over_items(self._slots, pairs.layers, *arguments, self._slots, layers=pairs.length)
