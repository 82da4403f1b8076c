"""Handing packets to a muxer, which gives up on the whole file if one stream's clock fails to advance."""

from collections.abc import Iterable
from fractions import Fraction
from math import ceil
from typing import Any

import av
from av.container import OutputContainer
from av.stream import Stream

from ..timestamps import fraction
from .containers import BOXED

# The most ticks between two packets of a stream. AVI writes an empty frame for each, up to FFmpeg's limit.
_LONGEST_GAP = {"avi": 60_000, "gif": 2**16 - 1, **dict.fromkeys(BOXED, 2**31 - 1)}


class UnfitError(Exception):
    """Something of the source's does not fit into the output. The message says what."""


class Muxer:
    def __init__(self, output: OutputContainer) -> None:
        self.output = output
        self._strict = output.format.name not in ("matroska", "webm")
        self._latest: dict[int, int] = {}
        self._ends: dict[int, int] = {}  # in each stream's own ticks

    def write(self, packets: Iterable["av.Packet[Any]"], stream: Stream) -> None:
        """A packet that damage, or the file's coarser clock, would put out of order is delayed."""
        self.output.start_encoding()  # which settles the stream's time base
        least_step = self._strict and stream.type in ("video", "audio")
        for packet in packets:
            packet.stream = stream
            stamp = packet.pts if packet.dts is None else packet.dts
            if stamp is not None and packet.time_base and stream.time_base:
                scale = fraction(packet.time_base) / fraction(stream.time_base)
                decoded = round(stamp * scale)
                if stream.index in self._latest:
                    decoded = max(decoded, self._latest[stream.index] + least_step)
                    self._check_gap(stream, self._latest[stream.index], decoded)
                packet.dts = self._latest[stream.index] = decoded
                packet.pts = decoded if packet.pts is None else max(round(packet.pts * scale), decoded)
                packet.duration = round((packet.duration or 0) * scale)
                packet.time_base = stream.time_base
                self._ends[stream.index] = packet.pts + packet.duration
            self.output.mux(packet)

    def pad(self, stream: av.AudioStream, seconds: Fraction) -> None:
        """Add silence to a stream of 16-bit PCM until it lasts so long."""
        rate, channels = stream.codec_context.rate, stream.codec_context.channels
        step, start = rate // 50, round(self._ends.get(stream.index, 0) * fraction(stream.time_base) * rate)
        for pts in range(start, ceil(seconds * rate), step):
            packet = av.Packet(bytes(2 * channels * step))
            packet.pts, packet.duration, packet.time_base = pts, step, Fraction(1, rate)
            self.write([packet], stream)

    def _check_gap(self, stream: Stream, before: int, after: int) -> None:
        kind = self.output.format.name
        if after - before > _LONGEST_GAP.get(kind, after - before) and (
            kind != "avi" or stream.type == "video"
        ):
            start, end = (float(each * fraction(stream.time_base)) for each in (before, after))
            raise UnfitError(
                f"the source's timestamps jump from {start:.1f} s to {end:.1f} s, "
                f"a longer gap than {kind} can hold; use .mkv"
            )
