"""A filter on one array or PyAV frame of the caller's."""

from dataclasses import replace

from ..core.errors import SettingsError
from ..core.video_info import BT2020, HLG, PQ
from ..imaging.device_frame import DeviceFrame
from ..opencl.discovery import DeviceChoice, open_device
from ..video.read.user_frames import UserFrame, as_frame, as_user_frame, blank_like, describe
from .base import Filter, FilterContext
from .chain import FilterChain
from .tonemap import with_peak


def apply_once(
    each: Filter, picture: UserFrame, order: str, transfer: str | None, choice: DeviceChoice
) -> UserFrame:
    info, device = describe(picture, order), open_device(choice)
    if transfer not in (None, "pq", "hlg"):
        raise SettingsError(f"transfer must be pq or hlg, not {transfer!r}")
    if transfer:
        info = replace(
            info, colour=replace(info.colour, transfer=PQ if transfer == "pq" else HLG, primaries=BT2020)
        )
    frame = as_frame(picture, info, order)
    with device.reporting_failure(), FilterContext() as context:
        source = DeviceFrame(device, with_peak(info, [each], device, [frame]))
        launches, result = FilterChain([each], source.info).build(source, context)
        source.upload(frame)
        for launch in launches:
            launch()
        return as_user_frame(result.download(blank_like(picture, result.info)), picture, order)
