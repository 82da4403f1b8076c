"""Giving a motion its lens and its gyro, which takes the tracks and the clip's telemetry, but no pixels."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ...core import profiling
from ...core.errors import SettingsError
from ...motion.data import MotionData
from ...motion.file import with_gyro_and_lens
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


class Calibrator:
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
            gyro, search = motion.gyro, motion.gyro_search
            if self.needs.gyro:
                gyro, search = self._find_gyro(replace(motion, lens=lens), may_cancel)
            return with_gyro_and_lens(motion, gyro, search, lens, self._origin)

    def _find_gyro(
        self, motion: MotionData, may_cancel: Callable[[], object]
    ) -> tuple[Gyro | None, GyroSearch]:
        found, self._found = self._found or find_telemetry(self._clip, None), None
        if not found.records:
            # As a proxy has no telemetry, it has nothing to add to an earlier search.
            earlier = None if found.notes or self._as_new else motion.gyro_search
            return None, earlier or replace(self._search, notes=(*dict.fromkeys(found.notes),))
        from .trial import first_fitting  # which a clip with no telemetry need not wait for

        def about(record: Telemetry) -> GyroSearch:
            digest = self._digests.get(self._named_log.name if self._named_log else record.name, "")
            return replace(self._search, name=record.name, digest=digest)

        profile = (
            motion.lens if self._origin.name else None
        )  # a gyro tells the lens better than the tracks do
        gyro, search = first_fitting(found, motion, profile, about, may_cancel)
        if self._named_log and not gyro:
            raise SettingsError(f"{self._named_log}: the log {describe_misfit(search)}")
        return gyro, search
