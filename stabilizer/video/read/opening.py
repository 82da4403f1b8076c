"""Opening a source as the right kind of clip."""

from ...core.sources import Source
from ..numbering import Numbering
from .image_sequence import ImageSequence
from .parts.recording import SplitRecording
from .reader import VideoReader


def open_clip(
    source: Source, rate: float | None = None, hardware: str = "off", *, beside_encoder: bool = False
) -> VideoReader | ImageSequence:
    """Open a video file, the parts of a recording, or the numbered images that a path stands for.

    `rate` is the images' frame rate. The other arguments are for `VideoReader`.
    """
    if isinstance(source, tuple):
        return SplitRecording(source, hardware, beside_encoder=beside_encoder)
    if numbering := Numbering.of_source(source):
        return ImageSequence(source, numbering, rate)
    return VideoReader(source, hardware, beside_encoder=beside_encoder)
