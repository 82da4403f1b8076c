"""Generated clips through the whole product: what a log beside them, or their lens, gains."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks import referee
from tests.filming import greys, steadied
from tests.rig import Rig, write_gcsv
from tests.scenes import cutout, paste

pytestmark = pytest.mark.slow

RIG = Rig(frames=72, readout=0.02)
FISHEYE = Rig(frames=60, field_of_view=120, fisheye=True)


def with_and_without_log(folder, rig, pictures, **settings):
    write_gcsv(folder / "in.gcsv", rig.telemetry(hertz=1000))
    fused = steadied(folder, pictures, **settings)
    return fused, fused.with_settings(**settings, gyro="off")


def behind_a_subject(rig):
    """It fills two thirds of the picture, sways and nods, and the camera shakes it too."""
    sprite, ahead = cutout(480, 320), rig.seen(0, np.zeros(1, complex))
    for frame, picture in enumerate(rig.pictures()):
        place = rig.shown(frame, ahead)[0] + 45 * np.sin(frame / 9) + 12j * np.sin(frame / 5)
        yield paste(picture, sprite, 80 + place.real, 30 + place.imag + 2 * np.sin(frame * 1.1))


def jitter_by_ring(pictures):
    """The mean of the tracked points' median acceleration: in the outer fifth, and in the centre."""
    frames, medians = greys(pictures), []
    for before, frame, after in zip(frames[::2], frames[1::2], frames[2::2], strict=False):
        points = referee.spread_corners(frame)
        (earlier, found), (later, found_too) = (
            referee.track(frame, each, points) for each in (before, after)
        )
        sizes = np.linalg.norm(earlier + later - 2 * points, axis=1)
        out = np.abs(points / [320, 180] - 1).max(1)
        medians.append([np.median(sizes[found & found_too & part]) for part in (out > 0.8, out < 0.4)])
    return np.mean(medians, 0)


def test_a_log_finds_the_scene_behind_a_large_subject(tmp_path):
    fused, alone = with_and_without_log(tmp_path, RIG, behind_a_subject(RIG))
    assert RIG.jitter(fused.plan) < 0.1
    assert RIG.jitter(alone.plan, frames=range(2, 70, 3)) > 1


def test_a_log_carries_a_second_of_blackness(tmp_path):
    rig = replace(RIG, frames=90)
    pictures = (picture * (frame not in range(30, 60)) for frame, picture in enumerate(rig.pictures()))
    fused, alone = with_and_without_log(tmp_path, rig, pictures)
    frames = range(27, 63)
    assert rig.jitter(fused.plan, frames=frames) < min(0.2, rig.jitter(alone.plan, frames=frames) / 5)
    assert fused.report.untracked == fused.report.cuts == ()


@pytest.mark.parametrize("mode", ["smooth", "lock"])
def test_a_log_takes_out_a_buzz_above_the_frame_rate(tmp_path, mode):
    rig = replace(RIG, frames=60, readout=0.025, buzz=(83, 1.5))
    fused, alone = with_and_without_log(tmp_path, rig, rig.pictures(), mode=mode, max_zoom=1.2)
    assert fused.jitter() < min(0.3, alone.jitter() / 2)


@pytest.mark.parametrize("mode", ["smooth", "lock"])
def test_a_fisheyes_rim_is_about_as_steady_as_its_centre(tmp_path, mode):
    default = steadied(tmp_path, FISHEYE.pictures(), mode=mode)
    for result in default, default.with_settings(mode=mode, mesh_strength=0):
        rim, centre = jitter_by_ring(result.after)
        assert rim < min(1.5 * centre, 0.15)
