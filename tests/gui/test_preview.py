"""The way from a clip to the viewer's frame."""

import shlex
from pathlib import Path

import numpy as np
import pytest
from PyQt6.QtWidgets import (
    QApplication,
)

import stabilizer
from benchmarks.window.driver import Driver
from benchmarks.window.full_bin import measure_bin
from benchmarks.window.long_clip import measure_clip
from stabilizer import Settings
from stabilizer.gui.widgets.viewer.viewport import ViewMode
from stabilizer.pipeline.cache.entries import MotionEntry
from stabilizer.preview import SpanKind
from tests.gui.actions import (
    Key,
    add_filter,
    rgb,
)
from tests.media import make_clip

pytestmark = pytest.mark.slow


def test_the_preview_is_the_renderers_and_a_change_reruns_only_its_stages(user, shaky, motion):
    user.open(shaky)
    first = user.session.preview.plan_summary
    user.click("Action")
    user.press(Key.Key_End)
    plain, second = user.frame(), user.session.preview.plan_summary
    with stabilizer.Renderer(stabilizer.plan(motion, Settings.from_style("action")), shaky) as renderer:
        assert np.abs(rgb(plain.result).astype(int) - renderer.render(index=39)).max() <= 2
    assert second.plan.motion is first.plan.motion
    assert (
        np.abs(np.diff(second.smoothed_path, 2)).sum() < 0.2 * np.abs(np.diff(second.original_path, 2)).sum()
    )

    add_filter(user, "sobel")
    add_filter(user, "avgblur")
    user.click("Move the filter up")
    assert user.session.clip.settings.post == "avgblur,sobel"
    assert not np.array_equal(user.frame().result.bgra, plain.result.bgra)
    assert user.session.preview.plan_summary.has_same_path(second)
    assert not second.has_same_path(first)
    user.click("Remove filter")
    user.press(Key.Key_Space, user.find("Filters"))
    assert (user.session.clip.settings.post, user.find("Filters").count()) == ("", 1)
    assert np.array_equal(user.frame().result.bgra, plain.result.bgra)


def test_a_turned_anamorphic_hdr_clip_is_shown_as_a_player_would(user, with_cached_motion, tmp_path):
    tags = {"color_trc": 16, "color_primaries": 9, "colorspace": 9}
    path = make_clip(tmp_path / "a.mp4", pixels="yuv420p10le", matrix=(0, 1, -1, 0), aspect=2, tags=tags)
    with_cached_motion(path)
    user.window.viewer.set_mode(ViewMode.SPLIT)
    frame = user.open(path)
    assert frame.original.full_size == frame.result.full_size == (96, 320)
    user.session.change_setting("post", "tonemap")
    assert np.array_equal(user.frame().result.bgra, frame.result.bgra)


def test_a_failed_device_is_a_message_and_another_can_be_chosen(user, shaky):
    user.open(shaky)
    user.wait(lambda: user.session.devices.names)
    user.window.commands.choose_device("no such")
    user.wait(lambda: user.session.notices.current)
    assert "no device fits" in user.session.notices.current.text
    user.choose("OpenCV (no filters)")
    preview = user.session.preview
    user.wait(lambda: preview.frame.result and preview.frame.request.device == "opencv")


def test_the_benchmark_runs(user, shaky, copy_of_shaky, tmp_path):
    driver = Driver(user.window)
    (card := tmp_path / "card").mkdir()
    for name in "a.mp4", "b.mp4":
        copy_of_shaky(card / name)
    figures = measure_bin(driver, card, tmp_path, visits=1, seconds=0.1)
    driver.window.commands.new_project()
    figures |= measure_clip(driver, Path(shaky), tmp_path, seconds=0.1, repeats=1)
    assert len(figures) == 23
    assert all(np.isfinite(figure) for figure, _ in figures.values())


def test_full_frame_adds_to_the_motion_and_other_styles_keep_it(user, shaky):
    user.open(shaky)
    preview = user.session.preview
    user.session.edit_clip(lambda clip: clip.with_settings(border="mirror"))
    user.click("Full frame")
    assert user.session.clip.settings == Settings.from_style("full-frame")
    user.wait(lambda: preview.analysis_progress)
    user.click("Cancel analysis")
    user.wait(lambda: preview.plan_summary.plan.settings.full_frame)
    assert preview.draft_reason == "not fully analysed"
    assert preview.plan_summary.plan.motion.missing(Settings(full_frame=True))  # it crops meanwhile
    assert user.find("Advice").text().startswith("Until the clip has been analysed for full frame")

    user.click("Analyse")
    user.wait(lambda: not preview.plan_summary.plan.motion.missing(Settings(full_frame=True)))
    assert MotionEntry(shaky, Settings()).load().fill_trust is not None
    assert "% filled" in user.find("Figures").text()
    measured = preview.motion
    for name in "Walking", "Full frame":
        user.click(name)
        assert preview.analysis_progress is None
        assert user.frame().request.plan.motion is measured

    user.tab("Export")
    user.click("Copy as command")
    assert "--full-frame" in shlex.split(QApplication.clipboard().text())
    user.session.edit_clip(lambda clip: clip.with_settings(border="blur"))
    assert user.session.style.style is None


def test_a_measurement_runs_once_whatever_else_changes(user, shaky):
    user.open(shaky)
    preview = user.session.preview
    user.click("Level the horizon")
    user.tab("Frame")
    user.wait(lambda: preview.analysis_progress)
    running = preview.analysis_progress
    assert "analysed for the horizon" in user.find("Advice").text()
    user.find("Levelling").setValue(50)
    user.session.change_setting("roll", 3.0)
    user.session.range.set(0.2, None)
    assert running is not None
    assert preview.analysis_progress is running
    user.wait(lambda: not preview.missing and preview.plan_summary.plan.motion is preview.motion)
    assert "for levelling" in user.find("Figures").text()
    assert user.find("Advice").text().startswith("Too few lines")  # in a picture of rocks
    assert (0.2, pytest.approx(40 / 30), SpanKind.UNLEVELLED) in preview.spans


def test_a_hyperlapse_plays_and_steps_through_its_chosen_frames(user, shaky):
    user.open(shaky)
    playhead, now = user.session.playhead, [0.0]
    user.tab("Time")
    user.type("Speed", "4x")
    times = user.frame().request.plan.times
    assert "0.3 s long, with no sound" in user.find("Figures").text()
    user.session.change_setting("horizon", "auto")
    user.wait(lambda: not user.session.preview.analysis_progress)
    assert not user.session.preview.needs_analysis
    user.wait(lambda: user.find("Advice").text().startswith("Too few lines"))
    playhead.seek(times[2])
    user.press(Key.Key_Right)
    assert playhead.time == times[3]
    playhead.step(1)
    assert user.frame().time == times[3]
    user.press(Key.Key_2)
    assert user.frame().time == playhead.time > times[3]

    playhead.clock = lambda: now[0]
    playhead.seek(0)
    playhead.play(1)
    now[0] = 0.25
    playhead.tick()
    assert playhead.index == 30
