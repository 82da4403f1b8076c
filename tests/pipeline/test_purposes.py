"""Each purpose gives the right file, whatever the source is."""

from fractions import Fraction

import av
import numpy as np
import pytest

from stabilizer import OutputError, Settings, stabilize
from stabilizer.core.frame import planar
from stabilizer.core.geometry import Geometry
from stabilizer.core.video_info import VideoInfo
from stabilizer.rendering.conforming import Conforming
from stabilizer.settings.purposes import for_purpose
from tests.media import colours, make_clip, probe, small_pictures, woven

pytestmark = pytest.mark.slow

HLG = {"color_primaries": 9, "color_trc": 18, "colorspace": 9}
FIELDS = {"flags": "+ildct+ilme", "x264-params": "tff=1"}
SOURCES = {
    "a.avi": lambda: {"codec": "mjpeg", "pixels": "yuvj422p", "audio": [("pcm_s16le", "und")]},
    "a.mts": lambda: {
        "pictures": woven((0, 1)), "options": FIELDS, "aspect": Fraction(4, 3), "audio": [("ac3", "eng")],
    },
    "a.mov": lambda: {
        "codec": "libx265", "pixels": "yuv420p10le", "tags": HLG, "matrix": (0, 1, -1, 0),
        "metadata": {"location": "+48.1+011.5/", "title": "home", "timecode": "01:02:03:04"},
    },
    "a.mkv": lambda: {"pictures": small_pictures((161, 97)), "pixels": "yuv444p", "audio": [("flac", "eng")]},
}  # fmt: skip


def written(tmp_path, name, **settings):
    source = make_clip(tmp_path / name, **SOURCES[name]())
    return stabilize(source, settings=Settings(preset="ultrafast", **settings), device="0")


@pytest.mark.parametrize(
    ("name", "purpose", "size"),
    [
        ("a.avi", "sharing", (160, 96)), ("a.mts", "sharing", (212, 96)), ("a.mkv", "sharing", (160, 96)),
        ("a.avi", "vertical", (54, 96)), ("a.mov", "vertical", (160, 96)),  # which is upright already
    ],
)  # fmt: skip
def test_what_is_for_players_plays_everywhere(name, purpose, size, tmp_path):
    output = written(tmp_path, name, purpose=purpose, codec="av1", crf=0, audio="pcm").output
    facts = probe(output)
    assert output.name == f"a.{purpose}.stable.mp4"
    assert (facts.codec, facts.pixels, facts.size, facts.aspect) == ("h264", "yuv420p", size, 1)
    assert "4:4:4" not in facts.profile
    assert [each.interlaced_frame for each in facts.frames] == [False] * 12
    assert facts.tags["color_trc"] not in (16, 18)
    assert facts.tags["color_range"] != 2
    assert [codec for codec, *_ in facts.audio] == ["aac"] * (name != "a.mov")
    assert bool(facts.matrix) == (name == "a.mov")
    assert not any(each in output.read_bytes() for each in (b"home", b"loci", b"+48.1", b"tmcd"))


@pytest.mark.parametrize("name", SOURCES)
def test_what_is_for_editing_is_prores_with_plain_sound_and_its_timecode(name, tmp_path):
    report = written(tmp_path, name, purpose="editing", codec="hevc", crf=30, metadata="none")
    facts = probe(report.output)
    assert (report.output.name, facts.codec) == ("a.editing.stable.mov", "prores")
    assert [codec[:5] for codec, *_ in facts.audio] == ["pcm_s"] * (name != "a.mov")
    assert not [each for each in report.warnings if "does nothing" in each]
    with av.open(report.output) as file:
        assert file.streams.video[0].metadata.get("timecode") == {"a.mov": "01:02:03:04"}.get(name)


def test_a_timecode_in_the_pictures_gets_a_track_in_prores(tmp_path):
    options = {"gop_timecode": "10:00:00:05"}
    source = make_clip(tmp_path / "a.mpg", codec="mpeg2video", options=options)
    with av.open(stabilize(source, settings=Settings(purpose="editing"), device="0").output) as file:
        assert file.streams.video[0].metadata["timecode"] == "10:00:00:05"


@pytest.mark.parametrize("choice", ["0", "opencv"])
@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_of_two_fields_the_first_is_shown_where_it_was(order, choice, tmp_path):
    source = make_clip(tmp_path / "a.mts", woven(order, (320, 192), 24), options=FIELDS)
    settings = Settings(purpose="sharing", strength=0, crf=1, preset="ultrafast")
    shown = colours(stabilize(source, settings=settings, device=choice).output)[..., 1].astype(float)
    original = colours(source)[..., 1]
    first, second = (np.abs(shown - original)[:, parity::2].mean() for parity in order)
    assert first < 1.5 < second / 2


@pytest.mark.parametrize(
    ("size", "chosen", "shown"),
    [
        ((5312, 2988), None, (3840, 2160)),
        ((4096, 2160), None, (4096, 2160)),
        ((7680, 4320), "7680x4320", None),
    ],
)
def test_a_picture_that_is_too_large_for_players_is_reduced(size, chosen, shown):
    source = VideoInfo(planar("420", 8), Geometry(*size))
    assert Conforming(source, Settings(purpose="sharing", size=chosen)).result.size == (shown or size)


def test_choices_that_suit_the_purpose_stand():
    editing = for_purpose(Settings(purpose="editing", dnxhr_profile="sq", container="mxf", audio="none"))
    assert (editing.codec, editing.container, editing.audio) == ("dnxhr", "mxf", "none")
    assert for_purpose(Settings(purpose="vertical", size="1080x1920")).size == (1080, 1920)
    assert for_purpose(Settings(purpose="vertical", size="1280x720")).aspect == 9 / 16
    assert for_purpose(editing) is editing


def test_a_container_and_aac_can_be_asked_for_by_themselves(tmp_path):
    output = written(tmp_path, "a.avi", container="mkv").output
    assert (output.name, probe(output).codec) == ("a.stable.mkv", "mjpeg")
    output = written(tmp_path, "a.mts", audio="aac").output
    assert (output.suffix, probe(output).audio[0][0]) == (".mp4", "aac")
    with pytest.raises(OutputError, match="cannot hold prores"):
        written(tmp_path, "a.mkv", container="webm", codec="prores")
