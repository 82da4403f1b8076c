import io
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stabilizer import SourceError
from stabilizer.telemetry import cleaning, gcsv, table

HEADER = "GYROFLOW IMU LOG\nversion,1.3\norientation,YxZ\ntscale,0.001\ngscale,0.001\nascale,0.0005\n"
COLUMNS = ["t", "gx", "gy", "gz", "ax", "ay", "az"]
STAMPS = 2 * np.arange(2000)
WAVES = np.rint(300 * np.sin(STAMPS[:, None] * [0.011, 0.017, 0.023, 0.001, 0.002, 0.003])) + (
    [0] * 5 + [2000]
)
ROWS = np.column_stack([STAMPS, WAVES]).astype(int)


def text_of(rows=ROWS, header=HEADER, columns=COLUMNS):
    return header + "".join(",".join(map(str, row)) + "\n" for row in [columns, *rows])


def read(text):
    return gcsv.read_log(io.BytesIO(text if isinstance(text, bytes) else text.encode()), "log")


def assert_has(record, rows):
    np.testing.assert_allclose(record.rates.times, rows[:, 0] / 1000, atol=1e-9)
    np.testing.assert_allclose(record.rates.values, rows[:, 1:4] / 1000, atol=1e-6)


@pytest.fixture(autouse=True, scope="module")
def small_blocks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(table, "BLOCK", 9001)
        patch.setattr(cleaning, "BLOCK", 301)
        yield


def test_the_gyro_keeps_its_rate_and_the_accelerometer_is_averaged():
    [record] = read(text_of())
    assert_has(record, ROWS)
    times, values = record.accelerations
    assert 400 <= len(times) < 410
    expected = np.column_stack([np.interp(times, STAMPS / 1000, each) for each in WAVES.T[3:]])
    np.testing.assert_allclose(values, expected / 2000, atol=1e-3)
    assert (record.notes, record.on_clip_clock) == ((), False)


@settings(max_examples=40, deadline=None)
@given(
    st.permutations([*COLUMNS, "mx", "my", "mz"]),
    st.integers(-(10**6), 10**12),
    st.lists(st.integers(1, 5), min_size=10, max_size=60),
    st.sampled_from([1, 0.25, 1e-3, 1e-9]),
    st.booleans(),
)
def test_any_order_of_columns_and_form_of_number_comes_back(columns, start, intervals, unit, has_forces):
    rows = ROWS[: len(intervals)].copy()
    rows[:, 0] = start + np.cumsum(intervals)
    columns = [each for each in columns if has_forces or each[0] != "a"]
    cells = [
        [int(row[COLUMNS.index(each)]) * unit if each in COLUMNS else 7 for each in columns] for row in rows
    ]
    [record] = read(text_of(cells, "".join(f"{name}scale,{0.001 / unit}\n" for name in "tga"), columns))
    assert_has(record, rows)


def decimal_commas(text):
    return text.replace(",", ";").replace(".", ",")


CELLS = {
    "clean": str,
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": decimal_commas,
    "quoted decimal commas": lambda text: re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', text),
    "tabs": lambda text: text.replace(",", "\t"),
    "columns of spaces": lambda text: text.replace(",", "   "),
    "spaces": lambda text: text.replace(",", " , ").replace("\n", " \n "),
    "quotes": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "quoted lines": lambda text: re.sub(r".+", r'"\g<0>"', text),
    "padded": lambda text: re.sub(r".+", lambda line: line[0] + "," * (8 - line[0].count(",")), text),
    "padded with semicolons": lambda text: "sep=;\n" + decimal_commas(text).replace("\n", ";;\n;;;\n"),
}


