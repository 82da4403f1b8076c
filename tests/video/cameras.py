"""Giving test clips what cameras write, by the formats' own documents and without the product's code."""

import re
import struct
from fractions import Fraction

import av

from tests.media import QUICK, small_pictures

CAPTIONS = b"\xb5\x00\x31GA94\x03"
# SMPTE ST 2094-40 with one window and no tone curve, up to the three maxima that `hdr10_plus` adds.
_HDR10_PLUS = b"\xb5\x00\x3c\x00\x01\x04\x01"
MDPM = bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66") + b"MDPM"


def box(kind, *parts):
    """An MP4 box of this type."""
    body = b"".join(parts)
    return (len(body) + 8).to_bytes(4) + kind + body


def add_boxes(path, parents, data):
    """Append to the box at the end of a path such as b"moov trak", in a file whose `moov` is last."""
    whole = bytearray(path.read_bytes())
    at, starts = whole.rindex(b"moov") - 4, []
    for name in parents.split():
        starts.append(at := whole.index(name, at + 4) - 4)
    end = at + int.from_bytes(whole[at : at + 4])
    for start in starts:
        struct.pack_into(">I", whole, start, int.from_bytes(whole[start : start + 4]) + len(data))
    whole[end:end] = data
    path.write_bytes(whole)
    return path


def add_track(path, number, handler, formats, samples, duration=100):
    """A data track in milliseconds. Each sample has the next of `formats`' descriptions, in turn."""
    whole = path.read_bytes()
    at = whole.rindex(b"moov") - 4
    path.write_bytes(whole[:at] + box(b"mdat", *samples) + whole[at:])
    count, length = len(samples), len(samples) * duration
    offsets = [at + 8 + sum(map(len, samples[:index])) for index in range(count)]
    chunks = [number for index in range(count) for number in (index + 1, 1, index % len(formats) + 1)]
    table = box(
        b"stbl",
        box(b"stsd", _numbers(0, len(formats)), *(box(each, _numbers(0, 1)) for each in formats)),
        box(b"stts", _numbers(0, 1, count, duration)),
        box(b"stsc", _numbers(0, count, *chunks)),
        box(b"stsz", _numbers(0, 0, count, *map(len, samples))),
        box(b"stco", _numbers(0, count, *offsets)),
    )
    own_file = box(b"dinf", box(b"dref", _numbers(0, 1), box(b"url ", _numbers(1))))
    media = box(
        b"mdia",
        box(b"mdhd", _numbers(0, 0, 0, 1000, length, 0x55C40000)),
        box(b"hdlr", bytes(8), handler, bytes(12), b"Sensors\0"),
        box(b"minf", box(b"nmhd", bytes(4)), own_file, table),
    )
    header = _numbers(
        3, 0, 0, number, 0, length, 0, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30, 0, 0
    )
    return add_boxes(path, b"moov", box(b"trak", box(b"tkhd", header), media))


def apple_keys(**values):
    """A `meta` box with QuickTime keys, as an iPhone writes it."""
    names = [box(b"mdta", f"com.apple.quicktime.{name}".encode()) for name in values]
    items = [
        box(_numbers(number), box(b"data", _numbers(1, 0), value.encode()))
        for number, value in enumerate(values.values(), 1)
    ]
    handler = box(b"hdlr", bytes(8), b"mdta", bytes(14))
    return box(b"meta", handler, box(b"keys", _numbers(0, len(names)), *names), box(b"ilst", *items))


def gpmf(key, kind, size, data):
    """One item of GoPro's telemetry format, whose rows have `size` bytes."""
    return struct.pack(">4scBH", key, kind, size, len(data) // size) + data + bytes(-len(data) % 4)


def gpmf_stream(*items):
    """A GPMF device with one stream of these items."""
    return gpmf(b"DEVC", b"\0", 1, gpmf(b"STRM", b"\0", 1, b"".join(items)))


def captions(number):
    """The type and payload of an SEI message with a frame's closed captions."""
    return 4, CAPTIONS + bytes([0x41, 0xFF, 0xFC, 0x20 + number, 0x80, 0xFF])


def hdr10_plus(number):
    """The type and payload of an SEI message with a frame's HDR10+ metadata."""
    fields = [(1, 2), (400, 27), (0, 1), *[(1000 + number, 17)] * 4, (0, 4), (0, 10), (0, 3)]
    return 4, _HDR10_PLUS + _bits(fields)


def avchd(number):
    """An AVCHD camcorder's SEI message: a timecode, the date and time, and the maker."""
    frame = int(f"{number}", 16)
    return 5, MDPM + bytes([4, 0x13, frame, 0x31, 0x34, 0x20]) + bytes.fromhex(
        "1800202101 1917173317 e001030000"
    )


def picture_timing(number):
    """A picture timing SEI message for a whole frame, with a full timestamp and no offset."""
    fields = [(0, 4), (1, 1), (0, 8), (1, 1), (0, 2), (number, 8), (30, 6), (20, 6), (10, 5), (0, 24), (1, 1)]
    return 1, _bits(fields)


def dolby_rpu(number):
    """A Dolby Vision NAL unit that no decoder would accept: tests only follow its bytes."""
    return b"\x7c\x01\x19\x08\x09" + b"frame %02d" % number + b"\x80"


def clip_with(path, messages, *, codec="libx264", pixels="yuv420p", rpu=False, tags=None, options=None):
    """A clip with B-frames. `messages` gives the SEI messages of a frame, each a type and a payload."""
    is_hevc = codec == "libx265"
    with av.open(path, "w") as output:
        video = output.add_stream(
            codec, 30, QUICK[codec] | (options or {}), width=160, height=96, pix_fmt=pixels
        )
        for name, value in (tags or {}).items():
            setattr(video.codec_context, name, value)
        frames = [av.VideoFrame.from_ndarray(picture, format="rgb24") for picture in small_pictures()]
        for number, frame in enumerate(frames):
            frame.pts, frame.time_base = number, Fraction(1, 30)
        for packet in (each for frame in (*frames, None) for each in video.encode(frame)):
            units = [each.rstrip(b"\0") for each in bytes(packet).split(b"\0\0\1")[1:]]
            units = [each for each in units if b"x264 - core" not in each]
            units[-1:-1] = [
                (b"\x4e\x01" if is_hevc else b"\6") + _sei(*each) for each in messages(packet.pts)
            ]
            units += [dolby_rpu(packet.pts)] * rpu
            new = av.Packet(b"".join(b"\0\0\0\1" + each for each in units))
            new.stream, new.time_base, new.is_keyframe = video, packet.time_base, packet.is_keyframe
            new.pts, new.dts, new.duration = packet.pts, packet.dts, 1
            output.mux(new)
    return path


def _sei(kind, payload):
    return re.sub(rb"\0\0(?=[\0-\3])", b"\0\0\3", bytes([kind, len(payload)]) + payload + b"\x80")


def _numbers(*values):
    return struct.pack(f">{len(values)}I", *values)


def _bits(fields):
    text = "".join(f"{value:0{width}b}" for value, width in fields)
    return int(text + "0" * (-len(text) % 8), 2).to_bytes(-(-len(text) // 8))
