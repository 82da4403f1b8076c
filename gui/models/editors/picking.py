"""Marking what the user clicks in the picture."""

from stabilizer.preview import layer_box, subject_box
from stabilizer.settings.regions import Rectangle

from ..notices import NoticeBoard
from ..preview.pipeline import PreviewPipeline
from ..tasks import LatestTaskRunner, Post
from .marks import MarkEditor


class Picker:
    """Turns a click on the original, in fractions of its width and height, into a mark in that frame."""

    def __init__(self, post: Post, notices: NoticeBoard, preview: PreviewPipeline, marks: MarkEditor) -> None:
        self._notices = notices
        self._preview = preview
        self._marks = marks
        self._runner = LatestTaskRunner("picking", post, notices.show_error)

    def pick(self, kind: str, x: float, y: float) -> None:
        """Mark the subject there for "hold" or "follow", or the layer there as the "scene".

        The box is sought in the background. It is dropped if another clip is in view by then.
        """
        clip, frame, playhead = self._preview.clip, self._preview.frame, self._preview.playhead
        if not (clip and frame):
            return
        if not playhead.is_at(frame.time):  # the picture on screen is what was meant
            playhead.seek(frame.time)
        time, find = playhead.moment, layer_box if kind == "scene" else subject_box

        def place(box: Rectangle | None) -> None:
            if not (self._preview.clip and self._preview.clip.key == clip.key):
                return
            if box:
                self._marks.add(kind, box, time)
            else:
                self._notices.show_info("Too little is tracked there. Click among the coloured points.")

        self._runner.submit(lambda _: find(frame, x, y), place, deliver_superseded=True)

    def close(self) -> None:
        self._runner.close()
