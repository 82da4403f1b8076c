"""Which video track is read, and the timestamps of joined recordings."""

import av
import pytest

from stabilizer import SourceError
from stabilizer.video.read.reader import VideoReader
from tests.media import make_clip, small_pictures
from tests.video.witness import ffmpeg

SMALL, LARGE = (64, 48), (160, 96)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tracks")
    make_clip(folder / "small.mp4", small_pictures(SMALL))
    make_clip(folder / "large.mp4", small_pictures(LARGE))
    make_clip(folder / "still.mp4", small_pictures(LARGE)[:1])
    return folder


def two_tracks(folder, name, first, second, dispositions):
    flags = " ".join(
        f"-disposition:{index} {disposition}" for index, disposition in enumerate(dispositions.split())
    )
    ffmpeg(folder, f"-y -i {first}.mp4 -i {second}.mp4 -map 0 -map 1 -c copy {flags} {name}")
    return folder / name


@pytest.mark.parametrize(
    ("name", "first", "second", "dispositions", "index"),
    [
        ("two.mkv", "small", "large", "0 default", 1),
        ("two.mov", "large", "small", "0 default", 1),
        ("two.mkv", "small", "large", "default default", 0),
        ("two.mp4", "small", "large", "default default", 1),
        ("two.mp4", "still", "small", "default 0", 1),
    ],
)
def test_the_default_track_is_read(name, first, second, dispositions, index, folder):
    with VideoReader(two_tracks(folder, name, first, second, dispositions)) as clip:
        assert clip.stream.index == index


def test_another_track_can_be_read(folder):
    path = two_tracks(folder, "two.mkv", "small", "large", "0 default")
    with VideoReader(path, stream_index=0) as clip:
        for _ in range(2):  # the second reading opens the file again
            assert [timed.frame.size for timed in clip.frames()] == [SMALL] * 12
    with pytest.raises(SourceError, match="has no video in stream 2"):
        VideoReader(path, stream_index=2)


def test_joined_recordings_follow_one_another(tmp_path):
    (path := tmp_path / "joined.ts").write_bytes(2 * make_clip(tmp_path / "one.ts").read_bytes())
    with av.open(tmp_path / "one.ts") as container:
        timestamps = sorted(packet.pts for packet in container.demux() if packet.size)
    with VideoReader(path) as clip:
        frames = list(clip.frames())
    assert [timed.pts for timed in frames] == [timestamps[0] + 3000 * index for index in range(24)]
