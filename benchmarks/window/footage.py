"""Long clips and many clips, each from one short encode."""

import os

import av

from stabilizer.clips.generate import SyntheticShot, write_clip

SIZE = 1920, 1080
LOOP_FRAMES = 500  # two of x264's longest runs between sync frames
SHORT_FRAMES = 90


def there_and_back(path):
    """A shot that ends where it began, so that repeating it makes no cut."""
    half = LOOP_FRAMES // 2
    return write_clip(
        path, SyntheticShot(half + 1, SIZE).pictures([*range(half), *range(half, 0, -1)]), crf=20
    )


def repeated(loop, minutes):
    """A clip of so many minutes, with copies of the loop's packets."""
    path = loop.with_name("long.mp4")
    with av.open(loop) as source, av.open(path, "w") as output:
        video = source.streams.video[0]
        stream = output.add_stream_from_template(video)
        for turn in range(round(60 * minutes * video.average_rate / LOOP_FRAMES)):
            source.seek(0)
            for packet in source.demux(video):
                if packet.size:
                    packet.pts += turn * video.duration
                    packet.dts += turn * video.duration
                    packet.stream = stream
                    output.mux(packet)
    return path


def folder_of_clips(folder, count):
    """A folder of short clips. They are links to one file, but each name is analysed by itself."""
    folder.mkdir()
    first = write_clip(folder / "clip-000.mp4", SyntheticShot(SHORT_FRAMES, SIZE).pictures(), crf=20)
    for number in range(1, count):
        os.link(first, folder / f"clip-{number:03}.mp4")
    return folder
