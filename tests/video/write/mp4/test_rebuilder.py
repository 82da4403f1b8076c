"""An MP4 or QuickTime output has its source's boxes and tracks, as ExifTool and ffprobe see them."""

import re
import shutil
import struct

import pytest

from stabilizer import Settings, stabilize
from stabilizer.video.write.mp4 import layout
from tests.media import make_clip
from tests.video.cameras import add_boxes, add_track, apple_keys, box, gpmf, gpmf_stream
from tests.video.witness import differences, exiftool, facts, ffmpeg, packets

pytestmark = pytest.mark.slow

LOCATION, SERIAL = "+59.3293+018.0686/", "C3281324500963"
XMP = bytes.fromhex("be7acfcb97a942e89c71999491e3afac") + (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    b'<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4"/></rdf:RDF></x:xmpmeta>'
)
ICC = (156).to_bytes(4) + b"test\2\0\0\0mntrRGB XYZ " + bytes(12) + b"acsp" + bytes(88)
ICC += struct.pack(">I4s2I", 1, b"cprt", 144, 12) + b"text\0\0\0\0CC0\0"
AMBIENT = box(b"amve", struct.pack(">I2H", 3140000, 15635, 16450))
ENTRY = b"moov trak mdia minf stbl stsd avc1"
HILIGHTS = (50, 250, 390)  # milliseconds
TRAILER = b"gyro and exposure, which only their maker's software reads"
TRIM = Settings(start=0.13, end=0.33)  # frames 4 to 9, which is from 0.1333 s to 0.3333 s


def gyro(sample):
    """Ten readings, each of which is its own time in hundredths of a second."""
    readings = struct.pack(">10h", *range(10 * sample, 10 * sample + 10))
    total, clock = gpmf(b"TSMP", b"L", 4, (10 * sample + 10).to_bytes(4)), (100_000 * sample).to_bytes(8)
    return gpmf_stream(gpmf(b"STMP", b"J", 8, clock), total, gpmf(b"GYRO", b"s", 2, readings))


def hilights(times):
    rows = b"".join(struct.pack(">6I4s2f", at, at, at, 0, 0, 0, b"MANL", 100, 100) for at in times)
    return gpmf_stream(gpmf(b"HLMT", b"?", 36, rows))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("boxes")
    make_clip(folder / "base.mp4", audio=[("aac", "eng")])
    ffmpeg(folder, "-i base.mp4 -frames:v 1 cover.jpg")
    return folder


@pytest.fixture(scope="module")
def camera(folder):
    """All that an action camera and a phone write, in one file."""
    tags = "-timecode 10:00:00:00 -metadata creation_time=2019-08-03T14:00:00Z"
    ffmpeg(
        folder, f"-i base.mp4 -i cover.jpg -map 0 -map 1 -c copy -disposition:v:1 attached_pic {tags} cam.mp4"
    )
    path = folder / "cam.mp4"
    path.write_bytes(path.read_bytes().replace(b"\0\1\1\0\0\0\0\1\0\0", b"\0\1\0\x64\0\0\0\1\0\0"))  # volume
    add_track(path, 7, b"meta", [b"gpmd"], [gyro(sample) for sample in range(4)])
    add_track(path, 8, b"meta", [b"mebx", b"mebx"], [b"face %d" % sample for sample in range(4)])
    add_boxes(path, ENTRY, AMBIENT + box(b"colr", b"prof", ICC) + box(b"uuid", bytes(16), SERIAL.encode()))
    location = box(b"\xa9xyz", struct.pack(">2H", len(LOCATION), 0x15C7), LOCATION.encode())
    hilight_boxes = box(b"HMMT", struct.pack(">4I", 3, *HILIGHTS), bytes(32)) + box(
        b"GPMF", hilights(HILIGHTS)
    )
    add_boxes(path, b"moov udta", location + box(b"CAME", SERIAL.encode()) + hilight_boxes)
    add_boxes(path, b"moov", apple_keys(model="Phone", creationdate="2019-08-03T16:00:00+0200"))
    path.write_bytes(path.read_bytes() + box(b"uuid", XMP) + TRAILER)
    return path


