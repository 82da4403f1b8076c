"""Writing a motion file's archive while analysis runs."""

from array import array
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Self

import numpy as np

from ..core.geometry import Area, Array
from .archive import ArchiveWriter
from .chunks import CHUNK, write_mesh_residuals, write_tracks
from .cuts import Transition
from .data import MotionData
from .file import FIT_ENTRIES, UNGUIDED, finished_copy, read_motion, stored_fill_trust
from .fit.picture_fit import PictureFit
from .labels import write_layers
from .signature import ClipSignature
from .tracks import Tracks


class MotionRecorder:
    """Takes each picture's tracks and fit, and makes a MotionData of them.

    Only a few numbers for each picture stay in memory.
    It stores the tracks only `with_tracks`, since a new fit of a motion copies them as they are.
    """

    def __init__(self, archive: ArchiveWriter, *, with_tracks: bool = True) -> None:
        self._archive, self._with_tracks = archive, with_tracks
        self._chunk: list[tuple[Tracks, PictureFit]] = []
        self._rigid_fits: list[Array] = []  # for each chunk, (pictures, 4): the step, then the rigid residual
        self._support, self._hidden = array("H"), array("B")
        self._confidence, self._sureness = array("f"), array("f")
        self._has_reference_tracks = False

    def __len__(self) -> int:
        return len(self._support)

    def copy(self) -> Self:
        """A recorder that has taken the same pictures, with an archive of its own. Close it afterwards."""
        other = copy(self)
        vars(other).update({name: copy(value) for name, value in vars(self).items() if name != "_archive"})
        other._archive = self._archive.copy()
        return other

    def close(self) -> None:
        self._archive.close()

    def add(self, tracks: Tracks, fit: PictureFit) -> None:
        if len(self._chunk) == CHUNK:
            self._write(self._chunk)
            self._chunk = []
        self._chunk.append((tracks, fit))
        self._support.append(fit.support)
        self._confidence.append(fit.confidence)
        self._sureness.append(fit.sureness)
        self._hidden.append(fit.hidden)
        self._has_reference_tracks |= tracks.reference is not None

    def finish(
        self,
        name: str,
        signature: ClipSignature,
        active_area: Area,
        warnings: Sequence[str] = (),
        *,
        sharpness: Array | None = None,
        changes: Array | None = None,
        transitions: Sequence[Transition] = (),
        fill_trust: Array | None = None,
        more_header: Mapping[str, object] | None = None,
    ) -> MotionData:
        """Complete the archive and read it back, so that a fresh motion is exactly a loaded one."""
        self._finish_fit()
        self._archive.add("times", (signature.origin + signature.times).astype("<f8"))
        self._archive.add("thumbnails", np.stack(list(signature.thumbnails.values())))
        if sharpness is not None:
            self._archive.add("sharpness", sharpness.astype("<f4"))
        if changes is not None:
            self._archive.add("changes", changes.astype("<f4"))
        if fill_trust is not None:
            self._archive.add("fill_trust", stored_fill_trust(fill_trust))
        geometry_keys = "width", "height", "pixel_aspect", "orientation"
        header = {
            "pictures": len(self._support),
            "geometry": {key: getattr(signature.geometry, key) for key in geometry_keys},
            "thumbnails": list(signature.thumbnails),
            "origin": signature.origin,
            "to_the_end": signature.to_the_end,
            "until": signature.end,
            "picture": active_area,
            "keyframes": self._has_reference_tracks,
            "wobble": True,
            "layers": True,
            "sharpness": sharpness is not None,
            "changes": changes is not None,
            "fill_trust": fill_trust is not None,
            "transitions": transitions,
            "fields": signature.interlaced,
            "sampling": signature.sampling,
            "warnings": warnings,
            **(more_header or {}),
        }
        return read_motion(self._archive.finish(name, header))

    def finish_refit(self, motion: MotionData, guide_key: str) -> MotionData:
        """Complete the archive with all of a `motion` but its fit. `guide_key` is that of the new one."""
        original = motion.stored_tracks.archive
        self._finish_fit()
        self._archive.add_all(original, but=FIT_ENTRIES)
        header = {"wobble": True, "layers": True, "guide": guide_key}
        # The stored tracks are rounded, so fitting them again would not quite give the analysis's own fit.
        if guide_key and not motion.guide_key and motion.fit.is_complete:
            self._archive.add_moved(original, FIT_ENTRIES, into=f"{UNGUIDED}/")
            header[UNGUIDED] = True
        return finished_copy(motion, self._archive, header)

    def _finish_fit(self) -> None:
        self._write(self._chunk)
        fits = np.concatenate(self._rigid_fits)
        self._archive.add("steps", fits[:-1, :2])
        self._archive.add("support", np.array(self._support, "<u2")[:-1])
        self._archive.add("confidence", np.array(self._confidence, "<f4")[:-1])
        self._archive.add("sureness", np.array(self._sureness, "<f4")[:-1])
        self._archive.add("hidden", np.array(self._hidden, bool)[:-1])
        self._archive.add("excess", fits[:, 2:])

    def _write(self, pictures: list[tuple[Tracks, PictureFit]]) -> None:
        tracks, fits = [each for each, _ in pictures], [fit for _, fit in pictures]
        chunk = len(self._rigid_fits)
        if self._with_tracks:
            write_tracks(self._archive, chunk, tracks)
        write_mesh_residuals(self._archive, chunk, np.array([fit.mesh_residual for fit in fits]))
        write_layers(self._archive, chunk, tracks, [fit.labels for fit in fits])
        self._rigid_fits.append(np.array([(*fit.step, *fit.rigid_residual) for fit in fits], "<c8"))
