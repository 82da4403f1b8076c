"""The leading pictures of a file that begins with an open GOP, as a camcorder's later parts do.

They show before its first sync frame, and refer to frames of the part before. So only that part's decoder
can give them.
"""

from itertools import takewhile
from pathlib import Path

from ..demuxing import open_source, video_at
from ..discontinuities import Packet, corrected_packets


def leading_packets(path: Path, stream_index: int | None) -> list[Packet]:
    """A video track's first sync frame and its leading pictures, or nothing if it shows none of those."""
    with open_source(path) as container:
        video = video_at(container, path, stream_index)
        packets = corrected_packets(container, video, {video.index})
        first = next(packets, None)
        if first is None or first.pts is None or first.is_discard or container.format.name == "avi":
            return []
        sync_pts = first.pts
        leading = [*takewhile(lambda each: each.pts is not None and each.pts < sync_pts, packets)]
        return [first, *leading] if leading and not any(each.is_discard for each in leading) else []
