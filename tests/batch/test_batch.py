import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.batch import faults
from tests.batch.helpers import ROOT, files, statuses, wait_until
from tests.media import probe, small_pictures

pytestmark = pytest.mark.slow


def test_a_tree_is_listed_then_written_then_skipped(clips, command):
    clips("in/a.mp4", "in/day/[b] 100%.mp4")
    Path("in/loop.mp4").symlink_to("loop.mp4")
    arguments = "in", "--recursive", "-o", "in/out"
    status, out, err = command(*arguments, "--dry-run")
    assert out.splitlines() == [
        "in/a.mp4 -> in/out/a.stable.mp4",
        "in/day/[b] 100%.mp4 -> in/out/day/[b] 100%.stable.mp4",
    ]
    assert (status, Path("in/out").exists()) == (1, False)
    assert err.startswith("error: in/loop.mp4: ")

    status, out, err = command(*arguments, "--profile")
    assert (status, files("in/out")) == (1, ["a.stable.mp4", "day/[b] 100%.stable.mp4"])
    assert re.search(r"^in/a.mp4 +done +\d+% +1.\d\d +[\d.]+ +in/out/a.stable.mp4$", out, re.MULTILINE)
    assert re.search(r"in/loop.mp4 +failed +\w.*\n2 done, 0 skipped as finished, 1 failed.\n$", out)
    assert re.search(r"Stage +Busy +Waited\n.*encode +[\d.]+ s.*Kernel +Launches.*\n\w+ +\d+", err, re.DOTALL)

    Path("in/loop.mp4").unlink()
    status, out, err = command(*arguments, "--json")
    skipped = {"status": "skipped", "source": "in/a.mp4", "output": "in/out/a.stable.mp4", "error": None}
    assert (status, err, json.loads(out.splitlines()[0])) == (0, "", skipped)

    for change in (["--smoothness", "2"], ["--redo"]):
        status, out, err = command(*arguments, "--dry-run", *change)
        assert (status, out, err.count("already exists")) == (1, "", 2)
        out = command(*arguments, "--dry-run", "--json", "--overwrite", *change)[1]
        assert statuses(out) == {"a": "planned", "[b] 100%": "planned"}


def test_namesakes_and_numbered_images_are_written_and_known_again(clips, command):
    clips("x/a.mp4", "y/a.mp4")
    for number, picture in enumerate(small_pictures((96, 64), 6), 7):
        Image.fromarray(picture).save(f"x/shot_{number:02}.png")
    arguments = "x", "y", "x/*.png", "-o", "out", "--json"
    status, out, _ = command(*arguments)
    first = [*map(json.loads, out.splitlines())]
    assert (status, [(line["status"], line["frames"]) for line in first]) == (0, [("done", 6)] * 3)
    assert files("out")[2:] == [f"shot.stable/shot_{number:02}.png" for number in range(7, 13)]
    again = [*map(json.loads, command(*arguments)[1].splitlines())]
    assert [(line["status"], line["output"]) for line in again] == [("skipped", a["output"]) for a in first]


def test_a_worker_that_crashes_stops_no_other_clip_and_leaves_no_file(clips, command):
    clips("in/crash.mp4", "in/d.mp4")
    status, out, err = command("in", "-o", "out", "--json", work=faults.crashing)
    assert (status, statuses(out), files("out")) == (1, {"crash": "failed", "d": "done"}, ["d.stable.mp4"])
    assert re.fullmatch(r"error: in/crash.mp4: the process that worked on it died \(Killed.*\)\n", err)


def test_a_full_disk_stops_the_batch_once(clips, command):
    clips(*(f"in/{name}.mp4" for name in "abcd"))
    status, out, err = command("in", "-o", "out", work=faults.filling_the_disk)
    assert (status, err.count("No space left"), files("out")) == (3, 1, ["a.stable.mp4"])
    assert out.endswith("1 done, 0 skipped as finished, 1 failed, 2 left to do.\n")


def test_after_ctrl_c_it_goes_on_with_the_analysis_that_it_had(clips, command):
    clips("in/a.mp4", "in/b.mp4", "in/c.mp4")
    script = (
        "import functools, signal, stabilizer.cli as cli, stabilizer.cli.batch as batch;"
        "from tests.batch.faults import stalling; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "batch.run_locally = functools.partial(batch.run_locally, work=stalling); cli.main()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, "run", "in", "-o", "out"],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as batch:
        wait_until(lambda: Path("stalled").exists() or batch.poll() is not None)
        os.killpg(batch.pid, signal.SIGINT)  # a terminal signals the whole group
        err = batch.communicate()[1]
    assert (batch.returncode, files("out")) == (130, ["a.stable.mp4"])
    assert err == "1/3: wrote out/a.stable.mp4\nnote: stopped after 1 of 3 clips; run it again to go on\n"

    status, out, _ = command("in", "-o", "out", "--json", work=faults.never_analysing_b)
    assert (status, statuses(out)) == (0, {"a": "skipped", "b": "done", "c": "done"})
    assert files("out") == [f"{name}.stable.mp4" for name in "abc"]
    assert len(probe("out/b.stable.mp4").frames) == 6


def test_the_command_imports_neither_qt_nor_dask(clips):
    clips("a.mp4")
    script = "import sys; from stabilizer.cli import run; run(['run', '.', '--dry-run']); print(*sys.modules)"
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert out.startswith("a.mp4 -> a.stable.mp4\n")
    assert not {"PyQt6", "stabilizer.gui", "distributed"} & set(out.split())
    assert "scipy.sparse.linalg" not in out.split()  # only a hyperlapse and a subject need it


def test_200_clips_with_10_bad_give_190_outputs_from_workers_that_build_once_and_do_not_grow(
    clips, command, tiny
):
    names = [f"in/{number:03}.mp4" for number in range(200)]
    clips(*names)
    for number, name in enumerate(bad := names[19::20]):
        Path(name).write_bytes([b"", b"not a video" * 50, tiny.read_bytes()[:900]][number % 3])
    status, out, err = command("in", "-o", "out", "--jobs", "2", work=faults.observed)
    assert files("out") == [f"{Path(name).stem}.stable.mp4" for name in names if name not in bad]
    assert (status, sorted(re.findall(r"^error: (\S+): \w", err, re.MULTILINE))) == (1, bad)
    assert out.endswith("190 done, 0 skipped as finished, 10 failed.\n")

    workers = [np.loadtxt(path, int).T for path in Path().glob("*.stats")]
    assert len(workers) == 2
    for built, memory, open_files, threads, qt in workers:
        assert np.count_nonzero(built) == 1
        assert memory[-10:].min() - memory[10:20].min() < 20e6
        assert open_files[-1] <= open_files[10]
        assert threads[-10:].min() <= threads[10:20].max()
        assert not qt.any()


def test_the_workers_share_the_memory_budget(clips, command, monkeypatch):
    clips("a.mp4", "b.mp4")
    monkeypatch.setattr("stabilizer.core.memory.free_memory", lambda: 8000 << 20)
    assert command(".", "--jobs", "5", work=faults.telling_its_budget)[2].count(": 1000 MB\n") == 2
