"""Previews and plan summaries, as a program without Qt would use them."""

from contextlib import closing
from dataclasses import replace

import numpy as np

from stabilizer import Motion, Settings
from stabilizer.api.motion import motion_data
from stabilizer.preview import (
    Previewer,
    PreviewRequest,
    SpanKind,
    ViewOptions,
    summarise_plan,
)


def test_only_frames_in_the_plans_range_have_a_result_and_a_mesh(clip, motion):
    plan = summarise_plan(motion, Settings(start=10 / 30, end=20 / 30)).plan
    request = PreviewRequest(clip, None, "opencv", plan, view=ViewOptions(mesh=True))
    with closing(Previewer()) as previewer:
        before, first, last, after = (
            previewer.render(request._replace(time=round(index / 30, 3))) for index in (9, 10, 19, 20)
        )
    assert np.array_equal(first.mesh, plan.mesh(0))
    assert np.array_equal(last.mesh, plan.mesh(9))
    assert first.result.full_size == last.result.full_size == (320, 180)
    for outside in (before, after):
        assert (outside.result, outside.mesh, outside.original.full_size) == (None, None, (320, 180))


def test_a_plan_is_reused_only_if_render_settings_alone_have_changed(motion):
    first = summarise_plan(motion, Settings())
    filtered = summarise_plan(motion, Settings(post="sobel"), first)
    assert filtered.has_same_path(first)
    assert filtered.plan.settings.post == "sobel"
    assert not summarise_plan(motion, Settings(smoothness=2), first).has_same_path(first)


def test_the_timeline_marks_blurred_frames_once_they_are_to_be_left_out(motion):
    sharpness = np.where(np.arange(len(motion)) == 12, 0.5, 1)
    soft = Motion(replace(motion_data(motion), sharpness=sharpness))
    plain = summarise_plan(soft, Settings())
    skipping = summarise_plan(soft, Settings(skip_blurred=True), plain)
    assert (plain.share_skipped, skipping.share_skipped) == (0, 1 / 40)
    assert {*skipping.spans} - {*plain.spans} == {(*plain.times[12:14], SpanKind.BLURRED)}
