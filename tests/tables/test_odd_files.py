"""Other programs' files, files that change, and files past a limit."""

import gzip
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from graphoid import InputError, LimitError, read_table
from graphoid.formats.table_files import write_table
from graphoid.tables import survey
from graphoid.tables.io import parquet, sparse_sheets
from tables_of import note

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame({"a": RNG.normal(size=60).round(3), "b": RNG.choice(["u", "v"], 60)})
CLEAN = read_table(FRAME)


def assert_clean(table):
    assert (table.names, table.columns) == (CLEAN.names, CLEAN.columns)
    np.testing.assert_array_equal(table.sample, CLEAN.sample)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("rows", [None, FRAME[:20], pd.concat([FRAME, FRAME]), FRAME[::-1], "junk"])
def test_a_file_that_changes_between_passes(suffix, rows, tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "sample_size", lambda columns: 10)
    path, other = tmp_path / f"t.{suffix}", tmp_path / "other"
    getattr(FRAME, f"to_{suffix}")(path, index=False)
    [part] = read_table(path).parts
    if rows is None:
        path.unlink()
    elif isinstance(rows, str):
        path.write_bytes(b"\xff junk")
    else:
        getattr(rows, f"to_{suffix}")(other, index=False)
        other.replace(path)
    with pytest.raises(InputError, match=f"t.{suffix} changed"):
        list(part.chunks())


def workbook(path, cells=(), hidden=False):
    with pd.ExcelWriter(path, engine="xlsxwriter") as book:
        if hidden:
            FRAME.head(9).to_excel(book, sheet_name="codes")
            book.sheets["codes"].hide()
        FRAME.to_excel(book, sheet_name="data", index=False)
        book.sheets["data"].activate()
        for row, column in cells:
            book.sheets["data"].write(row, column, " ")
    return path


@pytest.mark.parametrize("cell", [(1_048_575, 16_383), (1_048_575, 0), (3, 16_383), (9000, 9000)])
def test_a_far_cell_in_a_workbook(cell, tmp_path):
    assert_clean(read_table(workbook(tmp_path / "t.xlsx", [cell])))


def test_workbooks_past_a_limit(tmp_path, monkeypatch):
    path = workbook(tmp_path / "t.xlsx", [(100 + 50 * at, at) for at in range(2000)])
    with pytest.raises(LimitError, match="nearly all empty"):
        read_table(path)
    monkeypatch.setattr(sparse_sheets, "_MOST_BYTES", 1000)
    with pytest.raises(LimitError, match="unpacks"):
        read_table(path)


def test_a_hidden_sheet_is_passed_over(tmp_path):
    path = workbook(tmp_path / "t.xlsx", hidden=True)
    assert_clean(read_table(path))
    assert "data" in note(read_table(path), "sheet").text
    assert read_table(path, sheet="codes").rows == 9


@pytest.mark.parametrize("row", [0, 50])
@pytest.mark.parametrize(
    "text", ["x" * 300_000, "12 " * 90_000 + "!", 'a, "b"\n' * 30_000], ids=len
)
def test_a_very_long_cell(row, text, tmp_path):
    FRAME.assign(remark=FRAME.b.mask(FRAME.index == row, text)).to_csv(tmp_path / "t.csv")
    table = read_table(tmp_path / "t.csv")
    assert_clean(table)
    assert note(table, "text").names == ("remark",)


@pytest.mark.parametrize("start", [b"", b"a,b\n" + b"1,2\n3,4\n" * 20_000], ids=len)
def test_an_endless_line(start, tmp_path):
    (tmp_path / "t.gz").write_bytes(gzip.compress(start + b"1," * 8_000_000, 1))
    with pytest.raises(LimitError, match="line of more than 10,000,000"):
        read_table(tmp_path / "t.gz")


def test_too_many_fields(tmp_path):
    (tmp_path / "t.csv").write_text("1," * 2_000_000)
    with pytest.raises(LimitError, match="1,000,000 fields"):
        read_table(tmp_path / "t.csv")


@pytest.mark.parametrize("start", ["250\n", "/covariance\n250\n", "250\t\t\r\n"])
@pytest.mark.parametrize("gap", ["\t", " "])
def test_tetrads_covariance_file(start, gap, tmp_path):
    path = tmp_path / "t.txt"
    path.write_text(start + "x y z\n4\n1 2\n0.5 0.25 1\n".replace(" ", gap))
    found = read_table(path)
    assert (found.names, found.rows, found.notes) == (("x", "y", "z"), 250, ())
    assert found.matrix[0].tolist() == [4, 1, 0.5]
    assert "states 250 rows" in note(read_table(path, rows=90), "stated-rows").text


