"""Finding and reading a camera, through FFmpeg's capture device for this operating system."""

import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import av
from av.container import InputContainer

from ...core.errors import SourceError

# AVFoundation opens a camera only at exactly one of its own rates, and most lack FFmpeg's default, 29.97.
MAC_RATES = Fraction(30), Fraction(30000, 1001), Fraction(25), Fraction(60)
POLL_SECONDS = 0.002


def open_camera(name: str) -> tuple[InputContainer, Fraction | None]:
    """Open a camera by its number or name. Also returns the frame rate, if one had to be asked for."""
    match sys.platform:
        case "win32":
            return av.open(f"video={_address(name, 'dshow')}", "r", "dshow"), None
        case "darwin":
            return _open_on_mac(_address(name, "avfoundation"))
        case _:
            address = f"/dev/video{name}" if name.isdecimal() else _address(name, "v4l2")
            return av.open(address, "r", "v4l2"), None


def camera_frames(container: InputContainer) -> Iterator[av.VideoFrame]:
    """Decoded frames, waiting for each. AVFoundation does not block: it fails until the next is ready."""
    while True:
        try:
            yield from container.decode(video=0)
            return
        except av.BlockingIOError:
            time.sleep(POLL_SECONDS)


def _address(name: str, device_format: str) -> str:
    """FFmpeg's name for a camera. A name that is not listed, such as a path, is passed on as it is."""
    cameras = [
        each
        for each in av.enumerate_input_devices(device_format)
        # Microphones are listed too, and on macOS screens. V4L2 does not give the kinds.
        if each.media_types != ["audio"] and not each.description.startswith("Capture screen ")
    ]
    if not name.isdecimal():
        return next((each.name for each in cameras if each.description == name), name)
    if int(name) >= len(cameras):
        found = ", ".join(f"{number} ({each.description})" for number, each in enumerate(cameras))
        raise SourceError(f"camera {name}: there is no such camera; this machine has {found or 'none'}")
    return cameras[int(name)].name


def _open_on_mac(address: str) -> tuple[InputContainer, Fraction]:
    """Open a camera at the first of MAC_RATES that it has."""

    def open_at(rate: Fraction) -> tuple[InputContainer, Fraction]:
        return av.open(address, "r", "avfoundation", {"framerate": str(rate)}), rate

    for rate in MAC_RATES[:-1]:
        with suppress(av.FFmpegError):
            return open_at(rate)
    return open_at(MAC_RATES[-1])
