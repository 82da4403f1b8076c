"""The sample description of a video track that was encoded again."""

from ...bitstream.messages import Topic
from ..changes import Changes
from .boxes import Box
from .samples import Samples
from .track import Track

_FIELDS = 78  # bytes of a visual sample entry before its boxes
_VENDOR, _SIZE, _COMPRESSOR = slice(12, 16), slice(24, 28), slice(42, 74)
_OF_THE_BITSTREAM = {"avcC", "hvcC", "av1C", "vpcC", "esds", "glbl", "d263", "ACLR", "APRG", "ARES", "btrt"}
_OF_THE_FORMAT = {"colr", "pasp", "fiel", "clap", "chrm"}
_OF_THE_COLOUR_SPACE = {"prof", "rICC", "mdcv", "clli", "amve", "SmDm", "CoLL", "gama"}
_DOLBY_VISION = {"dvcC", "dvvC", "dvwC"}
# A second view or layer is not decoded, so it is not in the output.
_OF_OTHER_LAYERS = {"lhvC", "mvcC", "hvcE", "avcE", "vexu", "st3d"}
_TOPICS = {"prof": Topic.ICC_PROFILE, "rICC": Topic.ICC_PROFILE, "amve": Topic.VIEWING}
# Other names of the formats that FFmpeg writes, whose streams are valid under either.
_ALIASES = {"hev1": "hvc1", "avc3": "avc1"}
_DOLBY_ALIASES = {"dvh1": "hvc1", "dvhe": "hvc1", "dva1": "avc1", "dvav": "avc1", "dav1": "av01"}


def is_reformatted(source: Box, written: Box, changes: Changes) -> bool:
    """Whether the pictures are laid out differently. Only the sizes tell that a crop was applied."""
    return changes.format or source.data[_SIZE] != written.data[_SIZE]


def has_second_view(entry: Box) -> bool:
    return any(box.kind in ("lhvC", "mvcC") for box in entry.unpack(_FIELDS).children)


def topics(entry: Box) -> list[Topic]:
    """What its boxes hold that a bitstream may hold too."""
    return [_TOPICS[_kind(box)] for box in entry.unpack(_FIELDS).children if _kind(box) in _TOPICS]


def merged(source: Box, written: Box, changes: Changes, *, dolby_vision: bool) -> Box:
    """The source's sample entry, with the written one's boxes for whatever differs."""
    reformatted = is_reformatted(source.unpack(_FIELDS), written.unpack(_FIELDS), changes)
    renewed = _OF_THE_BITSTREAM | (_OF_THE_FORMAT if reformatted else set())
    renewed |= {"fiel"} if written.kind.startswith("ap") else set()  # ProRes is expected to have it
    renewed |= _OF_THE_COLOUR_SPACE if changes.colour_space else set()
    untrue = _OF_OTHER_LAYERS | (set() if dolby_vision else _DOLBY_VISION)
    untrue |= {"logs"} if changes.recoloured else set()  # which names a camera's log curve
    boxes = [
        *(
            box
            for box in written.children
            if _kind(box) in renewed and (box.kind != "btrt" or source.find("btrt"))
        ),
        *(box for box in source.children if _kind(box) not in renewed | untrue),
    ]
    aliases = _ALIASES | (_DOLBY_ALIASES if dolby_vision else {})
    kind = source.kind if aliases.get(source.kind) == written.kind else written.kind
    return Box(kind, (written if reformatted else source).data, boxes, source.tail)


def strip(entry: Box) -> None:
    """Remove the names of its maker and its encoder, and every box that is not about the picture."""
    data, needed = (
        bytearray(entry.data),
        _OF_THE_BITSTREAM | _OF_THE_FORMAT | _OF_THE_COLOUR_SPACE | _DOLBY_VISION,
    )
    data[_VENDOR], data[_COMPRESSOR] = bytes(4), bytes(32)
    entry.data, entry.children = (
        bytes(data),
        [box for box in entry.children if _kind(box) in {*needed, "logs"}],
    )


def state_bitrate(track: Track, samples: Samples) -> None:
    """Put the true average in a written track's `btrt` box, where FFmpeg has 0 for a variable rate."""
    if box := track.descriptions[0].unpack(_FIELDS).find("btrt"):
        average = 8 * int(samples["size"].sum()) * track.timescale // max(int(samples["duration"].sum()), 1)
        box.data = box.data[:8] + min(average, 2**32 - 1).to_bytes(4)


def _kind(box: Box) -> str:
    """A `colr` box that holds an ICC profile goes by the name of that."""
    return box.data[:4].decode() if box.kind == "colr" and box.data[:4] in (b"prof", b"rICC") else box.kind