@pytest.mark.filterwarnings("ignore:Extension type")  # from polars 1
@pytest.mark.parametrize("length", ["Y", "Q", "M", "D", "h"])
def test_pandas_periods_and_ordered_categories(length, tmp_path, monkeypatch):
    levels = ["tin", "unused", "silver", "gold"]
    frame = FRAME.assign(
        when=pd.period_range("1960-01", periods=60, freq=length),
        grade=pd.Categorical(RNG.choice(["gold", "tin", "silver"], 60), levels, ordered=True),
    )
    frame.to_parquet(path := tmp_path / "t.parquet")
    for data in (frame, path, pa.Table.from_pandas(frame)):
        table = read_table(data)
        assert note(table, "date").names == ("when",)
        assert (table.columns[2].levels, table.columns[2].ordered) == (("tin", *levels[2:]), True)
        days = (frame.when.dt.start_time - pd.Timestamp(0)) / pd.Timedelta(days=1)
        np.testing.assert_allclose(read_table(data, time="when").design.times, days)
    monkeypatch.setattr(parquet, "find_spec", lambda name: None)
    assert note(read_table(path), "order-unread").names == ("grade",)


SURVEY = pd.DataFrame(
    {
        "health": RNG.choice([1.0, 2, 3, 9], 200),
        "pay": np.where(RNG.random(200) < 0.1, -1, RNG.lognormal(size=200)),
        "trust": RNG.integers(1, 5, 200).astype(float),
        "seen": pd.date_range("2020-01-01", periods=200),
    }
)
LABELS = {
    "health": {1: "frail", 2: "coping", 3: "fit", 9: "Refused"},
    "pay": {-1: "Don't know"},
    "trust": {1: "none", 4: "full"},
}


@pytest.mark.parametrize("form", ["dta", "old dta", "sav", "sav with missing codes"])
def test_stata_and_spss(form, tmp_path):
    pyreadstat, path = pytest.importorskip("pyreadstat"), tmp_path / "survey"
    if "dta" in form:
        version = 114 if "old" in form else 118
        SURVEY.to_stata(path, write_index=False, value_labels=LABELS, version=version)
    elif form == "sav":
        pyreadstat.write_sav(SURVEY, path, variable_value_labels=LABELS)
    else:
        labels = {"health": LABELS["health"] | {9: "skipped"}}
        codes = {"health": [9], "pay": [{"lo": -5, "hi": -1}]}
        pyreadstat.write_sav(SURVEY, path, variable_value_labels=labels, missing_ranges=codes)
    table = read_table(path)
    health, pay, trust = table.columns
    assert (health.levels, health.ordered) == (("frail", "coping", "fit"), True)
    assert (health.missing, pay.missing) == (sum(SURVEY.health == 9), sum(SURVEY.pay == -1))
    assert np.nansum(table.sample[:, 1]) == pytest.approx(SURVEY.pay.clip(0).sum())
    assert trust.levels == ("1", "2", "3", "4")
    assert note(table, "date").names == ("seen",)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(InputError, match="cannot be read as a S"):
        read_table(path)


def test_stata_without_the_extra(tmp_path, monkeypatch):
    SURVEY.to_stata(tmp_path / "t.dta")
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(InputError, match=r"graphoid\[files\]"):
        read_table(tmp_path / "t.dta")


def test_guarded_names_and_levels_come_back(tmp_path):
    frame = pl.DataFrame({"=1+1": FRAME.a.to_list(), "'@x": ["+", "-ve", "'tis"] * 20})
    write_table(frame, tmp_path / "t.csv")
    table = read_table(tmp_path / "t.csv")
    assert table.names == ("=1+1", "'@x")
    assert table.columns[1].levels == ("'tis", "+", "-ve")


def test_a_files_name_is_shown_as_text(tmp_path):
    (tmp_path / "a\x1b[2J.csv").write_text("")
    with pytest.raises(InputError, match=r"a\\x1b\[2J.csv is empty"):
        read_table(tmp_path)


def test_a_large_count_is_not_expanded():
    counts = np.array([1, 2, 3, 4]) * 10**7
    table = read_table({"a": [0, 0, 1, 1], "b": [0, 1, 0, None], "n": counts}, counts="n")
    assert (table.rows, table.columns[1].missing) == (10**8, counts[3])
    assert table.sample[:, 0].mean() == pytest.approx(0.7, abs=0.002)
    [(cells, times)] = table.parts[0].counted()
    assert (len(cells), times.tolist()) == (4, counts.tolist())
