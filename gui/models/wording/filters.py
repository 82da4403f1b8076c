"""The title of every filter and of its options, and the label of every choice."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from stabilizer.filters.base import FilterSpec

from .settings import AS_SOURCE, TRANSITION_LABELS
from .words import TIMES, Words


class FilterWords(NamedTuple):
    """What the window says of one filter. An option with no help of its own has the declared one."""

    title: str
    family: str  # the heading that it is offered under
    options: dict[str, Words]  # by their attributes, the most wanted first


DETAIL, COLOUR, COMPOSE, SHAPE, EFFECT = "Sharpness and noise", "Colour", "Layers", "Size and turn", "Effects"
_CHANNELS = "Luma", "Blue chroma", "Red chroma", "Alpha"  # FFmpeg's planes, in its order
_PLANES = {"planes": Words("Channels")}
_EDGES = {
    "scale": Words("Gain", unit=TIMES, span=(0, 10)),
    "delta": Words("Lift", span=(-255, 255)),
} | _PLANES
_STANDARDS = {"bt709": "Rec. 709", "bt2020": "Rec. 2020"}


def _each_channel(attribute: str, title: str) -> dict[str, Words]:
    return {f"{attribute}{plane}": Words(f"{name} {title}") for plane, name in enumerate(_CHANNELS)}


_GROWTH = _each_channel("threshold", "limit") | {"coordinates": Words("Neighbours")}

# fmt: off
FILTER_WORDS = {
    "unsharp": FilterWords("Sharpen", DETAIL, {
        "luma_amount": Words("Amount", "How much sharper. Below 0 it blurs.", span=(-2, 5)),
        "luma_msize_x": Words("Width", "How wide the details are that it brings out."),
        "luma_msize_y": Words("Height", "How tall the details are that it brings out."),
        "chroma_amount": Words("Colour amount", "How much sharper the colours get.", span=(-2, 5)),
        "chroma_msize_x": Words("Colour width"),
        "chroma_msize_y": Words("Colour height", "The height, for chroma and alpha.")}),
    "nlmeans": FilterWords("Reduce noise", DETAIL, {
        "s": Words("Amount", "More takes out more noise, and more detail with it."),
        "p": Words("Patch"),
        "r": Words("Search"),
        "pc": Words("Colour patch", "The patch for colours. 0 is the same."),
        "rc": Words("Colour search", "The search for colours. 0 is the same.")}),
    "avgblur": FilterWords("Box blur", DETAIL, {
        "size_x": Words("Radius across", span=(1, 50)),
        "size_y": Words("Radius down", span=(0, 50))} | _PLANES),
    "boxblur": FilterWords("Soft blur", DETAIL, {
        "luma_radius": Words("Radius", "How far it blurs, in pixels."),
        "luma_power": Words("Passes", "More are softer.", span=(0, 10)),
        "chroma_radius": Words("Colour radius", "By default, the same as the radius."),
        "chroma_power": Words("Colour passes", "-1 is the same as the passes.", span=(-1, 10)),
        "alpha_radius": Words("Alpha radius", "By default, the same as the radius."),
        "alpha_power": Words("Alpha passes", "-1 is the same as the passes.", span=(-1, 10))}),
    "lut3d": FilterWords("Colour table (LUT)", COLOUR, {
        "file": Words("Table"),
        "interp": Words("Blending", labels={
            "nearest": "None", "trilinear": "Good (trilinear)", "tetrahedral": "Best (tetrahedral)"})}),
    "tonemap": FilterWords("HDR to standard", COLOUR, {
        "tonemap": Words("Curve", "How the highlights are brought down.", {
            "none": "None", "linear": "Linear", "gamma": "Gamma", "clip": "Hard clip",
            "reinhard": "Even (Reinhard)", "hable": "Filmic (Hable)", "mobius": "Vivid (Möbius)"}),
        "desat": Words("Whiten highlights", span=(0, 5)),
        "peak": Words("Peak brightness"),
        "param": Words("Curve's shape"),
        "format": Words("Depth", labels={"nv12": "8 bits", "p010": "10 bits"}),
        "range": Words("Levels", labels={None: AS_SOURCE, "tv": "Limited (video)", "pc": "Full (data)"}),
        "transfer": Words("Transfer", labels=_STANDARDS),
        "matrix": Words("Matrix", labels=_STANDARDS),
        "primaries": Words("Primaries", labels=_STANDARDS),
        "threshold": Words("Scene threshold")}),
    "normalize": FilterWords("Full contrast", COLOUR, {
        "strength": Words("Amount", unit="%"),
        "independence": Words("Rebalance colours", "At 0 the colours keep their balance.", unit="%"),
        "blackpt": Words("Darkest"),
        "whitept": Words("Brightest"),
        "smoothing": Words("Smoothing")}),
    "vignette": FilterWords("Vignette", COLOUR, {
        "mode": Words("Corners", labels={"forward": "Darken", "backward": "Lift"}),
        "angle": Words("Angle"),
        "x0": Words("Centre, across"),
        "y0": Words("Centre, down"),
        "aspect": Words("Shape", span=(0, 4)),
        "dither": Words("Hide banding"),
        "eval": Words("Work out", "Whether a random value changes with each frame.", {
            "init": "Once", "frame": "For each frame"})}),
    "overlay": FilterWords("Logo or overlay", COMPOSE, {
        "file": Words("Picture"), "x": Words("Left"), "y": Words("Top")}),
    "colorkey": FilterWords("Colour key", COMPOSE, {
        "color": Words("Colour"),
        "similarity": Words("Tolerance", "How far from that colour still counts.", unit="%"),
        "blend": Words("Soft edge", unit="%")}),
    "xfade": FilterWords("Transition", COMPOSE, {
        "transition": Words("Transition", labels=TRANSITION_LABELS),
        "duration": Words("Length"),
        "offset": Words("Begins at")}),
    "transpose": FilterWords("Quarter turn", SHAPE, {
        "dir": Words("Turn", labels={
            "cclock_flip": "Left, and flip", "clock": "Right", "cclock": "Left",
            "clock_flip": "Right, and flip"}),
        "passthrough": Words("Leave alone", labels={
            "none": "Nothing", "landscape": "Wide pictures", "portrait": "Tall pictures"})}),
    "pad": FilterWords("Add a margin", SHAPE, {
        "width": Words("Width"), "height": Words("Height"), "x": Words("Left"), "y": Words("Top"),
        "color": Words("Colour"),
        "aspect": Words("Shape", "Enlarges one side to this width over height. 0 is off.", span=(0, 4))}),
    "pyrdown": FilterWords("Half size", SHAPE, {}),
    "pyrup": FilterWords("Double size", SHAPE, {}),
    "sobel": FilterWords("Outlines (Sobel)", EFFECT, _EDGES),
    "prewitt": FilterWords("Outlines (Prewitt)", EFFECT, _EDGES),
    "roberts": FilterWords("Outlines (Roberts)", EFFECT, _EDGES),
    "erosion": FilterWords("Grow the dark", EFFECT, _GROWTH),
    "dilation": FilterWords("Grow the bright", EFFECT, _GROWTH),
    "convolution": FilterWords(
        "Custom matrix", EFFECT,
        _each_channel("m", "matrix") | _each_channel("rdiv", "gain") | _each_channel("bias", "lift")),
}
# fmt: on
_WITHOUT_EFFECT = ("normalize", "smoothing"), ("tonemap", "threshold")  # only accepted, as FFmpeg has them


def option_words(spec: FilterSpec) -> Iterator[tuple[Any, Words]]:
    """Those of a filter's declared options that have an effect, each with its words."""
    options = {option.attribute: option for option in spec.options}
    for attribute, words in FILTER_WORDS[spec.name].options.items():
        if (spec.name, attribute) not in _WITHOUT_EFFECT:
            yield options[attribute], replace(words, help=words.help or options[attribute].help)
