"""Joining passes into a track, and holding that, on made-up sightings."""

import numpy as np
import pytest

import stabilizer
from stabilizer import Motion, Settings
from stabilizer.api.motion import motion_data
from stabilizer.api.planning import plan_data
from stabilizer.core.geometry import as_pairs
from stabilizer.motion.data import MAX_SUBJECTS
from stabilizer.motion.file import with_entries, with_subjects
from stabilizer.motion.subjects.marks import key_of, marks_in
from tests.motions import jitter, motion_of, tremor

COUNT = 120
FRAMES = np.arange(COUNT)
SHAKE = tremor(COUNT, 1) + 4 * np.exp(1.7j * FRAMES)
WALK = SHAKE + 0.4 * FRAMES + 2j * np.sin(FRAMES) + 60
BOX = "0.4,0.4,0.2,0.2"
LOCK = {"mode": "lock", "zoom": "none", "border": "black"}


def sightings(centres, lost=(), backward=False):
    moves = -np.diff(centres, append=centres[-1]) if backward else np.diff(centres, prepend=centres[0])
    return np.column_stack([centres, np.full(COUNT, 20 + 20j), moves]) * ~np.isin(FRAMES, lost)[:, None]


def planned(marks, forward, backward=None, scale=0.0, **changes):
    settings, motion = Settings(hold=marks, **changes), motion_data(motion_of(SHAKE, scale=scale))
    passes = np.stack([forward, forward * 0 if backward is None else backward])
    motion = with_subjects(motion, {key_of(marks_in(motion, settings.hold, 0)): passes})
    return stabilizer.plan(Motion(motion), settings)


def shown(plan, centres):
    places = as_pairs(centres) / [640, 360] + 0.5
    return np.array([plan.to_output(place, index) @ [640, 360j] for index, place in enumerate(places)])


def track_of(plan):
    return plan_data(plan).subjects["hold"]


def test_the_jitter_of_the_box_does_not_reach_the_output():
    noisy = sightings(WALK)
    noisy[:, 0] += tremor(COUNT, 1.5, seed=1)
    assert jitter(shown(planned(BOX, noisy), WALK)) < 0.02


def test_lock_keeps_the_subject_in_place_while_the_scene_grows():
    places = shown(planned(BOX, sightings(WALK), scale=0.003 * FRAMES, **LOCK), WALK)
    assert np.abs(places - places.mean()).max() < 0.5


def test_a_lost_subject_is_reported_and_the_scene_takes_over_without_a_jerk():
    plan = planned(BOX, sightings(SHAKE + 0.8 * FRAMES, lost=range(50, COUNT)), **LOCK)
    assert plan.lost == (pytest.approx((50 / 30, 4)),)
    scene = shown(plan, SHAKE)
    assert np.abs(np.diff(scene, 2)).max() < 0.1
    assert np.abs(np.diff(scene))[[20, 90]] == pytest.approx([0.8, 0], abs=0.02)


def test_a_subject_that_was_briefly_hidden_comes_back_to_its_place():
    places = shown(planned(BOX, sightings(WALK, lost=range(50, 65)), **LOCK), WALK)
    assert abs(places[30] - places[90]) < 0.5


def test_a_subject_is_held_only_in_its_range():
    plan = planned(f"{BOX}@1-2", sightings(WALK, lost=[*range(30), *range(100, COUNT)]))
    assert plan.lost == ()
    assert jitter(shown(plan, WALK)[30:60]) < 0.02
    assert jitter(shown(plan, SHAKE)[75:]) < 0.02


@pytest.mark.parametrize("backward_lost", [(), range(1, 40)])
def test_a_further_mark_corrects_a_track_that_went_astray(backward_lost):
    forward = sightings(WALK + 100 * ((FRAMES > 35) & (FRAMES < 90)))
    backward = sightings(WALK, [*backward_lost, *range(91, COUNT)], backward=True)
    track = track_of(planned([BOX, f"{BOX}@3"], forward, backward))
    assert np.abs(track.centres - WALK)[41:].max() < 1
    assert track.found[41:].all()


def test_a_track_crosses_a_cut_only_to_a_mark():
    assert track_of(planned(BOX, sightings(WALK), add_cut=2)).found.tolist() == (FRAMES < 60).tolist()
    assert planned(BOX, sightings(WALK), add_cut=2).lost == ()
    forward, backward = (
        sightings(WALK + 99 * (FRAMES >= 90)),
        sightings(WALK + 99 * (FRAMES > 0), backward=True),
    )
    track = track_of(planned([BOX, f"{BOX}@3"], forward, backward, add_cut=2))
    assert np.abs(track.centres - WALK - 99 * (FRAMES >= 60)).max() < 0.01
    assert track.found.all()


def test_a_motion_keeps_only_the_latest_subjects():
    motion, passes = motion_data(motion_of(SHAKE)), np.stack([sightings(WALK)] * 2)
    for number in range(MAX_SUBJECTS + 2):
        motion = with_subjects(motion, {str(number): passes})
    assert [*motion.subjects] == [str(number) for number in range(2, MAX_SUBJECTS + 2)]


@pytest.mark.parametrize(
    "spoil", [np.negative, np.zeros_like, lambda each: each * 1e6, lambda each: each[:, 1:]]
)
def test_an_impossible_track_is_refused(spoil):
    passes = spoil(np.stack([sightings(WALK)] * 2))[None].astype("<c8")
    with pytest.raises(stabilizer.MotionError, match="is damaged"):
        with_entries(motion_data(motion_of(SHAKE)), {"subjects": passes}, {"subjects": ["key"]})
