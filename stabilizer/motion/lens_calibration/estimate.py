"""Estimating a clip's lens from its tracks alone, where they show one clearly and it matters."""

from collections.abc import Iterator

import numpy as np

from ...core.geometry import Array
from ..data import MotionData
from ..labels import SCENE_SAMPLE
from ..lens.model import RECTILINEAR, Lens
from ..similarity import PointMoves
from .adjustment import GLOBAL_SHUTTER, LensFit
from .sampling import Moves, Sampler, accelerations, velocities

MIN_PICTURES = 8
FIRST_STEPS, FURTHER_STEPS = 3, 5  # on the scene's tracks, and then on all
# The share that a lens must explain of what is left without one. In velocities, parallax does not cancel.
MIN_SHARES: dict[Moves, float] = {accelerations: 0.2, velocities: 0.6}
MAX_ZOOMING = 0.05  # in velocities. Travel past a plane bends them as a lens would, but it zooms them too
MAX_ROUGHNESS = 0.25  # beyond it, something else bends the picture too, such as a vibration
MAX_UNCERTAINTY, SETTLED = 0.04, 0.01  # of the field of view; the second is not worth improving on
MAX_MISFIT = 0.18  # the share of the lens's bend by which a part of the clip may differ
MAX_ONE_WAY_MISFIT = 0.3  # and by which its pans or its tilts may
PARTS = 4
PROJECTIONS = -0.55, 1.25  # of real lenses, with some room for error
# The mesh correction follows a narrower lens as well by itself, and leaves more of the crop for the path.
MIN_FIELD_OF_VIEW = 75.0  # degrees along the long side
HOPEFUL_FIELD_OF_VIEW = 66.0  # by a first fit


def estimate_lens(motion: MotionData) -> Lens | None:
    """The lens that the whole clip was shot through. None if it does not show, or is not wide."""
    if motion.fit.layers is None or len(motion) < MIN_PICTURES:
        return None
    sampler = Sampler(motion, motion.fit.layers)
    lens, least = None, MAX_UNCERTAINTY
    for fit in _sound_fits(sampler):
        if (uncertainty := fit.uncertainty(sampler.extent)) < least:
            lens, least = fit.lens if fit.lens.projection < RECTILINEAR else fit.rectilinear_lens, uncertainty
        if least < SETTLED:
            break
    return lens if lens and lens.field_of_view(sampler.extent) > MIN_FIELD_OF_VIEW else None


def _sound_fits(sampler: Sampler) -> Iterator[LensFit]:
    hopeful = []
    for moves in MIN_SHARES:
        pictures = sampler.liveliest(moves)
        if len(pictures) < MIN_PICTURES:
            continue
        seed = sampler.scene(pictures, moves)
        if first := _first_fit(sampler, moves, seed):
            yield from _completed(sampler, moves, first, pictures, seed)
            hopeful.append((moves, pictures))
    # A wide lens splits the scene into layers, so the camera's fit may have held a subject in the middle.
    for moves, liveliest in hopeful[:1]:
        pictures, seed = sampler.sides(liveliest, moves)
        if len(pictures) >= MIN_PICTURES and (first := _first_fit(sampler, moves, seed)):
            yield from _completed(sampler, moves, first, pictures, seed)


def _first_fit(sampler: Sampler, moves: Moves, seed: PointMoves) -> LensFit | None:
    """A rough fit to tracks that are taken to be the scene's, if it leaves any hope of a lens."""
    # A steady turn shows no shutter. A transcode may have rotated the stored rows from the short side.
    stored = 1 if sampler.motion.geometry.sideways else 1j
    directions = [GLOBAL_SHUTTER] if moves is velocities else {stored, 1j / sampler.long_side}
    fits = [LensFit.start(seed, rows).refined(seed, SCENE_SAMPLE, FIRST_STEPS) for rows in directions]
    fit = min(fits, key=lambda each: np.log(each.noise).sum())
    is_wide = fit.lens.field_of_view(sampler.extent) > HOPEFUL_FIELD_OF_VIEW
    return fit if is_wide and fit.share > MIN_SHARES[moves] / 2 else None


def _completed(
    sampler: Sampler, moves: Moves, first: LensFit, pictures: Array, seed: PointMoves
) -> Iterator[LensFit]:
    """The fit to all tracks, if it is sound. As it improves, those beyond the seed cease to be outliers."""
    both = PointMoves(*map(np.hstack, zip(seed, sampler.everything(pictures, moves), strict=True)))
    fit = first.refined(both, SCENE_SAMPLE, FURTHER_STEPS)
    shots = np.searchsorted(sampler.motion.fit.cuts, pictures, "right")
    if (
        fit.share > MIN_SHARES[moves]
        and (moves is accelerations or fit.zooming < MAX_ZOOMING)
        and fit.roughness < MAX_ROUGHNESS
        and PROJECTIONS[0] < fit.lens.projection < PROJECTIONS[1]
        and _is_alike_throughout(fit, shots)
    ):
        yield fit


def _is_alike_throughout(fit: LensFit, shots: Array) -> bool:
    """Whether each part of the clip shows the same lens, which a zoom or a cut may change."""
    parts = np.array_split(np.arange(len(shots)), PARTS)
    parts += [np.flatnonzero(shots == shot) for shot in np.unique(shots)]
    # A bobbing step or a nodding subject moves the picture one way without bending it.
    is_pan = np.abs(fit.turns.real) > np.abs(fit.turns.imag)
    ways = map(np.flatnonzero, (is_pan, ~is_pan))
    return max(map(fit.misfit, parts)) < MAX_MISFIT and max(map(fit.misfit, ways)) < MAX_ONE_WAY_MISFIT
