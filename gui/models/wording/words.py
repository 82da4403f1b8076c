"""What the window says of one setting, or of one option of a filter."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

TIMES = "\N{MULTIPLICATION SIGN}"
AUTOMATIC = "Automatic"  # the label of None, where it has no other


@dataclass(frozen=True)
class Words:
    """A title, what it does for the picture, and how its values read."""

    title: str
    help: str = ""
    labels: Mapping[Any, str] = field(default_factory=dict)  # of its choices, and perhaps of None
    unit: str = ""  # if not the declared one. A fraction whose unit is % is shown in percent
    span: tuple[float, float] | None = None  # of its slider, if the whole range is too wide for one
    step: float = 0  # of an arrow key, in the unit that is shown; 0 to follow the range
