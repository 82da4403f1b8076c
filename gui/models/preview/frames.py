"""Rendering the viewer's frame, and the timeline's thumbnails."""

from stabilizer import Plan
from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.preview import (
    THUMBNAIL_COUNT,
    ClipSummary,
    Previewer,
    PreviewFrame,
    PreviewImage,
    PreviewRequest,
    ViewOptions,
    thumbnails,
)

from ..devices import DeviceSelection
from ..events import EventBus
from ..notices import NoticeBoard
from ..playhead import Playhead
from ..tasks import IsStale, LatestTaskRunner, Post


class FrameStage:
    """Keeps `frame` in step with the playhead, the plan and the view, in the background."""

    def __init__(
        self, post: Post, events: EventBus, notices: NoticeBoard, devices: DeviceSelection, playhead: Playhead
    ) -> None:
        self._post = post
        self._events = events
        self._notices = notices
        self._devices = devices
        self._playhead = playhead
        self.view = ViewOptions()
        self.frame: PreviewFrame | None = None
        self._clip: ProjectClip | None = None
        self._plan: Plan | None = None
        self._thumbnails: list[PreviewImage] = []
        self._previewer = Previewer()
        self._runner = LatestTaskRunner("preview", post, notices.show_error)
        self._thumbnail_runner = LatestTaskRunner("thumbnails", post, notices.show_error)

    def thumbnail_at(self, time: float) -> PreviewImage | None:
        """A small original from near a time, if one is at hand. "thumbnails" tells of more."""
        index = int(time / (self._playhead.duration or 1) * THUMBNAIL_COUNT)
        return self._thumbnails[index] if 0 <= index < len(self._thumbnails) else None

    def open(self, clip: ProjectClip, summary: ClipSummary) -> None:
        """Show the frames of a clip that is known to open."""
        self._clip = clip
        self.render()
        request, images = self._request(clip), self._thumbnails  # the next clip gets a list of its own

        def collect(is_stale: IsStale) -> None:
            for image in thumbnails(Previewer(), request, summary.duration, is_stale):
                images.append(image)
                self._post(lambda: self._events.emit("thumbnails"))

        self._thumbnail_runner.submit(collect)

    def clear(self) -> None:
        """Forget the clip, and abandon the work on it without waiting."""
        self._runner.cancel()
        self._thumbnail_runner.cancel()
        self._clip = self._plan = self.frame = None
        self._thumbnails = []

    def close(self) -> None:
        self._thumbnail_runner.close()
        self._runner.close(self._previewer.close)

    def set_plan(self, plan: Plan | None) -> None:
        self._plan = plan
        self.render()

    def set_view(self, view: ViewOptions) -> None:
        if view != self.view:
            self.view = view
            self.render()

    def render(self) -> None:
        if self._clip:
            request = self._request(self._clip)
            self._runner.submit(
                lambda _: self._previewer.render(request), self._on_rendered, deliver_superseded=True
            )

    def _request(self, clip: ProjectClip) -> PreviewRequest:
        return PreviewRequest(
            source=clip.recording,
            fps=clip.settings.fps,
            device=self._devices.choice,
            plan=self._plan,
            time=self._playhead.time,
            view=self.view,
            draft=self._playhead.speed != 0,
        )

    def _on_rendered(self, frame: PreviewFrame) -> None:
        self.frame = frame
        notice = self._notices.current
        if frame.error and not (notice and notice.text == frame.error):
            self._notices.show_error(frame.error)
        self._events.emit("frame")
