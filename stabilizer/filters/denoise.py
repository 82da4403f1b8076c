"""Taking out noise."""

from math import e, log2

from ..imaging.launches import Launcher, Launches
from ..settings.values import Number
from .base import Component, PerComponent
from .options import option

ROWS = 8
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
        patch, window = (self.pc or self.p, self.rc or self.r) if component.plane_number else (self.p, self.r)
        source, result, margin, shape = (
            component.source,
            component.result,
            patch // 2 + window // 2,
            {"PATCH": patch | 1, "ROWS": ROWS},
        )
        size = launcher.vectors(source.width), -(-source.height // ROWS)
        padded = launcher.device.plane(
            size[0] * launcher.device.tuning.lanes + 2 * margin, size[1] * ROWS + 2 * margin
        )
        falloff = -log2(e) / (10 * self.s * launcher.level) ** 2
        yield launcher.pixels("nlmeans.surround", padded, source, padded, margin, **shape)
        yield launcher.grid("nlmeans", size, padded, result, margin, window // 2, falloff, **shape)
