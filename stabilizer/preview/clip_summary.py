"""A clip's length and frame times: first as its header gives them, then as analysis found them."""

from typing import NamedTuple

import numpy as np

from ..api.motion import Motion, motion_data
from ..core.geometry import Array
from ..core.sources import Source
from ..video.clip import Clip
from ..video.read.audio import AudioReader
from ..video.read.opening import open_clip
from ..video.read.reader import VideoReader

_CODEC_NAMES = {
    "h264": "H.264", "hevc": "H.265", "prores": "ProRes", "dnxhd": "DNxHR", "mpeg2video": "MPEG-2",
    "mpeg4": "MPEG-4", "mjpeg": "JPEG",
}  # fmt: skip


class ClipSummary(NamedTuple):
    """What is known of a clip as soon as it is opened. Times are in seconds."""

    duration: float
    frame_interval: float
    has_audio: bool
    description: str  # one line with its size, frame rate and codec
    timecode: str | None = None  # of its first frame

    @property
    def frame_times(self) -> Array:
        """When each frame would begin at a constant frame rate: (frames,)."""
        count = max(round(self.duration / self.frame_interval), 1)
        return np.arange(count) * self.frame_interval


class MotionSummary(NamedTuple):
    """What analysis adds to a ClipSummary. Times are in seconds from the clip's first frame."""

    frame_times: Array  # (frames,) when each frame really begins
    frame_interval: float
    warnings: tuple[str, ...]  # about the clip


def summarise_clip(source: Source, fps: float | None) -> ClipSummary:
    """Open a clip and describe it. Raises SourceError if it cannot be read or stabilized."""
    with open_clip(source, fps) as clip:
        clip.check_single_view()
        codec = _CODEC_NAMES.get(clip.codec, clip.codec.removesuffix("video").upper())
        width, height = clip.info.geometry.display_size.round().astype(int)
        description = f"{width}\N{MULTIPLICATION SIGN}{height}, {float(clip.rate):.4g} fps, {codec}"
        return ClipSummary(
            duration=_duration(clip),
            frame_interval=float(1 / clip.rate),
            has_audio=bool(AudioReader.channels_of(clip.path)),
            description=description
            + ", interlaced" * bool(clip.info.field_order)
            + ", HDR" * clip.info.colour.is_hdr,
            timecode=clip.start_timecode if isinstance(clip, VideoReader) else None,
        )


def _duration(clip: Clip) -> float:
    """A count of frames misleads if their rate varies or an edit list hides some. An index does not."""
    has_index = isinstance(clip, VideoReader) and clip.demuxer.startswith("mov")
    frames = None if has_index else clip.expected_frames()
    return float(frames / clip.rate) if frames else clip.duration()


def summarise_motion(motion: Motion, clip: ClipSummary) -> MotionSummary:
    """Beyond a motion of only a range, the frames are those that the clip's header promises."""
    data, promised = motion_data(motion), clip.frame_times
    start, end = data.edges[[0, -1]] - clip.frame_interval / 2
    later = promised[:0] if data.signature.to_the_end else promised[promised > end]
    times = np.concatenate([promised[promised < start], data.frame_times, later])
    return MotionSummary(times, data.frame_interval, data.warnings)
