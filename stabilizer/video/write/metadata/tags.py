"""Which of a source's tags each kind of file has a place for."""

import io

import av
from av.container import InputContainer
from av.stream import Disposition

from ..trim import Trimmer

# These describe the file or its encoding, not the recording.
_OF_THE_WRITER = (
    "encoder", "software", "major_brand", "minor_version", "compatible_brands", "duration", "bps",
    "number_of_", "_statistics", "alpha_mode",
)  # fmt: skip
_BASIC = {"title", "artist", "album", "date", "comment", "genre", "copyright"}
_QUICKTIME = _BASIC | {"creation_time", "location", "timecode"}
_PLACES = {
    "mp4": _QUICKTIME | {
        "album_artist", "composer", "grouping", "lyrics", "description", "synopsis", "show", "episode_id",
        "network", "keywords", "episode_sort", "season_number", "media_type", "hd_video", "track", "disc",
    },
    "mov": _QUICKTIME | {"make", "model", "keywords"},
    "3gp": _QUICKTIME,
    "avi": _BASIC | {"language", "track"},
    "dv": {"timecode"},
}  # fmt: skip
# QuickTime numbers its languages, and FFmpeg knows these only by another code.
_IN_QUICKTIME = {
    "fre": "fra", "deu": "ger", "nld": "dut", "swe": "sve", "nob": "nor", "ell": "gre", "isl": "ice",
    "hrv": "hr ", "zho": "chi", "cze": "ces", "slo": "slk", "rum": "ron", "fas": "per", "srp": "sr ",
    "cym": "wel", "eus": "baq",
}  # fmt: skip
_WITH_CHAPTERS = ("mp4", "mov", "3gp", "matroska", "webm")


def of_the_recording(tags: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in tags.items() if not name.lower().startswith(_OF_THE_WRITER)}


def for_output(tags: dict[str, str], metadata: str, excerpt: Trimmer) -> dict[str, str]:
    """The tags of a file or a stream that its output gets, under the setting `metadata`."""
    if metadata == "none":
        return {name: value for name, value in tags.items() if name.lower() == "language"}
    return excerpt.tags(of_the_recording(tags))


def of_stream(tags: dict[str, str], muxer: str) -> dict[str, str]:
    language = _IN_QUICKTIME.get(tags.get("language", "")) if muxer == "mov" else None
    return tags | {"language": language} if language else tags


def needs_free_keys(source: InputContainer, muxer: str) -> bool:
    """MP4 can hold any tag as phones write theirs. Fewer programs read those, and cover art is dropped."""
    covered = any(stream.disposition & Disposition.attached_pic for stream in source.streams)
    return muxer in ("mp4", "mov") and not (covered and muxer == "mp4") and bool(_placeless(source, muxer))


def unkept(source: InputContainer, muxer: str) -> list[str]:
    """A warning, if the source has tags or chapters that this kind of file has no place for."""
    lost = set() if needs_free_keys(source, muxer) else _placeless(source, muxer)
    if muxer in ("mov", "avi", "vob", "dv"):
        spoken = (of_stream(stream.metadata, muxer).get("language") for stream in source.streams.audio)
        named = {each for each in spoken if each and each != "und"}
        lost |= {f"language ({each})" for each in named if muxer != "mov" or not _quicktime_knows(each)}
    if muxer not in _WITH_CHAPTERS:
        lost |= {"chapters"} if source.chapters() else set()
        if muxer != "dv" and any("timecode" in stream.metadata for stream in source.streams):
            lost.add("timecode")
    names = ", ".join(sorted(lost)).replace("creation_time", "creation time")
    return [f"this kind of file has no place for the source's {names}"] if lost else []


def _quicktime_knows(language: str) -> bool:
    trial, sample = io.BytesIO(), av.Packet(bytes(4))
    with av.open(trial, "w", format="mov") as output:
        sample.stream = track = output.add_stream("pcm_s16le", 48000)
        track.metadata["language"], sample.pts, sample.dts = language, 0, 0
        output.mux(sample)
    with av.open(io.BytesIO(trial.getvalue()), "r") as written:
        return written.streams[0].language == language


def _placeless(source: InputContainer, muxer: str) -> set[str]:
    if muxer in ("matroska", "webm"):
        return set()
    names = {name.lower() for name in of_the_recording(source.metadata)}
    # A reader gives a tag twice if it has a language, as in location and location-eng.
    return {name for name in names if name.rpartition("-")[0] not in names} - _PLACES.get(muxer, set())
