"""An AVI output has its source's metadata chunks, as ExifTool and ffprobe see them."""

import struct

from stabilizer import Settings, stabilize
from tests.media import make_clip
from tests.video.witness import differences, exiftool, ffmpeg


def test_an_avi_keeps_its_cameras_chunks(tmp_path):
    """They take the place of padding, so that the file's index stays right."""
    make_clip(tmp_path / "base.mp4", audio=[("aac", "eng")])
    ffmpeg(tmp_path, "-i base.mp4 -c:v mjpeg -c:a pcm_u8 -metadata title=Lake plain.avi")
    date = b"IDIT" + (26).to_bytes(4, "little") + b"SAT JUL 05 12:34:56 2003\n\0"
    whole = bytearray((tmp_path / "plain.avi").read_bytes())
    junk, end = whole.rindex(b"JUNK", 0, whole.index(b"movi")), 20 + int.from_bytes(whole[16:20], "little")
    whole[junk : junk + 8 + len(date)] = struct.pack("<4sI", b"JUNK", 1016 - len(date))
    whole[end:end], whole[16:20] = date, (end - 20 + len(date)).to_bytes(4, "little")
    (source := tmp_path / "in.avi").write_bytes(whole)
    report = stabilize(source)
    wanted = {"[RIFF] DateTimeOriginal : 2003:07:05 12:34:56", "[RIFF] Title : Lake"}
    assert wanted <= exiftool(source).keys() & exiftool(report.output).keys()
    assert (report.warnings, differences(source, report.output)) == ((), {})
    shared = stabilize(source, tmp_path / "shared.avi", settings=Settings(metadata="none")).output
    assert b"IDIT" not in shared.read_bytes()
