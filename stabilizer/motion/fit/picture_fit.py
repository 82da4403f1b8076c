"""What the fit gives for each picture."""

from typing import NamedTuple

from ...core.geometry import Array
from ..labels import SCENE
from ..similarity import SimilarityDelta

FULL_SUPPORT = 200  # the support at which a step's confidence reaches 1
HIDDEN_CONFIDENCE = 0.5  # the most that a step has while the scene is hidden


class PictureFit(NamedTuple):
    """The camera motion fitted at one picture, in units."""

    step: SimilarityDelta  # how the scene moved from this picture to the next
    support: int  # that step's inliers; 0 means that it is unknown
    rigid_residual: SimilarityDelta  # the acceleration here that the steps around it leave
    mesh_residual: Array  # the acceleration that still remains, (nodes,) complex, on the frame's `Grid`
    labels: Array | int = SCENE  # of the picture's tracks: (points,), or one for all
    sureness: float = 1.0  # that the step is the scene's and not another layer's, up to 1
    hidden: bool = False  # the scene does not show, so the step is that of what hides it

    @property
    def confidence(self) -> float:
        """How far the step can be taken for the scene's, from 0 to 1."""
        return min(self.support / FULL_SUPPORT, 1) * self.sureness * (HIDDEN_CONFIDENCE if self.hidden else 1)
