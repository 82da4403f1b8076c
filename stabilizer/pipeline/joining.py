"""Clips one after another, with a transition between them. The first sets the size, format and rate."""

from bisect import bisect_right
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ..core import profiling
from ..core.errors import SettingsError, SourceError
from ..core.geometry import UPRIGHT, identity_mesh
from ..core.threads import ahead
from ..core.video_info import VideoInfo
from ..filters.xfade import Fader, XFade
from ..imaging.convert import convert, inverse_orientation, rotated_info, turn
from ..imaging.device_frame import DeviceFrame
from ..imaging.launches import Launches
from ..opencl.device import Device
from ..opencl.discovery import DeviceChoice, open_device
from ..settings.schema import Settings
from ..video.av_frames import blank
from ..video.clip import Clip, TimedFrame
from ..video.read.image_sequence import ImageSequence as Images
from ..video.read.image_sequence import open_clip
from ..video.read.reader import VideoReader
from ..video.read.seeker import Seeker
from ..video.write.audio_mix import AudioMixer
from ..video.write.trim import Trim
from ..warp.compositor import Compositor
from .filtering import plain_report
from .output import Output, Target
from .report import ProgressCallback, Report


def join_clips(
    sources: Sequence[Path],
    fade: XFade,
    target: Target,
    settings: Settings,
    choice: DeviceChoice,
    progress: ProgressCallback | None,
) -> Report:
    if len(sources) < 2:
        raise SettingsError("joining takes two clips or more")
    with (
        target.made_from(*sources) as target,
        open_clip(sources[0], settings.fps, beside_encoder=True) as first,
    ):
        rate = first.rate
        overlap, lengths, warnings = round(fade.duration * rate), [], []
        for number, source in enumerate(sources):
            with open_clip(source, settings.fps) as clip:
                warnings += _differences(clip, first)
                lengths.append(max(round(clip.duration() * rate), 1))
            if lengths[-1] < overlap * (1 + (0 < number < len(sources) - 1)):
                raise SettingsError(
                    f"{source}: lasts {float(lengths[-1] / rate):.2f} s, "
                    f"too short for transitions of {fade.duration:g} s"
                )
        starts = np.cumsum([0, *np.subtract(lengths, overlap)]).tolist()
        output = Output(first, first.info, settings, target, "joined", sources, frames=starts[-1] + overlap)
        device = open_device(choice)
        spans = [
            (source, start / rate, length / rate)
            for source, start, length in zip(sources, starts, lengths, strict=False)
        ]

        fade = replace(fade, offset=0, duration=float(overlap / rate))
        frames = _frames(sources, starts, fade, first, settings, device)
        with (
            device.reporting_failure(),
            closing(frames),
            ExitStack() as opened,
            ahead("filter", frames) as joined,
        ):
            sound = partial(
                AudioMixer, spans=spans, overlap=overlap / rate, encoding=output.encoding, closing=opened
            )
            facts = output.write(joined, Trim(), starts[-1] + overlap, progress, companion=sound)
    return plain_report(facts | {"warnings": (*facts["warnings"], *warnings)}, device)


def _frames(
    sources: Sequence[Path], starts: list[int], fade: XFade, first: Clip, settings: Settings, device: Device
) -> Generator[TimedFrame, None, None]:
    """`starts` has the frame at which each clip comes in, and at which one more would."""
    info, rate, overlap = first.info, first.rate, round(fade.duration * first.rate)
    fader = Fader(fade, DeviceFrame(device, info), DeviceFrame(device, info))
    playing: dict[int, _Player] = {}
    with ExitStack() as opened:
        for index in range(starts[-1] + overlap):
            latest = min(bisect_right(starts, index), len(sources)) - 1
            since = index - starts[latest]
            shown = [latest - 1, latest] if latest and since < overlap else [latest]
            for number in playing.keys() - shown:
                playing.pop(number).close()
            for number, canvas in zip(shown, fader.sources, strict=False):
                if number not in playing:
                    opened.enter_context(
                        clip := open_clip(sources[number], settings.fps, beside_encoder=True)
                    )
                    playing[number] = _Player(clip, device, info)
                canvas.copy_from(playing[number].at(float((index - starts[number] + 0.25) / rate)))
            result = fader.at(float(since / rate)) if len(shown) == 2 else fader.sources[0]
            pts = round(index / (rate * first.time_base))
            yield TimedFrame(result.download(blank(info)), float(index / rate), pts, first.interval)


def _differences(clip: Clip, first: Clip) -> list[str]:
    ours, theirs = clip.info, first.info
    if ours.colour.transfer != theirs.colour.transfer and (ours.colour.is_hdr or theirs.colour.is_hdr):
        raise SourceError(
            f"{clip.path}: has another dynamic range than {first.path}; "
            "filter the HDR clip with tonemap first"
        )
    found = []
    if not np.allclose(ours.geometry.shown_size, theirs.geometry.shown_size, atol=1):
        found.append(f"{clip.path.name} has another size, and is scaled to fit")
    if abs(clip.rate / first.rate - 1) > 0.01:
        found.append(f"{clip.path.name} has another frame rate, so frames are dropped or repeated")
    return found


class _Player:
    """One clip's frames on the device, in another clip's form."""

    def __init__(self, clip: VideoReader | Images, device: Device, info: VideoInfo) -> None:
        self._seeker, self._source = Seeker(clip, keep=2), DeviceFrame(device, clip.info)
        self._result = self._source
        self._launches = [*self._conform(info)]

    def at(self, time: float) -> DeviceFrame:
        with profiling.stage("decode"):
            frame = self._seeker.at(time).frame
        self._source.upload(frame)
        for launch in self._launches:
            launch()
        return self._result

    def close(self) -> None:
        self._seeker.clip.close()

    def _conform(self, info: VideoInfo) -> Launches:
        def step(to: VideoInfo) -> tuple[DeviceFrame, DeviceFrame]:
            source, self._result = self._result, DeviceFrame(self._result.device, to)
            return source, self._result

        ours, theirs = self._result.info.geometry.orientation, info.geometry.orientation
        if ours != theirs:
            yield from turn(*step(rotated_info(self._result.info, ours, UPRIGHT)), ours)
            back = inverse_orientation(theirs)
            yield from turn(*step(rotated_info(self._result.info, back, theirs)), back)
        geometry = self._result.info.geometry
        if (alike := info.with_geometry(geometry)) != self._result.info:
            yield from convert(*step(alike))
        if geometry != info.geometry:
            fit = info.geometry.shown_size / geometry.shown_size
            mesh = 0.5 + (identity_mesh(2, 2) - 0.5) * fit / fit.min()
            scaler = Compositor(*step(info), "bicubic", "black", float(1 / fit.min()))
            yield partial(scaler.compose, geometry.stored_offsets(mesh, info.size))
