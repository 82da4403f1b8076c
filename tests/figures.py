"""Shots of a figure that moves through a shaking scene, with its true place in each picture."""

from typing import NamedTuple

import cv2
import numpy as np

from tests import scenes

SIZE = 70, 90
MIDDLE = 320 + 180j  # the origin of units, from the picture's corner


class Staged(NamedTuple):
    pictures: list
    centres: np.ndarray  # complex, from the picture's corner

    def region(self, index=0, scale=1.0):
        size = np.multiply(SIZE, scale) / [640, 360]
        centre = np.array([self.centres[index].real / 640, self.centres[index].imag / 360])
        return tuple(np.round([*(centre - size / 2), *size], 5).tolist())

    def mark(self, index, until=""):
        return f"{','.join(map(str, self.region(index)))}@{index / 30:.4f}{until and f'-{until / 30:.4f}'}"


def walk(count, speed=4.0, start=150):
    frames = np.arange(count)
    return start + speed * frames + 3 * np.sin(1.3 * frames) + 1j * (190 + 20 * np.sin(frames / 7))


def staged(centres, poses=1, shot=scenes.SHOT, pillar=None, plain=False):
    """`poses` are complex: scale and roll. A `pillar` is the columns that hide the figure."""
    sprite = scenes.cutout(*SIZE)
    sprite[..., :3] = (200, 40, 60) if plain else sprite[..., :3] * [1, 0.6, 0.7]
    sprite *= cv2.ellipse(np.zeros(SIZE[::-1], np.uint8), ((35, 45), (68, 88), 0), 1, -1)[..., None]
    pictures, poses = [], np.broadcast_to(poses, len(centres))
    for scene, centre, pose in zip(scenes.plain(shot), centres, poses + 0j, strict=False):
        corner = centre - (0.5 + 0.5j) - pose * complex(SIZE[0] - 1, SIZE[1] - 1) / 2
        matrix = np.array([[pose.real, -pose.imag, corner.real], [pose.imag, pose.real, corner.imag]])
        picture = scenes.paste(scene, cv2.warpAffine(sprite, matrix, (640, 360)), 0, 0)
        if pillar:
            picture[:, pillar] = scene[::-1, pillar]
        pictures.append(picture)
    return Staged(pictures, centres)
