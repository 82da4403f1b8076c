"""Tone mapping, from HDR to standard dynamic range."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from math import log10

import numpy as np

from ..core.frame import Frame, planar
from ..core.geometry import Array
from ..core.video_info import BT709, BT2020, FULL, HLG, LIMITED, ColourInfo, VideoInfo
from ..imaging.convert import through_rgb
from ..imaging.device_frame import DeviceFrame
from ..imaging.launches import Launcher, Launches
from ..opencl.device import Device
from ..settings.values import Choice, Number
from .base import Filter, stage_of
from .hdr_peak import stated_peak, with_scanned_peak
from .options import option
from .stages import FilterContext
from .values import NumberedChoice

# Each curve with the default of its parameter, in the order of tonemap.cl.
CURVES = {"none": 1.0, "linear": 1.0, "gamma": 1.8, "clip": 1.0, "reinhard": 0.5, "hable": 1.0, "mobius": 0.3}
NOMINAL_PEAK = 1000  # nits, if neither the file nor a scan gives one
DISPLAY_P3 = 12  # the tag of its primaries
BT2020_10_BIT = 14  # the tag of its transfer
_STANDARDS = Choice(("bt709", "bt2020"))
_FORMATS = NumberedChoice(
    ("nv12", "p010"), 0, (("yuv420p", "nv12"), ("p010le", "p010"), ("yuv420p10le", "p010"))
)
_TAGS = {"bt709": BT709, "bt2020": BT2020}
# The x and y of red, green and blue, by the tag. White is D65 in all three.
_PRIMARIES = {
    BT709: ((0.64, 0.33), (0.3, 0.6), (0.15, 0.06)),
    BT2020: ((0.708, 0.292), (0.17, 0.797), (0.131, 0.046)),
    DISPLAY_P3: ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06)),
}
_D65 = 0.3127, 0.329


class Tonemap(Filter, name="tonemap"):
    """Brings PQ or HLG down to standard dynamic range. Other video is left as it is."""

    tonemap: str = option("hable", NumberedChoice(tuple(CURVES)), "The curve.")
    transfer: str = option("bt709", _STANDARDS, "The result's transfer tag.", "transfer t")
    matrix: str = option("bt709", _STANDARDS, "The result's matrix.", "matrix m")
    primaries: str = option("bt709", _STANDARDS, "The result's primaries.", "primaries p")
    range: str | None = option(
        None,
        NumberedChoice(("tv", "pc"), 1, (("limited", "tv"), ("full", "pc"))),
        "By default, the source's.",
        "range r",
    )
    format: str = option("nv12", _FORMATS, "8 or 10 bits, for YUV.")
    peak: float = option(
        0.0, Number(0, 100), "The source's brightest, in 100 nits. 0 takes the file's, or scans."
    )
    param: float | None = option(None, Number(0.01, 100), "Tunes the curve. By default, each curve's own.")
    desat: float = option(0.5, Number(0, 100), "How far highlights turn white. 0 is not at all.")
    threshold: float = option(
        0.2, Number(0, 100), "Does nothing: the peak does not change from frame to frame."
    )

    def _output_info(self, info: VideoInfo) -> VideoInfo:
        if not info.colour.is_hdr:
            return info
        layout, colour = info.format, info.colour
        levels = {"tv": LIMITED, "pc": FULL, None: FULL if info.full_range else LIMITED}[self.range]
        matrix = colour.matrix if layout.kind == "rgb" else _TAGS[self.matrix]
        if layout.kind not in ("rgb", "grey"):
            kind = "422" if layout.block[0] > 2 else layout.kind  # FFmpeg has those at 8 bits only
            layout = planar(kind, 8 if self.format == "nv12" else 10, alpha="a" in layout.letters)
        transfer = BT709 if self.transfer == "bt709" else BT2020_10_BIT
        tags = ColourInfo(levels, matrix, _TAGS[self.primaries], transfer, colour.location)
        return replace(info, format=layout, colour=tags)

    def _needs_peak(self) -> bool:
        return not self.peak

    def _build(self, source: DeviceFrame, result: DeviceFrame, context: FilterContext) -> Launches:
        colour = source.info.colour
        if not colour.is_hdr:
            return iter([partial(result.copy_from, source)])
        nits = stated_peak(colour) or colour.scanned or NOMINAL_PEAK
        peak = max(self.peak or nits / 100, 1.001)
        gamut = _gamut_matrix(colour.primaries, result.info.colour.primaries)
        ootf_exponent = max(0.2 + 0.42 * log10(peak / 10), 0.0)  # HLG's system gamma in BT.2100, less 1
        parameter = self.param or CURVES[self.tonemap]
        if self.tonemap in ("reinhard", "mobius"):  # from 1 up, they divide by zero
            parameter = min(parameter, 0.99)
        light = gamut, peak, int(colour.transfer == HLG), ootf_exponent
        curve = [*CURVES].index(self.tonemap), parameter, self.desat
        return through_rgb(source, result, partial(Launcher(result).pixels, "tonemap"), *light, *curve)


def with_peak(
    info: VideoInfo, filters: Sequence[Filter], device: Device, frames: Iterable[Frame]
) -> VideoInfo:
    """`info` with the HDR peak of these frames, if a filter needs one that the file does not state."""
    needed = any(stage_of(each).needs_peak for each in filters)
    return with_scanned_peak(info, device, frames) if needed else info


def _gamut_matrix(source: int, result: int) -> Array:
    """(16,): three rows from linear RGB in one set of primaries to another, and a row of its luminance."""
    source_to_xyz, result_to_xyz = _to_xyz(source), _to_xyz(result)
    rows = [*np.linalg.solve(result_to_xyz, source_to_xyz), result_to_xyz[1]]
    return np.pad(rows, [(0, 0), (0, 1)]).ravel()


def _to_xyz(primaries: int) -> Array:
    """The (3, 3) matrix from linear RGB to CIE XYZ. Unknown primaries are taken for BT.2020's."""
    chromaticities = *_PRIMARIES.get(primaries, _PRIMARIES[BT2020]), _D65
    *columns, white = ([x / y, 1, (1 - x - y) / y] for x, y in chromaticities)
    matrix: Array = np.transpose(columns) * np.linalg.solve(np.transpose(columns), white)
    return matrix
