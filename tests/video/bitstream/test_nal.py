"""Parsing the NAL units of H.264 and HEVC."""

from stabilizer.video.bitstream.messages import BitstreamMessage
from stabilizer.video.bitstream.nal import hvcc_messages


def test_messages_in_hevcs_header_are_read():
    sei = b"\x4e\x01\x94\x08" + bytes(range(1, 9)) + b"\x80"
    hvcc = b"\1" + bytes(21) + bytes([1, 39, 0, 1, 0, len(sei)]) + sei
    assert [*hvcc_messages(hvcc)] == [BitstreamMessage(148, bytes(range(1, 9)))]
