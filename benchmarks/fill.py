"""A filled border against what the camera saw there: `python -m benchmarks.fill FOLDER [--style NAME]`.

A tenth of each side of a clip's first 180 frames is hidden, at a long side of 640, and the rest is
stabilized. The same warp of the whole frames is then the truth. With no style, there is no zoom and a fill.

kept     1 / zoom squared, as a mean over frames.
filled   The percent of the output that its own frame does not reach.
psnr     There, in dB.
detail   There, the mean absolute Laplacian over the truth's.
wrong    The percent of the output that is over 16 levels off after a slight blur: mean, and worst frame.
"""

import argparse
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from rich.console import Console
from rich.table import Table

import stabilizer
from stabilizer.core.geometry import dense_map

from .__main__ import clips_in
from .referee import read_grey

FRAMES, WRONG_LEVELS = 180, 16


def without_rim(pictures):
    rows, columns = np.array(pictures[0].shape[:2]) // 10
    return [np.ascontiguousarray(each[rows:-rows, columns:-columns]) for each in pictures]


def compared(plan, outputs, wholes):
    """For each grey output: itself and its truth as floats, and a mask of what was filled."""
    for index, (output, whole) in enumerate(zip(outputs, wholes, strict=True)):
        size, whole_size = np.array(output.shape[::-1]), np.array(whole.shape[::-1])
        fractions = dense_map(plan.mesh(index), *size)
        places = np.float32(fractions * size + (whole_size - size) / 2 - 0.5)
        truth = np.float32(cv2.remap(whole, places, None, cv2.INTER_CUBIC))
        is_known = ((places >= 1) & (places <= whole_size - 2)).all(2)
        yield np.where(is_known, output, truth), truth, is_known & (np.abs(fractions - 0.5) > 0.5).any(2)


def wrong_percent(output, truth):
    return 100 * np.mean(np.abs(cv2.GaussianBlur(output - truth, None, 1)) > WRONG_LEVELS)


def figures(wholes, settings):
    seen = without_rim(wholes)
    plan = stabilizer.plan(stabilizer.analyze(seen, settings), settings)
    with stabilizer.Renderer(plan, provider=seen.__getitem__) as renderer:
        frames = [*compared(plan, (renderer.render(index=index) for index in range(len(seen))), wholes)]
    outputs, truths, filled = map(np.array, zip(*frames, strict=True))
    wrong = [*map(wrong_percent, outputs, truths)]
    psnr = detail = np.nan
    if filled.any():
        psnr = cv2.PSNR(outputs[filled], truths[filled])
        ours, true = (
            np.abs([cv2.Laplacian(each, -1) for each in run])[filled].sum() for run in (outputs, truths)
        )
        detail = ours / true
    return np.mean(plan.zooms**-2.0), 100 * filled.mean(), psnr, detail, np.mean(wrong), max(wrong)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--style")
    options = parser.parse_args()
    chosen = {} if options.style else {"zoom": "none", "border": "fill"}
    settings = stabilizer.Settings.from_style(options.style or "handheld", fps=30, **chosen)
    table = Table("Clip", "kept", "filled", "psnr", "detail", "wrong", "worst")
    for clip in clips_in(options.folder):
        wholes = [*islice(read_grey(clip)[0], FRAMES)]
        table.add_row(clip.name, *(f"{each:.3g}" for each in figures(wholes, settings)))
    Console(markup=False).print(table)


if __name__ == "__main__":
    main()
