"""A buzz through a rolling shutter, from its tracks to its plan."""

import numpy as np
import pytest
from scipy.signal import detrend

import stabilizer
from stabilizer.core.geometry import Geometry
from stabilizer.motion.fit.fitter import CameraFitter
from stabilizer.motion.fit.ripple import RippleFitter
from stabilizer.motion.grid import Grid
from stabilizer.motion.tracks import Tracks
from tests.motions import GEOMETRY, motion_of

PICTURES = 60
RANDOM = np.random.default_rng(0)
POINTS = (RANDOM.random((500, 2)) - 0.5) * [620, 340] @ [1, 1j]
CORNER = ((0.0, 0.0, 0.01, 0.01),)  # ignoring it has the tracks fitted


def buzzed(hertz, readout):
    """Where each picture shows the points: (pictures, points)."""
    phases = 2 * np.pi * hertz * (np.arange(PICTURES)[:, None] / 30 + readout * POINTS.imag / 360)
    return POINTS + 0.6 * np.sin(phases + 1) + 2j * np.sin(phases)


def tracks_of(places):
    noisy = places + np.random.default_rng(1).normal(0, 0.02, (*places.shape, 2)) @ [1, 1j]
    padded = np.pad(noisy, [(1, 1), (0, 0)], constant_values=np.nan)
    return [Tracks.of(*padded[index : index + 3]) for index in range(len(places))]


@pytest.mark.parametrize(
    ("hertz", "readout", "upright"),
    [(26, 0.025, True), (20, 0.01, True), (35, 0.028, True), (22, 0.03, False)],
)
def test_the_ripple_goes_and_no_readout_is_claimed(hertz, readout, upright):
    geometry = GEOMETRY if upright else Geometry(360, 640)
    places = buzzed(hertz, readout) * (1 if upright else 1j)
    motion = motion_of(np.zeros(PICTURES, complex), tracks=tracks_of(places), geometry=geometry)
    plan = stabilizer.plan(motion, stabilizer.Settings(ignore=CORNER))

    fractions = np.stack([places.real, places.imag], -1) / geometry.extent + 0.5
    shown = np.array([plan.to_output(each, index) for index, each in enumerate(fractions)]) * geometry.extent
    assert np.linalg.norm(np.diff(shown, 2, axis=0), axis=2).mean() < 0.2
    assert np.sqrt(detrend(shown, axis=0).var(0).sum(1).mean()) < 0.25
    assert plan.readout == 0


def test_a_step_in_which_the_bands_cancel_is_no_repeat():
    places = POINTS.real + 1j * buzzed(21, 0.025).imag
    motion = motion_of(np.zeros(PICTURES, complex), tracks=tracks_of(places))
    plan = stabilizer.plan(motion, stabilizer.Settings(ignore=CORNER))
    assert len({plan.mesh(index).tobytes() for index in range(PICTURES)}) == PICTURES


def test_pictures_that_come_one_by_one_have_their_ripple_measured():
    places, fitter = buzzed(26, 0.025), CameraFitter(GEOMETRY.extent)
    tracks = tracks_of(places)
    unfinished = [Tracks(each.before, each.now, each.after * np.nan) for each in tracks]
    *_, before, fit = (fitter.push([tracks[index], unfinished[index + 1]])[0] for index in range(5))
    mesh = Grid(GEOMETRY.extent).sample(fit.mesh_residual[None], POINTS[None])[0]
    fitted = fit.step.moves_at(POINTS) - before.step.moves_at(POINTS) + mesh
    assert np.abs(fitted - np.diff(places[3:6], 2, axis=0)[0]).mean() < 0.05


@pytest.mark.parametrize(
    "moves",
    [
        np.outer(3 * np.sin(np.arange(12)), POINTS.imag < 50),
        np.outer(np.arange(12), np.square(POINTS.imag / 100 + 1.8)),
    ],
    ids=["dashboard", "parallax"],
)
def test_rows_that_move_apart_for_another_reason_are_no_ripple(moves):
    fitter = RippleFitter(GEOMETRY.extent)
    for tracks in tracks_of(POINTS + moves)[1:-1]:
        assert fitter.flatten(tracks).flat is tracks


def test_a_ripple_under_an_ignored_region_is_not_put_into_the_rest():
    places = np.where(POINTS.real < 230, buzzed(26, 0.025), POINTS)
    fitter = CameraFitter.masked(GEOMETRY.extent, ignore=((0, 0, 0.87, 1),), hold=())
    fits = [fit for _, fit in fitter.fit(tracks_of(places))]
    assert max(np.abs(fit.mesh_residual).max() for fit in fits) < 0.2
    assert max(abs(fit.step.shift) for fit in fits) < 0.2
