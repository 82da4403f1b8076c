"""The tilt that single pictures show, and the lines that must not be taken for it."""

import cv2
import numpy as np
import pytest

from stabilizer.clips.generate import photograph
from stabilizer.motion.horizon.evidence import Lines, tilt_evidence
from stabilizer.motion.horizon.lines import MaskedPicture
from tests.motion.horizon.places import Picture, turned
from tests.planes import noise


def tilt_of(*greys, shift=0):
    """In degrees, of the first picture, or None. The scene moves by `shift` from each to the next."""
    lines = {
        index: Lines.of(MaskedPicture.of(grey, 0, 640 / max(grey.shape))) for index, grey in enumerate(greys)
    }
    tilt, weight = tilt_evidence(lines, np.full((len(greys) - 1, 2), [0, shift], complex))[0]
    return np.degrees(tilt) if weight else None


def mountain(left=0):
    return cv2.resize(photograph()[200:920, left : left + 1280, 1], (640, 360), interpolation=cv2.INTER_AREA)


def lettered(grey, slant=0.0):
    mask = np.zeros_like(grey)
    for y in 290, 335:
        cv2.putText(mask, "THE HILL IN FULL LIGHT, PITLI", (90, y), cv2.FONT_HERSHEY_SIMPLEX, 1.3, 255, 4)
    mask = cv2.warpAffine(mask, np.array([[1, -slant, 300 * slant], [0, 1.0, 0]]), mask.shape[::-1])
    return np.maximum(np.minimum(grey, ~cv2.dilate(mask, np.ones((5, 5)))), mask)


@pytest.mark.parametrize(
    ("tilt", "pitch", "yaw"), [(0, 0, 0), (0.6, 0, 10), (-3, 25, -15), (8, -12, 20), (-22, 10, 0), (39, 5, 5)]
)
def test_uprights_give_the_tilt_however_they_converge(tilt, pitch, yaw):
    assert tilt_of(Picture(tilt, pitch, yaw).street().grey()) == pytest.approx(tilt, abs=0.3)


@pytest.mark.parametrize("size", [(360, 640), (320, 180), (640, 480)])
def test_any_shape_and_size(size):
    assert tilt_of(Picture(4, 8, size=size).street(1).grey()) == pytest.approx(4, abs=0.4)


def test_converging_uprights_on_one_side_are_not_taken_for_a_tilt():
    picture = Picture(2, 20)
    for x in np.arange(1, 9):
        picture.post(x, 14, height=12)
    assert tilt_of(picture.grey()) == pytest.approx(2, abs=1)


@pytest.mark.parametrize(
    ("tilt", "pitch", "sea"), [(0.4, 0, 110), (-3, 10, 190), (7, -12, 110), (-35, 0, 60)]
)
def test_a_sea_horizon_gives_the_tilt_even_behind_a_figure(tilt, pitch, sea):
    picture = Picture(tilt, pitch).ground(sea).post(-1, 4, height=2.5, width=0.7)
    assert tilt_of(picture.grey()) == pytest.approx(tilt, abs=0.1)


def test_a_road_does_not_pull_the_horizon():
    assert tilt_of(Picture(3, -8).ground().road().grey()) == pytest.approx(3, abs=0.1)


def test_trees_outvote_the_slope_that_they_stand_on():
    picture = Picture(-2).ground(slope=12)
    for x in range(-12, 13, 3):
        picture.post(x, 20, foot=0.21 * x + 1)
    assert tilt_of(picture.grey()) == pytest.approx(-2, abs=0.3)


NO_EVIDENCE = {
    "hillside": lambda: Picture().ground(slope=8, bumps=2).grey(),
    "ski slope": lambda: Picture(sky=120).ground(235, slope=15).grey(),
    "slope with one tree": lambda: Picture().ground(slope=10).post(0, 20, foot=1).grey(),
    "leaning tree": lambda: Picture().post(0, 6, 9, 0.5, lean=9, foot=4).grey(),
    "tree in the middle": lambda: Picture().post(-0.2, 6, 9, 0.4, lean=2, foot=4).grey(),
    "receding road": lambda: Picture(0, -25, sky=90).road().grey(),
    "edge under clutter": lambda: np.minimum(Picture(6).ground(40).grey(), np.maximum(mountain(), 90)),
    "mountain": mountain,
    "wedges": lambda: turned(mountain(), 7),
    "wedges around nothing": lambda: turned(Picture().grey(), -20),
    "bars": lambda: np.pad(Picture(size=(480, 270)).grey(), [(45, 45), (80, 80)]),
    "noise": lambda: noise((360, 640), "uint8"),
    "black": lambda: np.zeros((360, 640), np.uint8),
    "tiny": lambda: noise((2, 2), "uint8"),
}


@pytest.mark.parametrize("name", NO_EVIDENCE)
def test_what_is_no_evidence(name):
    assert tilt_of(NO_EVIDENCE[name]()) is None


def test_a_codecs_blocks_are_no_evidence():
    _, coded = cv2.imencode(
        ".jpg", cv2.GaussianBlur(mountain(), (0, 0), 9) // 3 + 20, [cv2.IMWRITE_JPEG_QUALITY, 30]
    )
    assert tilt_of(cv2.imdecode(coded, cv2.IMREAD_GRAYSCALE)) is None


def test_wedges_do_not_pull_the_tilt():
    assert tilt_of(turned(Picture(-3).street().grey(), 5)) == pytest.approx(2, abs=0.3)


@pytest.mark.parametrize(("slant", "move"), [(0, 0), (0, 9), (0.2, 9)])
def test_captions_are_no_evidence(slant, move):
    first, second = (lettered(mountain(left), slant) for left in (2 * move, 0))
    assert tilt_of(first) is not None
    assert tilt_of(first, second, shift=move) is None


def test_italics_on_a_level_board_are_not_uprights():
    picture = Picture()
    for foot, height in (-1.5, 0.3), (-0.7, 0.3), (1, 1.2), (2, 0.5):
        picture.post(-20, 10, height, 40, foot=foot)
    for x in np.arange(-2, 2, 0.4):
        picture.post(x, 10, 0.8, 0.15, lean=17, level=230, foot=0.8)
    assert tilt_of(np.minimum(picture.grey(), np.maximum(mountain(), 170))) is None


@pytest.mark.parametrize("move", [0, 9])
def test_a_horizon_counts_though_it_stays_in_place(move):
    sea = Picture(2).ground().grey()
    assert tilt_of(sea, sea, shift=move * 1j) == pytest.approx(2, abs=0.1)
