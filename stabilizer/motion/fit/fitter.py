"""The fit as a whole: tracks go in, and each picture's step and residuals come out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, tee

import numpy as np

from ...core.geometry import Array
from ...settings.regions import Region
from ..labels import as_held
from ..similarity import IDENTITY, PointMoves, SimilarityDelta
from ..tracks import NO_TRACKS, Tracks
from .background import FOREGROUND, UNKNOWN
from .estimators import Estimators
from .guide import NO_GUIDE, Guide
from .masks import IgnoredRegions, Mask
from .picture_fit import PictureFit
from .rectifying import rectified
from .reference import DriftCorrector
from .ripple import Flattened, RippleFitter
from .scene import MAX_PENDING, UNMARKED, Marked, SceneChoice, SceneChooser, overruled
from .steps import MIN_POINTS, zero_unsupported
from .subject import PointTracker

# Pictures fitted at once. With fewer, NumPy's overhead is most of the time. The background weights learn
# only between batches, so more would lag a subject.
BATCH = 16


class CameraFitter:
    """Fits the camera's motion to a clip's tracks. Takes the pictures in order, once.

    `extent` is the frame's width and height in units. Points under `ignore` are left out. The steps follow
    the subject that lies under `hold` in the first picture, which is for live video: it has no track.
    A `guide`'s gyro needs the whole clip, through `fit`. A backend's `estimators` go with no guide.
    In `fit`, about `hindsight` pictures may wait for the scene to settle.
    """

    def __init__(
        self,
        extent: Array,
        ignore: IgnoredRegions | None = None,
        hold: Mask | None = None,
        estimators: Estimators | None = None,
        guide: Guide = NO_GUIDE,
        hindsight: int = MAX_PENDING,
    ) -> None:
        self._hindsight = hindsight
        self._ignore, self._prediction = ignore, guide.prediction
        self._estimators = estimators or Estimators(extent, guide.bending)
        self._scene = SceneChooser(self._estimators, guide.prediction)
        self._drift = DriftCorrector(self._estimators)
        self._subject = PointTracker(hold) if hold else None
        self._ripple = RippleFitter(extent)
        self._fitted = 0  # pictures
        self._last_step, self._last_support = IDENTITY, 0

    @classmethod
    def masked(cls, extent: Array, ignore: tuple[Region, ...], hold: tuple[Region, ...]) -> "CameraFitter":
        """A fitter for regions of the `ignore` and `hold` settings that have no time."""
        return cls(
            extent, IgnoredRegions(ignore, extent) if ignore else None, Mask(hold, extent) if hold else None
        )

    def fit(self, tracks: Iterable[Tracks], marked: Marked = UNMARKED) -> Iterator[tuple[Tracks, PictureFit]]:
        """Each picture's tracks with its fit, for a whole clip. It reads ahead until the scene is settled.

        In the pictures that have `marked` tracks, those are the scene.
        """
        originals, copies = tee(tracks)
        visible: Iterable[Tracks] = map(self._visible, copies, count())
        if self._prediction:
            visible = rectified(visible, self._prediction, marked)
        pictures, ahead = tee(zip(originals, map(self._ripple.flatten, visible), strict=True))
        fits = self._fit_flat((flattened.flat for _, flattened in ahead), marked)
        for (measured, flattened), fit in zip(pictures, fits, strict=True):
            yield measured, _with_ripple(fit, flattened)

    def _visible(self, tracks: Tracks, picture: int) -> Tracks:
        return self._ignore.hide(tracks, picture) if self._ignore else tracks

    def _fit_flat(self, tracks: Iterable[Tracks], marked: Marked) -> Iterator[PictureFit]:
        """The fits of tracks that have had their ripple taken out."""
        waiting: list[Tracks] = []
        choices: list[SceneChoice] = []
        chosen = self._scene.with_hindsight(tracks, self._hindsight)
        for latest, choice in _with_own_references(overruled(chosen, marked)) if marked else chosen:
            waiting.append(latest)
            choices.append(choice)
            # The first batches are small, while the background weights have learned nothing.
            if len(waiting) > min(BATCH, 1 + self._fitted // 2):
                yield from self._fit_batch(waiting, choices)
                del waiting[:-1], choices[:-1]
        if waiting:
            yield from self._fit_batch([*waiting, NO_TRACKS], choices)

    def push(self, pictures: Sequence[Tracks]) -> list[PictureFit]:
        """Fit all of `pictures` but the last, with no hindsight. That one comes first in the next call."""
        pictures = [self._visible(each, index) for index, each in enumerate(pictures, self._fitted)]
        flattened = [*map(self._ripple.flatten, pictures[:-1])]
        flat = [*(each.flat for each in flattened), self._ripple.flatten_latest(pictures[-1])]
        return [*map(_with_ripple, self._fit_batch(flat, self._scene.at_once(flat[:-1])), flattened)]

    def _fit_batch(self, pictures: Sequence[Tracks], choices: Sequence[SceneChoice]) -> list[PictureFit]:
        """Fit all of `pictures` but the last, which need not have a choice."""
        batch = Tracks.batch(pictures)
        roles = _roles(choices, batch.now.shape)
        current, following = batch.where(np.s_[:-1]), batch.where(np.s_[1:])
        indices = self._fitted + np.arange(len(pictures) - 1)

        matches = _matches(current, following)
        steps, support, focus = self._estimators.steps(
            matches, self._fitted, _step_roles(roles, choices), judged=current.now.shape[1]
        )
        support = np.rint(support * focus).astype(int)
        steps = zero_unsupported(steps, support)

        locked_residuals: dict[int, Array] = {}
        if any(tracks.reference for tracks in pictures):
            objects = current.after, roles[:-1]
            locked_residuals = self._drift.correct(pictures[1:], indices, steps, support, objects)
        if self._subject:
            self._subject.hold(matches, indices, steps, support)

        # Out of focus, a mesh would follow the tracks' errors, and spread them to the pictures around.
        wanted = (focus == 1) & (not self._subject)
        wanted[list(locked_residuals)] = False
        residuals = self._fit_residuals(current, roles[:-1], steps, support, wanted)
        for row, residual in locked_residuals.items():
            residuals[row] = 0 if self._subject else residual

        fits = _picture_fits(steps, support, residuals, choices)
        if self._subject:
            fits = [*map(_as_held, fits, pictures)]
        self._fitted += len(fits)
        self._last_step, self._last_support = fits[-1].step, fits[-1].support
        return fits

    def _fit_residuals(
        self, tracks: Tracks, roles: Array, steps: SimilarityDelta, support: Array, wanted: Array
    ) -> Array:
        """The residuals (pictures, 2 + nodes). They are zero unless `wanted` and between two known steps."""
        steps_in = SimilarityDelta(
            np.vstack([np.complex64(self._last_step.slope), steps.slope[:-1]]),
            np.vstack([np.complex64(self._last_step.shift), steps.shift[:-1]]),
        )
        support_in = np.append(self._last_support, support[:-1])
        usable = ~np.isnan(tracks.before + tracks.after)
        measurable = (support_in > 0) & (support > 0) & (usable.sum(1) >= MIN_POINTS)
        return self._estimators.residuals(
            tracks, usable & (wanted & measurable)[:, None], steps_in, steps, roles
        )


def _with_own_references(
    choices: Iterable[tuple[Tracks, SceneChoice]],
) -> Iterator[tuple[Tracks, SceneChoice]]:
    """Drop the matches with a reference picture that had another scene. A lock would jump back to that."""
    mark = since = 0
    for picture, (tracks, choice) in enumerate(choices):
        if choice.mark != mark:
            mark, since = choice.mark, picture
        yield tracks if tracks.reference_index >= since else replace(tracks, reference=None), choice


def _matches(current: Tracks, following: Tracks) -> PointMoves:
    """Each step's correspondences: its first picture's corners, and then its second picture's."""
    starts = np.hstack([current.now, following.before])
    return PointMoves.of(starts, np.hstack([current.after, following.now]) - starts)


