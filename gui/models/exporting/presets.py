"""The presets in people's words, and the settings that each leaves to be chosen."""

import re
from typing import NamedTuple

from stabilizer.batch.exports import VIDEO
from stabilizer.batch.projects.clip import SAME, ProjectClip
from stabilizer.batch.scan import SEQUENCE_SUFFIXES
from stabilizer.preview import as_exported
from stabilizer.settings.export_formats import EXPORTS
from stabilizer.settings.schema import requested_codec, switched_on

from ..wording.messages import in_window_words, sentence

EDITOR = "editor"  # the kind of every preset that is one of EXPORTS
FILE_SETTINGS = "codec", "prores_profile", "dnxhr_profile", "container", "audio", "metadata"


class PresetKind(NamedTuple):
    """The words and the icon of one of the Export tab's large buttons."""

    title: str
    line: str
    icon: str
    help: str


# fmt: off
KINDS = {
    SAME: PresetKind(
        "Same as the source", "Its own format, with all its data", "content-duplicate",
        "The same kind of file, codec, sound and camera data, only steadier."),
    "editing": PresetKind(
        "For editing", "ProRes, with the timecode", "movie-open-outline",
        "A large MOV that every editor plays smoothly: ProRes or DNxHR, with uncompressed sound. "
        "HDR, interlace and the timecode are kept."),
    "sharing": PresetKind(
        "For sharing", "An MP4 that plays everywhere", "share-variant-outline",
        "H.264 with AAC sound. HDR and interlace become ordinary video. "
        "The place, the date and the camera's other data are left out."),
    "vertical": PresetKind(
        "Vertical", "For sharing, cut to 9:16", "cellphone",
        "As for sharing, cut to 9:16 and not enlarged. A clip that is vertical already is not cut."),
    EDITOR: PresetKind(
        "To an editor's plug-in", "The correction, with no new video", "puzzle-outline",
        "A small file with which your editor steadies the original itself, so nothing is encoded twice."),
}
# For each of EXPORTS: whom it is for, and what to do with it.
EDITORS = {
    "mesh": (
        "Resolve, Natron, Nuke (OpenFX)",
        "Put the effect Stabilizer first on the clip, and set its Mesh file to this file."),
    "kdenlive": ("Kdenlive", "Open this project in Kdenlive. Keep its mesh file beside it."),
    "shotcut": ("Shotcut", "Open this project in Shotcut. Keep its mesh file beside it."),
    "after-effects": (
        "After Effects keyframes", "Paste the file's text on the clip's layer, at its first frame."),
    "blender": ("Blender script", "Run it in Blender's Text Editor, which adds the clip to the sequencer."),
    "fusion": ("Fusion node, also in Resolve", "Drop it on the node graph, and connect it after the clip."),
    "mlt": ("MLT XML, for melt", "Render it with melt, or open it in Shotcut."),
    "vidstab": ("FFmpeg's vid.stab", "Give it to the filter vidstabtransform."),
    "stmap": ("ST maps, for a compositor", "A folder with an image for each frame, for an STMap node."),
    "csv": ("Spreadsheet (CSV)", "The moves of each frame, as a table."),
    "json": ("Your own code (JSON)", "The moves and the mesh of each frame."),
}
# fmt: on


def kind_of(preset: str) -> str:
    return EDITOR if preset in EXPORTS else preset


def preset_title(preset: str) -> str:
    return EDITORS[preset][0] if preset in EXPORTS else KINDS[preset].title


def editor_advice(format: str) -> str:
    is_rigid = not EXPORTS[format].holds_mesh
    return EDITORS[format][1] + " It holds shift, roll and zoom, but no wobble." * is_rigid


def departs_from_source(clip: ProjectClip) -> bool:
    """Whether a clip's own choices make another kind of file of "the same as the source"."""
    return clip.preset == SAME and bool(switched_on(clip.settings, FILE_SETTINGS))


def open_choices(clip: ProjectClip) -> set[str]:
    """The names of the settings, and of the clip's other choices, that have an effect on its export."""
    names = {"hardware", "memory_budget"}
    if clip.format != VIDEO:
        names |= set() if EXPORTS[clip.format].keeps_frame else {"size"}
        return names if clip.format == "mesh" else names | {"timeline_fps"}
    names |= {"interpolation", "compare", "debug_view"}
    names |= set() if clip.preset == "vertical" else {"size"}
    codec = requested_codec(clip.used_settings)
    named = clip.destination.suffix if clip.destination else ""
    has_images = (named or clip.source.suffix).lower() in SEQUENCE_SUFFIXES
    if clip.preset == SAME:
        names |= {"codec", "container", "audio", "metadata"}
        names |= {"skip_blurred"} if has_images or clip.settings.skip_blurred else set()
    else:
        names |= {"sound"}
    if clip.preset == "editing":
        names |= {"editing_codec", "editing_container"} if codec == "dnxhr" else {"editing_codec"}
    if codec in ("prores", "dnxhr"):
        names |= {f"{codec}_profile"}
    elif codec != "ffv1":
        names |= {"crf", "bitrate", "preset"}
    names |= {"as_one"} if clip.later_parts else set()
    return names if codec == "av1" else names | {"encoder_threads"}


def left_out(clip: ProjectClip | None) -> list[str]:
    """A sentence for each thing that the clip's format cannot hold. The preview leaves it out too."""
    if not clip:
        return []
    _, warnings = as_exported(clip.used_settings, clip.format)
    return [sentence(in_window_words(re.sub(f"^{clip.format} ", "this format ", each))) for each in warnings]
