"""Handing a plan to an editor, which applies it with no new encode."""

from dataclasses import replace
from fractions import Fraction
from math import ceil
from pathlib import Path

import numpy as np

from ..core.errors import SourceError
from ..core.files import PathLike, check_destination, place, write_text
from ..core.frame import planar
from ..core.geometry import FULL_FRAME
from ..core.timing import exact_rate
from ..core.video_info import VideoInfo
from ..exporters import blender, data, mlt, stmap, transforms
from ..exporters.timeline import EditorTimeline, sampled
from ..path.planning import Plan
from ..settings.schema import accept, border_mode
from ..settings.values import EXPORTS, Choice, Rate
from ..video.read.image_sequence import open_clip
from ..video.write.images import check_images, check_leftovers
from ..warp.placement import Placement
from .output import unused_rate
from .pairing import check_clip
from .rendering import clip_for

_WRITERS = {
    "json": data.as_json, "csv": data.as_csv, "vidstab": transforms.as_vidstab, "mlt": mlt.as_mlt,
    "kdenlive": mlt.as_kdenlive, "blender": blender.as_blender,
    "after-effects": transforms.as_after_effects, "fusion": transforms.as_fusion,
}  # fmt: skip
_WHOLE_MESH = ("json", "stmap")
_BY_FRAME = ("json", "csv", "vidstab", "stmap")  # not by time, unless a timeline's rate is given
_NAME_THE_CLIP = ("mlt", "kdenlive", "blender")


def export(
    plan: Plan,
    format: str,
    destination: PathLike,
    *,
    source: PathLike | None = None,
    timeline_fps: float | Fraction | str | None = None,
    overwrite: bool = False,
) -> tuple[str, ...]:
    """Write a plan in one of the formats of docs/exports.md. Returns a warning for each thing left out.

    `source` is the clip that the editor will use. By default it is the one that was analysed.
    """
    format, motion = accept("format", Choice(tuple(EXPORTS)), format), plan.motion
    clip = Path(source).absolute() if source is not None else motion._source
    if clip is None and format in _NAME_THE_CLIP:
        raise SourceError(f"a {format} export names its clip, so give it a source")
    path = export_path(clip or Path("frames"), format, destination, overwrite=overwrite)
    rate = None if timeline_fps is None else _timeline_rate(timeline_fps)
    by_frame, stride = rate is None and format in _BY_FRAME, 1 + motion._identity.fields
    geometry, clip_rate = motion._geometry, exact_rate(1 / (motion._interval * stride))
    skipped = round(motion._elapsed[0] * clip_rate)  # frames before the analysis began
    cropped = has_audio = False
    if clip:
        with clip_for(plan, clip) as opened:
            geometry, clip_rate, cropped = opened.info.geometry, opened.rate, any(opened.crop)
            has_audio = opened.has_audio
            check_clip(opened, motion)
            if by_frame and skipped:  # counted, since the rate may vary
                skipped = sum(1 for _ in opened.frames(0, motion._elapsed[0]))

    (plan, warnings), rate = _as_format_allows(plan, format), rate or clip_rate
    if by_frame:
        pictures = np.arange(0, len(plan), stride)
        frames = skipped + (plan._pictures.start + pictures) // stride
    else:
        frames, pictures = sampled(plan, rate, clip_rate, format)
    if format == "blender" and "\\" in (clip or Path()).as_posix():
        warnings.append("Blender takes a backslash for a slash, so rename the clip and export again")
    if cropped:
        warnings.append(
            f"the clip's container crops it to {geometry.width}x{geometry.height}; "
            "if the editor shows more, crop it first"
        )
    if format in ("mlt", "kdenlive") and np.linalg.det(geometry.orientation) < 0:
        warnings.append("the clip is tagged as mirrored; if that is ignored, flip it before the effect")
    if format == "vidstab" and geometry.pixel_aspect != 1:
        warnings.append("vid.stab knows only square pixels, so scale the clip to those before the transform")
    result = Placement.of(
        VideoInfo(planar("grey", 8), geometry), motion._picture, plan.settings
    ).result.geometry
    shapes = geometry.shown_size, result.shown_size, geometry.orientation
    timeline = EditorTimeline(
        plan, clip or Path("frames"), *shapes, clip_rate, rate, frames, pictures, has_audio
    )
    if format == "stmap":
        if clip and not plan._runs_to_the_end:
            check_old_stmaps(path, clip, float(clip_rate), timeline_fps)
        else:
            check_leftovers(check_images(path, overwrite=overwrite, inputs=()), range(frames[-1] + 1))
        stmap.write_stmaps(timeline, path, overwrite=overwrite)
    else:
        write_text(path, _WRITERS[format](timeline), overwrite=overwrite)
    return (*warnings, *unused_rate(plan.settings, clip)) if clip else tuple(warnings)


def export_path(clip: Path, format: str, destination: PathLike | None, *, overwrite: bool) -> Path:
    """Refuses one that cannot be written."""
    path = place(destination, clip, EXPORTS[format])
    if format != "stmap":
        check_destination(path, overwrite=overwrite, inputs=[clip])
        return path
    path = path / "%05d.exr" if destination is None or Path(destination).is_dir() else path
    stmap.check_suffix(path)
    check_images(path, overwrite=overwrite, inputs=[clip])
    return path


def check_old_stmaps(
    pattern: Path, source: Path, fps: float | None, timeline_fps: float | Fraction | str | None
) -> None:
    """Refuse if there are maps from beyond the clip's end. Those of its other frames may stay."""
    if (names := check_images(pattern, overwrite=True, inputs=())).existing():
        with open_clip(source, fps) as clip:
            if timeline_fps is None:
                frames = sum(1 for _ in clip.frames())
            else:
                frames = ceil(clip.duration() * _timeline_rate(timeline_fps))
        check_leftovers(names, range(frames))


def _timeline_rate(given: float | Fraction | str) -> Fraction:
    return exact_rate(accept("timeline_fps", Rate(), str(given)))


def _as_format_allows(plan: Plan, format: str) -> tuple[Plan, list[str]]:
    settings = wanted = plan.settings
    warnings = ["the filters are left out"] * bool(settings.pre or settings.post)
    if plan.motion._picture != FULL_FRAME and not (settings.size or settings.aspect):
        warnings.append("the black bars will move with the picture, so crop them in the editor")
    if format in _WHOLE_MESH:
        return plan, warnings
    if settings.model == "mesh":
        warnings.append(
            f"{format} holds only shift, roll and scale, so the mesh is left out; stmap carries it"
        )
        settings = replace(settings, model="similarity", readout=None)
    if border_mode(settings):
        warnings.append(f"{format} cannot fill a border, so it zooms to hide it")
        settings = replace(settings, border=None, zoom=settings.zoom.replace("none", "constant"))
    if format in ("vidstab", "fusion") and (settings.size or settings.aspect):
        warnings.append(f"{format} keeps the source's frame, so the size or aspect is left out")
        settings = replace(settings, size=None, aspect=None)
    return plan if settings is wanted else Plan(plan.motion, replace(settings, readout=None)), warnings
