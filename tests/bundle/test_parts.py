"""The bundle's own logic, on tiny libraries."""

import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from bundle import licences, probe, pruning, spares
from bundle.binaries import binaries, needs
from stabilizer.core import extras

FILES = Path(spares.__file__).with_name("files")


def call(*command, **options):
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 60} | options
    return subprocess.run(command, check=True, **options).stdout


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def library(path, code="", *needed):
    source = write(path.with_suffix(".c"), code)
    call("cc", "-shared", "-fPIC", f"-Wl,-soname,{path.name},--no-as-needed", "-o", path, source, *needed)
    source.unlink()
    return path


@pytest.mark.parametrize(("on_the_system", "answer"), [((), "11"), (["libinner.so.1"], "12")])
def test_a_spare_is_loaded_only_where_the_system_has_none(on_the_system, answer, tmp_path, monkeypatch):
    inner = library(tmp_path / "builder/libinner.so.1", "int inner(void) { return 1; }")
    outer = library(
        tmp_path / "builder/libouter.so.1", "int inner(); int outer() { return 10 + inner(); }", inner
    )
    module = library(
        tmp_path / "packages/wheel/module.so", "int outer(); int ask() { return outer(); }", outer
    )
    write(module.with_name("__init__.py"), f"import ctypes; print(ctypes.CDLL({str(module)!r}).ask())")
    for name in on_the_system:
        library(tmp_path / "system" / name, "int inner(void) { return 2; }")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path / "builder"))
    assert spares.gather(tmp_path / "packages", tmp_path / "spares") == [outer, inner]

    start = f"import runpy, sys, pathlib; own = runpy.run_path({str(FILES / 'sitecustomize.py')!r})\n"
    start += "sys.meta_path.insert(0, own['SpareLoader'](pathlib.Path('../spares').resolve())); import wheel"
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path / "system"))
    assert call(sys.executable, "-S", "-c", start, cwd=tmp_path / "packages").strip() == answer


def test_a_library_that_the_builder_lacks_is_named(tmp_path):
    library(tmp_path / "packages/wheel/module.so", "", library(tmp_path / "libabsent.so.1"))
    with pytest.raises(SystemExit, match=r"needs libabsent\.so\.1"):
        spares.gather(tmp_path / "packages", tmp_path / "spares")


def test_pruning_keeps_what_the_loaded_parts_need(tmp_path):
    deep, idle = (library(tmp_path / f"scipy.libs/lib{name}.so") for name in ("deep", "idle"))
    near = library(tmp_path / "scipy.libs/libnear.so", "", deep)
    kept = library(tmp_path / "scipy/fft/module.so", "", near)
    library(tmp_path / "scipy/stats/module.so", "", idle)
    sources = [write(tmp_path / name / "__init__.py") for name in ("scipy/fft", "numpy/ma", "scipy/stats")]
    write(tmp_path / "scipy/fft/tests/test_it.py")
    pruning.prune(tmp_path, lambda: {"scipy.fft"})
    assert {*binaries(tmp_path)} == {kept, near, deep}
    assert {*tmp_path.rglob("*.py")} == {*sources[:2]}
    assert needs(kept) == ["libnear.so"]


def test_the_probe_loads_what_functions_would_import(tmp_path):
    write(tmp_path / "probed/__init__.py")
    write(tmp_path / "probed/__main__.py", "raise SystemExit")
    write(
        tmp_path / "probed/lazy.py", "def later():\n    import an_absent_extra\n    from seldom import part"
    )
    write(tmp_path / "seldom/__init__.py")
    part = write(tmp_path / "seldom/part.py")
    script = f"import runpy, sys; runpy.run_path({probe.__file__!r})['import_everything']('probed')\n"
    command = sys.executable, "-BS", "-c", script + "print(*sys.modules)"
    assert {"probed.lazy", "seldom.part"} <= {*call(*command, cwd=tmp_path).split()}
    part.unlink()
    with pytest.raises(subprocess.CalledProcessError):
        call(*command, cwd=tmp_path)


@pytest.mark.parametrize(("name", "words"), [("stabilizer", []), ("stabilizer-gui", ["gui", "--"])])
def test_the_launcher_works_through_a_link_with_no_path(name, words, tmp_path):
    python = write(tmp_path / "a folder/runtime/python", '#!/bin/sh\nprintf "%s\\n" "$@"')
    python.chmod(0o755)
    (tmp_path / "link").symlink_to(shutil.copy(FILES / "launcher.sh", tmp_path / "a folder" / name))
    printed = call(tmp_path / "link", "my *.mp4", env={"PATH": "/nowhere"})
    assert printed.splitlines() == ["-IB", "-m", "stabilizer", *words, "my *.mp4"]


def test_licences_follow_the_binaries(tmp_path, monkeypatch):
    monkeypatch.setattr(licences, "DEBIAN_DOCS", tmp_path / "doc")
    text = write(tmp_path / "doc/libx264-164/copyright")
    write(tmp_path / "av.libs/libx264-0a1b.so.165", "\x7fELF")
    opencv = write(tmp_path / "cv2/cv2.abi3.so", "\x7fELF")
    [x264] = licences.wheel_libraries(tmp_path)
    assert (x264.licence, x264.conflicts) == ("GPL-2.0-or-later", False)
    assert x264.texts == {"copyright": text}
    write(opencv, "\x7fELF 3rdparty dependencies: ippicv")
    assert [each.name for each in licences.wheel_libraries(tmp_path) if each.conflicts] == ["Intel IPP"]
    write(tmp_path / "av.libs/libnew-0a1b.so.1", "\x7fELF")
    with pytest.raises(SystemExit, match=r"libnew-0a1b\.so\.1 is not known"):
        list(licences.wheel_libraries(tmp_path))


def test_only_the_window_s_icon_font_stays_and_it_has_a_licence(tmp_path):
    for font in Path(find_spec("qtawesome").origin).with_name("fonts").iterdir():
        write(tmp_path / "qtawesome/fonts" / font.name)
    with pytest.raises(SystemExit, match="is not known"):
        list(licences.fonts(tmp_path))
    pruning.prune(tmp_path, set)
    assert sorted(file.suffix for file in tmp_path.glob("qtawesome/fonts/*")) == [".json", ".ttf"]
    assert [font.licence for font in licences.fonts(tmp_path)] == ["Apache-2.0"]


def test_a_package_brings_its_notices(tmp_path):
    files = "a-1.dist-info/licenses/AUTHORS", "a/inner/COPYING", "a/licence_check.py", "a/data.txt"
    for name in files:
        write(tmp_path / name)
    write(tmp_path / "a-1.dist-info/RECORD", "".join(f"{name},,\n" for name in files))
    write(tmp_path / "a-1.dist-info/METADATA", "Name: a\nVersion: 1\nClassifier: License :: OSI :: MIT\n")
    [found] = licences.python_packages(tmp_path)
    assert (found.name, found.licence, [*found.texts]) == ("a 1", "MIT", [*files[:2]])


def test_advice_in_a_bundle_says_that_it_lacks_the_extra(monkeypatch):
    assert "bundle" not in extras.how_to_install("cluster")
    monkeypatch.setattr(extras, "IS_BUNDLE", True)
    assert "[cluster] extra, which this bundle leaves out" in extras.how_to_install("cluster")
