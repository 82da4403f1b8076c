"""The selection, and the commands on the project's list of clips."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from stabilizer.batch.projects.clip import ProjectClip
from stabilizer.batch.scan import CLIP_SUFFIXES

from ..analysis.scheduler import Analyses
from ..events import EventBus
from ..exporting.items import QueuedExport
from ..notices import NoticeBoard
from ..project.editor import ClipChange, ProjectEditor
from ..tasks import Post, TaskQueue
from ..wording.formatting import name_clips
from .listing import Listing, SortOrder
from .recordings import joined, split, with_recordings
from .relinking import find_moves, relinked
from .rows import Rows
from .scanning import Scan, describe_addition, scan
from .sources import SourceMonitor
from .totals import Totals, analysis_progress

SEARCHING = "Looking for clips…"


class ClipBin:
    """The project's clips as the bin lists them. Commands act on the selected ones, each as one edit."""

    def __init__(
        self,
        post: Post,
        editor: ProjectEditor,
        events: EventBus,
        notices: NoticeBoard,
        analyses: Analyses,
        exports: Callable[[], Sequence[QueuedExport]],
        for_new_clips: Callable[[], ClipChange],
    ) -> None:
        self._for_new_clips = for_new_clips
        self._editor = editor
        self._events = events
        self._notices = notices
        self._analyses = analyses
        self.sources = SourceMonitor(post, self._on_sources_changed)
        self.rows = Rows(events, self.sources, analyses, exports)
        self.listing = Listing(editor, events, self.rows)
        self._selected_keys: set[int] = set()
        self._project = editor.project  # which the searches are for
        self._searches = TaskQueue("search", post, notices.show_error)
        events.subscribe(self._follow_project, "project")

    def close(self) -> None:
        self._searches.close()
        self.sources.close()

    @property
    def clips(self) -> tuple[ProjectClip, ...]:
        return self._editor.project.clips

    @property
    def current(self) -> ProjectClip:
        """For commands that can only be chosen while there is a clip."""
        assert self._editor.clip
        return self._editor.clip

    @property
    def is_searching(self) -> bool:
        """Whether `add` or `relink` is still at work."""
        return self._searches.is_busy

    def totals(self) -> Totals:
        return Totals.of([*map(self.rows.of, self.clips)], self.listing.shown, self.selected)

    def progress(self) -> tuple[str, float]:
        return analysis_progress([*map(self.rows.of, self.clips)], is_held=self._analyses.is_held)

    # Selecting

    @property
    def selected(self) -> tuple[ProjectClip, ...]:
        """The clips that commands act on, in the project's order. The current one is always among them."""
        current = self._editor.clip
        if current and current.key not in self._selected_keys:
            return (current,)
        return tuple(clip for clip in self.clips if clip.key in self._selected_keys)

    def select(self, clips: Sequence[ProjectClip], current: ProjectClip | None = None) -> None:
        """The current clip becomes `current`, or else stays if it is among them, or else is their first."""
        self._selected_keys = {clip.key for clip in clips}
        among = (each for each in (current, self._editor.clip) if each and each.key in self._selected_keys)
        chosen = next(among, clips[0] if clips else None)
        if chosen and not (self._editor.clip and self._editor.clip.key == chosen.key):
            self._editor.refresh(select=chosen)
        self._events.emit("selection")

    def select_all(self) -> None:
        self.select(self.listing.shown)

    def show(self, clip: ProjectClip) -> None:
        """Make a clip the current one, and select no other. One that did not open is tried again."""
        self._edit(self.clips, [clip])

    def show_neighbour(self, offset: int) -> None:
        if shown := self.listing.shown:
            places = (index + offset for index, clip in enumerate(shown) if clip is self._editor.clip)
            self.show(shown[next(places, 0) % len(shown)])

    def filter_by(self, text: str) -> None:
        """No command should reach a clip that is out of sight, so those leave the selection."""
        self.listing.filter_by(text)
        shown = {clip.key for clip in self.listing.shown}
        self.select([clip for clip in self.selected if clip.key in shown])

    # Adding and removing

    def add(self, paths: Sequence[Path]) -> None:
        """Add the clips that these files and folders hold, once they have been found in the background."""
        if not paths:
            return
        is_one_file = len(paths) == 1 and paths[0].suffix.lower() in CLIP_SUFFIXES
        if not is_one_file:
            self._notices.show_info(SEARCHING)
        self._searches.add(lambda: partial(scan, paths, self._files()), self._on_scanned)

    def duplicate(self) -> None:
        copies = {clip.key: clip.duplicate() for clip in self.selected}
        pairs = ((clip, copies.get(clip.key)) for clip in self.clips)
        self._edit([each for pair in pairs for each in pair if each], list(copies.values()))

    def remove(self, clips: Sequence[ProjectClip] | None = None) -> None:
        """Remove these clips, or else the selected ones. A neighbour follows a current one that goes."""
        if not (clips := self.selected if clips is None else clips):
            return
        keys, shown = {clip.key for clip in clips}, self.listing.shown
        at = next((index for index, clip in enumerate(shown) if clip is self._editor.clip), 0)
        nearest = (*self.selected, *shown[at:], *reversed(shown[:at]), *self.clips)
        neighbour = [clip for clip in nearest if clip.key not in keys][:1]
        self._edit([clip for clip in self.clips if clip.key not in keys], neighbour)
        self._notices.show_info(f"Removed {name_clips(clips)} from the project. No file was deleted.")

    # Arranging

    def move(self, offset: int) -> None:
        """Move the selected clips up (-1) or down (1) by a row."""
        shown, keys = self.listing.shown, {clip.key for clip in self.selected}
        if places := [index for index, clip in enumerate(shown) if clip.key in keys]:
            self.move_to(max(places[0] - 1, 0) if offset < 0 else places[-1] + 2)

    def move_to(self, place: int) -> None:
        """Put the selected clips before a row. The order that is then shown becomes the project's."""
        listing, keys = self.listing, {clip.key for clip in self.selected}
        moved = [clip for clip in listing.sorted if clip.key in keys]
        others = [clip for clip in listing.sorted if clip.key not in keys]
        following = next((clip for clip in listing.shown[place:] if clip.key not in keys), None)
        at = next((index for index, clip in enumerate(others) if clip is following), len(others))
        if [clip.key for clip in others[:at] + moved] != [
            clip.key for clip in listing.sorted[: at + len(moved)]
        ]:
            self._editor.edit(others[:at] + moved + others[at:])
            listing.sort_by(SortOrder.PROJECT)

    def take_as_one(self) -> None:
        """Make the selected clips one recording, in the order that is shown and in the first one's place."""
        keys = {clip.key for clip in self.selected}
        parts = [clip for clip in self.listing.sorted if clip.key in keys]
        with self._editor.reporting_errors():
            recording = joined(parts)
            kept = (clip for clip in self.clips if clip.key == recording.key or clip.key not in keys)
            self._edit([recording if clip.key == recording.key else clip for clip in kept], [recording])
            self._notices.show_info(
                f"{len(parts)} clips are one recording now, with the settings of {recording.source.name}."
            )

    def split_recording(self) -> None:
        """Make each part of the selected recordings a clip of its own."""
        pieces = {clip.key: split(clip) for clip in self.selected if clip.later_parts}
        clips = [each for clip in self.clips for each in pieces.get(clip.key, [clip])]
        self._edit(clips, [parts[0] for parts in pieces.values()][:1])

    # Mending

    def retry(self, clips: Sequence[ProjectClip]) -> None:
        for clip in clips:
            if self.rows.of(clip).can_retry:
                self.sources.read_again(clip)
                self._analyses.retry(clip)
                self._refresh_if_current(clip)

    def stop(self, clips: Sequence[ProjectClip]) -> None:
        for clip in clips:
            if self.rows.of(clip).can_stop:
                self._analyses.stop(clip)

    def lost_file(self, clip: ProjectClip) -> Path:
        """The file of a clip that `relink` replaces."""
        return self.sources.of(clip).culprit or clip.source

    def relink(self, found: Path, clip: ProjectClip | None = None) -> None:
        """Say where the file of a clip, or else of the current one, is now. Other lost files may follow."""
        if clip := clip or self._editor.clip:
            old, new = self.lost_file(clip), found.absolute()
            self._searches.add(lambda: partial(find_moves, self.clips, old, new), self._on_found)

    def _files(self) -> list[Path]:
        return [part for clip in self.clips for part in clip.parts]

    def _edit(self, clips: Sequence[ProjectClip], selected: Sequence[ProjectClip]) -> None:
        self._selected_keys = {clip.key for clip in selected or self.selected}
        has_more = len(clips) > len(self.clips)
        self._editor.edit(clips, select=selected[0] if selected else None)
        if has_more:
            self.listing.settle()
        self._events.emit("selection")

    def _follow_project(self) -> None:
        if self._project is not self._editor.project:
            self._project = self._editor.project
            self._searches.cancel()
            if (notice := self._notices.current) and notice.text == SEARCHING:
                self._notices.dismiss()
        self.sources.watch(self.clips)
        keys, self._selected_keys = self._selected_keys, {clip.key for clip in self.selected}
        if keys != self._selected_keys:
            self._events.emit("selection")

    def _on_scanned(self, found: Scan) -> None:
        before = {id(clip) for clip in self.clips}
        keys, change = {clip.key for clip in self.clips}, self._for_new_clips()
        clips = with_recordings(self.clips, found.recordings)
        clips = [clip if clip.key in keys else change(clip) for clip in clips]
        new = [clip for clip in clips if id(clip) not in before]
        wanted = found.first_good or (found.known[0] if len(found.known) == 1 else None)
        self.listing.filter_by("")  # or they might not show
        self._notices.clear()
        self._edit(clips, ([clip for clip in new or clips if wanted in clip.parts] or new)[:1])
        if text := describe_addition(new, found):
            self._notices.show_info(text)

    def _on_found(self, moves: dict[Path, Path]) -> None:
        before, clips = self.clips, relinked(self.clips, moves)
        self._editor.edit(clips, select=self._editor.clip)
        if changed := [new for old, new in zip(before, clips, strict=True) if new is not old]:
            self._notices.show_info(f"Found {name_clips(changed)}.")

    def _on_sources_changed(self, renewed: list[ProjectClip]) -> None:
        for clip in renewed:
            self._analyses.renew(clip)
            self._refresh_if_current(clip)
        self._events.emit("sources")

    def _refresh_if_current(self, clip: ProjectClip) -> None:
        if self._editor.clip and self._editor.clip.key == clip.key:
            self._editor.refresh(select=clip)
