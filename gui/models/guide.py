"""The project's docs, as pages for the window to show."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

FOLDER = Path(__file__).parents[2] / "docs"  # beside this package, in a checkout and once installed
FIRST_PAGES = "gui.md", "guide.md", "directing.md"


def pages() -> dict[Path, str]:
    """Each page's title, with those that a user of the window needs first."""
    titles = {path: _title(path) for path in FOLDER.glob("*.md")}
    first = [path for name in FIRST_PAGES if (path := FOLDER / name) in titles]
    return {path: titles[path] for path in [*first, *sorted(titles, key=titles.__getitem__)]}


def as_html(path: Path) -> str:
    """A page, with an anchor at each heading that has the name which links give it."""
    parser = MarkdownIt("commonmark").enable("table")
    tokens = parser.parse(path.read_text(encoding="utf-8"))
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            name = re.sub(r"[^\w\- ]", "", tokens[index + 1].content.lower()).replace(" ", "-")
            token.attrSet("id", name)
        elif token.type == "fence":
            token.content = token.content.rstrip("\n")  # Qt would show an empty line
    html: str = parser.renderer.render(tokens, parser.options, {})
    html = html.replace("<p><img", '<p class="picture"><img')
    return re.sub(r"<thead>\s*<tr>(\s*<th[^>]*></th>)+\s*</tr>\s*</thead>", "", html)  # a head of no words


def _title(path: Path) -> str:
    heading = re.search(r"^# (.+)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return heading[1].replace("`", "") if heading else path.stem
