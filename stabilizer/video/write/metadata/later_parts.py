"""What the later parts of a recording hold that one file, with the first part's headers, has no place for."""

from collections.abc import Iterator
from fractions import Fraction

from ...read.demuxing import open_source
from ...read.parts.packets import streams_by_key
from ...read.parts.recording import SplitRecording
from ..trim import Trim, Trimmer
from .tags import recording_tags

_DATES = ("creation_time", "com.apple.quicktime.creationdate", "date", "timecode")  # the first part's stand


def later_part_warnings(clip: SplitRecording) -> Iterator[str]:
    """A warning for each later part that has tags, a timecode or streams of its own."""
    first_tags, first_streams = recording_tags(clip.container.metadata), streams_by_key(clip.container)
    first_timecode = clip.stream_tags.get("timecode", "")
    for part in clip.parts[1:]:
        with open_source(part.path) as container:
            lost = [
                f"tag {name}"
                for name, value in recording_tags(container.metadata).items()
                if first_tags.get(name) != value and name.lower() not in _DATES
            ]
            streams = streams_by_key(container)
            lost += [
                f"{key[0]} stream {each.index}" for key, each in streams.items() if key not in first_streams
            ]
            timecode = container.streams.video[0].metadata.get("timecode", first_timecode)
        later = Trimmer(Fraction(0), float(part.start), Trim(), clip.rate)
        if timecode not in (first_timecode, later.shift_tags({"timecode": first_timecode})["timecode"]):
            lost.append(f"timecode {timecode}")
        if lost:
            yield f"only the first part's headers are kept, so {part.path.name} loses its {', '.join(lost)}"
