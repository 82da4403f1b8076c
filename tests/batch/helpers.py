"""What the batch tests share: looking at folders and at --json lines, and waiting."""

import json
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]


def files(folder):
    """The relative paths of all files under a folder, hidden ones too."""
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


def statuses(out):
    """Each clip's status in the output of --json, by the clip's stem."""
    return {Path(line["source"]).stem: line["status"] for line in map(json.loads, out.splitlines())}


def wait_until(happened):
    deadline = time.monotonic() + 120  # only so that a failure ends
    while not happened():
        assert time.monotonic() < deadline
        time.sleep(0.02)
