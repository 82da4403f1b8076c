"""Writing a clip as numbered images."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from ...core.errors import OutputError, SourceError
from ...core.files import check_destination, check_replaceable, naming, scratch
from ...core.frame import pixel_format, planar
from ...core.geometry import UPRIGHT, Array, Geometry
from ...core.video_info import VideoInfo
from ..av_frames import AvFrame, blank, converted, views
from ..clip import Clip, TimedFrame
from ..numbering import Numbering
from ..read.image_sequence import ImageSequence
from ..read.reader import VideoReader
from .encode.encoder import EncoderConfig
from .metadata.image_metadata import carry_metadata
from .variable_rate import VariableRateDetector
from .writer import take_date

MOST_NAMED = 4  # leftovers in a message


def check_images(pattern: Path, *, overwrite: bool, inputs: Iterable[Path]) -> Numbering:
    """The pattern's folder need not exist yet."""
    numbering = Numbering.of_pattern(pattern)
    if numbering is None:
        raise OutputError(
            f"{pattern}: the name of numbered images needs a place for the number, such as %04d"
        )
    with naming(pattern):
        theirs = {(each.st_dev, each.st_ino) for each in (path.stat() for path in inputs if path.exists())}
        for _, path in numbering.existing():
            same = (path.stat().st_dev, path.stat().st_ino) in theirs
            check_replaceable(path, overwrite=overwrite, inputs=[path] * same)
        check_destination(_claim_for(numbering), overwrite=overwrite)
    return numbering


def check_leftovers(names: Numbering, numbers: Collection[int]) -> None:
    """Refuse if there are images besides those with these numbers: they would pass for part of the result."""
    left = [
        path.name for number, path in names.existing() if number not in numbers or path != names.path(number)
    ]
    if left:
        listed = left if len(left) <= MOST_NAMED else [*left[:2], "...", f"{left[-1]} ({len(left)} images)"]
        raise OutputError(
            f"{names.folder}: {', '.join(listed)} would be left over, and be read as part of the new "
            "sequence; move or delete what is left over, or choose another name"
        )


@contextmanager
def writing_images(pattern: Path, *, overwrite: bool) -> Iterator[Numbering]:
    """Yield names in a temporary folder. The images move to their own names once all are written."""
    final = check_images(pattern, overwrite=overwrite, inputs=())
    with scratch(claim := _claim_for(final)) as folder:
        with naming(pattern):
            folder.mkdir()
        yield replace(final, folder=folder)
        with naming(pattern):
            if claim == final.folder:
                folder.replace(final.folder)
            else:
                _move_all(folder, final.folder, overwrite=overwrite)


def _claim_for(names: Numbering) -> Path:
    """The one name that stands for a sequence while it is written, however its pattern is spelt."""
    return names.folder / f"{names.before}#{names.after}" if names.folder.exists() else names.folder


def _move_all(written: Path, folder: Path, *, overwrite: bool) -> None:
    """Move every image or, if that fails half way, put the earlier ones back."""
    images = sorted(written.iterdir())
    (earlier := written / "earlier").mkdir()
    with ExitStack() as undo:
        for image in images:
            check_replaceable(final := folder / image.name, overwrite=overwrite)
            if final.exists():
                undo.callback(_put_back, earlier / image.name, final)
                final.replace(earlier / image.name)
            else:
                undo.callback(final.unlink, missing_ok=True)
            image.replace(final)
        undo.pop_all()


def _put_back(kept: Path, final: Path) -> None:
    if kept.exists():
        kept.replace(final)


