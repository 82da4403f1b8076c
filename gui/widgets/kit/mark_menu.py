"""The context menu of a mask or a subject's mark, in the viewer and in the timeline."""

from functools import partial

from PyQt6.QtWidgets import QMenu

from ...models.editors.marks import Mark, MarkEditor
from .icons import icon


def add_mark_commands(menu: QMenu, marks: MarkEditor, mark: Mark) -> None:
    """Add those that the mark can take at the playhead."""
    for text, icon_name, command, is_offered in (
        ("Begin at this frame", "ray-start", marks.start_here, not mark.is_subject),
        ("End at this frame", "ray-end", marks.end_here, marks.can_end_here(mark)),
        ("Clear its range of time", "arrow-expand-horizontal", marks.clear_range, mark.has_range),
        ("Delete", "delete-outline", marks.remove, True),
    ):
        if is_offered:
            menu.addAction(icon(icon_name), text, partial(command, mark))
