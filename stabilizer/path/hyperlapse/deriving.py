"""Deriving the motion of a hyperlapse's frames from that of the whole clip. It reads no video."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from ...core.geometry import Array
from ...motion.archive import ArchiveWriter
from ...motion.cuts import Transition
from ...motion.data import CameraFit, MarkedScene, MotionData, Selection
from ...motion.direct_tracks import DirectTracks
from ...motion.fit.guide import Guide, guide_key
from ...motion.fit.masks import IgnoredRegions
from ...motion.fit.picture_fit import PictureFit
from ...motion.grid import Grid
from ...motion.recorder import MotionRecorder
from ...motion.refit import in_use, masks_key
from ...motion.similarity import IDENTITY, SimilarityDelta
from ...motion.tracks import Tracks
from ...settings.schema import Settings
from ..cadence import step_intervals
from ..gaps import filled_steps
from .candidates import Candidates, even_places
from .chains import Chains
from .choosing import choose_frames
from .fitting import with_meshes, with_refined_steps

MIN_TRACKED = 0.5  # of the steps between two chosen pictures, for the whole step to be known
MAX_GROWTH = 0.5  # the logarithm of a step's scale, beyond which its pictures have too little in common
SPAN = 5  # times the speed: the frames that three neighbours' candidates may lie in

# Each motion's latest, so that changing another setting does not choose the frames again.
_latest: WeakKeyDictionary[MotionData, tuple[object, MotionData, Array]] = WeakKeyDictionary()


def hyperlapse_of(motion: MotionData, fit: CameraFit, pictures: range, settings: Settings) -> MotionData:
    """The motion of the frames that are chosen among these `pictures` for `settings.speed`.

    `fit` is the whole motion's under the settings, and the result's own fit follows from it.
    """
    fitted = hash(fit.steps.tobytes()), fit.cuts.tolist(), fit.transitions, fit.guide.lens
    key = (
        settings.speed,
        pictures,
        settings.ignore,
        settings.scene,
        bool(settings.hold),
        settings.mode,
        fitted,
    )
    latest = _latest.get(motion)
    if latest is None or latest[0] != key:
        latest = _latest[motion] = key, *_derive(motion, fit, pictures, settings)
    _, derived, chosen = latest
    # The selection is not kept, since it would keep the motion alive.
    return replace(derived, selection=Selection(motion, fit, pictures, chosen))


def choice_key(motion: MotionData, pictures: range, settings: Settings) -> str:
    """Text that differs if the frames would be chosen among other `pictures`, or under other settings."""
    chosen_by = pictures, settings.speed, settings.add_cut, settings.remove_cut, masks_key(settings.ignore)
    text = ascii(chosen_by) + guide_key(*in_use(motion, settings)) + "".join(masks_key(settings.scene))
    return hashlib.sha256(text.encode()).hexdigest()


def direct_tracks(motion: MotionData, pictures: range, settings: Settings) -> DirectTracks | None:
    """The motion's, if they were measured for this hyperlapse."""
    measured = None if settings.hold else motion.direct_tracks
    return measured if measured and measured.key == choice_key(motion, pictures, settings) else None


def chained_choice(
    motion: MotionData, fit: CameraFit, pictures: range, settings: Settings
) -> tuple[Array, Iterator[tuple[Tracks, Array]]]:
    """The pictures that are chosen among these, and their labelled tracks, as chains of the stored ones."""
    assert fit.layers
    extent, shots = motion.geometry.extent, fit.shots(pictures)
    ignored = IgnoredRegions(settings.ignore, extent, motion.edges) if settings.ignore else None
    steps, span = _with_gaps_filled(motion, fit, shots), SPAN * settings.speed * motion.pictures_per_frame
    chains = Chains(fit.layers, ignored, steps, extent, round(span))
    chosen = _chosen_pictures(motion, chains, shots, settings.speed)
    return chosen, _chained_tracks(chains, chosen, _composed_fit(fit, steps, chosen).tracked)


def _derive(
    motion: MotionData, fit: CameraFit, pictures: range, settings: Settings
) -> tuple[MotionData, Array]:
    """The hyperlapse's motion, and the indices of its pictures in the whole one."""
    extent, direct = motion.geometry.extent, direct_tracks(motion, pictures, settings)
    chosen, tracks = (
        (direct.pictures, iter(direct)) if direct else chained_choice(motion, fit, pictures, settings)
    )
    own_fit = _composed_fit(fit, _with_gaps_filled(motion, fit, fit.shots(pictures)), chosen)
    derived = _recorded(motion, chosen, pictures, tracks)
    own_fit = replace(own_fit, layers=derived.fit.layers)
    if not settings.hold:  # the tracks are the scene's, and say nothing of a subject
        # A lock's steps add up with no drift, which a new fit of each would lose.
        own_fit = with_meshes(own_fit if settings.mode == "lock" else with_refined_steps(own_fit), extent)
    return replace(derived, fit=own_fit), chosen


def _with_gaps_filled(motion: MotionData, fit: CameraFit, shots: list[range]) -> Array:
    """The fit's steps, with each unknown one of these shots interpolated from those around it."""
    steps = fit.steps.copy()
    for shot in shots:
        between, even = slice(shot.start, shot.stop - 1), np.ones(len(shot) - 1)
        steps[between] = filled_steps(steps[between], even, fit.tracked[between], 1 / motion.interval)
    return steps


