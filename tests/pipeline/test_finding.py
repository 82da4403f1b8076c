import struct
import subprocess
import sys
from dataclasses import replace

import av
import numpy as np
import pytest
from PIL import Image

import stabilizer
from stabilizer import Settings, SettingsError
from stabilizer.pipeline.gyro.finding import find_telemetry, logs_beside
from stabilizer.telemetry import extra
from stabilizer.telemetry.data import Samples
from stabilizer.video.read.opening import open_clip
from tests.media import make_clip, small_pictures
from tests.rig import Rig, write_gcsv
from tests.sensors import add_camm, add_gpmf
from tests.video.cameras import add_boxes, add_track, box

pytestmark = pytest.mark.slow

TRUTH = Rig(frames=120).telemetry(offset=0, after=0, hertz=200, axes=np.eye(3), noise=0)
ADDERS = [add_gpmf, add_camm]
QUICK = Settings(preset="ultrafast")


def found(source, named=None):
    with open_clip(source) as clip:
        return find_telemetry(clip, named)


def names(source, named=None):
    return [each.name for each in found(source, named).records]


def stretch(start, end, clock=0):
    """The truth between two times, on a clock that shows `clock` at the first."""
    rows = slice(round(200 * start), round(200 * end))
    cut = [Samples(a[rows] - a[rows][0] + clock, b[rows]) for a, b in (TRUTH.rates, TRUTH.accelerations)]
    return replace(TRUTH, rates=cut[0], accelerations=cut[1])


def assert_is(record, truth):
    np.testing.assert_allclose(record.rates.times, truth.rates.times, atol=1e-4)
    np.testing.assert_allclose(record.rates.values, truth.rates.values, atol=2e-4)


@pytest.fixture
def clip(tmp_path):
    return make_clip(tmp_path / "a.b.mp4")


def test_a_plain_clip_has_nothing_to_say(clip):
    assert found(clip) == ([], [])


@pytest.mark.parametrize("suffix", [".gcsv", ".GCSV", ".Gcsv"])
def test_a_log_beside_the_clip_comes_before_its_track(clip, suffix):
    log = write_gcsv(add_gpmf(clip, TRUTH).with_suffix(suffix), TRUTH)
    assert logs_beside(clip)[0].samefile(log)
    assert [each.lower() for each in names(clip)] == ["a.b.gcsv", "the camera's gyro"]


def test_a_bad_log_is_a_note_if_found_and_an_error_if_named(clip):
    (log := clip.with_suffix(".gcsv")).write_text("")
    assert found(clip) == ([], ["a.b.gcsv is not used: it is empty"])
    with pytest.raises(SettingsError, match=r"a\.b\.gcsv: cannot be used as a gyro log: it is empty"):
        found(clip, log)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("none.gcsv", "No such file"),
        (".", "is a folder"),
        ("a\0", "a null"),
        ("a.b.mp4", r"\[telemetry-parser\]"),
    ],
)
def test_a_named_file_of_no_use_is_an_error(clip, name, cause, monkeypatch):
    monkeypatch.setattr(extra, "is_installed", lambda: False)
    with pytest.raises(SettingsError, match=cause):
        found(clip, clip.parent / name)


def test_a_named_log_is_known_by_its_content_and_replaces_all_else(clip):
    write_gcsv(add_gpmf(clip, TRUTH).with_suffix(".gcsv"), TRUTH)
    [record] = found(clip, write_gcsv(clip.with_name("sensor.txt"), stretch(0, 4, 1.7e9))).records
    assert record.name == "sensor.txt"
    assert_is(record, TRUTH)
    assert record.accelerations.times[0] < 0.01


@pytest.mark.parametrize("add", ADDERS)
def test_a_track_is_read_from_the_clip_or_from_its_original(clip, add):
    original = add(make_clip(clip.with_name("original.mov")), TRUTH)
    for source, named in [(original, None), (original, original), (clip, original)]:
        [record] = found(source, named).records
        assert_is(record, TRUTH)
        assert record.on_clip_clock == (source == original)