def write_images(
    frames: Iterator[TimedFrame],
    clip: Clip,
    pattern: Path,
    encoding: EncoderConfig,
    originals: list[tuple[int, Path]],
    *,
    overwrite: bool,
    when_whole: Callable[[Path, Path], None] | None = None,
) -> tuple[int, list[str]]:
    """Returns the number of images, and what they lack. They are turned upright.

    `originals` has the number and the file of each frame's source image, whose number and metadata it keeps.
    With none, they are numbered from 1.
    """
    info, stored = encoding.info, encoding.info.geometry
    if stored.orientation != UPRIGHT:
        width, height = stored.size[:: -1 if stored.sideways else 1]
        aspect = stored.pixel_aspect ** (-1 if stored.sideways else 1)
        info = replace(info, geometry=Geometry(width, height, aspect))
    context, written, first = replace(encoding, info=info).context(), list[int](), clip.files[0]
    evenness, left_out = VariableRateDetector(clip), dict[str, None]()
    stored_as = replace(info, format=pixel_format(encoding.format.name) or info.format)
    context.thread_count = 1  # each image must come straight back
    with writing_images(pattern, overwrite=overwrite) as names, naming(pattern):
        for count, timed in enumerate(evenness.watch(frames), 1):
            assert isinstance(timed.frame, AvFrame)
            picture = timed.frame.picture if info is encoding.info else _upright(timed.frame, encoding, info)
            picture = encoding.convert(picture)
            picture.pts = count
            number, original = originals[timed.pts] if originals else (count, first)
            image = b"".join(map(bytes, context.encode(picture)))
            if originals:
                image, dropped = carry_metadata(
                    _read(original),
                    image,
                    encoding.codec,
                    clip.info,
                    stored_as,
                    for_sharing=not encoding.keeps_metadata,
                )
                left_out |= dict.fromkeys(dropped)
            names.path(number).write_bytes(image)
            if encoding.keeps_metadata:
                take_date(names.path(number), original)
            written.append(number)
        outside_range = [number for number, _ in originals if not written[0] <= number <= written[-1]]
        check_leftovers(replace(names, folder=pattern.parent), {*written, *outside_range})
        if when_whole:
            when_whole(names.folder / pattern.name, pattern)
    warnings = [f"left out of the images: {name}" for name in left_out]
    if isinstance(clip, ImageSequence) and not originals and encoding.keeps_metadata:
        warnings.append("joined images keep no EXIF, XMP or ICC profile")
    if isinstance(clip, VideoReader):
        warnings += evenness.warnings
        if len(clip.container.streams) > 1 and encoding.audio != "none":
            warnings.append("images hold no sound or other streams, so those are left out")
    return len(written), warnings


def copy_images(
    originals: list[tuple[int, Path]],
    pattern: Path,
    *,
    overwrite: bool,
    when_whole: Callable[[Path, Path], None] | None = None,
) -> None:
    """Write each numbered image as it is."""
    with writing_images(pattern, overwrite=overwrite) as names, naming(pattern):
        for number, original in originals:
            names.path(number).write_bytes(_read(original))
            take_date(names.path(number), original)
        check_leftovers(replace(names, folder=pattern.parent), {number for number, _ in originals})
        if when_whole:
            when_whole(names.folder / pattern.name, pattern)


def _read(original: Path) -> bytes:
    try:
        return original.read_bytes()
    except OSError as error:
        raise SourceError(f"{original}: cannot be read: {error.strerror}") from error


def as_exr(rgb: Array) -> bytes:
    context = av.CodecContext.create("exr", "w")
    assert isinstance(context, av.VideoCodecContext)
    (context.height, context.width, _), context.pix_fmt = rgb.shape, "gbrpf32le"
    context.time_base, context.options = Fraction(1), {"compression": "zip16"}
    picture = av.VideoFrame.from_ndarray(rgb, "gbrpf32le")
    return b"".join(map(bytes, [*context.encode(picture), *context.encode(None)]))


def _upright(frame: AvFrame, encoding: EncoderConfig, info: VideoInfo) -> av.VideoFrame:
    picture, layout = frame.picture, info.format
    if layout.block[0] != layout.block[1]:  # such chroma cannot be turned
        layout = planar("444", layout.depth, alpha="a" in layout.letters)
    turned = blank(replace(info, format=layout))
    for target, plane in zip(turned.planes, views(converted(picture, layout.name), layout), strict=True):
        np.copyto(target, encoding.info.geometry.upright(plane))
    return turned.picture
