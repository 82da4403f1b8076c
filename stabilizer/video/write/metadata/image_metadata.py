"""What an output image keeps of its source image's metadata, and what is mended or dropped as untrue."""

import struct
from collections.abc import Iterator
from xml.dom import minidom
from xml.parsers.expat import ExpatError

from ....core.geometry import UPRIGHT
from ....core.video_info import VideoInfo
from .image_files import APP0, APP1, APP2, APP11, APP13, PNG_COLOUR, Metadata, read_metadata, with_metadata
from .tiff import BYTE, EXIF, INTEROP, SHORT, UNDEFINED, Directory, Field, Tiff

WIDTH, HEIGHT, ORIENTATION, PHOTOSHOP = 256, 257, 274, 34377
COLOUR_SPACE, EXIF_WIDTH, EXIF_HEIGHT, GAMMA = 40961, 40962, 40963, 42240
THUMBNAIL, PLACES = "the old thumbnail", "the positions of subjects"
OTHER_PICTURES, SIGNATURE = "further pictures, such as a preview or a gain map", "the content credentials"

# By directory, with None for the first: transfer function, white point, primaries and colour space.
_COLOUR_FIELDS = {None: (301, 318, 319), EXIF: (COLOUR_SPACE, GAMMA, INTEROP)}
_UNTRUE_FIELDS = {
    None: dict.fromkeys((33550, 33922, 34264, 34735, 34736, 34737), "the georeference"),
    EXIF: dict.fromkeys((37396, 41492), PLACES),
}
_UNTRUE_BLOCKS = (
    (APP0, b"JFXX", THUMBNAIL),
    (APP1, b"http://ns.adobe.com/xmp/extension/", "extended XMP, such as a depth map"),
    (APP2, b"MPF", OTHER_PICTURES),
    (APP2, b"FPXR", OTHER_PICTURES),
    (APP2, b"urn:iso:std:iso:ts:21496", OTHER_PICTURES),
    (APP11, b"JP", SIGNATURE),
    (b"caBX", b"", SIGNATURE),
)
_PHOTOSHOP_HEADER, _PHOTOSHOP_THUMBNAILS = b"Photoshop 3.0\0", (1033, 1036)
_ADOBE, _GOOGLE = "http://ns.adobe.com/", "http://ns.google.com/photos/1.0/"
# By how a property's namespace and name together begin.
_UNTRUE_XMP = {
    f"{_ADOBE}xap/1.0/Thumbnails": THUMBNAIL,
    f"{_ADOBE}xmp/note/HasExtendedXMP": "extended XMP, such as a depth map",
    f"{_ADOBE}exif/1.0/SubjectArea": PLACES,
    f"{_ADOBE}exif/1.0/SubjectLocation": PLACES,
    "http://www.metadataworkinggroup.com/schemas/regions/": PLACES,
    "http://ns.microsoft.com/photo/1.2/RegionInfo": PLACES,
    f"{_ADOBE}hdr-gain-map/": OTHER_PICTURES,
    f"{_GOOGLE}container/": OTHER_PICTURES,
    f"{_GOOGLE}depthmap/": OTHER_PICTURES,
    f"{_GOOGLE}camera/MotionPhoto": OTHER_PICTURES,
    f"{_GOOGLE}camera/MicroVideo": OTHER_PICTURES,
}


def carry_metadata(
    original: bytes, image: bytes, codec: str, before: VideoInfo, after: VideoInfo, *, for_sharing: bool
) -> tuple[bytes, list[str]]:
    """The encoded `image` with its original's metadata, and the names of what is left out.

    `before` is the original's form, and `after` that of the image, which has been turned upright.
    """
    metadata = read_metadata(original)
    if for_sharing:
        _keep_only_what_shows(metadata)
    if not _has_the_same_colours(metadata.icc, before, after):
        _drop_colour(metadata)
    turned = before.geometry.orientation != UPRIGHT
    if metadata.exif:
        _mend_exif(metadata, metadata.exif, after.size, turned)
    if metadata.xmp:
        _mend_xmp(metadata, after.size, turned)
    _mend_blocks(metadata)
    if before.geometry.pixel_aspect != 1:  # a new size or a turn changes it, and the encoder has the new one
        metadata.blocks = [block for block in metadata.blocks if block[0] not in (APP0, b"pHYs")]
    return with_metadata(image, codec, metadata), metadata.left_out


def _directories(exif: Tiff | None) -> Iterator[tuple[int | None, Directory]]:
    if exif:
        yield None, exif.directory
        if isinstance(inner := exif.directory.get(EXIF), dict):
            yield EXIF, inner


def _keep_only_what_shows(metadata: Metadata) -> None:
    """By a list of what stays, since makers put places and serial numbers in fields of their own."""
    for name, directory in _directories(metadata.exif):
        for tag in directory.keys() - {ORIENTATION, EXIF, *_COLOUR_FIELDS[name]}:
            del directory[tag]
    metadata.exif = Tiff(metadata.exif.directory) if metadata.exif and metadata.exif.directory else None
    metadata.blocks = [block for block in metadata.blocks if block[0] in PNG_COLOUR]
    metadata.xmp, metadata.left_out = b"", []


