"""Apart from being steadier, the output is like its source."""

from fractions import Fraction

import numpy as np
import pytest

from stabilizer import OutputError, Settings, SettingsError, stabilize
from stabilizer.clips.generate import SyntheticShot
from stabilizer.settings.schema import PRESETS
from stabilizer.video.write.encode.software import ENCODERS
from tests.media import colours, jitter, make_clip, probe, small_pictures

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("never_copied")]

HLG = {"color_range": 1, "colorspace": 9, "color_primaries": 9, "color_trc": 18}
VARIABLE_TIMESTAMPS = [900_000 + 3000 * i + 131 * (i * i % 7) + 9000 * (i > 6) for i in range(12)]
VARIABLE_RATE = {
    "pictures": list(
        SyntheticShot(15, (160, 96)).pictures(
            (pts - VARIABLE_TIMESTAMPS[0]) / 3000 for pts in VARIABLE_TIMESTAMPS
        )
    ),
    "timestamps": VARIABLE_TIMESTAMPS,
    "time_base": Fraction(1, 90000),
}
CONSTANT_RATE_JITTER = 0.49  # of the other sources; what a gap in time adds to it earns no slack
AAC = [("aac", "eng")]
SOURCES = {
    "audio.mp4": {"audio": [*AAC, ("aac", "fra")], "metadata": {"title": "Été à Kyōto"}},
    "variable_rate_late.mp4": VARIABLE_RATE | {"audio": AAC},
    "variable_rate.mkv": VARIABLE_RATE | {"audio": [("flac", "deu")]},
    "rotated.mp4": {"matrix": (0, 1, -1, 0)},
    "upside_down.mov": {"matrix": (-1, 0, 0, -1)},
    "mirrored.mp4": {"matrix": (-1, 0, 0, 1)},
    "anamorphic.mp4": {"aspect": Fraction(4, 3)},
    "full_range.mp4": {"pixels": "yuvj420p", "tags": {"color_range": 2}},
    "hlg.mov": {"codec": "libx265", "pixels": "yuv420p10le", "tags": HLG},
    "deep.mkv": {"codec": "libx265", "pixels": "yuv444p12le"},
    "prores.mov": {
        "codec": "prores_ks",
        "pixels": "yuv422p10le",
        "options": {"profile": "1"},
        "audio": [("pcm_s24le", "eng")],
    },
    "vp9.webm": {"codec": "libvpx-vp9", "audio": [("libopus", "eng")]},
    "av1.mp4": {"codec": "libsvtav1", "pixels": "yuv420p10le"},
    "grey.mkv": {"codec": "ffv1", "pixels": "gray16le"},
    "rgb.mkv": {"codec": "ffv1", "pixels": "bgra"},
    "stream.ts": {"audio": [("ac3", "eng")]},
    "camcorder.MTS": {"audio": [("ac3", "eng")]},
    "webcam.avi": {"codec": "mjpeg", "pixels": "yuvj422p"},
    "screen.mov": {"codec": "png", "pixels": "rgb24"},
    "plain.avi": {"options": {"bf": "0"}, "audio": [("pcm_s16le", "eng")]},
}


@pytest.mark.parametrize("name", SOURCES)
def test_all_but_the_shake_survives(name, tmp_path):
    source = make_clip(tmp_path / name, **SOURCES[name])
    report = stabilize(source)
    assert report.output == source.with_name(name.replace(".", ".stable."))
    assert report.warnings == ()
    before, after = probe(source), probe(report.output)
    for fact in ("codec", "pixels", "size", "aspect", "times", "tags", "matrix", "title", "audio"):
        assert getattr(after, fact) == getattr(before, fact), fact
    assert before.codec != "prores" or after.profile == before.profile
    assert jitter(report.output) < 0.3 * min(jitter(source), CONSTANT_RATE_JITTER)


@pytest.mark.parametrize(
    ("codec", "suffix"),
    [
        ("h264", ".mp4"),
        ("hevc", ".mp4"),
        ("av1", ".mp4"),
        ("vp9", ".mp4"),
        ("prores", ".mov"),
        ("ffv1", ".mkv"),
    ],
)
def test_each_codec_gets_a_container_that_holds_it_and_keeps_the_colours(codec, suffix, tmp_path):
    source = make_clip(tmp_path / "in.mp4", pixels="yuvj420p", tags={"color_range": 2})
    report = stabilize(source, settings=Settings(codec=codec, preset="ultrafast", smoothness=0))
    assert (report.output.suffix, probe(report.output).codec) == (suffix, codec)
    before, after = (
        np.percentile(colours(path), [2, 50, 98], axis=(0, 1, 2)) for path in (source, report.output)
    )
    np.testing.assert_allclose(after, before, atol=4)


def test_every_preset_means_something_to_every_encoder():
    for codec in ("h264", "hevc", "av1", "vp9"):
        assert len({str(ENCODERS[codec].preset_options(preset)) for preset in PRESETS}) >= 8
    assert ENCODERS["prores"].preset_options("slow") == ENCODERS["ffv1"].preset_options("slow") == {}


@pytest.mark.parametrize("codec", ["h264", "hevc", "av1", "vp9"])
def test_a_higher_crf_gives_a_smaller_file(codec, clip, tmp_path):
    low, high = (
        stabilize(clip, tmp_path / f"{crf}.mkv", settings=Settings(codec=codec, crf=crf, preset="ultrafast"))
        for crf in (10, 45)
    )
    assert high.output.stat().st_size < 0.5 * low.output.stat().st_size


