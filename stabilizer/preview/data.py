"""What a Previewer is asked for, and what it returns."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..api.planning import Plan
from ..core.geometry import Array
from ..core.sources import Source
from ..rendering.overlay import outline
from ..settings.regions import Rectangle
from ..settings.schema import border_mode

MaxSize = tuple[int, int] | None  # width and height in screen pixels; None for the full size


class ViewOptions(NamedTuple):
    """The size at which a viewer shows each frame, and which parts of a PreviewFrame it needs."""

    max_size: MaxSize = (960, 540)
    original: bool = False
    result: bool = True
    mesh: bool = False
    points: bool = False


class PreviewRequest(NamedTuple):
    """One frame of a clip to preview."""

    source: Source
    fps: float | None  # the setting of that name
    device: str | None
    plan: Plan | None = None  # of any part of the clip
    time: float = 0.0  # in seconds from the clip's first frame
    view: ViewOptions = ViewOptions()
    may_downscale: bool = False  # whether a smaller copy of the frame may be warped, as during playback

    @property
    def fills_border(self) -> bool:
        """Whether the result takes many frames to render, and not one."""
        return bool(self.plan and border_mode(self.plan.settings) == "fill")


class PreviewImage(NamedTuple):
    """An upright 8-bit image for the screen."""

    bgra: Array  # (height, width, 4)
    full_size: tuple[float, float]  # the width and height that it would have at 100%, in square pixels


class TrackedPoints(NamedTuple):
    """The points that were tracked into a frame."""

    positions: Array  # (n, 2) in fractions of the upright original
    labels: Array  # (n,) of their motion layers: indices into LABEL_COLOURS


@dataclass
class PreviewFrame:
    """The answer to a PreviewRequest. A part that was not asked for, or that needs a plan, may be None."""

    request: PreviewRequest
    time: float  # of the source frame that its parts belong to: the request's, or one that a hyperlapse chose
    is_exact: bool = True  # or else it is a quick likeness, perhaps small and from another `time`
    original: PreviewImage | None = None  # always there if the result is not
    result: PreviewImage | None = None  # None outside the plan's range
    mesh: Array | None = None  # (rows, columns, 2) in fractions of the upright original
    points: TrackedPoints | None = None
    # The box of each subject that is found, in the upright original, by the setting that marks it.
    subjects: dict[str, Rectangle] = field(default_factory=dict)
    error: str = ""  # why the result could not be rendered

    @property
    def crop_outline(self) -> Array | None:
        """The edge of what the result shows: (n, 2) in fractions of the upright original."""
        return None if self.mesh is None else outline(self.mesh)
