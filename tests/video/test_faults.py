"""Bad input, and faults while writing. Each is caused for real where that is possible."""

import errno
import os
import random
import resource
import signal
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import av
import numpy as np
import pyopencl as cl
import pytest

from stabilizer import (
    DeviceError,
    MotionError,
    OutputError,
    Settings,
    SettingsError,
    SourceError,
    analyze,
    plan,
    render,
    stabilize,
)
from stabilizer.core.errors import DiskFullError
from stabilizer.motion import signature
from tests.media import make_clip, probe, small_pictures

AAC = [("aac", "eng")]
KINDS = {
    "in.mp4": {"muxing": {"movflags": "faststart"}, "sound": AAC},
    "in.mkv": {"sound": AAC},
    "in.ts": {"sound": AAC},
    "in.flv": {"options": {"bf": "3"}},
    "in.avi": {"codec": "mjpeg", "pixels": "yuvj420p"},
}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def earlier(tmp_path):
    """A source and an earlier output, which must be all that the folder holds afterwards, unchanged."""
    source, output = make_clip(tmp_path / "in.mp4", sound=AAC), tmp_path / "out.mp4"
    output.write_bytes(b"earlier")
    before = contents(tmp_path)
    yield source, output
    assert contents(tmp_path) == before


def sound_only(path):
    with av.open(path, "w") as output:
        track = output.add_stream("aac", 48000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 4800), np.int16), "s16", "mono")
        frame.sample_rate = 48000
        output.mux([*track.encode(frame), *track.encode(None)])


def playlist(text):
    def write(path):
        make_clip(path.with_name("other.ts"))
        path.write_text(text)

    return write


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "cannot be read: No such file"),
        (Path.touch, "is empty"),
        (Path.mkdir, "is a folder"),
        (os.mkfifo, "is not a regular file"),
        (lambda path: path.write_text("words\n" * 99), "is not a video"),
        (lambda path: path.write_bytes(make_clip(path).read_bytes()[:5000]), "has no usable index"),
        (sound_only, "has no video, only sound"),
        (playlist("ffconcat version 1.0\nfile other.ts\n"), "is not a video"),
        (
            playlist("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n"),
            "is not a video",
        ),
    ],
)
def test_bad_input_gets_one_line_and_no_output(make, cause, tmp_path):
    make(source := tmp_path / "in.mp4")
    before = set(tmp_path.iterdir())
    with pytest.raises(SourceError, match=f"^{source}: {cause}.*$"):
        stabilize(source)
    assert set(tmp_path.iterdir()) == before


def test_a_name_like_a_protocol_is_only_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_clip("other.ts")
    with pytest.raises(SourceError, match="No such file"):
        stabilize("concat:other.ts")


def png_header(width, height):
    chunks = (
        b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(b""),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(each) - 4).to_bytes(4) + each + zlib.crc32(each).to_bytes(4) for each in chunks
    )


@pytest.mark.parametrize(
    ("name", "data", "size"),
    [
        ("wide.y4m", b"YUV4MPEG2 W16386 H16 F25:1 C420\nFRAME\n", "16386x16,"),
        ("wide_1.png", png_header(16385, 8), "16385x8,"),
        ("vast_1.png", png_header(60000, 60000), "not an image that can be decoded, or is"),
    ],
    ids=["video", "image", "vast"],
)
def test_a_size_over_the_limit_is_refused_by_its_header(name, data, size, tmp_path):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(SourceError, match=f"is {size} over the limit of 16384 pixels a side"):
        stabilize(tmp_path / name)


def test_a_mask_over_the_limit_is_not_read(clip, tmp_path):
    with (mask := tmp_path / "mask.png").open("wb") as file:
        file.truncate(1 << 30)
    with pytest.raises(SettingsError, match="the mask is larger than the limit of"):
        stabilize(clip, tmp_path, settings=Settings(ignore=(mask,)))


def readable_frames(path):
    count = 0
    with av.open(path) as container:
        for packet in container.demux(video=0):
            try:
                count += len(packet.decode())
            except av.InvalidDataError:
                continue
    return count


@pytest.mark.parametrize("harm", ["cut", "noise"])
@pytest.mark.parametrize("name", KINDS)
def test_all_that_is_readable_is_written_with_a_warning(name, harm, tmp_path):
    source = make_clip(tmp_path / name, small_pictures(frames=40), **{"options": {"g": "8"}} | KINDS[name])
    data = source.read_bytes()
    middle, length = len(data) // 2 | 1, len(data) // 10
    rest = random.Random(1).randbytes(length) + data[middle + length :] if harm == "noise" else b""
    source.write_bytes(data[:middle] + rest)
    report = stabilize(source)
    assert report.frames == len(probe(report.output).frames) >= readable_frames(source) > 10
    assert report.warnings[0].startswith("the source is damaged or cut short: ")


