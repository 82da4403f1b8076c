"""Taking the metadata out of a JPEG, PNG or TIFF file, and putting it into another."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from .tiff import (
    BYTE,
    STRIP_BYTE_COUNTS,
    STRIP_OFFSETS,
    UNDEFINED,
    TiffField,
    TiffTags,
    read_tiff,
    write_tiff,
)

MetadataBlock = tuple[bytes, bytes]  # a JPEG segment's marker or a PNG chunk's name, and its contents

JPEG, PNG = b"\xff\xd8", b"\x89PNG\r\n\x1a\n"
APP0, APP1, APP2, APP11, APP13, APP14, COMMENT = (bytes([0xFF, n]) for n in b"\xe0\xe1\xe2\xeb\xed\xee\xfe")
_EXIF, _XMP, _ICC = b"Exif\0\0", b"http://ns.adobe.com/xap/1.0/\0", b"ICC_PROFILE\0"
_MAX_SEGMENT_BYTES = 65533
_MAX_INFLATED_BYTES = 64 << 20
_PNG_XMP, _PNG_RAW_EXIF = b"XML:com.adobe.xmp\0", (b"Raw profile type exif\0", b"Raw profile type APP1\0")
PNG_COLOUR = (b"cICP", b"sRGB", b"gAMA", b"cHRM")
_PNG_ANCILLARY = (b"tEXt", b"zTXt", b"iTXt", b"tIME", b"pHYs", b"caBX")
_TIFF_XMP, _TIFF_ICC = 700, 34675
# The fields that say how a file stores its pixels: samples, strips, tiles, palettes, tables and layers.
_TIFF_STORAGE = {
    254, 255, 258, 259, 262, 266, 273, 277, 278, 279, 280, 281, 284, 288, 289, 292, 293, 317, 320, 322, 323,
    324, 325, 330, 338, 339, 340, 341, 347, *range(512, 522), 530, 37724,
}  # fmt: skip
_TIFF_YCBCR = (529, 531, 532)


@dataclass
class ImageMetadata:
    """An image file's metadata, in a form that can be written into a JPEG, PNG or TIFF file."""

    codec: str  # of the file that it came from: "mjpeg", "png" or "tiff"
    exif: TiffTags | None = None
    xmp: bytes = b""
    icc: bytes = b""
    blocks: list[MetadataBlock] = field(default_factory=list)  # the rest, which only that format can hold
    left_out: list[str] = field(default_factory=list)  # names, for a warning


def read_metadata(image: bytes) -> ImageMetadata:
    """All of an image file's metadata that can be read. Its first bytes tell its format, not its name."""
    codec = "mjpeg" if image.startswith(JPEG) else "png" if image.startswith(PNG) else "tiff"
    metadata = ImageMetadata(codec)
    {"mjpeg": _read_jpeg, "png": _read_png, "tiff": _read_tiff}[codec](image, metadata)
    if metadata.exif:
        for tag in _TIFF_STORAGE:
            metadata.exif.directory.pop(tag, None)
    return metadata


def embed_metadata(image: bytes, codec: str, metadata: ImageMetadata) -> bytes:
    """An encoder's image with the metadata in it. What does not fit is added to `metadata.left_out`."""
    if codec != metadata.codec:
        if any(name not in (APP0, b"pHYs", b"tIME", *PNG_COLOUR) for name, _ in metadata.blocks):
            metadata.left_out.append("comments and other data that only the source's kind of file can hold")
        metadata.blocks = []
    return {"mjpeg": _write_jpeg, "png": _write_png, "tiff": _write_tiff}[codec](image, metadata)


def _read_exif(data: bytes, metadata: ImageMetadata) -> None:
    try:
        metadata.exif = read_tiff(data.removeprefix(_EXIF))
    except ValueError:
        metadata.left_out.append("EXIF that cannot be read")


def _jpeg_segments(image: bytes) -> Iterator[tuple[bytes, bytes, int]]:
    """The marker, contents and end of each segment before the pixels."""
    at = len(JPEG)
    while (at := image.find(b"\xff", at)) >= 0 and (marker := image[at : at + 2]) != b"\xff\xda":
        if marker[1:] in (b"\xff", b"\0", b""):  # padding
            at += 1
            continue
        start = at + 4
        at += 2 + max(int.from_bytes(image[at + 2 : at + 4]), 2)
        yield marker, image[start:at], at


def _read_jpeg(image: bytes, metadata: ImageMetadata) -> None:
    icc_pieces = []
    for marker, data, _ in _jpeg_segments(image):
        if marker == APP1 and data.startswith(_EXIF) and not metadata.exif:
            _read_exif(data, metadata)
        elif marker == APP1 and data.startswith(_XMP):
            metadata.xmp = data.removeprefix(_XMP)
        elif marker == APP2 and data.startswith(_ICC):
            icc_pieces.append(data.removeprefix(_ICC))  # its number, the count, and a piece
        elif marker == APP14 or data.startswith(b"CS=ITU601"):
            continue  # these say how the old pixels were coded
        elif APP0 <= marker <= COMMENT:
            metadata.blocks.append((marker, data))
    metadata.icc = b"".join(piece[2:] for piece in sorted(icc_pieces))


