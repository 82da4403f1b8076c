"""From what was asked for to jobs: which files are clips, and what each output is called."""

import glob
import hashlib
import logging
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..core.errors import SourceError
from ..video.numbering import Numbering
from ..video.write.containers import CONTAINERS
from ..video.write.encode.selection import own_suffix
from .job import Job

_ONLY_READ = (".asf", ".flv", ".m2t", ".mod", ".mxf", ".ogv", ".qt", ".tod", ".wmv", ".360", ".insv")
CLIP_SUFFIXES = {*CONTAINERS, *_ONLY_READ}
SIDE_SUFFIXES = (".lrv", ".lrf", ".thm", ".aae", ".xml", ".xmp", ".srt", ".motion")
_OURS = re.compile(r"\.(stable|compare|debug|filtered|joined)(\.\w+)?$", re.IGNORECASE)


def is_many(inputs: Sequence[Path]) -> bool:
    return len(inputs) > 1 or os.path.isdir(inputs[0]) or _is_pattern(inputs[0])  # noqa: PTH112


def find_jobs(
    inputs: Sequence[Path], folder: Path | None, like: Job, *, recursive: bool = False
) -> list[Job]:
    """A job like `like` for each clip. Its output goes beside it, or to its place under `folder`."""
    found: dict[object, tuple[Path, Path]] = {}
    for given in inputs:
        for source, within in _clips(given, recursive, among_others=len(inputs) > 1):
            images = Numbering.of_source(source)
            same = (_real(images.folder), images.before, images.after.lower()) if images else _real(source)
            found.setdefault(same, (source, folder / within if folder else source.parent))
    if not found:
        hint = "; --recursive looks in the folders inside" * (
            not recursive and any(map(os.path.isdir, inputs))
        )
        raise SourceError(f"{', '.join(map(str, inputs))}: no clip was found{hint}")

    jobs = [replace(like, source=source, destination=to, stem=_stem(source)) for source, to in found.values()]
    return _told_apart(jobs)


def _stem(source: Path) -> str:
    images = Numbering.of_source(source)
    return images.stem if images else source.stem


def _told_apart(jobs: list[Job]) -> list[Job]:
    """All that might share a name get a tag, so that which output is whose never depends on their order."""
    # Case is ignored, as many file systems do. With no suffix of its own, a clip might get any.
    names = [(_real(job.destination), (job.stem or "").casefold()) for job in jobs]
    suffixes = [(own_suffix(job.source, job.settings) or "").lower() for job in jobs]
    by_name, by_both = Counter(names), Counter(zip(names, suffixes, strict=True))

    def told(job: Job, name: tuple[str, str], suffix: str) -> Job:
        if by_name[name] == 1 or (by_both[name, suffix] == 1 and not by_both[name, ""]):
            return job
        tag = hashlib.sha256(os.fsencode(_real(job.source))).hexdigest()[:8]
        return replace(job, stem=f"{job.stem}-{tag}")

    return [*map(told, jobs, names, suffixes)]


def _real(path: Path) -> str:
    return os.path.realpath(path)  # Path.resolve raises for a link that loops


def _clips(given: Path, recursive: bool, *, among_others: bool) -> Iterator[tuple[Path, Path]]:
    """Each with its folder, counted from what was given."""
    if os.path.isdir(given):  # noqa: PTH112, as Path.is_dir raises for some names
        yield from ((path, path.parent.relative_to(given)) for path in _in_folder(given, recursive))
    elif _is_pattern(given):
        # A folder that exists is meant as it is, even with brackets in its name.
        root = next(each for each in given.parents if os.path.isdir(each) or not glob.has_magic(str(each)))  # noqa: PTH112
        matches = glob.glob(str(given.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
        any_suffix = glob.has_magic(given.suffix or "*")
        for match in map(Path, sorted(matches)):
            if any(_is_passed_over(Path(part)) for part in match.parts if part != ".."):
                continue
            if (path := root / match).is_dir():
                yield from ((each, each.parent.relative_to(root)) for each in _in_folder(path, recursive))
            elif path.suffix.lower() in CLIP_SUFFIXES or not any_suffix:
                yield path, match.parent
        if not matches:
            yield given, Path()  # to be reported as missing
    elif not (among_others and _is_passed_over(given)):  # the shell may have made the list from a pattern
        yield given, Path()


def _in_folder(folder: Path, recursive: bool) -> Iterator[Path]:
    for top, folders, names in os.walk(folder, onerror=_refuse):
        folders[:] = sorted(name for name in folders if recursive and not _is_passed_over(Path(name)))
        for path in (Path(top, name) for name in sorted(names)):
            if path.suffix.lower() in CLIP_SUFFIXES and not _is_passed_over(path):
                yield path


def _is_pattern(path: Path) -> bool:
    return glob.has_magic(str(path)) and not os.path.lexists(path)


def _is_passed_over(path: Path) -> bool:
    return path.name.startswith(".") or path.suffix.lower() in SIDE_SUFFIXES or bool(_OURS.search(path.name))


def _refuse(error: OSError) -> None:
    logging.getLogger(__name__).warning(
        "%s: cannot be read, and is passed over: %s", error.filename, error.strerror
    )
