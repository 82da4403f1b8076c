"""The lifetime of a video reader."""

import gc
import weakref
from itertools import islice

from stabilizer.video.read.reader import VideoReader


def test_a_closed_reader_is_freed_without_a_collection(clip):
    gc.disable()
    try:
        with VideoReader(clip) as reader:
            assert len(list(islice(reader.frames(), 3))) == 3
        kept = weakref.ref(reader)
        del reader
        assert kept() is None
    finally:
        gc.enable()
