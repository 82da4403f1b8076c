"""How many threads the codecs get.

Each thread holds frames of its own, so a thread for every core of a large machine would cost much memory.
"""

import os

from ..core.video_info import VideoInfo

MAX_DECODER_THREADS = 24
MAX_HARDWARE_DECODER_THREADS = 6  # each takes a surface; NVDEC has 32, of which H.264 itself needs 23
MAX_DECODER_THREADS_BESIDE_ENCODER = 6  # these decode faster than software encodes
X264_PIXEL_BUDGET = 25_000_000  # over all its threads, at about 9 bytes each
X264_MIN_THREAD_LIMIT = 10  # it may have this many even where they exceed the budget


def cores() -> int:
    """The number of cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def decoder_threads(*, beside_encoder: bool) -> int:
    """The threads for one decoder. `beside_encoder` is whether its frames go on to be encoded."""
    limit = MAX_DECODER_THREADS_BESIDE_ENCODER if beside_encoder else MAX_DECODER_THREADS
    return min(_threads_to_fill_cores(), limit)


def x264_threads(info: VideoInfo, requested: int | None) -> list[str]:
    """x264's parameters for a number of threads: the `requested` one, or a limit that saves memory.

    There are none if no number is requested and x264's default is within the limit.
    """
    width, height = info.size
    macroblock_rows = -(-height // 16)
    default = min(_threads_to_fill_cores(), macroblock_rows // 2)  # it gives each at least two rows
    fit_size_budget = X264_PIXEL_BUDGET // (width * height)
    limit = max(fit_size_budget, X264_MIN_THREAD_LIMIT)
    if not requested and default <= limit:
        return []
    threads = requested or limit
    # Its look-ahead is the bottleneck, and threads for that cost little memory.
    parameters = [f"threads={threads}", f"lookahead-threads={max(threads // 2, 1)}"]
    if fit_size_budget < limit:  # a short look-ahead queue costs speed, so it is the last resort
        parameters.append("sync-lookahead=2")
    return parameters


def _threads_to_fill_cores() -> int:
    """One and a half for each core, because a codec's threads wait for each other's frames."""
    return cores() * 3 // 2