@settings(max_examples=120, deadline=None)
@given(
    st.sampled_from([*CELLS]),
    st.sampled_from([str, str.upper, str.title]),
    st.sampled_from(["\n", "\r\n", "\r", "\n\n", "\r\r\n", "\n \t\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from([1, 0.125]),
)
def test_a_log_as_people_save_it_reads_as_a_clean_one(cells, case, ending, encoding, unit):
    clean = text_of((ROWS[:300] * unit).tolist(), "note,caméra\n" + HEADER)
    [expected], [record] = read(clean), read(case(CELLS[cells](clean)).replace("\n", ending).encode(encoding))
    np.testing.assert_equal(record.rates, expected.rates)
    assert record.accelerations.values.mean(0) == pytest.approx(
        expected.accelerations.values.mean(0), abs=2e-3
    )
    assert not record.notes


@settings(max_examples=60, deadline=None)
@given(st.integers(500, 12_000), st.sampled_from(["", "\0" * 10_000]))
def test_a_log_cut_anywhere_has_just_its_whole_rows(length, padding):
    text = text_of(ROWS[:, :4], columns=COLUMNS[:4])[:length]
    [record] = read(text + padding)
    assert_has(record, ROWS[: text.count("\n") - HEADER.count("\n") - 1])


@pytest.mark.parametrize(
    "row",
    ["", "oops", "1000,1,2", "1000,1,2,3", "1000,nan,2,3,4,5,6", "1000,1,,3,4,5,6", "1" * 20_000,
     "1000,1e30,2,3,4,5,6", "1000,30000,2,3,4,5,6", "inf,1,2,3,4,5,6", "9" * 30 + ",1,2,3,4,5,6",
     "1000,1,2,3,4,5,61002,1,2,3", "77777777,1,2,3,4,5,6", "0,1,2,3,4,5,6", ",".join(COLUMNS), "\0" * 50],
    ids=lambda row: ascii(row[:24]),
)  # fmt: skip
@pytest.mark.parametrize("at", [500, 1999])
def test_a_bad_row_costs_only_itself(row, at):
    [record] = read(text_of([*ROWS[:at], [row.replace("1000,", f"{STAMPS[at]},")], *ROWS[at + 1 :]]))
    assert_has(record, np.delete(ROWS, at, 0))
    assert record.notes == ("log: passed over 1 reading that is damaged or out of order",) * bool(row)


def shifted(rows, milliseconds):
    return rows + np.array([milliseconds] + [0] * 6)


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ([ROWS[:500], ROWS[900:]], np.r_[:500, 900:2000]),
        ([ROWS[::-1]], np.r_[:2000]),
        ([ROWS.repeat(2, 0)], np.r_[:2000]),
        ([ROWS, ROWS], np.r_[:2000]),
        ([ROWS[:900], ROWS[500:]], np.r_[:2000]),
        ([ROWS[:200], ROWS[150:1800], ROWS[1900:]], np.r_[:1800, 1900:2000]),
        ([shifted(ROWS[:1], 10**7), ROWS[1:]], np.r_[1:2000]),
        ([ROWS[:500], ROWS[500:900][::-1], ROWS[900:]], np.r_[:501, 900:2000]),
        ([ROWS[:500], shifted(ROWS[500:900], 10**5), ROWS[900:]], np.r_[:500, 900:2000]),
        ([ROWS[:500], shifted(ROWS[500:900], -700), ROWS[900:]], np.r_[:500, 900:2000]),
        ([ROWS[:500], shifted(ROWS[500:501], 30), ROWS[501:]], np.r_[:500, 501:2000]),
    ],
    ids=["gap", "reversed", "doubled", "twice", "again", "again, then a gap", "first", "backward", "ahead",
         "behind", "late"],
)  # fmt: skip
def test_what_is_in_order_is_kept(rows, kept):
    [record] = read(text_of(np.concatenate(rows)))
    assert_has(record, ROWS[kept])
    times = record.accelerations.times
    assert (np.diff(times) > 0).all()
    assert np.abs(times[:, None] - record.rates.times).min(1).max() < 0.005
    assert len(times) >= len(kept) / 5 - 3


@pytest.mark.parametrize("shift", [-1400, -300, 10**10])
def test_a_clock_that_starts_anew_gives_a_record_for_each_run(shift):
    later = shifted(ROWS[700:], shift)
    longer, shorter = read(text_of([*ROWS[:700], *later]))
    assert_has(longer, later)
    assert_has(shorter, ROWS[:700])
    assert longer.accelerations.times[0] == pytest.approx(later[0, 0] / 1000, abs=0.01)
    assert "2 separate runs" in longer.notes[0]


def test_nanoseconds_since_1970_keep_their_intervals():
    rows = shifted(ROWS * np.array([10**6] + [1] * 6), 1_700_000_000_123_456_789)
    [record] = read(text_of(rows, HEADER.replace("tscale,0.001", "tscale,1E-09")))
    np.testing.assert_allclose(np.diff(record.rates.times), 0.002, atol=1e-6)


def test_a_slower_accelerometer_leaves_cells_empty():
    [record] = read(text_of([row if at % 5 == 0 else [*row[:4], "", "", ""] for at, row in enumerate(ROWS)]))
    assert_has(record, ROWS)
    np.testing.assert_allclose(record.accelerations.values, ROWS[::5, 4:] / 2000, atol=1e-6)


def test_a_large_log_is_averaged_down_and_keeps_a_buzz(monkeypatch):
    monkeypatch.setattr(gcsv, "LARGE", 1000)
    stamps = np.arange(4000) / 2
    buzz = np.sin(2 * np.pi * 0.23 * stamps)
    [record] = read(text_of(np.column_stack([stamps, *[1000 * buzz] * 3]), columns=COLUMNS[:4]))
    times, values = record.rates
    assert len(times) == pytest.approx(2000, rel=0.02)
    np.testing.assert_allclose(values[:, 0], np.sin(2 * np.pi * 230 * times), atol=0.08)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n\n", "is empty"),
        (HEADER, "no line that names the columns"),
        ("x\n" * gcsv.MAX_HEADER_LINES + text_of(), "no line that names the columns"),
        (text_of(ROWS[:3]), "fewer than 8 sound readings"),
        (text_of(ROWS * np.array([0] + [1] * 6)), "fewer than 8 sound readings"),
        (text_of().replace("gscale", "scale"), "no gscale line"),
        (text_of().replace("tscale,0.001", "tscale,fast"), "its tscale is 'fast'"),
        (text_of().replace("gscale,0.001", "gscale,0"), "its gscale is '0'"),
        (text_of().replace("gscale,0.001", "gscale,1/900"), "its gscale is '1/900'"),
        (text_of().replace("tscale,0.001", "tscale,1"), "2 s apart"),
        (text_of(columns=COLUMNS + ["x"] * 60), "limit of 64 columns"),
    ],
    ids=lambda value: value[:30],
)
def test_a_log_of_no_use_is_refused_with_its_cause(text, cause):
    with pytest.raises(SourceError, match=cause):
        read(text)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_READINGS"])
def test_the_limits_of_size_hold(monkeypatch, limit):
    monkeypatch.setattr(gcsv, limit, 1000)
    with pytest.raises(SourceError, match="the limit of"):
        read(text_of())
