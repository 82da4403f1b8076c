"""Turning frames into images for the screen."""

import threading
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..backends.base import Backend, BackendFrame
from ..backends.selection import select_backend
from ..core.frame import Frame, pixel_format
from ..core.geometry import Array
from ..core.video_info import VideoInfo
from ..filters.chain import FilterChain
from ..imaging.packing import packed_info
from ..pipeline.hdr_scan import with_scanned_peak
from ..rendering.filtering import ChainRunner
from ..video.av_frames import AvFrame, blank_av_frame, frame_of, to_rgb
from ..video.clip import Clip
from ..video.read.fingerprints import file_states
from .data import MaxSize, PreviewImage

MAX_ENLARGEMENT = 1.2  # by which a downscaled copy may fall short of the size on screen

# A scan for the HDR peak takes seconds, so all threads share it. They are by the state of the clip's files.
_scanned_infos: dict[int, VideoInfo] = {}
_scanning = threading.Lock()


class Display:
    """Makes images on the `device` that is chosen. One thread at a time may call it."""

    def __init__(self, device: str | None) -> None:
        self.device = device
        self._backend: Backend | None = None
        self._tone_mappers: dict[VideoInfo, ChainRunner] = {}
        self._packers: dict[VideoInfo, tuple[BackendFrame, Callable[[BackendFrame], None], BackendFrame]] = {}

    @property
    def backend(self) -> Backend:
        """It is opened at its first use: a small original that is not HDR needs none."""
        self._backend = self._backend or select_backend(self.device)
        return self._backend

    def close(self) -> None:
        """Free what it holds for the frames so far. It may be used again."""
        while self._tone_mappers:
            self._tone_mappers.popitem()[1].close()
        self._packers.clear()

    def info_of(self, clip: Clip) -> VideoInfo:
        """A clip's info. For HDR it includes the peak brightness that a tone map needs."""
        if not (clip.info.colour.is_hdr and self.backend.has_filters):
            return clip.info
        key = hash((clip.source, clip.info, file_states(clip.files)))
        with _scanning:
            if key not in _scanned_infos:
                _scanned_infos[key] = with_scanned_peak(clip, self.backend, "tonemap")
            return _scanned_infos[key]

    def image(self, frame: Frame, info: VideoInfo, max_size: MaxSize, *, quick: bool = False) -> PreviewImage:
        """A frame as an upright image that fits `max_size`. HDR is tone-mapped, if the backend can.

        Unless it is to be `quick`, one that keeps its size is converted as the library's `Renderer` does it.
        """
        width, height = info.geometry.display_size
        if info.colour.is_hdr and self.backend.has_filters:
            info = downscaled_info(info, max_size)
            frame, info = self._tone_mapped(scaled(frame, info), info)
        scale = _scale_to_fit(info, max_size)
        if scale == 1 and not quick:
            return PreviewImage(self._as_bgra(frame, info), (width, height))
        size = info.geometry.resized(info.geometry.display_size * scale, 1).size
        return PreviewImage(np.ascontiguousarray(to_rgb(frame, info, "bgra", size)), (width, height))

    def _as_bgra(self, frame: Frame, info: VideoInfo) -> Array:
        layout = pixel_format("bgra")
        assert layout
        with self.backend.reporting_failure():
            if info not in self._packers:
                source, packed = map(self.backend.frame, (info, packed_info(info, layout)))
                self._packers[info] = source, self.backend.packer(source, packed), packed
            source, pack, packed = self._packers[info]
            source.upload(frame)
            pack(packed)
            return packed.download(packed.info.blank()).planes[0]

    def _tone_mapped(self, frame: Frame, info: VideoInfo) -> tuple[Frame, VideoInfo]:
        with self.backend.reporting_failure():
            if info not in self._tone_mappers:
                self._tone_mappers[info] = ChainRunner(self.backend, FilterChain("tonemap", info))
            mapper = self._tone_mappers[info]
            return mapper.filter(frame, 0, blank_av_frame(mapper.info)), mapper.info


def downscaled_info(info: VideoInfo, max_size: MaxSize) -> VideoInfo:
    """That of a progressive copy, at about `max_size` or more. A frame that is too small stays as it is.

    The factor is whole, so that resizing a window does not need a new renderer for every size.
    """
    factor = int(MAX_ENLARGEMENT / _scale_to_fit(info, max_size))
    if factor < 2:
        return info
    width, height = (max(side // (2 * factor), 8) * 2 for side in info.size)
    return resized_info(info, (width, height))


def resized_info(info: VideoInfo, size: tuple[int, int]) -> VideoInfo:
    """That of a progressive copy of this stored size, which shows with the same proportions."""
    width, height = size
    aspect = info.geometry.pixel_aspect * (info.size[0] * height / (info.size[1] * width))
    small = info.with_geometry(replace(info.geometry, width=width, height=height, pixel_aspect=aspect))
    return replace(small, field_order=())


def scaled(frame: Frame | None, info: VideoInfo) -> Frame:
    """A clip's frame at the size of `info`."""
    assert isinstance(frame, AvFrame)
    return frame if frame.size == info.size else frame_of(frame.av_frame, info)


def _scale_to_fit(info: VideoInfo, max_size: MaxSize) -> float:
    """The scale, at most 1, at which the upright frame fits `max_size`."""
    return min(float(np.min(max_size / info.geometry.display_size)), 1) if max_size else 1
