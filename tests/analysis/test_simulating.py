import io

import polars as pl
import pytest

import graphoid as gd
from graphoid.formats import table_files


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"noise": "cauchy"}, "gaussian, student, exponential, uniform"),
        ({"rows": 10.5}, "rows must be a whole number"),
        ({"seed": None}, "seed must be a whole number"),
        ({"variables": "8"}, "variables must be a whole number"),
        ({"degree": float("nan")}, "degree must be a number"),
        ({"categorical": "half"}, "share from 0 to 1"),
        ({"curved": "no"}, "True or False"),
    ],
)
def test_an_option_that_means_nothing_is_refused(option, message):
    with pytest.raises(gd.InputError, match=message):
        gd.simulate("dag", **option)


def test_text_goes_out_in_parts_with_one_header_and_no_formula(monkeypatch):
    monkeypatch.setattr(table_files, "_CELLS_PER_WRITE", 4)
    levels = pl.Series(["=a", "-1", "b"], dtype=pl.Enum(["=a", "-1", "b"]))
    table_files.write_delimited(pl.DataFrame({"@x": levels, "y": [-1, 2, 3]}), out := io.BytesIO())
    assert out.getvalue() == b"'@x,y\n'=a,-1\n-1,2\nb,3\n"


def test_names_and_levels_that_look_like_formulas_come_back(tmp_path):
    data = pl.DataFrame({"=2*3": ["+", "-", "@b"] * 20, "'-x": ["'tis", "'=a"] * 30})
    table_files.write_table(data, tmp_path / "a.csv")
    read = {column.name: set(column.levels) for column in gd.read_table(tmp_path / "a.csv").columns}
    assert read == {name: set(data[name]) for name in data.columns}