def test_exiftool_and_ffprobe_see_the_same_file(camera, tmp_path):
    report = stabilize(camera, tmp_path)
    before, after = exiftool(camera), exiftool(report.output)
    wanted = (
        "[UserData] GPSCoordinates",
        "[Keys] Model",
        "[XMP-xmp] Rating",
        "[ItemList] CoverArt",
    )
    assert all(any(line.startswith(each) for line in before) for each in wanted)
    assert "[Track2] TrackVolume : 0.390625" in before
    assert (report.warnings, before - after) == ((), {})
    assert [line.split(" : ")[0] for line in after - before] == ["[Keys] StabilizedBy"]
    assert differences(camera, report.output).keys() == {"tag stabilized_by"}
    written = report.output.read_bytes()
    assert AMBIENT in written
    assert ICC in written
    assert written.endswith(TRAILER)
    assert written.index(b"moov") < written.index(b"mdat")


def test_only_a_clip_with_telemetry_is_tagged(folder, tmp_path):
    assert exiftool(stabilize(folder / "base.mp4", tmp_path).output) == exiftool(folder / "base.mp4")


def test_the_same_tracks_go_from_mp4_to_quicktime(camera, tmp_path):
    lost = differences(camera, stabilize(camera, tmp_path / "out.mov").output)
    assert lost.keys() <= {"tag stabilized_by", "gpmd1 handler_name", "mebx1 handler_name"}


def test_a_trim_cuts_and_moves_the_telemetry(camera, tmp_path):
    report = stabilize(camera, tmp_path, settings=TRIM)
    assert report.warnings == (
        "data that the camera wrote outside any track is left out, as it cannot be cut",
    )
    ffmpeg(tmp_path, f"-i {report.output.name} -map 0:d:2 -c copy -copy_unknown -tag:d gpmd gpmd.mov")
    times, durations, samples = zip(*packets(tmp_path / "gpmd.mov", "d"), strict=True)
    assert (times, durations) == ((0, 0.067, 0.167), (0.067, 0.1, 0.033))
    first = gpmf(b"STMP", b"J", 8, (130_000).to_bytes(8)), gpmf(b"TSMP", b"L", 4, (20).to_bytes(4))
    last = gpmf(b"STMP", b"J", 8, (300_000).to_bytes(8)), gpmf(b"TSMP", b"L", 4, (33).to_bytes(4))
    assert samples == (
        gpmf_stream(*first, gpmf(b"GYRO", b"s", 2, struct.pack(">7h", *range(13, 20)))),
        gyro(2),
        gpmf_stream(*last, gpmf(b"GYRO", b"s", 2, struct.pack(">3h", 30, 31, 32))),
    )
    written, after = report.output.read_bytes(), facts(report.output)
    assert box(b"HMMT", struct.pack(">2I", 1, 117), bytes(40)) in written
    assert hilights([117]) in written
    assert b"face 0" not in written
    assert [time for time, _ in after["mebx1 packets"]] == [0, 0.067, 0.167]
    assert after["tmcd1 timecode"] == "10:00:00:04"
    assert after["tag com.apple.quicktime.creationdate"] == "2019-08-03T16:00:00+0200"
    assert {f"[Track{number}] TrackDuration : 0.2" for number in range(1, 7)} <= exiftool(
        report.output
    ).keys()


def test_a_copy_for_sharing_has_only_what_plays(camera, tmp_path):
    report = stabilize(camera, tmp_path, settings=Settings(metadata="none"))
    written, after = report.output.read_bytes(), facts(report.output)
    assert not [
        each
        for each in (LOCATION, SERIAL, "Phone", "Rating", "GYRO", "face", "gyro")
        if each.encode() in written
    ]
    assert {name.split()[0] for name in after} == {"modified", "container", "chapters", "video1", "audio1"}
    assert not [name for name in after if "creation" in name or "timecode" in name]
    assert after["modified"] != camera.stat().st_mtime_ns
    assert (after["audio1 packets"], after["audio1 language"]) == (facts(camera)["audio1 packets"], "eng")
    assert AMBIENT in written
    assert ICC in written


def test_sharing_drops_tags_and_tracks_in_other_containers(folder, tmp_path):
    ffmpeg(
        folder,
        f"-i base.mp4 -map 0 -map 0:v -c copy -metadata location={LOCATION} -metadata:s:v serial=7 two.mkv",
    )
    after = facts(stabilize(folder / "two.mkv", tmp_path, settings=Settings(metadata="none")).output)
    assert not [name for name in after if name.startswith(("tag", "video2")) or "serial" in name]
    assert after["audio1 language"] == "eng"


