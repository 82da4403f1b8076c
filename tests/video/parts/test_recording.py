"""Several files as one recording: its frames, its path, its metadata, and the parts that are refused."""

import json
import shutil
import struct
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest

import stabilizer
from stabilizer import Settings, cli
from stabilizer.clips.generate import SyntheticShot
from stabilizer.video.read.opening import open_clip
from stabilizer.video.read.seeker import Seeker
from tests.media import colours, make_clip, probe, small_pictures
from tests.video.cameras import add_boxes, add_track, box, captions, clip_with, gpmf, gpmf_stream
from tests.video.witness import exiftool, ffmpeg, packets

pytestmark = pytest.mark.slow

LOSSLESS = {"options": {"crf": "0"}}
EXACT = Settings(crf=0, preset="ultrafast")


@pytest.fixture(scope="module")
def pan(tmp_path_factory):
    """A clip, and the same pictures in three parts."""
    folder, pictures = tmp_path_factory.mktemp("pan"), list(SyntheticShot(45, (320, 180)).pictures())
    pieces = pictures[:20], pictures[20:21], pictures[21:]
    parts = [make_clip(folder / f"{9 + n}.mp4", each, **LOSSLESS) for n, each in enumerate(pieces)]
    return make_clip(tmp_path_factory.mktemp("whole") / "whole.mp4", pictures, **LOSSLESS), parts


@pytest.mark.parametrize(
    "changes", [{}, {"start": 0.5, "end": 1.0}, {"start": 0.9, "border": "fill"}], ids=str
)
def test_parts_come_out_as_the_uncut_clip_does(changes, pan, tmp_path):
    settings = Settings(crf=0, preset="ultrafast", **changes)
    whole, split = (
        stabilizer.stabilize(source, tmp_path / f"{number}.mp4", settings=settings)
        for number, source in enumerate(pan)
    )
    assert (split.source, split.parts, split.warnings) == (pan[1][0], tuple(pan[1]), ())
    assert probe(split.output).times == probe(whole.output).times
    assert np.array_equal(colours(split.output), colours(whole.output))


def test_the_library_takes_parts_wherever_it_takes_a_clip(pan, tmp_path):
    whole, parts = pan
    motion = stabilizer.analyze([str(each) for each in parts])
    assert [*map(motion.matches, (parts, whole, parts[:2], parts[::-1]))] == [True, True, False, False]
    plan = stabilizer.plan(motion, EXACT)
    assert stabilizer.render(parts, plan, tmp_path).output == tmp_path / "9.stable.mp4"
    with stabilizer.Renderer(plan, parts) as split, stabilizer.Renderer(plan, whole) as uncut:
        assert all(
            np.array_equal(split.render(index=index), uncut.render(index=index))
            for index in (44, 20, 19, 21, 0)
        )
    with pytest.raises(stabilizer.OutputError, match="is the input"):
        stabilizer.render(parts, plan, parts[2], overwrite=True)
    with pytest.raises(stabilizer.SettingsError, match="a list of the paths"):
        stabilizer.stabilize([])


