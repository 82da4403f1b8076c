"""Shrinking a frame to a few kilobytes, and back.

The components are laid out in one grey JPEG, with the source's own levels and orientation. No colour is
converted, so a proxy goes through the same filters and tone map as the real frame, and looks the same.
"""

import numpy as np

from ...core.frame import Frame
from ...core.geometry import Array
from ...core.opencv import cv2
from ...core.video_info import VideoInfo
from ...video.av_frames import AvFrame, blank_av_frame
from ..display import resized_info

PIXELS = 512 * 288  # in a proxy, at most
BLOCK = 16  # its sides are multiples of this, so that no block of the JPEG holds two components
MAX_BYTES = 24_000
ATTEMPTS = ((55, 0), (30, 0), (15, 3), (5, 9))  # qualities, and widths of blur, until one fits MAX_BYTES


def proxy_info(info: VideoInfo) -> VideoInfo:
    """That of the proxies of frames like `info`."""
    scale = min(np.sqrt(PIXELS / np.prod(info.size)), 1)
    width, height = (max(round(side * scale / BLOCK), 1) * BLOCK for side in info.size)
    return resized_info(info, (width, height))


def encode(frame: Frame, info: VideoInfo, size: tuple[int, int]) -> bytes:
    """A frame like `info`, or its first field, as a proxy of this size."""
    picture = frame.field(info.field_order[0]) if info.field_order else frame
    canvas, tiles = _canvas(info, size)
    for letter, samples in picture.components.items():
        tile = canvas[tiles[letter]]
        tile[...] = cv2.convertScaleAbs(_shrunk(samples, tile.shape[::-1]), alpha=1 / _step(info))
    for quality, blur in ATTEMPTS:
        image = cv2.blur(canvas, (blur, blur)) if blur else canvas
        data = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
        if len(data) <= MAX_BYTES:
            break
    return data.tobytes()


def decode(data: bytes, info: VideoInfo) -> AvFrame | None:
    """The proxy, which is like `info`. None if the data is of no such proxy."""
    canvas = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE)
    expected, tiles = _canvas(info, info.size)
    if canvas is None or canvas.shape != expected.shape:
        return None
    frame = blank_av_frame(info)
    for letter, samples in frame.components.items():
        tile = cv2.resize(canvas[tiles[letter]], samples.shape[::-1])
        samples[...] = tile if samples.dtype == np.uint8 else tile * np.float32(_step(info))
    return frame


def _step(info: VideoInfo) -> float:
    """The samples' value for one of 256 levels."""
    peak = info.format.peak
    return 1 / 255 if info.format.dtype.kind == "f" else 2 ** int(peak).bit_length() / 256


def _canvas(info: VideoInfo, size: tuple[int, int]) -> tuple[Array, dict[str, tuple[slice, slice]]]:
    """A blank image, and each component's place in it. Chroma lies side by side, at half the size."""
    (width, height), letters = size, info.format.letters
    whole = [letter for letter in letters if letter not in "uv"]
    tiles: dict[str, tuple[slice, slice]] = {
        letter: np.s_[row * height : (row + 1) * height, :] for row, letter in enumerate(whole)
    }
    rows = len(whole) * height
    if "u" in letters:
        tiles |= {"u": np.s_[rows:, : width // 2], "v": np.s_[rows:, width // 2 :]}
        rows += height // 2
    return np.empty((rows, width), np.uint8), tiles


def _shrunk(samples: Array, size: tuple[int, ...]) -> Array:
    """It is halved first, since a mean over fractions of pixels takes several times as long."""
    if samples.dtype.kind == "f":
        samples = np.clip(samples, 0, 1, dtype=np.float32)
    while samples.shape[1] > 2 * size[0] and len(samples) > 1:
        height, width = (side // 2 for side in samples.shape)
        samples = cv2.resize(
            samples[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA
        )
    return cv2.resize(samples, size)
