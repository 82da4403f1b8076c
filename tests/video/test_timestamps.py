"""Timestamps are repaired so that they rise, and left alone where they already do."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stabilizer.video.timestamps import with_rising_timestamps


def repaired(timestamps):
    pairs = list(
        with_rising_timestamps(
            ((timestamp, index) for index, timestamp in enumerate(timestamps)), interval=10, depth=4
        )
    )
    assert [index for _, index in pairs] == list(range(len(timestamps)))
    return [timestamp for timestamp, _ in pairs]


@pytest.mark.parametrize(
    ("timestamps", "expected"),
    [
        ([-7, 3, 4, 900, 910], [-7, 3, 4, 900, 910]),
        ([10, 40, 30, 50, 20, 60], [10, 20, 30, 40, 50, 60]),
        ([None, None, None], [0, 10, 20]),
        ([50, None, 70], [50, 60, 70]),
        ([0, 30, 30, 30, 40], [0, 30, 31, 32, 40]),
        ([0, 10, 20, 9000, 40, 50], [0, 10, 20, 30, 40, 50]),
        ([900, 910, 0, 10, 25], [900, 910, 920, 930, 945]),
    ],
)
def test_timestamps_are_kept_or_repaired(timestamps, expected):
    assert repaired(timestamps) == expected


@given(st.lists(st.none() | st.integers(-500, 500)))
def test_timestamps_always_rise(timestamps):
    result = repaired(timestamps)
    assert result == sorted(set(result))
