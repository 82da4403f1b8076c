"""Whether the editors' plug-ins are installed, and installing them."""

from enum import StrEnum

from stabilizer.hosts.installing import install_for_hosts
from stabilizer.hosts.places import mlt_finds_plugin, openfx_finds_plugin
from stabilizer.settings.export_formats import EXPORTS

from ..events import EventBus
from ..tasks import LatestTaskRunner, Post

MLT, OPENFX = "MLT", "OpenFX"


class PluginState(StrEnum):
    """The value is its label."""

    UNKNOWN = "Looking for the plug-in…"
    MISSING = "The plug-in is not installed"
    INSTALLING = "Installing the plug-in…"
    INSTALLED = "The plug-in is installed"


class Plugins:
    """Looks for the plug-ins and installs them, in the background."""

    def __init__(self, post: Post, events: EventBus) -> None:
        self.remarks: list[str] = []  # what an installation left for the user to do, or why it failed
        self._events = events
        self._found: dict[str, bool] = {}  # by the interface, MLT or OPENFX
        self._is_installing = False
        self._runner = LatestTaskRunner("plugins", post, self._on_failed)

    def state(self, format: str) -> PluginState:
        """That of the plug-in which reads one of EXPORTS."""
        if self._is_installing:
            return PluginState.INSTALLING
        if not self._found:
            return PluginState.UNKNOWN
        return (
            PluginState.INSTALLED
            if self._found[MLT if EXPORTS[format].for_mlt else OPENFX]
            else PluginState.MISSING
        )

    def check(self) -> None:
        if not self._is_installing:
            self._runner.submit(lambda _: (self.remarks, _look()), self._on_result)

    def install(self) -> None:
        if not self._is_installing:
            self._is_installing, self.remarks = True, []
            self._runner.submit(lambda _: (_install(), _look()), self._on_result)
            self._events.emit("export")

    def close(self) -> None:
        self._runner.close()

    def _on_result(self, result: tuple[list[str], dict[str, bool]]) -> None:
        self._is_installing, (self.remarks, self._found) = False, result
        self._events.emit("export")

    def _on_failed(self, error: str) -> None:
        self._on_result(([f"It could not be installed: {error}"], self._found))


def _look() -> dict[str, bool]:
    return {MLT: mlt_finds_plugin(), OPENFX: openfx_finds_plugin()}


def _install() -> list[str]:
    return [*install_for_hosts().steps, "An editor finds it when it next starts."]
