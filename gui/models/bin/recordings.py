"""Taking several files as the parts of one recording, and apart again."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from stabilizer import Settings, SettingsError
from stabilizer.batch.projects.clip import FRAMING_SETTINGS, ProjectClip

Parts = tuple[Path, ...]
_DEFAULTS = Settings()


def with_recordings(clips: Sequence[ProjectClip], recordings: Sequence[Parts]) -> list[ProjectClip]:
    """The clips, and a clip for each recording. Chapters join those that are there, if no edit is lost."""
    result = list(clips)
    had = {part for clip in clips for part in clip.parts}
    for parts in recordings:
        owners = [clip for clip in clips if not {*parts}.isdisjoint(clip.parts)] if had & {*parts} else []
        if owners and (growing := _growing(owners, parts)):
            keys = {clip.key for clip in owners}
            grown = {clip.key: replace(clip, source=parts[0], later_parts=parts[1:]) for clip in growing}
            result = [grown.get(each.key, each) for each in result if each.key not in keys - grown.keys()]
        else:
            runs = (tuple(run) for is_known, run in groupby(parts, had.__contains__) if not is_known)
            result += [ProjectClip(run[0], _DEFAULTS, later_parts=run[1:]) for run in runs]
    return result


def joined(clips: Sequence[ProjectClip]) -> ProjectClip:
    """One recording of all their files. It has the first one's settings, but no out point."""
    files = [part for clip in clips for part in clip.parts]
    if len({*files}) < len(files):
        raise SettingsError("A recording cannot hold the same file twice.")
    return replace(clips[0].with_settings(as_one=True, end=None), later_parts=tuple(files[1:]))


def split(clip: ProjectClip) -> list[ProjectClip]:
    """A clip for each part, with the recording's framing and those of its choices that suit any clip."""
    framing = Settings(**{name: getattr(clip.settings, name) for name in FRAMING_SETTINGS})
    return [ProjectClip(part, framing).with_choices_of(clip) for part in clip.parts]


def _growing(owners: Sequence[ProjectClip], parts: Parts) -> list[ProjectClip]:
    """Which of the clips with some of these parts become the whole. None do, if that would lose edits."""
    if not all({*clip.parts} <= {*parts} for clip in owners):
        return []
    edited = [clip for clip in owners if clip != ProjectClip(clip.source, later_parts=clip.later_parts)]
    growing = edited or [min(owners, key=lambda clip: parts.index(clip.source))]
    keeps_times = all(clip.source == parts[0] or not clip.has_timed_edits for clip in growing)
    return growing if keeps_times and len({clip.source for clip in growing}) == 1 else []
