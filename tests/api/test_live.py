import gc
import shlex
import subprocess
import sys
import threading
import tracemalloc
from itertools import cycle, islice

import av
import numpy as np
import pytest

import stabilizer
from benchmarks import live as benchmark
from benchmarks.referee import steadiness
from stabilizer.cli import run
from tests.media import jitter, probe, small_pictures

pytestmark = pytest.mark.slow


def greys(size=(320, 180), count=40):
    return [each[..., 1] for each in small_pictures(size, count)]


def through(frames, settings=None, **options):
    with stabilizer.Live(settings, **{"rate": 30} | options) as live:
        return [result for frame in frames if (result := live.push(frame)) is not None] + live.flush()


def shake(frames):
    return steadiness(np.array(frames), 30)[0]


@pytest.mark.parametrize(("lookahead", "share"), [(0, 0.3), (1, 0.2), (15, 0.08), (60, 0.08)])
def test_each_frame_comes_out_steadier_after_the_lookahead(lookahead, share):
    frames, buffer, found = greys(), np.empty((180, 320), np.uint8), []
    with stabilizer.Live(lookahead=lookahead, rate=30) as live:
        for buffer[...] in frames:
            found.append(live.push(buffer))
        assert [each is None for each in found] == [index < lookahead for index in range(40)]
        found = found[lookahead:] + live.flush()
    assert len(found) == 40
    assert shake(found) < share * shake(frames)


def test_it_survives_a_covered_lens_and_a_cut():
    shot = greys((640, 360), 14)
    found = through([*shot, *[0 * shot[0]] * 6, *shot, *(each[::-1] for each in shot)], lookahead=5)
    assert [each.max() == 0 for each in found] == [14 <= index < 20 for index in range(48)]
    assert max(shake(found[at : at + 14]) for at in (0, 20, 34)) < 0.15 * shake(shot)


@pytest.mark.parametrize(
    "changes",
    [{"mode": "lock"}, {"model": "similarity"}, {"smoothness": 3}, {"hold": [(0.2, 0.2, 0.6, 0.6)]}],
)
def test_other_settings_steady_too(changes):
    assert shake(through(greys()[:16], stabilizer.Settings(**changes), lookahead=5)) < 0.15 * shake(greys())


def test_no_border_shows():
    framed = [np.pad(np.maximum(each, 60)[1:-1, 1:-1], 1, constant_values=60) for each in greys()]
    rolled = [np.roll(each, 8 * index, 1) for index, each in enumerate(framed[:20])]
    marked = [np.dstack([each, each, np.tile(np.arange(320), (180, 1))]) / 320 for each in rolled]
    for found in through(np.float32(marked), stabilizer.Settings(interpolation="bilinear"), lookahead=2):
        assert np.diff(found[..., 2] * 320, axis=1)[:, 1:-1].min() > 0.5  # a repeated edge would be flat


def test_no_room_means_no_change():
    np.testing.assert_array_equal(through(greys()[:5], stabilizer.Settings(max_zoom=1)), greys()[:5])


def test_pyav_frames_keep_their_timestamps_and_a_flush_starts_afresh(clip):
    frames = probe(clip).frames[:6]
    with stabilizer.Live(lookahead=9) as live:
        assert [live.push(frame) for frame in frames] == [None] * 6
        assert [(f.time, f.format.name) for f in live.flush()] == [(f.time, "yuv420p") for f in frames]
        assert live.flush() == []
        live.push(np.zeros((50, 70, 4), np.float16), time=0)
        assert [(each.shape, each.dtype) for each in live.flush()] == [((50, 70, 4), np.float16)]


def test_memory_does_not_grow():
    frames, held = greys((160, 96), 12), []
    feed = cycle(frames + frames[-2:0:-1])
    with stabilizer.Live(lookahead=3, rate=30) as live:
        tracemalloc.start()
        for _ in range(2):
            for frame in islice(feed, 44):
                live.push(frame)
            gc.collect()
            held.append(sum(trace.size for trace in tracemalloc.take_snapshot().traces if trace.domain))
        tracemalloc.stop()
    assert held[1] - held[0] < 10_000  # bytes in arrays; a frame has 15,000


