"""Rigid keyframes, in each editor's own signs and units."""

from collections.abc import Iterable

import numpy as np

from .timeline import EditorTimeline


def as_vidstab(timeline: EditorTimeline) -> str:
    """It shifts first, counts zoom as a share of the source, and takes a line for every frame."""
    turns, shifts = timeline.moves
    lines = [f"{frame} 0 0 0 0 0" for frame in range(timeline.frames[0])]
    for frame, turn, shift in zip(timeline.frames, turns, shifts / turns, strict=True):
        angle, zoom = -np.angle(turn), 100 * (1 - 1 / abs(turn))
        lines.append(f"{frame} {shift.real:.4f} {shift.imag:.4f} {angle:.7f} {zoom:.5f} 0")
    return "\n".join(lines) + "\n"


def as_after_effects(timeline: EditorTimeline) -> str:
    """Text to paste onto the clip's layer."""
    (turns, shifts), (width, height) = timeline.moves, timeline.source
    places, percent = shifts + complex(*timeline.output / 2), 100 * np.abs(turns)

    def block(name: str, headings: str, *columns: Iterable[float]) -> str:
        rows = (
            "\t".join(["", str(frame), *(f"{each:.4f}" for each in row), ""])
            for frame, *row in zip(timeline.frames, *columns, strict=False)
        )
        return "\r\n".join([f"Transform\t{name}", f"\tFrame\t{headings}\t", *rows])

    head = {
        "Units Per Second": float(timeline.rate),
        "Source Width": round(width),
        "Source Height": round(height),
    }
    head |= {"Source Pixel Aspect Ratio": 1, "Comp Pixel Aspect Ratio": 1}
    pixels = "X pixels\tY pixels\tZ pixels"
    blocks = (
        "Adobe After Effects 8.0 Keyframe Data",
        "\r\n".join(f"\t{name}\t{value:g}" for name, value in head.items()),
        block("Anchor Point", pixels, [width / 2], [height / 2], [0]),
        block("Position", pixels, places.real, places.imag, 0 * percent),
        block("Scale", "X percent\tY percent\tZ percent", percent, percent, 0 * percent + 100),
        block("Rotation", "degrees", np.degrees(np.angle(turns))),
        "End of Keyframe Data\r\n",
    )
    return "\r\n\r\n".join(blocks)


def as_fusion(timeline: EditorTimeline) -> str:
    """A Transform tool. Its places are fractions with y up, and its angle is anticlockwise."""
    (turns, shifts), (width, height) = timeline.moves, timeline.output
    curves = {
        "X": 0.5 + shifts.real / width, "Y": 0.5 - shifts.imag / height,
        "Size": np.abs(turns), "Angle": -np.degrees(np.angle(turns)),
    }  # fmt: skip

    def inputs(*names: str) -> str:
        return ", ".join(
            f'{name} = Input {{ SourceOp = "Stabilizer{name}", Source = "Value" }}' for name in names
        )

    centre = 'Center = Input { SourceOp = "StabilizerPath", Source = "Value" }'
    tools = [
        f"Stabilizer = Transform {{ Inputs = {{ {centre}, {inputs('Size', 'Angle')} }} }},",
        f"StabilizerPath = XYPath {{ Inputs = {{ {inputs('X', 'Y')} }} }},",
    ]
    for name, values in curves.items():
        keys = (
            f"\t[{frame}] = {{ {value:.7f}, Flags = {{ Linear = true }} }},"
            for frame, value in zip(timeline.frames, values, strict=True)
        )
        tools += [f"Stabilizer{name} = BezierSpline {{ KeyFrames = {{", *keys, "} },"]
    body = "".join(f"\t\t{line}\n" for line in tools)
    return f'{{\n\tTools = ordered() {{\n{body}\t}},\n\tActiveTool = "Stabilizer"\n}}\n'
