"""Runs generated pictures through the whole product, and judges the pixels that come out."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

import stabilizer
from benchmarks import referee
from stabilizer.core.geometry import as_complex
from tests.media import colours, make_clip

CENTRE = 319.5 + 179.5j


def greys(pictures):
    return np.array([cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in pictures])


@dataclass
class Result:
    source: object
    plan: stabilizer.Plan

    @cached_property
    def report(self):
        return stabilizer.render(self.source, self.plan, overwrite=True)

    @cached_property
    def before(self):
        return colours(self.source)

    @cached_property
    def after(self):
        return colours(self.report.output)

    def jitter(self, pictures=np.s_[:], part=np.s_[:, :]):
        return referee.steadiness(greys(each[part] for each in self.after[pictures]), 30)[0]

    def framing(self):
        """`kept`, `outside` and `bend`, on a sample of the frames."""
        kept, outside, _, bend, _ = referee.framing(greys(self.before[::6]), greys(self.after[::6]))
        return kept, outside, bend

    def sources(self, x=0.5, y=0.5):
        """For each picture, the source pixel that this place of the output shows."""
        places = []
        for mesh in map(self.plan.mesh, range(len(self.plan))):
            rows, columns = mesh.shape[:2]
            row = [np.interp(y, np.linspace(0, 1, rows), column) for column in as_complex(mesh).T]
            place = np.interp(x, np.linspace(0, 1, columns), row)
            places.append(640 * place.real - 0.5 + 1j * (360 * place.imag - 0.5))
        return np.array(places)

    def gaze(self, shot, x=0.5, y=0.5, frames=None):
        """Where in the scene that place looks, by the true camera, in pixels of the source."""
        places, poses = self.sources(x, y), shot.poses(frames)
        u, v, w = np.einsum("nij,jn->in", poses, [places.real, places.imag, np.ones(len(places))])
        return (u + 1j * v) / w / np.sqrt(np.linalg.det(poses[0, :2, :2]))

    def with_settings(self, **settings):
        return Result(self.source, stabilizer.plan(self.plan.motion, _settings(settings)))


def steadied(folder, pictures, clip=None, **settings):
    source, chosen = make_clip(folder / "in.mp4", pictures, **clip or {}), _settings(settings)
    return Result(source, stabilizer.plan(stabilizer.analyze(source, chosen), chosen))


def _settings(changes):
    return stabilizer.Settings(**{"crf": 10, "preset": "ultrafast"} | changes)


def jolts(path):
    """The size of a path's acceleration at each picture."""
    return np.abs(np.diff(path, 2))
