"""The commands for a first look: the devices, the demo and the window."""

from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import DeviceError
from ..core.files import naming
from ..settings.schema import Settings
from .display import say, show_report
from .interrupts import unwinding
from .options import DeviceChoice, Overwrite, clips
from .progress import progress_bar


def devices() -> None:
    """List the OpenCL devices, test each, and show which is the default."""
    with unwinding(False):
        from ..opencl.discovery import HOW_TO_GET_ONE, candidates

    any_works = False
    for candidate in candidates():
        try:
            candidate.open()
            verdict, any_works = "passed the self-test" + ("" if any_works else ", default"), True
        except DeviceError as error:
            verdict = f"failed the self-test: {str(error).removeprefix(candidate.name + ': ')}"
        say(f"{candidate.number}  {candidate.kind.upper()}  {candidate.name}: {verdict}")
    if not any_works:
        raise DeviceError(f"no OpenCL device works; {HOW_TO_GET_ONE}")


def demo(
    folder: Annotated[Path, typer.Argument(metavar="[FOLDER]", help="Where the results go.")] = Path("demo"),
    device: DeviceChoice = None,
    overwrite: Overwrite = False,
) -> None:
    """Stabilize the sample clip, and write it beside its source for comparison."""
    with unwinding(False):
        from importlib import resources

        from ..api import analysis, rendering
        from ..api.planning import plan

    with naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
    sample_file = resources.files("stabilizer.clips") / "mountain_path.mp4"
    with resources.as_file(sample_file) as sample, progress_bar() as progress:
        motion = analysis.analyze(sample, device=device, progress=progress)
        steady, comparison = (
            rendering.render(
                sample, plan(motion, each), folder, device=device, overwrite=overwrite, progress=progress
            )
            for each in (Settings(), Settings(compare=True))
        )
    show_report(steady, as_json=False)
    say(f"Wrote {comparison.output}: before on the left, after on the right.")


def gui(
    sources: Annotated[list[Path] | None, clips("[CLIP...]", "Clips or a project to open.")] = None,
) -> None:
    """Open the window."""
    with unwinding(False):  # the window handles signals itself, once it is open
        from ..gui import launch

        raise typer.Exit(launch(sources or []))
