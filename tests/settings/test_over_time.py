"""Keyframes, times and timed regions, as people type them and as files keep them."""

import math
import re
from pathlib import Path

import numpy as np
import pytest

from stabilizer import Settings, SettingsError, load_settings, save_settings
from stabilizer.settings.keyframes import Keyframe
from stabilizer.settings.regions import TimedRegion

BOX = (0, 0.5, 1, 0.5)


@pytest.mark.parametrize(
    "typed",
    [
        "65.5:pan_strength=20",
        " 65.5 : Pan-Strength = 20.0 ",
        "1:05.5:pan strength=20",
        "00:01:05.500:pan_strength=20",
        (65.5, "pan_strength", 20),
        [[65.5, "PAN_STRENGTH", 20], "65.5:pan_strength=20"],
    ],
)
def test_a_keyframe_may_be_given_as_it_is_typed(typed):
    assert Settings(keyframe=typed).keyframe == (Keyframe(65.5, "pan_strength", 20),)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("1:strenght=0", "1:strenght=0 names no setting that can change over time; the nearest is strength"),
        ("1:speed=2", "names no setting that can change over time; those are strength, pan_strength"),
        ("1:strength=101", "1:strength=101 needs a value that is a number from 0 to 100 percent"),
        ("1:smoothness=auto", "needs a value that is a number from 0 to 10 seconds"),
        ("1:roll=nan", "needs a value"),
        ("-1:roll=1", "-1:roll=1 needs a time"),
        ("1,5:roll=1", "needs a time"),
        (
            "00:00:01:12:roll=1",
            "needs a time that is a number from 0 to 864000 seconds, such as 65.5 or 1:05.5",
        ),
        ("1:roll=1,2:roll=2", "has several values; give each a keyframe of its own"),
        ("strength=0", "a keyframe must be SECONDS:NAME=VALUE"),
        (["2:roll=1", "1:roll=0", "2.0:roll=3"], "2:roll=1 and 2:roll=3 give two values for one time"),
        ([(1, "roll")], "keyframe must be SECONDS:NAME=VALUE"),
        ([{"time": 1, "name": "roll", "value": 2}], "keyframe must be SECONDS:NAME=VALUE"),
        (3, "keyframe must be SECONDS:NAME=VALUE"),
    ],
)
def test_a_bad_keyframe_is_refused_with_its_cause(typed, message):
    with pytest.raises(SettingsError, match=re.escape(message)):
        Settings(keyframe=typed)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("0,0.5,1,0.5@2", TimedRegion(BOX, 2, None)),
        ("0, 0.5, 1, 0.5 @ 2 - 1:00", TimedRegion(BOX, 2, 60)),
        ("0,0.5,1,0.5@2-", TimedRegion(BOX, 2, math.inf)),
        ("0,0.5,1,0.5@-2.5", TimedRegion(BOX, 0, 2.5)),
        ("a face.PNG@1-2", TimedRegion(Path("a face.PNG"), 1, 2)),
        ("face@2x.png", Path("face@2x.png")),
        ("face@2", Path("face@2")),
    ],
)
def test_a_region_may_have_a_time(typed, plain):
    assert Settings(hold=typed).hold == (plain,)


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("ignore", "0,0,1,1@2"),
        ("hold", "0,0,1,1@3-2"),
        ("hold", "0,0,1,1@"),
        ("hold", "0,0,1,1@x"),
        ("add_cut", "x"),
    ],
)
def test_a_bad_time_is_refused(name, typed):
    with pytest.raises(SettingsError, match=f"^{name.replace('_', ' ')} must be "):
        Settings(**{name: typed})


def test_the_range_takes_times_as_the_summary_and_a_player_show_them():
    assert Settings(start="0:01.57", end="1:02:03.5") == Settings(start=1.57, end=3723.5)


@pytest.mark.parametrize(("name", "right"), [("hold", "0,0,1,1@1"), ("add_cut", "1")])
def test_of_several_values_only_the_wrong_one_is_quoted(name, right):
    with pytest.raises(SettingsError, match=r", not '1,2'$"):
        Settings(**{name: [right, "1,2"]})


def test_cuts_may_be_an_array():
    assert Settings(add_cut=np.array([2, 1.5])).add_cut == (1.5, 2)


def test_a_settings_file_keeps_them_all(tmp_path):
    settings = Settings(
        keyframe=["0.00001:roll=-0.1", (1 / 3, "position_x", 2 / 3)],
        ignore=[f"{tmp_path}/a.png@1-2", "0,0,1,0.5@3-"],
        follow="0,0,0.5,0.5@1.5",
        add_cut=["2", 1],
        remove_cut=4,
        rescale=False,
    )
    save_settings(settings, tmp_path / "a.toml")
    assert '"a.png@1-2"' in (tmp_path / "a.toml").read_text()
    assert load_settings(tmp_path / "a.toml") == settings
