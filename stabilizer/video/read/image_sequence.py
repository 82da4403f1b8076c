"""Reading numbered images as a clip."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from math import floor
from pathlib import Path

import av

from ...core.errors import SourceError
from ...core.frame import Frame
from ...core.timing import exact_rate
from ..av_frames import frame_of
from ..clip import DAMAGE, Clip
from ..numbering import IMAGE_CODECS, Numbering
from .frame_properties import display_matrix, form_of, side_data
from .reader import VideoReader
from .source import main_video, open_source, or_too_large

DEFAULT_RATE = 25


class ImageSequence(Clip):
    """The images follow one another evenly, whatever gaps their numbers have."""

    def __init__(self, path: Path, numbering: Numbering, rate: float | None) -> None:
        super().__init__(path)
        self.codec = IMAGE_CODECS[path.suffix.lower()]
        self.rate = exact_rate(rate or DEFAULT_RATE)
        self.time_base = 1 / self.rate
        try:
            self.images = numbering.existing()
        except OSError as error:
            raise SourceError(f"{path.parent}: cannot be read: {error.strerror}") from error
        if not self.images:
            raise SourceError(f"{path}: no image has such a name")
        # Only the lowest number tells whether they are padded.
        digits = len(self.images[0][1].name) - len(numbering.before + numbering.after)
        self.numbering = replace(numbering, digits=digits)
        steps = [(b - a, first, second) for (a, first), (b, second) in pairwise(self.images)]
        least, first, second = min(steps, default=(1, path, path))
        if not least:
            raise SourceError(f"{first} and {second.name} have the same number")
        if gaps := [before.name for step, before, _ in steps if step > least]:
            more = f" and {len(gaps) - 1} more" * (len(gaps) > 1)
            self.warnings["gaps"] = f"the numbers have a gap after {gaps[0]}{more}"
        picture = self._picture(self.images[0][1])
        self.info = form_of(picture, location=2 if self.codec == "mjpeg" else 0)
        self.extras, self.display_matrix = frozenset(side_data(picture)), display_matrix(picture)

    @property
    def files(self) -> list[Path]:
        return [path for _, path in self.images]

    def duration(self) -> float:
        return float(len(self.images) / self.rate)

    def _expected_frames(self) -> float:
        return len(self.images)

    def _read(self, start: float) -> Iterator[tuple[int, int, Frame]]:
        for index in range(min(floor(start * self.rate), len(self.images) - 1), len(self.images)):
            path = self.images[index][1]
            try:
                picture = self._picture(path)
            except SourceError:
                self.warnings.setdefault("damage", f"{DAMAGE}: {path.name} cannot be read, and is left out")
                continue
            if (picture.width, picture.height) != self.info.size:
                self.warnings.setdefault(
                    "size", f"{path.name} has another size, and is scaled to the first's"
                )
            yield index, 1, frame_of(picture, self.info)

    def _picture(self, path: Path) -> av.VideoFrame:
        with open_source(path) as container:
            stream = main_video(container, path)
            self.check_size(stream.codec_context.width, stream.codec_context.height)
            try:
                return next(container.decode(stream))
            except (av.FFmpegError, StopIteration) as error:
                why = or_too_large(stream)
                raise SourceError(f"{path}: is not an image that can be decoded{why}") from error


def open_clip(
    path: Path, rate: float | None = None, hardware: str = "off", *, beside_encoder: bool = False
) -> VideoReader | ImageSequence:
    numbering = Numbering.of_source(path)
    return (
        ImageSequence(path, numbering, rate)
        if numbering
        else VideoReader(path, hardware, beside_encoder=beside_encoder)
    )
