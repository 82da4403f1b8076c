"""Prints how quickly the window answers. With no display, put xvfb-run in front."""

import argparse
import os
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PyQt6.QtCore import QEventLoop, Qt, QTimer
from rich.console import Console
from rich.table import Table

from stabilizer.clips.generate import SyntheticShot, write_clip
from stabilizer.gui.widgets.application import configured_application
from stabilizer.gui.widgets.controls.value import ValueControl
from stabilizer.gui.widgets.window import Window

POLL_INTERVAL = 5  # milliseconds


def wait(condition, act=lambda: None):
    """Act, then run the event loop until the condition holds. Returns the time, and the longest stall."""
    loop, timer = QEventLoop(), QTimer()
    polled_at = [time.perf_counter()]

    def poll():
        polled_at.append(time.perf_counter())
        if condition():
            loop.quit()

    timer.setTimerType(Qt.TimerType.PreciseTimer)
    timer.timeout.connect(poll)
    act()
    timer.start(POLL_INTERVAL)
    loop.exec()
    timer.stop()
    return polled_at[-1] - polled_at[0], np.diff(polled_at).max()


def measure(window, clip, folder, seconds=10.0, repeats=9):
    """Drive a window through a clip. Returns each figure and its target, by name."""
    session, playhead = window.session, window.session.playhead

    def until(condition, act=lambda: None):
        taken = wait(lambda: condition() or session.notices.has_error, act)
        if session.notices.has_error:
            raise SystemExit(session.notices.current.text)
        return taken

    def is_up_to_date():
        request = session.preview.frame and session.preview.frame.request
        fresh = request and request.plan and request.plan.settings == session.clip.settings
        return fresh and request.time == playhead.time

    def delay(act, value):
        until(lambda: session.preview.shake_removed is not None)
        return until(is_up_to_date, lambda: act(value))[0]

    _, analysis_stall = until(
        lambda: is_up_to_date() and session.preview.frames.thumbnail_at(0.99 * playhead.duration),
        lambda: window.commands.open([clip]),
    )
    times = np.random.default_rng(0).uniform(0, playhead.duration, repeats)
    seeks = [delay(playhead.seek, moment) for moment in times]
    slider = window.findChild(ValueControl, "smoothness").slider
    slides = [delay(slider.setValue, 28 + 2 * step) for step in range(repeats)]

    delay(playhead.seek, 0)
    shown = []
    session.events.subscribe(lambda: shown.append(session.preview.frame.request.time), "frame")
    playhead.play(1)
    end = time.perf_counter() + min(seconds, 0.9 * playhead.duration)
    played, _ = until(lambda: time.perf_counter() > end)
    playhead.pause()

    session.edit_clip(lambda clip: replace(clip, destination=folder))
    _, export_stall = wait(lambda: not session.queue.unfinished, window.menus.actions["Export"].trigger)
    if not session.queue.items[0].output:
        raise SystemExit(session.notices.current.text)
    return {
        "Playback, frames a second": (len(set(shown)) / played, "the clip's rate"),
        "Slider to new picture, median, s": (np.median(slides), "under 0.3"),
        "Slider to new picture, worst, s": (max(slides), ""),
        "Seek, median, s": (np.median(seeks), "under 0.5"),
        "Seek, worst, s": (max(seeks), ""),
        "Longest stall during analysis, s": (analysis_stall, "under 0.1"),
        "Longest stall during export, s": (export_stall, "under 0.1"),
    }


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.window", description=__doc__)
    parser.add_argument("clip", type=Path, nargs="?", help="by default, a generated minute of 1080p")
    clip = parser.parse_args().clip
    application = configured_application()
    with TemporaryDirectory() as folder:
        clip = clip or write_clip(
            Path(folder, "minute.mp4"), SyntheticShot(1800, (1920, 1080)).pictures(), crf=18
        )
        os.environ["STABILIZER_CACHE"] = folder  # so that the analysis is really done
        window = Window(Path(folder))
        window.resize(1280, 720)
        window.show()
        application.processEvents()
        try:
            figures = measure(window, clip, Path(folder))
        finally:
            window.shut_down()
    table = Table("Measure", "Figure", "Target", title=f"The window, on {application.platformName()}")
    for name, (figure, target) in figures.items():
        table.add_row(name, f"{figure:.3f}", target)
    Console().print(table)


if __name__ == "__main__":
    main()
