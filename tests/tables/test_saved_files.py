"""A file gives the same table however it was saved, or an error that names the place."""

import gzip
import io
import pickle
import sys

import numpy as np
import pandas as pd
import pytest

from graphoid import InputError, read_table
from graphoid.tables.io import delimited, parquet

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "weight": RNG.normal(1500, 700, 80).round(2),
        "dose": RNG.integers(0, 3, 80),
        "town": RNG.choice(["Köln", "Ann Arbor", "Rome"], 80),
        "change": RNG.normal(size=80).round(3),
    }
)
CLEAN = read_table(FRAME)
CSV = FRAME.to_csv(index=False)
HEADER, *LINES = CSV.splitlines()


def joined(*lines):
    return "\n".join(lines) + "\n"


def aligned(gap, quote=""):
    rows = [line.split(",") for line in CSV.splitlines()]
    return joined(*(gap.join(f"{quote}{cell}{quote}".rjust(11) for cell in row) for row in rows))


SAVED = {
    "plain": CSV,
    "tabs": CSV.replace(",", "\t"),
    "pipes": CSV.replace(",", "|"),
    "semicolons and decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "thousands": FRAME.assign(weight=FRAME.weight.map("{:,.2f}".format)).to_csv(index=False),
    "currency": FRAME.assign(weight=FRAME.weight.map("${:.2f}".format)).to_csv(index=False),
    "minus sign": CSV.replace("-", "−"),
    "aligned": aligned("  "),
    "aligned and quoted": aligned(" ", '"'),
    "byte-order mark and CRLF": "\ufeff" + CSV.replace("\n", "\r\n"),
    "carriage returns": CSV.replace("\n", "\r"),
    "stray spaces": CSV.replace(",", " , "),
    "spaces around quotes": FRAME.to_csv(index=False, quoting=1).replace(",", " , "),
    "title": "Trial of 2024, second arm\n\n" + CSV,
    "title as wide as the table": "Trial, arm B, ward 3, 2024\n" + CSV,
    "padded title": "Trial,,,\nSaved,today,,\n,,,\n" + CSV,
    "comments": "# a, b, c, d\n# by hand\n" + CSV,
    "header as a comment": "# " + CSV,
    "units": joined(HEADER, "kg,mg,,%", *LINES),
    "rule": joined(HEADER, "---,---,---,---", *LINES),
    "empty rows": joined(HEADER, "", *LINES[:9], ",,,", "  ", *LINES[9:], "", ""),
    "repeated header": joined(HEADER, *LINES[:9], HEADER, *LINES[9:]),
    "footer": joined(HEADER, *LINES, "", "Source: the ward's book,,,", "```"),
    "trailing separators": CSV.replace("\n", ",\n"),
    "trailing separators below the header": joined(HEADER, *(f"{line}," for line in LINES)),
    "trailing separator in the header": joined(HEADER + ",", *LINES),
    "unnamed index": FRAME.to_csv(),
    "R's row names": FRAME.to_csv(index_label=False),
    "no last newline": CSV.rstrip(),
}


def assert_same(table, expected=CLEAN):
    assert (table.columns, table.rows) == (expected.columns, expected.rows)
    np.testing.assert_array_equal(table.sample, expected.sample)
    parts = pickle.loads(pickle.dumps(table.parts))
    cells = np.concatenate([chunk for part in parts for chunk in part.chunks()])
    np.testing.assert_array_equal(np.sort(cells, axis=0), np.sort(expected.sample, axis=0))


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "data.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def streamed(monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", 200)
    monkeypatch.setattr(delimited, "_BLOCK_PER_COLUMN", 1)


@pytest.mark.parametrize("how", SAVED)
def test_saved_forms(how, saved):
    assert_same(read_table(saved(SAVED[how])))


def test_gzip_and_standard_input(saved, monkeypatch):
    assert_same(read_table(saved(gzip.compress(CSV.encode()))))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CSV.encode())))
    assert_same(read_table("-"))


def test_other_encodings_must_be_named(saved):
    path = saved(CSV.encode("cp1252"))
    with pytest.raises(InputError, match="--encoding"):
        read_table(path)
    assert_same(read_table(path, encoding="cp1252"))


@pytest.mark.parametrize("columns", [["weight", "change"], ["dose", "town"], ["town", "town"]])
def test_no_header(columns, saved):
    table = read_table(saved(FRAME[columns].to_csv(index=False, header=False)))
    assert (table.names, table.rows) == (("X0", "X1"), 80)
    assert "--header" in str(table.notes[0])


@pytest.mark.parametrize("names", [["0", "1", "2"], ["2019", "2020", "2021"], ["NA", "n", "#"]])
def test_odd_names_are_a_header(names, saved):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(30, 3)), columns=names)
    assert read_table(saved(frame.to_csv(index=False))).names == tuple(names)


def test_a_first_row_of_gaps_is_not_the_header(saved):
    rows = [f"p{at},{at / 7},{at * at / 3}" for at in range(1, 20)]
    table = read_table(saved(joined(",a,b", "p0,NA,NA", *rows)))
    assert (table.names, table.rows) == (("a", "b"), 20)


