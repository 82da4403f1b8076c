"""The plan as JSON and as CSV. See docs/exports.md."""

import csv
import io
import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from .timeline import EditorTimeline

VERSION = 1


def as_json(timeline: EditorTimeline) -> str:
    """Each frame's transform, matrix and mesh as JSON."""
    plan = timeline.plan
    frames = [
        row | {"matrix": plan.matrix(index).round(8).tolist(), "mesh": plan.mesh(index).round(6).tolist()}
        for row, index in zip(_rows(timeline), timeline.pictures, strict=True)
    ]
    sizes = {
        "source_size": timeline.source.round(3).tolist(),
        "output_size": timeline.output.round(3).tolist(),
    }
    head = {
        "format": "stabilizer-plan",
        "version": VERSION,
        "clip": timeline.clip.name,
        "rate": float(timeline.rate),
        "speed": plan.settings.speed,
    }
    if len(timeline.parts) > 1:
        head["parts"] = [
            {"clip": path.name, "start": round(start, 6)} for path, start in timeline.parts.items()
        ]
    return json.dumps(head | sizes | {"frames": frames}, separators=(",", ":")) + "\n"


def as_csv(timeline: EditorTimeline) -> str:
    """Each frame's transform as a row of CSV."""
    rows = [
        {"clip": _as_text(timeline.file_of(index).name)} | row | {"cut": int(row["cut"])}
        for row, index in zip(_rows(timeline), timeline.pictures, strict=True)
    ]
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    return "'" * cell.lstrip(" ").startswith(tuple("=+-@\t\r\n")) + cell


def _rows(timeline: EditorTimeline) -> Iterator[dict[str, Any]]:
    plan, pictures = timeline.plan, timeline.pictures
    confidence, zooms = np.append(plan.confidence, plan.confidence[-1:] if len(plan) > 1 else 0), plan.zooms
    times = plan.timestamps
    cuts = np.diff(np.searchsorted(plan.cuts, pictures, "right"), prepend=0) > 0
    for frame, index, factor, shift, cut in zip(
        timeline.frames, pictures, *timeline.transforms, cuts, strict=True
    ):
        numbers = {
            "time": times[index], "x": shift.real, "y": shift.imag, "rotation": np.degrees(np.angle(factor)),
            "scale": abs(factor), "zoom": zooms[index], "confidence": confidence[index],
        }  # fmt: skip
        yield (
            {"frame": int(frame)}
            | {key: round(float(value), 6) + 0 for key, value in numbers.items()}
            | {"cut": bool(cut)}
        )
