"""The leading pictures of a file that was cut from a longer stream, as a camcorder's later parts are.

They show before its first sync frame, since the cut fell inside a GOP or before an open one. They refer to
frames of the part before, so only that part's decoder can give them.
"""

from itertools import islice
from pathlib import Path

from ..demuxing import open_source, video_at
from ..discontinuities import Packet, corrected_packets

MAX_PACKETS = 600  # that are searched for a sync frame


def leading_packets(path: Path, stream_index: int | None) -> list[Packet]:
    """A video track's packets as far as its last leading picture, or nothing if it shows none of those."""
    found: list[Packet] = []
    sync: Packet | None = None
    with open_source(path) as container:
        video = video_at(container, path, stream_index)
        if container.format.name == "avi":  # which has no presentation times
            return []
        for packet in islice(corrected_packets(container, video, {video.index}), MAX_PACKETS):
            # The packet just after the sync frame may be its second field.
            if sync and found[-1] is not sync and (packet.pts or 0) > (sync.pts or 0):
                break
            found.append(packet)
            sync = sync or (packet if packet.is_keyframe else None)
    if not sync or any(each.is_discard for each in found):
        return []
    return found if any(each.pts is not None and each.pts < (sync.pts or 0) for each in found) else []
