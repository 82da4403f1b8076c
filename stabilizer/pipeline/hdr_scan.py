"""Scanning a clip for the HDR peak that a tone map needs."""

from collections.abc import Iterator

import numpy as np

from ..backends.base import Backend
from ..core.errors import SourceError
from ..core.frame import Frame
from ..core.video_info import VideoInfo
from ..filters.syntax import parse
from ..filters.tonemap import with_peak
from ..settings.purposes import is_for_players
from ..settings.schema import Settings
from ..video.clip import Clip
from ..video.read.opening import open_clip

SCANNED_FRAMES = 12


def info_to_render(clip: Clip, backend: Backend, settings: Settings) -> VideoInfo:
    """The clip's VideoInfo, with the HDR peak if the settings' filters or their purpose need one."""
    tone_map = "tonemap" if clip.info.colour.is_hdr and is_for_players(settings) else ""
    return with_scanned_peak(clip, backend, settings.pre, settings.post, tone_map)


def with_scanned_peak(clip: Clip, backend: Backend, *chains: str) -> VideoInfo:
    """The clip's VideoInfo, with the HDR peak if a tone map in `chains` needs one."""

    def samples() -> Iterator[Frame]:
        seconds = float((clip.expected_frames() or 0) / clip.rate)
        with open_clip(clip.source, float(clip.rate)) as again:
            for start in np.unique(np.linspace(0, seconds, SCANNED_FRAMES, endpoint=False)):
                try:
                    yield next(again.frames(start)).frame
                except SourceError:  # the length was an estimate
                    return

    filters = [each for chain in chains for each in parse(chain)]
    if not filters:
        return clip.info
    with backend.reporting_failure():
        return with_peak(clip.info, filters, backend.filter_device(), samples() if clip.files else ())
