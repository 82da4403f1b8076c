"""Playing the clip's audio, where there is a device to play it on."""

from typing import Any

from stabilizer.preview import PlaybackAudio

from ..models.session import Session
from ..models.tasks import LatestTaskRunner

SINK_BUFFER = 0.25  # seconds that the device holds
DECODE_BLOCK = 0.5  # seconds
DECODE_AHEAD = 1.0  # seconds
MAX_LAG = 0.1  # seconds behind the video, beyond which audio is skipped


def open_sink() -> Any:
    """A QAudioSink on the default device. None if there is no device, or Qt Multimedia cannot be loaded."""
    try:
        from PyQt6.QtMultimedia import QAudioFormat, QAudioSink, QMediaDevices
    except ImportError:
        return None
    device = QMediaDevices.defaultAudioOutput()
    if device.isNull():
        return None
    audio_format = QAudioFormat()
    audio_format.setSampleRate(PlaybackAudio.FREQUENCY)
    audio_format.setChannelCount(PlaybackAudio.CHANNELS)
    audio_format.setSampleFormat(QAudioFormat.SampleFormat.Int16)
    sink = QAudioSink(device, audio_format)
    sink.setBufferSize(_to_bytes(SINK_BUFFER))
    return sink


class AudioPlayer:
    """Plays the current clip's audio in step with the playhead. It is silent at any but normal speed."""

    def __init__(self, session: Session) -> None:
        self._preview = session.preview
        self._playhead = session.playhead
        self._runner = LatestTaskRunner("audio", session.post, session.notices.show_error)
        self._muted = False
        self._anchor: tuple[float, float] | None = None  # the playhead's, as of the last start
        self._sink: Any = None
        self._stream: Any = None  # the sink's input, while it plays
        self._audio: PlaybackAudio | None = None  # only the runner's thread touches it
        self._decoding = False
        self._decoded = bytearray()  # not yet given to the sink
        self._decoded_time = 0.0  # of its first sample
        session.events.subscribe(self._follow_playhead, "playhead")

    def set_muted(self, muted: bool) -> None:
        self._muted = muted
        self._follow_playhead()

    def feed(self) -> None:
        """Fill the sink, and decode more if little is left. Call it often during playback."""
        if not self._stream:
            return
        free = self._sink.bytesFree()
        audible_time = self._decoded_time - _to_seconds(self._sink.bufferSize() - free)
        lag = self._playhead.running_time - audible_time
        if lag > MAX_LAG:
            self._take(_to_bytes(lag))
        if samples := self._take(free - free % PlaybackAudio.BYTES_PER_SAMPLE):
            self._stream.write(samples)
        if not self._decoding and len(self._decoded) < _to_bytes(DECODE_AHEAD):
            self._decode()

    def close(self) -> None:
        self._stop()
        self._runner.close(lambda: self._replace_audio(None))

    def _follow_playhead(self) -> None:
        """Start again after a seek, and stop when there is nothing to hear."""
        clip, summary = self._preview.clip, self._preview.clip_summary
        audible = (
            self._playhead.speed == self._playhead.rate == 1
            and not self._muted
            and summary
            and summary.has_audio
        )
        anchor = self._playhead.anchor if audible else None
        if anchor == self._anchor:
            return
        self._stop()
        self._anchor = anchor
        if anchor and not self._sink:
            self._sink = open_sink()
        if anchor and self._sink and clip:
            self._stream = self._sink.start()
            self._decoded_time = self._playhead.running_time
            self._decode(PlaybackAudio(clip.recording, self._decoded_time))

    def _stop(self) -> None:
        self._runner.cancel()
        if self._stream:
            self._sink.reset()
            self._sink.stop()
        self._stream = None
        self._decoded.clear()

    def _take(self, byte_count: int) -> bytes:
        """Remove and return the first of the decoded samples."""
        samples = bytes(self._decoded[:byte_count])
        del self._decoded[:byte_count]
        self._decoded_time += _to_seconds(len(samples))
        return samples

    def _decode(self, new_audio: PlaybackAudio | None = None) -> None:
        """Decode a block in the background, from `new_audio` or else from where the last one ended."""

        def read(_: object) -> bytes:
            if new_audio:
                self._replace_audio(new_audio)
            assert self._audio
            return self._audio.read(DECODE_BLOCK)

        self._decoding = True
        self._runner.submit(read, self._on_decoded)

    def _on_decoded(self, samples: bytes) -> None:
        self._decoding = False
        self._decoded += samples

    def _replace_audio(self, audio: PlaybackAudio | None) -> None:
        if self._audio:
            self._audio.close()
        self._audio = audio


def _to_bytes(seconds: float) -> int:
    return round(seconds * PlaybackAudio.FREQUENCY) * PlaybackAudio.BYTES_PER_SAMPLE


def _to_seconds(byte_count: int) -> float:
    return byte_count / PlaybackAudio.BYTES_PER_SAMPLE / PlaybackAudio.FREQUENCY
