"""A day's clips in the bin: opening them, working in them, and the memory that takes."""

import threading
from contextlib import contextmanager, suppress

import psutil

SAMPLE_INTERVAL = 0.5  # seconds


def measure_bin(driver, card, folder, visits=10, seconds=60.0):
    """Each figure and its target, by name. After `visits` to clips, analysis goes on for `seconds`."""
    session, commands = driver.session, driver.window.commands
    count, project = len([*card.iterdir()]), folder / "day.stabilizer"

    def is_open():
        return len(session.project.clips) == count and session.preview.frame

    with _memory_samples() as megabytes:
        opened = driver.until(is_open, lambda: commands.open([card]))
        for _ in range(visits):  # too quickly for their analyses to finish
            driver.until(lambda: session.preview.motion, lambda: driver.choose("Next clip"))
        driver.pause(seconds / 60, lambda: session.change_setting("max_zoom", 1.3))
        for command in "Apply to all", "Undo", "Redo", "Select all clips":
            driver.pause(seconds / 60, lambda command=command: driver.choose(command))
        driver.pause(seconds, lambda: session.save(project))
        ready = sum(session.analyses.of(clip).figures is not None for clip in session.project.clips)
        driver.until(lambda: not session.clip, commands.new_project)
        reopened = driver.until(is_open, lambda: commands.open([project]))
    return {
        f"A folder of {count} clips opens, s": (opened, "under 2"),
        "Their project opens, s": (reopened, "under 2"),
        f"Clips analysed after {seconds:g} s more": (ready, ""),
        "Longest stall, s": (driver.take_stall(), "under 0.1"),
        "Peak memory with the workers, GB": (max(megabytes) / 1000, "under 1.5"),
    }


@contextmanager
def _memory_samples():
    """A growing list of the resident megabytes of this process and its children, with shared pages twice."""
    samples, done, own = [], threading.Event(), psutil.Process()

    def sample():
        while not (samples and done.wait(SAMPLE_INTERVAL)):
            with suppress(psutil.Error):  # a worker has ended
                samples.append(sum(each.memory_info().rss for each in [own, *own.children(True)]) / 1e6)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()
