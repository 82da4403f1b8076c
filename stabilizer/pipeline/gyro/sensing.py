"""Giving a motion its lens and its gyro. That takes the tracks and the clip's telemetry, but no pixels."""

import logging
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ...core import profiling
from ...core.errors import MotionError, SettingsError
from ...motion.data import MotionData
from ...motion.file import with_entries
from ...motion.gyro.data import Gyro
from ...motion.gyro.provenance import GyroSearch, LensOrigin
from ...motion.lens.model import Lens
from ...motion.lens.profile import read_profile
from ...motion.lens_calibration.estimate import estimate_lens
from ...settings.schema import Settings
from ...telemetry.data import Telemetry
from ...video.clip import Clip
from .finding import Found, find_telemetry
from .needs import file_digest, lens_origin, logs_for, needs_of, search_key
from .reports import describe_misfit

STAGE = "gyro and lens"  # in a profile
# What absurd readings can raise, in the maths or when its result is checked for storing.
_DAMAGE_ERRORS = ArithmeticError, LookupError, MemoryError, MotionError, ValueError

log = logging.getLogger(__name__)
_readable_logs: set[str] = set()  # by their digests


class Sensing:
    """Finds what a motion lacks of its lens and its gyro, once. The motion is None if it is still to come.

    Making one reads the files that the settings name, so that a bad one is refused before any other work.
    `as_new` is that of `needs_of`.
    """

    def __init__(
        self, clip: Clip, settings: Settings, motion: MotionData | None = None, *, as_new: bool = False
    ) -> None:
        source = clip.source if clip.files else None
        self.needs = needs_of(motion, source, settings, as_new=as_new)
        self._clip, self._as_new = clip, as_new
        self._named_log = settings.gyro if isinstance(settings.gyro, Path) else None
        held = motion.lens_origin if motion and not self.needs.lens else None
        self._origin = held or lens_origin(settings)
        self._profile: Lens | None = None
        self._found: Found | None = None
        with profiling.stage(STAGE):
            # The files are noted before they are read, so that a change meanwhile shows next time.
            self._search = GyroSearch(search_key(source, settings, self._origin))
            self._digests = {each.name: file_digest(each) for each in logs_for(source, settings)}
            if self.needs.lens and isinstance(settings.lens, Path):
                self._profile = read_profile(settings.lens, clip.info.geometry)
            if self.needs.gyro and self._named_log:
                self._found = find_telemetry(clip, self._named_log)

    def usual_header(self) -> dict[str, Any]:
        """The header's keys for a clip that turns out to have neither, which then needs no second copy."""
        if self._profile or self._named_log:
            return {}
        search = asdict(self._search) if self.needs.gyro else None
        return {"lens_origin": asdict(LensOrigin()), "gyro_search": search}

    def add_to(self, motion: MotionData, may_cancel: Callable[[], object]) -> MotionData:
        """The motion with what it lacked. Its fit must be the picture's own, and stays so.

        It calls `may_cancel` before each record. Raises SettingsError if a named log does not fit.
        """
        with profiling.stage(STAGE):
            lens = (self._profile or estimate_lens(motion)) if self.needs.lens else motion.lens

            def stored(gyro: Gyro | None, search: GyroSearch | None) -> MotionData:
                return _stored(motion, lens, self._origin, gyro, search)

            if not self.needs.gyro:
                return stored(motion.gyro, motion.gyro_search)
            records, notes = self._found or find_telemetry(self._clip, None)
            self._found = None  # so that each record is freed once it has been tried
            if not (records or notes or self._as_new) and motion.gyro_search:  # as a proxy has nothing to add
                return stored(None, motion.gyro_search)
            return self._with_first_fitting(records, [*notes], motion, lens, stored, may_cancel)

    def _with_first_fitting(
        self,
        records: list[Telemetry],
        notes: list[str],
        motion: MotionData,
        lens: Lens | None,
        stored: Callable[[Gyro | None, GyroSearch], MotionData],
        may_cancel: Callable[[], object],
    ) -> MotionData:
        """The motion as it is `stored` with the first record that fits, or else with why none does."""
        misfits: list[GyroSearch] = []
        profile = lens if self._origin.name else None  # a gyro tells the lens better than the tracks alone

        def with_notes(search: GyroSearch, used: str = "") -> GyroSearch:
            foreign = (each.name for each in misfits if each.digest not in ("", used))
            passed_over = (f"{name} is passed over, as it does not match the picture" for name in foreign)
            return replace(search, notes=(*dict.fromkeys([*notes, *passed_over]),))

        while records:
            from .trial import try_record  # which a clip with no telemetry need not wait for

            may_cancel()
            record = records.pop(0)
            digest = self._digests.get(self._named_log.name if self._named_log else record.name, "")
            search = replace(self._search, name=record.name, digest=digest)
            notes += record.notes
            try:
                gyro, search = try_record(record, replace(motion, lens=lens), profile, search)
                if gyro:
                    return stored(gyro, with_notes(search, used=digest))
            except _DAMAGE_ERRORS:
                log.debug("%s could not be calibrated", record.name, exc_info=True)
                search = replace(search, score=None, objection="its readings are impossible")
            misfits.append(search)
        search = max(misfits, key=lambda each: -2 if each.score is None else each.score, default=self._search)
        if self._named_log:
            raise SettingsError(f"{self._named_log}: the log {describe_misfit(search)}")
        return stored(None, with_notes(search))


def check_named_files(clip: Clip, settings: Settings) -> None:
    """Raise what an analysis would for a named profile or log. A batch's one log is read only once."""
    if isinstance(settings.lens, Path):
        read_profile(settings.lens, clip.info.geometry)
    if isinstance(settings.gyro, Path) and (digest := file_digest(settings.gyro)) not in _readable_logs:
        find_telemetry(clip, settings.gyro)
        _readable_logs.add(digest)


def _stored(
    motion: MotionData, lens: Lens | None, origin: LensOrigin, gyro: Gyro | None, search: GyroSearch | None
) -> MotionData:
    """The motion with all these in its file, in one copy or, if they are there already, none."""
    if (lens, origin, gyro, search) == (motion.lens, motion.lens_origin, motion.gyro, motion.gyro_search):
        return motion
    arrays, record = gyro.entries() if gyro else ({}, None)
    header = {
        "lens": lens and lens.as_json(),
        "lens_origin": asdict(origin),
        "gyro": record,
        "gyro_search": search and asdict(search),
    }
    return with_entries(motion, arrays, header)
