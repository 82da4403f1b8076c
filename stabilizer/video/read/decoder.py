"""Decoding the packets of a file's video track into PyAV frames, past any damage."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any, cast

import av
from av.container import InputContainer

from ..av_frames import COLOUR_TAGS
from ..bitstream.messages import BitstreamMessage
from ..bitstream.reading import MessageReader
from .damage import DamageDetector
from .demuxing import configure_decoder, open_source, readable_packets, video_at
from .discontinuities import DISCONTINUOUS_DEMUXERS, DiscontinuityCorrector, Packet, SyncFrameIndex

MAX_UNDRAINED = 48  # frames; more than a decoder's threads and reordering can hold
_INDEXED_DEMUXERS = ("mov", "matroska", "flv", "avi")
_RESYNCING_DEMUXERS = ("matroska", "flv")  # these skip bad data without an error
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own decoders ignore alpha


class TrackDecoder:
    """The demuxer and the decoder of one video track of an open file. Timestamps are in the track's ticks.

    `share` gets the packets of all streams, and gives back those of the track.
    """

    def __init__(
        self,
        path: Path,
        container: InputContainer,
        stream: av.VideoStream,
        threads: int,
        share: Callable[[Iterator[Packet], DamageDetector], Iterator[Packet]] | None = None,
    ) -> None:
        self._share = share
        self._path = path
        self._container = container
        self._stream = stream
        self._demuxer = container.format.name
        alpha_context = _alpha_context(stream)
        self._has_alpha_layer = alpha_context is not None
        self._context = stream.codec_context if alpha_context is None else alpha_context
        configure_decoder(self._context, threads)
        self._shift = 0  # of the recording that the demuxer is in; see `DiscontinuityCorrector`

    def seek(self, pts: int, index: SyncFrameIndex) -> None:
        """Go to a sync frame at or before a timestamp. Only a transport stream needs the `index`."""
        if self._demuxer == "mpegts":
            _, position, self._shift = index.before(pts) or (0, 0, 0)
            self._container.seek(position, unsupported_byte_offset=True)
        else:
            self._container.seek(pts, stream=self._stream)
        self._context.flush_buffers()

    def sync_frame(self, pts: int) -> av.VideoFrame | None:
        """The sync frame at or before a timestamp of an indexed file, if its packet decodes by itself."""
        with suppress(av.FFmpegError):
            self._container.seek(pts, stream=self._stream)
            self._context.flush_buffers()
            own = self._stream.index
            packets = (each for each in readable_packets(self._container) if each.stream_index == own)
            if (packet := next(packets, None)) and packet.is_keyframe:
                decoded = [*self._context.decode(packet), *self._context.decode(None)]
                # The other field may be in the next packet.
                whole = (each for each in decoded if not (each.is_corrupt or each.interlaced_frame))
                return next(whole, None)
        return None

    def frames(
        self,
        rate: Fraction,
        messages: MessageReader | None,
        on_damage: Callable[[str], None],
        *,
        strict: bool = False,
        seek_target: int | None = None,
        following: Sequence["av.Packet[Any]"] = (),
    ) -> Iterator[av.VideoFrame]:
        """The frames from the current position to the end, with the timestamps that the decoder gives.

        `rate` is the nominal frame rate. With `messages`, each frame carries its own; see `messages_of`.
        Decoding goes on past errors, and `on_damage` is given the warning each time that it may have changed.
        `strict` raises an error that comes before the first frame. After a seek, non-reference frames that
        end before the timestamp `seek_target` are not decoded. The packets `following` come last.
        """
        # An alpha layer lies between the packets, where it would look like a gap.
        checks_gaps = not self._has_alpha_layer and self._demuxer.startswith(_RESYNCING_DEMUXERS)
        damage = DamageDetector(self._container, self._stream, float(1 / rate), checks_gaps=checks_gaps)
        sent = received = None  # the latest timestamps that went into the decoder and came out
        packets = (self._share or self._own_packets)(self._packets(damage), damage)
        for packet in chain(packets, following, [None]):  # None drains the decoder
            pts = packet.pts if packet and not packet.is_discard else None
            sent = _latest(sent, pts)
            # Only a frame that is known to end in time is skipped, as a long one may still be showing.
            skippable = seek_target is not None and pts is not None and pts < (sent or 0) < seek_target
            self._context.skip_frame = "NONREF" if skippable else "DEFAULT"
            if packet and messages:
                messages.add_packet(packet)
            try:
                decoded = self._context.decode(packet)
            except av.FFmpegError:
                if strict:
                    raise
                damage.note_fault()
                decoded = []
            if packet is None and not self._has_alpha_layer and sent is not None:
                decoded += self._undrained(_latest(received, *(each.pts for each in decoded)), sent, damage)
            for av_frame in decoded:
                av_frame.opaque = (messages and messages.take(av_frame)) or None
                if seek_target is not None and received is None:
                    damage.clear_faults()  # landing between sync frames is no fault of the file
                elif av_frame.is_corrupt:
                    damage.note_fault()
                strict = False
                received = _latest(received, av_frame.pts)
                if warning := damage.warning(at_end=False):
                    on_damage(warning)
                yield av_frame
        if warning := damage.warning(at_end=True):
            on_damage(warning)

    def _packets(self, damage: DamageDetector) -> Iterator["av.Packet[Any]"]:
        """The packets of all streams, which are shown to `damage`."""
        packets = readable_packets(self._container, damage.note_fault)
        if self._demuxer in DISCONTINUOUS_DEMUXERS:
            packets = DiscontinuityCorrector(self._stream, self._shift).corrected(packets)
        for packet in packets:
            damage.add_packet(packet)
            yield packet

    def _own_packets(self, packets: Iterator[Packet], _: DamageDetector) -> Iterator[Packet]:
        return (each for each in packets if each.stream_index == self._stream.index)

    def _undrained(self, received: int | None, sent: int, damage: DamageDetector) -> list[av.VideoFrame]:
        """The frames after `received` that never came out, decoded again on one thread.

        An error that PyAV hides can stop a threaded decoder from draining.
        """
        found: list[av.VideoFrame] = []
        if (received is not None and received >= sent) or not self._demuxer.startswith(_INDEXED_DEMUXERS):
            return found
        with open_source(self._path) as container, suppress(av.FFmpegError, LookupError):
            stream = video_at(container, self._path, self._stream.index)
            configure_decoder(stream.codec_context, threads=1)
            if received is not None:
                container.seek(received, stream=stream)
            for packet in container.demux(stream):
                try:
                    decoded = stream.decode(packet)
                except av.FFmpegError:
                    damage.note_fault()
                    continue
                found += [each for each in decoded if _latest(received, each.pts) != received]
                if len(found) > MAX_UNDRAINED:
                    break
        return found


def messages_of(av_frame: av.VideoFrame) -> tuple[BitstreamMessage, ...]:
    """The bitstream messages that `TrackDecoder.frames` has attached to a frame."""
    return cast(tuple[BitstreamMessage, ...], av_frame.opaque or ())


def _alpha_context(stream: av.VideoStream) -> av.VideoCodecContext | None:
    """A decoder that reads the alpha layer of a VP8 or VP9 track, or None if the track has none."""
    default = stream.codec_context
    tags = {name.lower(): value for name, value in stream.metadata.items()}
    if default.name not in _ALPHA_DECODERS or tags.get("alpha_mode") != "1":
        return None
    context = av.CodecContext.create(_ALPHA_DECODERS[default.name], "r")
    assert isinstance(context, av.VideoCodecContext)
    for tag in COLOUR_TAGS:
        setattr(context, tag, getattr(default, tag))
    return context


def _latest(*timestamps: int | None) -> int | None:
    return max((each for each in timestamps if each is not None), default=None)
