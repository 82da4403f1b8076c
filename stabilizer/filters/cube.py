"""Reading a .cube file: a 3D look-up table as text."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core.errors import SettingsError
from ..core.files import read_setting_file
from ..core.geometry import Array

MAX_FILE_MIB = 128
MAX_SIZE = 256


class Cube(NamedTuple):
    """A 3D look-up table."""

    entries: Array  # (size ** 3, 3) of R'G'B'; the index of red runs fastest
    size: int  # entries along each axis
    domain_min: Array  # (3,): the colour that the first entry is for
    domain_max: Array  # (3,): and the last


def read_cube(path: Path) -> Cube:
    """Read and check a table. Raises SettingsError."""
    header, rows = _parse(path)
    if "LUT_1D_SIZE" in header:
        raise SettingsError(f"{path}: has a 1D table; export it as a 3D table alone")
    size = next(iter(header.get("LUT_3D_SIZE", [])), 0)
    if size not in range(2, MAX_SIZE + 1):
        raise SettingsError(f"{path}: needs a LUT_3D_SIZE from 2 to {MAX_SIZE}")
    if len(rows) != size**3:
        raise SettingsError(f"{path}: has {len(rows)} entries, but its size calls for {size**3:.0f}")
    if input_range := header.get("LUT_3D_INPUT_RANGE"):
        domain = np.repeat(input_range, 3)
    else:
        domain = np.array(header["DOMAIN_MIN"] + header["DOMAIN_MAX"], float)
    entries = np.array(rows)
    is_bounded = (np.abs(np.append(entries, domain)) < 1e9).all()  # NaN is not
    if not (is_bounded and len(domain) == 6 and (domain[3:] - domain[:3] > 1e-9).all()):
        raise SettingsError(f"{path}: has a domain or an entry that is not usable")
    return Cube(entries, int(size), domain[:3], domain[3:])


def _parse(path: Path) -> tuple[dict[str, list[float]], list[tuple[float, float, float]]]:
    """The numbers after each keyword that matters, and the rows of the table."""
    header: dict[str, list[float]] = {"DOMAIN_MIN": [0, 0, 0], "DOMAIN_MAX": [1, 1, 1]}
    rows = []
    text = read_setting_file(path, "the table", MAX_FILE_MIB).decode("utf-8-sig", "replace")
    for number, line in enumerate(text.splitlines(), 1):
        words = line.partition("#")[0].split()
        if not words:
            continue
        try:
            if not words[0][0].isalpha():
                red, green, blue = map(float, words)
                rows.append((red, green, blue))
            elif (keyword := words[0].upper()).startswith(("LUT_1D", "LUT_3D", "DOMAIN_")):
                header[keyword] = [float(word) for word in words[1:]]
        except ValueError:
            raise SettingsError(f"{path}: line {number} is not part of a .cube table") from None
    return header, rows
