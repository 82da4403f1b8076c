"""Builds a Motion as analysis runs. Only a few numbers for each picture stay in memory."""

from array import array
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

import numpy as np

from ..core.frame import Frame
from ..core.geometry import Area, Array, as_pairs
from ..core.video_info import VideoInfo
from .archive import ArchiveWriter
from .fit.fitter import SURE_POINTS, CameraFitter, PictureFit
from .letterbox import LetterboxDetector
from .motion import CHUNK, Motion
from .signature import ClipSignature, has_thumbnail, thumbnail
from .tracks import Tracks, shuffle

BARS_EVERY = 8  # frames


class FrameSurvey:
    """What the frames themselves say of a clip."""

    def __init__(self, info: VideoInfo) -> None:
        self._geometry, self._times, self.bars = (
            info.geometry,
            array("d"),
            LetterboxDetector(info.of_pictures),
        )
        self._fields = bool(info.fields)
        self._thumbnails: dict[int, Array] = {}
        self.until: float | None = None  # when the latest frame ends

    def add(self, time: float, frame: Frame) -> None:
        if has_thumbnail(index := len(self._times)):
            self._thumbnails[index] = thumbnail(frame, self._geometry)
        if index % BARS_EVERY == 0:
            self.bars.add(frame)
        self._times.append(max(time, self._times[-1] + 1e-6) if self._times else time)

    def identity(self, origin: float, *, to_the_end: bool) -> ClipSignature:
        times = np.array(self._times)
        return ClipSignature(
            self._geometry, origin, times, self._thumbnails, to_the_end, self._fields, self.until
        )


class MotionRecorder:
    def __init__(self, archive: ArchiveWriter) -> None:
        self._archive = archive
        self._fits: list[Array] = []
        self._support = array("H")
        self._chunk: list[tuple[Tracks, PictureFit]] = []
        self._keyframes = False
        self._writer = ThreadPoolExecutor(1, "stabilizer")  # packing and compressing release the GIL
        self._writing: Future[None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.shutdown()

    def add(self, tracks: Tracks, fit: PictureFit) -> None:
        if len(self._chunk) == CHUNK:
            self._wait()
            self._writing, self._chunk = self._writer.submit(self._write, self._chunk), []
        self._chunk.append((tracks, fit))
        self._support.append(fit.support)

    def finish(
        self, name: str, identity: ClipSignature, picture: Area, warnings: Sequence[str] = ()
    ) -> Motion:
        self._wait()
        self._write(self._chunk)
        fits, geometry = np.concatenate(self._fits), identity.geometry
        self._archive.add("times", (identity.origin + identity.times).astype("<f8"))
        self._archive.add("steps", fits[:-1, :2])
        support = np.array(self._support, "<u2")[:-1]
        self._archive.add("support", support)
        self._archive.add("confidence", np.minimum(support / SURE_POINTS, 1).astype("<f4"))
        self._archive.add("excess", fits[:, 2:])
        self._archive.add("thumbnails", np.stack(list(identity.thumbnails.values())))
        header = {
            "pictures": len(fits),
            "geometry": {
                key: getattr(geometry, key) for key in ("width", "height", "pixel_aspect", "orientation")
            },
            "thumbnails": list(identity.thumbnails),
            "origin": identity.origin,
            "to_the_end": identity.to_the_end,
            "until": identity.until,
            "picture": picture,
            "keyframes": self._keyframes,
            "wobble": True,
            "fields": identity.fields,
            "warnings": warnings,
        }
        return Motion(self._archive.finish(name, header))

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()

    def _write(self, pictures: list[tuple[Tracks, PictureFit]]) -> None:
        chunk, sets = len(self._fits), []
        for index, (tracks, _) in enumerate(pictures, chunk * CHUNK):
            sets.append(((index - 1, index, index + 1), tracks))
            if tracks.anchor:
                sets.append(((tracks.keyframe, index, index), tracks.anchor))
                self._keyframes = True
        batch = Tracks.batch([tracks for _, tracks in sets])
        table = np.column_stack([[names for names, _ in sets], np.isfinite(batch.now).sum(1)])
        self._archive.add(f"sets/{chunk}", table.astype("<i4"))
        self._archive.add(f"tracks/{chunk}", shuffle(batch.pack()))
        self._archive.add(
            f"wobble/{chunk}", as_pairs(np.array([f.wobble for _, f in pictures])).astype("<f2")
        )
        self._fits.append(np.array([(*fit.step, *fit.excess) for _, fit in pictures], "<c8"))


def refitted(motion: Motion, fitter: CameraFitter) -> Motion:
    """The same tracks under another fit. It needs no decoding."""
    with ArchiveWriter() as archive, MotionRecorder(archive) as recorder:
        for fitted in fitter.fit(motion._tracks(range(len(motion)))):
            recorder.add(*fitted)
        return recorder.finish(motion._archive.name, motion._identity, motion._picture)
