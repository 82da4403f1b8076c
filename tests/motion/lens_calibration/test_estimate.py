"""The lens from tracks alone: found where it shows, and nowhere else."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

import stabilizer
from stabilizer.api.motion import motion_data
from stabilizer.clips.generate import SyntheticShot, write_clip
from stabilizer.motion.lens_calibration.estimate import estimate_lens
from stabilizer.motion.tracks import NO_TRACKS, Tracks
from tests.rig import Rig, with_blackout, with_subject

pytestmark = pytest.mark.slow

FISHEYE = Rig(frames=60, field_of_view=120, fisheye=True)
STRAIGHT = replace(FISHEYE, field_of_view=90, fisheye=False)


def estimate(rig, tracks=None):
    return estimate_lens(motion_data(rig.motion(tracks)))


def assert_is_that_of(lens, rig, error=0.03):
    assert lens.field_of_view(rig.extent) == pytest.approx(rig.field_of_view, rel=error)
    assert lens.projection**2 == pytest.approx(float(not rig.fisheye), abs=0.08)


def changed(rig, change):
    """The rig's tracks, with `change(frame, points)` added to where each picture shows them."""
    for frame, own in enumerate(rig.tracks(noise=0.06)):
        yield Tracks.of(
            *(each + change(frame + side, own.now) for side, each in enumerate(own.positions, -1))
        )


def fixed_where(rig, is_fixed):
    for own in rig.tracks():
        yield Tracks.of(*(np.where(is_fixed(own.now), own.now + 0 * each, each) for each in own.positions))


def walked(rig):
    """Over level ground, with a bob and a sway."""

    def parallax(frame, points):
        rays, time = rig.rays(points), frame / rig.rate
        place = [0.02 * np.sin(5.6 * time), 0.025 * np.sin(11.3 * time), 0]
        travel = np.array([0, 0, 1.3 * ((frame - now[0]) / rig.rate)])
        return rig.points(rays - np.maximum(rays[:, 1:2], 0.03) / 1.6 * (place + travel)) - points

    now = [0]
    for own in changed(rig, parallax):
        yield own
        now[0] += 1


def flown(rig):
    """Straight on over a plain, looking steeply down. The velocities bend as under a much wider lens."""
    for own in rig.tracks():
        rays = rig.rays(own.now)
        step = (
            (rays @ [0, np.cos(0.5), np.sin(0.5)])[:, None] * 0.02 * np.array([0, -np.sin(0.5), np.cos(0.5)])
        )
        before, after = (rig.points(rays - side * step) - own.now for side in (-1, 1))
        yield Tracks.of(own.before + before, own.now, own.after + after)


def orbited(rig):
    """Round a spot on the ground. The camera's travel takes back most of its turn, but not of the bend."""
    turning = replace(rig, aim=lambda times: (0, 0.4 * times, 0))
    for own in turning.tracks():
        parallax = rig.focal * 0.4 / rig.rate * (0.6 + own.now.imag / 500)
        yield Tracks.of(own.before - parallax, own.now, own.after + parallax)


def spliced(first, second, at):
    yield from with_blackout(islice(first.tracks(), at), range(at, at + 1))
    yield from islice(with_blackout(second.tracks(), range(at - 1, at)), at, None)


def zoomed(rig, last):
    for frame, angle in enumerate(np.geomspace(rig.field_of_view, last, rig.frames)):
        if frame % 6 == 0:
            tracks = list(islice(replace(rig, field_of_view=angle).tracks(200), frame + 6))
        yield tracks[frame]


