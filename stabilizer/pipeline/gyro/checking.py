"""Checking the log and the lens profile that settings name, with no analysis."""

from pathlib import Path

from ...motion.lens.profile import read_profile
from ...settings.schema import Settings
from ...video.clip import Clip
from .finding import find_telemetry, is_stabilized
from .needs import file_digest

_readable_logs: set[str] = set()  # by their digests


def check_named_files(clip: Clip, settings: Settings) -> None:
    """Raise what an analysis of this clip would for them. A batch's one log is read only once."""
    if isinstance(settings.lens, Path):
        read_profile(settings.lens, clip.info.geometry)
    if isinstance(settings.gyro, Path):
        digest = file_digest(settings.gyro)
        if is_stabilized(clip) or digest not in _readable_logs:
            find_telemetry(clip, settings.gyro)
            _readable_logs.add(digest)
