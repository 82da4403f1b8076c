"""Analysis of a clip: decoding, tracking and fitting, side by side.

The clip is decoded in full: skipping H.264's loop filter would move plans by pixels. One process reads it in
order, as a second stretch at once would need a second decoder's memory.
"""

import itertools
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from ..backends.base import Backend
from ..backends.selection import select_backend
from ..core import profiling
from ..core.frame import Frame
from ..core.sources import Source, absolute_source
from ..core.threads import batched
from ..filters.chain import FilterChain
from ..motion.archive import ArchiveWriter
from ..motion.data import MotionData
from ..motion.file import motion_name
from ..motion.fit.fitter import CameraFitter
from ..motion.recorder import MotionRecorder
from ..motion.survey import FrameSurvey
from ..opencl.discovery import DeviceChoice
from ..settings.schema import Settings, analysed_range
from ..track.tracker import BatchFlow, Tracker
from ..video.clip import Clip, refuse_stereo
from ..video.read.fingerprints import file_states, watch_for_changes
from ..video.read.opening import open_clip
from .drafts import Watcher, with_drafts
from .fields import end_of, in_frame_coordinates, timed_pictures
from .gyro.calibrator import Calibrator
from .hdr_scan import with_scanned_peak
from .measurements.completing import MEASUREMENTS, complete_motion, frames_between_passes
from .measurements.fill_trust import FILL_TRUST, TrustDuringAnalysis
from .measurements.meter import Meter
from .measurements.sharpness import SHARPNESS
from .measurements.subjects import SUBJECT_TRACKS
from .opening import frames_to_keep, keep_with
from .planning import check_plannable
from .report import ProgressCallback, with_progress
from .stretches.joining import StretchWorkers, joined_flows
from .tracking import assembled_tracks, measured_flows

Analyser = Callable[[Clip, Settings, Backend, ProgressCallback | None], MotionData]

log = logging.getLogger(__name__)


def analyze_file(
    source: Source,
    settings: Settings,
    device: DeviceChoice | Backend,
    progress: ProgressCallback | None,
    analyser: Analyser,
    *,
    keep_frames: bool = False,
) -> MotionData:
    """Open a clip, and have the `analyser` give its motion. With `keep_frames`, its frames stay with that."""
    kept = frames_to_keep(settings) if keep_frames else frames_between_passes(settings)
    with (
        ExitStack() as freeing,
        watch_for_changes(source) as check_unchanged,
        open_clip(source, settings.fps, settings.hardware, kept=freeing.enter_context(kept)) as clip,
    ):
        check_plannable(clip, settings)
        motion = analyser(clip, settings, select_backend(device), progress)
        if keep_frames and kept.may_keep:  # the motion came from a cache, so nothing has read them
            start, end = analysed_range(settings)
            total = clip.expected_frames(start, end)
            for _ in with_progress(clip.whole_frames(start, end), "analyze", total, progress):
                if not kept:  # they do not fit
                    break
        check_unchanged()
        if keep_frames:
            keep_with(motion, kept)
            freeing.pop_all()
    return motion


