"""Prints how quickly the window answers. With no display, put xvfb-run in front."""

import argparse
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PyQt6.QtCore import QEventLoop, Qt, QTimer
from rich.console import Console
from rich.table import Table

from stabilizer.clips.generate import SyntheticShot, write_clip
from stabilizer.gui.models.preview import THUMBNAILS
from stabilizer.gui.widgets.application import prepare
from stabilizer.gui.widgets.controls import Control
from stabilizer.gui.widgets.window import Window

BEAT = 5  # milliseconds


def wait(condition, act=lambda: None):
    """Act, then run the event loop until the condition holds. Returns the time, and the longest stall."""
    loop, timer, beats = QEventLoop(), QTimer(), [time.perf_counter()]

    def beat():
        beats.append(time.perf_counter())
        if condition():
            loop.quit()

    timer.setTimerType(Qt.TimerType.PreciseTimer)
    timer.timeout.connect(beat)
    act()
    timer.start(BEAT)
    loop.exec()
    timer.stop()
    return beats[-1] - beats[0], np.diff(beats).max()


def measure(window, clip, folder, seconds=10.0, repeats=9):
    """By name: the figure and its target."""
    session, head = window.session, window.session.playhead

    def until(condition, act=lambda: None):
        taken = wait(lambda: condition() or (session.message and session.message.bad), act)
        if session.message and session.message.bad:
            raise SystemExit(session.message.text)
        return taken

    def current():
        request = session.picture and session.picture.request
        fresh = request and request.plan and request.plan.settings == session.entry.settings
        return fresh and request.time == head.time

    def delay(act, value):
        until(lambda: session.shake_removed is not None)
        return until(current, lambda: act(value))[0]

    _, analysis_stall = until(
        lambda: current() and len(session.thumbnails) == THUMBNAILS, lambda: window.open([clip])
    )
    places = np.random.default_rng(0).uniform(0, head.duration, repeats)
    seeks = [delay(head.seek, place) for place in places]
    slider = window.findChild(Control, "smoothness").slider
    slides = [delay(slider.setValue, 28 + 2 * step) for step in range(repeats)]

    delay(head.seek, 0)
    shown = []
    session.on(lambda: shown.append(session.picture.request.time), "picture")
    head.play(1)
    end = time.perf_counter() + min(seconds, 0.9 * head.duration)
    played, _ = until(lambda: time.perf_counter() > end)
    head.play(0)

    window.exporter.set_destination(str(folder))
    _, export_stall = wait(lambda: not session.queue.unfinished, window.export)
    if not session.queue.items[0].output:
        raise SystemExit(session.message.text)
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
    clip, application = parser.parse_args().clip, prepare()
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
