"""Pictures that are blank but for a lone subject, on each backend."""

import numpy as np
import pytest

from stabilizer.core.geometry import Geometry
from stabilizer.motion.fit.fitter import CameraFitter
from tests.backends.test_backend import track
from tests.planes import scene

Y, X = np.indices((360, 640))
PLACES = np.array([300 + 170j, 307.3 + 165.6j, 281.1 + 190.2j])
NOISE = np.random.default_rng(0).normal(0, 1.5 / 255, X.shape)  # the same in every picture: it is frozen
NIGHT, DAY = 0.02, 0.5 + 0.3 * Y / 360


def disc(radius):
    return lambda offsets: np.clip((radius - np.abs(offsets)) / 1.5 + 0.5, 0, 1)


def glow(sigma):
    return lambda offsets: np.exp(-0.5 * np.abs(offsets / sigma) ** 2)


def steps_of(tracks):
    fits = [fit for _, fit in CameraFitter(Geometry(640, 360).extent).fit(tracks)]
    return np.array([fit.step for fit in fits[:-1]])


@pytest.mark.parametrize(
    ("shape", "level", "sky"),
    [
        (disc(75), 0.8, NIGHT),
        (disc(5), 0.9, NIGHT),
        (glow(25), 0.7, NIGHT),
        (disc(7), 0.3, DAY),
        (disc(7), 0.2, np.where(abs(Y - 180) < 140, DAY, 0)),
    ],
    ids=["moon", "star", "glow", "dark-by-day", "letterbox"],
)
def test_a_lone_subject_with_no_corners_gives_the_steps(backend, shape, level, sky):
    pictures = [sky + (level - sky) * shape(X + 1j * Y - place) + NOISE for place in PLACES]
    slopes, shifts = steps_of(track(backend, pictures)).T
    np.testing.assert_allclose(shifts, np.diff(PLACES), atol=0.1)
    np.testing.assert_allclose(slopes, 0, atol=1e-4)


@pytest.mark.parametrize(
    ("room", "shape"),
    [
        (np.where(Y > 280, 0.3, 0.6), disc(20)),
        (0.6, lambda offsets: (abs(offsets.real) < 70) & (offsets.imag > -90)),
    ],
    ids=["ball", "figure"],
)
def test_what_moves_in_a_plain_room_is_not_a_lone_subject(backend, room, shape):
    pictures = [room - 0.4 * shape(X + 1j * Y - place) + NOISE for place in PLACES]
    np.testing.assert_allclose(steps_of(track(backend, pictures))[:, 1], 0, atol=0.05)


def test_frozen_noise_over_a_skyline_has_no_tracks(backend):
    pictures = [NIGHT + NOISE + scene(640, 360, 200 - 3 * index) * (Y > 290) for index in range(3)]
    tracks = track(backend, pictures)[1]
    rows = tracks.now[~np.isnan(tracks.after)].imag + 180
    assert len(rows) > 60
    assert rows.min() > 260


def test_a_faint_scene_keeps_its_tracks_beside_a_lamp(backend):
    lamp = disc(6)(X + 1j * Y - PLACES[0])
    tracks = track(backend, [0.03 * scene(640, 360, 200 - 3 * index) + lamp for index in range(3)])[1]
    assert np.count_nonzero(np.abs(tracks.after - tracks.now - 3) < 0.3) > 150


def test_a_lone_subject_is_followed_at_the_foot_of_a_narrow_picture(backend):
    pictures = [NIGHT + 0.8 * disc(9)(X + 1j * Y - 40 - 1j * row)[:, :81] for row in (335, 332)]
    tracks, _ = track(backend, pictures)
    assert np.nanmedian((tracks.after - tracks.now).imag) == pytest.approx(-3 * 640 / 360, abs=0.1)
