"""MLT XML: a plain file for melt and Shotcut, and a Kdenlive project."""

import json
import re
from collections.abc import Iterable, Mapping
from itertools import accumulate
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from ..core.errors import OutputError
from .timeline import EditorTimeline

KDENLIVE_VERSION = "1.04"  # of the document, as Kdenlive 22.12 writes it; later releases upgrade it
_FIRST_BIN_ID = 2


def as_mlt(timeline: EditorTimeline) -> str:
    """MLT XML of the clip's parts in turn, each with a keyframed `affine` filter."""
    root, parts = _document(timeline, "main"), _named_parts(timeline, "mlt")
    for name, part in parts.items():
        rectangles, angles = _keyframes(part, first=0)
        effect = {
            "mlt_service": "affine", "background": "colour:black", "shotcut:filter": "affineSizePosition",
            "transition.distort": "1", "transition.rect": rectangles, "transition.fix_rotate_x": angles,
        }  # fmt: skip
        _add(_add(root, "producer", {"id": name}, _clip(part)), "filter", _span(part), effect)
    playlist = _add(root, "playlist", {"id": "main"})
    for name, part in parts.items():
        _add(playlist, "entry", {"producer": name} | _span(part))
    return _text(root)


def as_kdenlive(timeline: EditorTimeline) -> str:
    """A project with the clip's parts in its bin and on its timeline, each with a keyframed Transform."""
    root, parts = _document(timeline, "main_bin"), _named_parts(timeline, "kdenlive")
    *positions, length = accumulate((len(part.frames) for part in parts.values()), initial=0)
    whole = {"in": "0", "out": str(length - 1)}
    clips = {
        name: _clip(part) | {"kdenlive:id": str(number)}
        for number, (name, part) in enumerate(parts.items(), _FIRST_BIN_ID)
    }
    kinds = ["audio", "video"] if timeline.has_audio else ["video"]

    for name, clip in clips.items():
        _add(root, "producer", {"id": name}, clip)
    settings = {"version": KDENLIVE_VERSION, "activeTrack": str(len(kinds) - 1)}
    if timeline.has_audio:  # so that video and audio move together
        pairs = (
            [{"type": "Leaf", "leaf": "clip", "data": f"{track}:{position}"} for track in range(len(kinds))]
            for position in positions
        )
        settings["groups"] = json.dumps([{"type": "AVSplit", "children": leaves} for leaves in pairs])
    properties = {f"kdenlive:docproperties.{name}": value for name, value in settings.items()}
    project_bin = _add(root, "playlist", {"id": "main_bin"}, properties | {"xml_retain": "1"})
    for name in clips:
        _add(project_bin, "entry", {"producer": name})

    black = {"mlt_service": "color", "resource": "black", "mlt_image_format": "rgba", "set.test_audio": "0"}
    _add(root, "producer", {"id": "black_track"} | whole, black | {"length": str(2**31 - 1)})
    entries = {kind: _add_track(root, kind, clips, parts) for kind in kinds}
    for entry, part in zip(entries["video"], parts.values(), strict=True):
        # Kdenlive counts an effect's keyframes from the start of the file, wherever the clip is trimmed.
        rectangles, angles = _keyframes(part, first=part.frames[0])
        effect = {
            "mlt_service": "qtblend", "kdenlive_id": "qtblend", "rect": rectangles, "rotation": angles,
            "compositing": "0", "distort": "0", "rotate_center": "1",
        }  # fmt: skip
        _add(entry, "filter", {}, effect)

    tractor = _add(root, "tractor", {"id": "timeline"} | whole)
    for name in ("black_track", *kinds):
        _add(tractor, "track", {"producer": name})
    for track, kind in enumerate(kinds, 1):
        mixer = {"mlt_service": "mix", "sum": "1"} if kind == "audio" else {"mlt_service": "qtblend"}
        built_in = {"a_track": "0", "b_track": str(track), "always_active": "1", "internal_added": "237"}
        _add(tractor, "transition", {}, mixer | built_in)
    return _text(root)


