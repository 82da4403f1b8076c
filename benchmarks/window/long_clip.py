"""One long clip: its first preview, scrubbing, edits, playback and export."""

from dataclasses import replace
from functools import partial

import numpy as np


def measure_clip(driver, clip, folder, seconds=10.0, repeats=15):
    """Each figure and its target, by name. `seconds` is how long it plays and exports."""
    session, preview, playhead = driver.session, driver.session.preview, driver.session.playhead
    random = np.random.default_rng(0)

    first = driver.until(
        lambda: preview.frame and preview.frame.result, lambda: driver.window.commands.open([clip])
    )
    driver.pause(seconds)
    grown = preview.plan_summary.times[-1]
    early_scrubs, early_misses, _ = _scrub(driver, random.uniform(0, playhead.duration, repeats))
    driver.until(lambda: _is_settled(preview))
    analysis_stall = driver.take_stall()

    scrubs, misses, exact = _scrub(driver, random.uniform(0, playhead.duration, repeats))
    slider = driver.find("Steadiness")
    positions = np.linspace(slider.minimum(), slider.maximum(), repeats + 2)[1:-1] + slider.singleStep()
    slides = [_edit(driver, lambda to=to: slider.setValue(round(to))) for to in positions]
    session.keyframes.toggle("roll")
    playhead.seek(playhead.time + 1)
    keys = [
        _edit(driver, lambda to=to: session.change_setting("roll", to))
        for to in random.uniform(1, 5, repeats)
    ]
    whole_plan = driver.until(lambda: preview.is_as_exported) + keys[-1]
    editing_stall = driver.take_stall()

    driver.until(lambda: _is_settled(preview), lambda: playhead.seek(0))
    shown = set()
    session.events.subscribe(lambda: preview.frame and shown.add(preview.frame.time), "frame")
    played = driver.pause(min(seconds, 0.9 * playhead.duration), lambda: playhead.play(1))
    rate = len(shown) / played
    playhead.pause()

    session.edit_clip(lambda clip: replace(clip, destination=folder))
    driver.pause(seconds, lambda: driver.choose("Export"))
    session.queue.cancel_all()
    return {
        "First steadied preview, s": (first, "under 3"),
        f"Steadied after {seconds:g} s more, s of the clip": (grown, ""),
        "Scrubbing during analysis, median, s": (np.median(early_scrubs), "under 0.1"),
        "Scrubbing during analysis, worst, s": (max(early_scrubs), ""),
        "That picture's distance from the playhead, worst, s": (max(early_misses), ""),
        "Scrubbing, median, s": (np.median(scrubs), "under 0.1"),
        "Scrubbing, worst, s": (max(scrubs), ""),
        "Its picture's distance from the playhead, worst, s": (max(misses), ""),
        "The exact frame after that, s": (exact, ""),
        "Slider to new picture, median, s": (np.median(slides), "under 0.3"),
        "Slider to new picture, worst, s": (max(slides), ""),
        "Keyframe to new picture, median, s": (np.median(keys), "under 0.3"),
        "Keyframe to new picture, worst, s": (max(keys), ""),
        "The whole plan after that, s": (whole_plan, ""),
        "Playback, frames a second": (rate, "the clip's rate"),
        "Longest stall during analysis, s": (analysis_stall, "under 0.1"),
        "Longest stall during edits, s": (editing_stall, "under 0.1"),
        "Longest stall in playback and export, s": (driver.take_stall(), "under 0.1"),
    }


def _is_settled(preview):
    frame = preview.frame
    is_fresh = frame and frame.is_exact and frame.request.time == preview.playhead.time
    return is_fresh and preview.is_as_exported and frame.request.plan is preview.plan_summary.plan


def _scrub(driver, times):
    """How long a picture takes to follow each jump, how far off it is, and when the last is exact."""
    preview, playhead = driver.session.preview, driver.session.playhead
    playhead.set_scrubbing(True)
    delays, misses = [], []
    for time in times:
        delays.append(
            driver.until(lambda: preview.frame.request.time == playhead.time, partial(playhead.seek, time))
        )
        misses.append(abs(preview.frame.time - playhead.time))
    return delays, misses, driver.until(lambda: preview.frame.is_exact, lambda: playhead.set_scrubbing(False))


def _edit(driver, act):
    """The seconds until the picture shows an edit. The last one's whole plan may still be under way."""
    session = driver.session

    def shows():
        plan = session.preview.frame.request.plan
        return replace(plan.settings, start=0, end=None) == session.clip.settings

    driver.pause(0.5)
    return driver.until(shows, act)
