"""Metadata in the bitstream comes back with the frame that it belongs to."""

import re
import struct

import av
import pytest

from stabilizer import Settings, stabilize
from stabilizer.cli import run
from stabilizer.video.read.frame_properties import side_data
from tests.media import make_clip, probe, small_pictures
from tests.video.cameras import add_boxes, avchd, box, captions, clip_with, hdr10_plus, picture_timing
from tests.video.witness import exiftool, facts, ffmpeg

pytestmark = pytest.mark.slow

HLG = {"color_range": 1, "colorspace": 9, "color_primaries": 9, "color_trc": 18}
DOLBY_BOX = box(b"dvvC", bytes([1, 0, 8 << 1, 1 << 3 | 5, 4 << 4]), bytes(19))  # profile 8.4


def side_data_by_frame(path, kind):
    return [side_data(frame).get(kind) for frame in probe(path).frames]


def rpus(path):
    """The frame numbers that the Dolby Vision RPUs of a test clip hold, in display order."""
    with av.open(path) as container:
        shown = sorted((each.pts, bytes(each)) for each in container.demux(video=0) if each.size)
    return [int(number) for _, data in shown for number in re.findall(rb"\x7c\x01...frame (..)\x80$", data)]


@pytest.fixture(scope="module")
def hdr(tmp_path_factory):
    path = tmp_path_factory.mktemp("hdr") / "phone.mp4"
    both = lambda frame: [hdr10_plus(frame), captions(frame)]  # noqa: E731
    clip_with(path, both, codec="libx265", pixels="yuv420p10le", rpu=True, tags=HLG)
    return add_boxes(path, b"moov trak mdia minf stbl stsd hev1", DOLBY_BOX)


@pytest.mark.parametrize(
    ("suffix", "settings"), [(".mp4", {}), (".mov", {"post": "unsharp", "metadata": "none"})]
)
def test_dynamic_hdr_and_captions_stay_with_their_frames(suffix, settings, hdr, tmp_path):
    report = stabilize(hdr, tmp_path / f"out{suffix}", settings=Settings(start=0.1, **settings))
    assert report.warnings == ()
    assert rpus(report.output) == [*range(3, 12)]
    assert DOLBY_BOX in report.output.read_bytes()
    for kind in ("DYNAMIC_HDR_PLUS", "A53_CC"):
        before = side_data_by_frame(hdr, kind)
        assert len(set(before)) == 12
        assert side_data_by_frame(report.output, kind) == before[3:]


def test_dolby_vision_goes_through_matroska_and_back(hdr, tmp_path):
    there = stabilize(hdr, tmp_path / "out.mkv").output
    back = stabilize(there, tmp_path / "out.mp4", settings=Settings(roll=1)).output
    for path in (there, back):
        assert facts(path)["video1 DOVI configuration record"]["dv_profile"] == 8
        assert rpus(path) == [*range(12)]


def test_a_colour_filter_drops_dynamic_hdr(hdr, tmp_path):
    report = stabilize(hdr, tmp_path, settings=Settings(post="normalize"))
    why = "is left out: a filter has changed the colours that it describes"
    assert set(report.warnings) == {f"Dolby Vision {why}", f"HDR10+ data {why}"}
    assert b"dvvC" not in report.output.read_bytes()
    assert (rpus(report.output), set(side_data_by_frame(report.output, "DYNAMIC_HDR_PLUS"))) == ([], {None})
    assert side_data_by_frame(report.output, "A53_CC") == side_data_by_frame(hdr, "A53_CC")


@pytest.mark.parametrize("codec", ["h264", "av1"])
def test_another_codec_keeps_all_but_dolby_vision(codec, hdr, tmp_path):
    report = stabilize(hdr, tmp_path / "once.mp4", settings=Settings(codec=codec, preset="ultrafast"))
    assert report.warnings == (
        "Dolby Vision is left out: it holds only for the source's codec and bit depth",
    )
    assert b"dvvC" not in report.output.read_bytes()
    again = stabilize(report.output, settings=Settings(codec="hevc", preset="ultrafast")).output
    for kind in ("DYNAMIC_HDR_PLUS", "A53_CC"):
        assert side_data_by_frame(again, kind) == side_data_by_frame(hdr, kind)


@pytest.mark.parametrize(
    ("name", "arguments"), [("in.ts", "-c:v mpeg2video -bf 2"), ("in.h264", "-c copy"), ("in.avi", "-c copy")]
)
def test_captions_survive_other_streams(name, arguments, tmp_path):
    wanted = side_data_by_frame(clip_with(tmp_path / "first.ts", lambda frame: [captions(frame)]), "A53_CC")
    ffmpeg(tmp_path, f"-i first.ts {arguments} {name}")
    assert side_data_by_frame(stabilize(tmp_path / name).output, "A53_CC") == wanted


def test_a_codec_with_no_place_for_captions_warns(hdr, tmp_path):
    report = stabilize(hdr, tmp_path, settings=Settings(codec="prores"))
    assert "the closed caption data is left out: prores has no place for it" in report.warnings


