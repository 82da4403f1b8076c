import copy
import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stabilizer
from stabilizer import Motion, MotionError, OutputError
from stabilizer.api.motion import motion_data
from stabilizer.api.planning import plan_data
from stabilizer.motion.chunks import CHUNK
from stabilizer.motion.file import with_fill_trust
from stabilizer.motion.tracks import Tracks
from stabilizer.path.finishing.shake import measure_shake
from tests.media import make_clip
from tests.motions import motion_of, tremor

VERSION_1 = Path(__file__).with_name("version-1.motion")


def shake_of(plan):
    return measure_shake(plan_data(plan))


def test_a_saved_motion_loads_whole(motion, tmp_path):
    motion.save(tmp_path / "a.motion")
    loaded = Motion.load(tmp_path / "a.motion")
    (tmp_path / "a.motion").unlink()  # it must not depend on the file any more
    np.testing.assert_array_equal(loaded.times, motion.times)
    np.testing.assert_array_equal(loaded.confidence, motion.confidence)
    np.testing.assert_array_equal(motion_data(loaded).sharpness, motion_data(motion).sharpness)
    assert (motion_data(loaded).sharpness > 0.2).sum() == len(motion)
    np.testing.assert_array_equal(stabilizer.plan(loaded).mesh(7), stabilizer.plan(motion).mesh(7))
    assert shake_of(stabilizer.plan(loaded)) == shake_of(stabilizer.plan(motion))


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_plan_can_go_to_another_process(copied, motion):
    plan = stabilizer.plan(motion)
    np.testing.assert_array_equal(copied(plan).mesh(7), plan.mesh(7))
    assert shake_of(copied(plan)) == shake_of(plan)


@pytest.mark.parametrize("index", [39, -40, 1.5])
def test_a_step_outside_the_motion_is_refused(index, motion):
    with pytest.raises(stabilizer.RangeError, match="has 39 steps"):
        motion.step(index)


def test_warnings_about_the_clip_are_kept(tmp_path):
    source = make_clip(tmp_path / "a.mkv")
    source.write_bytes(source.read_bytes()[: source.stat().st_size * 9 // 10])
    (analysed := stabilizer.analyze(source)).save(tmp_path / "a")
    assert motion_data(Motion.load(tmp_path / "a")).warnings == motion_data(analysed).warnings != ()


def test_another_clip_of_the_same_shape_is_refused_by_every_call(shot, motion, tmp_path):
    other, plan = (
        make_clip(tmp_path / "b.mp4", [each[::-1].copy() for each in shot.pictures()]),
        stabilizer.plan(motion),
    )
    for call in (
        lambda: stabilizer.render(other, plan),
        lambda: stabilizer.Renderer(plan, other),
        lambda: stabilizer.export(plan, "csv", tmp_path, source=other),
    ):
        with pytest.raises(MotionError, match="frame 0 shows another picture"):
            call()


def test_the_same_clip_gives_the_same_bytes(clip, motion, tmp_path):
    motion.save(tmp_path / "a")
    stabilizer.analyze(clip).save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert (tmp_path / "a").stat().st_size < 4000 * len(motion)


def test_saving_replaces_nothing_unasked(motion, tmp_path):
    (tmp_path / "a").write_text("mine")
    with pytest.raises(OutputError, match="already exists"):
        motion.save(tmp_path / "a")
    assert (tmp_path / "a").read_text() == "mine"


def test_saving_never_replaces_the_clip(tmp_path):
    source = make_clip(tmp_path / "clip.mp4")
    with pytest.raises(OutputError, match="is the input"):
        stabilizer.analyze(source).save(source, overwrite=True)


def test_times_are_the_sources_own(tmp_path):
    source = make_clip(tmp_path / "late.mkv", timestamps=range(300, 312))
    stabilizer.analyze(source, stabilizer.Settings(start=0.1)).save(tmp_path / "a")
    np.testing.assert_allclose(Motion.load(tmp_path / "a").times, np.arange(303, 312) / 30, atol=1e-3)
    assert Motion.load(tmp_path / "a").origin == pytest.approx(10)


@pytest.mark.parametrize("count", [1, CHUNK, CHUNK + 1])
def test_tracks_come_back_from_every_chunk(count):
    points = np.array([-300 + 170j, 310.5 - 170j, 3j])
    lost = np.array([0, np.nan, 0])
    tracks = [
        Tracks.of(*(each[: i % 4] for each in (points - i / 8, points, points + lost))) for i in range(count)
    ]
    motion = motion_of(tremor(count), tracks=tracks)
    read = dict(enumerate(motion_data(motion).tracks(range(count))))
    assert list(read) == list(range(count))
    for index, written in enumerate(tracks):
        np.testing.assert_array_equal(read[index].pack(), written.pack())
        np.testing.assert_array_equal(read[index].before, points[: index % 4] - index / 8)


def test_version_1_opens_whole_and_renders_its_clip(tmp_path):
    motion = Motion.load(VERSION_1)
    np.testing.assert_allclose(motion.times, np.arange(12) / 30)
    assert motion_data(motion).sharpness is None
    np.testing.assert_allclose(motion.step(3), [[1.0001, 0.003, 0.4796], [-0.003, 1.0001, 0.068]], atol=1e-4)
    assert [len(tracks.now) for tracks in motion_data(motion).tracks(range(12))] == [180] * 10 + [179, 180]
    report = stabilizer.render(make_clip(tmp_path / "clip.mp4"), stabilizer.plan(motion))
    assert report.shake_after < 0.2 * report.shake_before


def test_version_1_with_every_optional_entry_opens_whole():
    motion = Motion.load(VERSION_1.with_name("version-1-full.motion"))
    np.testing.assert_allclose(motion.times, np.arange(2, 10) / 30)
    data = motion_data(motion)
    assert (data.active_area, data.signature.to_the_end) == ((0, 0.125, 1, 0.875), False)
    assert [tracks.reference_index for tracks in motion_data(motion).tracks(range(8))] == [-1] + [0] * 7
    assert data.fit.mesh_residuals.read(range(8)).any()
    before, after = shake_of(stabilizer.plan(motion, stabilizer.Settings(mode="lock")))
    assert after < 0.2 * before


def rewritten(path, name, change):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(path, "w") as new:
        for entry in old.namelist():
            data = change(old.read(entry)) if entry == name else old.read(entry)
            if data is not None:
                new.writestr(entry, data)
    return path


def header(**changes):
    return lambda data: json.dumps(json.loads(data) | changes)


def array(change):
    def rewrite(data):
        np.save(file := io.BytesIO(), change(np.load(io.BytesIO(data))))
        return file.getvalue()

    return rewrite


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("header.json", header(version=99), "has format version 99; upgrade"),
        ("header.json", header(format="other"), "is not a motion file"),
        ("header.json", lambda _: None, "is not a motion file"),
        ("header.json", lambda _: "{", "is damaged"),
        ("header.json", header(pictures=13), "is damaged"),
        (
            "header.json",
            header(geometry={"width": 0, "height": 9, "pixel_aspect": 1, "orientation": [[1, 0], [0, 1]]}),
            "is damaged",
        ),
        ("header.json", header(transitions=[[9, 11, 12]]), "is damaged"),
        ("header.json", header(transitions=[[3, 4]]), "is damaged"),
        ("steps.npy", lambda _: None, "is damaged"),
        ("steps.npy", array(lambda steps: steps * np.float32("nan")), "is damaged"),
        ("steps.npy", array(lambda steps: steps - 1), "is damaged"),
        ("steps.npy", array(lambda steps: steps.astype(object)), "is damaged"),  # a pickle
        ("times.npy", array(lambda times: times[::-1]), "is damaged"),
    ],
)
def test_a_wrong_file_is_refused_by_name(tmp_path, name, change, message):
    with pytest.raises(MotionError, match=f"odd.motion: {message}"):
        Motion.load(rewritten(tmp_path / "odd.motion", name, change))


