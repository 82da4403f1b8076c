"""The first of the three calls."""

import logging
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..backends.opencv import OpenCVTracker
from ..core import profiling
from ..core.errors import SettingsError
from ..core.files import PathLike
from ..core.frame import Frame
from ..core.threads import ahead, batched, spread
from ..core.video_info import VideoInfo
from ..filters.chain import FilterChain
from ..motion.archive import ArchiveWriter
from ..motion.fit.fitter import BATCH, CameraFitter
from ..motion.motion import Motion
from ..motion.recorder import FrameSurvey, MotionRecorder
from ..motion.tracks import Tracks
from ..opencl.device import Device
from ..opencl.discovery import DeviceChoice, find_device
from ..rendering.filtering import filtered, needed, reporting_failure, with_scanned_peak
from ..settings.schema import Settings, accept
from ..settings.values import Rate
from ..track.backend import OpenCLTracker, TrackerBackend
from ..track.mesh_fit import DeviceMeshFit
from ..track.tracker import Tracker
from ..video.clip import Clip
from ..video.read.fingerprints import watching
from ..video.read.image_sequence import open_clip
from ..video.read.user_frames import UserFrames
from .report import ProgressCallback, counted

log = logging.getLogger(__name__)


def analyze(
    source: PathLike | Iterable[Any],
    settings: Settings | None = None,
    *,
    device: DeviceChoice = None,
    progress: ProgressCallback | None = None,
    rate: float | None = None,
    order: str = "rgb",
) -> Motion:
    """Measure how the camera moves through a clip, or through any iterable of frames.

    A frame is a NumPy array, whose channels are in `order`, or a PyAV frame. Its time is its number over
    `rate`, or else its own, or the first of a pair (seconds, frame).
    """
    settings = settings or Settings()
    rate = settings.fps if rate is None else accept("rate", Rate(), float(rate))
    if isinstance(source, str | os.PathLike):
        with watching(Path(source)) as check, open_clip(Path(source), rate, settings.hardware) as clip:
            motion = analyze_clip(clip, settings, find_device(device), progress)
            check()
        return motion
    if not isinstance(source, Iterable):
        raise SettingsError(f"the source must be a path or frames, not {type(source).__name__}")
    with UserFrames(source, rate, order) as frames:
        return analyze_clip(frames, settings, find_device(device), progress)


def analyze_clip(
    clip: Clip, settings: Settings, device: Device | None, progress: ProgressCallback | None
) -> Motion:
    log.info("analysing %s on %s", clip.path, device.name if device else "OpenCV")
    info, survey, per_frame = clip.info, FrameSurvey(clip.info), len(clip.info.fields) or 1
    chain = FilterChain.before_warp(
        settings.track_pre, with_scanned_peak(clip, device, settings.track_pre), "--track-pre"
    )

    def surveyed() -> Iterator[tuple[float, Frame]]:
        for timed in clip.whole_frames(settings.start, settings.end):
            half = float(min(timed.duration, clip.interval) * clip.time_base) / 2
            for number, picture in enumerate(pictures_of(timed.frame, info)):
                survey.add(timed.time + number * half, picture)
            survey.until = timed.time + float(timed.duration * clip.time_base)
            yield timed.time, timed.frame

    with reporting_failure(device), ArchiveWriter() as archive, ExitStack() as stages:
        seen = chain.result.of_pictures
        # They outlast the batches, as starting a thread holds up all the others.
        copiers = stages.enter_context(ThreadPoolExecutor(thread_name_prefix="stabilizer"))
        pictures = pictures_on(device, seen, settings, BATCH, copiers)
        # A caller's own frames are drawn on its own thread, as a camera's or an editor's may need to be.
        timed = (
            stages.enter_context(ahead("decode", surveyed(), pictures.batch)) if clip.files else surveyed()
        )
        frames: Iterator[Frame] = (frame for _, frame in timed)
        if chain.filters:
            frames = stages.enter_context(filtered(needed(device, "filters"), chain, timed))
        tracker = Tracker(pictures, seen.geometry, keyframes=settings.mode == "lock")
        tracks = stages.enter_context(
            _tracked(tracker, (p for frame in frames for p in pictures_of(frame, info)))
        )
        recorder = stages.enter_context(MotionRecorder(archive))
        extent = info.geometry.extent
        fitter = CameraFitter(extent, grower=DeviceMeshFit(device, extent) if device else None)
        fits = fitter.fit(registered(each, index, info) for index, each in enumerate(tracks))
        total = clip.expected_frames(settings.start, settings.end)
        with profiling.stage("fit"):
            for fitted in counted(batched(fits, per_frame), "analyze", total, progress):
                for each in fitted:
                    recorder.add(*each)
        identity = survey.identity(clip.origin, to_the_end=not clip.stopped_early)
        warnings = list(clip.warnings.values())
        motion = recorder.finish(f"the motion of {clip.path}", identity, survey.bars.picture, warnings)
    motion._note_read(clip.files)
    return motion._of(clip.path) if clip.files else motion


def pictures_on(
    device: Device | None,
    info: VideoInfo,
    settings: Settings,
    most_batch: int,
    copiers: Executor | None = None,
) -> TrackerBackend:
    if device is None:
        return OpenCVTracker(info)
    return OpenCLTracker(device, info, settings.detector, most_batch, copiers)


@contextmanager
def _tracked(tracker: Tracker, pictures: Iterator[Frame]) -> Iterator[Iterator[Tracks]]:
    def tracks() -> Iterator[Tracks]:
        # Joined here, since two threads in NumPy pass the GIL back and forth at every operation.
        for sighting in sightings:
            yield from tracker.join(sighting)
        yield from tracker.flush()

    # One small batch would be done before the fit has got through a whole one.
    depth = 1 if tracker.batch == BATCH else 2
    with spread("track", [tracker.look], batched(pictures, tracker.batch), depth) as sightings:
        yield tracks()


def pictures_of(frame: Frame, info: VideoInfo) -> list[Frame]:
    """A frame's fields in the order of time, or else the frame itself."""
    return [frame.field(parity) for parity in info.fields] or [frame]


def registered(tracks: Tracks, index: int, info: VideoInfo) -> Tracks:
    """The tracks of picture `index`, less the row between fields, which is no motion of the camera."""
    if not info.fields:
        return tracks
    geometry = info.geometry
    row = np.diff(geometry.units(np.array([[0, 0], [0, 1]]), geometry.size))[0]
    shifts = [(parity - 0.5) * row for parity in info.fields]
    ours, theirs, anchor = shifts[index % 2], shifts[1 - index % 2], tracks.anchor
    anchor = anchor and Tracks.of(
        anchor.before + shifts[tracks.keyframe % 2], anchor.now + ours, anchor.after
    )
    places = Tracks.of(tracks.before + theirs, tracks.now + ours, tracks.after + theirs).places
    return Tracks(*places, anchor, tracks.keyframe)