def _write_jpeg(image: bytes, metadata: ImageMetadata) -> bytes:
    encoder_segments = [each for each in _jpeg_segments(image) if each[0] >= APP0]  # it puts these first
    header = [block for block in metadata.blocks if block[0] == APP0]
    # The encoder's own header holds only the pixel aspect.
    blocks = header or [
        (APP0, data) for marker, data, _ in encoder_segments if marker == APP0 and data[8:10] != data[10:12]
    ]
    exif = metadata.exif and write_tiff(metadata.exif.directory, metadata.exif.byte_order)
    for name, prefix, data in (("EXIF", _EXIF, exif), ("XMP", _XMP, metadata.xmp)):
        if data and len(prefix + data) > _MAX_SEGMENT_BYTES:
            metadata.left_out.append(f"{name} of over 64 KB, which JPEG cannot hold")
        elif data:
            blocks = [*blocks, (APP1, prefix + data)]
    room = _MAX_SEGMENT_BYTES - len(_ICC) - 2
    starts = range(0, len(metadata.icc), room)
    if len(starts) > 255:
        metadata.left_out.append("an ICC profile of over 16 MB, which JPEG cannot hold")
    else:
        blocks += [
            (APP2, _ICC + bytes([number, len(starts)]) + metadata.icc[start : start + room])
            for number, start in enumerate(starts, 1)
        ]
    blocks += [block for block in metadata.blocks if block[0] != APP0]
    segments = (marker + struct.pack(">H", len(data) + 2) + data for marker, data in blocks)
    rest = encoder_segments[-1][2] if encoder_segments else len(JPEG)
    return b"".join([JPEG, *segments, image[rest:]])


def _png_chunks(image: bytes) -> Iterator[MetadataBlock]:
    at = len(PNG)
    while (end := at + 12 + int.from_bytes(image[at : at + 4])) <= len(image):
        yield image[at + 4 : at + 8], image[at + 8 : end - 4]
        at = end


def _read_png(image: bytes, metadata: ImageMetadata) -> None:
    for name, data in _png_chunks(image):
        try:
            if name == b"eXIf":
                _read_exif(data, metadata)
            elif name == b"iCCP":
                metadata.icc = _png_chunk_text(name, data)
            elif name in _PNG_ANCILLARY and data.startswith(_PNG_XMP):
                metadata.xmp = _png_chunk_text(name, data)
            elif name in _PNG_ANCILLARY and data.startswith(
                _PNG_RAW_EXIF
            ):  # a name, a length, and hex digits
                _read_exif(
                    bytes.fromhex(_png_chunk_text(name, data).split(maxsplit=2)[-1].decode()), metadata
                )
            elif name in _PNG_ANCILLARY + PNG_COLOUR:
                metadata.blocks.append((name, data))
        except (ValueError, IndexError, zlib.error):
            metadata.left_out.append(f"a damaged {name.decode()} chunk")


def _png_chunk_text(name: bytes, chunk: bytes) -> bytes:
    """What follows a chunk's keyword, inflated if it is compressed."""
    rest = chunk.partition(b"\0")[2]
    if name == b"tEXt":
        return rest
    if name == b"iTXt":  # a compression flag and method, a language, and a translated keyword
        text = rest[2:].split(b"\0", 2)[2]
        if not rest[0]:
            return text
    else:  # only a compression method
        text = rest[1:]
    inflater = zlib.decompressobj()
    text = inflater.decompress(text, _MAX_INFLATED_BYTES)
    if not inflater.eof:
        raise ValueError("cut short, or too large")
    return text


def _write_png(image: bytes, metadata: ImageMetadata) -> bytes:
    added = list(metadata.blocks)
    if metadata.icc:
        added.append((b"iCCP", b"ICC profile\0\0" + zlib.compress(metadata.icc)))
    if metadata.exif:
        added.append((b"eXIf", write_tiff(metadata.exif.directory, metadata.exif.byte_order)))
    if metadata.xmp:
        added.append((b"iTXt", _PNG_XMP + bytes(4) + metadata.xmp))
    displaced = {name for name, _ in added}
    if displaced & {b"iCCP", *PNG_COLOUR}:  # a viewer would let the encoder's guess outrank the source's
        displaced |= {*PNG_COLOUR}
    header, *rest = (chunk for chunk in _png_chunks(image) if chunk[0] not in displaced)
    return PNG + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in (header, *added, *rest)
    )


def _read_tiff(image: bytes, metadata: ImageMetadata) -> None:
    with suppress(ValueError):  # FFmpeg decodes some other kinds of image under these names
        directory, byte_order, _ = read_tiff(image)
        metadata.xmp, metadata.icc = (
            found.data if isinstance(found := directory.pop(tag, None), TiffField) else b""
            for tag in (_TIFF_XMP, _TIFF_ICC)
        )
        metadata.exif = TiffTags(directory, byte_order)


def _write_tiff(image: bytes, metadata: ImageMetadata) -> bytes:
    encoded = read_tiff(image)
    starts, lengths = encoded.directory[STRIP_OFFSETS], encoded.directory[STRIP_BYTE_COUNTS]
    assert isinstance(starts, TiffField)
    assert isinstance(lengths, TiffField)
    strips = [image[at : at + length] for at, length in zip(starts.numbers, lengths.numbers, strict=True)]
    source_fields = metadata.exif.directory if metadata.exif else {}
    directory = encoded.directory | {
        tag: value for tag, value in source_fields.items() if tag not in _TIFF_YCBCR
    }
    for tag, field_type, data in ((_TIFF_XMP, BYTE, metadata.xmp), (_TIFF_ICC, UNDEFINED, metadata.icc)):
        if data:
            directory[tag] = TiffField(field_type, data)
    return write_tiff(directory, encoded.byte_order, strips)
