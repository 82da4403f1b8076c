"""The tree of boxes that an MP4 or QuickTime file is made of (ISO/IEC 14496-12)."""

import io
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

# Only these are parsed on reading. Any other box stays bytes, so that it is written back exactly.
_CONTAINER_BOXES = ("moov", "trak", "tref", "edts", "mdia", "minf", "stbl", "mvex", "moof", "traf")
PARSE_ERRORS = (ValueError, LookupError, ArithmeticError, struct.error)  # what parsing damaged boxes raises


class BoxExtent(NamedTuple):
    """Where a box lies in a file."""

    type: str
    start: int
    body: int  # the offset that follows its header
    end: int


@dataclass
class Box:
    """One box of the file, in memory. Its body is `data`, its children, then any bytes that are no box."""

    type: str
    data: bytes = b""
    children: list["Box"] = field(default_factory=list)
    tail: bytes = b""

    @classmethod
    def read(cls, file: BinaryIO, extent: BoxExtent) -> "Box":
        file.seek(extent.body)
        box = cls(extent.type, file.read(extent.end - extent.body))
        return box.unpack() if box.type in _CONTAINER_BOXES else box

    def unpack(self, skip: int = 0) -> "Box":
        """Parse the children that follow the first `skip` bytes, unless that is done. Returns the box."""
        if len(self.data) > skip:
            body = io.BytesIO(self.data)
            found = [*scan_boxes(body, skip, len(self.data))]
            self.children = [Box.read(body, each) for each in found]
            self.tail = self.data[found[-1].end if found else skip :]
            self.data = self.data[:skip]
        return self

    def all(self, box_type: str) -> list["Box"]:
        """The children of this type."""
        return [child for child in self.children if child.type == box_type]

    def find(self, path: str) -> "Box | None":
        """The first box at a path such as "mdia/minf/stbl"."""
        box_type, _, rest = path.partition("/")
        child = next(iter(self.all(box_type)), None)
        return child.find(rest) if child and rest else child

    def __getitem__(self, path: str) -> "Box":
        """Like `find`, but raises KeyError if there is no such box."""
        if found := self.find(path):
            return found
        raise KeyError(path)

    def remove(self, *types: str) -> None:
        self.children = [child for child in self.children if child.type not in types]

    def replace(self, types: Iterable[str], boxes: Iterable["Box"], default: int | None = None) -> None:
        """Put `boxes` where the children of these types are. With none, at index `default` or the end."""
        types = tuple(types)
        indices = (index for index, child in enumerate(self.children) if child.type in types)
        index = next(indices, len(self.children) if default is None else default)
        self.remove(*types)
        self.children[index:index] = boxes

    def __bytes__(self) -> bytes:
        body = b"".join([self.data, *map(bytes, self.children), self.tail])
        return box_header(self.type, len(body)) + body


def box_header(box_type: str, size: int) -> bytes:
    """The header of a box whose body has `size` bytes."""
    name = box_type.encode("latin-1")
    if size + 8 < 2**32:
        return struct.pack(">I4s", size + 8, name)
    return struct.pack(">I4sQ", 1, name, size + 16)


def scan_boxes(file: BinaryIO, start: int, end: int) -> Iterator[BoxExtent]:
    """The boxes between two offsets, up to the first bytes that are not a whole box."""
    while start + 8 <= end:
        file.seek(start)
        size, name = struct.unpack(">I4s", file.read(8))
        body = start + 8
        if size == 1:  # a 64-bit size follows
            size = int.from_bytes(file.read(8))
            body += 8
        if name == b"mdat":  # an interrupted recording may state no size, or more than there is
            size = min(size or end, end - start)
        if not body <= start + size <= end:
            return
        yield BoxExtent(name.decode("latin-1"), start, body, start + size)
        start += size