def test_the_commands_take_parts(pan, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    parts = [*map(str, pan[1])]
    Path("one.toml").write_text("as_one = true")
    assert cli.run(["analyze", *parts, "-o", "a.motion"]) == 2
    assert "add --as-one" in capsys.readouterr().err
    assert cli.run(["analyze", *parts, "--as-one", "-o", "a.motion"]) == 0
    assert cli.run(["render", *parts, "--as-one", "--motion", "a.motion", "-o", "a.mp4"]) == 0
    assert cli.run(["run", str(pan[1][0].parent), "--settings", "one.toml", "-o", "b.mp4"]) == 0
    assert capsys.readouterr().out.count("45 frames of h264, from 3 parts.") == 2
    assert np.array_equal(colours("a.mp4"), colours("b.mp4"))
    assert cli.run(["export", *parts, "--as-one", "--motion", "a.motion", "--format", "json", "-o", "."]) == 0
    exported = json.loads(Path("9.json").read_text())
    assert [each["start"] for each in exported["parts"]] == pytest.approx([0, 20 / 30, 21 / 30], abs=1e-6)
    assert len(exported["frames"]) == 45
    capsys.readouterr()
    assert cli.run(["run", *parts, "--as-one", "--dry-run", "-o", "c.mp4"]) == 0
    assert capsys.readouterr().out == f"{' + '.join(parts)} -> c.mp4\n"


@pytest.mark.parametrize(
    ("suffix", "options"),
    [
        (".ts", "-x264-params open-gop=1:keyint=12:scenecut=0:b-adapt=0"),
        (".mts", "-c:v mpeg2video -bf 2 -g 12"),
        (".mkv", "-g 12"),
        (".avi", "-c:v mjpeg"),
    ],
)
def test_every_frame_of_a_cut_stream_comes_back_in_time(suffix, options, pan, tmp_path):
    ffmpeg(tmp_path, f"-i {pan[0]} {options} whole{suffix}")
    clock = f"-reset_timestamps {int(suffix != '.ts')}"
    ffmpeg(tmp_path, f"-i whole{suffix} -c copy -f segment -segment_time 0.4 {clock} part%d{suffix}")
    parts = tuple(sorted(tmp_path.glob("part*")))
    assert len(parts) > 2
    with open_clip(tmp_path / f"whole{suffix}") as whole, open_clip(parts) as split:
        wanted = [each.frame.planes[0].copy() for each in whole.frames()]
        found = [(each.time, each.frame.planes[0].copy()) for each in split.frames()]
        assert [time for time, _ in found] == pytest.approx(np.arange(45) / 30, abs=1.5e-3)
        assert np.array_equal([plane for _, plane in found], wanted)
        assert not split.warnings
        seeker = Seeker(split)
        for index in range(44, 0, -11):
            assert np.array_equal(seeker.at((index + 0.5) / 30).frame.planes[0], wanted[index])


@pytest.mark.parametrize("packet", [5, 6, 7, 11])
def test_a_transport_stream_may_be_cut_inside_a_gop(packet, tmp_path):
    whole = make_clip(tmp_path / "a.ts", small_pictures(frames=24), options={"g": "12", "b_strategy": "0"})
    with av.open(whole) as container:
        cut = [*container.demux(video=0)][packet].pos
    data, parts = whole.read_bytes(), (tmp_path / "0.ts", tmp_path / "1.ts")
    parts[0].write_bytes(data[:cut])
    parts[1].write_bytes(data[: 3 * 188] + data[cut:])  # after the tables
    with open_clip(whole) as uncut, open_clip(parts) as split:
        wanted, found = ([(t.pts, t.frame.planes[0].tobytes()) for t in c.frames()] for c in (uncut, split))
    assert found == wanted


@pytest.mark.parametrize(("suffix", "unit"), [(".ts", 188), (".m2ts", 192), (".ts", 1)])
@pytest.mark.parametrize("share", [0.4, 0.47, 0.55])
def test_a_transport_stream_may_be_cut_inside_a_frame(suffix, unit, share, tmp_path):
    pictures, options = small_pictures(frames=60), {"g": "12", "b_strategy": "0"}
    whole = make_clip(tmp_path / f"a{suffix}", pictures, options=options, audio=[("ac3", "eng")])
    data, parts = whole.read_bytes(), (tmp_path / f"0{suffix}", tmp_path / f"1{suffix}")
    cut = int(share * len(data)) // unit * unit
    parts[0].write_bytes(data[:cut])
    parts[1].write_bytes(data[cut:])
    with open_clip(whole) as uncut, open_clip(parts) as split:
        wanted, found = ([(t.pts, t.frame.planes[0].tobytes()) for t in c.frames()] for c in (uncut, split))
        assert (found == wanted, split.warnings) == (True, {})

    def sound(path):
        with av.open(path) as container:
            return b"".join(map(bytes, container.demux(audio=0)))

    assert sound(
        stabilizer.stabilize(parts, settings=stabilizer.Settings(preset="ultrafast")).output
    ) == sound(whole)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi", ".ts"])
def test_many_parts_keep_a_constant_rate(suffix, tmp_path):
    first = make_clip(tmp_path / f"0{suffix}", small_pictures(frames=7))
    with open_clip(
        (first, *(Path(shutil.copy(first, tmp_path / f"{n}{suffix}")) for n in range(1, 9)))
    ) as clip:
        assert [each.time for each in clip.frames()] == pytest.approx(np.arange(63) / 30, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("b.mp4", {"pictures": small_pictures((96, 64))}, "its size is 96x64, not 160x96"),
        ("b.mp4", {"time_base": Fraction(1, 25)}, "its frame rate is 25, not 30"),
        ("b.mp4", {"time_base": Fraction(1001, 30000)}, "its frame rate is 29.97, not 30"),
        ("b.mp4", {"pixels": "yuv444p"}, "its pixel format is yuv444p, not yuv420p"),
        ("b.mp4", {"matrix": (0, -1, 1, 0)}, r"its rotation is \d+ degrees, not 0 degrees"),
        ("b.mp4", {"tags": {"color_trc": 18}}, "its colour is .* transfer 18, not"),
        ("b.mp4", {"codec": "mpeg4"}, "its codec is mpeg4, not h264"),
        ("b.mkv", {}, "its container is Matroska"),
        ("b.mp4", {"audio": [("aac", "eng")]}, "its sound is aac with 1 channel at 48000 Hz, not none"),
    ],
)
def test_a_part_that_differs_is_refused_by_name_before_any_work(name, options, cause, tmp_path):
    parts = make_clip(tmp_path / "a.mp4"), make_clip(tmp_path / name, **options)
    with pytest.raises(
        stabilizer.SourceError, match=f"{name}: is not of one recording with .*a.mp4: {cause}"
    ):
        stabilizer.stabilize(parts, progress=pytest.fail)


