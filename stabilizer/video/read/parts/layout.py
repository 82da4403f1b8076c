"""Checking that files are parts of one recording, and placing them end to end on its clock."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from os.path import realpath
from pathlib import Path
from typing import NamedTuple

from av.container import InputContainer

from ....core.errors import SourceError
from ....core.timing import TIME_TOLERANCE
from ...numbering import Numbering
from ...timestamps import fraction
from ..demuxing import open_source
from ..fingerprints import file_states
from ..reader import VideoReader
from .leading import leading_packets
from .spanning import spanning_bytes

RATE_TOLERANCE = 0.05  # between the average rates of parts whose nominal rate is only a guess
MIN_FRAMES = 3  # for a rate to be known


class Part(NamedTuple):
    """One file of a recording. Times are in seconds."""

    path: Path
    start: Fraction  # from the recording's first frame, like `end`
    end: Fraction
    origin: Fraction  # its first frame's timestamp, on its own clock
    shift: Fraction  # from its own clock to the recording's, which is the first part's
    time_base: Fraction  # of its video
    has_leading: bool  # whether pictures before its first frame can be decoded only after the part before
    tail: bytes = b""  # what the next part has of its last packets

    def open(self) -> InputContainer:
        return open_source(self.path, tail=self.tail)


@dataclass(frozen=True)
class _Survey:
    """What one file says of itself. Times are in seconds."""

    traits: dict[str, str]  # what all parts must share, in words
    sound: str  # the same of its sound
    rate: Fraction
    average_rate: Fraction
    time_base: Fraction
    origin: Fraction
    length: Fraction
    leading: Fraction  # the length of its leading pictures
    extradata: bytes


def lay_out(paths: tuple[Path, ...]) -> list[Part]:
    """Each part, from where the picture of the one before ends. Raises SourceError for one that differs."""
    _check_names(paths)
    surveys = [_survey(path) for path in paths]
    first = surveys[0]
    parts: list[Part] = []
    end = Fraction(0)  # not rounded, so that a coarse clock's errors do not add up
    for path, survey, previous in zip(paths, surveys, [None, *surveys], strict=False):
        if difference := _difference(first, survey):
            trait, own, wanted = difference
            raise _mismatch(path, paths[0], f"its {trait} is {own}, not {wanted}")
        has_leading = bool(previous and survey.leading and survey.extradata == previous.extradata)
        if previous and has_leading:
            # Where the clock runs on, it tells how many of them show after the last picture of that part.
            gap = survey.origin - previous.origin - previous.length
            end += gap if 0 <= gap < survey.leading else survey.leading
        start = round(end / first.time_base) * first.time_base
        end += survey.length
        if parts:
            parts[-1] = parts[-1]._replace(end=start, tail=spanning_bytes(path))
        shift = first.origin + start - survey.origin
        parts.append(Part(path, start, end, survey.origin, shift, survey.time_base, has_leading))
    return parts


def check_sound(paths: tuple[Path, ...]) -> None:
    """Raise SourceError for a part whose sound tracks are not like the first part's."""
    wanted = _survey(paths[0]).sound
    for path in paths[1:]:
        if (own := _survey(path).sound) != wanted:
            raise _mismatch(path, paths[0], f"its sound is {own}, not {wanted}; --audio none leaves it out")


def _check_names(paths: tuple[Path, ...]) -> None:
    seen = set()
    for path in paths:
        if Numbering.of_source(path):
            raise SourceError(f"{path}: is a numbered image, and only videos can be parts of a recording")
        if realpath(path) in seen:
            raise SourceError(f"{path}: is given twice as a part of one recording")
        seen.add(realpath(path))


def _mismatch(path: Path, first: Path, how: str) -> SourceError:
    return SourceError(f"{path}: is not of one recording with {first}: {how}")


def _difference(first: _Survey, other: _Survey) -> tuple[str, str, str] | None:
    """The name of a trait in which a part differs from the first, its value, and the first's."""
    for trait, wanted in first.traits.items():
        if other.traits[trait] != wanted:
            return trait, other.traits[trait], wanted
    varies = any(abs(each.average_rate / each.rate - 1) > 5e-4 for each in (first, other))
    is_near = varies and abs(other.average_rate / first.average_rate - 1) < RATE_TOLERANCE
    is_known = all(each.length * each.rate >= MIN_FRAMES for each in (first, other))
    if other.rate != first.rate and is_known and not is_near:
        return "frame rate", f"{float(other.rate):.5g}", f"{float(first.rate):.5g}"
    return None


def _survey(path: Path) -> _Survey:
    return _survey_of_state(path, file_states([path]))


@lru_cache(256)  # a clip is opened several times, and a transport stream is read whole for its length
def _survey_of_state(path: Path, _state: object) -> _Survey:
    with VideoReader(path) as clip:
        clip.check_single_view()
        sounds = [
            f"{context.codec.canonical_name} with {context.channels} channels at {context.rate} Hz"
            for stream in clip.container.streams.audio
            if (context := stream.codec_context)
        ]
        earliest = min(
            (each.pts for each in leading_packets(path, clip.stream.index) if each.pts is not None),
            default=clip.first_pts,
        )
        return _Survey(
            traits=_traits(clip),
            sound=" and ".join(sounds).replace("1 channels", "1 channel") or "none",
            rate=clip.rate,
            average_rate=fraction(clip.stream.average_rate or clip.rate),
            time_base=clip.time_base,
            origin=clip.first_pts * clip.time_base,
            length=_whole_frames(clip.duration(), clip),
            leading=_whole_frames(float(max(clip.first_pts - earliest, 0) * clip.time_base), clip),
            extradata=clip.stream.codec_context.extradata or b"",
        )


def _whole_frames(seconds: float, clip: VideoReader) -> Fraction:
    """A length as whole frames, if it differs from that only by the rounding of its two ends."""
    whole = round(seconds * clip.rate) / clip.rate
    return whole if abs(whole - seconds) < 2 * TIME_TOLERANCE else Fraction(seconds)


def _traits(clip: VideoReader) -> dict[str, str]:
    info, colour = clip.info, clip.info.colour
    (a, b), (c, d) = info.geometry.orientation
    turn = {(1, 0): 0, (0, 1): 90, (-1, 0): 180, (0, -1): 270}.get((a, c), 0)
    tags = f"matrix {info.matrix}, primaries {colour.primaries}, transfer {colour.transfer}"
    return {
        "size": "{}x{}".format(*info.size),
        "pixel aspect": f"{float(info.geometry.pixel_aspect):.4g}",
        "rotation": f"{turn} degrees{' and mirrored' * (a * d < b * c)}",
        "pixel format": info.format.name,
        "colour": f"{'full' if info.full_range else 'limited'} range with {tags}",
        "scan": {(): "progressive", (0, 1): "top field first"}.get(clip.flagged_order, "bottom field first"),
        "codec": clip.codec,
        "container": clip.container.format.long_name,
    }