def test_misuse_gets_a_typed_error_and_the_stream_goes_on():
    for options in ({"lookahead": -1}, {"rate": 0}, {"rate": "fast"}, {"order": "gbr"}):
        with pytest.raises(stabilizer.SettingsError, match="must be"):
            stabilizer.Live(**options)
    with pytest.raises(stabilizer.SettingsError, match="debug view does not work"):
        stabilizer.Live(stabilizer.Settings(debug_view=True))
    frame = greys()[0]
    with stabilizer.Live() as live:
        live.push(frame, 1)
        for bad in ((frame, 1), (frame, None), (frame[:90], 2), (None, 2)):
            with pytest.raises(stabilizer.SourceError):
                live.push(*bad)
        live.push(frame, 2)
        assert len(live.flush()) == 2
    with pytest.raises(stabilizer.SettingsError, match="closed"):
        live.push(frame, 3)


def test_the_command_sits_between_two_ffmpegs(clip, tmp_path):
    line = (
        f"ffmpeg -v error -i {shlex.quote(str(clip))} -vf setsar=4/3 -f yuv4mpegpipe - "
        f"| {shlex.quote(sys.executable)} -m stabilizer live | ffmpeg -v error -i - -c:v ffv1 out.nut"
    )
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", line], cwd=tmp_path, capture_output=True, input=b""
    )
    assert (done.returncode, done.stderr) == (0, b"")
    found, source = probe(tmp_path / "out.nut"), probe(clip)
    assert (found.times, found.size, found.aspect * 3) == (source.times, source.size, 4)
    assert jitter(tmp_path / "out.nut") < 0.15 * jitter(clip)


@pytest.mark.parametrize("pixels", ["yuv422p10le", "gray", "yuv420p", "yuvj420p"])
def test_the_command_keeps_the_pixel_format(clip, pixels, tmp_path):
    source, result = tmp_path / "in.y4m", tmp_path / "out.y4m"
    make = (
        "ffmpeg",
        "-v",
        "error",
        "-i",
        clip,
        "-frames",
        "3",
        "-vf",
        f"format={pixels},setsar=1",
        "-strict",
        "-1",
        source,
    )
    subprocess.run(make, check=True, stdin=subprocess.DEVNULL)
    assert run(["live", str(source), "-o", str(result), "--max-zoom", "1", "--lookahead", "0"]) == 0
    assert result.read_bytes() == source.read_bytes()


def test_a_signal_ends_the_command_while_its_source_is_silent():
    command = sys.executable, "-m", "stabilizer", "live", "--lookahead", "0"
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        try:
            process.stdin.write(b"YUV4MPEG2 W64 H64 F30:1 Ip Cmono\nFRAME\n" + bytes(64 * 64))
            process.stdin.flush()
            assert process.stdout.readline().startswith(b"YUV4MPEG2 W64 H64 F30:1")
            assert process.stdout.read(6 + 64 * 64) == b"FRAME\n" + bytes(64 * 64)  # with no wait for more
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.3)
            process.terminate()
            assert process.wait() == 130
        finally:
            watchdog.cancel()


def test_the_command_names_what_is_wrong(clip, tmp_path, capsys):
    (tmp_path / "empty.y4m").write_bytes(b"YUV4MPEG2 W64 H64 F30:1 Ip C420\n")
    for arguments, message in [
        ([str(clip)], "is not y4m"),
        ([str(tmp_path / "none.y4m")], "cannot be opened"),
        ([str(tmp_path / "empty.y4m")], "no frame came in"),
        (["--camera", str(tmp_path / "none")], "cannot be opened"),
    ]:
        assert run(["live", *arguments, "-o", str(tmp_path / "out.y4m")]) == 1
        assert message in capsys.readouterr().err
    assert not (tmp_path / "out.y4m").exists()


def test_the_benchmark_gets_every_frame_back():
    frames = benchmark.frames((160, 96), 4)
    assert all(isinstance(each, av.VideoFrame) for each in frames)
    assert len(benchmark.pushes(frames, 6, 2, None)) == 6
