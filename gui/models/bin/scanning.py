"""Finding the recordings in what was dropped. This reads the disk, so it runs in the background."""

import os
import re
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import suppress
from os.path import isdir, realpath
from pathlib import Path
from typing import NamedTuple

from stabilizer import CancelledError, SourceError
from stabilizer.batch.chapters import as_recordings
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.batch.scan import CLIP_SUFFIXES, clips_in_folder, identity_of, is_ignored
from stabilizer.core.sources import as_source
from stabilizer.preview import read_poster

from ..tasks import IsStale
from ..wording.formatting import name_clips
from .recordings import Parts

SYSTEM_FOLDERS = "$recycle.bin", "system volume information", "@eadir", "lost+found"
PROXY_FOLDERS = "sub", "proxy", "proxies"
_PROXY_MARK = re.compile(r"(s\d\d|_p|[_-]proxy)$")  # as in Sony's C0001S03 and Canon's A001C001_P


class Scan(NamedTuple):
    """What a drop holds. A file that the project has already is spelled as it is there."""

    recordings: list[Parts]  # those with a new file, whose other parts the project may have
    known: list[Path]  # the files that the project has already
    first_good: Path | None  # a new file of the first recording that opens


def scan(paths: Sequence[Path], in_project: Collection[Path], is_stale: IsStale) -> Scan:
    """Raises SourceError if the paths hold no clip."""
    files: dict[Hashable, Path] = {}
    for file in _without_proxies([*_files(paths, is_stale)]):
        files.setdefault(identity_of(file), file)
    if not files:
        where = paths[0] if len(paths) == 1 else f"these {len(paths)} files"
        raise SourceError(f"No clip was found in {where}.")
    had = {identity_of(file): file for file in in_project}
    new = dict.fromkeys(file for identity, file in files.items() if identity not in had)
    folders = {realpath(folder) for folder in {file.parent for file in new}}
    neighbours = [file for file in had.values() if realpath(file.parent) in folders]
    recordings = [parts for parts in as_recordings([*new, *neighbours]) if not new.keys().isdisjoint(parts)]
    good = (parts for parts in recordings if len(recordings) == 1 or is_stale() or can_open(parts))
    first_good = next((file for parts in good for file in parts if file in new), None)
    return Scan(recordings, [had[identity] for identity in files if identity in had], first_good)


def describe_addition(new: Sequence[ProjectClip], found: Scan) -> str:
    """The notice for the clips that a scan has added. Nothing, for one clip that simply opens."""
    if not new:
        which = f"{found.known[0].name} is" if len(found.known) == 1 else "These clips are"
        return f"{which} in the project already. For a second version of a clip, choose Duplicate."
    whole = {clip.parts for clip in new}
    sentences = [f"Added {name_clips(new)}."]
    if found.known:
        sentences.append("The others were in the project already.")
    if not whole.issuperset(found.recordings):
        sentences.append("Chapters that you have edited by themselves stay apart from the new ones.")
    return " ".join(sentences) if len(new) > 1 or len(sentences) > 1 else ""


def folders_in(top: Path, is_stale: IsStale) -> Iterator[Path]:
    """A folder and all those inside it, but for hidden ones and the system's."""
    for parent, subfolders, _ in os.walk(top):
        if is_stale():
            raise CancelledError("cancelled")
        wanted = (name for name in subfolders if name.casefold() not in SYSTEM_FOLDERS)
        subfolders[:] = sorted((name for name in wanted if not is_ignored(Path(name))), key=natural_key)
        yield Path(parent)


def natural_key(name: str) -> list[str | int]:
    """Sorts "clip 2" before "Clip 10"."""
    pieces = re.split("([0-9]+)", name.casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)]


def _files(paths: Sequence[Path], is_stale: IsStale) -> Iterator[Path]:
    """A file that is dropped alone is always taken. Beside videos, a photograph is no image sequence."""
    has_videos = any(path.suffix.lower() in CLIP_SUFFIXES or isdir(path) for path in paths)  # noqa: PTH112
    for path in map(Path.absolute, paths):
        if isdir(path):  # noqa: PTH112, as Path.is_dir raises for some names
            for folder in folders_in(path, is_stale):
                yield from sorted(clips_in_folder(folder), key=lambda file: natural_key(file.name))
        elif len(paths) == 1 or (
            not is_ignored(path) and (path.suffix.lower() in CLIP_SUFFIXES) == has_videos
        ):
            yield path


def _without_proxies(files: Sequence[Path]) -> list[Path]:
    """The files without the small copies that cameras make. One whose original is not among them stays."""
    beside = {(file.parent, file.stem.casefold()) for file in files}
    outside = [file for file in files if file.parent.name.casefold() not in PROXY_FOLDERS]
    nearby = {(folder, file.stem.casefold()) for file in outside for folder in file.parents[:2]}

    def is_proxy(file: Path) -> bool:
        stem = file.stem.casefold()
        plain = _PROXY_MARK.sub("", stem)
        if file.parent.name.casefold() in PROXY_FOLDERS:
            return any((file.parent.parent, each) in nearby for each in (stem, plain))
        if stem.startswith("lrv_"):  # Insta360's, whose lens has another number than the original's
            pattern = re.sub(r"_\d\d_", r"_\\d\\d_", re.escape(stem.removeprefix("lrv")))
            return any(place == file.parent and re.fullmatch("vid" + pattern, name) for place, name in beside)
        return stem.endswith("proxy") and plain != stem and (file.parent, plain) in beside

    return [file for file in files if not is_proxy(file)]


def can_open(parts: Parts) -> bool:
    with suppress(SourceError):
        read_poster(as_source(parts), None)
        return True
    return False
