"""A generator of test footage: a photograph filmed by a shaky camera whose motion is known exactly.

    python -m stabilizer.clips.generate OUT.mp4

writes the sample clip. The tests use the same camera.
"""

import math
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
MARGIN_FRAMES = 50  # of shake, made beyond each end of a shot
REFERENCE_WIDTH = 640  # lengths are in pixels of a frame this wide


@cache
def photograph() -> Array:
    """The scene that is filmed, as 8-bit RGB of shape (height, width, 3)."""
    return np.asarray(cv2.imdecode(np.fromfile(PHOTOGRAPH, np.uint8), cv2.IMREAD_COLOR))[..., ::-1].copy()


@dataclass(frozen=True)
class SyntheticShot:
    """A shot of the photograph through a virtual camera, with its frames and its true motion.

    Lengths are in pixels of a frame 640 wide, so a shot is the same at every size.
    """

    frames: int = 60
    size: tuple[int, int] = (640, 360)  # width and height
    rate: int = 30  # frames a second
    shake: float = 4.0  # RMS of the shift; roll and zoom shake in proportion
    pan: float = 0.0  # per frame
    seed: int = 0
    rumble: float = 0.0  # RMS of added high-frequency shake
    # Where the camera is meant to point at these frames: x, y, roll, and the log of the view's width.
    aim: Callable[[Array], tuple[Any, Any, Any, Any]] = lambda frame: (0, 0, 0, 0)
    view: float = 0.65  # the share of the photograph in view; the rest is room to move in
    readout: float = 0.0  # seconds that a rolling shutter takes from the top row to the bottom
    field_of_view: float = 0.0  # degrees across; at 0, turning the camera only shifts the image

    def poses(self, frames: Array | None = None) -> Array:
        """The homographies (n, 3, 3) from frames' pixels to the photograph's. Indices may be fractional."""
        frames = np.arange(self.frames) if frames is None else frames
        x, y, roll, log_zoom = self._camera_path(frames)
        zeros = np.zeros_like(x)
        ones = np.ones_like(x)
        z = np.exp(log_zoom + 1j * roll)
        roll_and_zoom = _stack_matrices(
            [[z.real, -z.imag, zeros], [z.imag, z.real, zeros], [zeros, zeros, ones]]
        )
        if self.field_of_view:
            focal = REFERENCE_WIDTH / 2 / np.tan(np.radians(self.field_of_view) / 2)
            intrinsics = np.diag([focal, focal, 1])
            rotation = Rotation.from_rotvec(np.stack([-y, x, zeros], 1) / focal).as_matrix()
            pan_and_tilt = intrinsics @ rotation @ np.linalg.inv(intrinsics)
        else:
            pan_and_tilt = _stack_matrices([[ones, zeros, x], [zeros, ones, y], [zeros, zeros, ones]])

        height, width = photograph().shape[:2]
        visible_width = self.view * min(width, height * self.size[0] / self.size[1])
        from_frame = np.linalg.inv(_centred_to_pixels(self.size[0] / REFERENCE_WIDTH, *self.size))
        to_photograph = _centred_to_pixels(visible_width / REFERENCE_WIDTH, width, height)
        poses: Array = to_photograph @ pan_and_tilt @ roll_and_zoom @ from_frame
        return poses

    def steps(self) -> Array:
        """The homographies (frames - 1, 3, 3) that take a point of the scene from each frame to the next."""
        poses = self.poses()
        steps: Array = np.linalg.inv(poses[1:]) @ poses[:-1]
        return steps

    def pictures(self, frames: Iterable[float] | None = None) -> Iterator[Array]:
        """Yield the frames at these indices, or else all, as 8-bit RGB of shape (height, width, 3)."""
        # Small frames are supersampled and then averaged, as a sensor does.
        factor = math.ceil(1280 / self.size[0])
        x, y = ((np.arange(factor * side, dtype=np.float32) + 0.5) / factor - 0.5 for side in self.size)
        row_delays = self.readout * self.rate * ((y + 0.5) / self.size[1] - 0.5)  # in frames
        for frame in range(self.frames) if frames is None else frames:
            # A pose for each row under a rolling shutter, and otherwise one for all.
            poses = self.poses(frame + row_delays if self.readout else np.array([frame])).astype(np.float32)
            u, v, w = (row[:, :1] * x + (row[:, 1] * y + row[:, 2])[:, None] for row in poses.swapaxes(0, 1))
            image = cv2.remap(photograph(), u / w, v / w, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
            yield cv2.resize(image, self.size, interpolation=cv2.INTER_AREA)

    def _camera_path(self, frames: Array) -> tuple[Array, Array, Array, Array]:
        """The aim with the shake added: x, y, roll in radians and the log of the zoom, each of shape (n,)."""
        random = np.random.RandomState(self.seed)
        tremor, sway, rumble = (self._smooth_noise(random, seconds) for seconds in (0.03, 0.15, 0.02))
        samples = (self.shake * (0.6 * tremor + 0.8 * sway) + self.rumble * rumble) * [1, 1, 0.0015, 0.0002]
        shake = CubicSpline(np.arange(-MARGIN_FRAMES, self.frames + MARGIN_FRAMES), samples)(frames).T
        x, y, roll, log_zoom = (offset + aim for offset, aim in zip(shake, self.aim(frames), strict=True))
        return x + self.pan * (frames - self.frames / 2), y, roll, log_zoom

    def _smooth_noise(self, random: np.random.RandomState, seconds: float) -> Array:
        """Gaussian noise (frames with their margins, 4), low-passed over `seconds`, with an RMS of 1."""
        sigma = seconds * self.rate
        smooth: Array = gaussian_filter1d(
            random.normal(size=(self.frames + 2 * MARGIN_FRAMES, 4)), sigma, axis=0
        )
        return smooth * float(np.sqrt(2 * np.sqrt(np.pi) * sigma))


def _stack_matrices(entries: list[list[Array]]) -> Array:
    """Matrices (n, 3, 3) from their nine entries, each of shape (n,)."""
    return np.moveaxis(np.array(entries), -1, 0)


def _centred_to_pixels(scale: float, width: int, height: int) -> Array:
    """The 3x3 matrix from coordinates about an image's centre to its pixels, of which a unit is `scale`."""
    return np.array([[scale, 0, (width - 1) / 2], [0, scale, (height - 1) / 2], [0, 0, 1]])


def write_clip(
    path: Path, pictures: Iterable[Array], rate: int = 30, crf: int = 6, preset: str = "veryfast"
) -> Path:
    """Write RGB frames as BT.709 H.264.

    The quality is high by default, because a coarse encode rounds the motion to quarter pixels.
    """
    with av.open(f"file:{path}", "w") as output:
        output.metadata["comment"] = CREDIT
        stream = output.add_stream("libx264", rate, {"crf": str(crf), "preset": preset})
        context = stream.codec_context
        # 1 is FFmpeg's number for BT.709, and for limited range.
        context.colorspace = context.color_primaries = context.color_trc = context.color_range = 1
        for index, rgb in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), format="rgb24")
            frame = frame.reformat(format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG")
            frame.pts = index
            frame.time_base = Fraction(1, rate)
            if index == 0:
                context.width, context.height = frame.width, frame.height
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return path


SAMPLE = SyntheticShot(frames=150, shake=5.0, pan=0.8)

if __name__ == "__main__":
    write_clip(Path(sys.argv[1]), SAMPLE.pictures(), SAMPLE.rate, crf=20, preset="veryslow")
