"""The visual sample entry (`avc1`, `hvc1` and the like) of a video track that was encoded again."""

from ...bitstream.messages import MetadataKind
from ...boxes import Box
from ...changes import VideoChanges
from .samples import Samples
from .track import MovieTrack

_FIXED_SIZE = 78  # bytes of a visual sample entry before its boxes
_VENDOR, _SIZE, _COMPRESSOR = slice(12, 16), slice(24, 28), slice(42, 74)
_CODEC_BOXES = {"avcC", "hvcC", "av1C", "vpcC", "esds", "glbl", "d263", "ACLR", "APRG", "ARES", "btrt"}
_FORMAT_BOXES = {"colr", "pasp", "fiel", "clap", "chrm"}
_COLOUR_BOXES = {"prof", "rICC", "mdcv", "clli", "amve", "SmDm", "CoLL", "gama"}
_DOLBY_VISION_BOXES = {"dvcC", "dvvC", "dvwC"}
# A second view or layer is not decoded, so it is not in the output.
_OTHER_LAYER_BOXES = {"lhvC", "mvcC", "hvcE", "avcE", "vexu", "st3d"}
_TOPICS = {
    "prof": MetadataKind.ICC_PROFILE,
    "rICC": MetadataKind.ICC_PROFILE,
    "amve": MetadataKind.AMBIENT_VIEWING,
}
# Other names of the formats that FFmpeg writes, whose streams are valid under either.
_ALIASES = {"hev1": "hvc1", "avc3": "avc1"}
_DOLBY_ALIASES = {"dvh1": "hvc1", "dvhe": "hvc1", "dva1": "avc1", "dvav": "avc1", "dav1": "av01"}


def is_reformatted(source: Box, written: Box, changes: VideoChanges) -> bool:
    """Whether the frames' format differs between two entries. Only their sizes tell of an applied crop."""
    return changes.format or source.data[_SIZE] != written.data[_SIZE]


def has_second_view(entry: Box) -> bool:
    """Whether the entry is of stereo video, in MV-HEVC or MVC."""
    return any(box.type in ("lhvC", "mvcC") for box in entry.unpack(_FIXED_SIZE).children)


def metadata_kinds(entry: Box) -> list[MetadataKind]:
    """The kinds of metadata in the entry's boxes that a bitstream may hold too."""
    return [_TOPICS[_subtype(box)] for box in entry.unpack(_FIXED_SIZE).children if _subtype(box) in _TOPICS]


def merge(source: Box, written: Box, changes: VideoChanges, *, dolby_vision: bool) -> Box:
    """The source's sample entry, with the written one's boxes for whatever differs."""
    reformatted = is_reformatted(source.unpack(_FIXED_SIZE), written.unpack(_FIXED_SIZE), changes)
    replaced = set(_CODEC_BOXES)
    if reformatted:
        replaced |= _FORMAT_BOXES
    if written.type.startswith("ap"):  # ProRes is expected to have it
        replaced.add("fiel")
    if changes.colour_space:
        replaced |= _COLOUR_BOXES
    stale = set(_OTHER_LAYER_BOXES)
    if not dolby_vision:
        stale |= _DOLBY_VISION_BOXES
    if changes.recoloured:
        stale.add("logs")  # which names a camera's log curve
    if not source.find("btrt"):
        replaced.remove("btrt")  # so that the output gains none
    boxes = [box for box in written.children if _subtype(box) in replaced]
    boxes += [box for box in source.children if _subtype(box) not in replaced | stale]
    aliases = _ALIASES | (_DOLBY_ALIASES if dolby_vision else {})
    box_type = source.type if aliases.get(source.type) == written.type else written.type
    return Box(box_type, (written if reformatted else source).data, boxes, source.tail)


def strip(entry: Box) -> None:
    """Remove the names of its maker and its encoder, and every box that is not about the video."""
    data = bytearray(entry.data)
    data[_VENDOR] = bytes(4)
    data[_COMPRESSOR] = bytes(32)
    entry.data = bytes(data)
    needed = _CODEC_BOXES | _FORMAT_BOXES | _COLOUR_BOXES | _DOLBY_VISION_BOXES | {"logs"}
    entry.children = [box for box in entry.children if _subtype(box) in needed]


def set_average_bitrate(track: MovieTrack, samples: Samples) -> None:
    """Put the true average in a written track's `btrt` box, where FFmpeg has 0 for a variable rate."""
    if box := track.sample_entries[0].unpack(_FIXED_SIZE).find("btrt"):
        average = 8 * int(samples["size"].sum()) * track.timescale // max(int(samples["duration"].sum()), 1)
        box.data = box.data[:8] + min(average, 2**32 - 1).to_bytes(4)


def _subtype(box: Box) -> str:
    """A box's type or, for a `colr` box that holds an ICC profile, its colour type."""
    return box.data[:4].decode() if box.type == "colr" and box.data[:4] in (b"prof", b"rICC") else box.type
