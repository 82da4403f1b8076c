"""One track of a movie: what it holds, and when it plays."""

import struct
from typing import NamedTuple

from .boxes import Box
from .headers import Header, change_header
from .samples import rows

EMPTY = -1  # the media time of an edit during which the track shows nothing


class Edit(NamedTuple):
    """An entry of an edit list."""

    duration: int  # in the movie's timescale
    media_time: int  # in the track's


class Track:
    """A view of a `trak` box. Making one checks that its headers can be read."""

    def __init__(self, box: Box) -> None:
        self.box = box
        self.id = Header.of(box["tkhd"]).number
        self.handler = box["mdia/hdlr"].data[8:12].decode("latin-1")
        self.format = self.descriptions[0].kind
        if not self.timescale or any(each.media_time < EMPTY for each in self.edits):
            raise ValueError("its clock is damaged")

    @property
    def table(self) -> Box:
        return self.box["mdia/minf/stbl"]

    @property
    def descriptions(self) -> list[Box]:
        return self.table["stsd"].unpack(8).children

    @property
    def timescale(self) -> int:
        return Header.of(self.box["mdia/mdhd"]).number

    @property
    def duration(self) -> int:
        """In the movie's timescale."""
        return Header.of(self.box["tkhd"]).duration

    @property
    def is_pcm(self) -> bool:
        """Whether it is sound whose table lists single samples, rather than packets of them."""
        return self.handler == "soun" and bool((rows(self.table["stts"], 2)[:1, 1] == 1).any())

    @property
    def constant_size(self) -> int:
        """The size of every sample, or 0 if each has its own."""
        return int.from_bytes(sizes.data[4:8]) if (sizes := self.table.find("stsz")) else 0

    @property
    def edits(self) -> list[Edit]:
        box = self.box.find("edts/elst")
        if not box:
            return []
        layout = struct.Struct(">Qq4x" if box.data[0] else ">Ii4x")
        entries = box.data[8 : 8 + layout.size * int.from_bytes(box.data[4:8])]
        return [Edit(*each) for each in layout.iter_unpack(entries)]

    @edits.setter
    def edits(self, edits: list[Edit]) -> None:
        wide = any(max(each) >= 2**31 for each in edits)
        entries = b"".join(struct.pack(">QqI" if wide else ">IiI", *each, 1 << 16) for each in edits)
        elst = Box("elst", struct.pack(">B3xI", wide, len(edits)) + entries)
        self.box.replace(["edts"], [Box("edts", children=[elst])], default=1)
        change_header(self.box["tkhd"], duration=sum(each.duration for each in edits))

    def keep_references(self, ids: set[int]) -> None:
        """Remove its references to every track but these."""
        if not (tref := self.box.find("tref")):
            return
        for each in tref.children:
            named = (each.data[at : at + 4] for at in range(0, len(each.data), 4))
            each.data = b"".join(name for name in named if int.from_bytes(name) in ids)
        tref.children = [each for each in tref.children if each.data]
        if not tref.children:
            self.box.remove("tref")
