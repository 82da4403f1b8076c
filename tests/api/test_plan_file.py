"""A loaded plan is the one that was saved, whatever has become of the files that it was made from."""

import io
import json
import pickle
import re
import shutil
import tracemalloc
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import get_args, get_type_hints

import numpy as np
import pytest
from PIL import Image

import stabilizer
from stabilizer import Motion, MotionError, OutputError, Plan, Renderer, Settings, SettingsError
from stabilizer.api.plan_values import RECORDS, fields_of
from stabilizer.api.planning import plan_data
from stabilizer.core.spool import Spool
from stabilizer.motion.archive import Archive
from tests.media import colours, make_clip, small_pictures, woven

pytestmark = pytest.mark.slow

HERE, FILE = Path(__file__).parent, Path("it.plan")
BOX = "0.3,0.3,0.4,0.4"
# The source and the settings of each kind of plan. The files that they name are gone when it is loaded.
KINDS = {
    "range, cuts and keyframes": (
        "plain",
        {"start": 0.1, "end": 0.7, "add_cut": 0.4, "remove_cut": 0.2, "keyframe": ["0:roll=0", "0.5:roll=3"]},
    ),
    "lock, unscaled": ("plain", {"mode": "lock", "rescale": False, "horizon": "auto"}),
    "full frame under masks": ("plain", {"full_frame": True, "ignore": ["mask.png@0.2-0.5", "0,0,0.1,0.1"]}),
    "subjects": ("plain", {"hold": "mask.png", "follow": f"{BOX}@0.2", "aspect": 1, "debug_view": True}),
    "scene": ("plain", {"scene": "mask.png@0.2-0.6"}),
    "hyperlapse": ("plain", {"speed": 3, "lens": "lens.json", "straighten": True}),
    "graded": (
        "plain",
        {"pre": "lut3d=look.cube", "post": "lut3d=look.cube", "size": (80, 60), "fps": 29.97},
    ),
    "gyro": ("logged", {"gyro": "own.gcsv", "lens": "lens.json", "readout": 12, "horizon": "auto", "end": 2}),
    "interlaced": ("interlaced", {"zoom": "none", "border": "fill"}),
    "split": ("split", {"model": "similarity"}),
    "frames": ("frames", {}),
}


@pytest.fixture(scope="module")
def sources(tmp_path_factory, logged):
    folder, pictures = tmp_path_factory.mktemp("sources"), small_pictures((160, 90), 24)
    return {
        "plain": make_clip(folder / "plain.mp4", pictures),
        "logged": logged / "in.mp4",
        "interlaced": make_clip(folder / "fields.mp4", woven((0, 1)), options={"x264-params": "tff=1"}),
        "split": [make_clip(folder / f"{n}.mp4", pictures[12 * n :][:12]) for n in range(2)],
        "frames": [*enumerate(pictures)],
    }


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def named(logged):
    """The files that settings name."""
    Image.fromarray(np.pad(np.full((40, 60), 255, np.uint8), ((25, 25), (50, 50)))).save("mask.png")
    rows = (f"{blue} {green} {red}\n" for blue in (0, 1) for green in (0, 1) for red in (0, 0.8))
    Path("look.cube").write_text("LUT_3D_SIZE 2\n" + "".join(rows))
    copies = [shutil.copy(logged / name, name) for name in ("own.gcsv", "lens.json")]
    return [*map(Path, ["mask.png", "look.cube", *copies])]


@pytest.fixture
def saved(motion):
    stabilizer.plan(motion).save(FILE)
    return FILE.read_bytes()


def plain(value):
    """All that a value holds, with its types, in a form that `==` compares."""
    if isinstance(value, np.ndarray | Spool):
        return value.dtype, value.shape, np.asarray(value).tobytes()
    if isinstance(value, Archive):
        value.write_to(copy := io.BytesIO())
        return copy.getvalue()
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    if hasattr(value, "__dataclass_fields__"):
        names = [name for name in value.__dataclass_fields__ if name != "file_states"]  # of one process alone
        return type(value), {name: plain(getattr(value, name)) for name in names}
    return type(value), [*map(plain, value)] if isinstance(value, tuple) else value


