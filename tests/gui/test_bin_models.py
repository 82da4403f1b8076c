"""The bin's logic, without Qt."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from stabilizer import Settings, SourceError
from stabilizer.batch.projects.clip import ProjectClip, with_look
from stabilizer.gui.models.bin.recordings import split, with_recordings
from stabilizer.gui.models.bin.relinking import find_moves, relinked
from stabilizer.gui.models.bin.scanning import scan
from stabilizer.gui.models.bin.troubles import notable_troubles
from stabilizer.preview import ClipFigures, SpanKind, read_poster
from stabilizer.preview.clip_summary import summarise_clip
from tests.media import make_clip

A, B, C = PARTS = tuple(map(Path, "abc"))


def never():
    return False


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return [folder / name for name in names]


def test_a_card_gives_its_clips_and_nothing_else(tmp_path):
    clips = touch(
        tmp_path, "DCIM/100GOPRO/GX010001.MP4", "DCIM/Camera01/VID_20240101_120000_00_007.mp4",
        "PRIVATE/AVCHD/BDMV/STREAM/00000.MTS", "PRIVATE/M4ROOT/CLIP/C0001.MP4",
        "PRIVATE/M4ROOT/SUB/C0002S03.MP4", "shoot/take 2.mov", "shoot/Take 10.mov",
    )  # fmt: skip
    touch(
        tmp_path, "DCIM/100GOPRO/GL010001.LRV", "DCIM/100GOPRO/GX010001.THM", "DCIM/100GOPRO/GOPR0002.JPG",
        "DCIM/100GOPRO/._GX010001.MP4", "DCIM/100GOPRO/GX010001-2.stable.MP4", ".Trashes/a.mp4",
        "DCIM/Camera01/LRV_20240101_120000_01_007.mp4", "PRIVATE/M4ROOT/SUB/C0001S03.MP4",
        "$RECYCLE.BIN/b.mp4",
        "PRIVATE/M4ROOT/THMBNL/C0001T01.JPG", "shoot/Proxy/take 2.mp4", "shoot/take 2_Proxy.mov",
    )  # fmt: skip
    make_clip(clips[2].with_suffix(".ts")).replace(clips[2])
    found = scan([tmp_path], [], never)
    assert (found.recordings, found.first_good) == ([(each,) for each in clips], clips[2])
    assert scan(sorted(clips[0].parent.iterdir()), [], never).recordings == [(clips[0],)]
    (link := tmp_path / ".link").symlink_to(tmp_path / "shoot")
    assert scan([link], clips, never) == ([], clips[-2:], None)
    with pytest.raises(SourceError, match="No clip was found in"):
        scan([tmp_path / "PRIVATE/M4ROOT/THMBNL"], [], never)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([(A, {"start": 1})], [("abc", {"start": 1})]),
        ([(C, {}), (B, {"roll": 2})], [("abc", {"roll": 2})]),
        ([(A, {"roll": 1}), (A, {"roll": 2})], [("abc", {"roll": 1}), ("abc", {"roll": 2})]),
        ([(B, {"start": 1})], [("b", {"start": 1}), ("a", {}), ("c", {})]),
        ([(A, {"roll": 1}), (B, {"roll": 2})], [("a", {"roll": 1}), ("b", {"roll": 2}), ("c", {})]),
    ],
)
def test_chapters_that_come_later_join_the_others_unless_an_edit_would_be_lost(before, after):
    clips = with_recordings([ProjectClip(path, Settings(**values)) for path, values in before], [PARTS])
    assert [("".join(map(str, clip.parts)), clip.settings) for clip in clips] == [
        (names, Settings(**values)) for names, values in after
    ]


def test_the_parts_of_a_recording_keep_its_framing():
    clip = ProjectClip(A, Settings(aspect="9:16", roll=2, strength=50, start=3), later_parts=(B,))
    assert [each.settings for each in split(clip)] == [Settings(aspect="9:16", roll=2, strength=50)] * 2


def test_a_look_leaves_out_only_what_cannot_go_with_a_clip():
    look = Settings(full_frame=True, straighten=True, strength=40, codec="vp9", roll=9)
    assert with_look(Settings(speed=4, border="blur", model="similarity", crf=9), look) == Settings(
        speed=4, straighten=True, strength=40, crf=9
    )
    assert with_look(Settings(lens="off", border="blur"), look) == Settings(
        lens="off", full_frame=True, strength=40
    )


def test_one_found_file_leads_to_those_that_moved_with_it_and_to_no_namesake(tmp_path):
    names = "100/a.mp4", "101/b.mp4", "100/deep/c.mp4", "100/d.mp4", "../other/a.mp4", "101/b.gcsv"
    old = [(tmp_path / "card" / name).resolve() for name in names]
    new = touch(tmp_path / "copy", "day/a.mp4", "101/b.mp4", "day/deep/c.mp4", "day/best/d.mp4", "101/b.gcsv")
    clips = [ProjectClip(path, Settings(gyro=old[5]) if path == old[1] else Settings()) for path in old[:5]]
    found = relinked(clips, find_moves(clips, old[0], new[0], never))
    assert [clip.source for clip in found] == [*new[:4], old[4]]
    assert found[1].settings.gyro == new[4]


@pytest.mark.parametrize(
    ("options", "shape"),
    [({}, (96, 192)), ({"matrix": (0, 1, -1, 0)}, (108, 54)), ({"aspect": Fraction(1, 2)}, (108, 108))],
)
def test_a_poster_is_upright_and_has_square_pixels(tmp_path, options, shape):
    red = np.full((32, 64, 3), (200, 30, 30), np.uint8)
    poster = read_poster(make_clip(tmp_path / "a.mp4", [red] * 6, **options), None)
    assert (poster.image.bgra.shape[:2], poster.duration) == (shape, pytest.approx(0.2))
    assert poster.image.bgra[9, 9] == pytest.approx((30, 30, 200, 255), abs=4)


@pytest.mark.parametrize(("transfer", "white"), [(16, 0.58), (18, 0.75)])
def test_a_poster_shows_the_white_of_pq_and_hlg_alike(tmp_path, transfer, white):
    grey = np.full((32, 64, 3), round(255 * white), np.uint8)
    path = make_clip(tmp_path / "a.mp4", [grey], tags={"color_trc": transfer, "color_primaries": 9})
    assert read_poster(path, None).image.bgra[9, 9, :3] == pytest.approx([194] * 3, abs=4)


@pytest.mark.parametrize(
    ("removed", "shares", "expected"),
    [
        (0.89, {SpanKind.CROP_LIMITED: 0.23, SpanKind.UNTRACKED: 0.01, SpanKind.CUT: 0}, []),
        (0.19, {SpanKind.CROP_LIMITED: 0.03}, ["Held back by the zoom limit, with 81% of the shake left"]),
        (0.12, {}, []),  # there was little to remove
        (0.76, {SpanKind.UNTRACKED: 0.09}, ["Not tracked in 9% of the clip"]),
    ],
)
def test_the_zoom_limit_needs_a_look_only_if_much_shake_is_left(removed, shares, expected):
    assert [*notable_troubles(ClipFigures(removed, 0.76, shares, ())).values()] == expected


def test_a_clip_with_a_varying_rate_has_its_rows_length(tmp_path):
    path = make_clip(
        tmp_path / "a.mp4", [np.zeros((48, 64, 3), np.uint8)] * 12, timestamps=[0, *range(7, 18)]
    )
    assert summarise_clip(path, None).duration == pytest.approx(18 / 30)
    assert read_poster(path, None).duration == pytest.approx(18 / 30)
