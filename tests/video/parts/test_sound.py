"""The sound of a recording's parts, measured on a sine in one channel and a beep a part in the other."""

import subprocess

import av
import numpy as np
import pytest

import stabilizer
from stabilizer.preview import PlaybackAudio
from stabilizer.video.read.parts.splicing import is_seamless, splice
from tests.media import make_clip, probe, small_pictures
from tests.video.witness import ffmpeg

pytestmark = pytest.mark.slow

RATE, PITCH, LEVEL = 48000, 443, 0.5
FRAMES, PARTS = 15, 6
SECONDS = FRAMES / 30  # of a part
BEEP = 0.2  # seconds into each part
SPLICED = "audio stream 1 does not run on from part to part, so it is spliced and encoded again"


@pytest.fixture(scope="module")
def master(tmp_path_factory):
    folder = tmp_path_factory.mktemp("master")
    make_clip(folder / "video.mp4", small_pictures((96, 64), FRAMES * PARTS), options={"g": str(FRAMES)})
    times = np.arange(round((PARTS + 1) * SECONDS * RATE)) / RATE
    since_beep = (times - BEEP) % SECONDS
    beeps = np.sin(2 * np.pi * 3000 * since_beep) * (since_beep < 0.02)
    sound = LEVEL * np.column_stack([np.sin(2 * np.pi * PITCH * times), beeps])
    sound.astype("<f4").tofile(folder / "sound.raw")
    ffmpeg(folder, f"-f f32le -ar {RATE} -ac 2 -i sound.raw sound.wav")
    return folder


def encoded_apart(master, folder, suffix, options, excess=0.0, count=3):
    """Parts that were each encoded by itself, with `excess` seconds more sound than picture."""
    inputs, outputs = "", ""
    for number in range(count):
        for name, seconds in ("video.mp4", SECONDS), ("sound.wav", SECONDS + excess):
            inputs += f" -ss {number * SECONDS} -t {seconds} -i {master / name}"
        outputs += f" -map {2 * number} -map {2 * number + 1} -c:v libx264 {options} {number}{suffix}"
    ffmpeg(folder, inputs + outputs)
    return [folder / f"{number}{suffix}" for number in range(count)]


def cut_from_one_stream(master, folder, suffix, options, cutting=""):
    inputs = f"-i {master}/video.mp4 -i {master}/sound.wav -t {PARTS * SECONDS}"
    ffmpeg(folder, f"{inputs} -c:v copy {options} whole{suffix}")
    if cutting == "as a camera":
        return [chapter(folder / f"whole{suffix}", number) for number in range(PARTS)]
    frames = ",".join(str(FRAMES * number) for number in range(1, PARTS))
    ffmpeg(folder, f"-i whole{suffix} -c copy -f segment -segment_frames {frames} {cutting} %d{suffix}")
    return [folder / f"{number}{suffix}" for number in range(PARTS)]


