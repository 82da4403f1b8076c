"""The clip's sound, where there is a device to play it on."""

from typing import Any

import numpy as np

from stabilizer.video.read.audio import RATE, AudioReader

from ..models.session import Session
from ..models.tasks import LatestTaskRunner

CHANNELS, SAMPLE_BYTES = 2, 4  # both channels, as 16 bits each
BUFFER, AHEAD, SLIP = 0.25, 1.0, 0.1  # seconds: in the device, decoded, and behind the picture at most


def open_sink() -> Any:
    """None where there is no device, or none of the libraries that Qt's sound needs."""
    try:
        from PyQt6.QtMultimedia import QAudioFormat, QAudioSink, QMediaDevices
    except ImportError:
        return None
    if (device := QMediaDevices.defaultAudioOutput()).isNull():
        return None
    layout = QAudioFormat()
    layout.setSampleRate(RATE)
    layout.setChannelCount(CHANNELS)
    layout.setSampleFormat(QAudioFormat.SampleFormat.Int16)
    sink = QAudioSink(device, layout)
    sink.setBufferSize(int(BUFFER * RATE) * SAMPLE_BYTES)
    return sink


class Speaker:
    """It follows the playhead at normal speed, and is silent at any other."""

    def __init__(self, session: Session) -> None:
        self._session, self._lane = session, LatestTaskRunner("sound", session.post, session.say)
        self.muted, self._waiting = False, False
        self._sink: Any = None
        self._stream: Any = None
        self._anchor: tuple[float, float] | None = None
        self._ready, self._time = bytearray(), 0.0  # decoded samples, and the time of the first
        self._sound: AudioReader | None = None  # only the lane touches it
        session.on(self.follow, "playhead")

    def follow(self) -> None:
        session, head = self._session, self._session.playhead
        audible = head.speed == 1 and not self.muted and session.facts and session.facts.has_audio
        if (anchor := head.anchor if audible else None) != self._anchor:
            self._stop()
            self._anchor, self._sink = anchor, self._sink or (open_sink() if anchor else None)
            if anchor and self._sink and session.entry:
                self._stream, self._time = self._sink.start(), head.running_time
                self._decode(AudioReader(session.entry.source, CHANNELS, self._time))

    def feed(self) -> None:
        if not self._stream:
            return
        room = self._sink.bytesFree()
        heard = self._time - (self._sink.bufferSize() - room) / SAMPLE_BYTES / RATE
        if (late := self._session.playhead.running_time - heard) > SLIP:
            self._take(round(late * RATE) * SAMPLE_BYTES)
        if samples := self._take(room - room % SAMPLE_BYTES):
            self._stream.write(samples)
        if not self._waiting and len(self._ready) < AHEAD * RATE * SAMPLE_BYTES:
            self._decode()

    def close(self) -> None:
        self._stop()
        self._lane.close(lambda: self._replace(None))

    def _take(self, count: int) -> bytes:
        samples = bytes(self._ready[:count])
        del self._ready[:count]
        self._time += len(samples) / SAMPLE_BYTES / RATE
        return samples

    def _stop(self) -> None:
        self._lane.drop()
        if self._stream:
            self._sink.reset()
            self._sink.stop()
        self._stream, self._ready = None, bytearray()

    def _replace(self, sound: AudioReader | None) -> None:
        if self._sound:
            self._sound.close()
        self._sound = sound

    def _decode(self, new: AudioReader | None = None) -> None:
        def read(_: object) -> bytes:
            if new:
                self._replace(new)
            assert self._sound
            return np.asarray(np.clip(self._sound.read(RATE // 2), -1, 1) * 32767, np.int16).tobytes()

        def keep(samples: bytes) -> None:
            self._waiting = False
            self._ready += samples

        self._waiting = True
        self._lane.submit(read, keep)