def test_with_nothing_to_correct_a_lossless_copy_is_exact(tmp_path):
    source = make_clip(tmp_path / "in.mkv", [small_pictures()[0]] * 8, codec="ffv1", pixels="yuv422p10le")
    report = stabilize(source)
    assert report.zoom == 1
    np.testing.assert_array_equal(colours(report.output), colours(source))


@pytest.mark.parametrize(
    ("name", "source", "output", "written", "warning"),
    [
        (
            "in.avi",
            {"codec": "mjpeg", "pixels": "yuvj422p"},
            "out.ts",
            ("h264", "yuvj422p"),
            "mjpeg video is written as h264",
        ),
        (
            "in.mov",
            {"codec": "png", "pixels": "rgb24"},
            "out.mp4",
            ("h264", "yuv444p"),
            "png video is written as h264",
        ),
        (
            "in.gif",
            {"codec": "gif", "pixels": "rgb8"},
            "out.mp4",
            ("h264", "yuv444p"),
            "gif video is written as h264",
        ),
        (
            "in.avi",
            {"codec": "rawvideo", "pixels": "yuyv422"},
            None,
            ("ffv1", "yuv422p"),
            "is written as ffv1",
        ),
        (
            "in.mp4",
            {"pixels": "yuv420p10le"},
            "out.webm",
            ("av1", "yuv420p10le"),
            "h264 video is written as av1",
        ),
        ("in.mp4", {"matrix": (0, 1, -1, 0)}, "out.ts", ("h264", "yuv420p"), "has no rotation tag"),
    ],
)
def test_what_cannot_be_kept_is_named(name, source, output, written, warning, tmp_path):
    path = make_clip(tmp_path / name, **source)
    report = stabilize(path, output and tmp_path / output, settings=Settings(smoothness=0))
    after = probe(report.output)
    assert (after.codec, after.pixels) == written
    assert any(warning in each for each in report.warnings)
    np.testing.assert_allclose(*(colours(each).mean((0, 1, 2)) for each in (path, report.output)), atol=2)


def test_prores_with_alpha_stays_so(tmp_path):
    source = make_clip(
        tmp_path / "in.mov", codec="prores_ks", pixels="yuva444p10le", options={"profile": "4"}
    )
    after = probe(stabilize(source).output)
    assert (after.codec, after.pixels) == ("prores", probe(source).pixels)


def test_a_codec_that_lacks_the_depth_says_so(tmp_path):
    report = stabilize(make_clip(tmp_path / "in.mp4", pixels="yuv420p10le"), settings=Settings(codec="vp9"))
    assert report.warnings == ("vp9 is written as yuv420p, with less bit depth",)


@pytest.mark.parametrize("codec", ["h264", "hevc", "av1", "vp9", "ffv1"])
def test_an_odd_size_is_kept(codec, tmp_path):
    source = make_clip(tmp_path / "in.mkv", small_pictures((159, 95)), codec="ffv1")
    assert probe(stabilize(source, settings=Settings(codec=codec)).output).size == (159, 95)


@pytest.mark.parametrize("frames", [1, 2, 3])
@pytest.mark.parametrize("codec", ["h264", "hevc"])
def test_the_shortest_clips_keep_their_frames(frames, codec, tmp_path):
    source = make_clip(tmp_path / "in.mp4", small_pictures()[:frames])
    assert probe(stabilize(source, settings=Settings(codec=codec)).output).times == probe(source).times


@pytest.mark.parametrize(("suffix", "codec"), [(".webm", "opus"), (".ts", "aac")])
def test_audio_that_does_not_fit_is_encoded_again(suffix, codec, tmp_path):
    source = make_clip(tmp_path / "in.mov", audio=[("pcm_s16le", "fra")])
    report = stabilize(source, tmp_path / f"out{suffix}")
    [(written, language, packets)] = probe(report.output).audio
    assert (written, language) == (codec, "fra")
    assert float(packets[-1][0] - packets[0][0]) == pytest.approx(0.4, abs=0.03)
    assert any("audio stream 1" in each for each in report.warnings)


def test_shuffled_timestamps_in_an_avi_come_out_at_a_constant_rate(tmp_path):
    source = make_clip(tmp_path / "in.avi", options={"bf": "3", "b_strategy": "0"})
    assert set(np.diff(probe(stabilize(source, tmp_path / "out.mp4").output).times)) == {Fraction(1, 30)}


def test_impossible_choices_are_refused_before_any_work(clip, tmp_path):
    with pytest.raises(OutputError, match=r"out.mp4: a .mp4 file cannot hold prores; use .mov"):
        stabilize(clip, tmp_path / "out.mp4", settings=Settings(codec="prores"), progress=pytest.fail)
    with pytest.raises(OutputError, match=r"out.txt: must be an existing folder, or end in .mp4"):
        stabilize(clip, tmp_path / "out.txt", progress=pytest.fail)
    with pytest.raises(SettingsError, match="crf must be from 0 to 51 for h264, not 60"):
        stabilize(clip, tmp_path, settings=Settings(crf=60), progress=pytest.fail)
    assert not list(tmp_path.iterdir())
