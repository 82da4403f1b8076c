"""What an interactive editor needs beyond the public calls: frames and audio to play, and timeline data.

It knows no toolkit and starts no threads of its own. It is not part of the public interface.
"""

from ..core.threads import cancellable
from ..motion.cuts import NEAR_SECONDS
from ..motion.labels import SCENE, UNLABELLED
from ..opencl.discovery import HOW_TO_GET_ONE, OPENCV
from ..path.curves import curve
from ..pipeline.report import describe_camera
from ..rendering.overlay import CROP_COLOUR, LABEL_COLOURS, dot_size
from ..video.read.seeker import PREROLL
from ..video.timecodes import advance_timecode, timecode_frames
from .analysing import HandedMotion, Pace, handover_folder, motion_at_hand
from .analysis_server import JobReply, JobSpec, serve_analyses
from .audio import PlaybackAudio
from .clip_summary import ClipSummary, summarise_clip, summarise_motion
from .composer import Composer, StandIn
from .data import PreviewFrame, PreviewImage, PreviewRequest, ViewOptions
from .devices import device_names
from .figures import ClipFigures
from .gyro_curves import RATE_AXES, GyroCurves
from .handling import active_size, off_square, output_matrix, read_mask, roll_to_level
from .picking.layer import LAYER_REACH, layer_box
from .picking.subject import subject_box
from .plan_summary import (
    AXES,
    POSITIONS,
    PlanSummary,
    SpanKind,
    TimelineSpan,
    measure_shake_removed,
    plan_near,
    summarise_plan,
    value_at,
)
from .poster import Poster, read_poster
from .previewer import Previewer
from .proxies.clip_proxies import ClipProxies
from .stages import (
    as_exported,
    give_same_fit,
    give_same_plan,
    measuring_values,
    missing_measurements,
    narrowed,
    seconds_covered,
)

__all__ = [
    "AXES", "CROP_COLOUR", "HOW_TO_GET_ONE", "LABEL_COLOURS", "LAYER_REACH", "NEAR_SECONDS", "OPENCV",
    "POSITIONS", "PREROLL", "RATE_AXES", "SCENE", "UNLABELLED", "ClipFigures", "ClipProxies", "ClipSummary",
    "Composer", "GyroCurves", "HandedMotion", "JobReply", "JobSpec", "Pace", "PlanSummary", "PlaybackAudio",
    "Poster", "PreviewFrame", "PreviewImage", "PreviewRequest", "Previewer", "SpanKind", "StandIn",
    "TimelineSpan", "ViewOptions", "active_size", "advance_timecode", "as_exported", "cancellable", "curve",
    "describe_camera", "device_names", "dot_size", "give_same_fit", "give_same_plan",
    "handover_folder", "layer_box", "measure_shake_removed", "measuring_values", "missing_measurements",
    "motion_at_hand", "narrowed", "off_square", "output_matrix", "plan_near", "read_mask", "read_poster",
    "roll_to_level", "seconds_covered", "serve_analyses", "subject_box", "summarise_clip", "summarise_motion",
    "summarise_plan", "timecode_frames", "value_at",
]  # fmt: skip
