"""Keyframes, framing and the crop with no rescaling, from the command to the pixels."""

import json
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
import pytest

import stabilizer
from benchmarks import referee
from stabilizer import Settings, SettingsError
from stabilizer.api.motion import motion_data
from stabilizer.cli import run
from stabilizer.motion.file import with_tilt_evidence
from tests.filming import greys, steadied
from tests.media import colours, make_clip
from tests.scenes import JELLO, SHOT, plain

pytestmark = pytest.mark.slow
AS_SHOT = ["1.8:strength=100", "2:strength=0", "3:strength=0", "3.2:strength=100"]


@pytest.fixture(scope="module")
def shaky(tmp_path_factory):
    return steadied(tmp_path_factory.mktemp("shaky"), replace(SHOT, frames=150).pictures())


def test_a_second_at_strength_0_is_as_shot_and_the_rest_is_steady(shaky):
    keyed = shaky.with_settings(keyframe=AS_SHOT)
    before, second = referee.steadiness(greys(keyed.before[60:91]), 30)[0], keyed.jitter(np.s_[60:91])
    assert second == pytest.approx(before, rel=0.05)
    assert cv2.PSNR(keyed.before[75], keyed.after[75]) > 40
    assert keyed.jitter(np.s_[:55]) < 0.2 > keyed.jitter(np.s_[96:])


def test_the_summary_gives_the_zoom_for_levelling_and_for_shake(shaky, tmp_path, capfd):
    flags = ["--roll", "5", "--max-zoom", "1.02", "--end", "0.5", "--add-cut", "0.2", "--remove-cut", "0.4"]
    assert run(["run", str(shaky.source), "-o", str(tmp_path), *flags]) == 0
    out, err = capfd.readouterr()
    assert "1.15x is for levelling and 1.02x for shake" in out
    assert "They are cut at 0:00.20." in out
    assert "no cut was found near 0.4 s" in err


def test_a_bad_time_is_refused_before_the_analysis(shaky, tmp_path):
    late = Settings(keyframe="5.1:roll=1")
    for call in stabilizer.analyze, partial(stabilizer.stabilize, destination=tmp_path):
        with pytest.raises(SettingsError, match=r"lies outside the clip, which is 5\.00 s long"):
            call(shaky.source, settings=late, progress=pytest.fail)
    start = stabilizer.analyze(shaky.source, Settings(end=0.2))
    with pytest.raises(SettingsError, match="lies outside the clip"):
        stabilizer.render(shaky.source, stabilizer.plan(start, late), tmp_path, progress=pytest.fail)


@pytest.mark.parametrize("size", [(640, 360), (1000, 562)], ids=["own", "original"])
def test_with_no_rescaling_pixels_keep_their_size(size, shaky, tmp_path):
    source = make_clip(tmp_path / "a.mp4", [cv2.resize(each, size) for each in shaky.before[:12]])
    settings = Settings(rescale=False, end=0.4, model="translation", crf=10)
    plan = stabilizer.plan(shaky.plan.motion, settings)
    before, after = (greys(colours(each))[5] for each in (source, stabilizer.render(source, plan).output))
    assert 0.85 * size[1] < len(after) < size[1]
    start = np.float32([[1, 0, 0], [0, 1, 0]])
    start[:, 2] = plan.to_source([0, 0], 5) * size
    warp = cv2.findTransformECC(after, before, start, cv2.MOTION_AFFINE)[1]
    np.testing.assert_allclose(warp[:, :2], np.eye(2), atol=3e-4)


def test_an_export_holds_the_keyframes_and_says_what_it_could_not_do(shaky, tmp_path):
    keys = [*AS_SHOT, "1:position_x=0.3", "4:position_x=0.7"]
    plan = stabilizer.plan(shaky.plan.motion, Settings(keyframe=keys, aspect=1, horizon="auto"))
    warnings = stabilizer.export(plan, "json", tmp_path / "a.json", source=shaky.source)
    frames = json.loads((tmp_path / "a.json").read_text())["frames"]
    assert frames[75]["zoom"] == 1 < frames[0]["zoom"]
    assert [np.mean(frames[index]["mesh"], (0, 1))[0] for index in (0, 75, 149)] == pytest.approx(
        [0.3, 0.5, 0.7], abs=0.02
    )
    assert sum("nothing is levelled" in each or "not levelled" in each for each in warnings) == 1
    no_lines = stabilizer.Motion(with_tilt_evidence(motion_data(plan.motion), np.zeros((150, 2))))
    plan = stabilizer.plan(no_lines, plan.settings)
    assert any(each.startswith("not levelled") for each in stabilizer.export(plan, "csv", tmp_path))


def test_the_export_command_measures_what_a_saved_motion_lacks(shaky, tmp_path, capfd):
    source, motion, follow = str(shaky.source), str(tmp_path / "a.motion"), ["--follow", "0.4,0.4,0.2,0.2"]
    assert run(["analyze", source, "-o", motion, "--end", "0.3", *follow]) == 0
    assert not capfd.readouterr().err
    flags = ["--format", "json", "-o", str(tmp_path), "--horizon", "auto", "--aspect", "1", *follow]
    assert run(["export", source, "--motion", motion, *flags]) == 0
    assert "was not analysed" not in capfd.readouterr().err


def test_a_hold_for_a_range_keeps_the_mesh_correction_outside_it(tmp_path):
    free = steadied(tmp_path, plain(JELLO), readout=0)
    held = free.with_settings(readout=0, hold="0.4,0.4,0.2,0.2@0-0.3")

    def bend(result, index):
        mesh = result.plan.mesh(index)
        return np.abs(np.diff(mesh, 2, axis=0)).max()

    assert bend(held, 4) < 1e-9 < 1e-4 < bend(free, 4)
    assert bend(held, 30) == pytest.approx(bend(free, 30), rel=0.2)


def test_a_plan_no_longer_needs_its_mask_files(shaky, tmp_path):
    cv2.imwrite(str(mask := tmp_path / "mask.png"), np.tri(90, 160, -60, np.uint8) * 255)
    motion = stabilizer.analyze(shaky.source, Settings(end=0.3))
    plan = stabilizer.plan(motion, Settings(ignore=mask, remove_cut=0.1))
    mask.unlink()
    assert "no cut was found near 0.1 s" in stabilizer.render(shaky.source, plan, tmp_path).warnings[0]
