"""One shot's corrections: a rigid path, and a field for what is not rigid."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.geometry import Array
from ..motion.grid import Grid
from ..settings.schema import Settings
from .camera_path import CameraPath
from .corrections import Corrections
from .crop import CropLimits
from .mesh_correction import unwobble
from .rolling_shutter import RollingShutter, skew
from .smoother import Smoother, SmoothingGoal, SmoothPath


@dataclass(frozen=True)
class Shot:
    """It has only the distinct pictures, as its camera has."""

    camera: CameraPath
    path: SmoothPath
    fields: Array | None  # how far the source shows each place from where a rigid picture would


def correct(
    camera: CameraPath, grid: Grid, framing: CropLimits, shutter: RollingShutter, settings: Settings
) -> Shot:
    aim = SmoothingGoal.of(settings)
    if Smoother(camera, framing, aim._replace(strengths=np.ones(4))).is_steady():
        aim = aim._replace(strengths=np.zeros(4), overall=0.0)

    fields, wobble = None, camera.wobble
    if shutter.seconds and (aim.overall or settings.readout):
        # Its rigid part has passed for the camera's own motion, and its other part for wobble. It comes
        # out of both, so that it is corrected once.
        part, fields = skew(camera, grid, shutter)
        if wobble is not None:
            wobble = wobble - np.pad(np.diff(fields, 2, axis=0), [(1, 1), (0, 0)])[: len(wobble)]
        camera = replace(camera, steps=camera.steps - np.diff(part, axis=0))
        fields += (part[:, :1] * grid.nodes + part[:, 1:]).astype(np.complex64)
    if wobble is not None and (share := aim.overall * settings.mesh_strength / 100):
        bends = share * unwobble(wobble, grid, camera.rate)
        fields = bends if fields is None else fields + bends

    bulge = np.zeros((len(camera), 4)) if fields is None else bulge_of(fields, grid, framing)
    path = Smoother(camera, framing, aim).smooth(bulge)
    fields = None if fields is None or not path.bend.any() else fields * path.bend[:, None].astype(np.float32)
    return Shot(replace(camera, wobble=None), path, fields)


def joined(shots: list[Shot], grid: Grid, framing: CropLimits) -> Corrections:
    a, b = (np.concatenate([shot.path[part] for shot in shots]) for part in (0, 1))
    if all(shot.fields is None for shot in shots):
        return Corrections(grid, framing, a, b, None)
    fields = [
        np.zeros((len(s.camera), len(grid)), np.complex64) if s.fields is None else s.fields for s in shots
    ]
    return Corrections(grid, framing, a, b, np.concatenate(fields))


def bulge_of(fields: Array, grid: Grid, framing: CropLimits) -> Array:
    """The most that each field pushes the right, left, bottom and top outwards, near that edge."""
    cell = grid.extent / [grid.columns - 1, grid.rows - 1]
    bulges = []
    for axis, outward in enumerate([1, 1j]):
        for side in (outward, -outward):
            depth = framing.half[axis] - ((grid.nodes - framing.centre) / side).real
            bulges.append((fields[:, np.abs(depth) < 1.01 * cell[axis]] / side).real.max(1, initial=0))
    return np.stack(bulges, 1)
