"""Finding devices, building kernels and holding memory. No other package touches PyOpenCL."""

import os
from pathlib import Path

from ..process import temporary_environment
from . import caches


def _import_pyopencl() -> None:
    """Import PyOpenCL with the settings that it reads on import, and leave the environment as it was."""
    with temporary_environment(**caches.pyopencl_environment(), PYOPENCL_HOME=""):
        import pyopencl
    # Its import sets this variable, by which its ICD loader finds runtimes that are installed in its folder.
    # If there are any it must stay, since the caller's own first OpenCL call may come before ours.
    home = Path(pyopencl.__file__).parent
    if any(home.glob(".libs/*.icd")):
        os.environ["PYOPENCL_HOME"] = str(home)


_import_pyopencl()
