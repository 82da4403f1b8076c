"""What the plan in the viewer achieves, what it still waits for, and what the user could do, in words."""

from collections.abc import Iterator

from stabilizer import Settings
from stabilizer.batch.exports import VIDEO
from stabilizer.batch.projects.clip import is_in_range
from stabilizer.preview import ClipFigures, PlanSummary, SpanKind, describe_camera
from stabilizer.settings.purposes import is_reframed
from stabilizer.settings.schema import MARKS, border_mode

from ..bin.troubles import notable_troubles
from ..preview.pipeline import PreviewPipeline
from ..wording.formatting import format_length
from ..wording.messages import in_window_words, sentence
from ..wording.words import TIMES

LEAST_ZOOM = 1.005  # that is worth a word
_WITH_REMEDIES = SpanKind.UNTRACKED, SpanKind.UNSURE, SpanKind.REDUCED  # several, and none is the usual one


def details(preview: PreviewPipeline) -> list[str]:
    """A few words for each figure beside the two main ones, the rarest first."""
    lines = [f"Draft: {preview.draft_reason}"] if preview.draft_reason else []
    if not (summary := preview.plan_summary):
        return lines
    settings = summary.plan.settings
    if settings.speed > 1:
        length = f"{summary.length:.1f} s" if summary.length < 60 else format_length(summary.length)
        lines.append(f"{length} long, with no sound")
    if settings.skip_blurred:
        lines.append(f"{summary.share_skipped:.0%} left out as blurred")
    if border_mode(settings) == "fill":
        lines.append(f"{summary.share_filled:.1%} filled")
    if gyro := summary.camera.gyro:
        lines.append("Gyro used" if gyro.used else "Gyro passed over")
    lines.append(_describe_zoom(summary))
    if summary.mean_kept >= summary.share_kept + 0.01:
        lines.append(f"{summary.mean_kept:.0%} kept on average")
    return lines


def advice(preview: PreviewPipeline) -> Iterator[str]:
    """A sentence or two for each thing that is not as the settings ask, the most pressing first."""
    if not preview.clip:
        return
    settings, kinds = preview.clip.settings, {span.kind for span in preview.spans}
    for name, without_it in preview.missing.items():
        yield f"Until the clip has been analysed for {name}, {without_it}."
    if not all(is_in_range(mark, settings) for name in MARKS for mark in getattr(settings, name)):
        yield "A mark outside the in and out points is not used. Place it between them."
    if settings.follow and not is_reframed(settings):
        yield "To follow the subject, choose an aspect under Frame."
    if preview.clip.format != VIDEO and (settings.pre or settings.post):
        yield "Filters are left out of an export to an editor."
    if preview.missing:  # the rest may change
        return
    summary = preview.plan_summary
    for warning in (*summary.camera_warnings, *summary.scene_warnings) if summary else ():
        yield sentence(in_window_words(warning))
    if SpanKind.LOST in kinds:
        yield "The subject is lost for a while. Where it is in view, mark it again."
    if SpanKind.UNLEVELLED in kinds:
        yield "Too few lines show which way is up, so some of the clip is not levelled. Draw the horizon."
    if preview.plan_summary and not kinds.isdisjoint(_WITH_REMEDIES):
        troubles = notable_troubles(ClipFigures.of(preview.plan_summary, shake_removed=1))
        for kind in filter(troubles.__contains__, _WITH_REMEDIES):
            yield f"{troubles[kind]}. Click its mark in the timeline for what may help."
    if SpanKind.CROP_LIMITED in kinds:
        yield _about_the_zoom_limit(settings)
    if preview.plan_summary and not preview.draft_reason:
        yield "Play it, and export it if it looks right."


def camera_lines(preview: PreviewPipeline) -> list[str]:
    """The report's lines about the gyro and the lens, and its notes."""
    summary = preview.plan_summary
    if not summary or (preview.analysis_progress and "the gyro" in preview.missing):
        return ["Gyro: not known until the clip is analysed."]
    gyro, lens, notes = summary.camera
    absent = "off" if summary.plan.settings.gyro == "off" else "no usable record was found"
    return [*[f"Gyro: {absent}."] * (not gyro), *describe_camera(gyro, lens), *(f"Note: {n}." for n in notes)]


def _describe_zoom(summary: PlanSummary) -> str:
    zooms = {"for shake": summary.shake_zoom, "for levelling": summary.level_zoom}
    parts = [f"{zoom:.2f}{TIMES} {why}" for why, zoom in zooms.items() if zoom >= LEAST_ZOOM]
    return f"Zoom {', '.join(parts)}" if parts else "No zoom"


def _about_the_zoom_limit(settings: Settings) -> str:
    if settings.zoom == "none":
        return "Some shake is left that would need a zoom. Allow one under Frame."
    other_way = "" if border_mode(settings) or settings.speed > 1 else ", or choose Full frame"
    return f"In places there is no room to steady it more. Slide towards More steadiness{other_way}."
