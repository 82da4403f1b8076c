"""People's words for the settings, the filters and their values."""

import re

import pytest

from stabilizer import Settings, SettingsError
from stabilizer.batch.projects.clip import DECLARATIONS
from stabilizer.filters.catalogue import FILTERS
from stabilizer.gui.models.wording.filters import FILTER_WORDS
from stabilizer.gui.models.wording.formatting import format_setting
from stabilizer.gui.models.wording.messages import in_window_words
from stabilizer.gui.models.wording.notation import Notation
from stabilizer.gui.models.wording.settings import SETTING_WORDS, STYLE_WORDS, TRANSITION_LABELS
from stabilizer.settings.schema import STYLES
from stabilizer.settings.values import TRANSITIONS, Choice


def notation(name):
    return Notation(DECLARATIONS[name].kind, SETTING_WORDS[name])


def test_every_setting_filter_option_and_choice_has_words():
    assert SETTING_WORDS.keys() == DECLARATIONS.keys()
    assert all(words.help for words in SETTING_WORDS.values())
    assert len({words.title for words in SETTING_WORDS.values()}) == len(SETTING_WORDS)
    assert (STYLE_WORDS.keys(), FILTER_WORDS.keys()) == (STYLES.keys(), FILTERS.keys())
    assert (*TRANSITION_LABELS,) == TRANSITIONS
    declared = [(each.kind, SETTING_WORDS[name]) for name, each in DECLARATIONS.items()]
    for name, spec in FILTERS.items():
        assert FILTER_WORDS[name].options.keys() == {option.attribute for option in spec.options}, name
        declared += [(option.kind, FILTER_WORDS[name].options[option.attribute]) for option in spec.options]
    for kind, words in declared:
        if isinstance(kind, Choice):
            assert words.labels.keys() - {None} == {*kind.names}, words.title
        for text in words.title, *words.labels.values():
            assert re.fullmatch(r"[A-Z0-9][^_]*", text)


@pytest.mark.parametrize(
    ("name", "typed", "value", "shown"),
    [
        ("aspect", "0,5625", 9 / 16, "9:16 (vertical)"),
        ("aspect", "3 x 2", 1.5, "3:2"),
        ("aspect", "1.85", 1.85, "1.85:1"),
        ("aspect", "21:9", 21 / 9, "21:9 (ultrawide)"),
        ("position_x", "33,3%", 0.333, "33.3%"),
        ("bitrate", "20", 20_000_000, "20 Mbit/s"),
        ("bitrate", "800k", 800_000, "0.8 Mbit/s"),
        ("smoothness", "500 ms", 0.5, "0.5 s"),
        ("smoothness", "AUTO", "auto", "Auto"),
        ("max_zoom", "1,2x", 1.2, "1.2\N{MULTIPLICATION SIGN}"),
        ("roll", "\N{MINUS SIGN}1,5 deg", -1.5, "-1.5°"),
        ("size", "1080 X 1920 px", (1080, 1920), "1080 \N{MULTIPLICATION SIGN} 1920"),
        ("fps", "30000/1001", 30000 / 1001, "29.97 fps"),
        ("memory_budget", "1,5 GB", 1500, "1500 MB"),
        ("crf", "18", 18, "18"),
    ],
)
def test_values_read_as_people_write_them(name, typed, value, shown):
    assert notation(name).value(typed) == value
    assert format_setting(name, value) == shown
    assert notation(name).value(shown) == (pytest.approx(29.97) if name == "fps" else value)


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("crf", "18.5"),
        ("roll", "nan"),
        ("roll", "3 s"),
        ("roll", "1:2"),
        ("position_x", "101"),
        ("size", "9"),
    ],
)
def test_what_is_no_value_is_refused(name, typed):
    with pytest.raises(ValueError):  # noqa: PT011
        notation(name).value(typed)


@pytest.mark.parametrize(
    "values",
    [
        {"full_frame": True, "speed": 4},
        {"full_frame": True, "border": "blur"},
        {"straighten": True, "model": "similarity"},
        {"straighten": True, "lens": "off"},
        {"size": "64x64", "aspect": 1},
        {"size": "64x64", "rescale": False},
        {"crf": 1, "bitrate": "1M"},
        {"codec": "h264", "prores_profile": "hq"},
        {"start": 2, "end": 1},
        {"max_zoom": 9},
    ],
)
def test_each_refusal_of_the_library_is_reworded(values):
    with pytest.raises(SettingsError) as refusal:
        Settings(**values)
    assert in_window_words(str(refusal.value))[0].isupper()


def test_a_flag_becomes_its_control_but_a_file_keeps_its_name():
    assert in_window_words("--audio none leaves it out") == '"Sound: No sound" leaves it out'
    assert in_window_words("/a/--size.mp4: --size.mp4 is empty") == "/a/--size.mp4: --size.mp4 is empty"
