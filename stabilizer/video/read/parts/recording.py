"""A recording that was split into several files, as one clip."""

from collections.abc import Generator, Iterator
from math import inf
from pathlib import Path

from ....core.frame import Frame
from ....core.sources import Source
from ...clip import TimedFrame
from ...timestamps import move_packet
from ..reader import VideoReader
from .layout import Part, lay_out
from .leading import leading_packets


class SplitRecording(VideoReader):
    """The frames of several files in turn, on the clock of the first.

    Its headers, and so its `path`, `container` and `stream`, are those of the first part. Opening it raises
    SourceError for a part that does not belong with that one.
    """

    def __init__(
        self,
        paths: tuple[Path, ...],
        use_hardware: str = "off",
        *,
        beside_encoder: bool = False,
        with_messages: bool = False,
        stream_index: int | None = None,
    ) -> None:
        self.parts = lay_out(paths)
        self.part_warnings: dict[Path, dict[str, str]] = {}  # as each would give them by itself
        self._use_hardware, self._beside_encoder = use_hardware, beside_encoder
        self._reading: Generator[tuple[int, int, Frame], None, None] | None = None
        self._sampler: VideoReader | None = None  # of the part that the latest sync frame was in
        super().__init__(
            paths[0],
            use_hardware,
            beside_encoder=beside_encoder,
            with_messages=with_messages,
            stream_index=stream_index,
        )
        self.stated_duration = self.duration()
        self.stop_decoding()  # each part is read by a reader of its own

    @property
    def source(self) -> Source:
        return tuple(self.files)

    @property
    def files(self) -> list[Path]:
        return [each.path for each in self.parts]

    def close(self) -> None:
        self._stop_reading()
        super().close()

    def stop_decoding(self) -> None:
        self._stop_reading()
        super().stop_decoding()

    def duration(self) -> float:
        return float(self.parts[-1].end)

    def other_track(self, stream_index: int) -> VideoReader:
        return SplitRecording(tuple(self.files), beside_encoder=True, stream_index=stream_index)

    def sync_frame(self, time: float) -> TimedFrame | None:
        part = next((each for each in self.parts if time < each.end), self.parts[-1])
        if not self._sampler or self._sampler.path != part.path:
            self._stop_reading()
            self._sampler = VideoReader(part.path, stream_index=self._stream_index, tail=part.tail)
        if timed := self._sampler.sync_frame(max(time - part.start, 0)):
            pts = round((timed.pts * self._sampler.time_base + part.shift) / self.time_base)
            return TimedFrame(timed.frame, float((pts - self.first_pts) * self.time_base), pts, self.interval)
        return None

    def seeking_saves(self, after: float, until: float) -> bool:
        return until > after + 1

    def _stop_reading(self) -> None:
        for each in self._reading, self._sampler:
            if each:
                each.close()
        self._reading = self._sampler = None

    def _estimated_count(self) -> float:
        return float(round(self.parts[-1].end * self.rate))

    def _read(self, start: float) -> Iterator[tuple[int, int, Frame]]:
        self._reading = self._read_parts(start)
        return self._reading

    def _read_parts(self, start: float) -> Generator[tuple[int, int, Frame], None, None]:
        latest = None
        for part, following in zip(self.parts, [*self.parts[1:], None], strict=True):
            if following is None or start < part.end:
                for pts, duration, frame in self._read_part(part, following, max(start - part.start, 0)):
                    # Timestamps that were repaired may reach into the next part.
                    latest = pts if latest is None else max(pts, latest + 1)
                    yield latest, duration, frame

    def _read_part(
        self, part: Part, following: Part | None, start: float
    ) -> Iterator[tuple[int, int, Frame]]:
        """A part's frames from `start` seconds of its own, and then the leading pictures of the next."""
        leading, end = [], inf
        if following and following.has_leading:
            leading = leading_packets(following.path, self._stream_index)
            for packet in leading:
                move_packet(packet, following.shift - part.shift, part.time_base)
            # The next part's sync frame is decoded with them, and comes again there.
            end = float((part.origin + part.end - part.start - 1 / (2 * self.rate)) / part.time_base)
        with VideoReader(
            part.path,
            self._use_hardware,
            beside_encoder=self._beside_encoder,
            with_messages=self._reads_messages,
            stream_index=self._stream_index,
            following=leading,
            tail=part.tail,
        ) as reader:
            scale, shift = reader.time_base / self.time_base, part.shift / self.time_base
            try:
                for pts, duration, frame in reader._read(start):
                    if pts < end:
                        self._latest_messages = reader._latest_messages
                        self._note_warnings(part, reader)
                        yield round(pts * scale + shift), round(duration * scale), frame
            finally:
                self._note_warnings(part, reader)

    def _note_warnings(self, part: Part, reader: VideoReader) -> None:
        self.part_warnings[part.path] = reader.warnings
        for subject, warning in reader.warnings.items():
            if subject != "fields":  # the first part decides those
                self.warnings[f"{subject} of {part.path}"] = f"{warning}, in {part.path.name}"
