"""Sending a worker's profile to the process that prints it."""

from typing import NamedTuple, Self

from ..core.profiling import KernelUse, Profile


class ProfileSnapshot(NamedTuple):
    """A copy of a Profile's totals that can be pickled, which a Profile cannot because of its lock."""

    busy: dict[str, float]
    waits: dict[tuple[str, str], float]
    kernels: dict[str, KernelUse]

    @classmethod
    def of(cls, profile: Profile) -> Self:
        with profile.lock:
            return cls(dict(profile.busy), dict(profile.waits), dict(profile.kernels))

    def add_to(self, profile: Profile) -> None:
        with profile.lock:
            for stage, seconds in self.busy.items():
                profile.busy[stage] += seconds
            for pair, seconds in self.waits.items():
                profile.waits[pair] += seconds
            for name, use in self.kernels.items():
                total = profile.kernels[name]
                total.launches += use.launches
                total.seconds += use.seconds
                total.bytes += use.bytes