def test_the_analysed_file_may_decode_otherwise_but_a_changed_one_is_refused(tmp_path, monkeypatch):
    """Broken frames do decode otherwise, but that hangs on the timing of the decoder's threads."""
    planned = plan(analyze(source := make_clip(tmp_path / "in.mp4")))
    monkeypatch.setattr(signature, "difference", lambda *_: 1.0)
    assert render(source, planned).frames == 12
    os.utime(source, (1, 1))
    with pytest.raises(MotionError, match="frame 0 shows another picture"):
        render(source, planned, overwrite=True)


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


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_the_input_is_never_the_output(link, tmp_path):
    output = source = make_clip(tmp_path / "in.mp4")
    if link:
        link(source, output := tmp_path / "alias.mp4")
    for first, second in ((source, output), (output, source)):
        with pytest.raises(OutputError, match="is the input, which is never overwritten"):
            stabilize(first, second, overwrite=True, progress=pytest.fail)


def test_an_unwritable_folder_is_found_before_analysis(clip, tmp_path, monkeypatch):
    def refuse(*_, **__):  # permissions would not stop root
        raise PermissionError(errno.EACCES, "Permission denied")

    with pytest.raises(OutputError, match="there is no folder"):
        stabilize(clip, tmp_path / "missing" / "out.mp4", progress=pytest.fail)
    monkeypatch.setattr(Path, "touch", refuse)
    with pytest.raises(OutputError, match=r"out\.mp4: cannot be written: Permission denied"):
        stabilize(clip, tmp_path / "out.mp4", progress=pytest.fail)


@pytest.mark.parametrize("name", ["out.mp4", "out.mkv", "out.ts", "out_%d.png", "new/%d.png"])
def test_a_write_that_the_system_stops_leaves_nothing(name, earlier, tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    stabilize(earlier[0], tmp_path / "warm.mp4").output.unlink()  # building kernels writes files too

    def limit(progress):
        if progress.stage == "render":
            resource.setrlimit(resource.RLIMIT_FSIZE, (4000, limits[1]))

    try:
        with pytest.raises(OutputError, match=f"{name}: cannot be written: File too large"):
            stabilize(earlier[0], tmp_path / name, overwrite=True, progress=limit)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert len([*tmp_path.iterdir()]) == 2


def test_a_full_disk_has_an_error_of_its_own(earlier, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(DiskFullError, match=r"out\.mp4: cannot be written: No space left on device"):
        stabilize(*earlier, overwrite=True)


def test_what_a_killed_run_leaves_is_hidden_and_the_next_removes_it(earlier, tmp_path):
    script = (
        "import os, sys, stabilizer; stabilizer.stabilize(*sys.argv[1:], overwrite=True, "
        "progress=lambda at: (at.stage, at.done) == ('render', 9) and os.kill(os.getpid(), 9))"
    )
    assert subprocess.run([sys.executable, "-c", script, *earlier], check=False).returncode == -signal.SIGKILL
    [part] = set(tmp_path.iterdir()) - set(earlier)
    assert (part.name[0], part.suffix, earlier[1].read_bytes()) == (".", ".part", b"earlier")
    assert stabilize(*earlier, overwrite=True).frames == 12
    earlier[1].write_bytes(b"earlier")


@pytest.mark.parametrize("stage", ["analyze", "render"])
def test_a_device_that_runs_out_of_memory_leaves_nothing(stage, device, clip, earlier, monkeypatch):
    """The clip is longer than the frames in flight, so the failure comes while the file is written."""

    def exhausted(*_, **__):
        raise cl.MemoryError("clEnqueueNDRangeKernel failed: MEM_OBJECT_ALLOCATION_FAILURE")

    def fail(progress=None):
        if not progress or progress.stage == stage:
            monkeypatch.setattr(cl, "enqueue_nd_range_kernel", exhausted)

    if stage == "analyze":  # so short a clip is tracked before any progress is told
        fail()
    with pytest.raises(DeviceError, match="MEM_OBJECT_ALLOCATION_FAILURE"):
        stabilize(clip, earlier[1], overwrite=True, device=device, progress=fail)