@pytest.mark.parametrize("add", ADDERS)
def test_a_track_follows_its_edit_list(clip, add):
    edits = [(250, -1), (1000, 1500), (500, 200)]
    elst = box(b"elst", struct.pack(">4xI", 3), *(struct.pack(">IiI", *each, 1 << 16) for each in edits))
    data = add(clip, TRUTH).read_bytes()
    at = data.rindex(b"trak") - 4
    clip.write_bytes(data[:at] + box(b"free", data[at + 8 :]))
    add_boxes(clip, b"moov", box(b"trak", data[at + 8 :], box(b"edts", elst)))
    times, values = found(clip).records[0].rates
    for start, truth in [(0.25, stretch(1.505, 2.495)), (1.25, stretch(0.205, 0.695))]:
        first = np.searchsorted(times, start + 0.004)
        np.testing.assert_allclose(values[first:][: len(truth.rates.times)], truth.rates.values, atol=2e-4)


@pytest.mark.parametrize("add", ADDERS)
def test_a_trimmed_clips_times_count_from_its_first_frame(tmp_path, add):
    source = add(make_clip(tmp_path / "a.mp4", small_pictures() * 10), TRUTH)
    trim = ["--start", "1.4", "--end", "3.5"]
    command = [
        sys.executable,
        "-m",
        "stabilizer",
        "filter",
        "--chain=transpose",
        source,
        "-o",
        tmp_path / "b.mp4",
        *trim,
    ]
    subprocess.run(command, check=True)
    assert_is(found(tmp_path / "b.mp4").records[0], stretch(1.4, 3.5))


def test_a_damaged_track_is_a_note(clip):
    data = bytearray(add_gpmf(clip, TRUTH).read_bytes())
    at = data.rindex(b"stco") + 12
    data[at + 8 : at + 12] = b"\x0f" * 4
    clip.write_bytes(data)
    [record], notes = found(clip)
    assert_is(record, stretch(0, 2))
    assert notes == ["the telemetry of a.b.mp4 is cut short"]
    clip.write_bytes(data.replace(b"SCALs", b"SCAL?"))
    assert found(clip).notes[-1] == "the telemetry of a.b.mp4 is not used: too few readings are sound"


def test_a_track_whose_index_ffmpeg_refuses_does_not_fail_the_clip(clip):
    data = bytearray(add_gpmf(clip, TRUTH).read_bytes())
    at = data.rindex(b"stsc") + 8
    data[at : at + 4] = b"\x7f" * 4
    clip.write_bytes(data)
    with pytest.raises(av.FFmpegError):
        av.open(str(clip))
    assert found(clip) == ([], ["the telemetry of a.b.mp4 is not used: its index is damaged"])
    for name in "out.mp4", "out.mkv":
        report = stabilizer.stabilize(clip, clip.with_name(name), settings=replace(QUICK, gyro="off"))
        assert report.frames == 12
        assert "data or subtitles are left out, as the index of such a track is damaged" in report.warnings


@pytest.fixture
def parts(tmp_path):
    return tuple(make_clip(tmp_path / f"GH0{number}0001.mp4", small_pictures() * 5) for number in (1, 2))


@pytest.mark.parametrize("add", ADDERS)
def test_the_tracks_of_a_split_recording_are_one_record(parts, add):
    for start, part in zip((0, 2), parts, strict=True):
        add(part, stretch(start, start + 2))
    [record] = found(parts).records
    assert_is(record, TRUTH)


@pytest.mark.parametrize(
    "logs",
    [[(0, 4)], [(0, 4), (0, 4)], [(0, 2), (2, 4)], [(0, 2.5), (2, 4)], [(0, 2, 1.7e9), (2, 4, 1.7e9 + 2)]],
    ids=["one", "copies", "anew", "overlapping", "running on"],
)
def test_the_logs_of_a_split_recording_are_one_record(parts, logs):
    for part, log in zip(parts, logs, strict=False):
        write_gcsv(part.with_suffix(".gcsv"), stretch(*log))
    [record] = found(parts).records
    assert_is(record, TRUTH)


