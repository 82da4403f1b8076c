"""The tag that marks a stabilized file, whose source's telemetry no longer describes its picture."""

from av.container import OutputContainer

from ...changes import STABILIZED_KEY, VideoChanges, stabilized_value
from ..remuxable import is_cover_art


def mark_stabilized(output: OutputContainer, muxer: str, changes: VideoChanges) -> None:
    """Tag an output whose streams have been added, if there is telemetry and the muxer has a place.

    A rebuilt MP4 or QuickTime file gets its tag from the rebuilder.
    """
    if not (changes.stabilized and (changes.outdates_log or output.streams.data)):
        return
    if muxer in ("mp4", "mov") and not any(map(is_cover_art, output.streams)):  # which keys would drop
        output.container_options["movflags"] += "+use_metadata_tags"
    elif muxer not in ("matroska", "webm"):
        return
    output.metadata[STABILIZED_KEY] = stabilized_value()
