"""A timeline's run: the batch that it needs, and then the timeline that points at the results."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from ..batch.job import Job, Outcome
from ..batch.scan import with_unique_stems
from ..core.errors import OutputError, SettingsError, SourceError
from ..core.files import atomic_write, check_replaceable, reporting_write_errors
from ..core.sources import FOREIGN_EDIT_SUFFIXES
from ..filters.syntax import reshapes
from ..pipeline.cache.entries import OutputRecord
from ..rendering.config import STABLE_LABEL
from ..settings.purposes import is_for_players
from ..settings.schema import Settings, as_switched_on, switched_on
from ..video.write.containers import CONTAINERS, IMAGE_FORMATS
from . import formats
from .document import Document, Use
from .links import Link, MediaFinder, address_of, moved_address
from .media import Media, Result
from .ranges import Handles, Need, jobs_for

_REFUSED = {
    ("start", "end"): "the timeline sets each clip's range",
    ("speed", "skip_blurred"): "the cuts need every frame",
    ("fps",): "the timeline states the rate of its images",
    ("compare", "debug_view"): "its pictures would go into the edit",
    ("size", "aspect", "rescale"): "the edit frames each clip by its present size",
    ("as_one",): "the timeline names each file",
}

log = logging.getLogger(__name__)


class Conform:
    """What a timeline needs done: `jobs` like `template` to run, and the `failures` that are known already.

    `output` is the new timeline or a folder for it. It raises for all that can be refused before the work.
    """

    def __init__(
        self, timeline: Path, output: Path | None, template: Job, handles: Handles, folders: Sequence[Path]
    ) -> None:
        _check_settings(template.settings)
        self.output, self.folder = _destinations(timeline, output)
        is_bundle = timeline.suffix.lower() == formats.BUNDLE
        self._timeline = timeline / formats.BUNDLED_FILE if is_bundle else timeline
        self._finder = MediaFinder(self._timeline.parent, folders)
        self._overwrite = template.overwrite
        self._probed: dict[tuple[str, Fraction | None], Media | SourceError] = {}
        self._check_output()
        self._document = self._read()

        self.failures: dict[str, Outcome] = {}  # by their errors, so that each is listed once
        needs = self._needs()
        if not needs and not self.failures:
            raise SourceError(f"{timeline}: shows no clip to stabilize")
        with reporting_write_errors(self.folder):
            existing = [each.name for each in self.folder.iterdir()] if self.folder.is_dir() else []
        wholes = [
            replace(template, source=each.path, destination=self.folder, stem=_stem(each)) for each in needs
        ]
        self._jobs: dict[Media, dict[range, Job]] = {}
        for media, whole in zip(needs, with_unique_stems(wholes), strict=True):
            try:
                self._jobs[media] = jobs_for(media, needs[media], handles, whole, existing)
            except SourceError as error:
                self._fail(media.path, error)

    @property
    def jobs(self) -> list[Job]:
        return [job for each in self._jobs.values() for job in each.values()]

    def write(self, outcomes: Iterable[Outcome]) -> tuple[int, int]:
        """Write the new timeline, if any job has a result.

        Returns how many of the clips that it shows now play a result, and how many could have.
        """
        ranges = [(source, frames) for source, jobs in self._jobs.items() for frames in jobs]
        results: dict[Media, dict[range, Result]] = defaultdict(dict)
        for outcome in sorted(outcomes, key=lambda each: each.number):
            source, frames = ranges[outcome.number]
            try:
                if outcome.output:
                    made = Media.probe(outcome.output, source.rate)
                    results[source][frames] = Result(source, frames.start, made)
            except SourceError as error:
                self._fail(source.path, error)
        home, folder = self._timeline.parent, self.output.parent
        uses = [each for each in self._document.uses if _may_be_footage(each.link)]
        with formats.reporting_faults(SourceError, f"{self._timeline}: cannot be relinked"):
            self._document.change_addresses(lambda address: moved_address(address, home, folder))
            relinked = sum(self._relink(each, results) and each.is_shown for each in uses)
        if relinked:
            self._check_output()
            with atomic_write(self.output, overwrite=True) as temporary, reporting_write_errors(self.output):
                temporary.write_bytes(self._document.to_bytes())
            self._record().save(self.output, self.output)
        return relinked, sum(each.is_shown for each in uses)

    def _relink(self, use: Use, results: dict[Media, dict[range, Result]]) -> bool:
        """Point a clip at a result that holds its frames, if there is one. Sound too follows like that."""
        try:
            source = self._media_of(use, may_probe=False)
        except SourceError:
            return False
        need = _need(use, source)
        # The longest, so that clips which were merged stay on one path.
        for frames, result in sorted(results[source].items(), key=lambda each: -len(each[0])):
            if need.is_met_by(frames):
                if result.first + result.media.frames < need.stop - 1:  # a variable rate rounds either way
                    cause = f"its result {result.media.path} ends too soon, so the clip keeps its original"
                    self._fail(source.path, SourceError(cause))
                    return False
                use.relink(result, address_of(result.media.path, use.link.address, self.output.parent))
                return True
        return False

    def _read(self) -> Document:
        """The timeline, in the format of the output."""
        path, target = self._timeline, self.output.suffix.lower()
        data, suffix = formats.read_timeline(path), path.suffix.lower()
        document = formats.parse(path, data, suffix)
        if target in (suffix, document.suffix):
            return document
        suffix, before = document.suffix, self._cuts(document)
        rate = before[0][0].rate if before else Fraction(24)
        document = formats.converted(path, data, (suffix, target), rate)
        after = self._cuts(document)
        for media, frames in before:
            # Formats differ in how closely a clip's frames are known.
            if not any(media is other and _nested(frames, others) for other, others in after):
                raise OutputError(
                    f"{path}: OpenTimelineIO would lose or move a cut of {media.path} "
                    f"in making {target} of it; write {suffix}"
                )
        log.warning(
            "%s: is made by OpenTimelineIO's adapters, which may drop effects, titles, speed changes "
            "and links between clips; %s keeps them all",
            self.output,
            suffix,
        )
        return document

    def _cuts(self, document: Document) -> list[tuple[Media, range]]:
        """The file and the frames of each clip that shows and is online."""
        cuts = []
        for use in document.uses:
            if use.is_shown and _may_be_footage(use.link):
                with suppress(SourceError):
                    cuts.append((media := self._media_of(use), use.needed(media)))
        return cuts

    def _needs(self) -> dict[Media, list[Need]]:
        """What the clips that show need of each file."""
        needs = defaultdict(list)
        for use in (each for each in self._document.uses if each.is_shown):
            name = use.link.name
            if use.link.is_still:
                log.warning("%s: is taken for a still, and left as it is", name)
            elif _is_result(use.link):
                log.warning("%s: is stabilized already, and left as it is", name)
            elif not use.link.is_sound:
                try:
                    media = self._media_of(use)
                except SourceError as error:
                    self._fail(Path(name), error)
                    continue
                needs[media].append(_need(use, media))
                if use.whole_because:
                    log.warning("%s: a clip of it %s, so all of it is stabilized", name, use.whole_because)
        return needs

    def _media_of(self, use: Use, *, may_probe: bool = True) -> Media:
        """The one file that a clip means. Raises SourceError."""
        found = []
        for path in self._finder.find(use.link):
            key = os.path.realpath(path), use.link.image_rate
            if key not in self._probed and may_probe:
                try:
                    self._probed[key] = Media.probe(path, use.link.image_rate)
                except SourceError as error:
                    self._probed[key] = error
            found.append(self._probed.get(key, SourceError("is not shown")))
        fitting = [each for each in found if isinstance(each, Media) and use.needed(each)]
        if len(fitting) > 1:
            raise SourceError(f"may be any of {', '.join(str(each.path) for each in fitting)}")
        if fitting:
            return fitting[0]
        if isinstance(first := found[0], SourceError):
            raise first
        raise SourceError(
            f"a clip of it lies outside {first.path}, which has {first.frames} frames "
            f"from {first.timecode or 'no timecode'}"
        )

    def _fail(self, source: Path, error: SourceError) -> None:
        failure = Outcome.failed(Job(source, self.folder, None, Settings()), str(error))
        self.failures[failure.error] = failure

    def _check_output(self) -> None:
        """Refuse to replace the timeline itself, or any file but one that we made of it and is untouched."""
        with reporting_write_errors(self.output):
            overwrite = self._overwrite or self._record().load() is not None
            check_replaceable(self.output, overwrite=overwrite, inputs=[self._timeline])

    def _record(self) -> OutputRecord:
        return OutputRecord(self.output, Settings(gyro="off"), os.path.realpath(self._timeline))


def _check_settings(settings: Settings) -> None:
    """Refuse the settings under which a result could not stand in for its source."""
    causes = {name: cause for names, cause in _REFUSED.items() for name in switched_on(settings, names)}
    if settings.audio == "none":
        causes["audio none"] = "the clips would lose their sound"
    if is_for_players(settings):
        causes[f"purpose {settings.purpose}"] = "the clips would lose their timecodes"
    if reshapes(settings.post):
        causes["a filter that changes the size"] = _REFUSED["size", "aspect", "rescale"]
    for name, cause in causes.items():
        raise SettingsError(f"{as_switched_on(name)} does not go with a timeline: {cause}")


def _destinations(timeline: Path, output: Path | None) -> tuple[Path, Path]:
    """The new timeline, and the folder of the results."""
    suffix = ".fcpxml" if timeline.suffix.lower() == formats.BUNDLE else timeline.suffix
    name = f"{timeline.stem}.{STABLE_LABEL}{suffix}"
    if output is None:
        output = timeline.with_name(name)
    elif os.path.isdir(output):  # noqa: PTH112
        return output / name, output
    elif output.suffix.lower() in {*CONTAINERS, *IMAGE_FORMATS, *FOREIGN_EDIT_SUFFIXES, formats.BUNDLE}:
        raise OutputError(
            f"{output}: a timeline's output is a folder, or one of {', '.join(formats.FORMATS)}"
        )
    elif output.suffix.lower() not in formats.FORMATS:
        return output / name, output
    return output, output.with_suffix("")


def _need(use: Use, media: Media) -> Need:
    frames = use.needed(media)
    return Need(frames.start, frames.stop, use.step(media))


def _stem(media: Media) -> str:
    return (
        media.path.stem
        if media.first_number is None
        else media.path.stem.rstrip("0123456789 ._-") or "images"
    )


def _is_result(link: Link) -> bool:
    return Path(link.name).stem.lower().endswith(f".{STABLE_LABEL}")


def _may_be_footage(link: Link) -> bool:
    return not (link.is_still or link.is_sound or _is_result(link))


def _nested(first: range, second: range) -> bool:
    """Whether one of two ranges lies within the other."""
    return (first.start - second.start) * (first.stop - second.stop) <= 0
