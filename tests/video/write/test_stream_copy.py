"""Every track keeps its place in time: in a trim, across joined recordings, and in a plain copy."""

import struct
from fractions import Fraction

import av
import numpy as np
import pytest

from stabilizer import OutputError, Settings, stabilize
from stabilizer.video.read.audio import SAMPLE_RATE, AudioReader
from stabilizer.video.read.reader import VideoReader
from tests.media import make_clip, probe, small_pictures
from tests.video.cameras import add_boxes, box
from tests.video.witness import differences, facts, ffmpeg, packets

pytestmark = pytest.mark.slow

CUES = [(0.0, 0.05), (0.05, 0.15), (0.16, 0.2), (0.25, 0.39)]
STILL = [small_pictures()[0]] * 12


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("timeline")
    make_clip(folder / "base.mp4", audio=[("aac", "eng")])
    cues = (f"{n}\n00:00:0{a:.3f} --> 00:00:0{b:.3f}\nCue {n}\n\n" for n, (a, b) in enumerate(CUES, 1))
    (folder / "cues.srt").write_text("".join(cues).replace(".", ","))
    return folder


@pytest.mark.parametrize("output", ["out.mkv", "out.mp4"])
@pytest.mark.parametrize(("name", "codec"), [("cues.mkv", "srt"), ("cues.mp4", "mov_text")])
def test_a_trim_cuts_subtitles(name, codec, output, folder, tmp_path):
    ffmpeg(folder, f"-y -i base.mp4 -i cues.srt -an -c copy -c:s {codec} {name}")
    written = stabilize(folder / name, tmp_path / output, settings=Settings(start=0.1, end=0.3)).output
    cues = [(start, start + length) for start, length, data in packets(written, "s") if len(data) > 2]
    np.testing.assert_allclose(cues, [(0, 0.05), (0.06, 0.1), (0.15, 0.2)], atol=0.0011)


@pytest.mark.parametrize(
    ("name", "flags"), [("two.mkv", ""), ("two.mp4", ""), ("pieces.mp4", "-movflags empty_moov")]
)
def test_a_trim_cuts_a_secondary_video_track(name, flags, folder, tmp_path):
    ffmpeg(folder, f"-i base.mp4 -map 0:v -map 0:v -c:v:0 copy -s:v:1 80x48 -crf 8 {flags} {name}")
    report = stabilize(folder / name, tmp_path, settings=Settings(start=0.1, end=0.3))
    with av.open(folder / name) as before, av.open(report.output) as after:
        wanted = [frame.to_ndarray().astype(int) for frame in before.decode(video=1)][3:9]
        kept = [packet for packet in after.demux(video=1) if packet.size]
        found = [frame for packet in (*kept, None) for frame in after.streams.video[1].decode(packet)]
    assert (report.warnings, len(kept)) == ((), 6)
    assert np.abs(np.array([frame.to_ndarray() for frame in found]) - wanted).mean() < 3
    assert facts(report.output)["video2 times"] == facts(report.output)["video1 times"]


def test_a_trim_cuts_audio_that_outlasts_the_video(folder, tmp_path):
    ffmpeg(tmp_path, f"-i {folder}/base.mp4 -f lavfi -i sine=d=2 -map 0:v -map 1 -c:v copy in.mkv")
    start, length, _ = packets(stabilize(tmp_path / "in.mkv", settings=Settings(end=1)).output, "a")[-1]
    assert start + length == pytest.approx(1, abs=0.03)


