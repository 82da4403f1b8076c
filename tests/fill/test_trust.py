"""The trust, on pictures cut from a known scene, with their true tracks."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np
import pytest

from stabilizer.backends.opencl import OpenCLBackend
from stabilizer.backends.opencv import OpenCVBackend
from stabilizer.backends.selection import select_backend
from stabilizer.clips.generate import photograph
from stabilizer.core.geometry import FULL_FRAME, Geometry
from stabilizer.core.threads import batched
from stabilizer.fill.flow_cache import BATCH
from stabilizer.fill.greys import small_grey
from stabilizer.fill.trust import CAPACITY, TrustMeter, TrustRecorder
from stabilizer.motion.tracks import Tracks
from tests.fill.tracks import CORNERS, EXTENT, inside
from tests.planes import grey_frame

RIGHT, LEFT, BOTTOM, TOP = range(4)
NOISE = cv2.GaussianBlur(
    np.random.default_rng(0).normal(128, 300, (300, 600)).astype(np.float32), (0, 0), 1.5
)
SCENE = np.uint8(NOISE.clip(0, 255))


def pictures(speed, count=31, scene=SCENE, change=lambda _, grey: None):
    """A pan to the right by `speed` pixels of the grey picture, each of which is two units."""
    for index in range(count):
        grey = scene[20:200, 20 + speed * index :][:, :320].copy()
        change(index, grey)
        yield grey, Tracks(CORNERS + 2 * speed, CORNERS, CORNERS - 2 * speed)


def measure(backend, shown, delay=15, batch=BATCH):
    meter = TrustMeter(backend.prober(EXTENT, FULL_FRAME, CAPACITY), delay)
    return np.concatenate(
        [*(meter.push(*zip(*some, strict=True)) for some in batched(shown, batch)), meter.flush()]
    )


@pytest.fixture
def trusts(backend):
    return partial(measure, backend)


def test_it_is_the_same_on_every_device_and_in_any_batches_and_nearly_so_by_opencv(device):
    def uneven():
        for index, (grey, tracks) in enumerate(pictures(2, 60)):
            yield (
                grey,
                replace(tracks, after=tracks.after * (1 + 0.002j * np.sin(index)) + np.sin(CORNERS.imag)),
            )

    trust = measure(OpenCLBackend(device), uneven())
    np.testing.assert_array_equal(measure(select_backend(None), uneven(), batch=1), trust)
    assert np.abs(measure(OpenCVBackend(), uneven()) - trust).mean() < 0.02 * trust.mean()


def test_it_reaches_as_far_as_other_pictures_saw(trusts):
    trust = trusts(pictures(1))
    assert trust.shape == (31, 4, 4)
    seen = trust[15, [RIGHT, LEFT], 1:3]  # out to 30 units
    assert 22 < seen.min() <= seen.max() < 34
    assert trust[15, [TOP, BOTTOM]].max() < 7
    assert trust[0, LEFT].max() < 7 < 22 < trust[0, RIGHT, 1:3].min()


def test_with_no_delay_only_the_past_counts(trusts):
    trust = trusts(pictures(1), delay=0)[20]
    assert trust[RIGHT].max() < 7 < 24 < trust[LEFT, 1:3].min()


def test_a_plain_sky_is_trusted_unseen(trusts):
    scene = SCENE.copy()
    scene[:60] = 200
    trust = trusts(pictures(0, 3, scene))[1]
    assert trust[TOP].min() > 2 * trust[BOTTOM].max()


def test_it_falls_where_something_crosses_the_edge(trusts):
    def passer_by(index, grey):
        grey[95:130, 300:] = SCENE[200:235, 20 * index :][:, :20]

    calm, crossed = (trusts(pictures(2, 21, **change))[10, RIGHT] for change in ({}, {"change": passer_by}))
    assert crossed[2] < calm[2] / 3
    assert crossed[0] == calm[0]


def test_an_edge_beside_a_caption_is_not_drawn_out(trusts):
    def captioned():
        for grey, tracks in pictures(1, 9, np.full_like(SCENE, 100)):
            is_fixed = inside(-300, 160, -180, 160)
            yield grey, Tracks(*(np.where(is_fixed, CORNERS, each) for each in tracks.positions))

    under_it, *_, beside = trusts(captioned())[4, BOTTOM]
    assert under_it < 3 < 20 < beside


def test_what_was_measured_before_a_letterbox_was_known_is_not_trusted(backend):
    recorder, area = TrustRecorder(backend.prober(EXTENT, FULL_FRAME, CAPACITY)), (0, 0.1, 1, 0.9)
    for index, (grey, tracks) in enumerate(pictures(1)):
        recorder.add([grey], [tracks], area if index >= 20 else FULL_FRAME)
    trust = recorder.finish(area)
    assert trust[:, [RIGHT, LEFT]].all()
    assert not trust[:5, [TOP, BOTTOM]].any()
    assert trust[5:].all()


def test_the_grey_picture_is_upright_at_any_size():
    upright = cv2.resize(photograph()[..., 0], (1080, 1920), interpolation=cv2.INTER_AREA)
    grey = small_grey(
        grey_frame(np.rot90(upright) / 255), Geometry(1920, 1080, orientation=((0, -1), (1, 0))), (180, 320)
    )
    wanted = cv2.resize(upright, (180, 320), interpolation=cv2.INTER_AREA)
    assert cv2.absdiff(grey, wanted).mean() == pytest.approx(0, abs=2)