def _named_parts(timeline: EditorTimeline, format: str) -> dict[str, EditorTimeline]:
    """Each part's own timeline, by the name of its producer."""
    return {f"clip{number or ''}": part for number, part in enumerate(timeline.by_part(format))}


def _add_track(
    root: Element, kind: str, clips: Mapping[str, Mapping[str, str]], parts: Mapping[str, EditorTimeline]
) -> list[Element]:
    """Add a Kdenlive track, "audio" or "video", that holds the parts. Returns their entries."""
    is_audio = kind == "audio"
    without = {"set.test_audio": str(int(not is_audio)), "set.test_image": str(int(is_audio))}
    marked = {"kdenlive:audio_track": "1"} if is_audio else {}
    for name, clip in clips.items():
        _add(root, "producer", {"id": f"{kind}_{name}"}, {**clip, **without})
    playlists = [_add(root, "playlist", {"id": f"{kind}_{number}"}, marked) for number in range(2)]
    track = _add(root, "tractor", {"id": kind}, marked | {"kdenlive:timeline_active": "1"})
    for playlist in playlists:  # the second is for mixes
        _add(track, "track", {"producer": playlist.attrib["id"], "hide": "video" if is_audio else "audio"})
    return [
        _add(
            playlists[0],
            "entry",
            {"producer": f"{kind}_{name}", **_span(parts[name])},
            {"kdenlive:id": clip["kdenlive:id"]},
        )
        for name, clip in clips.items()
    ]


def _document(timeline: EditorTimeline, main: str) -> Element:
    width, height = timeline.frame_size
    profile = {
        "description": f"{width}x{height} {float(timeline.rate):.5g} fps",
        "width": width, "height": height, "progressive": 1, "sample_aspect_num": 1, "sample_aspect_den": 1,
        "display_aspect_num": width, "display_aspect_den": height,
        "frame_rate_num": timeline.rate.numerator, "frame_rate_den": timeline.rate.denominator,
    }  # fmt: skip
    root = Element("mlt", LC_NUMERIC="C", producer=main)
    _add(root, "profile", {name: str(value) for name, value in profile.items()})
    return root


def _clip(timeline: EditorTimeline) -> dict[str, str]:
    """The properties of the clip's producer."""
    if re.search("[\x00-\x1f\ud800-\udfff]", str(timeline.clip)):
        raise OutputError(f"{timeline.clip}: has a character in its name that XML cannot hold")
    clip = {"mlt_service": "avformat", "resource": str(timeline.clip)}
    if timeline.plan.motion.geometry.pixel_aspect != 1:  # or MLT turns the stored pixels, which shears
        wide, high = (str(round(side)) for side in timeline.source)
        clip |= {"set.meta.media.width": wide, "set.meta.media.height": high, "set.aspect_ratio": "1"}
    return clip


def _span(timeline: EditorTimeline) -> dict[str, str]:
    return {"in": str(timeline.frames[0]), "out": str(timeline.frames[-1])}


def _keyframes(timeline: EditorTimeline, first: int) -> tuple[str, str]:
    """Keyframes, numbered from `first`, of the picture's rectangle and its clockwise turn in degrees."""
    factors, shifts = timeline.transforms
    sizes = np.abs(factors)[:, None] * timeline.source
    corners = np.column_stack([shifts.real, shifts.imag]) + (timeline.frame_size - sizes) / 2

    def animated(values: Iterable[str]) -> str:
        return ";".join(f"{number}={value}" for number, value in enumerate(values, first))

    return (
        animated("{:.3f} {:.3f} {:.3f} {:.3f} 1".format(*row) for row in np.hstack([corners, sizes])),
        animated(f"{angle:.5f}" for angle in np.degrees(np.angle(factors))),
    )


def _add(
    parent: Element, tag: str, attributes: dict[str, str], properties: Mapping[str, str] | None = None
) -> Element:
    child = SubElement(parent, tag, attributes)
    for name, value in (properties or {}).items():
        SubElement(child, "property", name=name).text = value
    return child


def _text(root: Element) -> str:
    indent(root)
    return tostring(root, "unicode", xml_declaration=True) + "\n"
