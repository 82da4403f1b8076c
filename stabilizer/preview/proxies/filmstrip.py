"""Thumbnails from any part of a clip."""

from ...core.video_info import VideoInfo
from ..data import PreviewImage
from ..display import Display
from .store import ProxyStore

THUMBNAIL_SIZE = (256, 144)  # at most
MAX_THUMBNAILS = 128  # that are kept; more than a wide screen shows


class Filmstrip:
    """Thumbnails of a store's proxies. One thread asks for them and never waits, while another makes them."""

    def __init__(self, store: ProxyStore) -> None:
        self._store = store
        self._images: dict[float, PreviewImage] = {}  # by time. It is replaced, and never changed
        self._asked: dict[float, None] = {}  # the latest times, the oldest first

    def at(self, time: float) -> tuple[PreviewImage | None, bool]:
        """The nearest thumbnail that is made, and whether `update` could make a nearer one."""
        self._asked.pop(time, None)
        self._asked[time] = None
        if len(self._asked) > MAX_THUMBNAILS // 2:
            del self._asked[next(iter(self._asked))]
        images, slot = self._images, self._store.nearest(time)
        if slot is not None and (image := images.get(self._store.time_of(slot))):
            return image, False
        return images[min(images, key=lambda each: abs(each - time))] if images else None, slot is not None

    def update(self, display: Display, info: VideoInfo) -> bool:
        """Make what was lately asked for, from proxies like `info`, and tell whether any is new."""
        store, before = self._store, self._images
        for time in self._asked.copy() or [0.0]:  # the first tells the proportions of all
            if (slot := store.nearest(time)) is None:
                break
            own_time = store.time_of(slot)
            if own_time not in self._images and (frame := store.read(slot)):
                image = display.image(frame, info, THUMBNAIL_SIZE, quick=True)
                self._images = dict([*self._images.items(), (own_time, image)][-MAX_THUMBNAILS:])
        return self._images is not before