def test_columns_named_like_their_levels(saved):
    frame = pd.DataFrame(np.random.default_rng(1).choice(list("ABC"), (50, 3)), columns=list("ABC"))
    assert read_table(saved(frame.to_csv(index=False))).names == ("A", "B", "C")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (joined(HEADER), "no rows"),
        (joined(HEADER, LINES[0]), "only one row"),
        (CSV.replace("dose", "town"), "More than one column is named town"),
        (joined(HEADER, *LINES, "1,2,Rome,4,5"), "line 82 has 5 fields"),
        (joined(HEADER, *LINES[:7], "1,Rome,4", *LINES[7:]), "line 9 has 3 fields"),
        (joined(HEADER, *LINES[:70], '1,2,"Rome,4', *LINES[70:]), "line 72 opens a quote"),
        (joined(HEADER, *LINES, "Total,80,,3.5"), "labelled 'Total'"),
        (joined(HEADER, *LINES, "1,2,Rome,-inf"), "change has .*-inf.* line 82"),
        (joined(HEADER, "", *LINES, "lost,2,Rome,4"), "weight .* 'lost' in .*line 83"),
        (joined(HEADER, *LINES, "1,two,Rome,4"), "dose .* 'two' in .*line 82"),
        (FRAME.assign(weight=FRAME.weight.map("{} kg".format)).to_csv(), "weight .* kg"),
        (joined("a\tb", *(f"1,{n}\t{n % 7}" for n in range(200, 230))), "--decimal"),
        (joined("a,b", *(f"{n},5,{n},25" for n in range(30))), "line 2 has 4 fields"),
        (gzip.compress(CSV.encode())[:300], "cut short"),
        (b"PAR1 and no more", "as Parquet"),
        (b"PK\x03\x04 and no more", "as a workbook"),
    ],
    ids=range(17),
)
def test_errors_name_the_cause(content, message, saved):
    with pytest.raises(InputError, match=message):
        read_table(saved(content))


@pytest.mark.usefixtures("streamed")
def test_blocks_do_not_change_the_table(saved):
    towns = FRAME.town.replace({"Rome": 'Rome,\n"old" town'})
    doses = FRAME.dose.astype(str).mask(FRAME.index > 70, "3+")
    frame = FRAME.assign(town=towns, dose=doses, weight=FRAME.weight.mask(FRAME.index % 30 == 29))
    table = read_table(saved(frame.to_csv(index=False, na_rep="NA")))
    assert table.columns[1].levels == ("0", "1", "2", "3+")
    assert_same(table, read_table(frame))


@pytest.mark.usefixtures("streamed")
def test_a_late_word_is_found(saved):
    with pytest.raises(InputError, match=r"change .* 'oops' in .*line 802\b"):
        read_table(saved(joined(HEADER, *LINES * 10, "1,2,Rome,oops")))


def test_a_quote_inside_a_bare_cell(saved):
    table = read_table(saved(CSV.replace("Rome", '5" disk')))
    assert (table.rows, table.columns[2].levels[0]) == (80, '5" disk')


def test_folder_matches_columns_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_CELLS_PER_READ", 1)
    FRAME[:30].to_csv(tmp_path / "a.csv", index=False)
    FRAME[30:60].iloc[:, ::-1].to_parquet(tmp_path / "b.parquet", index=False)
    FRAME[60:].to_csv(tmp_path / "c.csv.gz", index=False, sep=";")
    (tmp_path / "_log.txt").write_text("done")
    table = read_table(tmp_path)
    assert_same(table)
    FRAME.drop(columns="dose").to_csv(tmp_path / "d.csv", index=False)
    with pytest.raises(InputError, match=r"d\.csv does not have the same columns.*dose"):
        read_table(tmp_path)


def test_workbook(tmp_path):
    path, frame = tmp_path / "book.xlsx", FRAME.assign(change=FRAME.change / 2**40)
    with pd.ExcelWriter(path) as book:
        frame.to_excel(book, sheet_name="trial", index=False, startrow=3, startcol=1)
        book.sheets["trial"].write(0, 0, "Trial of 2024")
        FRAME.head().to_excel(book, sheet_name="other")
    with pytest.raises(InputError, match=r"trial and other.*--sheet"):
        read_table(path)
    table = read_table(path, sheet="trial")
    assert table.columns == read_table(path, sheet=1).columns == CLEAN.columns
    np.testing.assert_allclose(table.sample, read_table(frame).sample, rtol=1e-14)


def test_public_tables_agree_with_pandas(public_data):
    paths = sorted((public_data / "tables").glob("*.txt"))
    for path in (path for path in paths if not {"knowledge", "graph"} & set(path.name.split("."))):
        frame = pd.read_csv(path, sep="\t", na_values=["*", "?"])
        table = read_table(path)
        assert (table.names, table.rows) == (tuple(frame.columns), len(frame))
        for column, cells in zip(table.columns, table.sample.T, strict=True):
            assert column.missing == frame[column.name].isna().sum()
            if column.levels:
                assert len(column.levels) == frame[column.name].nunique()
            else:
                assert np.nansum(cells) == pytest.approx(frame[column.name].sum())
