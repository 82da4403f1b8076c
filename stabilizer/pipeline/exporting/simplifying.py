"""Making a plan again without what a format cannot hold."""

from dataclasses import replace

from ...core.geometry import FULL_FRAME
from ...exporters.mesh_file import BORDERS
from ...path.data import PlanData
from ...settings.export_formats import EXPORTS
from ...settings.purposes import for_purpose
from ...settings.schema import Settings, border_mode
from ..planning import plan_motion


def as_format_allows(plan: PlanData, format: str) -> tuple[PlanData, list[str]]:
    """The plan, made again without what the format cannot hold, and a warning for each such thing."""
    settings, warnings = settings_for_format(plan.settings, format)
    keeps_bars = plan.corrections.crop.reframes or EXPORTS[format].for_plugin
    if plan.motion.active_area != FULL_FRAME and not keeps_bars:
        warnings.append("the black bars will move with the picture, so crop them in the editor")
    if settings is plan.settings:
        return plan, warnings
    return plan_motion(plan.motion.analysed, settings, plan.files), warnings


def settings_for_format(settings: Settings, format: str) -> tuple[Settings, list[str]]:
    """The settings to plan with for a format, and a warning for each thing that it cannot hold."""
    warnings = ["the filters are left out"] if settings.pre or settings.post else []
    settings = for_purpose(settings)
    for_plugin = EXPORTS[format].for_plugin
    is_rigid = not EXPORTS[format].holds_mesh
    if is_rigid and settings.model == "mesh":
        warnings.append(
            f"{format} holds only shift, roll and scale, so the mesh is left out; mesh and stmap carry it"
        )
        if settings.straighten:
            warnings.append(f"{format} cannot straighten a lens, so its distortion stays; mesh and stmap can")
        settings = replace(settings, model="similarity", straighten=False)
    if is_rigid and settings.readout is not None:
        settings = replace(settings, readout=None)
    border = border_mode(settings)
    if settings.full_frame or (border and (is_rigid or (for_plugin and border not in BORDERS))):
        verb = "blur" if border == "blur" else "fill"
        warnings.append(f"{format} cannot {verb} a border, so it zooms to hide it")
        zoom = settings.zoom.replace("none", "constant")
        settings = replace(settings, border=None, full_frame=False, zoom=zoom)
    elif settings.border == "fill":
        warnings.append(f"{format} cannot fill a border, so that is left to the editor")
    if EXPORTS[format].keeps_frame and (settings.size or settings.aspect):
        warnings.append(f"{format} keeps the source's frame, so the size or aspect is left out")
        settings = replace(settings, size=None, aspect=None, purpose=None)
    if for_plugin and settings.interpolation != "bicubic":
        warnings.append(f"the plug-in's interpolation is bicubic, not {settings.interpolation}")
    if format == "mesh" and (settings.size or settings.aspect):
        warnings.append(
            "the plug-in cannot change a frame's size, so it fits the output's shape into the middle of it"
        )
    if (EXPORTS[format].keeps_frame or for_plugin) and not settings.rescale:
        warnings.append(f"{format} keeps the source's frame, so the crop is enlarged to that")
        settings = replace(settings, rescale=True)
    return settings, warnings
