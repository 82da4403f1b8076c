"""Numbered images, in and out."""

from fractions import Fraction

import cv2
import numpy as np
import pytest

from stabilizer import (
    MotionError,
    OutputError,
    Settings,
    SourceError,
    analyze,
    export,
    plan,
    render,
    stabilize,
)
from stabilizer.cli import run
from tests.media import colours, jitter, make_clip, probe, small_pictures

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("never_copied")]

STILL = Settings(strength=0)


def save(folder, names, images=None):
    for name, image in zip(names, images or small_pictures(), strict=False):
        encoded = cv2.imencode(name[name.rindex(".") :].lower(), image[..., ::-1])[1]
        (folder / name).write_bytes(encoded)
    return folder / names[0]


def load(paths):
    return np.array([cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED) for path in paths])


@pytest.mark.parametrize(
    ("suffix", "depth", "channels"),
    [(".png", 8, 3), (".png", 16, 3), (".png", 16, 4), (".png", 16, 1), (".tif", 16, 3), (".TIFF", 8, 3)],
)
def test_images_keep_their_names_depth_and_values(suffix, depth, channels, tmp_path):
    names, random = [f"shot.{number:04}{suffix}" for number in range(998, 1002)], np.random.default_rng(0)
    images = [random.integers(0, 1 << depth, (48, 64, channels), f"uint{depth}") for _ in names]
    report = stabilize(save(tmp_path, names, images), settings=STILL)
    folder = tmp_path / "shot.stable"
    assert (report.output.parent, report.warnings) == (folder, ())
    assert sorted(path.name for path in folder.iterdir()) == names
    np.testing.assert_array_equal(
        load(folder / each for each in names), load(tmp_path / each for each in names)
    )
    assert (folder / names[2]).stat().st_mtime_ns == (tmp_path / names[2]).stat().st_mtime_ns


@pytest.mark.parametrize("stem", ["a b:c ", "100% ", "50%d ", "[take 1] ", "-x", "動画", "#1 ", ""])
def test_awkward_names_work(stem, tmp_path):
    names = [f"{stem}{number}.JPG" for number in (8, 9, 10)]
    output = stabilize(save(tmp_path, names).with_name(names[-1]), settings=STILL).output
    assert {path.name for path in output.parent.iterdir()} == set(names)
    before, after = (load(folder / name for name in names) for folder in (tmp_path, output.parent))
    assert np.abs(after - before.astype(int)).mean() < 2


@pytest.mark.parametrize("name", ["f_%03d.png", "f_###.png", "f_007.png"])
def test_images_become_a_steady_video_at_a_chosen_rate(name, tmp_path):
    save(tmp_path, [f"f_{number:03}.png" for number in (*range(5, 11), *range(20, 26))])
    report = stabilize(tmp_path / name, tmp_path / "out.mp4", settings=Settings(fps=23.976))
    assert probe(report.output).times == [number * Fraction(1001, 24000) for number in range(12)]
    assert report.warnings[0] == "the numbers have a gap after f_010.png"
    assert jitter(report.output) < 0.3 * jitter(make_clip(tmp_path / "shaky.mp4"))


@pytest.mark.parametrize(
    ("suffix", "pixels"), [(".png", "yuv420p10le"), (".tif", "yuv420p"), (".jpg", "yuv420p")]
)
def test_a_video_becomes_upright_images(suffix, pixels, tmp_path):
    source = make_clip(tmp_path / "in.mp4", pixels=pixels, matrix=(0, 1, -1, 0), audio=[("aac", "eng")])
    report = stabilize(source, tmp_path / "new" / f"%02d{suffix}", settings=STILL)
    assert "images hold no sound or other streams, so those are left out" in report.warnings
    images = load(tmp_path / "new" / f"{number:02}{suffix}" for number in range(1, 13))
    assert images.dtype == (np.uint16 if "10" in pixels else np.uint8)
    levels = images[..., ::-1] / np.iinfo(images.dtype).max * 255
    assert np.abs(levels - np.rot90(colours(source), -1, (1, 2))).mean() < 3


@pytest.mark.parametrize("height", [360, 720])
@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_images_have_the_colours_that_a_player_shows(suffix, height, tmp_path):
    """An untagged clip is BT.601 if small and BT.709 if large, and JPEG is always BT.601."""
    y, u, v = 100, 90, 200
    planes = np.repeat(np.uint8([y, u, v]), np.array([4, 1, 1]) * 16 * height)
    (source := tmp_path / "in.y4m").write_bytes(
        b"YUV4MPEG2 W64 H%d F25:1\nFRAME\n" % height + planes.tobytes()
    )
    stabilize(source, tmp_path / f"%d{suffix}")
    red = (y - 16) * 255 / 219 + (v - 128) * 255 / 224 * (1.5748 if height > 576 else 1.402)
    assert load([tmp_path / f"1{suffix}"])[..., 2].mean() == pytest.approx(red, abs=3)


