"""Measuring the tilt of clips: in every form, during analysis or after it, and through the motion file."""

from dataclasses import replace
from fractions import Fraction
from functools import cache

import cv2
import numpy as np
import pytest

import stabilizer
from stabilizer import Motion, MotionError, Settings
from stabilizer.api.motion import motion_data
from stabilizer.backends.selection import select_backend
from stabilizer.clips.generate import write_clip
from stabilizer.core.video_info import PQ
from stabilizer.motion.file import with_tilt_evidence
from stabilizer.motion.horizon.tilt import shot_tilt
from stabilizer.pipeline.measurements.completing import complete_motion
from stabilizer.video.read.opening import open_clip
from tests.gravity import ROLLING, log_of, output_tilts
from tests.media import make_clip
from tests.motion.horizon.places import Picture
from tests.rig import write_gcsv

pytestmark = pytest.mark.slow

AUTO = Settings(horizon="auto")
TILTS = np.linspace(3, 9, 16)


@cache
def pictures():
    return [cv2.cvtColor(Picture(tilt, 10).street().grey(0), cv2.COLOR_GRAY2RGB) for tilt in TILTS]


def woven():
    even = (np.arange(360) % 2 == 0)[:, None, None]
    return [np.where(even, *pair) for pair in zip(pictures()[::2], pictures()[1::2], strict=True)]


def resized(*size):
    return [cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in pictures()]


def tilts_of(data):
    return np.degrees(shot_tilt(data, data.fit, range(len(data))))


FORMS = {
    "rotated": lambda: {"pictures": map(np.rot90, pictures()), "matrix": (0, 1, -1, 0)},
    "mirrored": lambda: {"pictures": map(np.fliplr, pictures()), "matrix": (-1, 0, 0, 1)},
    "anamorphic": lambda: {"pictures": resized(480, 360), "aspect": Fraction(4, 3)},
    "interlaced": lambda: {"pictures": woven(), "options": {"flags": "+ildct+ilme", "x264-params": "tff=1"}},
    "flat HDR": lambda: {
        "pictures": [60 + each // 3 for each in pictures()],
        "pixels": "yuv420p10le",
        "tags": {"color_trc": PQ},
    },
    "proxy": lambda: {"pictures": resized(320, 180)},
}


@pytest.mark.parametrize("form", FORMS)
def test_the_tilt_is_that_of_the_picture_as_it_is_shown(form, tmp_path):
    motion = stabilizer.analyze(make_clip(tmp_path / "in.mp4", **FORMS[form]()), AUTO)
    np.testing.assert_allclose(tilts_of(motion_data(motion)), TILTS, atol=0.5)


def test_it_is_measured_only_if_asked_for_and_a_further_pass_gives_the_same(tmp_path):
    source = make_clip(tmp_path / "in.mp4", pictures())
    plain = stabilizer.analyze(source)
    assert plain.missing(AUTO) == ("the horizon",)
    with open_clip(source) as clip:
        completed = complete_motion(motion_data(plain), clip, AUTO, select_backend(None), None)
    stabilizer.analyze(source, AUTO).save(tmp_path / "a.motion")
    loaded = Motion.load(tmp_path / "a.motion")
    assert not loaded.missing(AUTO)
    np.testing.assert_array_equal(tilts_of(motion_data(loaded)), tilts_of(completed))


def test_a_clip_with_no_lines_is_levelled_by_the_log_beside_it(tmp_path):
    rig = replace(ROLLING, frames=60, size=(480, 270))
    blobs = cv2.resize(np.random.default_rng(0).integers(0, 256, (60, 120, 3), np.uint8), (960, 480))
    source = write_clip(
        tmp_path / "in.mp4", rig.pictures(cv2.GaussianBlur(blobs, (0, 0), 2)), preset="ultrafast"
    )
    write_gcsv(source.with_suffix(".gcsv"), log_of(rig))
    motion = stabilizer.analyze(source)
    assert not motion.missing(AUTO)
    assert np.abs(output_tilts(rig, stabilizer.plan(motion, AUTO))).max() < 1


@pytest.mark.parametrize("row", [(4, 1), (0, -1), (np.nan, 1)])
def test_impossible_evidence_is_refused(motion, row):
    with pytest.raises(MotionError, match="is damaged"):
        with_tilt_evidence(motion_data(motion), np.tile(row, (len(motion), 1)))
