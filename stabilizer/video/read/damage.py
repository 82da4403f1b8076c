"""Telling that a file is damaged or cut short, which demuxers seldom say."""

from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from ..clip import DAMAGE

HOLE = 256  # bytes between packets, which is more than any headers take


class Damage:
    """Watches one reading of a file, from its start or from a seek."""

    def __init__(
        self, container: InputContainer, video: av.VideoStream, interval: float, holes: bool
    ) -> None:
        """`holes` is whether a gap in both bytes and time counts, as some demuxers leave."""
        self._container, self._video, self._interval, self._holes = container, video, interval, holes
        self._origin = (container.start_time or 0) / av.time_base
        self._ticks = {stream.index: float(stream.time_base or 0) for stream in container.streams}
        self._reached = self._shown = 0.0  # seconds of any stream, and of the video
        self._read_to = self._block = self._decoded_to = 0
        self._after_hole = False
        self._first_fault: float | None = None

    def see(self, packet: "av.Packet[Any]") -> None:
        is_video = packet.stream_index == self._video.index
        if packet.pos is not None and packet.size:
            self._after_hole |= self._holes and 0 < self._read_to < packet.pos - HOLE
            self._read_to = (self._read_to if packet.pos == self._block else packet.pos) + packet.size
            self._block = packet.pos
        if is_video and packet.dts is not None:
            late = (packet.dts - self._decoded_to) * self._ticks[packet.stream_index] > self._interval / 2
            if self._after_hole and late:  # reordered frames can hide the gap from the check below
                self.note_fault()
            self._decoded_to = packet.dts + (packet.duration or 1)
        if packet.pts is not None:
            tick = self._ticks[packet.stream_index]
            start = packet.pts * tick - self._origin
            end = start + (packet.duration or 0) * tick
            if is_video:
                if self._after_hole and start > self._shown + self._interval / 2:
                    self.note_fault()
                self._shown, self._after_hole = max(self._shown, end), False
            self._reached = max(self._reached, end)
        if is_video and packet.is_corrupt:
            self.note_fault()

    def note_fault(self) -> None:
        self._first_fault = self._shown if self._first_fault is None else self._first_fault

    def forgive(self) -> None:
        self._first_fault = None

    def warning(self, *, at_end: bool) -> str | None:
        whole = (self._container.duration or 0) / av.time_base
        if at_end and self._is_cut(whole):
            rest = f"the rest of its {whole:.1f} s" if whole > self._shown + 0.1 else "whatever followed"
            return f"{DAMAGE}: it ends at {self._shown:.1f} s, and {rest} is missing"
        if at_end and self._after_hole:
            self.note_fault()
        if self._first_fault is not None:
            return f"{DAMAGE}: frames near {self._first_fault:.1f} s are missing or broken"
        # AVI's demuxer closes up the gap, so there is no telling where it was.
        spare = (
            round(self._interval / (self._ticks[self._video.index] or 1)) - 1
        )  # empty frames after the last
        if at_end and self._container.format.name == "avi" and self._decoded_to + spare < self._video.frames:
            return f"{DAMAGE}: frames are missing, or there are fewer than its header says"
        return None

    def _is_cut(self, whole: float) -> bool:
        """A file that ends early raises no error, but its header still tells of the rest."""
        kind, size = self._container.format.name, self._container.size or 0
        if kind.startswith(("matroska", "mxf")):
            early = self._origin + self._reached < whole - max(1.5 * self._interval, 0.1)
            # Reordered frames can be lost from the end though the latest is there.
            return early or (kind != "mxf" and _segment_end(self._container) > size)
        if kind == "mpegts":
            return all(size % packet for packet in (188, 192, 204))
        if kind == "yuv4mpegpipe":
            return self._read_to < size
        return any(entry.pos + entry.size > size for entry in self._video.index_entries[-4:])


def _segment_end(container: InputContainer) -> int:
    """Where a Matroska file says that it ends, or 0 if it was streamed and does not say."""
    with Path(container.name.removeprefix("file:")).open("rb") as file:
        before, mark, after = file.read(256).partition(b"\x18\x53\x80\x67")
    length = 9 - after[0].bit_length() if after else 1  # the leading zeros count the bytes of a size
    unknown = (1 << 7 * length) - 1
    size = int.from_bytes(after[:length]) & unknown
    return 0 if size == unknown else len(before + mark) + length + size
