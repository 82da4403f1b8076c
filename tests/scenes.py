"""The footage that breaks stabilizers, filmed with a known camera. Each function gives RGB pictures."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from stabilizer.clips.generate import SyntheticShot, photograph

SHOT = SyntheticShot(frames=72, shake=1.5, rumble=2.2)  # its jitter is about 4.5
TRIPOD = replace(SHOT, shake=0, rumble=0)


@cache
def plain(shot=SHOT):
    return tuple(shot.pictures())


def paste(picture, sprite, x, y):
    """Lay an RGBA sprite on a picture, between pixels."""
    moved = cv2.warpAffine(sprite, np.array([[1.0, 0, x], [0, 1, y]]), picture.shape[1::-1])
    alpha = moved[..., 3:] / np.float32(255)
    return np.uint8(picture * (1 - alpha) + moved[..., :3] + 0.5)


def cutout(width, height):
    rock = cv2.resize(photograph()[250:650, 800:1300][::-1], (width, height), interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(cv2.convertScaleAbs(rock, alpha=1.6, beta=-40), cv2.COLOR_RGB2RGBA)


def subject(width=340, height=272, speed=1.0, sky=0):
    """It fills 40% of the frame, sways and nods. `sky` rows at the top of the background are blank."""
    sprite, poses = cutout(width, height), SHOT.poses()
    for index, picture in enumerate(plain()):
        seen = np.linalg.solve(poses[index], poses[0] @ [320, 180, 1])  # the camera shakes it too
        x = seen[0] - width / 2 + speed * 45 * np.sin(index / 9)
        y = seen[1] - height / 2 + 20 + speed * (12 * np.sin(index / 5) + 2 * np.sin(index * 1.1))
        picture = picture.copy()
        picture[: max(round(sky + seen[1] - 180), 0) * bool(sky)] = 190
        yield paste(picture, sprite, x, y)


def traffic():
    """Cars cross a still shot, above a river."""
    car, water = cutout(110, 60), cutout(1100, 110)
    for index, picture in enumerate(plain(TRIPOD)):
        picture = paste(picture, water, -2.5 * index - 2 * np.sin(index), 250 + np.sin(index * 0.7))
        for lane, speed in enumerate((9.3, -6.1, 4.4)):
            picture = paste(picture, car, (200 * lane + speed * index) % 750 - 110, 20 + 75 * lane)
        yield picture


def flashes():
    for index, picture in enumerate(plain()):
        gain = 2.2 if index % 9 == 4 else 0.45 if index > 40 else 1.0
        yield cv2.convertScaleAbs(picture, alpha=gain)


def dim(level=0, gain=0.09):
    random = np.random.default_rng(0)
    for picture in plain():
        yield np.uint8(np.clip(level + gain * picture + random.normal(0.5, 0.6, (360, 640, 1)), 0, 255))


def captioned(pictures):
    for picture in pictures:
        picture = picture.copy()
        lines = ("CHANNEL 9", (470, 40)), ("The path climbs to the refuge and then", (15, 300))
        for text, place in (*lines, ("crosses the scree below the north face", (15, 340))):
            for colour, thickness in ((0, 7), (255, 2)):
                cv2.putText(picture, text, place, cv2.FONT_HERSHEY_SIMPLEX, 0.95, (colour,) * 3, thickness)
        yield picture


def barred(rows=44, columns=0):
    for picture in plain():
        framed = np.zeros_like(picture)
        inside = np.s_[rows : 360 - rows, columns : 640 - columns]
        framed[inside] = picture[inside]
        yield framed


def cut():
    """A slight tremor on a pan to the right, then another place, shaken hard, on a pan to the left."""
    first = replace(SHOT, frames=36, shake=0.3, rumble=0.7, pan=2)
    second = replace(SHOT, frames=36, seed=1, pan=-2, view=0.4)
    return [*plain(first), *(picture[::-1] for picture in plain(second))]


def covered():
    random = np.random.default_rng(0)
    for index, picture in enumerate(plain()):
        yield np.uint8(random.normal(12, 1.5, picture.shape)) if 28 <= index < 43 else picture


def defocused():
    for index, picture in enumerate(plain()):
        blur = 40 * np.exp(-(((index - 35) / 7) ** 2))
        yield cv2.GaussianBlur(picture, (0, 0), blur) if blur > 0.3 else picture


def repeated():
    """24 pictures a second in 30 frames."""
    return [plain()[index * 4 // 5] for index in range(SHOT.frames)]


def whip(frame):
    return 500 * (1 / (1 + np.exp(-(frame - 75) / 2.5)) - 0.5), 0, 0, 0


def fast_roll(frame):
    return 0, 0, 0.8 / (1 + np.exp(-(frame - 75) / 2.5)), 0


WHIP = replace(SHOT, frames=150, shake=0.5, rumble=1, view=0.4, aim=whip)
ROLL = replace(WHIP, aim=fast_roll)
PAN = replace(SHOT, pan=3)
ZOOM = replace(SHOT, aim=lambda frame: (0, 0, 0, -0.006 * frame))
WIDE = replace(SHOT, field_of_view=100, shake=1.2, rumble=1.9)
JELLO = replace(SHOT, readout=0.025)
