"""Video filters, as typed values. Each works in a chain in the settings, and by itself on an array.

    Settings(post=[Unsharp(luma_amount=0.8), Pad(height="iw", y=-1)])
    sharper = Unsharp().apply(array)

The names in `__all__` are public. Submodules are private.
"""

from .base import Filter
from .blur import AvgBlur, BoxBlur, Unsharp
from .colour import ColorKey, Lut3D, Normalize
from .denoise import NLMeans
from .neighbourhood import Convolution, Dilation, Erosion, Prewitt, Roberts, Sobel
from .overlay import Overlay
from .shape import Pad, PyrDown, PyrUp, Transpose
from .syntax import parse
from .tonemap import Tonemap
from .vignette import Vignette
from .xfade import XFade

__all__ = [
    "AvgBlur", "BoxBlur", "ColorKey", "Convolution", "Dilation", "Erosion", "Filter", "Lut3D", "NLMeans",
    "Normalize", "Overlay", "Pad", "Prewitt", "PyrDown", "PyrUp", "Roberts", "Sobel", "Tonemap", "Transpose",
    "Unsharp", "Vignette", "XFade", "parse",
]  # fmt: skip