def behaviour(plan, source, device):
    """What its public members, a renderer, a render and exports give."""
    seen = {name: getattr(plan, name) for name, each in vars(Plan).items() if isinstance(each, property)}
    seen["motion"] = plan.motion.times, plan.motion.cuts, plan.motion.gyro, plan.motion.lens
    seen["size"] = len(plan), plan.output_size(), plan.index_at(plan.times[2])
    for index in 0, len(plan) // 2, -1:
        points = plan.to_source([0.2, 0.7], index), plan.to_output([0.2, 0.7], index)
        seen[index] = plan.mesh(index), plan.matrix(index), points
    if source is None:
        with Renderer(plan, device=device, check=False) as renderer:
            seen["frame"] = renderer.render(small_pictures((160, 90), 1)[0], index=4)
    else:
        with Renderer(plan, source, device=device) as renderer:
            seen["frame"] = renderer.render(index=4)
        seen["report"] = stabilizer.render(source, plan, "out.mkv", device=device, overwrite=True)
        seen["frames"] = colours("out.mkv")
    for format in "json", "csv" if plan.settings.speed > 1 else "vidstab":
        seen[format] = stabilizer.export(plan, format, format, overwrite=True), Path(format).read_text()
    return plain(seen)


@pytest.mark.parametrize("kind", KINDS)
def test_a_loaded_plan_is_the_same_in_every_way(kind, sources, named, opened, monkeypatch):
    name, values = KINDS[kind]
    source, settings = sources[name], Settings(codec="ffv1", **values)
    plan = stabilizer.plan(stabilizer.analyze(source, settings, device=opened), settings)
    source = None if name == "frames" else source
    before = behaviour(plan, source, opened)
    plan.save(FILE)
    for file in named:
        file.unlink()
    with monkeypatch.context() as patch:
        patch.setattr("stabilizer.pipeline.planning.make_plan", lambda *_: pytest.fail("it is planned again"))
        loaded = Plan.load(FILE)
    FILE.unlink()
    assert plain(replace(plan_data(loaded), files=None)) == plain(replace(plan_data(plan), files=None))
    assert behaviour(loaded, source, opened) == before
    pickle.loads(pickle.dumps(loaded)).save(FILE)
    assert plain(plan_data(Plan.load(FILE))) == plain(plan_data(loaded))


def test_a_mask_counts_as_it_was_when_the_plan_was_made(motion, named):
    plan = stabilizer.plan(motion, Settings(ignore="mask.png"))
    stabilizer.export(plan, "vidstab", "before")
    Path("mask.png").write_text("no image")
    plan.save(FILE)
    stabilizer.export(loaded := Plan.load(FILE), "vidstab", "after")
    assert Path("after").read_text() == Path("before").read_text()
    with pytest.raises(SettingsError, match=r"mask\.png"):  # a new plan reads the disk
        stabilizer.plan(loaded.motion, loaded.settings)


def test_an_export_does_without_a_clip_that_has_gone(sources):
    clip = Path(shutil.copy(sources["plain"], "gone.mp4"))
    stabilizer.plan(stabilizer.analyze(clip, device="opencv")).save(FILE)
    clip.unlink()
    stabilizer.export(Plan.load(FILE), "csv", "it.csv")
    assert len(Path("it.csv").read_text().splitlines()) == 25
    with pytest.raises(stabilizer.SourceError, match="give it a source"):
        stabilizer.export(Plan.load(FILE), "mlt", "it.mlt")


def test_long_arrays_stay_out_of_memory(motion):
    data = plan_data(stabilizer.plan(motion))
    rows = np.tile(data.corrections.mesh_corrections, (1000, 1))
    long = replace(data, corrections=replace(data.corrections, mesh_corrections=Spool([rows])))
    tracemalloc.start()
    try:
        Plan(data=long, motion=motion).save(FILE)
        loaded = plan_data(Plan.load(FILE))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < rows.nbytes / 3
    assert np.array_equal(loaded.corrections.mesh_corrections, rows)


def test_it_is_written_safely(motion, clip, saved):
    plan = stabilizer.plan(motion)
    with pytest.raises(OutputError, match="already exists"):
        plan.save(FILE)
    with pytest.raises(OutputError, match="is the input"):
        plan.save(clip, overwrite=True)
    with pytest.raises(SettingsError, match=r"gone\.cube: the table cannot be read"):
        stabilizer.plan(motion, Settings(post="lut3d=gone.cube")).save(FILE, overwrite=True)
    with pytest.raises(TypeError, match="cannot hold a set"):
        Plan(data=replace(plan_data(plan), subjects={1}), motion=motion).save(FILE, overwrite=True)
    assert ([*Path().iterdir()], FILE.read_bytes()) == ([FILE], saved)
    plan.save(FILE, overwrite=True)
    assert FILE.read_bytes() == saved


