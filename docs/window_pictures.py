"""Takes the pictures of the window for docs/gui.md, from generated clips: python -m docs.window_pictures."""

import os
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.window.driver import Driver
from stabilizer.clips.generate import SyntheticShot, write_clip
from stabilizer.gui.models.viewer.tools import Tool
from stabilizer.gui.widgets.application import configured_application
from stabilizer.gui.widgets.window import Window
from tests.rig import Rig, write_gcsv

IMAGES = Path(__file__).absolute().with_name("images")
SHOTS = {
    "path": SyntheticShot(180, shake=5, pan=0.8),
    "ridge": SyntheticShot(90, shake=3, seed=1, view=0.35, aim=lambda _: (-250, -180, 0, 0)),
    "climb": SyntheticShot(120, shake=14, seed=2, view=0.4, aim=lambda _: (250, -60, 0, 0)),
    "meadow": SyntheticShot(150, shake=4, seed=3, view=0.3, aim=lambda _: (-380, 260, 0, 0)),
    "scree": SyntheticShot(60, shake=7, seed=4, view=0.3, aim=lambda _: (420, 200, 0, 0)),
}


def footage(folder):
    clips = [write_clip(folder / f"{name}.mp4", shot.pictures(), crf=16) for name, shot in SHOTS.items()]
    rig = Rig(frames=120, size=(640, 360))
    write_gcsv(folder / "bike.gcsv", rig.telemetry(1.7))
    return [*clips, write_clip(folder / "bike.mp4", rig.pictures(), crf=16)]


def take_pictures(driver, clips):
    window, session, preview = driver.window, driver.session, driver.session.preview

    def settle():
        driver.until(lambda: preview.is_as_exported and preview.shake_removed is not None)
        driver.until(lambda: all(session.analyses.of(each).figures for each in session.project.clips))
        driver.pause(1, session.notices.clear)

    def save(name):
        window.grab().save(str(IMAGES / name), quality=88 if name.endswith(".jpg") else 0)

    driver.until(lambda: preview.clip_summary, lambda: window.commands.open(clips))
    session.playhead.seek(2)
    driver.choose("Split")
    settle()
    save("window.png")

    session.edit_clip(
        lambda clip: clip.with_settings(aspect="9:16", keyframe=["1:position_x=0.3", "4.5:position_x=0.7"])
    )
    session.reveal("position_x")
    session.tools.take(Tool.CROP)
    settle()
    driver.pause(2)  # until the control is no longer marked
    save("window-reframing.jpg")

    session.tools.take(None)
    session.editor.undo()
    driver.choose("Result")
    session.bin.show(session.project.clips[-1])
    settle()
    session.playhead.seek(2)
    driver.pause(3, lambda: session.reveal("gyro_offset"))
    save("window-gyro.jpg")

    session.bin.show(session.project.clips[0])
    driver.choose("Select all clips")
    session.editor.edit_clips(
        session.project.clips, lambda clip: replace(clip.with_preset("sharing"), destination=Path("steady"))
    )
    session.reveal("purpose")
    settle()
    driver.pause(2)
    driver.until(lambda: (session.queue.items[2].share or 0) > 0.3, lambda: driver.choose("Export"))
    save("window-export.jpg")


def main():
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    _application = configured_application()  # it must outlive the window
    with TemporaryDirectory() as name, chdir(name):
        os.environ["STABILIZER_CACHE"] = name
        window = Window(Path(name))
        window.commands.choose_theme("Dark")
        window.showNormal()
        window.resize(1366, 768)
        try:
            take_pictures(Driver(window), footage(Path(name)))
        finally:
            window.shut_down()


if __name__ == "__main__":
    main()
