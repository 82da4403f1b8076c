"""Saying what an edit did, from the clips before and after it."""

from functools import lru_cache

from stabilizer import Settings
from stabilizer.batch.projects.clip import DECLARATIONS, ProjectClip

from ..project.project import Clips
from ..wording.formatting import setting_title
from .style import SCALED, STYLED, place_of, style_of

# What is not called by its setting's title. The first ones are a clip's own fields.
_NAMES = {
    "settings": "", "key": "", "source": "file", "later_parts": "file", "disabled_filters": "filters",
    "start": "in and out", "end": "in and out", "whole_clip": "in and out",
    "keyframe": "keyframes", "add_cut": "cuts",
    "remove_cut": "cuts", "pre": "filters", "post": "filters", "position_x": "framing",
    "position_y": "framing", "ignore": "masks", "hold": "subject", "follow": "subject",
    "roll": "rotation", "horizon": "levelling", "full_frame": "edges", "rescale": "enlarging",
    "model": "what is corrected", "detector": "tracking", "straighten": "straightening",
}  # fmt: skip
# One item of each setting that is a list.
_ITEMS = {
    "keyframe": "a keyframe", "add_cut": "a cut", "ignore": "a mask", "hold": "a subject to hold",
    "follow": "a subject to follow", "scene": "a mark of the scene",
}  # fmt: skip


def describe_edit(before: Clips, after: Clips) -> str:
    """A few words to follow "Undo", such as "removing 3 clips" or "the change of aspect"."""
    earlier = {clip.key: clip for clip in before}
    kept = [clip for clip in after if clip.key in earlier]
    added, removed = len(after) - len(kept), len(before) - len(kept)
    changed = [clip for clip in kept if clip is not earlier[clip.key] and clip != earlier[clip.key]]
    if added:
        return "splitting the recording" if removed else f"adding {_clips(added)}"
    if removed:
        return "joining the clips" if changed else f"removing {_clips(removed)}"
    if not changed:
        return "the change of order"
    if len(changed) == 1 and (
        words := _describe_directing(earlier[changed[0].key].settings, changed[0].settings)
    ):
        return words
    names: set[str] = set()
    for clip in changed:
        if len(names := names | _differences(earlier[clip.key], clip)) > 1:
            break
    what = names.pop() if len(names) == 1 else "settings"
    return f"the change of {what}" + f" in {_clips(len(changed))}" * (len(changed) > 1)


def _describe_directing(before: Settings, after: Settings) -> str:
    """For an edit that has a name of its own, though it may set several things. Or else empty."""
    changed = {name for name, value in vars(after).items() if value != vars(before)[name]}
    if len(lists := changed & _ITEMS.keys()) == 1 and len(changed) <= 2:  # as a subject and its aspect
        (name,) = lists
        if verb := {1: "adding", -1: "removing"}.get(len(getattr(after, name)) - len(getattr(before, name))):
            return f"{verb} {_ITEMS[name]}"
    if changed & {*SCALED} and changed <= {*STYLED} and place_of(after):
        return f"the change of {'steadiness' if style_of(before) == style_of(after) else 'style'}"
    return ""


def _differences(first: ProjectClip, second: ProjectClip) -> set[str]:
    return _changed_fields(first, second) | _changed_settings(first.settings, second.settings)


@lru_cache  # most of a day's clips have equal settings
def _changed_settings(first: Settings, second: Settings) -> set[str]:
    return _changed_fields(first, second)


def _changed_fields(first: object, second: object) -> set[str]:
    return {_in_words(name) for name, value in vars(first).items() if value != vars(second)[name]} - {""}


def _in_words(name: str) -> str:
    if name in _NAMES or name not in DECLARATIONS:
        return _NAMES.get(name, name.replace("_", " "))
    title = setting_title(name)
    first_word = title.split()[0]
    return title[0].lower() + title[1:] if first_word.istitle() else title


def _clips(count: int) -> str:
    return "a clip" if count == 1 else f"{count} clips"
