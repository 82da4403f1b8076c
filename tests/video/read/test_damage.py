"""A damaged or truncated file is read as far as it can be, with a warning."""

import random

import av
import pytest

from stabilizer import stabilize
from tests.media import make_clip, probe, small_pictures

pytestmark = pytest.mark.slow

AAC = [("aac", "eng")]
CONTAINERS = {
    "in.mp4": {"muxing": {"movflags": "faststart"}, "audio": AAC},
    "in.mkv": {"audio": AAC},
    "in.ts": {"audio": AAC},
    "in.flv": {"options": {"bf": "3"}},
    "in.avi": {"codec": "mjpeg", "pixels": "yuvj420p"},
}


def readable_frames(path):
    count = 0
    with av.open(path) as container:
        for packet in container.demux(video=0):
            try:
                count += len(packet.decode())
            except av.InvalidDataError:
                continue
    return count


@pytest.mark.parametrize("damage", ["cut", "noise"])
@pytest.mark.parametrize("name", CONTAINERS)
def test_all_that_is_readable_is_written_with_a_warning(name, damage, tmp_path):
    source = make_clip(
        tmp_path / name, small_pictures(frames=40), **{"options": {"g": "8"}} | CONTAINERS[name]
    )
    data = source.read_bytes()
    middle, length = len(data) // 2 | 1, len(data) // 10
    rest = random.Random(1).randbytes(length) + data[middle + length :] if damage == "noise" else b""
    source.write_bytes(data[:middle] + rest)
    report = stabilize(source)
    assert report.frames == len(probe(report.output).frames) >= readable_frames(source) > 10
    assert report.warnings[0].startswith("the source is damaged or cut short: ")


def test_reordered_frames_lost_from_the_end_of_matroska_are_noticed(tmp_path):
    source = make_clip(tmp_path / "in.mkv")
    with av.open(source) as container:
        last = [packet for packet in container.demux() if packet.size][-1].pos
    source.write_bytes(source.read_bytes()[:last])
    report = stabilize(source)
    assert (report.frames, "cut short" in report.warnings[0]) == (11, True)


def test_streamed_matroska_is_not_taken_for_cut_short(tmp_path):
    assert stabilize(make_clip(tmp_path / "in.mkv", muxing={"live": "1"})).warnings == ()


def test_damage_near_the_end_costs_no_later_frame(tmp_path):
    source = make_clip(tmp_path / "in.mp4", options={"g": "1"})
    with av.open(source) as container:
        at = container.streams.video[0].index_entries[10].pos
    with source.open("rb+") as file:
        file.seek(at)
        file.write(b"\xff" * 8)
    report = stabilize(source)
    assert [time * 30 for time in probe(report.output).times] == [*range(10), 11]
    assert report.warnings[0].startswith("the source is damaged or cut short: ")
