"""How many threads the codecs get. Each holds pictures of its own, so many cores would cost much memory."""

import os

from ..core.video_info import VideoInfo

MOST_DECODING = 24
MOST_BESIDE_ENCODER = 6  # these decode faster than software encodes
X264_PIXELS = 25_000_000  # over all its threads, at about 9 bytes each
X264_LEAST_LIMIT = 10


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def busy_threads() -> int:
    """A codec's threads wait for each other's pictures, so it takes more than one to fill a core."""
    return cores() * 3 // 2


def decoder_threads(*, beside_encoder: bool) -> int:
    return min(busy_threads(), MOST_BESIDE_ENCODER if beside_encoder else MOST_DECODING)


def x264_threads(info: VideoInfo, asked: int | None) -> list[str]:
    """Its parameters for the number that was asked for, or where it would take too many by itself."""
    width, height = info.size
    its_own = min(busy_threads(), -(-height // 16) // 2)  # it gives each at least two rows of blocks
    fitting = X264_PIXELS // (width * height)
    most = max(fitting, X264_LEAST_LIMIT)
    if not asked and its_own <= most:
        return []
    threads = asked or most
    # Its look-ahead is what limits it, and threads for that cost little memory.
    limits = [f"threads={threads}", f"lookahead-threads={max(threads // 2, 1)}"]
    # A short queue for the look-ahead costs speed, so it is for pictures too large for the least limit.
    return [*limits, "sync-lookahead=2"] if fitting < most else limits
