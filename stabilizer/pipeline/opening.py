"""Opening a clip again for its motion or plan, with any frames that its analysis kept in memory."""

from weakref import WeakKeyDictionary

from ..core.sources import Source
from ..motion.data import MotionData
from ..path.data import PlanData
from ..settings.schema import Settings, analysed_range
from ..video.read.image_sequence import ImageSequence
from ..video.read.kept import KeptFrames
from ..video.read.opening import open_clip
from ..video.read.reader import VideoReader

# The frames that a motion was measured on. They are no part of it, so they are neither saved nor pickled.
_kept: WeakKeyDictionary[MotionData, KeptFrames] = WeakKeyDictionary()


def frames_to_keep(settings: Settings) -> KeptFrames:
    """An empty store for the frames that the settings analyse, within their budget."""
    return KeptFrames(settings.memory_budget, *analysed_range(settings))


def keep_with(motion: MotionData, kept: KeptFrames) -> None:
    """Let the plans of a motion be rendered from these frames, until they are closed or the motion goes."""
    kept.may_keep = False  # if its analysis read none, a render would keep them for nothing
    _kept[motion] = kept


def open_planned_clip(
    plan: PlanData, source: Source, *, beside_encoder: bool = True
) -> VideoReader | ImageSequence:
    """Open a clip to render this plan on. Any frames that its analysis kept are not decoded again."""
    rate = rate_of_images(plan.motion.analysed, plan.settings)
    return open_clip(
        source,
        rate,
        plan.settings.hardware,
        beside_encoder=beside_encoder,
        kept=_kept.get(plan.motion.analysed),
    )


def rate_of_images(motion: MotionData, settings: Settings) -> float:
    """The rate to open a motion's clip at. Numbered images take the one that they were analysed at."""
    return settings.fps or 1 / motion.interval
