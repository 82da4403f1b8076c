"""Where a project's clip is written."""

from pathlib import Path

from platformdirs import user_videos_path

from ...settings.export_formats import EXPORTS
from ...settings.purposes import for_purpose
from ...settings.schema import Settings
from ...video.write.containers import CONTAINERS, IMAGE_FORMATS
from ..exports import VIDEO

CARD_FOLDERS = {"DCIM", "AVCHD", "M4ROOT", "XDROOT", "BPAV", "MP_ROOT", "SD_VIDEO"}  # that cameras make
FOLDER_FOR_CARDS = "Stabilized"  # among the user's videos
_EXPORT_SUFFIXES = {Path(f"a{each.ending}").suffix for each in EXPORTS.values()}


def is_on_card(path: Path) -> bool:
    """Whether a file lies in a camera's own folders, on its card or in a copy of that."""
    return not CARD_FOLDERS.isdisjoint(map(str.upper, path.parts[:-1]))


def videos_folder() -> Path:
    return user_videos_path() if user_videos_path().is_dir() else Path.home()


def is_of_another_kind(file: Path, format: str, settings: Settings) -> bool:
    """Whether a file's ending is plainly not that of what is to be written."""
    suffix = file.suffix.lower()
    is_video, is_image = suffix in CONTAINERS, suffix in IMAGE_FORMATS
    if format != VIDEO:
        return is_video or (is_image and format != "stmap")
    if settings.purpose and (is_video or is_image):
        return suffix != f".{for_purpose(settings).container}"
    return suffix in _EXPORT_SUFFIXES