def test_images_have_only_a_named_log(tmp_path):
    for number, picture in enumerate(small_pictures()[:3]):
        Image.fromarray(picture).save(tmp_path / f"{number}.png")
    log = write_gcsv(tmp_path / "%d.gcsv", TRUTH)
    assert logs_beside(tmp_path / "%d.png") == names(tmp_path / "%d.png") == []
    assert names(tmp_path / "%d.png", log) == ["%d.gcsv"]


def assert_is_passed_over(output):
    records, [note] = found(output)
    assert not records
    assert "stabilized already" in note


@pytest.mark.parametrize("add", ADDERS)
def test_a_stabilized_clips_track_is_passed_over(clip, add):
    output = stabilizer.stabilize(add(clip, TRUTH), settings=QUICK).output
    assert_is_passed_over(output)
    with pytest.raises(SettingsError, match="stabilized already"):
        found(output, clip)


@pytest.mark.parametrize(
    ("given", "wanted"), [("mp4", "mov"), ("mp4", "mkv"), ("mkv", "mp4"), ("avi", "mov")]
)
def test_a_log_is_passed_over_for_the_stabilized_clip_beside_it(tmp_path, given, wanted):
    source, log = make_clip(tmp_path / f"a.{given}"), write_gcsv(tmp_path / "a.gcsv", TRUTH)
    output = stabilizer.stabilize(source, tmp_path / f"a.{wanted}", settings=QUICK).output
    assert_is_passed_over(output)
    log.unlink()
    assert found(output) == ([], [])


def test_an_untouched_copy_keeps_the_use_of_its_track(tmp_path):
    source = add_gpmf(make_clip(tmp_path / "a.mp4", small_pictures()[:1] * 12), TRUTH)
    report = stabilizer.stabilize(source, tmp_path / "b.mov")
    assert report.copied
    assert names(report.output) == ["the camera's gyro"]


STAND_IN = """
import math, os, sys, time

class Parser:
    def __init__(self, path):
        print("noise"), print("noise", file=sys.stderr)
        {}

    def normalized_imu(self, orientation=None):
        reading = dict(gyro=(90.0, 0.0, 0.0), accl=(0.0, 9.80665, 0.0), magn=None)
        return [dict(reading, timestamp_ms=10.0 * at) for at in range(50 * getattr(self, "has_gyro", 1))]

    def telemetry(self, human_readable=None):
        halves = [at * math.pi / 400 for at in range(50)]
        turns = [dict(w=math.cos(half), x=math.sin(half), y=0, z=0) for half in halves]
        return [dict(), dict(Quaternion=dict(Data=[dict(t=10.0 * at, v=v) for at, v in enumerate(turns)]))]
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(line="pass"):
        (tmp_path / "telemetry_parser.py").write_text(STAND_IN.format(line))
        monkeypatch.syspath_prepend(tmp_path)

    return install


@pytest.mark.parametrize("maker", ["Sony", "DJI", "Insta360", "named"])
def test_the_extra_reads_other_makers(clip, install, capfd, maker):
    install(f"self.has_gyro = {maker != 'DJI'}")
    (log := clip.with_name("flight.bbl")).write_bytes(b"H Product")
    assert found(clip) == ([], [])
    if maker == "Insta360":
        clip.write_bytes(clip.read_bytes() + extra.INSTA360_ENDING)
    elif maker != "named":
        add_track(clip, 9, b"meta", [b"rtmd" if maker == "Sony" else b"djmd"], [b"data"])
    [record] = found(clip, log if maker == "named" else None).records
    np.testing.assert_allclose(record.rates.values - [np.pi / 2, 0, 0], 0, atol=1e-5)
    np.testing.assert_allclose(np.diff(record.rates.times), 0.01)
    assert maker == "DJI" or record.accelerations.values[0].tolist() == [0, 1, 0]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("line", ["raise BaseException('panic')", "os._exit(134)", "time.sleep(60)"])
def test_the_extra_cannot_fail_a_clip(clip, install, capfd, monkeypatch, line):
    install(line)
    monkeypatch.setattr(extra, "MIN_SECONDS", 0.5)
    records, [note] = found(add_track(clip, 9, b"meta", [b"rtmd"], [b"data"]))
    assert not records
    assert "telemetry-parser" in note
    assert capfd.readouterr() == ("", "")
