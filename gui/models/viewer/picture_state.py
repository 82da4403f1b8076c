"""What the viewer says of its picture: why there is none, or why it is not the final one."""

from ..analysis.scheduler import Analyses
from ..analysis.status import AnalysisState
from ..events import EventBus
from ..notices import NoticeBoard
from ..preview.pipeline import PreviewPipeline
from ..wording.formatting import without_name

_NOT_PLANNED = {
    AnalysisState.FAILED: "Not stabilized: analysis has failed",
    AnalysisState.STOPPED: "Not stabilized: analysis was stopped",
    AnalysisState.DONE: "Stabilizing…",
}


class PictureState:
    """The state of the current clip's picture, in a few words."""

    def __init__(
        self, events: EventBus, notices: NoticeBoard, preview: PreviewPipeline, analyses: Analyses
    ) -> None:
        self._notices, self._preview, self._analyses = notices, preview, analyses
        self.failure = ""  # why the clip has no frame. It outlasts the notice that told of it
        events.subscribe(self._on_notice, "notice")
        events.subscribe(self._forget_failure, "clip")

    @property
    def title(self) -> str:
        """What to say in place of a frame."""
        if not (clip := self._preview.clip):
            return ""
        return f"{clip.name} cannot be shown" if self.failure else f"Opening {clip.name}…"

    @property
    def badge(self) -> str:
        """Why the frame's result is missing or a draft. Empty if it is what an export would give."""
        preview = self._preview
        if not (preview.clip and (frame := preview.frame) and frame.request.view.result):
            return ""
        if frame.result:
            return preview.draft_reason and f"Draft: {preview.draft_reason}"
        if frame.error:
            return f"Not stabilized: {frame.error}"
        if not preview.playhead.is_in_range:
            return "Outside the range"
        return _NOT_PLANNED.get(self._analyses.of(preview.clip).state, "Analysing… Not steadied yet")

    def _on_notice(self) -> None:
        notice, preview = self._notices.current, self._preview
        is_about_it = notice and (notice.clip_is_unreadable or (notice.is_error and preview.clip_summary))
        if notice and is_about_it and not preview.frame:
            self.failure = without_name(notice.text, preview.clip.parts if preview.clip else ())

    def _forget_failure(self) -> None:
        self.failure = ""