def test_rgb_becomes_the_colours_of_jpeg(tmp_path):
    stabilize(save(tmp_path, ["1.png"], [np.full((48, 64, 3), (220, 40, 90), np.uint8)]), tmp_path / "%d.jpg")
    np.testing.assert_allclose(load([tmp_path / "1.jpg"]).mean((0, 1, 2)), (90, 40, 220), atol=2)


def test_a_broken_image_and_another_size_are_named(tmp_path):
    first = save(tmp_path, [f"{number}.png" for number in range(6)])
    (tmp_path / "2.png").write_bytes(first.read_bytes()[:60])
    save(tmp_path, ["4.png"], small_pictures((80, 48)))
    report = stabilize(first)
    assert report.warnings == (
        "the source is damaged or cut short: 2.png cannot be read, and is left out",
        "4.png has another size, and is scaled to the first's",
    )
    assert sorted(path.stem for path in report.output.parent.iterdir()) == [*"01345"]


def test_mistakes_are_refused_before_any_work(tmp_path):
    first = save(tmp_path, ["1.png", "2.png"])
    with pytest.raises(OutputError, match=r"1\.png: is the input, which is never overwritten"):
        stabilize(first, tmp_path / "%d.png", overwrite=True, progress=pytest.fail)
    with pytest.raises(OutputError, match="needs a place for the number"):
        stabilize(first, tmp_path / "out.png", progress=pytest.fail)
    with pytest.raises(SourceError, match="no image has such a name"):
        stabilize(tmp_path / "other%d.png")
    stabilize(first, tmp_path / "out%d.png")
    with pytest.raises(OutputError, match=r"out1\.png: already exists"):
        stabilize(first, tmp_path / "out%d.png", progress=pytest.fail)


def test_a_changed_image_is_noticed_though_the_named_one_is_the_same(tmp_path):
    first = save(tmp_path, names := [f"{number}.png" for number in range(6)])
    planned = plan(analyze(first))
    save(tmp_path, names[4:5], [next(iter(small_pictures()))[::-1]])
    with pytest.raises(MotionError, match="frame 4 shows another picture"):
        render(first, planned)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_shorter_run_is_refused_before_any_work_and_names_what_it_would_leave(tmp_path):
    source, pattern = make_clip(tmp_path / "in.mp4"), tmp_path / "out" / "%02d.png"
    stabilize(source, pattern)
    before = contents(pattern.parent)
    for end, left in (
        (11 / 30, r"out: 12\.png would"),
        (0.1, r"04\.png, 05\.png, \.\.\., 12\.png \(9 images\)"),
    ):
        with pytest.raises(OutputError, match=left):
            stabilize(source, pattern, settings=Settings(end=end), overwrite=True, progress=pytest.fail)
    with pytest.raises(OutputError, match=r"01\.png, 02\.png, .* would be left over"):
        stabilize(source, pattern.with_name("%03d.png"), overwrite=True, progress=pytest.fail)
    with pytest.raises(OutputError, match="would be left over"):
        render(
            source, plan(analyze(source), Settings(end=0.2)), pattern, overwrite=True, progress=pytest.fail
        )
    assert contents(pattern.parent) == before
    assert stabilize(source, pattern, settings=STILL, overwrite=True).frames == 12
    assert contents(pattern.parent).keys() == before.keys()


def test_a_trim_goes_into_its_own_sequence(tmp_path):
    first = save(tmp_path, [f"s{number}.png" for number in range(10, 18)])
    before = contents(folder := stabilize(first).output.parent)
    stabilize(first, settings=Settings(start=0.08, end=0.16, post="sobel"), overwrite=True)
    after = contents(folder)
    assert sorted(name for name in before if after[name] != before[name]) == ["s12.png", "s13.png"]
    (tmp_path / "s17.png").unlink()
    with pytest.raises(OutputError, match=r"s17\.png would be left over"):
        stabilize(first, overwrite=True, progress=pytest.fail)


@pytest.mark.parametrize("rate", [None, 24])
def test_maps_of_a_longer_clip_are_leftovers_and_those_of_another_range_are_not(rate, tmp_path):
    long, pattern = analyze(make_clip(tmp_path / "long.mp4")), tmp_path / "maps" / "%02d.tif"
    for settings in (Settings(), Settings(start=0.1, end=0.2)):
        export(plan(long, settings), "stmap", pattern, timeline_fps=rate, overwrite=True)
    short = analyze(make_clip(tmp_path / "short.mp4", small_pictures()[:6]))
    for settings in (Settings(), Settings(end=0.1)):
        with pytest.raises(OutputError, match="would be left over"):
            export(plan(short, settings), "stmap", pattern, timeline_fps=rate, overwrite=True)


def test_joined_images_are_numbered_afresh(tmp_path):
    sources = [save(tmp_path, [f"{stem}{number}.png" for number in (7, 8, 9)]) for stem in "ab"]
    assert run(["join", *map(str, sources), "--duration", "0", "-o", str(tmp_path / "ab" / "%d.png")]) == 0
    assert sorted(contents(tmp_path / "ab")) == [f"{number}.png" for number in range(1, 7)]
