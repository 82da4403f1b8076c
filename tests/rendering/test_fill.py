"""The border fill from end to end, on a shot whose rim is hidden, so that the true border is known."""

from contextlib import closing
from functools import cache

import av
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
def motion(source):
    return stabilizer.analyze(source, stabilizer.Settings(**FILL))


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


def rendered(plan, source, device=None, indices=range(6, 18)):
    with stabilizer.Renderer(plan, source, device=device) as renderer:
        return {index: renderer.render(index=index) for index in indices}


@pytest.fixture(params=["opencl", "opencv"])
def choice(request):
    return request.config.getoption("--device") if request.param == "opencl" else "opencv"


@pytest.mark.parametrize(
    "changes", [{}, {"size": "160x90"}, {"aspect": "4:3"}, {"interpolation": "lanczos", "roll": 2}], ids=str
)
def test_the_border_is_what_the_camera_saw(source, motion, choice, changes):
    plan, repeated = planned(motion, **changes), planned(motion, **changes, border="edge")
    error = border_error(plan, rendered(plan, source, choice))
    assert error < 3
    assert error < 0.4 * border_error(repeated, rendered(repeated, source, choice))


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv422p10le", "nv12", "yuva444p", "gbrp16le"])
def test_every_format_is_filled(motion, choice, pixels):
    frames = [av.VideoFrame.from_ndarray(each.copy()).reformat(format=pixels) for each in uncut()[SHOWN]]
    plan = planned(motion)
    with stabilizer.Renderer(plan, provider=frames.__getitem__, device=choice) as renderer:
        results = {index: renderer.render(index=index).to_ndarray(format="rgba") for index in range(8, 16)}
    assert border_error(plan, {index: each[..., :3] for index, each in results.items()}) < 4
    assert all(each[..., 3].min() == 255 for each in results.values())


@pytest.mark.parametrize(("dtype", "channels"), [("float16", np.s_[:]), ("float32", 1)])
def test_floats_are_filled_beyond_white(motion, choice, dtype, channels):
    plan, frames = planned(motion), (uncut()[SHOWN][..., channels] / 64).astype(dtype)
    with stabilizer.Renderer(plan, provider=frames.__getitem__, device=choice, check=False) as renderer:
        result = 64.0 * renderer.render(index=12)
    wanted, outside = truth(plan, 12)
    assert np.median(np.abs(result - wanted[..., channels])[outside]) < 3


