"""Choosing which motion layer is the scene, as the cheapest path through the layers of a shot.

In each picture the scene is one of the layers, or is hidden behind one: those are the states. A path gains
the scores of its layers, and pays dearly to change to a layer that does not continue its own. So a layer that
lasts beats one that is larger for a while.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from ...core.geometry import Array
from ...core.threads import batched
from ..gyro.prediction import Prediction
from ..labels import OTHER_LABELS, SCENE, UNLABELLED
from ..tracks import QUANTUM, Tracks
from .background import BACKGROUND, FOREGROUND, FROZEN, UNKNOWN
from .estimators import Estimators
from .evidence import scene_scores, shared_shake
from .gyro_evidence import GyroEvidence
from .layers import MAX_LAYERS, Layers
from .linking import LayerLinker, LinkedLayers
from .viterbi import IMPOSSIBLE, Viterbi

# Costs are in the unit of a score: the whole frame, for one picture.
SWITCH_COST = 40.0
RESTART_COST = 4.0  # from a layer that ends to one that begins, as at a cut
HIDING_COST, HIDDEN_COST = 2.0, 0.4  # for the scene to go behind a layer or come out; for each picture there
VANISHING_SHARE = 0.15  # of the tracks; the scene dwindles to less before it is hidden
EMERGING_PICTURES = 5  # that it takes to be lately separate
# A choice is sure if its path beats any through another object by this much, or its own score leads.
SURE_MARGIN, SURE_LEAD = 12.0, 0.25
MIN_SURENESS = 0.2  # at a tie; a confidence of 0 would mean that the step is unknown
FROZEN_MOVE = 1.5 * QUANTUM  # units
FROZEN_KIND = MAX_LAYERS + 1
MIN_STILL_SHARE = 0.7  # of the scene's tracks; if fewer are frozen, the camera moves and they are noise
MAX_PENDING = 1024  # pictures that may wait for their choice, at about 15 KB each
BATCH = 64
# A marked layer that has lately been outside the automatic choice so often overrules it in every picture.
DISSENT_RATE, MAX_DISSENT = 0.1, 0.2


class SceneChoice(NamedTuple):
    """Which of one picture's tracks are the scene's."""

    labels: Array  # (points,) as in `labels`
    roles: Array  # (points,) how the fits treat each track, as in `background`
    sureness: float  # from MIN_SURENESS to 1
    hidden: bool  # the scene does not show, so the background is what hides it
    mark: int = 0  # the number of the user's mark that overruled the automatic choice, if one did


class MarkedTracks(NamedTuple):
    """Which of one picture's tracks are in a layer that the user marked as the scene."""

    mark: int  # its number, from 1
    bits: Array  # one for each track, packed


Marked = Mapping[int, MarkedTracks]  # by picture
UNMARKED: Marked = MappingProxyType({})


class _Pending(NamedTuple):
    """A picture whose choice may still change."""

    tracks: Tracks
    kinds: Array  # (points,) each track's layer, plus FROZEN_KIND if the track does not move at all
    is_still: list[bool]  # of each layer: whether nearly all its tracks are frozen
    labels: list[int]  # of each layer, unless it is the scene
    scores: list[float]  # of each layer
    separate: Array  # (layers, layers) bool
    lately_separate: Array  # the same
    shared_shake: Array  # (layers, layers)


