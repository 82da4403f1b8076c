"""The border fill from end to end, on a shot whose rim is hidden, so that the true border is known."""

from contextlib import closing
from functools import cache

import cv2
import numpy as np
import pytest

import stabilizer
from stabilizer.clips.generate import SyntheticShot
from stabilizer.core.geometry import dense_map, identity_mesh
from stabilizer.preview import Previewer, PreviewRequest, ViewOptions
from stabilizer.rendering.overlay import FILL_TINT
from tests.media import colours, make_clip
from tests.video.witness import ffmpeg

pytestmark = pytest.mark.slow

SIZE, RIM, COUNT = (320, 180), 40, 24
SHOWN = np.s_[:, RIM:-RIM, RIM:-RIM]
FILL = {"zoom": "none", "border": "fill", "codec": "ffv1", "smoothness": 2}


@cache
def uncut():
    shot = SyntheticShot(COUNT, (SIZE[0] + 2 * RIM, SIZE[1] + 2 * RIM), shake=3, rumble=6, seed=3)
    return np.array([*shot.pictures()])


def lossless(path, pictures, **clip):
    return make_clip(
        path, pictures, **{"codec": "libx264rgb", "pixels": "rgb24", "options": {"qp": "0"}} | clip
    )


def planned(motion, **changes):
    return stabilizer.plan(motion, stabilizer.Settings(**FILL | changes))


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return lossless(tmp_path_factory.mktemp("fill") / "in.mkv", uncut()[SHOWN])


@pytest.fixture(scope="module")
def motion(source, opened):
    return stabilizer.analyze(source, stabilizer.Settings(**FILL), device=opened)


def truth(plan, index, size=SIZE, bar=0):
    """The output picture as the camera saw it, and which of its pixels lie outside the shown picture."""
    at = dense_map(plan.mesh(index), *size) * np.float32([SIZE[0], SIZE[1] + 2 * bar]) - np.float32([0, bar])
    picture = uncut()[index]
    if size[1] < SIZE[1]:
        picture = cv2.GaussianBlur(picture, (0, 0), 0.4 * SIZE[1] / size[1])
    return cv2.remap(picture, at + np.float32(RIM - 0.5), None, cv2.INTER_CUBIC), (
        (at < 0) | (at > SIZE)
    ).any(-1)


def border_error(plan, results, rows=np.s_[:], bar=0):
    """The filled border's median error in levels. `results` has upright RGB by the plan's index."""
    errors = []
    for index, result in results.items():
        wanted, outside = (each[rows] for each in truth(plan, index, result.shape[1::-1], bar))
        errors.append(np.abs(result[rows] - wanted.astype(float))[outside].mean(-1))
    errors = np.concatenate(errors)
    assert len(errors) > 0.01 * len(results) * result[rows][..., 0].size
    return np.median(errors)


def rendered(plan, source, device, indices=range(6, 18, 3)):
    with stabilizer.Renderer(plan, source, device=device) as renderer:
        return {index: renderer.render(index=index) for index in indices}


@pytest.fixture(params=["opencl", "opencv"])
def choice(request, opened):
    return opened if request.param == "opencl" else "opencv"


@pytest.mark.parametrize(
    "changes", [{}, {"size": "160x90"}, {"aspect": "4:3"}, {"interpolation": "lanczos", "roll": 2}], ids=str
)
def test_the_border_is_what_the_camera_saw(source, motion, choice, changes):
    plan, repeated = planned(motion, **changes), planned(motion, **changes, border="edge")
    error = border_error(plan, rendered(plan, source, choice))
    assert error < 3
    assert error < 0.4 * border_error(repeated, rendered(repeated, source, choice))


def test_any_order_gives_the_pixels_of_a_straight_run(device, source, motion, tmp_path):
    plan = planned(motion, start=0.1)
    whole = colours(stabilizer.render(source, plan, tmp_path / "out.mkv", device=device).output)
    for index, result in rendered(plan, source, device, (20, 0, 11, 10, 12)).items():
        np.testing.assert_array_equal(result, whole[index])


def test_floats_are_filled_beyond_white(motion, choice):
    plan, frames = planned(motion), (uncut()[SHOWN][..., 1] / 64).astype("float16")
    with stabilizer.Renderer(plan, provider=frames.__getitem__, device=choice, check=False) as renderer:
        result = 64.0 * renderer.render(index=12)
    wanted, outside = truth(plan, 12)
    assert np.median(np.abs(result - wanted[..., 1])[outside]) < 3


