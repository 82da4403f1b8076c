import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
import tomli_w
from hypothesis import HealthCheck, example, given
from hypothesis import settings as fuzzing
from hypothesis import strategies as some

from stabilizer import Settings, SettingsError, load_settings, save_settings
from stabilizer.settings.schema import declarations

SAMPLE = Path(__file__).with_name("version-1.toml")
MEANT = Settings(
    smoothness=1.2, max_zoom=1.3, border="mirror", ignore=[(0, 0.8, 1, 0.2), "masks/car.png"],
    size=(1280, 720), post="unsharp", compare=True, codec="hevc", bitrate=20_000_000,
)  # fmt: skip
quickly = fuzzing(max_examples=300, suppress_health_check=list(HealthCheck))


def loaded(content):
    Path("s.toml").write_bytes(content.encode() if isinstance(content, str) else content)
    return load_settings("s.toml")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("max_zoom", "Max-Zoom").replace("version", "VERSION"),
        lambda text: text.replace('"hevc"', '"HEVC"').replace('style = "walking"', 'Style = "Walking "'),
        lambda text: text.replace("version = 1", ""),
    ],
)
def test_version_1_is_read_however_it_was_saved(saved):
    assert loaded(saved(SAMPLE.read_text(encoding="utf-8"))) == MEANT


def test_what_is_saved_comes_back_and_its_files_are_found_from_its_folder():
    Path("sub").mkdir()
    save_settings(replace(MEANT, ignore=[(0, 0, 0.5, 0.5), "sub/é 動.png"]), "sub/s.toml")
    assert "smoothness = 1.2" in (text := Path("sub/s.toml").read_text(encoding="utf-8"))
    assert 'detector = "harris"' in text
    Path("sub").rename("moved")
    assert load_settings("moved/s.toml") == replace(MEANT, ignore=[(0, 0, 0.5, 0.5), "moved/é 動.png"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("smothness = 1", "there is no setting 'smothness'; the nearest is smoothness"),
        ("max_zoom = 1.2\nMax-Zoom = 1.3", "max_zoom is given twice"),
        ("max_zoom = 9", "max zoom must be a number from 1 to 3, not 9"),
        ("version = 2", "has format version 2, but this release reads up to 1"),
        ("version = '1'", "version must be a whole number"),
        ("\ncodec = hevc", "is not TOML: .*line 2"),
        ("post = 'unsharpp'", "the nearest is unsharp"),
        ("crf = 20".encode("utf-16"), "is not text in UTF-8"),
        pytest.param("a = " + "[" * 5000, "is not TOML", id="deep"),
        pytest.param("#" * (1 << 21), "larger than the limit of 1 MiB", id="large"),
    ],
)
def test_a_mistake_is_named(content, message):
    with pytest.raises(SettingsError, match=f"^s.toml: .*{message}"):
        loaded(content)


def test_flags_go_on_top_of_the_file(clips, command):
    clips("a.mp4")
    Path("s.toml").write_text("codec = 'vp9'\nmax_zoom = 1\nbitrate = '1M'")
    report = json.loads(
        command("a.mp4", "--settings", "s.toml", "--codec", "h264", "--crf", "9", "--json")[1]
    )
    assert (report["codec"], report["zoom"]) == ("h264", 1)


@pytest.mark.parametrize(
    ("saved", "flags", "wanted"),
    [
        ("style = 'action'", "--style tripod", Settings.from_style("tripod")),
        ("style = 'walking'\nroll = 2", "--style handheld", Settings(roll=2)),
        ("style = 'walking'", "--roll 2", Settings.from_style("walking", roll=2)),
        ("prores_profile = 'lt'", "--codec H264", Settings(codec="h264")),
        ("codec = 'hevc'", "--prores-profile lt", Settings(prores_profile="lt")),
        ("size = '64x64'", "--aspect 2", Settings(aspect=2)),
        ("compare = true", "--no-compare", Settings()),
    ],
)
def test_a_flag_displaces_what_cannot_stand_beside_it(saved, flags, wanted, command, monkeypatch):
    def stabilize(*_, settings, **__):
        used.append(settings)
        raise SettingsError("seen")

    used = []
    monkeypatch.setattr("stabilizer.api.rendering.stabilize", stabilize)
    Path("s.toml").write_text(saved)
    command("a.mp4", "--settings", "s.toml", *flags.split())
    assert used == [wanted]


texts = some.text("0123456789.,:/x-kMe% \n\0=a'\\", max_size=9) | some.sampled_from(["inf", "nan", "1e999"])
values = some.recursive(
    some.booleans() | some.integers() | some.floats() | texts | some.dates(),
    lambda inner: some.lists(inner, max_size=4) | some.dictionaries(texts, inner, max_size=2),
    max_leaves=5,
)


@quickly
@given(values)
@example("1\n2")
@example([])
@example("a\0")
def test_any_value_is_refused_or_survives_saving(value):
    for name in ("style", "version", *(each.name for each in declarations())):
        try:
            settings = loaded(tomli_w.dumps({name: value}))
        except SettingsError as error:
            refusal = str(error)
            assert refusal.startswith("s.toml: ")
            continue
        if settings != Settings() and name not in ("ignore", "hold"):  # paths may come back spelt otherwise
            save_settings(settings, "s.toml", overwrite=True)
            assert load_settings("s.toml") == settings


@quickly
@given(some.integers(0, 250), some.integers(0, 9), some.binary(max_size=6))
def test_any_damage_gives_settings_or_a_settings_error(start, length, inserted):
    whole = SAMPLE.read_bytes()
    with suppress(SettingsError):
        assert isinstance(loaded(whole[:start] + inserted + whole[start + length :]), Settings)
