"""Reading how a clip says that it holds a view for each eye."""

import struct
from collections.abc import Sequence

import av

from .frame_properties import side_data

_FRAME_SEQUENCE = 3
# By FFmpeg's AVStereo3DType. The others mean one view to a frame.
_PACKINGS = {
    1: "side by side",
    2: "one above the other",
    4: "in a checkerboard",
    5: "side by side",
    6: "in alternate rows",
    7: "in alternate columns",
}


def stereo_packing(opening: Sequence[av.VideoFrame]) -> str | None:
    """Where the two views are, in words, if a clip's first frames are tagged as holding both.

    FFmpeg gives the same side data for a frame packing message in H.264 or HEVC, MPEG-2's user data,
    Matroska's StereoMode and MP4's `st3d`.
    """
    tags = [struct.unpack_from("3i", data) for each in opening if (data := side_data(each).get("STEREO3D"))]
    # MV-HEVC and MVC are tagged as a sequence too, but only one eye's frames are decoded.
    if len({view for kind, _, view in tags if kind == _FRAME_SEQUENCE}) > 1:
        return "in alternate frames"
    return next((_PACKINGS[kind] for kind, _, _ in tags if kind in _PACKINGS), None)