def analyze_clip(
    clip: Clip,
    settings: Settings,
    backend: Backend,
    progress: ProgressCallback | None,
    keep: Callable[[MotionData], object] | None = None,
    workers: StretchWorkers | None = None,
    watcher: Watcher | None = None,
) -> MotionData:
    """Track the settings' `analysed_range` of an open clip, and fit the camera's motion.

    A named log may yet prove not to fit. So that the tracking is not lost then, `keep` gets it first.
    With `workers`, they read and track the clip. No optional measurement is made then, and SeamError is
    raised if their stretches do not fit together.
    """
    clip.check_single_view()
    calibrator = Calibrator(clip, settings)
    log.info("analysing %s on %s", clip.path, backend.name)
    start, end = analysed_range(settings)
    tracked = replace(settings, start=start, end=end)
    info, survey = clip.info, FrameSurvey(clip.info)
    scanned = with_scanned_peak(clip, backend, settings.track_pre)
    chain = FilterChain.before_warp(settings.track_pre, scanned, "--track-pre")

    with backend.reporting_failure(), ArchiveWriter() as archive, ExitStack() as stages:
        tracked_info = chain.result.picture_info
        trust, meters = None, list[Meter]()
        flows: Iterator[BatchFlow]
        if workers:
            flows = stages.enter_context(closing(joined_flows(clip, tracked, scanned, survey, workers)))
        else:
            # They outlast the batches, as starting a thread holds up all the others.
            copiers = stages.enter_context(ThreadPoolExecutor(thread_name_prefix="stabilizer"))
            tracker_backend = backend.tracker(tracked_info, settings.detector, copiers=copiers)
            tracker = Tracker(tracker_backend, tracked_info.geometry, use_reference=settings.mode == "lock")
            trust = TrustDuringAnalysis(info.geometry, backend, copiers) if settings.full_frame else None
            # The trust and the sharpness have quicker ways here than their meters. A subject's mark may
            # belong to the range's first frame, which only the motion tells, unless tracking begins there.
            later = FILL_TRUST, SHARPNESS, *[SUBJECT_TRACKS] * (start != settings.start)
            meters = [
                stages.enter_context(closing(each.meter(info, settings, backend, None)))
                for each in MEASUREMENTS
                if each.is_asked_for(settings) and each not in later and not each.comes_last
            ]
            decoded = _decode(clip, tracked, survey, trust, meters, watcher)
            flows = stages.enter_context(measured_flows(clip, decoded, chain, tracker, backend))
        tracks = assembled_tracks(flows, tracked_info.geometry)

        recorder = MotionRecorder(archive)
        fitter = CameraFitter(info.geometry.extent, estimators=backend.estimators(info.geometry.extent))
        # Progress counts the frames that go into the fit, which holds many back until the scene is settled.
        total = clip.expected_frames(start, end)
        by_frame = with_progress(batched(tracks, len(info.field_order) or 1), "analyze", total, progress)
        placed = (
            in_frame_coordinates(each, index, info)
            for index, each in enumerate(itertools.chain.from_iterable(by_frame))
        )
        measured = trust.measuring(placed) if trust else placed
        if watcher:
            measured = with_drafts(measured, watcher, clip, survey, recorder, backend)
        with profiling.stage("fit"):
            for picture_tracks, fit in fitter.fit(measured):
                recorder.add(picture_tracks, fit)

        signature = survey.signature(clip.origin, to_the_end=not clip.stopped_early)
        figures = survey.sampler.figures()
        motion = recorder.finish(
            motion_name(clip.source),
            signature,
            survey.active_area,
            [*clip.warnings.values()],
            sharpness=figures.sharpness,
            changes=figures.changes,
            transitions=survey.transitions(),
            fill_trust=trust.finish(survey.active_area) if trust else None,
            more_header=calibrator.usual_header(),
        )
        for meter in meters:
            motion = meter.finish(motion)
    if not clip.files:  # a caller's frames cannot be read again
        return complete_motion(motion, clip, settings, None, progress, calibrator)
    motion = replace(motion, source=absolute_source(clip.source), file_states=file_states(clip.files))
    if keep and isinstance(settings.gyro, Path):
        keep(motion)
    return complete_motion(motion, clip, settings, None if workers else backend, progress, calibrator)


def _decode(
    clip: Clip,
    settings: Settings,
    survey: FrameSurvey,
    trust: TrustDuringAnalysis | None,
    meters: list[Meter],
    watcher: Watcher | None,
) -> Iterator[tuple[float, Frame]]:
    """The time and pixels of each frame in the range. Its pictures are measured on the way."""
    for timed in clip.whole_frames(settings.start, settings.end):
        for time, picture in timed_pictures(timed, clip):
            survey.add(time, picture)
            for meter in meters:
                meter.add(picture, time)
            if trust:
                trust.add_picture(picture, survey.active_area)
        survey.end = end_of(timed, clip)
        refuse_stereo(clip.path, survey.stereo.packing(at_end=False))
        if watcher:
            watcher.see(timed)
        yield timed.time, timed.frame
    refuse_stereo(clip.path, survey.stereo.packing(at_end=True))