SHOWN = {
    "fisheye of 100": replace(FISHEYE, field_of_view=100),
    "fisheye of 150, large shake": replace(FISHEYE, field_of_view=150, shake=15),
    "rectilinear of 80, small shake": replace(STRAIGHT, field_of_view=80, shake=1),
    "rectilinear of 110": replace(STRAIGHT, field_of_view=110, rate=60, frames=120),
    "rolling shutter": replace(FISHEYE, readout=0.03, shake=8),
    "portrait": replace(FISHEYE, size=(360, 640), readout=0.02),
    "4:3 with a pan": replace(STRAIGHT, size=(640, 480), readout=0.02, aim=lambda t: (0.2, 0.7 * t, 0)),
    "a pan with no shake": replace(FISHEYE, shake=0, aim=lambda t: (0, 0.3 * t, 0)),
}
BESIDE = {
    "a subject": lambda rig: with_subject(rig, rig.tracks(), 0.3),
    "a large subject": lambda rig: with_subject(rig, rig.tracks()),
    "a dashboard": lambda rig: fixed_where(rig, lambda points: points.imag > 70),
    "a caption": lambda rig: fixed_where(rig, lambda points: np.abs(points - 200 + 120j) < 70),
    "darkness": lambda rig: with_blackout(rig.tracks(), range(20, 40)),
    "near ground": walked,
    "a cut": lambda rig: spliced(rig, replace(rig, seed=rig.seed + 9), 25),
}
NONE = {
    "a long lens": lambda rig: replace(STRAIGHT, field_of_view=25, readout=0.03, seed=rig.seed).tracks(),
    "a usual lens": lambda rig: replace(STRAIGHT, field_of_view=65, seed=rig.seed).tracks(),
    "a tripod": lambda rig: replace(rig, shake=0).tracks(),
    "a roll": lambda rig: replace(rig, shake=0, aim=lambda t: (0, 0, 0.05 * np.sin(20 * t))).tracks(),
    "a shift": lambda rig: changed(replace(rig, shake=0), lambda frame, _: 5 * np.exp(1j * frame)),
    "a flight": lambda rig: flown(replace(STRAIGHT, field_of_view=70, shake=0, seed=rig.seed)),
    "an orbit": lambda rig: orbited(replace(STRAIGHT, field_of_view=60, shake=0, seed=rig.seed)),
    "two lenses": lambda rig: spliced(rig, replace(STRAIGHT, seed=rig.seed), 30),
    "a short shot through another lens": lambda rig: spliced(rig, replace(rig, field_of_view=40), 50),
    "a zoom": lambda rig: zoomed(replace(rig, field_of_view=130, seed=rig.seed + 3), 75),
    "a vibration": lambda rig: replace(rig, readout=0.03, buzz=(77, 1.5), shake=1).tracks(),
    "no tracks": lambda rig: [NO_TRACKS] * rig.frames,
    "one spot of tracks": lambda rig: (own.where(np.abs(own.now) < 50) for own in rig.tracks()),
    "five pictures": lambda rig: islice(rig.tracks(), 5),
}


@pytest.mark.parametrize("case", SHOWN)
def test_a_wide_lens_is_found(case):
    assert_is_that_of(estimate(SHOWN[case]), SHOWN[case])


@pytest.mark.parametrize("rig", [FISHEYE, STRAIGHT], ids=["fisheye", "rectilinear"])
@pytest.mark.parametrize("case", BESIDE)
def test_what_moves_otherwise_does_not_mislead(case, rig):
    assert_is_that_of(estimate(rig, BESIDE[case](rig)), rig, 0.05)


@pytest.mark.parametrize("case", NONE)
def test_no_lens_is_claimed_without_clear_evidence_of_one(case):
    assert estimate(FISHEYE, NONE[case](FISHEYE)) is None


def test_a_lens_is_found_in_pixels_inside_a_letterbox(tmp_path):
    rig = replace(FISHEYE, frames=40, readout=0.02)
    boxed = (np.pad(each, ((60, 60), (0, 0), (0, 0))) for each in rig.pictures())
    motion = stabilizer.analyze(write_clip(tmp_path / "in.mp4", boxed, crf=18, preset="ultrafast"))
    assert_is_that_of(estimate_lens(motion_data(motion)), rig, 0.05)


def test_a_picture_that_only_shifts_has_no_lens(tmp_path):
    pictures = SyntheticShot(frames=30, shake=8, readout=0.03).pictures()
    motion = stabilizer.analyze(write_clip(tmp_path / "in.mp4", pictures, crf=18, preset="ultrafast"))
    assert estimate_lens(motion_data(motion)) is None


@pytest.mark.parametrize("seed", range(12))
def test_odd_tracks_raise_nothing_and_give_no_wrong_lens(seed):
    random = np.random.default_rng(seed)
    size = [(640, 640), (640, 40), (90, 640)][seed % 3]
    rig = replace(FISHEYE, frames=16, size=size, shake=random.choice([1, 10, 60]), seed=seed)
    count, noise, spot = random.choice([6, 30, 200]), random.choice([0, 0.1, 5]), random.choice([0, 0.1, 1])
    # With a spot of 0, the tracks all lie in one place.
    tracks = [
        Tracks.of(*(each - (1 - spot) * own.now for each in own.positions))
        for own in rig.tracks(count, noise)
    ]
    lens = estimate(rig, tracks)
    assert lens is None or lens.field_of_view(rig.extent) == pytest.approx(120, rel=0.1)
