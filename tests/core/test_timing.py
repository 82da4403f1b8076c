from fractions import Fraction

import pytest

from stabilizer.core.timing import count_before, exact_rate, index_at

TIMES = [0.0, 0.033, 0.067, 0.5]  # thirtieths, as a container rounds them, and a gap


@pytest.mark.parametrize(
    ("time", "showing", "before"),
    [
        (-1, 0, 0),
        (0, 0, 0),
        (1 / 30, 1, 1),
        (0.05, 1, 2),
        (2 / 30, 2, 2),
        (0.49, 2, 3),
        (0.5, 3, 3),
        (9, 3, 4),
    ],
)
def test_a_time_finds_its_frame_however_the_timestamp_was_rounded(time, showing, before):
    assert (index_at(TIMES, time), count_before(TIMES, time)) == (showing, before)


@pytest.mark.parametrize(
    ("rate", "exact"),
    [(29.97, Fraction(30000, 1001)), (23.976, Fraction(24000, 1001)), (30, 30), (12.5, 12.5)],
)
def test_ntsc_rates_become_exact(rate, exact):
    assert exact_rate(rate) == exact