def test_an_entry_from_a_later_release_is_passed_over(tmp_path):
    path = rewritten(tmp_path / "later.motion", "header.json", header(novelty=1))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("novelty.npy", b"")
    assert len(Motion.load(path)) == 12


@given(place=st.floats(0, 1, exclude_max=True), flip=st.integers(1, 255), cut=st.booleans())
def test_damage_anywhere_is_refused_or_harmless(tmp_path_factory, place, flip, cut):
    data, path = bytearray(VERSION_1.read_bytes()), tmp_path_factory.getbasetemp() / "damaged.motion"
    at = int(place * len(data))
    data[at] ^= flip
    path.write_bytes(data[:at] if cut else data)
    try:
        shake = shake_of(stabilizer.plan(Motion.load(path)))
    except MotionError:
        return
    assert shake == shake_of(stabilizer.plan(Motion.load(VERSION_1)))


@pytest.mark.parametrize("path", [VERSION_1, VERSION_1.with_stem("version-1-full")])
def test_fill_trust_is_added_to_a_motion_and_saved_with_it(path, tmp_path):
    old = Motion.load(path)
    trust = np.random.default_rng(0).integers(0, 200, (len(old), 4, 4)) / 4
    Motion(with_fill_trust(with_fill_trust(motion_data(old), trust + 1), trust)).save(tmp_path / "a")
    loaded = Motion.load(tmp_path / "a")
    assert motion_data(old).fill_trust is None
    np.testing.assert_array_equal(motion_data(loaded).fill_trust, trust)
    np.testing.assert_array_equal(stabilizer.plan(loaded).mesh(3), stabilizer.plan(old).mesh(3))


@pytest.mark.parametrize("trust", [np.full((40, 4, 4), -1), np.full((40, 4, 4), np.nan), np.ones((39, 4, 4))])
def test_an_impossible_fill_trust_is_refused(trust, motion):
    with pytest.raises(MotionError, match="is damaged"):
        with_fill_trust(motion_data(motion), trust)
