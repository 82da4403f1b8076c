"""Gathering the licences of what is in the bundle, from its packages' metadata and its binaries."""

import platform
import re
import shutil
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any

from .binaries import binaries, is_vendored
from .interpreter import STDLIB
from .programs import output
from .pruning import ICON_FONT

DEBIAN_DOCS = Path("/usr/share/doc")
COMMON_TEXTS = Path("/usr/share/common-licenses")  # Debian's copyright files refer to these
NOTICE = re.compile(r"licen[cs]e|copying|notice|sboms/", re.IGNORECASE)
PREFACE = """\
Each component, with its licence, its texts in this folder, and where its source is.

A library's text that comes from Debian is that of Debian's release of it, which may be older.
/usr/share/common-licenses/ in such a text is common/ here. These projects build the wheels' libraries:

    av        https://github.com/PyAV-Org/pyav-ffmpeg
    opencv    https://github.com/opencv/opencv-python
    Qt        https://download.qt.io/official_releases/qt/
"""


@dataclass
class Component:
    """Something in the bundle that has a licence of its own."""

    name: str
    licence: str
    source: str
    folder: str  # of its texts, in licences/
    texts: dict[str, Path] = field(default_factory=dict)  # by their names in that folder
    conflicts: bool = False  # with the GPL


def gather(runtime: Path, borrowed: list[Path], licences: Path) -> None:
    """Fill a new folder with every text, and a list. `borrowed` are the files that came from the system."""
    packages = runtime / "packages"
    components = [_python(runtime), *python_packages(packages), *wheel_libraries(packages), *fonts(packages)]
    components += system_packages(borrowed)
    shutil.copytree(COMMON_TEXTS, licences / "common")
    for component in components:
        for name, text in component.texts.items():
            copy = licences / component.folder / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, copy)
    (licences / "COMPONENTS.txt").write_text(_listing(components, licences), encoding="utf-8")


def _python(runtime: Path) -> Component:
    texts = {"LICENSE.txt": runtime / STDLIB / "LICENSE.txt"}
    return Component(f"Python {platform.python_version()}", "PSF-2.0", "python.org", "python", texts)


def python_packages(packages: Path) -> Iterator[Component]:
    for package in sorted(metadata.distributions(path=[str(packages)]), key=lambda each: each.name.lower()):
        notices = [
            file for file in package.files or () if NOTICE.search(str(file)) and ".py" not in file.name
        ]
        texts = {str(file): packages / file for file in notices if (packages / file).is_file()}
        licence = _declared_licence(package)
        if not texts and "Apache-2.0" in licence:  # which needs no holder's name
            texts = {"Apache-2.0": COMMON_TEXTS / "Apache-2.0"}
        source = "the project's repository" if package.name == "stabilizer" else "PyPI"
        yield Component(f"{package.name} {package.version}", licence, source, _folder(package.name), texts)


def _declared_licence(package: metadata.Distribution) -> str:
    """The licence's name, from the best of the three fields that may give it."""
    fields = package.metadata
    classes = [each for each in fields.get_all("Classifier", []) if each.startswith("License ::")]
    names = [
        *fields.get_all("License-Expression", []),
        *(each for each in fields.get_all("License", []) if "\n" not in each),
        *(each.rpartition(":: ")[2] for each in classes),
    ]
    return next(filter(None, names), "as in its texts")


def _folder(package: str) -> str:
    return f"packages/{package.lower().replace('_', '-')}"


def wheel_libraries(packages: Path) -> Iterator[Component]:
    """The libraries of libraries.toml that are there. It stops the build if a wheel has any other."""
    table = tomllib.loads(Path(__file__).with_name("libraries.toml").read_text(encoding="utf-8"))
    found = binaries(packages)
    unknown = {binary for binary in found if is_vendored(binary)}
    for name, entry in table.items():
        if files := [binary for binary in found if _holds(binary, entry)]:
            unknown -= {*files}
            source = "with that of " + ", ".join(str(file.relative_to(packages)) for file in files)
            folder = _folder(entry["wheel"]) if "wheel" in entry else f"libraries/{name}"
            texts = sorted(DEBIAN_DOCS.glob(f"{entry['debian']}/copyright")) if "debian" in entry else []
            named = {text.name: text for text in texts[-1:]}
            yield Component(name, entry["licence"], source, folder, named, entry.get("conflicts", False))
    if unknown:
        names = ", ".join(sorted(binary.name for binary in unknown))
        raise SystemExit(f"the licence of {names} is not known: add it to bundle/libraries.toml")


def _holds(binary: Path, entry: dict[str, Any]) -> bool:
    is_named = any(map(binary.match, entry["files"]))
    return is_named and ("marker" not in entry or entry["marker"].encode() in binary.read_bytes())


def fonts(packages: Path) -> Iterator[Component]:
    """QtAwesome has no text for its fonts. It stops the build if there is any but the window's icons."""
    for font in packages.glob("qtawesome/fonts/*.ttf"):
        if not font.match(ICON_FONT):
            raise SystemExit(f"the licence of {font.name} is not known: add it to bundle/licences.py")
        name, texts = "Material Design Icons", {"Apache-2.0": COMMON_TEXTS / "Apache-2.0"}
        source, version = "https://github.com/Templarian/MaterialDesign", font.stem.rpartition("-")[2]
        yield Component(f"{name} {version}", "Apache-2.0", source, "fonts/material-design-icons", texts)


def system_packages(files: list[Path]) -> Iterator[Component]:
    """The Debian packages that these files belong to."""
    for package in sorted({_owner(file) for file in files}):
        fields = "${Package} ${Version} ${source:Package}=${source:Version}"
        name, version, source = output("dpkg-query", "--show", "--showformat", fields, package).split()
        texts = {"copyright": DEBIAN_DOCS / name / "copyright"}
        yield Component(
            f"{name} {version}", "as in its texts", f"apt-get source {source}", f"system/{name}", texts
        )


def _owner(file: Path) -> str:
    # dpkg lists a file under /lib or under /usr/lib, though the one is a link to the other.
    pattern = "*" + str(file.resolve()).removeprefix("/usr")
    return output("dpkg-query", "--search", pattern).partition(": ")[0]


def _listing(components: list[Component], licences: Path) -> str:
    conflicting = [each.name for each in components if each.conflicts]
    missing = [each.name for each in components if not (licences / each.folder).exists()]
    lines = [
        PREFACE,
        f"In conflict with the GPL: {', '.join(conflicting) or 'none'}",
        f"Texts that are missing, to be taken from their source: {', '.join(missing) or 'none'}",
    ]
    for each in components:
        texts = "missing" if each.name in missing else f"{each.folder}/"
        lines += [
            "",
            each.name,
            f"    licence  {each.licence}",
            f"    texts    {texts}",
            f"    source   {each.source}",
        ]
    return "\n".join(lines) + "\n"
