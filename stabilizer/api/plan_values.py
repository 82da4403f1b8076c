"""A plan's data as JSON and entries of a zip. See docs/plan-file.md.

It walks the fields of the data classes, so one that is added is stored too, and a value of a type that it
does not know is an error. The names of the records and of their fields are thus part of the format.
"""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import IO, Any

import numpy as np

from ..core.geometry import Array, Geometry
from ..core.spool import Spool, in_blocks, spooled
from ..motion.archive import Archive, read_entry
from ..motion.chunks import StoredMeshResiduals, StoredTracks
from ..motion.cuts import Transition
from ..motion.data import CameraFit, FittedMeshes, MarkedScene, MotionData, Selection
from ..motion.fit.guide import Guide
from ..motion.grid import Grid
from ..motion.gyro.calibration import Calibration
from ..motion.gyro.data import Gyro
from ..motion.gyro.prediction import Prediction
from ..motion.gyro.rows import RowRotations
from ..motion.labels import StoredLayers
from ..motion.lens.bending import Bending
from ..motion.lens.model import Lens
from ..motion.signature import ClipSignature
from ..motion.subjects.holding import HeldLayers
from ..motion.subjects.track import SubjectTrack
from ..path.corrections import Corrections
from ..path.data import PlanData
from ..path.framing.crop import CropLimits, Framing
from ..path.optics.lens import LensCorrection

# Reading makes nothing but these.
RECORDS: dict[str, Any] = {
    each.__name__: each
    for each in (
        PlanData, Corrections, Grid, CropLimits, Framing, LensCorrection, RowRotations, SubjectTrack,
        CameraFit, Transition, FittedMeshes, MarkedScene, StoredMeshResiduals, StoredLayers, HeldLayers,
        Guide, Gyro, Calibration, Prediction, Bending, Lens,
        MotionData, Selection, ClipSignature, Geometry, StoredTracks,
    )
}  # fmt: skip


class UnknownNameError(Exception):
    """A record or a field that only a later release has."""


def fields_of(record: Any) -> list[str]:
    """The names of the fields of a data class or a named tuple."""
    return [each.name for each in fields(record)] if is_dataclass(record) else [*record._fields]


class ValueWriter:
    """Turns values into JSON, and writes their bulk into a zip. The `shared` ones are only named."""

    def __init__(self, file: zipfile.ZipFile, shared: Mapping[str, object]) -> None:
        self._file = file
        # By identity, so that nothing is stored twice. Each is held, or another might take its address.
        self._written: dict[int, tuple[object, Any]] = {
            id(value): (value, {"shared": name}) for name, value in shared.items()
        }

    def write(self, value: Any) -> Any:
        if id(value) not in self._written:
            self._written[id(value)] = value, self._as_json(value)
        return self._written[id(value)][1]

    def _as_json(self, value: Any) -> Any:
        if RECORDS.get(name := type(value).__name__) is type(value):
            return {name: {each: self.write(getattr(value, each)) for each in fields_of(value)}}
        match value:
            case np.generic():  # first, as some are floats too. Its type decides the precision of products
                return {"scalar": [value.dtype.name, self.write(value.item())]}
            case None | int() | float() | str():
                return value
            case complex():
                return {"complex": [value.real, value.imag]}
            case range():
                return {"range": [value.start, value.stop, value.step]}
            case tuple() if type(value) is tuple:
                return [*map(self.write, value)]
            case Mapping():
                return {"map": [*map(self.write, value.items())]}
            case np.ndarray():
                return {"array": self._array(value)}
            case Spool():
                return {"blocks": [*map(self._array, in_blocks(value))]}
            case bytes():
                with self._new_entry(".bin") as entry:
                    entry.write(value)
                return {"bytes": self._latest_name}
            case Archive():
                with self._new_entry(".motion") as entry:
                    value.write_to(entry)
                return {"archive": self._latest_name}
        raise TypeError(f"a plan file cannot hold a {name}")

    def _array(self, values: Array) -> str:
        with self._new_entry(".npy") as entry:
            np.lib.format.write_array(entry, values, allow_pickle=False)
        return self._latest_name

    def _new_entry(self, suffix: str) -> IO[bytes]:
        # Undated, so that one plan gives the same bytes; not compressed, as little of it would shrink.
        entry = zipfile.ZipInfo(f"{len(self._file.infolist())}{suffix}")
        return self._file.open(entry, "w", force_zip64=True)

    @property
    def _latest_name(self) -> str:
        return self._file.infolist()[-1].filename


class ValueReader:
    """The inverse of `ValueWriter`. What it returns outlives the zip. Messages call an archive `name`."""

    def __init__(self, file: zipfile.ZipFile, name: str) -> None:
        self._file, self._name = file, name
        self.shared: dict[str, object] = {}
        self._entries: dict[str, Any] = {}  # that were read

    def read(self, stored: Any) -> Any:
        if isinstance(stored, list):
            return tuple(map(self.read, stored))
        if not isinstance(stored, dict):
            return stored
        [(kind, content)] = stored.items()
        match kind:
            case "shared":
                return self.shared[content]
            case "scalar":
                dtype, value = self.read(content)
                return np.dtype(dtype).type(value)
            case "complex":
                return complex(*content)
            case "range":
                return range(*content)
            case "map":
                return dict(self.read(content))
            case "blocks":
                return spooled(map(self._array, content))
            case "bytes":
                return read_entry(self._file, content)
            case "array" | "archive":
                if content not in self._entries:
                    self._entries[content] = (self._array if kind == "array" else self._archive)(content)
                return self._entries[content]
        if kind not in RECORDS:
            raise UnknownNameError(kind)
        if unknown := content.keys() - fields_of(RECORDS[kind]):
            raise UnknownNameError(f"{kind}.{min(unknown)}")
        return RECORDS[kind](**{name: self.read(value) for name, value in content.items()})

    def _array(self, name: str) -> Array:
        values: Array = np.lib.format.read_array(io.BytesIO(read_entry(self._file, name)), allow_pickle=False)
        values.flags.writeable = False
        return values

    def _archive(self, name: str) -> Archive:
        with self._file.open(name) as entry:  # its checksum covers all that is in it
            return Archive.copy_of(entry, self._name)
