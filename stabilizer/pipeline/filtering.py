"""Filtering a clip, with no stabilization."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core.frame import Frame
from ..core.threads import ahead
from ..filters.chain import FilterChain
from ..opencl.device import Device
from ..opencl.discovery import DeviceChoice, open_device
from ..rendering.filtering import filtered, with_scanned_peak
from ..settings.schema import Settings
from ..video.av_frames import blank
from ..video.clip import TimedFrame
from ..video.read.image_sequence import open_clip
from ..video.write.trim import Trim
from .output import Output, Target
from .report import ProgressCallback, Report


def filter_clip(
    source: Path,
    text: str,
    target: Target,
    settings: Settings,
    choice: DeviceChoice,
    progress: ProgressCallback | None,
) -> Report:
    waiting: deque[TimedFrame] = deque()
    with (
        target.made_from(source) as target,
        open_clip(source, settings.fps, settings.hardware, beside_encoder=True) as clip,
    ):
        checked = FilterChain(text, clip.info, "--chain")
        output = Output(clip, checked.result, replace(settings, post=text), target, "filtered")
        device = open_device(choice)
        chain = FilterChain(text, with_scanned_peak(clip, device, text))

        def sources(decoded: Iterator[TimedFrame]) -> Iterator[tuple[float, Frame]]:
            for timed in decoded:
                waiting.append(timed)
                yield timed.time - settings.start, timed.frame

        part = Trim(not settings.start, settings.end and settings.end - settings.start)
        with (
            ahead("decode", clip.frames(settings.start, settings.end)) as decoded,
            filtered(device, chain, sources(decoded), blank) as results,
        ):
            stamped = (waiting.popleft()._replace(frame=frame) for frame in results)
            return plain_report(
                output.write(stamped, part, clip.expected_frames(settings.start, settings.end), progress),
                device,
            )


def plain_report(facts: dict[str, Any], device: Device) -> Report:
    return Report(**facts, shake_before=0, shake_after=0, zoom=1, untracked=(), device=device.name)