@pytest.mark.parametrize("matrix", [(0, 1, -1, 0), (-1, 0, 0, 1)], ids=str)
def test_turned_and_mirrored_clips_are_filled(motion, choice, matrix, tmp_path):
    a, b, c, d = matrix
    stored = uncut()[SHOWN][:, :: b + d, :: a + c]
    source = lossless(tmp_path / "in.mp4", stored.swapaxes(1, 2) if b else stored, matrix=matrix)
    plan = planned(motion)
    assert border_error(plan, rendered(plan, source, choice)) < 3


def test_wide_pixels_are_filled(motion, choice, tmp_path):
    tall = [cv2.resize(each, (320, 360), interpolation=cv2.INTER_CUBIC) for each in uncut()[SHOWN]]
    plan, source = planned(motion), lossless(tmp_path / "in.mp4", tall, aspect=2)
    assert border_error(plan, rendered(plan, source, choice)) < 3


@pytest.mark.parametrize(("choice", "order"), [("opencl", (0, 1)), ("opencv", (1, 0))], indirect=["choice"])
def test_each_field_is_filled_for_its_own_moment(choice, opened, order, tmp_path):
    frames = uncut()[SHOWN][::2].copy()
    frames[:, order[1] :: 2] = uncut()[SHOWN][1::2, order[1] :: 2]
    make_clip(tmp_path / "woven.mkv", frames, pixels="yuv444p")
    ffmpeg(tmp_path, f"-i woven.mkv -vf setfield={'tb'[order[0]]}ff -flags +ildct+ilme -crf 6 in.mkv")
    source = tmp_path / "in.mkv"
    plan = planned(stabilizer.analyze(source, stabilizer.Settings(**FILL), device=opened))
    assert len(plan) == COUNT
    whole, indices = colours(stabilizer.render(source, plan, device=choice).output), (14, 3, 9)
    with stabilizer.Renderer(plan, source, device=choice) as renderer:
        for index, result in zip(indices, renderer.render_many(indices=indices, pyav=True), strict=True):
            np.testing.assert_array_equal(result.to_ndarray(format="rgb24"), whole[index // 2])
    for field, parity in enumerate(order):
        results = {index + field: whole[index // 2] for index in range(6, 18, 2)}
        assert border_error(plan, results, np.s_[parity::2]) < 5


def test_a_letterbox_is_kept_and_never_sampled(choice, opened, tmp_path):
    barred = np.pad(uncut()[SHOWN], [(0, 0), (30, 30), (0, 0), (0, 0)])
    source = lossless(tmp_path / "in.mkv", barred)
    plan = planned(stabilizer.analyze(source, stabilizer.Settings(**FILL), device=opened))
    results = rendered(plan, source, choice)
    assert border_error(plan, results, np.s_[30:-30], bar=30) < 2
    for index, result in results.items():
        assert not result[np.r_[:30, -30:0]].any()
        rim = np.r_[32:36, -36:-32]
        assert result[rim].mean() == pytest.approx(
            truth(plan, index, (320, 240), 30)[0][rim].mean(), rel=0.05
        )


def two_shots():
    """The first has no blue, and the second no red."""
    return np.uint8([*uncut()[SHOWN] * [1, 1, 0], *uncut()[SHOWN][:, ::-1, ::-1] * [0, 1, 1]])


def test_nothing_crosses_a_cut(opened, tmp_path):
    source = lossless(tmp_path / "in.mkv", two_shots())
    plan = planned(stabilizer.analyze(source, stabilizer.Settings(**FILL), device=opened))
    assert plan.cuts == (COUNT,)
    for index, result in rendered(plan, source, opened, range(COUNT - 4, COUNT + 4)).items():
        assert not result[..., 2 if index < COUNT else 0].any()


@pytest.mark.parametrize(("choice", "lookahead"), [("opencl", 0), ("opencv", 5)], indirect=["choice"])
def test_live_fills_from_what_has_come(choice, lookahead):
    def errors(border):
        """Those of each result's border, against the view of the scene that its middle shows."""
        settings = stabilizer.Settings(**FILL | {"border": border})
        with stabilizer.Live(settings, lookahead=lookahead, rate=30, device=choice) as live:
            results = [*map(live.push, uncut()[SHOWN]), *live.flush()][lookahead:]
        for picture, result in zip(uncut()[10::3, ..., 1], np.array(results)[10::3, ..., 1], strict=True):
            start = np.float32([[1, 0, RIM + 30], [0, 1, RIM + 30]])
            start[:, 2] = cv2.minMaxLoc(cv2.matchTemplate(picture, result[30:-30, 30:-30], cv2.TM_SQDIFF))[2]
            view = cv2.findTransformECC(result[30:-30, 30:-30], picture, start)[1]
            view[:, 2] -= view[:, :2] @ [30, 30]
            at = np.float32((identity_mesh(*SIZE[::-1]) * np.subtract(SIZE, 1)) @ view[:, :2].T + view[:, 2])
            outside = ((at < RIM - 1) | (at > np.add(SIZE, RIM))).any(-1)
            yield from np.abs(result - cv2.remap(picture, at, None, cv2.INTER_CUBIC).astype(int))[outside]

    assert np.median([*errors("fill")]) < 0.5 * np.median([*errors("edge")])


def test_live_fills_nothing_across_a_cut_under_a_logo(opened):
    pictures = two_shots()
    pictures[:, 20:60, 20:100] = uncut()[0, 100:140, 100:180] * [0, 1, 0]
    with stabilizer.Live(stabilizer.Settings(**FILL), lookahead=3, rate=30, device=opened) as live:
        results = np.array([*map(live.push, pictures), *live.flush()][3:])
    assert not results[:COUNT, ..., 2].any()
    assert not results[COUNT:, ..., 0].any()


def test_filters_and_a_comparison_leave_the_fill_as_it_is(source, motion, opened):
    halved = np.uint8(uncut()[SHOWN] * [1, 0.5, 1] + 0.5)
    with stabilizer.Renderer(planned(motion), provider=halved.__getitem__, device=opened) as renderer:
        plain = renderer.render(index=12)
    chains = {"pre": "convolution=0 0 0 0 1 0 0 0 0:0 0 0 0 1 0 0 0 0:0 0 0 0 1 0 0 0 0:0rdiv=0.5"}
    both = rendered(
        planned(motion, compare=True, post="transpose,transpose", **chains), source, opened, [12]
    )[12]
    np.testing.assert_array_equal(both[:, :320], uncut()[SHOWN][12])
    np.testing.assert_allclose(both[:, 320:], plain.astype(int), atol=1)


def test_the_debug_view_tints_what_is_filled_and_moves_the_tracks_along(source, motion, opened):
    plan, debug_plan = planned(motion), planned(motion, debug_view=True)
    plain, debug = (rendered(each, source, opened, [12])[12].astype(int) for each in (plan, debug_plan))
    outside = cv2.erode(np.uint8(truth(plan, 12)[1]), np.ones((5, 5))) > 0
    assert np.median(np.abs(debug - (0.6 * plain + 0.4 * 255 * np.array(FILL_TINT)))[outside]) < 1
    assert (debug == plain).all(-1)[30:-30, 30:-30].mean() > 0.6
    request = PreviewRequest(source, None, opened, plan, 12.5 / 30, ViewOptions(points=True, result=False))
    with closing(Previewer()) as previewer:
        x, y = np.int32(plan.to_output(previewer.render(request).points.positions, 12) * SIZE).T
    shown = (x >= 0) & (x < SIZE[0]) & (y >= 0) & (y < SIZE[1])
    assert (debug != plain).any(-1)[y[shown], x[shown]].mean() > 0.98


def test_a_preview_is_filled_at_its_own_size(source, motion, opened):
    plan = planned(motion)
    request = PreviewRequest(source, None, opened, plan, 12.5 / 30, ViewOptions(None))
    with closing(Previewer()) as previewer:
        whole = previewer.render(request).result.bgra[..., 2::-1]
        small = request._replace(view=ViewOptions((160, 90)), may_downscale=True)
        draft = previewer.render(small).result.bgra
    np.testing.assert_array_equal(whole, rendered(plan, source, opened, [12])[12])
    assert border_error(plan, {12: draft[..., 2::-1]}) < 4
