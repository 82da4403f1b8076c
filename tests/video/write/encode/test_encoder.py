"""The settings that choose a bitrate, a profile or an audio format, and the environment of an encoder."""

import os
import subprocess
import sys

import av
import numpy as np
import pytest

from stabilizer import OutputError, Settings, stabilize
from tests.media import make_clip, probe, small_pictures

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("encoding") / "in.mp4"
    return make_clip(path, audio=[("aac", "eng"), ("aac", "fra")], matrix=(0, 1, -1, 0))


@pytest.mark.parametrize("codec", ["h264", "hevc", "av1", "vp9"])
def test_a_bitrate_is_roughly_met(codec, tmp_path):
    source = make_clip(tmp_path / "in.mp4", small_pictures(frames=90))
    for bitrate in (60_000, 240_000):
        settings = Settings(codec=codec, bitrate=bitrate, preset="ultrafast", strength=0)
        size = stabilize(source, settings=settings, overwrite=True).output.stat().st_size
        assert 0.6 < size * 8 / 3 / bitrate < 1.5


@pytest.mark.parametrize(
    ("profile", "name"),
    [
        ("proxy", "Proxy"),
        ("lt", "LT"),
        ("standard", "Standard"),
        ("hq", "HQ"),
        ("4444", "4444"),
        ("xq", "XQ"),
    ],
)
def test_a_prores_profile_is_written(profile, name, source, tmp_path):
    report = stabilize(source, tmp_path, settings=Settings(prores_profile=profile))
    assert (report.output.suffix, probe(report.output).profile, report.warnings) == (".mov", name, ())


def samples(path):
    with av.open(path) as container:
        resampler = av.AudioResampler("flt")
        frames = [each for frame in container.decode(audio=1) for each in resampler.resample(frame)]
    return frames[0].time, np.concatenate([frame.to_ndarray()[0] for frame in frames])


def test_pcm_audio_has_the_same_samples_at_the_same_times(source, tmp_path):
    report = stabilize(source, tmp_path, settings=Settings(audio="pcm"))
    assert (report.output.suffix, report.warnings) == (".mov", ())
    assert [track[:2] for track in probe(report.output).audio] == [("pcm_s24le", "eng"), ("pcm_s24le", "fra")]
    (start, before), (same_start, after) = samples(source), samples(report.output)
    assert same_start == start
    np.testing.assert_allclose(after, before, atol=1e-6)
    with pytest.raises(OutputError, match=r"uncompressed sound in a \.mp4 file; use \.mov"):
        stabilize(source, tmp_path / "out.mp4", settings=Settings(audio="pcm"))


def test_audio_is_left_out_on_request_without_a_warning(source, tmp_path):
    report = stabilize(source, tmp_path, settings=Settings(audio="none"))
    assert (probe(report.output).audio, report.warnings) == ([], ())


@pytest.mark.parametrize("users_level", [None, "3"])
def test_svt_av1_is_silent_unless_the_user_asks_and_the_environment_is_kept(users_level, tmp_path):
    """In a new process, since SVT-AV1 may read its log level only once."""
    source = make_clip(tmp_path / "in.mkv", codec="libsvtav1")
    script = (
        "import os, sys, stabilizer;"
        "[stabilizer.stabilize(sys.argv[1], overwrite=True) for _ in range(2)];"  # each with trial encodes
        "print(os.environ.get('SVT_LOG'))"
    )
    environment = {name: value for name, value in os.environ.items() if name != "SVT_LOG"}
    if users_level:
        environment["SVT_LOG"] = users_level
    done = subprocess.run(
        [sys.executable, "-c", script, source], env=environment, capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == str(users_level)
    assert ("Svt[" in done.stderr) == bool(users_level)
