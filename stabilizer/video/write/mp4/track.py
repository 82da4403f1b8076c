"""One track of a movie: what it holds, and when it plays."""

import struct
from typing import NamedTuple

from ...boxes import Box
from .headers import HeaderFields, update_header
from .samples import read_rows

EMPTY_EDIT = -1  # the media time of an edit during which the track shows nothing
VIDEO, AUDIO = "vide", "soun"  # handler types


class Edit(NamedTuple):
    """An entry of an edit list."""

    duration: int  # in the movie's timescale
    media_time: int  # where in the media it starts, in the track's timescale


class MovieTrack:
    """A track of an MP4 or QuickTime file, as a view of its `trak` box. Changes go into that box.

    Making one raises one of `PARSE_ERRORS` if its headers cannot be read.
    """

    def __init__(self, box: Box) -> None:
        self.box = box
        self.id = HeaderFields.of(box["tkhd"]).id_or_timescale
        self.handler = box["mdia/hdlr"].data[8:12].decode("latin-1")  # its type of media, such as VIDEO
        self.format = self.sample_entries[0].type  # its codec, such as "avc1" or "gpmd"
        if not self.timescale or any(each.media_time < EMPTY_EDIT for each in self.edits):
            raise ValueError("its clock is damaged")

    @property
    def stbl(self) -> Box:
        """Its sample table."""
        return self.box["mdia/minf/stbl"]

    @property
    def sample_entries(self) -> list[Box]:
        """The boxes that describe its samples' coding. Changes to the list go into `stsd`."""
        return self.stbl["stsd"].unpack(8).children

    @property
    def timescale(self) -> int:
        """Ticks a second of its media."""
        return HeaderFields.of(self.box["mdia/mdhd"]).id_or_timescale

    @property
    def duration(self) -> int:
        """How long it plays, in the movie's timescale."""
        return HeaderFields.of(self.box["tkhd"]).duration

    @property
    def is_pcm(self) -> bool:
        """Whether it is audio whose table lists single samples, rather than packets of them."""
        return self.handler == AUDIO and bool((read_rows(self.stbl["stts"], 2)[:1, 1] == 1).any())

    @property
    def constant_size(self) -> int:
        """The size of every sample, or 0 if each has its own."""
        return int.from_bytes(sizes.data[4:8]) if (sizes := self.stbl.find("stsz")) else 0

    @property
    def edits(self) -> list[Edit]:
        """Its edit list. Setting it sets the track's duration too."""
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
        update_header(self.box["tkhd"], duration=sum(each.duration for each in edits))

    def keep_references(self, ids: set[int]) -> None:
        """Remove its references to every track but these."""
        if not (tref := self.box.find("tref")):
            return
        for each in tref.children:
            referenced = (each.data[at : at + 4] for at in range(0, len(each.data), 4))
            each.data = b"".join(track_id for track_id in referenced if int.from_bytes(track_id) in ids)
        tref.children = [each for each in tref.children if each.data]
        if not tref.children:
            self.box.remove("tref")
