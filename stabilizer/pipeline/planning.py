"""From motion to a plan: choosing the pictures, fitting under the masks, and planning."""

from ..core import profiling
from ..core.geometry import FULL_FRAME, Array
from ..motion.data import MotionData
from ..motion.fit.masks import Mask
from ..motion.refit import fit_under_masks
from ..path.crop import CropLimits
from ..path.data import PlanData
from ..path.planning import make_plan, pictures_in_range
from ..settings.schema import Settings


def plan_motion(motion: MotionData, settings: Settings) -> PlanData:
    """The plan for a motion under these settings. It reads any mask files that they name."""
    with profiling.stage("plan"):
        pictures = pictures_in_range(motion, settings)
        fit = fit_under_masks(motion, settings.ignore, settings.hold, pictures.start)
        return make_plan(motion, fit, pictures, settings)


def check_plannable(extent: Array, settings: Settings) -> None:
    """Refuse, before analysis, the settings that planning would refuse after it."""
    Mask(settings.ignore + settings.hold, extent)
    CropLimits.of(extent, FULL_FRAME, settings)
