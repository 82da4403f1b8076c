"""Messages in DV: the packs of its subcode and VAUX blocks, with the tape's date and timecode (IEC 61834)."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..read.source import open_bytes, open_source
from .messages import DV_PACKS, Message

_BLOCK, _SEQUENCE = 80, 150 * 80  # bytes
# Where each pack of five bytes begins in a sequence: six in each subcode block, and 15 in each VAUX block.
_STARTS = [
    *(block * _BLOCK + 6 + 8 * pack for block in (1, 2) for pack in range(6)),
    *(block * _BLOCK + 3 + 5 * pack for block in (3, 4, 5) for pack in range(15)),
]
_PACKS = np.add.outer(_STARTS, np.arange(5))
_OF_THE_PICTURE = (0x60, 0x61)  # its format, aspect and fields
_DATE, _NOTHING = 0x62, 0xFF


class DvSyntax:
    def read(self, packet: bytes, extradata: bytes) -> Iterator[Message]:
        packs = _sequences(packet)[:, _PACKS]
        if (packs[..., 0] == _DATE).any():
            yield Message(DV_PACKS, packs.tobytes())

    def holds(self, message: Message, same_codec: bool) -> bool:
        return message.type == DV_PACKS

    def write(self, packet: bytes, added: Sequence[Message]) -> bytes:
        """The encoder's description of the picture stays, as that may have changed."""
        frame = _sequences(packet).copy()
        own = frame[:, _PACKS]
        for message in added:
            if len(message.payload) == own.size:  # or it is of another system
                packs = np.frombuffer(message.payload, np.uint8).reshape(own.shape)
                taken = ~np.isin(packs[..., :1], (*_OF_THE_PICTURE, _NOTHING))
                frame[:, _PACKS] = np.where(taken, packs, own)
        return frame.tobytes()


def restore_packs(source: Path, written: Path, first: int) -> None:
    """For a raw DV file that begins at the source's frame `first`. Its muxer puts its own date in each."""
    with open_source(written) as container:
        size, syntax = next(container.demux(video=0)).size, DvSyntax()
    with open_bytes(source) as old, written.open("r+b") as new:
        old.seek(first * size)
        while len(frame := new.read(size)) == size:
            new.seek(-size, io.SEEK_CUR)
            new.write(syntax.write(frame, [*syntax.read(old.read(size), b"")]))


def _sequences(frame: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(frame, np.uint8, len(frame) // _SEQUENCE * _SEQUENCE).reshape(-1, _SEQUENCE)
