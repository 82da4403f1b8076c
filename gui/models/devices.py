"""The devices on offer, and the user's choice among them."""

from stabilizer.preview import HOW_TO_GET_ONE, OPENCV, device_names

from .events import EventBus
from .notices import NoticeBoard
from .tasks import LatestTaskRunner, Post


class DeviceSelection:
    """The device that analysis, previews and exports run on, and the list to pick it from."""

    def __init__(self, post: Post, events: EventBus, notices: NoticeBoard) -> None:
        self.choice: str | None = None  # None is automatic
        self.names: dict[str, str] = {}  # by their choices; empty until they have been listed
        self._events = events
        self._notices = notices
        self._runner = LatestTaskRunner("devices", post, notices.show_error)

    def discover(self) -> None:
        """List the devices in the background, since loading the OpenCL runtimes is slow."""
        self._runner.submit(lambda _: device_names(), self._on_discovered)

    def close(self) -> None:
        self._runner.close()

    def _on_discovered(self, opencl_names: dict[str, str]) -> None:
        self.names = opencl_names | {OPENCV: "OpenCV (no filters)"}
        self._events.emit("devices")
        if not opencl_names:
            self._notices.show_error(f"There is no OpenCL device, so OpenCV stands in; {HOW_TO_GET_ONE}")
