"""The public `export`."""

from fractions import Fraction

from ..core.files import PathLike
from ..core.sources import SourceLike, absolute_source, as_source
from ..pipeline.exporting import export_plan
from ..settings.export_formats import EXPORTS
from ..settings.schema import accept
from ..settings.values import Choice
from .planning import Plan, plan_data


def export(
    plan: Plan,
    format: str,
    destination: PathLike,
    *,
    source: SourceLike | None = None,
    timeline_fps: float | Fraction | str | None = None,
    overwrite: bool = False,
) -> tuple[str, ...]:
    """Write a plan in one of the formats of docs/exports.md. Returns a warning for each thing left out.

    `source` is the clip that the editor will use. By default it is the one that was analysed.
    """
    format, data = accept("format", Choice(tuple(EXPORTS)), format), plan_data(plan)
    clip = data.motion.analysed.source if source is None else absolute_source(as_source(source))
    return export_plan(data, format, destination, clip, timeline_fps, overwrite=overwrite)
