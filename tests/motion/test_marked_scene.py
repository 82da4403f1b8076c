from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import stabilizer
from stabilizer import Motion, Settings, SettingsError
from stabilizer.api.motion import motion_data
from stabilizer.api.planning import plan_data
from stabilizer.motion.labels import SCENE
from stabilizer.motion.tracks import NO_TRACKS, Tracks
from stabilizer.pipeline.findings import plan_warnings
from stabilizer.pipeline.planning import found_fit
from stabilizer.preview import SpanKind, summarise_plan
from tests.guided import by_gyro
from tests.layered import COUNT, STILL, Plane, box, motion_from, shown, tracks_of, wander
from tests.motions import jitter
from tests.rig import Rig

pytestmark = pytest.mark.slow

TIME = np.arange(COUNT)
SHAKE, OWN = wander(4, 1, seed=1), wander(15, 3, seed=3)
MIDDLE, LOW, CORNER = "0.45,0.4,0.1,0.2", "0.45,0.8,0.1,0.15", "0.02,0.02,0.1,0.15"
SUBJECT, SMALL = box(-150, -120, 150, 120), box(-60, -60, 60, 60)


def resting(start, stop):
    """A subject's own path, which stands still between two pictures."""
    return np.cumsum(np.diff(OWN, prepend=0) * ((start > TIME) | (stop <= TIME)))


# What is in front of the scene, and a mark on it.
CASES = {
    "a subject": (Plane(SHAKE + OWN, SUBJECT), f"{MIDDLE}@1.5"),
    "a small subject": (Plane(SHAKE + OWN / 2, SMALL, noise=0.06), MIDDLE),
    "a bonnet": (Plane(STILL, box(-400, 90, 400, 300)), f"{LOW}@2.9"),
    "a window frame": (Plane(STILL, lambda z: np.abs(z) > 250), f"{CORNER}@1"),
    "a train, whose first points leave": (Plane(SHAKE + 14 * TIME, box(-3000, 60, 3000, 300)), f"{LOW}@1.5"),
    "a subject that rests for a while": (Plane(SHAKE + resting(25, 65), SUBJECT), MIDDLE),
    "a subject that is marked at rest": (Plane(SHAKE + resting(25, 65), SUBJECT), f"{MIDDLE}@1.5"),
}


@cache
def motion_with(case):
    return motion_from(tracks_of(Plane(SHAKE), CASES[case][0]))


def fit_of(motion, **settings):
    return found_fit(motion_data(motion), Settings(**settings))


def errors(fit, path):
    return np.abs(fit.steps[:, 1] - np.diff(path))


@pytest.mark.parametrize("case", CASES)
def test_the_marked_layer_is_the_scene_through_the_shot(case):
    (front, mark), motion = CASES[case], motion_with(case)
    assert errors(fit_of(motion), front.path).mean() > 1
    fit = fit_of(motion, scene=mark)
    assert errors(fit, front.path).mean() < 0.04
    assert errors(fit, front.path).max() < 0.3
    assert fit.sureness.min() == 1


def test_the_marked_layer_is_steadied_and_labelled_as_the_scene():
    front, mark = CASES["a subject"]
    plan = stabilizer.plan(motion_with("a subject"), Settings(scene=mark, max_zoom=1.5))
    assert jitter(shown(plan, front.path)) < 0.03 * jitter(front.path)
    tracks, labels = plan_data(plan).fit.layers.labelled_tracks(0)[10]
    assert np.mean((labels == SCENE) == front.covers(tracks.now - front.path[10])) > 0.97
    assert plan_warnings(plan_data(plan)) == ()


def test_marking_what_is_the_scene_already_changes_nothing():
    motion = motion_with("a subject")
    np.testing.assert_allclose(fit_of(motion, scene=CORNER).steps, fit_of(motion).steps, atol=1e-4)


@pytest.mark.parametrize("noise", [0.03, 0.15])
def test_a_marked_background_is_followed_through_a_pan_and_behind_a_lorry(noise):
    pan = SHAKE - 15 * TIME
    lorry = Plane(SHAKE + 10 * (TIME - 70), box(-270, -300, 270, 300), noise)
    fit = fit_of(motion_from(tracks_of(Plane(pan, noise=noise), lorry)), scene=MIDDLE)
    assert fit.marked.followed.all()
    assert errors(fit, pan).max() < 1


def test_a_mark_settles_a_tie_either_way():
    left = Plane(wander(4, 1, seed=7), box(-3000, -300, 0, 300))
    motion = motion_from(tracks_of(Plane(SHAKE), left))
    for mark, path in (CORNER, left.path), ("0.8,0.4,0.1,0.2", SHAKE):
        fit = fit_of(motion, scene=mark)
        assert errors(fit, path).max() < 0.1
        assert fit.sureness.min() == 1


