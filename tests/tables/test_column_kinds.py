"""What each column is taken for."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from graphoid import InputError, LimitError, read_table

N = 600
RNG = np.random.default_rng(0)
X = RNG.normal(size=N)
DAYS = [date(2020, 1, 1) + timedelta(int(day)) for day in RNG.integers(0, 900, N)]


def pick(*values):
    return [values[at] for at in np.random.default_rng(1).integers(0, len(values), N)]


def beside_x(cells, name="c", **options):
    return read_table({name: cells, "x": X}, **options)


def codes(table):
    return {note.code for note in table.notes}


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (pick(2, 10, 1), ("1", "2", "10")),
        (pick(0.0, 1.0, 2.0, np.nan), ("0", "1", "2")),
        (pick(0.25, 0.5), ("0.25", "0.5")),
        (pick(True, False, None), ("False", "True")),
        (pick(" b", "a ", "b"), ("a", "b")),
        (pick("yes", "yes", "yes", "YES", "no", "no", "No"), ("no", "yes")),
        (pick("AA", "Aa", "aa"), ("AA", "Aa", "aa")),
        (pick("0", "1", "2+"), ("0", "1", "2+")),
        (pick("+", "-"), ("+", "-")),
        (pick("1:10", "1:20", "1:40"), ("1:10", "1:20", "1:40")),
        (pick("None", "mild", "severe"), ("None", "mild", "severe")),
        (pick("EU", "NA", "AS"), ("AS", "EU", "NA")),
        (pick("north", "NA", "", "south"), ("NA", "north", "south")),
        (pick("north", "NA", "south"), ("north", "south")),
        (pick("AA", "AG", "GG", "NA"), ("AA", "AG", "GG")),
        (pick("a", "b", "", "NA", "NaN", "?", "*"), ("a", "b")),
        (pick(0.1, 0.2, 0.4), ()),
        (pick(*range(30)), ()),
        (pick("1.5", "2.5", "3", "None", "?"), ()),
    ],
)
def test_levels_and_cells(cells, levels):
    table = beside_x(cells)
    column = table.columns[0]
    assert (column.levels, column.kind) == (levels, "categorical" if levels else "continuous")
    [read] = np.concatenate([chunk for part in table.parts for chunk in part.chunks()]).T[:1]
    assert np.isnan(read).sum() == column.missing
    for cell, value in zip(cells, read, strict=True):
        if not np.isnan(value):
            text = levels[int(value)] if levels else str(value)
            assert text.lower() == str(cell).strip().lower() or float(text) == float(cell)


def test_many_codes_are_categories_where_nothing_is_continuous():
    rng = np.random.default_rng(2)
    table = read_table(rng.integers(0, [20, 100, 3], (3000, 3)))
    assert [len(column.levels) for column in table.columns] == [20, 100, 3]
    counts = read_table(rng.poisson(6, (3000, 3)))
    assert {column.kind for column in counts.columns} == {"continuous"}
    ages = read_table({"age": rng.integers(18, 80, N), "vote": pick(1, 2, 3)})
    assert ages.columns[0].kind == "continuous"


@pytest.mark.parametrize("cells", [[3.5] * N, ["a"] * N, [None] * N, pick("NA", ""), pick(1, None)])
def test_uninformative_columns_stay_as_nodes(cells):
    table = beside_x(cells)
    assert (table.names, [column.name for column in table.columns]) == (("c", "x"), ["x"])
    assert table.notes[0].names == ("c",)


@pytest.mark.parametrize(
    ("name", "cells", "code"),
    [
        ("c", RNG.permutation(N) + 1, "id"),
        ("c", [f"P{at}" for at in range(N)], "id"),
        ("c", [f"{at}{'ABC'[at % 3]}" for at in range(N)], "id"),
        ("patient_id", RNG.choice(10**6, N, replace=False), "id"),
        ("c", [f"seen {at % 500} times" for at in range(N)], "text"),
        ("c", DAYS, "date"),
        ("c", np.array(DAYS, dtype="datetime64[D]"), "date"),
        ("c", [f"{day:%d/%m/%Y} 10:30" for day in DAYS], "date"),
        ("c", [f"{day:%B %d, %Y}" for day in DAYS], "date"),
        ("visit date", [int(f"{day:%Y%m%d}") for day in DAYS], "date"),
    ],
)
def test_set_aside(name, cells, code):
    table = beside_x(cells, name)
    assert table.names == ("x",)
    assert [(note.code, note.names) for note in table.notes] == [(code, (name,))]


def test_long_ids_and_ranks():
    rng = np.random.default_rng(3)
    many = {"n": rng.permutation(5000), "s": [f"r{at}" for at in range(5000)]}
    assert read_table(many | {"x": rng.integers(0, 5000, 5000)}).names == ("x",)
    assert len(read_table(rng.normal(size=(N, 4)).argsort(axis=0)).columns) == 4


@pytest.mark.parametrize("form", [list, lambda days: [str(day) for day in days], pd.to_datetime])
def test_kept_dates_are_days(form):
    table = beside_x(form(DAYS), keep="c")
    assert table.sample[:, 0].tolist() == sorted((day - date(1970, 1, 1)).days for day in DAYS)


def test_options():
    data = {"a": pick(1, 2, 3, -999), "b": pick(*range(30)), "c": pick("NA", "u", "lost"), "x": X}
    kinds = {"a": "continuous", "b": "categorical"}
    table = read_table(data, kinds=kinds, missing=[-999, "lost"], drop="x")
    assert [len(column.levels) for column in table.columns] == [0, 30, 2]
    assert table.columns[0].missing == data["a"].count(-999)
    assert table.columns[2].levels == ("NA", "u")
    assert read_table(data, columns=["x", "a"]).names == ("a", "x")
    assert read_table(table) is table


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"age": X}, {"drop": "agee"}, "Did you mean age"),
        ({"a": X}, {"kinds": {"a": "ordinal"}}, "'continuous' or 'categorical'"),
        ({"a": pick("u", "v")}, {"kinds": {"a": "continuous"}}, "should hold numbers"),
        ({"a": [f"{day:%d/%m/%Y}" for day in DAYS]}, {"keep": "a"}, "year first"),
        ({"a": [*X[:-1], np.inf]}, {}, "a has inf in row 599"),
        ({"a": [*X[:200], *["<0.1"] * 400]}, {}, "'<0.1' in row 200"),
        ({"a": X, "b": X[1:]}, {}, "599 rows"),
        ({"a": range(N)}, {}, "No column can be used"),
        (pd.DataFrame([[1, 2], [3, 4]], columns=["a", "a"]), {}, "More than one column"),
        (pa.table([X, X], names=["a", "a"]), {}, "More than one column"),
        (pl.DataFrame({"a": [[1], [2]]}), {}, "not single numbers or texts: a"),
        (pd.DataFrame({"a": []}), {}, "no rows"),
        (pd.DataFrame(), {}, "no columns"),
        (X, {}, "two dimensions"),
        (pd.Series(X), {}, "not a table"),
        (None, {}, "not a table"),
        ("absent.csv", {}, "no file or folder named absent.csv"),
    ],
)
def test_errors(data, options, message):
    with pytest.raises(InputError, match=message):
        read_table(data, **options)


def test_limits():
    with pytest.raises(LimitError, match="1,000"):
        read_table({"a": [f"r{at}" for at in range(3000)]}, keep="a")
    with pytest.raises(LimitError, match="50,000"):
        read_table(np.zeros((3, 50_001)))


def test_every_kind_of_frame_agrees(tmp_path):
    frame = pd.DataFrame(
        {
            "x": np.where(X > 2, np.nan, X).astype(np.float32),
            "whole": pd.array(pick(1, 2, 5, None), dtype="Int64"),
            "flag": pd.array(pick(True, False, None), dtype="boolean"),
            "plain": pick(True, False),
            "text": pick("u", "v", None),
            "level": pd.Categorical(pick("lo", "hi", None), categories=["unused", "lo", "hi"]),
            "when": pd.to_datetime(DAYS).tz_localize("Europe/Rome"),
            "wait": pd.to_timedelta(RNG.integers(0, 10**5, N), unit="s"),
        }
    )
    frame.to_parquet(tmp_path / "data.parquet")
    arrow, polars = pa.Table.from_pandas(frame), pl.from_pandas(frame)
    backed = frame.convert_dtypes(dtype_backend="pyarrow")
    expected = read_table(frame, keep="when")
    assert [len(column.levels) for column in expected.columns] == [0, 3, 2, 2, 2, 2, 0, 0]
    for data in (arrow, polars, polars.lazy(), backed, dict(frame), tmp_path / "data.parquet"):
        table = read_table(data, keep="when")
        assert table.columns == expected.columns
        np.testing.assert_allclose(table.sample, expected.sample, rtol=1e-14)
        assert codes(read_table(data)) == {"coded", "date"}


@pytest.mark.parametrize("dtype", [np.int8, np.uint64, np.float32, str, bytes, object, bool])
def test_arrays(dtype):
    array = np.random.default_rng(4).integers(0, 2, (50, 3))
    table = read_table(array.astype(dtype))
    assert table.names == ("X0", "X1", "X2")
    assert table.sample.tolist() == sorted(array.tolist())


def test_masked_cells_are_missing():
    array = np.ma.masked_greater(X.reshape(-1, 2), 1)
    assert [column.missing for column in read_table(array).columns] == list(array.mask.sum(axis=0))