def _has_the_same_colours(icc: bytes, before: VideoInfo, after: VideoInfo) -> bool:
    space = b"GRAY" if after.format.name.startswith(("gray", "ya")) else b"RGB "
    old, new = ((each.colour.primaries, each.colour.transfer) for each in (before, after))
    return old == new and (not icc or icc[16:20] == space)


def _drop_colour(metadata: Metadata) -> None:
    metadata.left_out += ["the ICC profile, which is of another colour space"] * bool(metadata.icc)
    metadata.icc, metadata.blocks = b"", [block for block in metadata.blocks if block[0] not in PNG_COLOUR]
    for name, directory in _directories(metadata.exif):
        for tag in _COLOUR_FIELDS[name]:
            directory.pop(tag, None)


def _mend_exif(metadata: Metadata, exif: Tiff, size: tuple[int, int], turned: bool) -> None:
    metadata.left_out += [THUMBNAIL] * exif.has_thumbnail
    true = dict(zip((WIDTH, HEIGHT, EXIF_WIDTH, EXIF_HEIGHT), size * 2, strict=True))
    true |= {ORIENTATION: 1} if turned else {}
    for name, directory in _directories(exif):
        for tag in directory.keys() & true.keys():
            directory[tag] = Field.of(true[tag], type=SHORT)
        for tag in directory.keys() & _UNTRUE_FIELDS[name].keys():
            metadata.left_out.append(_UNTRUE_FIELDS[name][tag])
            del directory[tag]
    if isinstance(resources := exif.directory.get(PHOTOSHOP), Field) and resources.type in (BYTE, UNDEFINED):
        exif.directory[PHOTOSHOP] = resources._replace(data=_without_thumbnails(resources.data, metadata))


def _mend_blocks(metadata: Metadata) -> None:
    blocks, metadata.blocks = metadata.blocks, []
    for name, data in blocks:
        if untrue := [
            what for each, start, what in _UNTRUE_BLOCKS if name == each and data.startswith(start)
        ]:
            metadata.left_out += untrue
            continue
        if name == APP13 and data.startswith(_PHOTOSHOP_HEADER):
            data = _PHOTOSHOP_HEADER + _without_thumbnails(data.removeprefix(_PHOTOSHOP_HEADER), metadata)
        elif name == APP0 and data.startswith(b"JFIF\0") and any(data[12:14]):  # the thumbnail's size
            metadata.left_out.append(THUMBNAIL)
            data = data[:12] + bytes(2)
        metadata.blocks.append((name, data))


def _without_thumbnails(resources: bytes, metadata: Metadata) -> bytes:
    """Each of Photoshop's resources has a signature, a number, a name and data, both padded to be even."""
    kept, at = [], 0
    while resources.startswith(b"8BIM", at) and at + 12 <= len(resources):
        number, letters = struct.unpack_from(">HB", resources, at + 4)
        start = at + 8 + letters // 2 * 2
        length = int.from_bytes(resources[start : start + 4])
        resource, at = resources[at : (end := start + 4 + length + length % 2)], end
        if number in _PHOTOSHOP_THUMBNAILS:
            metadata.left_out.append(THUMBNAIL)
        else:
            kept.append(resource)
    return b"".join([*kept, resources[at:]])


def _mend_xmp(metadata: Metadata, size: tuple[int, int], turned: bool) -> None:
    """It stays byte for byte unless a property is untrue."""
    names = (
        "tiff/1.0/ImageWidth",
        "tiff/1.0/ImageLength",
        "exif/1.0/PixelXDimension",
        "exif/1.0/PixelYDimension",
    )
    true = {_ADOBE + name: str(value) for name, value in zip(names, size * 2, strict=True)}
    true |= {f"{_ADOBE}tiff/1.0/Orientation": "1"} if turned else {}
    try:
        document = minidom.parseString(metadata.xmp.rstrip(b"\0"))
        before, elements = document.toxml(), document.getElementsByTagName("*")
    except (ExpatError, ValueError, LookupError, RecursionError):
        metadata.xmp = b""
        metadata.left_out.append("XMP that cannot be read")
        return
    for element in elements:  # a property is an element or an attribute
        for node in (element, *map(element.getAttributeNode, [*element.attributes.keys()])):
            assert node is not None
            name = f"{node.namespaceURI}{node.localName}"
            if untrue := [what for start, what in _UNTRUE_XMP.items() if name.startswith(start)]:
                metadata.left_out += untrue
                if isinstance(node, minidom.Attr):
                    element.removeAttributeNode(node)
                elif node.parentNode:
                    node.parentNode.removeChild(node)
            elif name in true and isinstance(node, minidom.Attr):
                node.value = true[name]
            elif name in true and isinstance(node.firstChild, minidom.Text):
                node.firstChild.data = true[name]
    if document.toxml() != before:
        metadata.xmp = "".join(node.toxml() for node in document.childNodes).encode()
