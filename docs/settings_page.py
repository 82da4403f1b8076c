"""The reference to the settings."""

from itertools import groupby

from stabilizer.settings.schema import STYLES, Declaration, declarations
from stabilizer.settings.values import Switch


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def shown(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value or "")


def row(setting: Declaration) -> str:
    allowed = "" if isinstance(setting.kind, Switch) else setting.kind.allowed
    return f"| `{flag(setting.name)}` | {shown(setting.default)} | {allowed} | {setting.help} |"


def settings_page(notice: str) -> str:
    lines = [
        "# Settings",
        notice,
        "",
        "Each is a flag of the command, and a keyword of `Settings` with `_` for `-`.",
        "[The guide](guide.md) says which to reach for.",
    ]
    for heading, group in groupby(declarations(), lambda each: each.heading):
        lines += ["", f"## {heading}", "", "| Flag | Default | Allowed | Meaning |", "|---|---|---|---|"]
        lines += map(row, group)
    lines += ["", "## Styles", "", "`--style` starts from one of these, and other flags go on top.", ""]
    lines += ["| Style | Sets |", "|---|---|"]
    for name, changes in STYLES.items():
        flags = " ".join(
            flag(key) + f" {shown(value)}" * (value is not True) for key, value in changes.items()
        )
        lines.append(f"| {name} | {f'`{flags}`' if flags else 'the defaults'} |")
    return "\n".join(lines) + "\n"
