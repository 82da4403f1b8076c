"""Proxies: how they look, how they are made, and their file in the cache."""

import os
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

import stabilizer
from stabilizer import Settings
from stabilizer.pipeline.cache.entries import Cache
from stabilizer.preview import (
    ClipProxies,
    Composer,
    Pace,
    Previewer,
    PreviewRequest,
    ViewOptions,
)
from stabilizer.preview.analysing import analyse_clip
from stabilizer.preview.proxies import coding
from stabilizer.preview.proxies.store import SLOTS, ProxyStore
from stabilizer.video.read.opening import open_clip
from tests.media import make_clip, small_pictures, woven

pytestmark = pytest.mark.slow

GOP = {"g": "10", "sc_threshold": "0", "bf": "2"}
HDR = {"pixels": "yuv420p10le", "tags": {"color_trc": 16, "color_primaries": 9, "colorspace": 9}}
KINDS = {
    "plain.mp4": {},
    "turned_anamorphic.mp4": {"matrix": (0, 1, -1, 0), "aspect": 2},
    "hdr.mp4": HDR,
    "late.ts": {"timestamps": range(900, 930)},
    "variable.mkv": {
        "timestamps": [33 * i + 700 * (i > 12) for i in range(30)],
        "time_base": Fraction(1, 1000),
    },
    "unseekable.avi": {},
    "alpha.mov": {"codec": "png", "pixels": "rgba", "options": {}},
    "grey.mkv": {"codec": "ffv1", "pixels": "gray16le", "options": {}},
}


def source_of(kind, folder):
    pictures = small_pictures(frames=30)
    if kind == "images":
        for number, picture in enumerate(pictures):
            cv2.imwrite(str(folder / f"{number:02}.png"), picture)
        return folder / "%02d.png"
    if kind == "parts":
        return tuple(make_clip(folder / f"{at}.mp4", pictures[at : at + 15], options=GOP) for at in (0, 15))
    return make_clip(folder / kind, pictures, **({"options": GOP} | KINDS[kind]))


def fill(proxies, time=0.0):
    while proxies.filler.fill(time):
        pass


def stored_times(store):
    return np.array([store.time_of(slot) for slot in np.flatnonzero(store.filled)])


def difference(first, second):
    """Between two images, in levels: of their mean colours, and of their pixels without the finest detail."""
    assert first.full_size == second.full_size
    a, b = (cv2.resize(each.bgra, (40, 24), interpolation=cv2.INTER_AREA) * 1.0 for each in (first, second))
    return np.abs((a - b).mean((0, 1))).max(), np.abs(a - b).mean()


@pytest.mark.parametrize("kind", [*KINDS, "images", "parts"])
def test_a_proxy_looks_like_the_frame_of_its_time(kind, tmp_path):
    request = PreviewRequest(source_of(kind, tmp_path), None, None)
    with closing(ClipProxies(request)) as proxies, closing(Previewer()) as previewer:
        while proxies.filler.survey():
            pass
        surveyed = stored_times(proxies.store)
        assert len(surveyed) >= {"unseekable.avi": 1, "late.ts": 1, "parts": 1}.get(kind, 3)
        fill(proxies, 0.5)
        assert len(stored_times(proxies.store)) >= 10
        for time in *surveyed[-2:], *stored_times(proxies.store)[[3, -1]]:
            proxy = proxies.stand_in(request._replace(time=time + 0.01))
            draft = Composer().compose(request, proxies.info, proxy)
            assert (draft.time, draft.is_exact) == (time, False)
            colour, detail = difference(
                draft.original, previewer.render(request._replace(time=time)).original
            )
            assert colour < 2
            assert detail < 3


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("plain.mp4", [20, 10, 10, 0]), ("parts", [25, 10, 15, 0]), ("late.ts", [20, 10, 10, 0])],
)
def test_a_sync_frame_is_the_one_that_reading_through_gives(kind, expected, tmp_path):
    with open_clip(source_of(kind, tmp_path)) as clip:
        found = [clip.sync_frame(index / 30) for index in (28, 14, 17, 3)]
        frames = [*clip.frames()]
    for timed, index in zip(found, expected, strict=True):
        assert timed.time == frames[index].time
        assert np.array_equal(timed.frame.planes[0], frames[index].frame.planes[0])


def test_an_interlaced_proxy_is_of_the_first_field(tmp_path):
    path = make_clip(tmp_path / "a.mp4", woven((1, 0)), options={"flags": "+ildct", "x264-params": "bff=1"})
    with open_clip(path) as clip, ProxyStore(clip) as store:
        frame = next(clip.frames()).frame
        store.add(0, frame)
        luma = store.read(0).planes[0][..., 0]
    later, first = (cv2.resize(frame.field(row).planes[0], (160, 96)).astype(int) for row in (0, 1))
    assert np.abs(first - luma).mean() < 0.7 * np.abs(later - luma).mean()


@pytest.mark.parametrize(
    "settings", [{}, {"aspect": "9:16"}, {"full_frame": True}, {"post": "pad=400:200,vignette"}, {"speed": 3}]
)
def test_a_draft_is_framed_as_the_exact_frame_of_its_time(clip, motion, settings, monkeypatch):
    monkeypatch.setattr(coding, "PIXELS", 160 * 96)
    plan = stabilizer.plan(motion, Settings(start=0.3, end=1.1, **settings))
    request = PreviewRequest(clip, None, None, plan, 0.3, ViewOptions(mesh=True, points=True))
    with closing(ClipProxies(request)) as proxies, closing(Previewer()) as previewer:
        fill(proxies)
        draft = Composer().compose(request, proxies.info, proxies.stand_in(request))
        exact = previewer.render(request._replace(time=draft.time))
    assert draft.error == ""
    assert 0.3 <= draft.time == exact.time < 0.6
    assert np.array_equal(draft.mesh, exact.mesh)
    assert np.array_equal(draft.points.positions, exact.points.positions)
    assert difference(draft.result, exact.result)[1] < 3.5