class SceneChooser:
    """Finds the scene in a clip's pictures. Takes them in order, once. A gyro has the most say."""

    def __init__(self, estimators: Estimators, prediction: Prediction | None = None) -> None:
        self._gyro = GyroEvidence(prediction) if prediction else None
        self._linker = LayerLinker(estimators)
        self._paths = Viterbi(np.repeat([0.0, IMPOSSIBLE], MAX_LAYERS))
        self._pending: deque[_Pending] = deque()
        self._since_hidden = EMERGING_PICTURES

    def with_hindsight(
        self, pictures: Iterable[Tracks], most: int = MAX_PENDING
    ) -> Iterator[tuple[Tracks, SceneChoice]]:
        """Each picture with its choice, once no later picture could change that, or over `most` wait."""
        for batch in batched(pictures, min(BATCH, most // 4)):
            self._add(batch)
            overdue = most // 2 if len(self._pending) > most else 0
            yield from self._take(max(self._paths.settled(), overdue))
        yield from self._take(len(self._pending))

    def at_once(self, pictures: Sequence[Tracks]) -> list[SceneChoice]:
        """The choices by these pictures and the earlier ones alone. Later choices are not bound by them."""
        self._add(pictures)
        return [choice for _, choice in self._take(len(pictures))]

    def _add(self, pictures: Sequence[Tracks]) -> None:
        batch = Tracks.batch(pictures)
        linked = self._gyro.link(batch, self._linker) if self._gyro else self._linker.link(batch)
        scores, shared = scene_scores(linked), shared_shake(linked.layers)
        if self._gyro:
            scores -= self._gyro.penalties(linked.layers)
        self._paths.add(_transition_costs(linked) + _state_costs(linked.layers, scores)[:, None])
        frozen = np.fmax(np.abs(batch.before - batch.now), np.abs(batch.after - batch.now)) < FROZEN_MOVE
        kinds = linked.layer_of + frozen * np.uint8(FROZEN_KIND)
        frozen_counts = (kinds[:, None] == FROZEN_KIND + np.arange(MAX_LAYERS, dtype=np.uint8)[:, None]).sum(
            2
        )
        is_still = (frozen_counts >= MIN_STILL_SHARE * linked.layers.occupancy.sum(2)).tolist()
        for row, tracks in enumerate(pictures):
            by_layer = is_still[row], linked.labels[row], scores[row].tolist()
            by_pair = linked.layers.separate[row], linked.lately_separate[row], shared[row]
            self._pending.append(_Pending(tracks, kinds[row, : len(tracks.now)], *by_layer, *by_pair))

    def _take(self, count: int) -> Iterator[tuple[Tracks, SceneChoice]]:
        for marginals in self._paths.take(count).tolist() if count else ():
            picture = self._pending.popleft()
            choice = _choose(picture, marginals, just_hidden=self._since_hidden < EMERGING_PICTURES)
            if self._gyro:
                others = self._gyro.other_objects(int(np.argmin(marginals)))[: len(choice.roles)]
                choice = choice._replace(roles=np.where(others, np.int8(FOREGROUND), choice.roles))
            self._since_hidden = 0 if choice.hidden else self._since_hidden + 1
            yield picture.tracks, choice


def overruled(
    choices: Iterable[tuple[Tracks, SceneChoice]], marked: Marked
) -> Iterator[tuple[Tracks, SceneChoice]]:
    """A clip's choices with the `marked` layers as the scene. One that is so already only gets sure."""
    dissent = 0.0
    for picture, (tracks, choice) in enumerate(choices):
        if own := marked.get(picture):
            members = np.unpackbits(own.bits, count=len(tracks.now)).view(bool)
            is_scene = choice.labels == SCENE
            differs = 2 * (members & is_scene).sum() <= members.sum()
            dissent += DISSENT_RATE * (differs - dissent)
            if differs or dissent > MAX_DISSENT:
                labels = np.where(members, SCENE, np.where(is_scene, OTHER_LABELS[-1], choice.labels))
                roles = np.where(members, np.int8(BACKGROUND), np.int8(FOREGROUND))
                yield tracks, SceneChoice(labels, roles, 1.0, hidden=False, mark=own.mark)
                continue
        yield tracks, choice._replace(sureness=1.0) if own else choice


def _choose(picture: _Pending, marginals: list[float], just_hidden: bool) -> SceneChoice:
    """The choice for a picture, given the cost of the cheapest path through each of its states."""
    hidden, layer = divmod(marginals.index(cheapest := min(marginals)), MAX_LAYERS)
    # A scene that comes out of hiding has no past in which to have been separate.
    separate = (picture.separate if just_hidden else picture.lately_separate)[layer].tolist()
    sureness = 1.0
    for rival in compress(range(MAX_LAYERS), separate):
        # A path's margin starts from nothing each time that two layers merge for a moment. A lead does not.
        margin, lead = marginals[rival] - cheapest, picture.scores[layer] - picture.scores[rival]
        clarity = MIN_SURENESS + max(margin / SURE_MARGIN, lead / SURE_LEAD) ** 2
        # The shake that both have is the camera's, whichever is the scene.
        sureness = min(sureness, max(clarity, picture.shared_shake[layer, rival]))

    labels = [*picture.labels, UNLABELLED]
    roles = [*(FOREGROUND if each else UNKNOWN for each in separate), UNKNOWN]
    labels[layer], roles[layer] = labels[layer] if hidden else SCENE, BACKGROUND
    frozen_labels, frozen_roles = labels.copy(), roles
    # An encoder freezes the noise in a blank sky. At a low speed, such tracks pass for the scene's.
    if not picture.is_still[layer]:
        frozen_labels[layer], frozen_roles = UNLABELLED, [min(role, FROZEN) for role in roles]
    by_kind = np.array([labels + frozen_labels, roles + frozen_roles], np.int8)
    track_labels, track_roles = by_kind.take(picture.kinds, 1)
    return SceneChoice(track_labels, track_roles, sureness, bool(hidden))


def _state_costs(layers: Layers, scores: Array) -> Array:
    """The cost of being in each state: (pictures, states). A picture with no layer has only the first."""
    exists = layers.share > 0
    shown = np.where(exists, -scores, IMPOSSIBLE)
    costs: Array = np.hstack([shown, shown + HIDDEN_COST])
    costs[~exists.any(1), 0] = 0
    return costs


def _transition_costs(linked: LinkedLayers) -> Array:
    """The cost of going from each state of the picture before to each state: (pictures, states, states)."""
    previous, layers, links = linked.previous, linked.layers, linked.links
    ends, begins = 1 - links.max(2, keepdims=True), 1 - links.max(1, keepdims=True)
    continuing = SWITCH_COST * np.square(1 - links)
    restarting = RESTART_COST + SWITCH_COST * (1 - ends * begins)

    # Only another object can hide the scene, and only once the scene has dwindled and gone.
    hiding = ends * _dwindled(previous)[..., None] * (previous.separate @ links)
    emerging = begins * _dwindled(layers)[:, None] * (links @ layers.separate)
    hiding[~previous.share.any(1)] = emerging[~layers.share.any(1)] = 0.5  # a shot may begin or end so
    hide, emerge = (HIDING_COST + SWITCH_COST * np.maximum(1 - each, 0) for each in (hiding, emerging))
    return np.block([[np.minimum(continuing, restarting), hide], [emerge, continuing]])


def _dwindled(layers: Layers) -> Array:
    return np.clip(2 - layers.share / VANISHING_SHARE, 0, 1)
