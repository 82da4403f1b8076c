"""ST maps: for each output pixel, where it comes from. Red is x, and green is y from the bottom."""

from pathlib import Path

import numpy as np

from ..core.errors import OutputError
from ..core.files import reporting_write_errors
from ..core.geometry import Array, dense_map
from ..core.opencv import cv2
from ..video.write.images import encode_exr, writing_images
from .timeline import EditorTimeline

SUFFIXES = (".exr", ".tif", ".tiff")


def check_suffix(pattern: Path) -> None:
    if pattern.suffix.lower() not in SUFFIXES:
        raise OutputError(f"{pattern}: the name of an ST map must end in {', '.join(SUFFIXES)}")


def write_stmaps(timeline: EditorTimeline, pattern: Path, *, overwrite: bool) -> None:
    """Write a float image for each frame, numbered by `pattern`."""
    width, height = np.round(timeline.output).astype(int)
    with writing_images(pattern, overwrite=overwrite) as names, reporting_write_errors(pattern):
        for frame, index in zip(timeline.frames, timeline.pictures, strict=True):
            x, y = np.moveaxis(dense_map(timeline.plan.mesh(index), width, height), -1, 0)
            rgb = np.dstack([x, 1 - y, np.zeros_like(x)])
            names.path(frame).write_bytes(
                encode_exr(rgb) if pattern.suffix.lower() == ".exr" else _as_tiff(rgb)
            )


def _as_tiff(rgb: Array) -> bytes:
    # Left to choose, OpenCV would compress floats with a loss.
    options = [cv2.IMWRITE_TIFF_COMPRESSION, cv2.IMWRITE_TIFF_COMPRESSION_ADOBE_DEFLATE]
    return cv2.imencode(".tif", rgb[..., ::-1], options)[1].tobytes()
