"""One clip of a project, with all that the user chose for it."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from importlib import resources
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from ...core.errors import SettingsError
from ...core.sources import Source, as_source
from ...filters import Filter, parse
from ...pipeline.named_files import with_files
from ...settings.export_formats import EXPORTS
from ...settings.purposes import for_purpose
from ...settings.regions import Region, TimedRegion
from ...settings.schema import (
    CAMERA,
    FILTERS,
    FRAMING,
    MARKS,
    OUTPUT,
    PURPOSE,
    REGIONS,
    SHOT,
    STEADINESS,
    TRACKING,
    Settings,
    declarations,
    requested_codec,
    style_values,
    with_changes,
)
from ..exports import VIDEO, ExportJob, is_folder
from .destinations import FOLDER_FOR_CARDS, is_of_another_kind, is_on_card, videos_folder

SAME = "same"  # the preset for a video like its source. The others are the purposes, and the editors' formats
SAMPLE_CLIP = Path(str(resources.files("stabilizer.clips") / "mountain_path.mp4"))
DECLARATIONS = {declaration.name: declaration for declaration in declarations()}
FRAMING_SETTINGS = "size", "aspect", "rescale", "position_x", "position_y", "roll"
_TIMED_SETTINGS = "start", "end", *REGIONS, "keyframe", "add_cut", "remove_cut", "gyro", "gyro_offset"
# These belong to one clip, and stay with it when it is given the settings of another.
PER_CLIP_SETTINGS = *FRAMING_SETTINGS, *_TIMED_SETTINGS, "whole_clip", "fps", "as_one"
# How a clip is steadied and filtered. The lens and the readout describe its camera.
LOOK_SETTINGS = tuple(
    name
    for name, each in DECLARATIONS.items()
    if (each.heading, each.stages) in (SHOT, TRACKING, STEADINESS, CAMERA, FRAMING, FILTERS)
    and name not in (*PER_CLIP_SETTINGS, "lens", "readout")
)
_OUTPUT_SETTINGS = [
    name for name, each in DECLARATIONS.items() if (each.heading, each.stages) in (PURPOSE, OUTPUT)
]
_KEYS = count()


class FilterSlot(NamedTuple):
    """A filter of a chain, and whether it is switched on."""

    filter: Filter
    enabled: bool = True


class DisabledFilter(NamedTuple):
    """A filter that is switched off. Settings have no place for one, so the clip keeps it."""

    chain: str  # "pre" or "post"
    position: int  # among the chain's slots, from 0
    text: str


@dataclass(frozen=True)
class ProjectClip:
    """A file or a recording, with its settings and export choices. An edited copy has the same `key`."""

    source: Path
    settings: Settings = field(default_factory=Settings)
    disabled_filters: tuple[DisabledFilter, ...] = ()
    format: str = VIDEO  # or one of EXPORTS
    destination: Path | None = None  # a file or a folder; None for `default_folder`
    timeline_fps: float | None = None  # of the editor that the format is for
    later_parts: tuple[Path, ...] = ()  # of a recording whose first file is `source`
    key: int = field(default_factory=_KEYS.__next__, compare=False)

    @property
    def parts(self) -> tuple[Path, ...]:
        return self.source, *self.later_parts

    @property
    def recording(self) -> Source:
        """What is analysed and played."""
        return as_source(self.parts)

    @property
    def name(self) -> str:
        return self.source.name + (f" ({len(self.parts)} files)" if self.later_parts else "")

    @property
    def is_trimmed(self) -> bool:
        return bool(self.settings.start or self.settings.end)

    @property
    def may_write_chapters(self) -> bool:
        """Whether an export could be a file for each part. As in a batch, a range rules that out."""
        is_whole_video = self.format == VIDEO and not self.is_trimmed
        return bool(self.later_parts) and is_whole_video and is_folder(self.used_destination)

    @property
    def writes_chapters(self) -> bool:
        return self.may_write_chapters and not self.settings.as_one

    @property
    def used_settings(self) -> Settings:
        """Those to preview and export with: as the preset requires, and with no mark outside the range."""
        settings = self.settings
        if settings.purpose:
            settings = for_purpose(settings) if self.format == VIDEO else replace(settings, purpose=None)
        marks: dict[str, Any] = {
            name: tuple(mark for mark in getattr(settings, name) if is_in_range(mark, settings))
            for name in MARKS
        }
        return settings if marks.items() <= vars(settings).items() else replace(settings, **marks)

    @property
    def preset(self) -> str:
        """What is written of it: SAME, a purpose, or one of EXPORTS."""
        return self.format if self.format != VIDEO else self.settings.purpose or SAME

    @property
    def default_folder(self) -> Path:
        """Where an export goes if there is no destination: beside the clip, but not into the installation.

        Nor onto a camera's card, which is small and is formatted for the next shoot.
        """
        if self.source == SAMPLE_CLIP:
            return videos_folder()
        return videos_folder() / FOLDER_FOR_CARDS if is_on_card(self.source) else self.source.parent

    @property
    def used_destination(self) -> Path:
        """The file or folder to write to. A file that was named for another preset gives only its folder."""
        destination = self.destination or self.default_folder
        if is_of_another_kind(destination, self.format, self.settings) and not is_folder(destination):
            return destination.parent
        return destination

    @property
    def has_timed_edits(self) -> bool:
        """Whether any of its settings counts from its first frame."""
        return any(getattr(self.settings, name) != DECLARATIONS[name].default for name in _TIMED_SETTINGS)

    def duplicate(self) -> "ProjectClip":
        """A second clip of the same files, with the same choices."""
        return replace(self, key=next(_KEYS))

    def with_settings(self, **values: Any) -> "ProjectClip":
        """A copy with these settings changed. Raises SettingsError for a value that is not allowed."""
        return replace(self, settings=with_files(with_changes(self.settings, **values), Path.absolute))

    def with_preset(self, preset: str) -> "ProjectClip":
        """A copy that is exported in this way. Its own settings stay, under those that the preset requires.

        Only an editor's codec is left behind on the way back to SAME, which would not be that otherwise.
        """
        if preset == self.preset:
            return self
        is_format = preset in EXPORTS
        values: dict[str, Any] = {"purpose": None if is_format or preset == SAME else preset}
        if preset == SAME and requested_codec(self.settings) in ("prores", "dnxhr"):
            values |= dict.fromkeys(("codec", "prores_profile", "dnxhr_profile", "container"))
        return replace(self, settings=replace(self.settings, **values), format=preset if is_format else VIDEO)

    def with_style(self, style: str) -> "ProjectClip":
        return self.with_settings(**style_values(style))

    def with_choices_of(self, other: "ProjectClip") -> "ProjectClip":
        """A copy with the other's settings and export choices, but its own PER_CLIP_SETTINGS.

        A destination is taken over only if it is a folder.
        """
        return replace(
            other,
            source=self.source,
            later_parts=self.later_parts,
            key=self.key,
            settings=_with_own_values(other.settings, self.settings),
            destination=other.destination if other._has_folder else self.destination,
        )

    def exported_like(self, other: "ProjectClip") -> "ProjectClip":
        """A copy with the other's preset, its settings of the file, and any folder of its own."""
        values = {name: getattr(other.settings, name) for name in _OUTPUT_SETTINGS}
        return replace(
            self,
            settings=replace(self.settings, **values),
            format=other.format,
            timeline_fps=other.timeline_fps,
            destination=other.destination if other._has_folder else self.destination,
        )

    @property
    def _has_folder(self) -> bool:
        return self.destination is None or is_folder(self.destination)

    def filter_slots(self, chain: str) -> list[FilterSlot]:
        """The filters of the chain "pre" or "post" in order, with those that are switched off."""
        slots = [FilterSlot(each) for each in parse(getattr(self.settings, chain))]
        for name, position, text in self.disabled_filters:
            if name == chain:
                slots[position:position] = [FilterSlot(each, enabled=False) for each in parse(text)]
        return slots

    def with_filter_slots(self, chain: str, slots: Sequence[FilterSlot]) -> "ProjectClip":
        enabled = [slot.filter for slot in slots if slot.enabled]
        disabled = [each for each in self.disabled_filters if each.chain != chain]
        disabled += [
            DisabledFilter(chain, position, str(slot.filter))
            for position, slot in enumerate(slots)
            if not slot.enabled
        ]
        return replace(self.with_settings(**{chain: enabled}), disabled_filters=tuple(disabled))

    def relinked_in(self, folder: Path) -> "ProjectClip":
        """A copy in which each lost file is the one of the same name in `folder`, if that is there."""
        source, *later = (
            folder / part.name if not part.exists() and (folder / part.name).exists() else part
            for part in self.parts
        )
        return self if (source, *later) == self.parts else replace(self, source=source, later_parts=(*later,))

    def export_job(self) -> ExportJob:
        destination = None if (used := self.used_destination) == self.source.parent else used
        as_one = bool(self.later_parts) and not self.writes_chapters
        settings = replace(self.used_settings, as_one=as_one, chapters=True, one_pass=False)
        return ExportJob(
            self.recording, settings, self.format, destination, self.timeline_fps, self.writes_chapters
        )


def with_look(settings: Settings, look: Settings) -> Settings:
    """The settings with the LOOK_SETTINGS of `look`, but for any that does not go with those that stay."""
    values = {name: getattr(look, name) for name in LOOK_SETTINGS}
    with suppress(SettingsError):
        return replace(settings, **values)
    for name, value in [*values.items()] * 2:  # one may need a later one to make way
        if getattr(settings, name) != value:
            with suppress(SettingsError):
                settings = replace(settings, **{name: value})
    return settings


@lru_cache  # most of a day's clips have equal settings
def _with_own_values(shared: Settings, own: Settings) -> Settings:
    return replace(shared, **{name: getattr(own, name) for name in PER_CLIP_SETTINGS})


def is_in_range(mark: Region, settings: Settings) -> bool:
    """Whether a mark lies between the in and out points."""
    return not isinstance(mark, TimedRegion) or settings.start <= mark.start < (settings.end or math.inf)
