"""Planning with the fill's trust as the edge of the picture."""

from dataclasses import replace

import numpy as np
import pytest

import stabilizer
from stabilizer import Motion, Settings
from stabilizer.api.motion import motion_data
from stabilizer.motion.fit.picture_fit import PictureFit
from stabilizer.motion.similarity import IDENTITY, SimilarityDelta
from stabilizer.path.framing.trust import trust_along_sides
from stabilizer.path.live import LivePlanner
from tests.motions import GEOMETRY, centre_seen, jitter, motion_of

FULL = Settings.from_style("full-frame")
COUNT = 240
RANDOM = np.random.default_rng(0)
SHIFT, ROLL = RANDOM.normal(0, 4, (COUNT, 2)) @ [1, 1j], RANDOM.normal(0, 0.004, COUNT)


def planned(trust, settings=FULL, roll=0.0, **more):
    data = motion_data(motion_of(SHIFT, roll, **more))
    return stabilizer.plan(Motion(replace(data, fill_trust=np.broadcast_to(trust, (COUNT, 4, 4)))), settings)


def beyond(plan):
    """How far the middle of each part of each side lies outside the source: (pictures, 4, 4) in units."""
    along, one = (np.arange(4) + 0.5) / 4, np.ones(4)
    rim = np.array([(one, along), (0 * one, along), (along, one), (along, 0 * one)]).swapaxes(1, 2)
    places = np.array([plan.to_source(rim, index) for index in range(len(plan))])
    right, left, bottom, top = (places[:, side, :, side // 2] for side in range(4))
    return np.stack([640 * (right - 1), -640 * left, 360 * (bottom - 1), -360 * top], 1)


def test_ample_trust_needs_no_zoom():
    plan = planned(40.0)
    assert plan.zooms.max() == 1
    assert jitter(centre_seen(plan, SHIFT)) < 0.02
    assert beyond(plan).max() > 8


def test_no_trust_is_a_crop():
    plan = planned(0.0)
    assert plan.zooms.min() > 1.04
    assert beyond(plan).max() < 1e-3


@pytest.mark.parametrize("zoom", ["adaptive", "constant", "none"])
def test_every_part_keeps_within_its_own_trust(zoom):
    trust = np.random.default_rng(1).uniform(1, 12, (COUNT, 4, 4))
    outside = beyond(planned(trust, replace(FULL, zoom=zoom, max_zoom=1.01), ROLL))
    assert (outside - trust).max() < 1e-3
    assert outside.max() > 4


def test_the_zoom_comes_in_only_around_a_stretch_with_no_trust():
    trust = np.full((COUNT, 4, 4), 40.0)
    trust[:20, 2, 1] = 0
    plan = planned(trust)
    assert beyond(plan)[:20, 2, 1].max() < 1e-3
    assert plan.zooms[-1] < 1.002 < plan.zooms[10]


def test_trust_falls_toward_an_unknown_step_and_the_ends_of_a_range():
    outside = beyond(planned(40.0, replace(FULL, zoom="none", start=1, end=7), lost=[99, 100])).max((1, 2))
    assert outside[[0, 70, 71, -1]].max() < 1e-3
    assert outside[15:55].max() > 5


def test_other_styles_pass_over_it():
    assert beyond(planned(40.0, Settings())).max() < 1e-3


def test_trust_falls_toward_a_cut_only_if_tracks_survive_it():
    def trust_before(motion):
        data = replace(motion_data(motion), fill_trust=np.full((COUNT, 4, 4), 30.0))
        assert data.fit.cuts.tolist() == [101]
        crop = stabilizer.plan(motion)._data.corrections.crop
        return trust_along_sides(data, data.fit.cuts, range(COUNT), crop)[[80, 95, 100], 0, 0].tolist()

    assert trust_before(motion_of(SHIFT, lost=[100])) == [30, 30, 30]
    assert trust_before(motion_of(SHIFT + 200 * (np.arange(COUNT) > 100))) == [30, 10, 0]


def test_live_keeps_within_the_trust_and_uses_none_at_a_cut():
    planner, calm = LivePlanner(GEOMETRY.extent, replace(FULL, zoom="none")), np.zeros(104, complex)
    trust, shifts = (
        np.random.default_rng(1).uniform(3, 12, 90),
        np.diff(SHIFT[:91]) + 200 * (np.arange(90) == 50),
    )
    outside = []
    for index, shift in enumerate(shifts):
        planner.add(PictureFit(SimilarityDelta(0, shift), 600, IDENTITY, calm), 1 / 30)
        planner.add_trusts(np.full((1, 4, 4), trust[index]))
        if index >= 10:
            outside.append(((np.abs(planner.next_mesh() - 0.5) - 0.5) * GEOMETRY.extent).max())
    assert (outside - trust[:80]).max() < 1e-3 < 4 < max(outside)
    assert max(outside[50:52]) < 1e-3


def test_a_roll_that_needs_more_zoom_gets_it():
    assert planned(40.0, replace(FULL, roll=3)).zooms == pytest.approx(1.092, abs=0.001)
