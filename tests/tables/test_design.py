"""The columns that describe the rows: regime, time, group and weight."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from graphoid import InputError, read_table
from graphoid.tables import survey

OPTIONS = {"regime": "arm", "time": "day", "group": "who", "weights": "w"}
START = np.datetime64("2023-01-01", "D")


def study(subjects=2500, days=3):
    rng = np.random.default_rng(0)
    who, day = np.divmod(rng.permutation(subjects * days), days)
    return pd.DataFrame(
        {
            "who": [f"P{each}" for each in who],
            "x": rng.integers(1, 4, len(who)),
            "day": START + 20 * day,
            "arm": np.array(["none", "drug", "07", "7"])[who % 4],
            "y": rng.choice(["a", "b"], len(who)),
            "w": rng.choice([0, 0.5, 9, 1e6], len(who)),
        }
    )


def saved(frame, form, folder):
    if form == "folder":
        for at, rows in enumerate(np.array_split(frame.index, 3)):
            frame.loc[rows].to_csv(folder / f"{at}.csv", index=False)
        return folder
    if form == "parquet":
        frame.to_parquet(folder / "t.parquet")
        return folder / "t.parquet"
    return pl.from_pandas(frame) if form == "polars" else frame


@pytest.mark.parametrize("kept", [1000, 10_000])
@pytest.mark.parametrize("form", ["pandas", "polars", "parquet", "folder"])
def test_the_design_follows_the_rows(form, kept, tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "sample_size", lambda columns: kept)
    frame = study()
    table = read_table(saved(frame, form, tmp_path), **OPTIONS, missing=9)
    design = table.design
    assert table.names == ("x", "y")
    assert design.regime_labels == ("7", "07", "drug", "none")
    assert [design.regime_labels[code] for code in design.regimes] == frame.arm.tolist()
    assert design.dated
    np.testing.assert_array_equal(design.times, frame.day.to_numpy("datetime64[D]").astype(float))
    np.testing.assert_array_equal(pd.factorize(design.groups)[0], pd.factorize(frame.who)[0])
    np.testing.assert_array_equal(design.series, design.groups)
    np.testing.assert_array_equal(design.weights, frame.w)
    cells = np.concatenate([chunk for part in table.parts for chunk in part.chunks()])
    np.testing.assert_array_equal(cells, np.c_[frame.x - 1, frame.y == "b"])
    np.testing.assert_array_equal(table.sequence, cells[:2000])
    np.testing.assert_array_equal(cells[design.sampled], table.sample)
    assert len(set(design.sampled)) == len(table.sample)
    # Rows that are alike in the variables are drawn with their own design, in any order.
    other = read_table(saved(frame[::-1], form, tmp_path), **OPTIONS, missing=9).design
    for name in ("regimes", "groups", "times"):
        ours, theirs = getattr(design, name), getattr(other, name)
        np.testing.assert_array_equal(ours[design.sampled], theirs[other.sampled])


def with_x(cells):
    return {"c": cells, "x": np.random.default_rng(0).normal(size=len(cells))}


@pytest.mark.parametrize(
    "form", ["%d/%m/%Y", "%m/%d/%Y %H:%M", "%d.%m.%y", "%B %d, %Y", "%Y-%m-%dT%H:%M", "%G-W%V"]
)
def test_written_dates(form):
    days = pd.date_range("2023-01-02", periods=60, freq="7D")
    design = read_table(with_x(list(days.strftime(form))), time="c").design
    assert design.times.tolist() == [(day - pd.Timestamp(0)).days for day in days]


@pytest.mark.parametrize(
    ("cells", "times", "dated"),
    [
        (["week 10", "week 2", "week 1"], [10, 2, 1], False),
        ([0.5, -3, 2], [0.5, -3, 2], False),
        (["1970Q1", "1970Q2", "1971Q1"], [0, 90, 365], True),
        (["Feb 1970", "Jan 1970", "May 1970"], [31, 0, 120], True),
        (pd.Series(pd.period_range("1970-01", periods=3, freq="M")), [0, 31, 59], True),
    ],
)
def test_other_times(cells, times, dated):
    design = read_table(with_x(cells), time="c").design
    assert (design.times.tolist(), design.dated) == (times, dated)


@pytest.mark.parametrize("form", ["pandas", "polars", "folder"])
def test_long_ids_stay_apart(form, tmp_path):
    frame = pd.DataFrame(with_x(10**18 + np.arange(60) // 2))
    assert read_table(saved(frame, form, tmp_path), group="c").design.groups.max() == 29


def test_times_may_start_again_in_each_regime():
    table = with_x([0, 1, 2, 0, 1, 2]) | {"run": list("aaabbb")}
    assert read_table(table, time="c", regime="run").design.series.tolist() == [0, 0, 0, 1, 1, 1]
    table["c"] = range(6)
    assert not read_table(table, time="c", regime="run").design.series.any()


def test_a_design_with_counts():
    table = {"site": ["EU", "NA", "EU"], "x": [0, 1, 1], "n": [2, 3, 1]}
    read = read_table(table, counts="n", regime="site")
    assert read.design.regimes.tolist() == [0, 0, 1, 1, 1, 0]
    assert not len(read.sequence)


@pytest.mark.parametrize(
    ("role", "cells", "message"),
    [
        ("time", [1, None, 3, None], "time in column c is missing in row 1, and in 1 more. Fill"),
        ("group", ["a", "a", "b", "N/A"], "group .* is missing in row 3 .*--missing"),
        ("regime", ["a", "", "b", "b"], "regime .* is missing in row 1"),
        ("weights", [1, 2, np.nan, 1], "weight .* is missing in row 2"),
        ("weights", [1, 2, -0.5, 1], r"negative in row 2 \('-0.5'\)"),
        ("weights", [1, "heavy", 2, 1], "not a finite number in row 1"),
        ("weights", [1, np.inf, 2, 1], "inf in row 1"),
        ("weights", [0, 0, 0, 0], "Fewer than two rows"),
        ("time", [5, 6, 7, 6], "repeats that of row 1 in row 3 .*--group"),
        ("time", [1, 2, "late", 4], "not like the others in row 2"),
        ("time", ["2024-01-01", "2024-01-02", "soon", "2024-01-04"], "cannot be read in row 2"),
        ("time", ["01/01/2024", "01/02/2024", "01/03/2024"], "day or the month first in row 1"),
    ],
)
def test_errors_name_the_row(role, cells, message):
    with pytest.raises(InputError, match=message):
        read_table(with_x(cells), **{role: "c"})


def test_an_error_names_the_line_of_a_later_file(tmp_path):
    frame = study(10)
    frame.loc[25, ["who", "day"]] = frame.loc[3, ["who", "day"]]
    with pytest.raises(InputError, match=r"0\.csv, line 5 in .*2\.csv, line 7 .* of each who"):
        read_table(saved(frame, "folder", tmp_path), time="day", group="who")
