"""Films a photograph with a shaky camera whose motion is known exactly.

    python -m stabilizer.clips.generate OUT.mp4

writes the sample clip. The tests use the same camera.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

Array = NDArray[Any]

PHOTOGRAPH = Path(__file__).with_name("mountain_path.jpg")
CREDIT = "Made from a photograph by Aitzol Berasategi, CC BY 4.0"
SPARE = 50  # frames of shake made beyond each end


@cache
def photograph() -> Array:
    return np.asarray(cv2.imdecode(np.fromfile(PHOTOGRAPH, np.uint8), cv2.IMREAD_COLOR))[..., ::-1].copy()


@dataclass(frozen=True)
class SyntheticShot:
    """Lengths are in pixels of a picture 640 wide, so a shot is the same at every size."""

    frames: int = 60
    size: tuple[int, int] = (640, 360)
    rate: int = 30
    shake: float = 4.0  # RMS of the shift; roll and zoom shake in proportion
    pan: float = 0.0  # per frame
    seed: int = 0
    rumble: float = 0.0  # RMS of more shake, of the quickest kind
    # Where the camera is meant to point at these frames: x, y, roll, and the log of the view's width.
    aim: Callable[[Array], tuple[Any, Any, Any, Any]] = lambda frame: (0, 0, 0, 0)
    view: float = 0.65  # the share of the photograph in view; the rest is room to move in
    readout: float = 0.0  # seconds that a rolling shutter takes from the top row to the bottom
    field_of_view: float = 0.0  # degrees across; at 0, turning the camera only shifts the picture

    def poses(self, frames: Array | None = None) -> Array:
        """For each frame, whole or not, the 3x3 matrix from its pixels to the photograph's."""
        frames = np.arange(self.frames) if frames is None else frames
        random = np.random.RandomState(self.seed)
        tremor, sway, rumble = (self._noise(random, seconds) for seconds in (0.03, 0.15, 0.02))
        shake = (self.shake * (0.6 * tremor + 0.8 * sway) + self.rumble * rumble) * [1, 1, 0.0015, 0.0002]
        shaken = CubicSpline(np.arange(-SPARE, self.frames + SPARE), shake)(frames).T
        x, y, roll, zoom = (part + meant for part, meant in zip(shaken, self.aim(frames), strict=True))
        x = x + self.pan * (frames - self.frames / 2)

        a, zero = np.exp(zoom + 1j * roll), 0 * x
        spin = _matrices([[a.real, -a.imag, zero], [a.imag, a.real, zero], [zero, zero, zero + 1]])
        turn = _matrices([[zero + 1, zero, x], [zero, zero + 1, y], [zero, zero, zero + 1]])
        if self.field_of_view:
            focal = 320 / np.tan(np.radians(self.field_of_view) / 2)
            lens = np.diag([focal, focal, 1])
            rotation = Rotation.from_rotvec(np.stack([-y, x, zero], 1) / focal).as_matrix()
            turn = lens @ rotation @ np.linalg.inv(lens)
        height, width = photograph().shape[:2]
        seen = self.view * min(width, height * self.size[0] / self.size[1])
        centred = np.linalg.inv(_placing(self.size[0] / 640, *self.size))
        poses: Array = _placing(seen / 640, width, height) @ turn @ spin @ centred
        return poses

    def steps(self) -> Array:
        """For each frame but the last, the 3x3 matrix that takes a point of the scene to the next frame."""
        poses = self.poses()
        steps: Array = np.linalg.inv(poses[1:]) @ poses[:-1]
        return steps

    def pictures(self, frames: Iterable[float] | None = None) -> Iterator[Array]:
        """The frames, in 8-bit RGB."""
        # Small frames are sampled finely and then averaged, as a sensor does.
        fine = -(-1280 // self.size[0])
        x, y = ((np.arange(fine * side, dtype=np.float32) + 0.5) / fine - 0.5 for side in self.size)
        delays = self.readout * self.rate * ((y + 0.5) / self.size[1] - 0.5)
        for frame in range(self.frames) if frames is None else frames:
            rows = self.poses(frame + delays if self.readout else np.array([frame])).astype(np.float32)
            u, v, w = (
                each[:, :1] * x + (each[:, 1] * y + each[:, 2])[:, None] for each in rows.swapaxes(0, 1)
            )
            picture = cv2.remap(photograph(), u / w, v / w, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
            yield cv2.resize(picture, self.size, interpolation=cv2.INTER_AREA)

    def _noise(self, random: np.random.RandomState, seconds: float) -> Array:
        sigma = seconds * self.rate
        smooth: Array = gaussian_filter1d(random.normal(size=(self.frames + 2 * SPARE, 4)), sigma, axis=0)
        return smooth * float(np.sqrt(2 * np.sqrt(np.pi) * sigma))


def _matrices(entries: list[list[Array]]) -> Array:
    return np.moveaxis(np.array(entries), -1, 0)


def _placing(scale: float, width: int, height: int) -> Array:
    """From centred coordinates to the pixels of a picture."""
    return np.array([[scale, 0, (width - 1) / 2], [0, scale, (height - 1) / 2], [0, 0, 1]])


def write_clip(
    path: Path, pictures: Iterable[Array], rate: int = 30, crf: int = 6, preset: str = "veryfast"
) -> Path:
    """Write RGB pictures as BT.709 H.264.

    The quality is high by default, because a coarse encode rounds the picture's motion to quarter pixels.
    """
    with av.open(f"file:{path}", "w") as output:
        output.metadata["comment"] = CREDIT
        stream = output.add_stream("libx264", rate, {"crf": str(crf), "preset": preset})
        context = stream.codec_context
        context.colorspace = context.color_primaries = context.color_trc = context.color_range = 1
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
            frame = frame.reformat(format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG")
            frame.pts, frame.time_base = index, Fraction(1, rate)
            if index == 0:
                context.width, context.height = frame.width, frame.height
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return path


SAMPLE = SyntheticShot(frames=150, shake=5.0, pan=0.8)

if __name__ == "__main__":
    write_clip(Path(sys.argv[1]), SAMPLE.pictures(), SAMPLE.rate, crf=20, preset="veryslow")
