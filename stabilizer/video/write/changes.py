"""How an output's pictures differ from their source's, which decides what metadata still holds."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Changes:
    stabilized: bool = False
    joined: bool = False  # with other clips
    recoloured: bool = False  # by a filter, so that what was measured of each frame's brightness is wrong
    colour_space: bool = False  # other primaries or another transfer, as after tone mapping
    codec: bool = False  # another codec or bit depth
    format: bool = False  # one of those, or another pixel format, size, pixel aspect or field order


UNCHANGED = Changes()


class Muxed(NamedTuple):
    """A track that the muxer has written, and how it differs from the source's."""

    id: int  # the container's identifier of the source's track
    copied: bool
    changes: Changes = UNCHANGED
    dolby_vision: bool = False  # whether it was encoded with that
