"""The non-local means denoiser."""

from math import e, log2

from ..imaging.launches import Launcher, Launches
from ..settings.values import Number
from .base import Component, PerComponent
from .options import option

_ROWS = 8  # for each work-item; see nlmeans.cl
_SIDE = Number(0, 99, "pixels", whole=True)


class NLMeans(PerComponent, name="nlmeans", recolours=False, example="s=8"):
    """Takes out noise, by averaging places that look alike. It is slow without a GPU."""

    s: float = option(1.0, Number(1, 30), "The strength.")
    p: int = option(7, _SIDE, "The side of the patches that are compared.")
    pc: int = option(0, _SIDE, "That for chroma. 0 is the same.")
    r: int = option(15, _SIDE, "The side of the window that is searched.")
    rc: int = option(0, _SIDE, "That for chroma. 0 is the same.")

    def _build_component(self, component: Component, launcher: Launcher) -> Launches:
        if component.letter == "a":
            return
        if component.plane_number == 0:
            patch, window = self.p, self.r
        else:
            patch, window = self.pc or self.p, self.rc or self.r
        source, result = component.source, component.result
        defines = {"PATCH": patch | 1, "ROWS": _ROWS}
        columns, rows = launcher.vectors(source.width), -(-source.height // _ROWS)  # of work-items
        margin = patch // 2 + window // 2
        padded = launcher.device.plane(
            columns * launcher.device.tuning.lanes + 2 * margin, rows * _ROWS + 2 * margin
        )
        falloff = -log2(e) / (10 * self.s * launcher.level) ** 2
        yield launcher.pixels("nlmeans.surround", padded, source, padded, margin, **defines)
        yield launcher.grid(
            "nlmeans", (columns, rows), padded, result, margin, window // 2, falloff, **defines
        )
