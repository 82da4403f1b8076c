"""Changes to a rig's tracks and to its log."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from stabilizer.api.motion import motion_data
from stabilizer.motion.tracks import Tracks
from stabilizer.telemetry.data import Samples, Telemetry
from tests.rig import Rig

OFFSET = 1.7  # of a rig's log


@dataclass(frozen=True)
class Filtered(Rig):
    """A rig whose turning is averaged over an exposure, and has its own gain about each axis."""

    exposure: float = 0
    gains: tuple = (1, 1, 1)

    def orientation(self, times):
        delays = self.exposure * np.arange(-4, 5) / 9 if self.exposure else [0]
        turns = [Rig.orientation(self, times + delay).as_rotvec() for delay in delays]
        return Rotation.from_rotvec(np.mean(turns, 0) * self.gains)


@cache
def tracked(rig, change=lambda rig, tracks: tracks):
    return motion_data(rig.motion(change(rig, rig.tracks(count=250))))


def with_rates(telemetry, change):
    """The log with the rates that `change(rates, the clip's times)` gives."""
    times, rates = telemetry.rates
    return replace(telemetry, rates=Samples(times, np.float32(change(rates, times[:, None] - OFFSET))))


def only(telemetry, kept):
    """The log at those of the clip's times that are `kept`."""
    times, rates = telemetry.rates
    return replace(telemetry, rates=Samples(times[kept(times - OFFSET)], rates[kept(times - OFFSET)]))


def picture_record(rig, first=0):
    """What a camera records of its own picture, from the frame `first` on."""
    times = np.arange(first, rig.frames) / rig.rate
    poses = rig.orientation(times)
    rates = (poses[:-1].inv() * poses[1:]).as_rotvec() * rig.rate
    samples = Samples(times[1:] - times[0] - 0.5 / rig.rate, np.float32(rates))
    return Telemetry("the picture", samples, on_clip_clock=True, of_picture=True)


def with_flow(flow):
    """A change of tracks that adds a steady `flow(points)`."""
    return lambda rig, tracks: (
        Tracks.of(own.before - flow(own.now), own.now, own.after + flow(own.now)) for own in tracks
    )


def with_dashboard(rig, tracks):
    for own in tracks:
        before, after = (np.where(own.now.imag > -50, own.now, each) for each in (own.before, own.after))
        yield Tracks.of(before, own.now, after)


def with_dancer(rig, tracks):
    """A subject over two thirds of the width, which jumps about by more than the shake."""
    places = np.random.default_rng(5).normal(0, 4, (rig.frames + 2, 2)) @ [1, 1j]
    for frame, own in enumerate(tracks):
        back, onward = ((abs(own.now.real) < 213) * (places[frame + k] - places[frame + 1]) for k in (0, 2))
        yield Tracks.of(own.before + back, own.now, own.after + onward)


def gait(times):
    """An aim that repeats with every stride."""
    sizes = np.array([[1, 10, 8], [10, 3, 2], [1, 2, 1], [4, 1, 1]]) * 0.0015
    return [
        sum(size * np.sin(6 * k * times + k + axis) for k, size in enumerate(sizes[:, axis], 1))
        for axis in range(3)
    ]
