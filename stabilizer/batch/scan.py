"""Turning files, folders and patterns into jobs: which files are clips, and what each output is called.

It uses os.path where pathlib raises: `Path.is_dir` for some names, and `Path.resolve` for a link that loops.
"""

import glob
import hashlib
import logging
import os
import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import replace
from os.path import realpath
from pathlib import Path

from ..core.errors import SourceError
from ..core.sources import Source, as_source, is_pattern, is_project, may_be_many
from ..video.numbering import IMAGE_CODECS, Numbering
from ..video.write.containers import CONTAINERS
from ..video.write.encode.selection import kept_suffix
from .chapters import with_recording_first
from .job import Job

_READ_ONLY_SUFFIXES = (".asf", ".flv", ".m2t", ".mod", ".ogv", ".qt", ".tod", ".wmv", ".360", ".insv")
CLIP_SUFFIXES = {*CONTAINERS, *_READ_ONLY_SUFFIXES}
SEQUENCE_SUFFIXES = {*IMAGE_CODECS}  # one of these is a clip only if it is named
SIDECAR_SUFFIXES = (".lrv", ".lrf", ".thm", ".aae", ".xml", ".xmp", ".srt", ".motion", ".gcsv", ".json")
_OUTPUT_NAME = re.compile(r"\.(stable|compare|debug|filtered|joined)(\.\w+)?$", re.IGNORECASE)


def find_jobs(
    inputs: Sequence[Path],
    folder: Path | None,
    template: Job,
    *,
    recursive: bool = False,
    claimed: Collection[Path] = (),
) -> list[Job]:
    """A copy of `template` for each clip in the inputs but the `claimed`, which have jobs already.

    An output goes beside its clip or, if there is a `folder`, into a mirror of the input's tree under that.
    Projects are passed over. Raises SourceError if there is no clip at all.
    """
    jobs: dict[Hashable, Job] = {}  # by the clip's identity, so that one that is named twice is done once
    for given in (each for each in inputs if not is_project(each)):
        for source, subfolder in _expand(given, recursive, among_others=len(inputs) > 1):
            identity, stem = _identity_and_stem(source)
            destination = folder / subfolder if folder else source.parent
            jobs.setdefault(identity, replace(template, source=source, destination=destination, stem=stem))
    if not (jobs or claimed):
        raise _nothing_found(inputs, recursive)
    for source in claimed:
        jobs.pop(identity_of(source), None)
    return with_unique_stems(list(jobs.values()))


def find_projects(inputs: Sequence[Path]) -> list[Path]:
    """The projects that the inputs name or match. A folder's are not taken, as its clips are."""
    named = filter(is_project, inputs)
    return [path for given in named for path, _ in _expand(given, recursive=False, among_others=False)]


def find_parts(inputs: Sequence[Path], *, recursive: bool = False) -> Source:
    """The inputs as one recording, in their order. A folder's or a pattern's go by their names' numbers."""

    def numerically(path: Path) -> list[str | int]:
        pieces = re.split("([0-9]+)", str(with_recording_first(path)).casefold())
        return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)]

    parts = []
    for given in inputs:
        found = _expand(given, recursive, among_others=False)
        # A name that was typed is never passed over, as that would leave a hole.
        parts += sorted((path for path, _ in found), key=numerically) if may_be_many([given]) else [given]
    if not parts:
        raise _nothing_found(inputs, recursive)
    return as_source(parts)


def _nothing_found(inputs: Sequence[Path], recursive: bool) -> SourceError:
    message = f"{', '.join(map(str, inputs))}: no clip was found"
    if not recursive and any(map(_is_folder, inputs)):
        message += "; --recursive looks in the folders inside"
    return SourceError(message)


def identity_of(source: Path) -> Hashable:
    """A key that every path to a clip shares."""
    return _identity_and_stem(source)[0]


def _identity_and_stem(source: Path) -> tuple[Hashable, str]:
    """A key that every path to a clip shares, as do all images of a sequence, and the clip's own stem."""
    if images := Numbering.of_source(source):
        return (realpath(images.folder), images.prefix, images.suffix.lower()), images.stem
    return realpath(source), source.stem


def with_unique_stems(jobs: list[Job]) -> list[Job]:
    """The jobs, with a hash of the source's path added to the stem of each that could share an output.

    All of those get one, so that which output is whose never depends on their order.
    """
    # Letter case is ignored, as many file systems do. With no suffix of its own, a clip might get any.
    names = [(realpath(job.destination), (job.stem or "").casefold()) for job in jobs]
    suffixes = [(kept_suffix(job.source, job.settings) or "").lower() for job in jobs]
    name_counts = Counter(names)
    file_counts = Counter(zip(names, suffixes, strict=True))

    unique = []
    for job, name, suffix in zip(jobs, names, suffixes, strict=True):
        suffix_may_clash = file_counts[name, suffix] > 1 or file_counts[name, ""] > 0
        if name_counts[name] > 1 and suffix_may_clash:
            tag = hashlib.sha256(os.fsencode(realpath(job.source))).hexdigest()[:8]
            job = replace(job, stem=f"{job.stem}-{tag}")
        unique.append(job)
    return unique


def _expand(given: Path, recursive: bool, *, among_others: bool) -> Iterator[tuple[Path, Path]]:
    """Yield each clip that an input stands for, with its folder relative to the input."""
    if _is_folder(given):
        for clip in clips_in_folder(given, recursive):
            yield clip, clip.parent.relative_to(given)
    elif is_pattern(given):
        yield from _expand_pattern(given, recursive)
    elif not (among_others and is_ignored(given)):  # the shell may have made the list from a pattern
        yield given, Path()


def _expand_pattern(pattern: Path, recursive: bool) -> Iterator[tuple[Path, Path]]:
    """Yield each clip that matches, with its folder relative to the last one before any wildcard."""
    # A folder that exists is meant as it is, even with brackets in its name.
    root = next(each for each in pattern.parents if _is_folder(each) or not glob.has_magic(str(each)))
    matches = glob.glob(str(pattern.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
    names_a_suffix = not glob.has_magic(pattern.suffix or "*")
    for match in map(Path, sorted(matches)):
        if any(is_ignored(Path(part)) for part in match.parts if part != ".."):
            continue
        path = root / match
        if path.is_dir():
            for clip in clips_in_folder(path, recursive):
                yield clip, clip.parent.relative_to(root)
        elif names_a_suffix or path.suffix.lower() in CLIP_SUFFIXES:
            yield path, match.parent
    if not matches:
        yield pattern, Path()  # to be reported as missing


def clips_in_folder(folder: Path, recursive: bool = False) -> Iterator[Path]:
    """The videos in a folder, but none that `is_ignored`."""
    for parent, subfolders, names in os.walk(folder, onerror=_warn_unreadable):
        subfolders[:] = sorted(name for name in subfolders if recursive and not is_ignored(Path(name)))
        for path in (Path(parent, name) for name in sorted(names)):
            if path.suffix.lower() in CLIP_SUFFIXES and not is_ignored(path):
                yield path


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112


def is_ignored(path: Path) -> bool:
    """Whether a file or folder is hidden, a sidecar file, or one of our own outputs."""
    return (
        path.name.startswith(".")
        or path.suffix.lower() in SIDECAR_SUFFIXES
        or bool(_OUTPUT_NAME.search(path.name))
    )


def _warn_unreadable(error: OSError) -> None:
    logging.getLogger(__name__).warning(
        "%s: cannot be read, and is passed over: %s", error.filename, error.strerror
    )
