"""Rigid keyframes for vid.stab, After Effects and Fusion, in each one's own signs and units."""

from collections.abc import Iterable

import numpy as np

from .timeline import EditorTimeline


def as_vidstab(timeline: EditorTimeline) -> str:
    """A vid.stab transforms file: a line for every frame, shift first, zoom as a share of the source."""
    factors, shifts = timeline.transforms
    lines = [f"{frame} 0 0 0 0 0" for frame in range(timeline.frames[0])]
    for frame, factor, shift in zip(timeline.frames, factors, shifts / factors, strict=True):
        angle, zoom = -np.angle(factor), 100 * (1 - 1 / abs(factor))
        lines.append(f"{frame} {shift.real:.4f} {shift.imag:.4f} {angle:.7f} {zoom:.5f} 0")
    return "\n".join(lines) + "\n"


def as_after_effects(timeline: EditorTimeline) -> str:
    """After Effects keyframe data, to paste onto the clip's layer."""
    (factors, shifts), (width, height) = timeline.transforms, timeline.source
    positions, percent = shifts + complex(*timeline.output / 2), 100 * np.abs(factors)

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
        block("Position", pixels, positions.real, positions.imag, 0 * percent),
        block("Scale", "X percent\tY percent\tZ percent", percent, percent, 0 * percent + 100),
        block("Rotation", "degrees", np.degrees(np.angle(factors))),
        "End of Keyframe Data\r\n",
    )
    return "\r\n\r\n".join(blocks)


def as_fusion(timeline: EditorTimeline) -> str:
    """A Fusion Transform tool. Its positions are fractions with y up, and its angle is anticlockwise."""
    (factors, shifts), (width, height) = timeline.transforms, timeline.output
    curves = {
        "X": 0.5 + shifts.real / width, "Y": 0.5 - shifts.imag / height,
        "Size": np.abs(factors), "Angle": -np.degrees(np.angle(factors)),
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
