"""Messages in DV: the packs of its subcode and VAUX blocks, with the tape's date and timecode (IEC 61834)."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from .messages import DV_PACKS, BitstreamMessage

_BLOCK_SIZE = 80  # bytes of a DIF block
_SEQUENCE_SIZE = 150 * _BLOCK_SIZE
_PACK_SIZE = 5  # the first byte is the pack's type
# Where each pack begins in a DIF sequence: six in each subcode block, and 15 in each VAUX block.
_PACK_STARTS = [
    *(block * _BLOCK_SIZE + 6 + 8 * pack for block in (1, 2) for pack in range(6)),
    *(block * _BLOCK_SIZE + 3 + _PACK_SIZE * pack for block in (3, 4, 5) for pack in range(15)),
]
_PACK_OFFSETS = np.add.outer(_PACK_STARTS, np.arange(_PACK_SIZE))  # (packs, bytes)
_VIDEO_SOURCE, _VIDEO_CONTROL, _RECORDING_DATE, _NO_INFO = 0x60, 0x61, 0x62, 0xFF  # types of pack


class DvSyntax:
    """The bitstream syntax of DV. All the packs of a frame make one message, if they include a date."""

    def parse(self, packet: bytes, extradata: bytes) -> Iterator[BitstreamMessage]:
        packs = _dif_sequences(packet)[:, _PACK_OFFSETS]
        if (packs[..., 0] == _RECORDING_DATE).any():
            yield BitstreamMessage(DV_PACKS, packs.tobytes())

    def supports(self, message: BitstreamMessage, same_codec: bool) -> bool:
        return message.type == DV_PACKS

    def insert(self, packet: bytes, messages: Sequence[BitstreamMessage]) -> bytes:
        """Overwrite the encoder's packs, except those of format, aspect and fields, which may differ."""
        sequences = _dif_sequences(packet).copy()
        encoder_packs = sequences[:, _PACK_OFFSETS]
        for message in messages:
            if len(message.payload) == encoder_packs.size:  # or it is of another system, as PAL is to NTSC
                source_packs = np.frombuffer(message.payload, np.uint8).reshape(encoder_packs.shape)
                copied = ~np.isin(source_packs[..., :1], (_VIDEO_SOURCE, _VIDEO_CONTROL, _NO_INFO))
                sequences[:, _PACK_OFFSETS] = np.where(copied, source_packs, encoder_packs)
        return sequences.tobytes()


def _dif_sequences(frame: bytes) -> NDArray[np.uint8]:
    """A frame's whole DIF sequences as an array (sequences, bytes), without a copy."""
    count = len(frame) // _SEQUENCE_SIZE
    return np.frombuffer(frame, np.uint8, count * _SEQUENCE_SIZE).reshape(-1, _SEQUENCE_SIZE)