@pytest.mark.parametrize(("name", "audio"), [("out.mp4", "none"), ("out.y4m", "copy")])
def test_sound_may_differ_where_none_is_written(name, audio, tmp_path):
    parts = make_clip(tmp_path / "a.mp4", audio=[("aac", "eng")]), make_clip(tmp_path / "b.mp4")
    assert stabilizer.stabilize(parts, tmp_path / name, settings=Settings(audio=audio)).frames == 24


def test_a_part_is_a_video_that_comes_once(pan, tmp_path):
    first = pan[1][0]
    for other, cause in (
        (first, "given twice"),
        ("shot_%04d.png", "numbered image"),
        ("no.mp4", "cannot be read"),
    ):
        with pytest.raises(stabilizer.SourceError, match=cause):
            stabilizer.analyze([first, tmp_path / other])


def test_damage_is_reported_with_its_part(pan, tmp_path):
    ffmpeg(tmp_path, f"-i {pan[1][0]} -c copy -movflags faststart cut.mp4")
    data = (cut := tmp_path / "cut.mp4").read_bytes()
    cut.write_bytes(data[: len(data) * 2 // 3])
    report = stabilizer.stabilize([cut, pan[1][2]], settings=EXACT)
    assert [each.endswith("is missing, in cut.mp4") for each in report.warnings] == [True]
    assert 24 < report.frames == len(probe(report.output).times) < 44


def chapter(folder, number, hilights, timecode, **tags):
    """A GoPro's chapter of 0.4 s, with captions, telemetry, a timecode, a chapter mark and HiLights."""
    clip_with(folder / "plain.mp4", lambda frame: [captions(12 * number + frame)])
    more = " ".join(f"-metadata {name}={value}" for name, value in tags.items())
    ffmpeg(folder, f"-i plain.mp4 -c copy -timecode {timecode} {more} {number}.mp4")
    path = add_track(
        folder / f"{number}.mp4", 7, b"meta", [b"gpmd"], [gyro(4 * number + n) for n in range(4)]
    )
    rows = b"".join(struct.pack(">6I4s2f", at, at, at, 0, 0, 0, b"MANL", 100, 100) for at in hilights)
    device = gpmf_stream(gpmf(b"HLMT", b"?", 36, rows)) if rows else gpmf(b"DEVC", b"\0", 1, NO_HILIGHTS)
    moments = box(b"HMMT", struct.pack(f">{len(hilights) + 1}I", len(hilights), *hilights), bytes(4))
    return add_boxes(path, b"moov udta", moments + box(b"GPMF", device))


NO_HILIGHTS = gpmf(b"DVID", b"F", 4, b"HLMT")


def gyro(sample):
    return gpmf_stream(gpmf(b"GYRO", b"s", 2, struct.pack(">10h", *range(10 * sample, 10 * sample + 10))))


def test_telemetry_captions_timecode_and_hilights_go_on_through_the_parts(tmp_path):
    timecodes = "10:00:00:00", "10:00:00:12", "10:00:00:24"
    parts = [chapter(tmp_path, n, each, timecodes[n]) for n, each in enumerate([(), (50, 250), (100,)])]
    report = stabilizer.stabilize(parts)
    assert report.warnings == ()
    assert packets(report.output, "d")[0][:2] == (0, 1.2)  # the timecode
    assert "timecode=10:00:00:00" in probe_tags(report.output)
    data = report.output.read_bytes()
    assert all(captions(frame)[1] in data for frame in range(36))
    assert telemetry(report.output) == [(round(n / 10, 3), gyro(n)) for n in range(12)]
    assert b"HMMT" + struct.pack(">4I", 3, 450, 650, 900) in data
    assert (
        b"".join(struct.pack(">6I4s2f", at, at, at, 0, 0, 0, b"MANL", 100, 100) for at in (450, 650, 900))
        in data
    )
    assert "[QuickTime] Duration : 1.2" in exiftool(report.output)

    ranged = stabilizer.stabilize(parts, tmp_path / "range.mp4", settings=Settings(start=0.6, end=1)).output
    assert telemetry(ranged) == [(round(n / 10, 3), gyro(6 + n)) for n in range(4)]
    assert b"HMMT" + struct.pack(">3I", 2, 50, 300) in ranged.read_bytes()
    assert "timecode=10:00:00:18" in probe_tags(ranged)


def test_what_one_file_cannot_hold_is_named(tmp_path):
    parts = chapter(tmp_path, 0, (), "10:00:00:00"), chapter(tmp_path, 1, (), "11:00:00:00", title="Two")
    add_boxes(parts[1], b"moov udta", box(b"SETT", b"other"))
    assert stabilizer.stabilize(parts).warnings == (
        "only the first part's headers are kept, so 1.mp4 loses its tag title, timecode 11:00:00:00",
        "only the first part's boxes are kept, so 1.mp4 loses its SETT",
    )


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_subtitles_chapters_and_a_second_video_move_with_their_part(suffix, tmp_path):
    make_clip(tmp_path / "plain.mp4")
    (tmp_path / "a.srt").write_text("1\n00:00:00,100 --> 00:00:00,300\nHello\n")
    (tmp_path / "marks").write_text(
        ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/1000\nSTART=0\nEND=400\ntitle=Mark\n"
    )
    codec = "mov_text" if suffix == ".mp4" else "srt"
    streams = f"-map 0 -map 0 -map 1 -map_chapters 2 -c copy -c:s {codec}"
    ffmpeg(tmp_path, f"-i plain.mp4 -i a.srt -i marks {streams} a{suffix}")
    output = stabilizer.stabilize(
        [tmp_path / f"a{suffix}", shutil.copy(tmp_path / f"a{suffix}", tmp_path / f"b{suffix}")]
    ).output
    with av.open(output) as container:
        assert [float(each["start"] * each["time_base"]) for each in container.chapters()] == [0, 0.4]
        lines = [each for each in container.demux(subtitles=0) if b"Hello" in bytes(each)]
        assert [float(each.pts * each.time_base) for each in lines] == [0.1, 0.5]
    with av.open(output) as container:
        assert [frame.time for frame in container.decode(video=1)] == pytest.approx(
            np.arange(24) / 30, abs=1e-3
        )


def probe_tags(path):
    with av.open(path) as container:
        return [f"{name}={value}" for name, value in container.streams.video[0].metadata.items()]


def telemetry(path):
    with av.open(path) as container:
        stream = next(each for each in container.streams.data if each.name == "bin_data")
        return [
            (float(each.pts * each.time_base), bytes(each)) for each in container.demux(stream) if each.size
        ]
