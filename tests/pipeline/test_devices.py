"""Every device gives the same result."""

from itertools import islice

import numpy as np
import pytest

import stabilizer
from stabilizer.api.motion import motion_data
from stabilizer.core.frame import pixel_format
from stabilizer.core.geometry import FULL_FRAME, Geometry
from stabilizer.core.video_info import VideoInfo
from stabilizer.motion.tracks import Tracks
from stabilizer.opencl.discovery import open_device
from stabilizer.rendering import parallel
from stabilizer.rendering.config import RenderConfig
from stabilizer.settings.schema import declarations
from stabilizer.video.write.encode.encoder import EncoderConfig
from tests.media import make_clip, probe, small_pictures
from tests.scenes import JELLO, dim, plain, subject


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
    ours, theirs = (np.array([frame.to_ndarray() for frame in probe(path).frames], int) for path in outputs)
    assert np.abs(ours - theirs).max() <= 1


@pytest.mark.parametrize("scene", [subject, dim])
@pytest.mark.parametrize("detector", ["harris", "fast"])
def test_tracks_are_a_cpus_to_the_last_bit(device, scene, detector):
    """Where the background is in doubt, one track can move a plan by pixels."""
    pictures, settings = list(islice(scene(), 30)), stabilizer.Settings(detector=detector)
    motions = (stabilizer.analyze(pictures, settings, device=each, rate=30) for each in ("cpu", device))
    ours, theirs = (Tracks.batch(list(motion_data(motion).tracks(range(30)))).positions for motion in motions)
    assert np.isfinite(ours).sum() > 10_000
    np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize(
    ("pixels", "changes"),
    [
        ("yuv420p", {}),
        ("yuv422p10le", {"interpolation": "lanczos"}),
        ("yuva444p", {"aspect": "1:1"}),
        ("bgr0", {}),
    ],
)
def test_frames_that_share_a_launch_look_as_they_do_alone(device, pixels, changes, tmp_path, monkeypatch):
    source = make_clip(tmp_path / "in.mkv", small_pictures(frames=11), codec="ffv1", pixels=pixels)
    plan, seen = stabilizer.plan(stabilizer.analyze(source), stabilizer.Settings(**changes)), []
    for count in (1, 4):  # the last launch is not full
        monkeypatch.setattr(parallel, "batch_size", lambda *_, count=count: count)
        output = stabilizer.render(source, plan, tmp_path / f"{count}.mkv", device=device).output
        seen.append([frame.to_ndarray(format="rgba64le") for frame in probe(output).frames])
    assert len(seen[0]) == 11
    np.testing.assert_array_equal(*seen)


@pytest.mark.parametrize(("post", "in_software"), [("", True), ("", False), ("unsharp", True)])
def test_a_software_encoder_gets_one_worker_unless_there_is_more_than_a_warp(
    device, post, in_software, clip, motion, tmp_path, monkeypatch
):
    counts, spread = [], parallel.spread

    def counting(name, workers, *rest):
        counts.append(len(workers))
        return spread(name, workers, *rest)

    monkeypatch.setattr(parallel, "spread", counting)
    monkeypatch.setattr(EncoderConfig, "in_software", in_software)
    plan = stabilizer.plan(motion, stabilizer.Settings(post=post))
    assert stabilizer.render(clip, plan, tmp_path, device=device).frames == len(motion)
    assert counts == [device.tuning.in_flight if post else 1 if in_software else device.tuning.plain_warps]


def test_each_setting_of_the_picture_is_known_to_the_shared_launch():
    """A new one would otherwise be passed over, and only on GPUs."""
    beyond = {"pre": "unsharp", "post": "unsharp", "compare": True, "debug_view": True, "size": "160x90"}
    info = VideoInfo(pixel_format("yuv420p"), Geometry(320, 180))
    for changes in (*({name: value} for name, value in beyond.items()), {"border": "mirror"}, {}):
        assert RenderConfig(info, FULL_FRAME, stabilizer.Settings(**changes)).is_plain_warp == (not changes)
    of_the_picture = {
        each.name for each in declarations() if each.heading in ("Framing", "Filters", "Picture")
    }
    assert of_the_picture == {*beyond, "border", "interpolation", "aspect", "zoom", "max_zoom", "roll"}
