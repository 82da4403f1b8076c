"""Opening a path as the right kind of clip."""

from pathlib import Path

from ..numbering import Numbering
from .image_sequence import ImageSequence
from .reader import VideoReader


def open_clip(
    path: Path, rate: float | None = None, hardware: str = "off", *, beside_encoder: bool = False
) -> VideoReader | ImageSequence:
    """Open a video file, or the numbered images that `path` stands for.

    `rate` is the images' frame rate. The other arguments are for `VideoReader`.
    """
    if numbering := Numbering.of_source(path):
        return ImageSequence(path, numbering, rate)
    return VideoReader(path, hardware, beside_encoder=beside_encoder)