def test_avchd_keeps_its_date_make_and_timecode(tmp_path):
    source = clip_with(tmp_path / "in.m2ts", lambda frame: [avchd(frame)] * (frame == 0))

    def camera(**settings):
        output = stabilize(source, settings=Settings(**settings), overwrite=True).output
        return {line for line in exiftool(output) if re.search("Date|Make|TimeCode", line)}

    assert {"[H264] TimeCode : 20:34:31:00", "[H264] Make : 259"} < camera() <= exiftool(source).keys()
    assert camera(start=0.2) == camera()
    assert camera(metadata="none") == set()


def test_a_transport_stream_keeps_its_descriptors(tmp_path):
    make_clip(tmp_path / "first.ts", audio=[("ac3", "eng")])
    ffmpeg(tmp_path, "-i first.ts -c copy -mpegts_flags system_b -metadata service_name=Drone in.ts")
    before = (tmp_path / "in.ts").read_bytes()
    output = stabilize(tmp_path / "in.ts").output
    assert b"\5Drone" in output.read_bytes()
    assert facts(output)["audio1 packets"] == facts(tmp_path / "in.ts")["audio1 packets"]
    shared = stabilize(tmp_path / "in.ts", tmp_path / "shared.ts", settings=Settings(metadata="none")).output
    assert b"Drone" in before
    assert b"Drone" not in shared.read_bytes()


def test_motion_jpeg_keeps_each_frames_segments(tmp_path):
    make_clip(tmp_path / "plain.mjpeg", codec="mjpeg", pixels="yuvj420p")
    images = (tmp_path / "plain.mjpeg").read_bytes().split(b"\xff\xd8")[1:]
    marked = (b"\xff\xd8\xff\xe5\0\x0aframe %02d" % number + each for number, each in enumerate(images))
    (source := tmp_path / "in.mjpeg").write_bytes(b"".join(marked))
    assert re.findall(rb"frame (..)", stabilize(source).output.read_bytes()) == [
        b"%02d" % n for n in range(12)
    ]


def timecodes(path):
    return [frame.metadata.get("timecode") for frame in probe(path).frames]


@pytest.mark.parametrize("fields", [{}, {"flags": "+ildct+ilme"}])
def test_h264_keeps_each_frames_timecode(fields, tmp_path):
    options = {"x264-params": "pic-struct=1"} | fields
    source = clip_with(tmp_path / "in.mp4", lambda frame: [picture_timing(frame)], options=options)
    assert timecodes(source) == [f"10:20:30:{frame:02}" for frame in range(12)]
    report = stabilize(source, settings=Settings(start=0.1))
    assert (timecodes(report.output), report.warnings) == (timecodes(source)[3:], ())


def test_mpeg2_keeps_its_timecode(tmp_path):
    source = make_clip(tmp_path / "in.ts", codec="mpeg2video", options={"gop_timecode": "10:20:30:00"})
    assert timecodes(stabilize(source, settings=Settings(start=0.1)).output)[0] == "10:20:30:03"


@pytest.mark.parametrize("name", ["in.dv", "in.avi"])
def test_a_tape_keeps_its_date(name, tmp_path):
    make_clip(tmp_path / "first.mp4", small_pictures()[:4])
    recorded = "-metadata creation_time=2003-07-05T12:34:56Z"
    ffmpeg(tmp_path, f"-i first.mp4 -s 720x576 -vf setpts=N/25/TB -r 25 {recorded} tape.dv")
    ffmpeg(tmp_path, f"-i tape.dv -c copy {recorded} {name}")
    output = stabilize(tmp_path / name).output
    with av.open(output) as container:
        (tmp_path / "out.dv").write_bytes(b"".join(map(bytes, container.demux(video=0))))
    assert "[DV] DateTimeOriginal : 2003:07:05 12:34:56" in exiftool(tmp_path / "out.dv")


def test_hdr10_that_only_the_container_holds_is_kept(tmp_path):
    pq = HLG | {"color_trc": 16}
    source = make_clip(
        tmp_path / "in.mov", codec="prores_ks", pixels="yuv422p10le", tags=pq, options={"profile": "2"}
    )
    mdcv = box(
        b"mdcv", struct.pack(">8H2I", 8500, 39850, 6550, 2300, 35400, 14600, 15635, 16450, 40000000, 1)
    )
    add_boxes(source, b"moov trak mdia minf stbl stsd apcn", mdcv)
    for suffix in (".mov", ".mkv"):
        report = stabilize(source, tmp_path / f"out{suffix}")
        assert report.warnings == ()
        assert facts(report.output)["video1 Mastering display metadata"]["max_luminance"].startswith("4000")


def test_a_tape_whose_audio_is_short_keeps_every_frame(tmp_path):
    make_clip(tmp_path / "first.mp4", small_pictures()[:4], audio=[("aac", "eng")])
    ffmpeg(
        tmp_path,
        "-i first.mp4 -s 720x480 -r 30000/1001 -pix_fmt yuv411p -ac 2 -af atrim=0:0.05 -c:v dvvideo in.avi",
    )
    report = stabilize(tmp_path / "in.avi", tmp_path / "out.dv")
    assert report.output.stat().st_size == report.frames * 120_000


def test_joined_clips_claim_no_dolby_vision(hdr, tmp_path, capsys):
    assert run(["join", str(hdr), str(hdr), "--duration", "0.1", "-o", str(tmp_path / "out.mp4")]) == 0
    assert "Dolby Vision is left out: it is of only one of the clips" in capsys.readouterr().err
    assert b"dvvC" not in (tmp_path / "out.mp4").read_bytes()
