"""The archive in dist/, in minimal Debian 12 systems with no Python, compiler, X libraries or fonts."""

import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.media import jitter
from tests.timelines import edits

pytestmark = [pytest.mark.bundle, pytest.mark.slow, pytest.mark.timeout(1200)]

ROOT = Path(__file__).parents[2]
KEPT = ROOT / "build/clean-systems"  # with a screenshot from each
SYSTEMS = {"no-driver": ["bookworm"], "pocl": ["--include=pocl-opencl-icd", "bookworm"]}
PLACE = "/opt/my vidéo tools"
SECONDS = 240


def call(*command, **options):
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 900} | options
    return subprocess.run(command, **{"check": True} | options)


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_for(condition):
    deadline = time.monotonic() + SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(1)


class System:
    """A sandbox with no network, in which an ordinary user can write only to a home and /tmp."""

    def __init__(self, root, bundle, home):
        self.root, self.home, self.has_driver = root, home, root.name == "pocl"
        self.sandbox = [
            *("bwrap", "--unshare-all", "--die-with-parent", "--uid", "1000", "--gid", "1000", "--clearenv"),
            *("--ro-bind", root, "/", "--dev", "/dev", "--proc", "/proc", "--ro-bind", "/sys", "/sys"),
            *("--tmpfs", "/tmp", "--tmpfs", "/opt", "--ro-bind", bundle, PLACE, "--bind", home, "/home"),
            *("--symlink", f"{PLACE}/stabilizer", "/opt/bin/stabilizer", "--chdir", "/home"),
            *("--setenv", "HOME", "/home", "--setenv", "PATH", "/opt/bin:/usr/bin"),
            *("--setenv", "PYTHONHOME", "/nowhere"),  # as another program may have left it
        ]

    def run(self, *arguments, status=0):
        done = call(*self.sandbox, "stabilizer", *arguments, check=False)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout if status == 0 else done.stderr


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    archives = [*ROOT.glob("dist/stabilizer-*-linux-*.tar.xz")]
    assert len(archives) == 1, "run `make bundle` first"
    folder = tmp_path_factory.mktemp("unpacked")
    call("tar", "--extract", "--file", archives[0], "--directory", folder)
    yield folder / "stabilizer"
    shutil.rmtree(folder)


@pytest.fixture(params=SYSTEMS)
def system(request, bundle, clip, tmp_path):
    if not (root := KEPT / request.param).exists():
        (unfinished := root.with_suffix(".part")).mkdir(parents=True, exist_ok=True)
        call("mmdebstrap", "--variant=essential", *SYSTEMS[request.param], tmp_path / "root.tar")
        call(
            "tar",
            "--extract",
            "--exclude=./dev/*",
            "--file",
            tmp_path / "root.tar",
            "--directory",
            unfinished,
        )
        (tmp_path / "root.tar").unlink()
        unfinished.rename(root)
    assert not [*root.glob("usr/*/*python*"), *root.glob("usr/bin/cc")]
    shutil.copy(clip, tmp_path / "shaky.mp4")
    return System(root, bundle, tmp_path)


def test_the_command_steadies_a_clip_and_a_batch(system, clip):
    if system.has_driver:
        assert "passed the self-test" in system.run("devices")
    else:
        advice = system.run("devices", status=1)
        assert ("pocl-opencl-icd" in advice, "extra" in advice) == (True, False)
    filters = ["--post", "unsharp"] if system.has_driver else []
    report = json.loads(system.run("run", "shaky.mp4", "-o", "steady.mp4", "--json", *filters))
    assert ("OpenCV" not in report["device"]) == system.has_driver

    shutil.copy(clip, system.home / "other.mp4")
    system.run("run", "shaky.mp4", "other.mp4", "-o", "batch", "--jobs", "2")
    outputs = [system.home / "steady.mp4", *system.home.glob("batch/*.mp4")]
    assert [jitter(output) < 0.15 * jitter(clip) for output in outputs] == [True] * 3
    assert "this bundle leaves out" in system.run("run", "shaky.mp4", "--cluster", "127.0.0.1:1", status=2)


@pytest.mark.parametrize("system", ["no-driver"], indirect=True)
def test_the_demo_runs(system):
    system.run("demo")
    assert len([*system.home.glob("demo/mountain_path.*.mp4")]) == 2


@pytest.mark.parametrize("system", ["no-driver"], indirect=True)
def test_a_timeline_goes_through_the_adapters(system, clip):
    edits.save(str(system.home / "edit.otio"), [edits.cut("shaky.mp4", 5, 20, (0, 40), rate=30)])
    system.run("run", "edit.otio", "-o", "steady.xml")
    [written] = edits.clips_in(str(system.home / "steady.xml"))
    [result] = system.home.glob("steady/*.mp4")
    assert written.media_reference.target_url.endswith(f"steady/{result.name}")
    assert jitter(result) < 0.15 * jitter(clip)


@pytest.mark.parametrize("system", ["no-driver"], indirect=True)
def test_the_plugins_need_no_compiler(system, clip):
    system.run("plugins", "install")
    system.run("export", "shaky.mp4", "--format", "mesh", "-o", "shaky.mesh")
    assert any(system.home.rglob("stabilizer.ofx"))
    editing = "ffmpeg", "-i", "shaky.mp4", "-vf", "frei0r=stabilizer:shaky.mesh", "edited.mp4"
    call(*editing, cwd=system.home, env=os.environ | {"HOME": str(system.home)})
    assert jitter(system.home / "edited.mp4") < 0.15 * jitter(clip)


def test_the_window_exports(system, bundle, clip):
    assert (bundle / "runtime/packages/stabilizer/docs/gui.md").exists()
    with running("Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24", stdout=subprocess.PIPE) as server:
        number = int(server.stdout.readline())
        socket, environment = f"/tmp/.X11-unix/X{number}", os.environ | {"DISPLAY": f":{number}"}
        screen = "--bind", socket, socket, "--setenv", "DISPLAY", f":{number}"
        with running(*system.sandbox, *screen, f"{PLACE}/stabilizer-gui", "shaky.mp4") as window:
            wait_for(
                lambda: window.poll() is not None or any(system.home.glob(".cache/stabilizer/**/*.motion"))
            )
            assert window.poll() is None
            focus = "search", "--onlyvisible", "--name", "Stabilizer", "windowfocus", "--sync"
            call("xdotool", *focus, env=environment)
            call("xdotool", "sleep", "2", "key", "ctrl+e", env=environment)
            wait_for((system.home / "shaky.stable.mp4").exists)
            grab = "-f", "x11grab", "-i", f":{number}", "-frames:v", "1"
            call("ffmpeg", "-y", *grab, system.root.with_suffix(".png"))
            call("xdotool", "key", "F1", env=environment)  # the guide came with the bundle
            call("xdotool", "search", "--sync", "--onlyvisible", "--name", "^Guide$", env=environment)
    assert jitter(system.home / "shaky.stable.mp4") < 0.15 * jitter(clip)
