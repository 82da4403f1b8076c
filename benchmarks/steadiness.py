"""The referee's figures for each clip and system."""

import csv
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

import numpy as np
from rich.table import Table

from . import referee

Scores = dict[str, float]
Results = dict[str, dict[str, Scores]]  # by clip, then by system

FIGURES = ("jitter", "sway", "kept", "outside", "shape", "bend", "blind", "sharp", "luma", "chroma", "stray")
FLOORS = {"kept": 0.75, "shape": 0.95, "sharp": 0.85}
CEILINGS = {"outside": 0.005, "bend": 1.2, "luma": 1.0, "chroma": 1.4, "stray": 0.005}
MORE_BLIND = 0.05


def judge(source: Path, output: Path) -> Scores:
    return asdict(referee.score(source, output)) | asdict(referee.likeness(source, output))


def read_recorded(path: Path) -> Results:
    """Scores from a tab-separated file with the columns clip, system and any of the figures."""
    results: Results = defaultdict(dict)
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            results[row["clip"]][row["system"]] = {name: float(row[name]) for name in FIGURES if name in row}
    return results


def breaches(scores: Scores, source: Scores) -> list[str]:
    """The framing and likeness limits that these scores break. A figure that is NaN breaks its limit."""
    ceilings = CEILINGS | {"blind": source["blind"] + MORE_BLIND}
    low = [name for name, floor in FLOORS.items() if not scores.get(name, floor) >= floor]
    return low + [name for name, ceiling in ceilings.items() if not scores.get(name, ceiling) <= ceiling]


def tables(results: Results) -> list[Table]:
    detail = Table("Clip", "System", *FIGURES, "Outside the limits", title="Steadiness of each clip")
    rows = defaultdict(list)
    for clip, systems in results.items():
        source = systems["source"]
        vidstabs = [[each["jitter"], each["sway"]] for name, each in systems.items() if "vid.stab" in name]
        best = np.min(vidstabs, axis=0) if vidstabs else np.full(2, np.nan)
        for system, scores in systems.items():
            broken = breaches(scores, source)
            figures = (f"{scores[name]:.3f}" if name in scores else "" for name in FIGURES)
            detail.add_row(clip, system, *figures, ", ".join(broken))
            ratios = np.array([scores["jitter"], scores["sway"]]) / best
            rows[system].append([*ratios, scores["kept"], scores["jitter"] > source["jitter"], bool(broken)])
        detail.add_section()

    summary = Table(
        *("System", "Clips", "Jitter", "Sway", "Mean kept", "Least kept", "Made worse", "Outside the limits"),
        title="Steadiness: geometric mean of the ratio to the better vid.stab",
    )
    for system, values in rows.items():
        jitter, sway, kept, worse, broken = np.transpose(values)
        means = (f"{np.exp(np.nanmean(np.log(ratios))):.2f}" for ratios in (jitter, sway))
        counts = (f"{flags.sum():.0f}" for flags in (worse, broken))
        summary.add_row(
            system, str(len(values)), *means, *(f"{of(kept):.2f}" for of in (np.nanmean, np.nanmin)), *counts
        )
    return [detail, summary]
