"""Steadier video, with no gyro data or calibration.

    stabilize("shaky.mp4", "steady.mp4")

is the same as

    render("shaky.mp4", plan(analyze("shaky.mp4")), "steady.mp4")

The names in `__all__` and in `stabilizer.filters.__all__` are the whole public interface.
Other submodules are private.
"""

import logging
from importlib import import_module
from typing import TYPE_CHECKING

from .core.errors import (
    CancelledError,
    DeviceError,
    MotionError,
    OutputError,
    RangeError,
    SettingsError,
    SourceError,
    StabilizerError,
)

if TYPE_CHECKING:
    from .motion.motion import Motion
    from .path.planning import Plan, plan
    from .pipeline.analysis import analyze
    from .pipeline.exporting import export
    from .pipeline.live import Live
    from .pipeline.renderer import Renderer
    from .pipeline.rendering import render, stabilize
    from .pipeline.report import Progress, Report
    from .pipeline.settings_file import load_settings, save_settings
    from .settings.schema import Settings

__all__ = [
    "CancelledError",
    "DeviceError",
    "Live",
    "Motion",
    "MotionError",
    "OutputError",
    "Plan",
    "Progress",
    "RangeError",
    "Renderer",
    "Report",
    "Settings",
    "SettingsError",
    "SourceError",
    "StabilizerError",
    "analyze",
    "export",
    "load_settings",
    "plan",
    "render",
    "save_settings",
    "stabilize",
]

# Loaded on first use: NumPy, SciPy, PyAV and OpenCL take most of a second to import.
_HOMES = {
    "Live": ".pipeline.live",
    "Motion": ".motion.motion",
    "Plan": ".path.planning",
    "Progress": ".pipeline.report",
    "Renderer": ".pipeline.renderer",
    "Report": ".pipeline.report",
    "Settings": ".settings.schema",
    "analyze": ".pipeline.analysis",
    "export": ".pipeline.exporting",
    "load_settings": ".pipeline.settings_file",
    "plan": ".path.planning",
    "render": ".pipeline.rendering",
    "save_settings": ".pipeline.settings_file",
    "stabilize": ".pipeline.rendering",
}

logging.getLogger(__name__).addHandler(logging.NullHandler())

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