def test_an_index_of_the_old_bytes_is_dropped_and_named(folder, tmp_path):
    source = add_track(
        shutil.copy(folder / "base.mp4", tmp_path / "in.mp4"), 3, b"meta", [b"fdsc"], [b"GPRO"]
    )
    report = stabilize(source)
    assert report.warnings == ("the fdsc track is left out, as it indexes the old file's bytes",)
    assert differences(folder / "base.mp4", report.output).keys() == {"modified"}


def test_a_dashcams_gps_blocks_are_found_in_the_new_file(folder, tmp_path):
    whole, fix = (folder / "base.mp4").read_bytes(), box(b"free", b"GPS ", b"north and east")
    at = whole.rindex(b"moov") - 4
    (source := tmp_path / "in.mp4").write_bytes(whole[:at] + box(b"mdat", fix) + whole[at:])
    add_boxes(source, b"moov", box(b"gps ", struct.pack(">4I", 0x101, 1, at + 8, len(fix))))
    written = stabilize(source).output.read_bytes()
    offset, size = struct.unpack_from(">2I", written, written.index(b"gps ") + 12)
    assert written[offset : offset + size] == fix


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("reel.mov", "-c copy -timecode 01:00:00:00 -metadata:s:v reel_name=A001"),
        ("pcm.mov", "-c:v copy -c:a pcm_s16be"),
        ("fragments.mp4", "-map 0 -map 0:v -c copy -movflags empty_moov -frag_duration 100000"),
    ],
)
def test_other_layouts_come_back(name, arguments, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "BLOCK_BYTES", 1000)  # as a long clip is moved, in many steps
    ffmpeg(folder, f"-i base.mp4 {arguments} {name}")
    output = stabilize(folder / name, tmp_path).output
    assert differences(folder / name, output) == {}
    assert ("A001" in arguments) == (facts(output).get("tmcd1 reel_name") == "A001")


@pytest.mark.parametrize("missing", [b"stsz", b"hdlr"])
def test_a_damaged_track_loses_only_itself(missing, folder, tmp_path):
    source = add_track(shutil.copy(folder / "base.mp4", tmp_path / "in.mp4"), 3, b"meta", [b"camm"], [b"one"])
    source.write_bytes(b"free".join(source.read_bytes().rsplit(missing, 1)))
    add_boxes(source, b"moov udta", box(b"CAME", SERIAL.encode()))
    report = stabilize(source)
    [warning] = report.warnings
    assert re.fullmatch("data stream 2 .*is left out", warning)
    assert SERIAL.encode() in report.output.read_bytes()
    assert facts(report.output)["audio1 packets"] == facts(folder / "base.mp4")["audio1 packets"]


def test_audio_with_a_compact_size_table_is_kept(folder, tmp_path):
    whole = bytearray((folder / "base.mp4").read_bytes())
    at = whole.rindex(b"stsz") - 4
    size, count = struct.unpack_from(">I12xI", whole, at)
    sizes = struct.unpack_from(f">{count}I", whole, at + 20)
    compact = box(b"stz2", struct.pack(f">3I{count}H", 0, 16, count, *sizes))
    whole[at : at + size] = compact + box(b"free", bytes(size - len(compact) - 8))
    (source := tmp_path / "in.mp4").write_bytes(whole)
    assert differences(source, stabilize(source).output) == {}


def test_media_that_its_box_is_too_short_for_is_not_kept_as_a_trailer(folder, tmp_path):
    ffmpeg(folder, "-i base.mp4 -c copy -movflags faststart fast.mp4")
    whole = bytearray((folder / "fast.mp4").read_bytes())
    struct.pack_into(">I", whole, whole.index(b"mdat") - 4, 100)
    (source := tmp_path / "in.mp4").write_bytes(whole)
    written = stabilize(source).output.read_bytes()
    assert packets(source, "v")[5][2] not in written


def test_a_gps_box_of_another_kind_stays_as_it_is(folder, tmp_path):
    unknown = box(b"gps ", struct.pack(">2I", 0x101, 5), bytes(16))
    source = add_boxes(shutil.copy(folder / "base.mp4", tmp_path / "in.mp4"), b"moov", unknown)
    assert unknown in stabilize(source).output.read_bytes()


def test_boxes_that_another_container_cannot_hold_are_named(camera, tmp_path):
    warnings = stabilize(camera, tmp_path / "out.mkv").warnings
    assert "this kind of file has no place for the source's XMP or its maker's boxes" in warnings
