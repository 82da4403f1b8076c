"""The tree of boxes that an MP4 or QuickTime file is made of (ISO/IEC 14496-12)."""

import io
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

# Only these are parsed on reading. Any other box stays bytes, so that it is written back exactly.
_CONTAINERS = ("moov", "trak", "tref", "edts", "mdia", "minf", "stbl", "mvex", "moof", "traf")
UNREADABLE = (ValueError, LookupError, ArithmeticError, struct.error)  # what parsing damaged boxes raises


class Extent(NamedTuple):
    """Where a box lies in a file."""

    kind: str
    start: int
    body: int  # the offset that follows its header
    end: int


@dataclass
class Box:
    """A box. Its body is `data`, then its children, then any bytes that are not a whole box."""

    kind: str
    data: bytes = b""
    children: list["Box"] = field(default_factory=list)
    tail: bytes = b""

    @classmethod
    def read(cls, file: BinaryIO, extent: Extent) -> "Box":
        file.seek(extent.body)
        box = cls(extent.kind, file.read(extent.end - extent.body))
        return box.unpack() if box.kind in _CONTAINERS else box

    def unpack(self, skip: int = 0) -> "Box":
        """Parse the children that follow the first `skip` bytes, unless that is done. Returns the box."""
        if len(self.data) > skip:
            body = io.BytesIO(self.data)
            found = [*extents(body, skip, len(self.data))]
            self.children = [Box.read(body, each) for each in found]
            self.data, self.tail = self.data[:skip], self.data[found[-1].end if found else skip :]
        return self

    def all(self, kind: str) -> list["Box"]:
        return [child for child in self.children if child.kind == kind]

    def find(self, path: str) -> "Box | None":
        """The first box at a path such as "mdia/minf/stbl"."""
        kind, _, rest = path.partition("/")
        child = next(iter(self.all(kind)), None)
        return child.find(rest) if child and rest else child

    def __getitem__(self, path: str) -> "Box":
        if found := self.find(path):
            return found
        raise KeyError(path)

    def remove(self, *kinds: str) -> None:
        self.children = [child for child in self.children if child.kind not in kinds]

    def replace(self, kinds: Iterable[str], boxes: Iterable["Box"], default: int | None = None) -> None:
        """Put `boxes` where the children of these kinds are. With none, at index `default` or the end."""
        kinds = tuple(kinds)
        places = (at for at, child in enumerate(self.children) if child.kind in kinds)
        at = next(places, len(self.children) if default is None else default)
        self.remove(*kinds)
        self.children[at:at] = boxes

    def __bytes__(self) -> bytes:
        body = b"".join([self.data, *map(bytes, self.children), self.tail])
        return header(self.kind, len(body)) + body


def header(kind: str, size: int) -> bytes:
    """The header of a box whose body has `size` bytes."""
    name = kind.encode("latin-1")
    if size + 8 < 2**32:
        return struct.pack(">I4s", size + 8, name)
    return struct.pack(">I4sQ", 1, name, size + 16)


def extents(file: BinaryIO, start: int, end: int) -> Iterator[Extent]:
    """The boxes between two offsets, up to the first bytes that are not a whole box."""
    while start + 8 <= end:
        file.seek(start)
        size, name = struct.unpack(">I4s", file.read(8))
        body = start + 8
        if size == 1:
            size, body = int.from_bytes(file.read(8)), body + 8
        if name == b"mdat":  # an interrupted recording may state no size, or more than there is
            size = min(size or end, end - start)
        if not body <= start + size <= end:
            return
        yield Extent(name.decode("latin-1"), start, body, start + size)
        start += size
