"""The frames whose bytes span two files, since a camcorder cuts its transport stream wherever a file is full.

A stream's transport packets belong to one PES packet until one is marked as a start (ISO/IEC 13818-1).
"""

from pathlib import Path

from ..demuxing import open_bytes

PACKET_SIZE, SYNC = 188, 0x47
PREFIXES = 0, 4  # bytes before each packet: none, or AVCHD's arrival time
SEARCHED = 8 << 20  # bytes; more than any frame has
PROOF = 16  # packets in a row that must begin with the sync byte
NULL_PID = 0x1FFF


def spanning_bytes(following: Path) -> bytes:
    """What the file `following` has of the packets that the one before left unfinished, to be read after it.

    It is empty unless that is a transport stream which was cut inside a packet.
    """
    with open_bytes(following) as file:
        data = file.read((PROOF + 1) * (PACKET_SIZE + max(PREFIXES)))
        for prefix in PREFIXES:
            size = prefix + PACKET_SIZE
            for first in range(size):
                if data[first + prefix :: size][:PROOF] == bytes([SYNC] * PROOF):
                    data += file.read(SEARCHED)
                    packets = [data[at : at + size] for at in range(first, len(data) - size + 1, size)]
                    return data[:first] + b"".join(_before_any_start(packets, prefix))
    return b""


def _before_any_start(packets: list[bytes], prefix: int) -> list[bytes]:
    """The packets with a payload that come before the first start in their own stream."""
    started, found = {NULL_PID}, []
    for packet in packets:
        _, high, low, flags = packet[prefix : prefix + 4]
        pid = (high & 0x1F) << 8 | low
        if high & 0x40:
            started.add(pid)
        elif pid not in started and flags & 0x10:
            found.append(packet)
    return found