def chapter(whole, number):
    """A part whose tracks are cut at the nearest packet, and both begin at 0. The first keeps its priming."""
    path, starts = whole.with_stem(str(number)), {}
    with av.open(whole) as source, av.open(path, "w") as output:
        copies = [output.add_stream_from_template(each) for each in source.streams]
        for packet in source.demux():
            if packet.size and np.clip(packet.pts * packet.time_base // SECONDS, 0, PARTS - 1) == number:
                start = starts.setdefault(packet.stream_index, max(packet.pts, 0))
                packet.pts, packet.dts = packet.pts - start, packet.dts - start
                packet.stream = copies[packet.stream_index]
                output.mux(packet)
    return path


def joined(parts, suffix=None, **settings):
    output = parts[0].with_name(f"out{suffix or parts[0].suffix}")
    return stabilizer.stabilize(
        parts, output, settings=stabilizer.Settings(crf=30, preset="ultrafast", **settings), device="opencv"
    )


def heard(path):
    """The samples (n, 2) from the first picture on."""
    delay = float(probe(path).times[0])
    placed = "-copyts", "-i", path, "-af", f"aresample=first_pts={round(delay * RATE)}:min_hard_comp=10"
    done = subprocess.run(
        ["ffmpeg", "-v", "error", *placed, "-f", "f32le", "-"], capture_output=True, check=True
    )
    return np.frombuffer(done.stdout, "<f4").reshape(-1, 2)


def faults(sine):
    """The worst click, and the weakest period, as shares of the level. The ends are not judged."""
    sine = sine[RATE // 20 : -RATE // 10] / LEVEL
    clicks = sine[:-2] + sine[2:] - 2 * np.cos(2 * np.pi * PITCH / RATE) * sine[1:-1]
    periods = np.lib.stride_tricks.sliding_window_view(np.abs(sine), RATE // PITCH)
    return np.abs(clicks).max(), periods.max(1).min()


def lateness(beeps, count, first=BEEP):
    """How late each beep is, in seconds."""
    loud = np.flatnonzero(np.abs(beeps) > LEVEL / 2) / RATE
    due = first + SECONDS * np.arange(count)
    return loud[np.searchsorted(loud, due - 0.1)] - due


@pytest.mark.parametrize(
    ("suffix", "options", "excess", "count"),
    [
        (".mp4", "-c:a aac", 0, 3),
        (".mp4", "-c:a aac -b:a 256k", 0.03, PARTS),
        (".mp4", "-c:a aac -b:a 256k", -0.03, PARTS),
        (".mov", "-c:a pcm_s24le", 0.011, PARTS),
        (".mov", "-c:a pcm_s16le", -0.004, 3),
        (".mkv", "-c:a aac -b:a 256k", 0, 3),
        (".mkv", "-c:a libopus -b:a 192k", 0, 3),
        (".mkv", "-c:a flac", 0, 3),
        (".ts", "-c:a aac -b:a 256k", 0, 3),
        (".mts", "-c:a ac3", 0, 3),
    ],
)
def test_parts_encoded_apart_have_no_gap_click_or_drift(suffix, options, excess, count, master, tmp_path):
    parts = encoded_apart(master, tmp_path, suffix, options, excess, count)
    report = joined(parts)
    assert (report.frames, report.warnings) == (count * FRAMES, (SPLICED,))
    assert probe(report.output).audio[0][0] == probe(parts[0]).audio[0][0]
    sine, beeps = heard(report.output).T
    click, weakest = faults(sine)
    assert click < 0.02  # the parts themselves have up to 0.04 at their ends
    assert weakest > 0.9
    assert np.abs(lateness(beeps, count) - lateness(heard(parts[0])[:, 1], 1)).max() < 0.003


@pytest.mark.parametrize(
    ("suffix", "options", "cutting"),
    [
        (".mp4", "-c:a aac", "-reset_timestamps 1"),
        (".mp4", "-c:a aac", ""),
        (".mp4", "-c:a aac", "as a camera"),
        (".mov", "-c:a pcm_s16le", "-reset_timestamps 1"),
        (".mkv", "-c:a aac", "-reset_timestamps 1"),
        (".ts", "-c:a ac3", ""),
    ],
)
def test_one_stream_is_copied_bit_for_bit(suffix, options, cutting, master, tmp_path):
    report = joined(cut_from_one_stream(master, tmp_path, suffix, options, cutting))
    assert (report.frames, report.warnings) == (PARTS * FRAMES, ())
    whole, output = probe(tmp_path / f"whole{suffix}"), probe(report.output)
    assert np.abs(np.diff(np.array(output.times, float)) - 1 / 30).max() < 1e-3
    before, after = (b"".join(data for _, data in each.audio[0][2]) for each in (whole, output))
    assert after == before
    assert np.ptp(lateness(heard(report.output)[:, 1], PARTS)) < 0.001


@pytest.mark.parametrize("is_one_stream", [False, True])
def test_a_range_across_a_join_keeps_the_sound_in_step(is_one_stream, master, tmp_path):
    make = cut_from_one_stream if is_one_stream else encoded_apart
    report = joined(make(master, tmp_path, ".mp4", "-c:a aac -b:a 256k"), start=0.6, end=1.4)
    sine, beeps = heard(report.output).T
    assert report.frames == 24
    assert len(sine) / RATE == pytest.approx(0.8, abs=0.025)
    assert faults(sine)[1] > 0.9
    assert np.abs(lateness(beeps, 2, first=0.1)).max() < 0.003


def test_sound_with_no_picture_is_named(master, tmp_path):
    report = joined(encoded_apart(master, tmp_path, ".mp4", "", 0.2, 2), ".mov", audio="pcm")
    assert report.warnings == (
        SPLICED,
        "the last 0.20 s of the sound of 0.mp4 has no picture, and is left out",
    )
    assert probe(report.output).audio[0][0] == "pcm_s24le"


def test_playback_goes_on_through_the_parts(master, tmp_path):
    playback = PlaybackAudio(tuple(encoded_apart(master, tmp_path, ".mov", "-c:a pcm_s16le", 0.1)), 0.6)
    beeps = np.frombuffer(playback.read(0.9), np.int16)[1::2] / 32767
    playback.close()
    assert np.abs(lateness(beeps, 2, first=0.1)).max() < 0.001


@pytest.mark.parametrize("gap", [-700, 0, 300, 4000])
def test_a_splice_keeps_the_loudness_of_noise(gap):
    before, after = np.random.default_rng(0).normal(size=(2, 14400, 2)).astype(np.float32)
    assert is_seamless(before, after, RATE)
    spliced = splice(before, after, gap, RATE)
    assert abs(len(spliced) - 28800 - gap) <= 240
    assert np.convolve(spliced[:, 0] ** 2, np.ones(240) / 240, "valid").min() ** 0.5 > 0.6
