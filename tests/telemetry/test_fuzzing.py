"""Seeded mutations of sound input. FUZZ_ROUNDS=100000 runs it for longer; add `--timeout 0`."""

import io
import os
import re
import tracemalloc
from contextlib import suppress
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from stabilizer import SourceError
from stabilizer.pipeline.gyro.embedded import VideoFile, embedded_records
from stabilizer.telemetry.camm import read_camm
from stabilizer.telemetry.gcsv import read_log
from stabilizer.telemetry.gpmf import read_gpmf
from tests.media import make_clip
from tests.rig import Rig, write_gcsv
from tests.sensors import add_camm, add_gpmf, as_payloads, camm_packet, camm_samples, gpmf_payloads

pytestmark = pytest.mark.slow

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "200"))
MAX_MEMORY = 20e6  # bytes, for input of some kilobytes
RIG = Rig()
TRUTH = RIG.telemetry(offset=0, after=0, hertz=25, axes=np.eye(3))
TOKENS = (
    b'nan -inf 1e308 1e-320 - , ; " \n \r \t \0 \xff\xfe \xef\xbb\xbf \xc2\x85 \x1c 99999999999999999999 '
    b"DEVC STRM GYRO CORI SCAL \0\0\0\0 \xff\xff\xff\xff \x7f\xff\xff\xff \x01\0\0\0 \x01\0\x80\x7f"
).split(b" ")


def mutated(random, data, keep_size=False):
    """Most changes fall near a word, since those are the headers of each format."""
    data = bytearray(data)
    words = [found.start() for found in re.finditer(rb"[A-Za-z]{4}", data)] or [0]
    for _ in range(random.choice([1, 1, 2, 5, 30])):
        at = random.choice([random.randrange(len(data) + 1), random.choice(words) + random.randrange(20)])
        other = random.randrange(len(data) + 1)
        new = random.choice([random.choice(TOKENS), random.randbytes(1), b"", data[other : other + 200]])
        is_in_place = keep_size or random.random() < 0.6
        data[at : at + (len(new) if is_in_place else random.choice([0, 1, 8, 300, len(data)]))] = new
    return bytes(data)


def mutated_track(random, samples, seconds):
    samples = [mutated(random, each) if random.random() < 2 / len(samples) else each for each in samples]
    payloads = as_payloads(samples[: random.choice([0, 1, 2, *[None] * 9])], seconds)
    for array in (payloads.times, payloads.durations):
        if len(array) and random.random() < 0.3:
            array[random.choice([random.randrange(len(array)), ...])] = random.choice([0, 1e-9, 1, 4e9])
    return payloads


def fuzz(read):
    """Whatever `read` gives must be what `Samples` promises. A warning is an error in all tests."""
    usable = 0
    for seed in range(ROUNDS):
        tracemalloc.start()
        try:
            records = []
            with suppress(SourceError):
                records = read(Random(seed))
            assert tracemalloc.get_traced_memory()[1] < MAX_MEMORY
            for times, values in (each for a in records for each in (a.rates, a.accelerations) if each):
                assert (times.dtype, values.dtype, values.shape) == ("f8", "f4", (len(times), 3))
                assert np.isfinite([*times, *values.ravel()]).all()
                assert np.diff(times).min() > 0
        except Exception as error:
            error.add_note(f"with seed {seed}")
            raise
        finally:
            tracemalloc.stop()
        usable += bool(records)
    assert ROUNDS / 5 < usable < ROUNDS


def test_a_log(tmp_path):
    sound = write_gcsv(tmp_path / "log.gcsv", TRUTH).read_bytes()
    fuzz(lambda random: read_log(io.BytesIO(mutated(random, sound)), "log"))


def test_gpmf():
    sound = gpmf_payloads(TRUTH, body=RIG.orientation, picture=replace(RIG, shake=1).orientation)
    fuzz(lambda random: read_gpmf(mutated_track(random, sound, 1)))


def test_camm():
    sound = [camm_packet(0, 0.01 * at, 0, 0) + each for at, each in enumerate(camm_samples(TRUTH, 3))]
    fuzz(lambda random: read_camm(mutated_track(random, sound, 0.12)))


@pytest.mark.parametrize("add", [add_gpmf, add_camm])
def test_a_tracks_index(tmp_path, add):
    clip = add(make_clip(tmp_path / "clip.mp4"), TRUTH)
    sound = clip.read_bytes()
    at = sound.rindex(b"trak") - 4

    def read(random):
        clip.write_bytes(sound[:at] + mutated(random, sound[at:], keep_size=True))
        return embedded_records([VideoFile(clip)]).records

    fuzz(read)
