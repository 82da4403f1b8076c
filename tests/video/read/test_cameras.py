"""What each system's capture device is asked for. A model of FFmpeg's devices stands in for the cameras."""

import errno
import io
from contextlib import ExitStack
from fractions import Fraction
from types import SimpleNamespace

import av
import pytest

from stabilizer import SourceError
from stabilizer.video.live_io import open_live_source
from stabilizer.video.read import cameras

Y4M = b"YUV4MPEG2 W16 H16 F1000000:1 Ip C420\n" + b"".join(b"FRAME\n" + bytes([n]) * 384 for n in range(3))
DEVICES = {
    "v4l2": [("/dev/video2", "USB: Cam", [])],
    "dshow": [
        ("@device_cm_mic", "Microphone", ["audio"]),
        ("@device_pnp_one", "Webcam", ["video"]),
        ("@device_pnp_two", "Card: HDMI", ["audio", "video"]),
    ],
    "avfoundation": [
        ("0", "FaceTime HD Camera", ["video"]),
        ("1", "4K Cam", ["video"]),
        ("2", "Capture screen 0", ["video"]),
        ("0", "Microphone", ["audio"]),
    ],
}


class NonBlockingContainer(ExitStack):
    """A container that has no frame yet at every other read, as AVFoundation's."""

    def __init__(self, container):
        super().__init__()
        self.streams, self.frames = self.enter_context(container).streams, list(container.decode())

    def decode(self, video):
        if self.frames:
            yield self.frames.pop(0)
            raise av.BlockingIOError(errno.EAGAIN, "Resource temporarily unavailable")


@pytest.fixture
def system(monkeypatch):
    """Pretends to be a system whose cameras have one rate. Returns the list of what gets opened."""
    opened, real_open = [], av.open

    def pretend(platform, rate=30):
        def open_device(address, mode, format, options=None):
            if format not in DEVICES:
                return real_open(address, mode, format)
            if format == "avfoundation" and Fraction((options or {}).get("framerate", "30000/1001")) != rate:
                raise av.error.OSError(errno.EIO, "Input/output error")
            opened.append((format, address))
            return NonBlockingContainer(real_open(io.BytesIO(Y4M)))

        def listed(format):
            return [av.DeviceInfo(name, label, False, kinds) for name, label, kinds in DEVICES[format]]

        monkeypatch.setattr(cameras, "sys", SimpleNamespace(platform=platform))
        monkeypatch.setattr(av, "open", open_device)
        monkeypatch.setattr(av, "enumerate_input_devices", listed)
        return opened

    return pretend


@pytest.mark.parametrize(
    ("platform", "name", "wanted"),
    [
        ("linux", "0", ("v4l2", "/dev/video0")),
        ("linux", "USB: Cam", ("v4l2", "/dev/video2")),
        ("linux", "/dev/v4l/by-id/cam", ("v4l2", "/dev/v4l/by-id/cam")),
        ("win32", "0", ("dshow", "video=@device_pnp_one")),
        ("win32", "1", ("dshow", "video=@device_pnp_two")),
        ("win32", "Card: HDMI", ("dshow", "video=@device_pnp_two")),  # a colon would end the name
        ("darwin", "0", ("avfoundation", "0")),
        ("darwin", "4K Cam", ("avfoundation", "1")),  # it would be read as number 4
    ],
)
def test_a_camera_is_found_by_number_or_name_and_every_frame_comes(platform, name, wanted, system):
    opened = system(platform)
    with open_live_source(name, camera=True) as feed:
        assert [frame.to_ndarray()[0, 0] for frame in feed.frames] == [0, 1, 2]
    assert opened == [wanted]


@pytest.mark.parametrize("rate", [30, Fraction(30000, 1001), 25, 60])
def test_a_mac_camera_runs_at_a_rate_that_it_has(rate, system):
    system("darwin", rate)
    with open_live_source("0", camera=True) as feed:
        assert feed.rate == rate


@pytest.mark.parametrize(
    ("platform", "message"),
    [
        ("win32", "this machine has 0 (Webcam), 1 (Card: HDMI)"),
        ("darwin", "this machine has 0 (FaceTime HD Camera), 1 (4K Cam)"),  # and number 2 is its screen
    ],
)
def test_a_number_too_high_lists_the_cameras(platform, message, system):
    opened = system(platform)
    with pytest.raises(SourceError) as caught, open_live_source("2", camera=True):
        pass
    assert (str(caught.value), opened) == (f"camera 2: there is no such camera; {message}", [])
