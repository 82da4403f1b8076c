"""Draws the README's picture of full frame. Run `python -m docs.full_frame_picture` in the checkout."""

from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np

import stabilizer

CLIP = str(files("stabilizer.clips") / "mountain_path.mp4")
WIDTH, GAP, CAPTION = 480, 8, 30  # pixels


def panel(plan, index, caption):
    with stabilizer.Renderer(plan, CLIP, order="bgr") as renderer:
        frame = renderer.render(index=index)
    small = cv2.resize(frame, (WIDTH, WIDTH * len(frame) // frame.shape[1]), interpolation=cv2.INTER_AREA)
    framed = np.pad(small, [(0, CAPTION), (GAP // 2, GAP // 2), (0, 0)], constant_values=255)
    place = GAP // 2, len(framed) - CAPTION // 3
    return cv2.putText(framed, caption, place, cv2.FONT_HERSHEY_SIMPLEX, 0.55, (0, 0, 0), 1, cv2.LINE_AA)


style = stabilizer.Settings.from_style("full-frame")
motion = stabilizer.analyze(CLIP, style)
source, cropped, full = (
    stabilizer.plan(motion, each) for each in (stabilizer.Settings(strength=0), stabilizer.Settings(), style)
)
most_filled = max(range(len(full)), key=lambda index: np.abs(full.mesh(index).mean((0, 1)) - 0.5).sum())
panels = [
    panel(source, most_filled, "Source"),
    panel(cropped, most_filled, f"Default: zoom {cropped.zooms[most_filled]:.2f}"),
    panel(full, most_filled, f"Full frame: zoom {full.zooms[most_filled]:.2f}"),
]
cv2.imwrite(
    str(Path(__file__).parent / "images" / "full-frame.jpg"),
    np.hstack(panels),
    [cv2.IMWRITE_JPEG_QUALITY, 88],
)