def test_outside_a_motion_of_part_of_the_clip_the_original_shows(clip):
    plan = stabilizer.plan(stabilizer.analyze(clip, Settings(start=0.5, end=1), device="opencv"))
    with closing(Previewer()) as previewer:
        frames = [previewer.render(PreviewRequest(clip, None, None, plan, i / 30)) for i in (14, 15, 29, 30)]
    assert [each.result is not None for each in frames] == [False, True, True, False]


def test_the_survey_goes_from_coarse_to_fine_and_the_filmstrip_follows(tmp_path):
    path = make_clip(tmp_path / "a.mp4", small_pictures((64, 48), 20) * 8, options=GOP)
    with closing(ClipProxies(PreviewRequest(path, None, None))) as proxies:
        strip = proxies.filmstrip
        assert strip.at(4.1) == (None, False)
        for _ in range(4):
            proxies.filler.survey()
        assert stored_times(proxies.store) * 30 == pytest.approx([0, 40, 80, 120], abs=10.1)
        assert strip.at(4.1) == (None, True)
        assert proxies.update_filmstrip()
        coarse, could_be_better = strip.at(4.1)
        assert (coarse.bgra.shape, could_be_better, proxies.update_filmstrip()) == ((48, 64, 4), False, False)
        fill(proxies)
        assert strip.at(4.1)[0] is coarse
        assert proxies.update_filmstrip()
        assert strip.at(4.1)[0] is not coarse


def test_one_store_reads_what_another_writes_then_or_later(clip):
    with open_clip(clip) as opened, ProxyStore(opened) as reader:
        with ProxyStore(opened) as writer:
            for timed in opened.frames():
                writer.add(timed.time, timed.frame)
            assert (reader.nearest(1), reader.refresh(), reader.refresh()) == (None, True, False)
            assert np.array_equal(reader.read(7).planes[0], writer.read(7).planes[0])
        with ProxyStore(opened) as later:
            assert stored_times(later) == pytest.approx(np.arange(20) / 15)


def test_an_analysis_leaves_the_proxies_of_its_range(clip, tmp_path):
    channel = Mock(told=lambda: Pace.UNWATCHED)
    analyse_clip(clip, Settings(start=0.4, end=1), "opencv", tmp_path, channel)
    with open_clip(clip) as opened, ProxyStore(opened) as store:
        assert stored_times(store) == pytest.approx(np.arange(6, 15) / 15)


@pytest.mark.parametrize("harm", ["cut short", "table", "pictures", "noise", "removed"])
def test_a_harmed_file_is_filled_again(clip, harm):
    request = PreviewRequest(clip, None, None)
    with closing(ClipProxies(request)) as proxies:
        fill(proxies)
        right = [proxies.store.read(slot).planes[0] for slot in range(17)]
    (path,) = Cache().folder.glob("*.proxy")
    data, noise = path.read_bytes(), np.random.default_rng(0).bytes
    harmed = {
        "cut short": data[:-60_000],
        "table": noise(250) + data[250:],
        "pictures": data[:-90_000] + noise(90_000),
        "noise": noise(len(data)),
    }
    path.write_bytes(harmed[harm]) if harm in harmed else path.unlink()
    with closing(ClipProxies(request)) as proxies:
        for slot in range(20):
            proxies.store.read(slot)
        assert proxies.store.filled.sum() < 20
        fill(proxies)
        for slot in 5, 16:
            found = proxies.stand_in(request._replace(time=slot / 15))
            assert found.time == pytest.approx(slot / 15, abs=0.14)
        assert all(np.array_equal(proxies.store.read(slot).planes[0], right[slot]) for slot in (5, 13))


@pytest.mark.parametrize("name", ["STABILIZER_CACHE", "STABILIZER_CACHE_MB"])
def test_without_a_cache_they_are_kept_for_the_while(clip, name, monkeypatch):
    folder = Cache().folder
    monkeypatch.setenv(name, "0" if name.endswith("MB") else str(clip / "not a folder"))
    with closing(ClipProxies(PreviewRequest(clip, None, None))) as proxies:
        fill(proxies)
        assert proxies.store.read(10)
        assert not proxies.store.is_shared
    assert not [*folder.iterdir()]


def test_the_file_is_bounded_whatever_the_clip(clip):
    with open_clip(clip) as opened:
        opened.stated_duration = 36_000
        with ProxyStore(opened) as store:
            assert store.slot_at(35_990) < store.slot_at(36_000) < SLOTS
        info = opened.info
    noise = info.with_geometry(type(info.geometry)(512, 288)).blank()
    for plane in noise.planes:
        plane[...] = np.random.default_rng(0).integers(0, 2, plane.shape) * 255
    assert len(coding.encode(noise, info, (512, 288))) <= coding.MAX_BYTES


def test_proxies_take_at_most_half_of_the_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("STABILIZER_CACHE_MB", "1")
    paths = [Path(tmp_path, f"{age:032}.{kind}") for age, kind in enumerate(["proxy"] * 3 + ["motion"] * 3)]
    for age, path in enumerate(paths):
        path.write_bytes(bytes(200_000))
        os.utime(path, (1000 - age, 1000 - age))
    Cache(tmp_path).enforce_limit(paths[0])
    assert [path.exists() for path in paths] == [True, True, False, True, True, False]
