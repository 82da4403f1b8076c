"""Whether a clip, or a caller's frames, are the footage that a motion was measured from."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import MotionError, SettingsError, SourceError
from ..core.files import PathLike
from ..core.timing import exact_rate
from ..motion.motion import Motion
from ..path.planning import Plan
from ..settings.schema import Settings
from ..video.clip import Clip
from ..video.read.user_frames import UserFrames
from .pairing import paired
from .rendering import clip_for


def matches(motion: Motion, source: PathLike | Iterable[Any], order: str) -> bool:
    """By the checks that `render` makes as it reads."""
    plan = Plan(motion, Settings(model="translation", strength=0))
    if isinstance(source, str | os.PathLike):
        with clip_for(plan, Path(source)) as clip:
            return _pairs_up(clip, plan)
    if not isinstance(source, Iterable):
        raise SettingsError(f"the source must be a path or frames, not {type(source).__name__}")
    timed = (
        (_time_of(motion, number), each) if isinstance(each, np.ndarray) else each
        for number, each in enumerate(source)
    )
    frames = UserFrames(timed, None, order)
    frames.rate = exact_rate(1 / (motion._interval * (1 + motion._identity.fields)))
    return _pairs_up(frames, plan)


def _time_of(motion: Motion, number: int) -> float:
    """When the analysed clip's frame with this number came. Outside the analysis, by the usual rate."""
    stride = 1 + motion._identity.fields
    times, interval = motion._elapsed[::stride], motion._interval * stride
    index = number - round(times[0] / interval)
    nearest = min(max(index, 0), len(times) - 1)
    return float(times[nearest] + (index - nearest) * interval)


def _pairs_up(clip: Clip, plan: Plan) -> bool:
    try:
        for _ in paired(clip, plan):
            pass
    except (MotionError, SourceError):  # the second, if it ends before the analysed range
        return False
    return True