def test_damage_anywhere_is_refused_or_changes_nothing(saved):
    whole, random = plain(plan_data(Plan.load(FILE))), np.random.default_rng(0)
    with zipfile.ZipFile(FILE) as file:
        starts = [each.header_offset for each in file.infolist()]
    for length in (*starts[1:], *random.integers(2, len(saved), 20), len(saved) - 1):
        FILE.write_bytes(saved[:length])
        with pytest.raises(MotionError, match=r"^it\.plan: is damaged; plan the clip again$"):
            Plan.load(FILE)
    refusals = []
    for place in (*random.integers(0, len(saved), 100), *random.integers(starts[-1], len(saved), 200)):
        FILE.write_bytes(saved[:place] + bytes([saved[place] ^ 1 << place % 8]) + saved[place + 1 :])
        try:
            assert plain(plan_data(Plan.load(FILE))) == whole
        except MotionError as error:
            refusals.append(str(error))
    assert set(refusals) <= {"it.plan: is damaged; plan the clip again", "it.plan: is not a plan file"}
    assert len(refusals) > 200


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "has format version 2; upgrade"),
        ("stabilizer-plan", "other", "is not a plan file"),
        ('"strength"', '"vigour"', "has 'vigour', which this release does not know; upgrade"),
        ('"straight_share"', '"share"', "has 'PlanData.share', which this release does not know"),
        ('"Grid"', '"Popen"', "has 'Popen', which this release does not know"),
        ('"strength": 100.0', '"strength": -1', "is damaged"),
        ('"range": [0, 40', '"range": [0, 41', "is damaged"),
        ('{"shared": "motion"}', "3", "is damaged"),
    ],
)
def test_a_newer_or_malformed_header_is_refused(saved, old, new, message):
    with zipfile.ZipFile(io.BytesIO(saved)) as whole, zipfile.ZipFile(FILE, "w") as changed:
        for name in whole.namelist():
            content = whole.read(name)
            changed.writestr(name, content.decode().replace(old, new) if name == "header.json" else content)
    with pytest.raises(MotionError, match=f"^it.plan: {message}"):
        Plan.load(FILE)


def test_other_files_are_named_for_what_they_are(saved, motion, clip):
    motion.save("it.motion")
    Path("empty").touch()
    for load, path, message in [
        (Plan.load, "it.motion", "is a motion file, not a plan file"),
        (Motion.load, FILE, "is a plan file, not a motion file"),
        (Plan.load, clip, "is not a plan file"),
        (Plan.load, "empty", "is not a plan file"),
        (Plan.load, "nowhere", "cannot be read: No such file"),
    ]:
        with pytest.raises(MotionError, match=re.escape(f"{path}: {message}")):
            load(path)


@pytest.mark.parametrize("name", ["version-1", "version-1-hyperlapse", "version-1-scene"])
def test_files_of_version_1_keep_their_warp(name):
    plan, wanted = Plan.load(HERE / f"{name}.plan"), json.loads((HERE / "version-1.json").read_text())[name]
    points = [plan.to_source([[0.1, 0.2], [0.9, 0.7]], index) for index in range(len(plan))]
    assert np.abs(np.ravel(points) - wanted["points"]).max() < 1e-6
    assert plan.output_size().upright == tuple(wanted["size"])
    stabilizer.export(plan, "json", "it.json")
    assert json.loads(Path("it.json").read_text())["source_size"] == [320, 180]


def test_the_samples_have_every_record():
    headers = ""
    for sample in HERE.glob("version-*.plan"):
        with zipfile.ZipFile(sample) as file:
            headers += file.read("header.json").decode()
    assert [name for name in RECORDS if f'{{"{name}":' not in headers] == []


def test_every_class_that_a_plan_may_hold_is_a_record():
    def classes(hint):
        yield from [hint, *hint.__subclasses__()] if isinstance(hint, type) else ()
        for each in get_args(hint):
            yield from classes(each)

    held = {
        each
        for record in RECORDS.values()
        for hint in get_type_hints(record).values()
        for each in classes(hint)
    }
    others = {each.__name__ for each in held if each.__module__.startswith("stabilizer.")} - RECORDS.keys()
    in_ways_of_their_own = {"Archive", "Settings", "Spool"}
    in_the_motion_file_alone = {"DirectTracks", "GyroSearch", "LensOrigin"}
    of_single_shots, protocols = {"Following"}, {"MeshResiduals"}
    assert others == in_ways_of_their_own | in_the_motion_file_alone | of_single_shots | protocols


def test_the_format_s_page_has_every_field():
    page = (HERE.parents[1] / "docs/plan-file.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([A-Z]\w+)` \| `.*\.py` \| (.*) \|$", page, re.MULTILINE)
    listed = {name: re.findall(r"\w+", names) for name, names in rows}
    assert listed == {name: fields_of(each) for name, each in RECORDS.items()}, "see its last section"