@pytest.mark.parametrize("matrix", [(0, 1, -1, 0), (-1, 0, 0, 1), (0, 1, 1, 0)], ids=str)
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


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_each_field_is_filled_for_its_own_moment(choice, order, tmp_path):
    frames = uncut()[SHOWN][::2].copy()
    frames[:, order[1] :: 2] = uncut()[SHOWN][1::2, order[1] :: 2]
    make_clip(tmp_path / "woven.mkv", frames, pixels="yuv444p")
    ffmpeg(tmp_path, f"-i woven.mkv -vf setfield={'tb'[order[0]]}ff -flags +ildct+ilme -crf 6 in.mkv")
    source = tmp_path / "in.mkv"
    plan = planned(stabilizer.analyze(source, stabilizer.Settings(**FILL)))
    assert len(plan) == COUNT
    whole = colours(stabilizer.render(source, plan, device=choice).output)
    for index, result in rendered(plan, source, choice, (14, 3, 9)).items():
        np.testing.assert_array_equal(result, whole[index // 2])
    for field, parity in enumerate(order):
        results = {index + field: whole[index // 2] for index in range(6, 18, 2)}
        assert border_error(plan, results, np.s_[parity::2]) < 5


def test_a_letterbox_is_kept_and_never_sampled(choice, tmp_path):
    barred = np.pad(uncut()[SHOWN], [(0, 0), (30, 30), (0, 0), (0, 0)])
    source = lossless(tmp_path / "in.mkv", barred)
    plan = planned(stabilizer.analyze(source, stabilizer.Settings(**FILL)))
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


def test_nothing_crosses_a_cut(choice, tmp_path):
    source = lossless(tmp_path / "in.mkv", two_shots())
    plan = planned(stabilizer.analyze(source, stabilizer.Settings(**FILL)))
    assert plan.cuts == (COUNT,)
    for index, result in rendered(plan, source, choice, range(COUNT - 4, COUNT + 4)).items():
        assert not result[..., 2 if index < COUNT else 0].any()


@pytest.mark.parametrize("lookahead", [0, 5])
def test_live_fills_from_what_has_come(choice, lookahead):
    def errors(border):
        """Those of each result's border, against the view of the scene that its middle shows."""
        settings = stabilizer.Settings(**FILL | {"border": border})
        with stabilizer.Live(settings, lookahead=lookahead, rate=30, device=choice) as live:
            results = [*map(live.push, uncut()[SHOWN]), *live.flush()][lookahead:]
        for picture, result in zip(uncut()[10:, ..., 1], np.array(results)[10:, ..., 1], strict=True):
            start = np.float32([[1, 0, RIM + 30], [0, 1, RIM + 30]])
            start[:, 2] = cv2.minMaxLoc(cv2.matchTemplate(picture, result[30:-30, 30:-30], cv2.TM_SQDIFF))[2]
            view = cv2.findTransformECC(result[30:-30, 30:-30], picture, start)[1]
            view[:, 2] -= view[:, :2] @ [30, 30]
            at = np.float32((identity_mesh(*SIZE[::-1]) * np.subtract(SIZE, 1)) @ view[:, :2].T + view[:, 2])
            outside = ((at < RIM - 1) | (at > np.add(SIZE, RIM))).any(-1)
            yield from np.abs(result - cv2.remap(picture, at, None, cv2.INTER_CUBIC).astype(int))[outside]

    assert np.median([*errors("fill")]) < 0.5 * np.median([*errors("edge")])


def test_live_fills_nothing_across_a_cut_under_a_logo():
    pictures = two_shots()
    pictures[:, 20:60, 20:100] = uncut()[0, 100:140, 100:180] * [0, 1, 0]
    with stabilizer.Live(stabilizer.Settings(**FILL), lookahead=3, rate=30) as live:
        results = np.array([*map(live.push, pictures), *live.flush()][3:])
    assert not results[:COUNT, ..., 2].any()
    assert not results[COUNT:, ..., 0].any()


def test_filters_and_a_comparison_leave_the_fill_as_it_is(source, motion):
    plain = rendered(planned(motion), source, indices=[12])[12]
    chains = {"pre": "convolution=0 0 0 0 1 0 0 0 0:0 0 0 0 1 0 0 0 0:0 0 0 0 1 0 0 0 0:0rdiv=0.5"}
    both = rendered(
        planned(motion, compare=True, post="transpose,transpose", **chains), source, indices=[12]
    )[12]
    np.testing.assert_array_equal(both[:, :320], uncut()[SHOWN][12])
    assert np.abs(np.minimum(both[:, 320:] * [1, 2, 1], 255) - plain).max() < 5


def test_the_debug_view_tints_what_is_filled_and_moves_the_tracks_along(source, motion):
    plan, debug_plan = planned(motion), planned(motion, debug_view=True)
    plain, debug = (rendered(each, source, indices=[12])[12].astype(int) for each in (plan, debug_plan))
    outside = cv2.erode(np.uint8(truth(plan, 12)[1]), np.ones((5, 5))) > 0
    assert np.median(np.abs(debug - (0.6 * plain + 0.4 * 255 * np.array(FILL_TINT)))[outside]) < 1
    assert (debug == plain).all(-1)[30:-30, 30:-30].mean() > 0.6
    request = PreviewRequest(source, None, None, plan, 12.5 / 30, ViewOptions(points=True, result=False))
    with closing(Previewer()) as previewer:
        x, y = np.int32(plan.to_output(previewer.render(request).points.positions, 12) * SIZE).T
    shown = (x >= 0) & (x < SIZE[0]) & (y >= 0) & (y < SIZE[1])
    assert (debug != plain).any(-1)[y[shown], x[shown]].mean() > 0.98


def test_a_preview_is_filled_at_its_own_size(source, motion):
    plan = planned(motion)
    request = PreviewRequest(source, None, None, plan, 12.5 / 30, ViewOptions(None))
    with closing(Previewer()) as previewer:
        whole = previewer.render(request).result.bgra[..., 2::-1]
        draft = previewer.render(request._replace(view=ViewOptions((160, 90)), draft=True)).result.bgra
    np.testing.assert_array_equal(whole, rendered(plan, source, indices=[12])[12])
    assert border_error(plan, {12: draft[..., 2::-1]}) < 4
