"""What a user installs: a wheel, an sdist or a git URL, far from the checkout."""

import ctypes
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

import stabilizer
from tests.hosts.compilers import QUICK_COMPILER
from tests.media import jitter

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
FOLDERS = {"stabilizer": "stabilizer"} | {
    name: f"stabilizer/{name}" for name in ("kernels", "clips", "gui", "plugins")
}


def call(*command, folder):
    done = subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=250
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A repository of the sources, with an sdist and the wheel that was built from that in dist/."""
    copy = tmp_path_factory.mktemp("project")
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    shutil.copytree(ROOT / "docs", copy / "docs", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    options = "-c", "user.name=Test", "-c", "user.email=test@example.invalid"
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=Sources"]):
        call("git", *options, *step, folder=copy)
    call(sys.executable, "-m", "build", "--no-isolation", folder=copy)
    return copy


def test_every_public_name_loads():
    assert all(getattr(stabilizer, name).__name__ == name for name in stabilizer.__all__)


def test_the_build_takes_the_library_s_version(project):
    assert next(project.glob("dist/*.whl")).name.startswith(f"stabilizer-{stabilizer.__version__}-")


def test_the_version_needs_no_package_metadata(tmp_path):
    """As in a frozen program."""
    script = "import sys; sys.modules['importlib.metadata'] = None; import stabilizer.cli as c; c.main()"
    said = call(sys.executable, "-c", script, "--version", folder=tmp_path)
    assert said == f"stabilizer {stabilizer.__version__}\n"


def test_the_wheel_holds_every_file_in_one_package(project):
    expected = {
        f"{home}/{path.relative_to(project / folder).as_posix()}"
        for folder, home in FOLDERS.items()
        for path in (project / folder).rglob("[!.]*.*")
    }
    guide = project / "README.md", *project.glob("docs/*.md"), *project.glob("docs/images/**/*.*")
    expected |= {f"stabilizer/{path.relative_to(project).as_posix()}" for path in guide}
    assert "stabilizer/py.typed" in expected
    with zipfile.ZipFile(next(project.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


def test_a_type_checker_knows_which_kind_of_frame_comes_back(project, tmp_path, monkeypatch):
    with zipfile.ZipFile(next(project.glob("dist/*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))  # mypy takes what is there as installed
    program = shutil.copy(ROOT / "tests/api/typed_program.py", tmp_path)
    assert "Success" in call(sys.executable, "-m", "mypy", "--strict", program, folder=tmp_path)


@pytest.mark.parametrize("kind", ["whl", "tar.gz", "git"])
def test_it_works_once_installed(kind, project, clip, tmp_path, monkeypatch):
    monkeypatch.setenv("CC", QUICK_COMPILER)
    venv.create(home := tmp_path / "venv", symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", {"base": home})
    python, command = (Path(paths["scripts"], name) for name in ("python", "stabilizer"))
    # This lends the dependencies, but not the checkout: .pth files in those folders are not read.
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    wanted = f"git+{project.as_uri()}" if kind == "git" else next(project.glob(f"dist/*.{kind}"))
    offline = "--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--ignore-installed"
    call(python, "-m", "pip", "install", *offline, "--no-compile", wanted, folder=tmp_path)

    where = call(python, "-c", "import stabilizer.kernels as k; print(k.__file__)", folder=tmp_path)
    assert Path(where.strip()).is_relative_to(home)
    assert "OpenCV" not in call(command, "run", clip, "-o", "steady.mp4", "--json", folder=tmp_path)
    assert jitter(tmp_path / "steady.mp4") < 0.15 * jitter(clip)
    sample = Path(paths["purelib"], "stabilizer/clips/mountain_path.mp4")
    assert sample.read_bytes() == (ROOT / "clips/mountain_path.mp4").read_bytes()
    call(command, "plugins", "install", "--to", "plug-ins", folder=tmp_path)
    assert {path.suffix for path in tmp_path.glob("plug-ins/**/*.*")} >= {".so", ".ofx", ".xml", ".qml"}
    assert ctypes.CDLL(tmp_path / "plug-ins/stabilizer.so").f0r_init() == 1
    if kind == "whl":
        call(command, "demo", folder=tmp_path)
        assert len([*tmp_path.glob("demo/mountain_path.*.mp4")]) == 2
