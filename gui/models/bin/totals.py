"""What is said of the bin's clips together."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from stabilizer.batch.projects.clip import ProjectClip

from ..analysis.status import AnalysisState
from ..wording.formatting import count_clips, format_length
from .rows import Row


class Totals(NamedTuple):
    """What the bin's footer says."""

    text: str
    needing_attention: int

    @classmethod
    def of(cls, rows: Sequence[Row], shown: Sequence[ProjectClip], selected: Sequence[ProjectClip]) -> Self:
        """The text is about the selected clips if there are several, and else about those that are shown."""
        has_several = len(selected) > 1
        keys = {clip.key for clip in (selected if has_several else shown)}
        counted = [row for row in rows if row.clip.key in keys]
        length = format_length(sum(row.length or 0 for row in counted))
        if has_several:
            text = f"{len(selected)} selected, {length}"
        else:
            count = f"{len(shown)} of {len(rows)}" if len(shown) < len(rows) else count_clips(len(rows))
            text = f"{count}, {length}, {sum(row.is_ready for row in counted)} ready"
        return cls(text, sum(bool(row.attention) for row in rows))


def analysis_progress(rows: Sequence[Row], *, is_held: bool) -> tuple[str, float]:
    """How far the analysis of all clips has come, in words and as a share. No words once it has ended."""
    readable = [row for row in rows if not row.source.fault]
    done, to_do = sum(row.is_ready for row in readable), [row for row in readable if row.can_stop]
    if not to_do or len(rows) < 2:
        return "", 0
    is_running = any(row.analysis.state == AnalysisState.RUNNING for row in to_do)
    paused = ", the rest paused" if is_held and not is_running else ""
    return f"{done} of {count_clips(done + len(to_do))} analysed{paused}", done / (done + len(to_do))
