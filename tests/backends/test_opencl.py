"""Every device gives the same result."""

from itertools import islice

import numpy as np
import pytest

import stabilizer
from stabilizer.api.motion import motion_data
from stabilizer.motion.tracks import Tracks
from stabilizer.opencl.discovery import open_device
from tests.media import make_clip, probe
from tests.scenes import JELLO, dim, plain, subject

pytestmark = [pytest.mark.slow, pytest.mark.against_a_cpu]


def test_plans_and_pixels_agree_with_a_cpus(device, tmp_path):
    source, devices = make_clip(tmp_path / "in.mp4", plain(JELLO)[:40]), (open_device("cpu"), device)
    plans = [
        stabilizer.plan(stabilizer.analyze(source, device=each), stabilizer.Settings(codec="ffv1"))
        for each in devices
    ]
    meshes = [np.array([plan.mesh(index) for index in range(40)]) * [640, 360] for plan in plans]
    assert np.abs(meshes[0] - meshes[1]).max() < 0.02
    outputs = [
        stabilizer.render(source, plans[0], tmp_path / f"{n}.mkv", device=each).output
        for n, each in enumerate(devices)
    ]
    on_cpu, on_device = (
        np.array([frame.to_ndarray() for frame in probe(path).frames], int) for path in outputs
    )
    assert np.abs(on_cpu - on_device).max() <= 1


@pytest.mark.parametrize("scene", [subject, dim])
@pytest.mark.parametrize("detector", ["harris", "fast"])
def test_tracks_are_a_cpus_to_the_last_bit(device, scene, detector):
    """Where the background is in doubt, one track can move a plan by pixels."""
    pictures, settings = list(islice(scene(), 30)), stabilizer.Settings(detector=detector)
    motions = (stabilizer.analyze(pictures, settings, device=each, rate=30) for each in ("cpu", device))
    on_cpu, on_device = (
        Tracks.batch(list(motion_data(motion).tracks(range(30)))).positions for motion in motions
    )
    assert np.isfinite(on_cpu).sum() > 10_000
    np.testing.assert_array_equal(on_cpu, on_device)
