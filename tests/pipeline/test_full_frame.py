"""Full frame from end to end, on footage whose rim is hidden, so that the true border is known."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

import stabilizer
from benchmarks import fill, referee
from stabilizer import Settings
from stabilizer.api.motion import motion_data
from stabilizer.backends.selection import select_backend
from stabilizer.core.geometry import dense_map
from stabilizer.pipeline.measurements.completing import complete_motion
from stabilizer.video.read.opening import open_clip
from tests import scenes
from tests.filming import greys
from tests.media import make_clip

pytestmark = pytest.mark.slow

FULL, FREE = Settings.from_style("full-frame"), Settings(zoom="none", border="fill")
SIZE = 512, 288
SHOT = replace(scenes.SHOT, frames=48, shake=3)


def walker(pictures):
    """A tall figure, whose looks never repeat, stands across the right edge of what is seen."""
    random = np.random.default_rng(0)
    for picture in pictures:
        shown = picture.copy()
        shown[60:300, 546:636] = random.integers(0, 256, (24, 9, 1)).repeat(10, 0).repeat(10, 1)
        yield shown


def filmed(folder, pictures):
    return make_clip(folder / "in.mp4", fill.without_rim(pictures))


def wrong_shares(source, pictures, plan):
    """The percent of each output frame that is over 16 levels from the truth."""
    with stabilizer.Renderer(plan, source) as renderer:
        outputs = greys(renderer.render(index=index) for index in range(len(plan)))
    return np.array([fill.wrong_percent(*each[:2]) for each in fill.compared(plan, outputs, greys(pictures))])


@pytest.fixture(scope="module")
def walked(tmp_path_factory):
    pictures = [*walker(scenes.plain(SHOT))]
    source = filmed(tmp_path_factory.mktemp("walked"), pictures)
    return source, pictures, stabilizer.analyze(source, FULL)


def test_it_keeps_more_than_a_crop_and_is_less_wrong_than_a_free_fill(walked):
    source, pictures, motion = walked
    full, cropped, free = (stabilizer.plan(motion, each) for each in (FULL, Settings(), FREE))
    assert np.mean(full.zooms**-2.0) > np.mean(cropped.zooms**-2.0) + 0.03
    wrong = wrong_shares(source, pictures, full)
    assert wrong.mean() < 0.05
    assert wrong.max() < 0.5 < wrong_shares(source, pictures, free).max()


def test_a_further_pass_measures_what_analysis_does(walked):
    source, _, motion = walked
    with open_clip(source) as clip:
        bare = replace(motion_data(motion), fill_trust=None)
        again = complete_motion(bare, clip, Settings(full_frame=True), select_backend(None), None).fill_trust
    np.testing.assert_allclose(again, motion_data(motion).fill_trust, rtol=1e-3)  # stored as half floats


def test_a_caption_is_not_copied_into_the_border(tmp_path):
    pictures = fill.without_rim(scenes.plain(SHOT))
    for picture in pictures:
        cv2.putText(picture, "The path climbs to the refuge", (40, 276), 0, 0.9, (255, 0, 255), 3)
    source = make_clip(tmp_path / "in.mp4", pictures)
    plan = stabilizer.plan(stabilizer.analyze(source), FREE)
    filled = copied = 0
    with stabilizer.Renderer(plan, source) as renderer:
        for index in range(len(plan)):
            below = dense_map(plan.mesh(index), *SIZE)[..., 1] > 1
            red, green, blue = renderer.render(index=index)[below].astype(int).T
            filled, copied = filled + below.sum(), copied + np.sum(np.minimum(red, blue) > green + 50)
    assert filled > 30_000
    assert copied == 0


def test_the_fill_stops_at_a_cut_that_only_a_mask_reveals():
    frames = np.array([*scenes.plain(SHOT)[:10], *(each[::-1, ::-1] for each in scenes.plain(SHOT)[10:20])])
    frames[:, :, :330] = frames[0, :, :330]
    plan = stabilizer.plan(stabilizer.analyze([*frames], rate=30), replace(FREE, ignore=[(0, 0, 0.53, 1)]))
    assert (plan.motion.cuts, plan.cuts) == ((), (10,))
    asked = set()
    with stabilizer.Renderer(plan, provider=lambda index: asked.add(index) or frames[index]) as renderer:
        for index in range(7, 10):
            renderer.render(index=index)
    assert max(asked) == 9
    assert min(asked) < 7


@pytest.mark.parametrize("lookahead", [0, 12])
def test_live_is_steadier_than_a_crop_of_the_same_zoom(lookahead):
    def jitter(settings):
        with stabilizer.Live(settings, lookahead=lookahead, rate=30) as live:
            shown = [each for picture in pictures if (each := live.push(picture)) is not None] + live.flush()
        assert len(shown) == len(pictures)
        return referee.steadiness(greys(shown), 30)[0]

    pictures = scenes.plain(SHOT)
    assert jitter(replace(FULL, max_zoom=1.01)) < 0.7 * jitter(Settings(max_zoom=1.01))