def test_ranges_later_marks_and_cuts_bound_a_mark():
    motion, front = motion_with("a subject"), CASES["a subject"][0]
    for settings, own in (
        ({"scene": f"{MIDDLE}@1-2"}, range(30, 60)),
        ({"scene": [f"{MIDDLE}@0.5", f"{CORNER}@2"]}, range(60)),
        ({"scene": f"{MIDDLE}@2", "add_cut": 1}, range(30, COUNT)),
        ({"scene": MIDDLE, "add_cut": 1, "start": 2}, range(30, COUNT)),
    ):
        fit, inside = fit_of(motion, **settings), np.isin(TIME[:-1], own)
        assert errors(fit, front.path)[inside].max() < 0.1
        assert errors(fit, SHAKE)[~inside].max() < 0.1


def test_the_automatic_choice_takes_over_with_no_jerk_where_the_layer_has_left():
    lorry = Plane(SHAKE + 6 * (TIME + 10), box(-150, -120, 150, 120))
    plan = stabilizer.plan(motion_from(tracks_of(Plane(SHAKE), lorry)), Settings(scene=MIDDLE, max_zoom=1.5))
    fit = plan_data(plan).fit
    assert errors(fit, lorry.path)[:60].max() < 0.3
    assert errors(fit, SHAKE)[70:].max() < 0.1
    assert np.abs(np.diff(shown(plan, SHAKE), 2)).max() < 1.2
    (warning,) = plan_warnings(plan_data(plan))
    assert "the marked scene is not seen from 2." in warning
    spans = summarise_plan(plan.motion, plan.settings).spans
    assert [int(span.start) for span in spans if span.kind == SpanKind.SCENE_LOST] == [2]


def test_a_layer_is_found_again_after_pictures_with_no_tracks():
    front = CASES["a subject"][0]
    tracks = tracks_of(Plane(SHAKE), front)
    tracks[40:44] = [NO_TRACKS] * 4
    assert errors(fit_of(motion_from(tracks), scene=MIDDLE), front.path)[45:].max() < 0.1


def test_a_lock_holds_the_marked_layer_and_does_not_jump_back():
    front = Plane(SHAKE + 0.7 * TIME, SUBJECT)
    tracks = tracks_of(Plane(SHAKE), front)
    first = tracks[0].now
    on_front = front.covers(first - front.path[0])
    for at in range(1, COUNT):
        now = first + np.where(on_front, front.path[at] - front.path[0], SHAKE[at] - SHAKE[0])
        tracks[at] = replace(tracks[at], reference=Tracks.of(first, now, now * np.nan), reference_index=0)
    fit = fit_of(motion_from(tracks), scene=f"{MIDDLE}@0-2", mode="lock")
    assert errors(fit, front.path)[:60].max() < 0.1
    assert errors(fit, SHAKE)[60:].max() < 0.1


@pytest.mark.parametrize("top", [150, -130])
def test_a_mark_overrules_a_gyro(top):
    def with_bonnet(tracks):
        fixed = tracks.now.imag > top
        return Tracks(*(np.where(fixed & np.isfinite(each), tracks.now, each) for each in tracks.positions))

    rig = Rig(frames=45, readout=0.0)
    motion = by_gyro(rig, rig.motion(map(with_bonnet, rig.tracks())))
    assert np.abs(fit_of(motion).steps[:, 1]).mean() > 1
    assert np.abs(fit_of(motion, scene="0.3,0.93,0.4,0.07").steps[:, 1]).max() < 0.05


def test_a_hyperlapse_steadies_the_marked_layer():
    front, mark = CASES["a subject"]
    plan = stabilizer.plan(motion_with("a subject"), Settings(scene=mark, speed=3))
    assert errors(plan_data(plan).fit, front.path[plan.pictures]).max() < 0.5


def test_a_mark_with_no_points_is_a_warning_and_changes_nothing():
    motion = motion_with("a subject")
    plan = stabilizer.plan(motion, Settings(scene=f"{MIDDLE}@1", ignore=MIDDLE))
    (warning,) = plan_warnings(plan_data(plan))
    assert "too few points are tracked in the scene's mark at 1.00 s" in warning
    np.testing.assert_array_equal(plan.mesh(9), stabilizer.plan(motion, Settings(ignore=MIDDLE)).mesh(9))


def test_the_fit_is_memoised_and_a_plan_file_keeps_it(tmp_path):
    motion = Motion(motion_data(motion_with("a subject")))
    plan, other = (stabilizer.plan(motion, Settings(scene=MIDDLE, smoothness=each)) for each in (1, 2))
    assert plan_data(plan).fit is plan_data(other).fit
    plan.save(tmp_path / "a.plan")
    loaded = stabilizer.Plan.load(tmp_path / "a.plan")
    assert loaded.settings.scene == plan.settings.scene
    assert plan_data(loaded).fit.marked.followed.all()


def test_it_is_refused_where_it_cannot_act(tmp_path):
    with pytest.raises(SettingsError, match="scene does not work on live frames"):
        stabilizer.Live(Settings(scene=MIDDLE))
    with pytest.raises(SettingsError, match="one pass or scene"):
        stabilizer.stabilize("a.mp4", tmp_path / "b.mp4", settings=Settings(scene=MIDDLE, one_pass=True))
    with pytest.raises(SettingsError, match="outside the clip"):
        stabilizer.plan(motion_with("a subject"), Settings(scene=f"{MIDDLE}@9"))
