"""A program that saves what `telemetry-parser` finds in a file, as rows of doubles. See `extra.py`.

Its arguments are that file, the one to write, and the folders to import from. It imports nothing of ours.
"""

import sys
from array import array
from collections.abc import Iterator
from importlib import import_module
from typing import Any

GYRO, ACCELEROMETER, ORIENTATION = 0, 1, 2
ROW = 6  # the kind, the milliseconds, and four values


def _rows(parser: Any) -> Iterator[tuple[float, ...]]:
    has_gyro = False
    for reading in parser.normalized_imu():
        for kind, name in ((GYRO, "gyro"), (ACCELEROMETER, "accl")):
            if reading.get(name):
                x, y, z = reading[name]
                has_gyro = has_gyro or kind == GYRO
                yield kind, reading["timestamp_ms"], x, y, z, 0
    for groups in () if has_gyro else parser.telemetry():  # DJI records only its orientation
        for reading in groups.get("Quaternion", {}).get("Data", ()):
            yield ORIENTATION, reading["t"], *(reading["v"][axis] for axis in "wxyz")


if __name__ == "__main__":
    source, result, *sys.path[:] = sys.argv[1:]
    numbers = array("d")
    for row in _rows(import_module("telemetry_parser").Parser(source)):
        numbers.extend(row)
    with open(result, "wb") as file:  # noqa: PTH123
        numbers.tofile(file)
