"""What the plan in the viewer achieves, what it still waits for, and what the user could do, in words."""

from collections.abc import Iterator

from stabilizer import Settings
from stabilizer.preview import PlanSummary, SpanKind, describe_camera
from stabilizer.settings.schema import border_mode

from .formatting import format_time
from .preview.pipeline import PreviewPipeline
from .wording.words import TIMES

LEAST_ZOOM = 1.005  # that is worth a word


def figures(preview: PreviewPipeline) -> list[str]:
    """A line for each figure. One that is not known yet has an ellipsis."""
    summary, removed = preview.plan_summary, preview.shake_removed
    lines = [
        "Shake removed: " + ("…" if removed is None else f"{removed:.0%}"),
        "Picture kept: " + (_describe_kept(summary) if summary else "…"),
        "Zoom: " + (_describe_zoom(summary) if summary else "…"),
    ]
    if summary and (gyro := summary.camera.gyro):
        lines.append("Gyro: " + (f"used, with a score of {gyro.score:.2f}" if gyro.used else "passed over"))
    if summary and border_mode(summary.plan.settings) == "fill":
        lines.append(f"Filled border: {summary.share_filled:.1%}")
    if summary and summary.plan.settings.speed > 1:
        lines.append(f"Length: {format_time(summary.length)}, with no sound")
    if summary and summary.plan.settings.skip_blurred:
        lines.append(f"Left out as blurred: {summary.share_skipped:.0%} of the frames")
    return lines


def advice(preview: PreviewPipeline) -> Iterator[str]:
    """A sentence or two for each thing that is not as the settings ask, the most pressing first."""
    if not preview.clip:
        return
    settings, kinds = preview.clip.settings, {span.kind for span in preview.spans}
    for name, without_it in preview.missing.items():
        yield f"Until the clip has been analysed for {name}, {without_it}."
    if preview.clip.used_settings != settings:
        yield "A mark outside the in and out points is not used. Mark the subject between them."
    if settings.follow and not (settings.aspect or settings.size):
        yield "To follow the subject, choose an aspect under Frame."
    if preview.missing:  # the rest may change
        return
    for warning in preview.plan_summary.camera_warnings if preview.plan_summary else ():
        yield _sentence(warning.replace("with --lens", "under Gyro"))
    if SpanKind.LOST in kinds:
        yield "The subject is lost in the pink stretches. If it shows there, mark it again."
    if SpanKind.UNLEVELLED in kinds:
        yield "Too few lines show which way is up, so the olive stretches are not levelled. Roll can do that."
    if SpanKind.CROP_LIMITED in kinds:
        yield _about_the_zoom_limit(settings)


def camera_lines(preview: PreviewPipeline) -> list[str]:
    """The report's lines about the gyro and the lens, and its notes."""
    summary = preview.plan_summary
    if not summary or (preview.analysis_progress and "the gyro" in preview.missing):
        return ["Gyro: …"]
    gyro, lens, notes = summary.camera
    absent = "off" if summary.plan.settings.gyro == "off" else "no usable telemetry was found"
    return [*[f"Gyro: {absent}."] * (not gyro), *describe_camera(gyro, lens), *(f"Note: {n}." for n in notes)]


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def _describe_kept(summary: PlanSummary) -> str:
    varies = summary.mean_kept >= summary.share_kept + 0.01
    return f"{summary.share_kept:.0%}" + f", {summary.mean_kept:.0%} on average" * varies


def _describe_zoom(summary: PlanSummary) -> str:
    zooms = {"for shake": summary.shake_zoom, "for levelling": summary.level_zoom}
    return (
        ", ".join(f"{zoom:.2f}{TIMES} {why}" for why, zoom in zooms.items() if zoom >= LEAST_ZOOM) or "none"
    )


def _about_the_zoom_limit(settings: Settings) -> str:
    if settings.zoom == "none":
        return "The amber stretches would need a zoom to be steadier. Choose one under Advanced."
    other_way = "" if border_mode(settings) else ", or choose the style full-frame,"
    return f"The zoom limit holds the amber stretches back. Raise it{other_way} to steady them more."
