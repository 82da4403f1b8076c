"""Writing a timecode into H.264's picture timing message (ITU-T H.264, D.1.3).

The source's message cannot be copied, because its layout depends on the stream that it is in.
"""

import re

_NUM_CLOCK_TS = (1, 1, 1, 2, 2, 3, 3, 2, 3)  # the clock timestamps that a picture may have, by `pic_struct`


def with_timecode(payload: bytes, timecode: str) -> bytes:
    """x264's payload, which holds only `pic_struct`, with a timecode such as 10:20:30;04 added."""
    hours, minutes, seconds, frames = map(int, re.split("[:;]", timecode))
    pic_struct = payload[0] >> 4
    drop_frame = ";" in timecode
    elements = [  # the value, and its width in bits
        (pic_struct, 4),
        (0b1001, 4),  # clock_timestamp_flag, ct_type, and nuit_field_based_flag: a frame is two ticks
        (4 if drop_frame else 0, 5),  # counting_type
        (0b100 | drop_frame, 3),  # full_timestamp_flag, discontinuity_flag, cnt_dropped_flag
        (frames, 8),
        (seconds, 6),
        (minutes, 6),
        (hours, 5),
        (0, 24 + _NUM_CLOCK_TS[pic_struct] - 1),  # time_offset, and a clear flag for each further timestamp
    ]
    bits = "".join(f"{value:0{width}b}" for value, width in elements) + "1"
    bits += "0" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8)
