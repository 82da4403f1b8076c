"""Making video files for the tests, and reading back what they hold. It uses PyAV directly."""

import struct
from fractions import Fraction
from functools import cache
from itertools import chain
from types import SimpleNamespace

import av
import cv2
import numpy as np

from stabilizer.clips.generate import SyntheticShot
from stabilizer.video.write.encode.priority import restoring_priority

TAGS = ("color_range", "colorspace", "color_primaries", "color_trc")
QUICK = {
    "libx264": {"preset": "veryfast", "crf": "6"},
    "libx265": {"preset": "ultrafast", "crf": "8", "x265-params": "log-level=none"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"},
    "mjpeg": {"qmax": "3"},
}


@cache
def small_pictures(size=(160, 96), frames=12):
    return list(SyntheticShot(frames, size).pictures())


def woven(order, size=(160, 96), frames=12):
    """Interlaced frames. `order` has the first row of each field, in the order of time."""
    moments = np.array(list(SyntheticShot(2 * frames, size, rate=60).pictures()))
    result = moments[::2].copy()
    result[:, order[1] :: 2] = moments[1::2, order[1] :: 2]
    return result


def make_clip(
    path, pictures=None, *, codec="libx264", pixels="yuv420p", timestamps=None, time_base=Fraction(1, 30),
    audio=(), matrix=None, aspect=None, tags=None, options=None, muxing=None, metadata=None,
):  # fmt: skip
    """`sound` has a codec and a language for each track. `matrix` is (a, b, c, d) of a display matrix."""
    pictures = iter(small_pictures() if pictures is None else pictures)
    first = next(pictures)
    with av.open(f"file:{path}", "w", container_options=muxing or {}) as output:
        video = output.add_stream(codec, 30, QUICK.get(codec, {}) | (options or {}), time_base=time_base)
        context = video.codec_context
        (context.height, context.width), context.pix_fmt = first.shape[:2], pixels
        for name, value in (tags or {}).items():
            setattr(context, name, value)
        if aspect:
            context.sample_aspect_ratio = aspect
        if matrix:
            a, b, c, d = (value << 16 for value in matrix)
            video.set_display_matrix([a, b, 0, c, d, 0, 0, 0, 1 << 30])
        output.metadata.update(metadata or {})
        tracks = [output.add_stream(name, 48000, layout="mono") for name, _ in audio]
        for track, (_, language) in zip(tracks, audio, strict=True):
            track.metadata["language"] = language
        with restoring_priority():
            output.start_encoding()
        for index, picture in enumerate(chain([first], pictures)):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
            if "yuv" in pixels:
                levels = "JPEG" if "yuvj" in pixels else "MPEG"
                frame = frame.reformat(format=pixels, dst_colorspace="ITU601", dst_color_range=levels)
            frame.pts, frame.time_base = timestamps[index] if timestamps else index, time_base
            output.mux(video.encode(frame))
        output.mux(video.encode(None))
        for pitch, track in enumerate(tracks, 1):
            tone = np.int16(8000 * np.sin(np.arange(1600 * (index + 1)) * 0.05 * pitch))
            frame = av.AudioFrame.from_ndarray(tone[None], format="s16", layout="mono")
            frame.sample_rate, frame.pts = 48000, 0
            output.mux([*track.encode(frame), *track.encode(None)])
    return path


def with_clap(path, left, top, right, bottom):
    """Crop a clip of 160x96 whose `moov` is last."""
    data = bytearray(path.read_bytes())
    entry = data.rindex(b"stsd") + 12
    end = entry + int.from_bytes(data[entry : entry + 4])
    boxes = [data.rindex(name, 0, entry) - 4 for name in b"moov trak mdia minf stbl stsd".split()]
    for box in (*boxes, entry):
        struct.pack_into(">I", data, box, int.from_bytes(data[box : box + 4]) + 40)
    aperture = 160 - left - right, 1, 96 - top - bottom, 1, left - right, 2, top - bottom, 2
    data[end:end] = struct.pack(">I4s8i", 40, b"clap", *aperture)
    path.write_bytes(data)
    return path


def probe(path):
    with av.open(f"file:{path}") as container:
        video = container.streams.video[0]
        frames = list(container.decode(video))
        matrix = frames[0].side_data.get("DISPLAYMATRIX")
        facts = SimpleNamespace(
            codec=video.codec_context.codec.canonical_name,
            profile=video.profile,
            pixels=frames[0].format.name,
            size=(frames[0].width, frames[0].height),
            aspect=Fraction(video.sample_aspect_ratio or 1),
            times=[frame.pts * Fraction(video.time_base) for frame in frames],
            tags={name: int(getattr(frames[0], name)) for name in TAGS},
            matrix=matrix and struct.unpack("9i", bytes(matrix)),
            title=container.metadata.get("title"),
            frames=frames,
        )
        tracks = [
            (s.index, s.codec_context.codec.canonical_name, s.language) for s in container.streams.audio
        ]
    facts.audio = [(codec, language, _packets(path, index)) for index, codec, language in tracks]
    return facts


def _packets(path, index):
    with av.open(f"file:{path}") as container:
        packets = container.demux(container.streams[index])
        return [(packet.pts * Fraction(packet.time_base), bytes(packet)) for packet in packets if packet.size]


def colours(path):
    return np.array([frame.to_ndarray(format="rgb24") for frame in probe(path).frames])


def jitter(path):
    """The typical point's acceleration in pixels, measured by OpenCV."""
    greys, found = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in colours(path)], []
    for before, now, after in zip(greys, greys[1:], greys[2:], strict=False):
        points = cv2.goodFeaturesToTrack(now, 100, 0.01, 8)
        back, onward = (cv2.calcOpticalFlowPyrLK(now, other, points, None)[0] for other in (before, after))
        found.append(np.median(np.linalg.norm(back + onward - 2 * points, axis=-1)))
    return np.mean(found)
