"""Working out where lost files have gone, from one that was found."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from os.path import exists, normpath, relpath
from pathlib import Path

from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.pipeline.named_files import files_in, with_files

from ..tasks import IsStale
from .scanning import folders_in


def find_moves(clips: Sequence[ProjectClip], old: Path, new: Path, is_stale: IsStale) -> dict[Path, Path]:
    """The new place of each lost file of the clips, given that `old` is now `new`. It reads the disk.

    A file is looked for where it would be had it moved with that one. Else it is looked for by its name, in
    the new folder and those inside it, but only if no other file has that name: cameras repeat theirs.
    """
    files = {file for clip in clips for file in (*clip.parts, *files_in(clip.settings))}
    lost = {file for file in files if not exists(file)} - {old}  # noqa: PTH110
    moves, taken = {old: new}, files | {new}
    for file in lost:
        with suppress(ValueError):  # on another drive
            place = Path(normpath(new.parent / relpath(file, old.parent)))
            if place not in taken and exists(place):  # noqa: PTH110
                moves[file] = place
    taken |= {*moves.values()}
    if lost := lost - moves.keys():
        names = Counter(file.name for file in lost)
        places: dict[str, list[Path]] = defaultdict(list)
        for folder in folders_in(new.parent, is_stale):
            with suppress(OSError):
                for name in names.keys() & os.listdir(folder):  # noqa: PTH208
                    places[name] += {folder / name} - taken
        unique = (file for file in lost if names[file.name] == len(places[file.name]) == 1)
        moves |= {file: places[file.name][0] for file in unique}
    return moves


def relinked(clips: Sequence[ProjectClip], moves: Mapping[Path, Path]) -> list[ProjectClip]:
    """The clips with their files, and those that their settings name, in the new places."""

    def moved(file: Path) -> Path:
        return moves.get(file, file)

    moved_settings = cache(lambda settings: with_files(settings, moved))

    def relink(clip: ProjectClip) -> ProjectClip:
        source, *later = map(moved, clip.parts)
        new = replace(clip, source=source, later_parts=tuple(later), settings=moved_settings(clip.settings))
        return clip if new == clip else new

    return [relink(clip) for clip in clips]