def _chosen_pictures(motion: MotionData, chains: Chains, shots: list[range], speed: float) -> Array:
    """The indices of the chosen frames' pictures. A shot that is shorter than the speed may have none."""
    stride = motion.pictures_per_frame
    frames = np.arange(shots[0].start, shots[-1].stop, stride)  # by their first pictures
    shifts = np.add.reduceat(chains.steps[: frames[-1], 1], frames[:-1]) if len(frames) > 1 else np.zeros(0)
    places, clock = even_places(step_intervals(motion.timestamps[frames], shifts)[0], speed)
    chosen = []
    for shot in shots:
        own = range(*np.searchsorted(frames, [shot.start, shot.stop]))
        if len(own_places := places[(places >= own.start) & (places < own.stop)]):
            candidates = Candidates.around(own_places, own, clock, speed)
            chosen.append(
                choose_frames(frames[candidates.frames], candidates.gap_costs, chains, motion.sharpness)
            )
    fields = (np.concatenate(chosen)[:, None] + np.arange(stride)).ravel()
    return np.asarray(fields[fields < len(motion)])


def _composed_fit(fit: CameraFit, steps: Array, chosen: Array) -> CameraFit:
    """The fit from each of the `chosen` pictures to the next, with no residuals or layers."""

    def mean(of_steps: Array) -> Array:
        return np.asarray(np.diff(np.append(0, np.cumsum(of_steps, dtype=float))[chosen]) / np.diff(chosen))

    each_step = (map(SimilarityDelta._make, steps[first:last].tolist()) for first, last in pairwise(chosen))
    composed = np.reshape([reduce(SimilarityDelta.then, each) for each in each_step], (-1, 2)) + 0j
    cuts = np.setdiff1d(np.searchsorted(chosen, fit.cuts), [0, len(chosen)])
    known = (mean(fit.tracked) >= MIN_TRACKED) & (np.abs(np.log(np.abs(1 + composed[:, 0]))) < MAX_GROWTH)
    known[cuts - 1] = False
    return CameraFit(
        steps=np.where(known[:, None], composed, 0),
        confidence=(mean(fit.confidence).clip(0, 1) * known).astype(np.float32),
        rigid_residuals=np.zeros((len(chosen), 2), complex),
        mesh_residuals=None,
        cuts=cuts,
        sureness=1 - mean(1 - fit.sureness),
        hidden=mean(fit.hidden) > 0.5,
        layers=None,
        guide=Guide(bending=fit.guide.bending),  # only for straightening
        marked=fit.marked and MarkedScene(fit.marked.followed[chosen], fit.marked.lost[chosen], ()),
        transitions=tuple(_transitions_among(chosen, fit.transitions)),
    )


def _transitions_among(chosen: Array, transitions: tuple[Transition, ...]) -> Iterator[Transition]:
    """The transitions that still have a picture on each side of their cut."""
    earliest = 0
    for each in transitions:
        first, cut, last = np.searchsorted(chosen, [each.first + 1, each.cut, each.last]).tolist()
        if earliest < cut < len(chosen):
            yield Transition(max(first - 1, earliest), cut, earliest := min(last, len(chosen) - 1))


def _chained_tracks(chains: Chains, chosen: Array, linked: Array) -> Iterator[tuple[Tracks, Array]]:
    """Each chosen picture's tracks into those beside it that are `linked`, and their labels."""
    for index, picture in enumerate(chosen.tolist()):
        corners, labels = chains.corners(picture)
        ends = np.full((2, len(corners)), np.nan, np.complex64)
        for side, step in enumerate((index - 1, index)):
            if 0 <= step < len(linked) and linked[step]:
                places = chains.carry(corners, picture, int(chosen[step + side]))
                ends[side] = np.where(chains.shows(places).all(0), places[-1], np.nan)
        yield Tracks.of(ends[0], corners, ends[1]), labels


def _recorded(
    motion: MotionData, chosen: Array, among: range, tracks: Iterator[tuple[Tracks, Array]]
) -> MotionData:
    """The motion of the `chosen` pictures, with these labelled tracks. Its fit has only their layers."""
    signature, no_residual = motion.signature, np.zeros(len(Grid(motion.geometry.extent)), complex)
    own = replace(
        signature,
        times=signature.times[chosen],
        end=float(motion.edges[among.stop]),
        to_the_end=signature.to_the_end and among.stop == len(motion),
    )
    with ArchiveWriter() as archive:
        recorder = MotionRecorder(archive)
        for each, labels in tracks:
            recorder.add(each, PictureFit(IDENTITY, 0, IDENTITY, no_residual, labels))
        recorded = recorder.finish(motion.name, own, motion.active_area, motion.warnings)
    kept = {index: signature.thumbnails.get(picture) for index, picture in enumerate(chosen.tolist())}
    return replace(
        recorded,
        signature=replace(own, thumbnails={index: each for index, each in kept.items() if each is not None}),
        timestamps=motion.timestamps[chosen],
    )