def _with_ripple(fit: PictureFit, picture: Flattened) -> PictureFit:
    return fit._replace(mesh_residual=fit.mesh_residual + picture.ripple)


def _roles(choices: Sequence[SceneChoice], shape: tuple[int, ...]) -> Array:
    """The roles (pictures, points) of a batch's tracks."""
    roles = np.full(shape, UNKNOWN, np.int8)
    for row, choice in enumerate(choices):
        roles[row, : len(choice.roles)] = choice.roles
    return roles


def _step_roles(roles: Array, choices: Sequence[SceneChoice]) -> Array:
    """The roles of each step's correspondences: those of its first picture's tracks, then its second's."""
    second = roles[1:].copy()
    if len(choices) < len(roles):  # with no choice yet, any of its tracks may be on the foreground
        second[-1] = roles[-2].min()
    # Where the scene goes into hiding or comes out, or a mark takes over, the backgrounds are two objects.
    changes = np.diff([(choice.hidden, choice.mark) for choice in choices], axis=0).any(1)
    second[np.flatnonzero(changes)] = FOREGROUND
    return np.hstack([roles[:-1], second])


def _picture_fits(
    steps: SimilarityDelta, support: Array, residuals: Array, choices: Sequence[SceneChoice]
) -> list[PictureFit]:
    """A batch's arrays, split by picture."""
    fits = []
    for step, inliers, residual, choice in zip(
        np.hstack(steps).tolist(), support.tolist(), residuals, choices, strict=False
    ):
        motion = SimilarityDelta(*step), inliers, SimilarityDelta(*residual[:2].tolist()), residual[2:]
        fits.append(PictureFit(*motion, choice.labels, choice.sureness, choice.hidden))
    return fits


def _as_held(fit: PictureFit, tracks: Tracks) -> PictureFit:
    """A fit whose step follows a held subject. That takes the scene's place, as the user's own choice."""
    return fit._replace(labels=as_held(fit.labels, tracks, fit.step), sureness=1.0, hidden=False)
