"""Reading a .cube file: a 3D look-up table as text."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core.errors import SettingsError
from ..core.files import read_small
from ..core.geometry import Array

LARGEST_FILE = 128  # MiB
LARGEST_SIZE = 256


class Cube(NamedTuple):
    entries: Array  # red runs fastest
    size: int
    low: Array  # the colours that the first and the last entry are for
    high: Array


def read_cube(path: Path) -> Cube:
    header: dict[str, list[float]] = {"DOMAIN_MIN": [0, 0, 0], "DOMAIN_MAX": [1, 1, 1]}
    rows = []
    text = read_small(path, "the table", LARGEST_FILE).decode("utf-8-sig", "replace")
    for number, line in enumerate(text.splitlines(), 1):
        first, *rest = line.partition("#")[0].split() or ["TITLE"]
        try:
            if not first[0].isalpha():
                red, green, blue = map(float, (first, *rest))
                rows.append((red, green, blue))
            elif first.upper().startswith(("LUT_1D", "LUT_3D", "DOMAIN_")):
                header[first.upper()] = [float(each) for each in rest]
        except ValueError:
            raise SettingsError(f"{path}: line {number} is not part of a .cube table") from None
    if "LUT_1D_SIZE" in header:
        raise SettingsError(f"{path}: has a 1D table; export it as a 3D table alone")
    size = next(iter(header.get("LUT_3D_SIZE", [])), 0)
    if size not in range(2, LARGEST_SIZE + 1):
        raise SettingsError(f"{path}: needs a LUT_3D_SIZE from 2 to {LARGEST_SIZE}")
    if len(rows) != size**3:
        raise SettingsError(f"{path}: has {len(rows)} entries, but its size calls for {size**3:.0f}")
    given = header.get("LUT_3D_INPUT_RANGE")
    ends = np.array([*np.repeat(given, 3)] if given else header["DOMAIN_MIN"] + header["DOMAIN_MAX"], float)
    entries = np.array(rows)
    modest = (np.abs(np.append(entries, ends)) < 1e9).all()  # NaN is not
    if not (modest and len(ends) == 6 and (ends[3:] - ends[:3] > 1e-9).all()):
        raise SettingsError(f"{path}: has a domain or an entry that is not usable")
    return Cube(entries, int(size), ends[:3], ends[3:])
