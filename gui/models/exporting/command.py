"""An export as a line for a terminal."""

import os
import shlex
import subprocess

from stabilizer import Settings
from stabilizer.batch.exports import VIDEO, is_folder, outputs_of
from stabilizer.batch.projects.clip import DECLARATIONS
from stabilizer.batch.projects.jobs import export_among
from stabilizer.settings.purposes import for_purpose

from ..wording.formatting import format_value
from .outputs import planned_outputs
from .request import ExportRequest


def format_command(request: ExportRequest) -> str:
    """The command line that writes the same files as a request for one clip, for this system's shell."""
    (clip,) = request.clips
    job, destination = export_among(clip, request.project), clip.used_destination
    folder = destination if is_folder(destination) else None
    is_video = job.format == VIDEO
    # The command does not number its way past a name that is taken.
    first = outputs_of(job, request.overwrite)[0]
    if not job.chapters and (first.destination != destination or first.stem not in (None, clip.source.stem)):
        destination = next(iter(planned_outputs(request)), destination)
    options: dict[str, object] = {} if is_video else {"format": job.format, "timeline-fps": job.timeline_fps}
    options |= {"output": destination, "device": request.device}
    words = ["stabilizer", "run" if is_video else "export", *map(str, clip.parts)]
    words += [f"--{name}={format_value(value)}" for name, value in options.items() if value]
    words += ["--overwrite"] * request.overwrite + _setting_flags(job.settings)
    making = [["mkdir", *["-p"] * (os.name != "nt"), str(folder)]] if folder and not folder.exists() else []
    return " && ".join(map(subprocess.list2cmdline if os.name == "nt" else shlex.join, [*making, words]))


def _setting_flags(settings: Settings) -> list[str]:
    """A flag for each setting that is not as its purpose leaves it. That of a list comes for each item."""
    implied, flags = for_purpose(Settings(purpose=settings.purpose)), []
    for name, declaration in DECLARATIONS.items():
        value = getattr(settings, name)
        if value != declaration.default and (value != getattr(implied, name) or name == "purpose"):
            flag = ("--no-" if value is False else "--") + name.replace("_", "-")
            for each in value if declaration.default == () else [value]:
                flags.append(
                    flag if isinstance(each, bool) else f"{flag}={format_value(each, declaration.kind)}"
                )
    return flags