def loudness(path):
    """A mark for each tenth of a second of audio, as a player that ignores timestamps hears it."""
    with av.open(path) as container:
        samples = np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
    levels = np.abs(samples[: len(samples) // 4800 * 4800]).reshape(-1, 4800).mean(1)
    return "".join(".#"[int(each > levels.max() / 2)] for each in levels)


@pytest.mark.parametrize(
    ("output", "settings"), [("out.mov", {"audio": "pcm"}), ("out.mp4", {"metadata": "none"})]
)
def test_audio_that_an_edit_list_hides_is_not_played_or_shared(output, settings, folder, tmp_path):
    ffmpeg(tmp_path, f"-i {folder}/base.mp4 -f lavfi -i sine=r=48000:d=3 -map 1 -map 0:v -c:v copy in.mp4")
    whole = (tmp_path / "in.mp4").read_bytes()
    at = whole.index(b"edts", whole.rindex(b"moov")) - 4
    (tmp_path / "in.mp4").write_bytes(whole[: at + 4] + b"free" + whole[at + 8 :])
    edits = box(b"edts", box(b"elst", struct.pack(">8I", 0, 2, 200, 48000, 1 << 16, 200, 120000, 1 << 16)))
    written = stabilize(
        add_boxes(tmp_path / "in.mp4", b"moov trak", edits),
        tmp_path / output,
        settings=Settings(**settings),
    ).output
    ffmpeg(tmp_path, f"-ignore_editlist 1 -i {written.name} all.wav")
    assert loudness(tmp_path / "all.wav") == "####"


def test_late_audio_stays_late_in_avi(folder, tmp_path):
    ffmpeg(
        tmp_path,
        f"-i {folder}/base.mp4 -itsoffset 0.2 -i {folder}/base.mp4 -map 0:v -map 1:a -c:a ac3 in.mkv",
    )
    assert loudness(stabilize(tmp_path / "in.mkv", tmp_path / "out.avi").output).startswith("..###")


def joined(folder, audio_seconds, starts):
    """Recordings of 0.4 s of video and `audio_seconds` of audio, whose clocks begin at `starts`."""
    for start in set(starts):
        tone = f"-f lavfi -i sine=r=48000:d={audio_seconds} -map 0:v -map 1 -c:v copy -c:a mp2"
        ffmpeg(folder, f"-y -i base.mp4 {tone} -output_ts_offset {start} {start}.ts")
    (path := folder / "joined.ts").write_bytes(b"".join((folder / f"{at}.ts").read_bytes() for at in starts))
    return path


@pytest.mark.parametrize(
    ("audio_seconds", "starts"), [(0.3, (0, 0, 0)), (0.55, (0, 0, 0)), (0.3, (500, 0, 9000))]
)
def test_joined_recordings_stay_in_sync(audio_seconds, starts, folder, tmp_path):
    source = joined(folder, audio_seconds, starts)
    one, report = facts(folder / "0.ts"), stabilize(source, tmp_path)
    after = facts(report.output)
    assert report.warnings == ()
    assert [data for _, data in after["audio1 packets"]] == [data for _, data in one["audio1 packets"]] * 3
    frame_times = np.reshape(after["video1 times"], (3, 12))
    audio_times = np.reshape([time for time, _ in after["audio1 packets"]], (3, -1))
    offsets = [time - one["video1 times"][0] for time, _ in one["audio1 packets"]]
    np.testing.assert_allclose(audio_times - frame_times[:, :1], [offsets] * 3, atol=1e-4)
    np.testing.assert_allclose(
        np.diff(frame_times[:, 0]), max(0.4, np.ceil(audio_seconds * 30) / 30), atol=1e-4
    )


def test_a_very_short_recording_is_one_too(folder, tmp_path):
    ffmpeg(tmp_path, f"-i {folder}/base.mp4 -t 0.2 -c:a mp2 short.ts")
    (source := tmp_path / "in.ts").write_bytes(3 * (tmp_path / "short.ts").read_bytes())
    after = facts(stabilize(source).output)
    audio_times = np.reshape([time for time, _ in after["audio1 packets"]], (3, -1))
    assert np.ptp(audio_times[:, 0] - after["video1 times"][::6]) < 1e-4


def test_a_trim_is_found_in_a_later_recording(folder, tmp_path):
    source = joined(folder, 0.3, (0, 0, 0))
    with VideoReader(source) as clip:
        whole = [(timed.pts, timed.frame.planes[0].tobytes()) for timed in clip.frames()]
        assert [(each.pts, each.frame.planes[0].tobytes()) for each in clip.frames(0.9)] == whole[27:]
        assert clip.duration() == pytest.approx(1.2)
    levels = np.abs(AudioReader(source, 1, 0.5).read(SAMPLE_RATE // 2)).reshape(10, -1).mean(1)
    assert "".join(".#"[int(each > 0.05)] for each in levels) == "####..####"


def test_uncompressed_audio_gets_silence_between_recordings(folder, tmp_path):
    output = stabilize(joined(folder, 0.3, (0, 0, 0)), tmp_path, settings=Settings(audio="pcm")).output
    assert loudness(output) == "###.###.###"


def test_audio_whose_channels_change_is_encoded_whole(folder, tmp_path):
    for channels in (2, 6):
        ffmpeg(tmp_path, f"-i {folder}/base.mp4 -c:v copy -c:a aac -ac {channels} {channels}.ts")
    (source := tmp_path / "in.ts").write_bytes(b"".join((tmp_path / f"{n}.ts").read_bytes() for n in (2, 6)))
    with av.open(stabilize(source, tmp_path / "out.mp4").output) as container:
        frames = [*container.decode(audio=0)]
    assert len({frame.layout.name for frame in frames}) == 1
    assert sum(frame.samples for frame in frames) >= 0.8 * SAMPLE_RATE


def test_a_gap_that_avi_cannot_hold_is_named(tmp_path):
    source = make_clip(tmp_path / "in.mkv", timestamps=[*range(6), *range(90_000, 90_006)])
    with pytest.raises(OutputError, match=r"timestamps jump from 0\.2 s to 3000\.0 s, a longer gap than avi"):
        stabilize(source, tmp_path / "out.avi", settings=Settings(preset="ultrafast"))
    assert [*tmp_path.iterdir()] == [source]


@pytest.mark.parametrize(("loop", "extension"), [(-1, None), (0, b"\0\0"), (3, b"\3\0")])
def test_a_gif_keeps_its_loop_count(loop, extension, folder, tmp_path):
    ffmpeg(tmp_path, f"-i {folder}/base.mp4 -loop {loop} in.gif")
    _, found, rest = stabilize(tmp_path / "in.gif").output.read_bytes().partition(b"NETSCAPE2.0\3\1")
    assert (rest[:2] if found else None) == extension


def test_a_steady_clip_is_copied(tmp_path):
    source = make_clip(tmp_path / "in.mp4", STILL, audio=[("aac", "eng")], time_base=Fraction(1, 30))
    report = stabilize(source)
    assert (report.copied, report.frames, report.zoom, report.warnings) == (True, 12, 1, ())
    assert report.output.read_bytes() == source.read_bytes()
    assert differences(source, report.output) == {}
    for suffix in (".mov", ".mkv"):
        report = stabilize(source, tmp_path / f"out{suffix}")
        assert report.copied
        pairs = zip(probe(source).frames, probe(report.output).frames, strict=True)
        assert all(np.array_equal(old.to_ndarray(), new.to_ndarray()) for old, new in pairs)
        assert len(packets(report.output, "a")) == len(packets(source, "a"))
    assert not stabilize(source, tmp_path / "out.webm").copied


def test_steady_images_are_copied(tmp_path):
    make_clip(tmp_path / "still.mp4", STILL[:3])
    ffmpeg(tmp_path, "-i still.mp4 shot%d.jpg")
    assert stabilize(tmp_path / "shot1.jpg").copied
    copies = sorted((tmp_path / "shot.stable").iterdir())
    assert [each.read_bytes() for each in copies] == [
        (tmp_path / f"shot{n}.jpg").read_bytes() for n in (1, 2, 3)
    ]


@pytest.mark.parametrize(
    "asked",
    [{"start": 0.1}, {"end": 0.2}, {"roll": 1}, {"crf": 30}, {"metadata": "none"}, {"post": "avgblur"}],
)
def test_a_setting_that_asks_for_a_change_gets_it(asked, tmp_path):
    source = make_clip(tmp_path / "in.mp4", STILL)
    report = stabilize(source, settings=Settings(**asked))
    assert not report.copied
    assert report.output.read_bytes() != source.read_bytes()
