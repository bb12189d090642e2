"""Correlation and covariance matrices."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from graphoid import InputError, read_table

MATRIX = np.array([[1, 0.5, -0.2], [0.5, 1, 0.3], [-0.2, 0.3, 1]])
FRAME = pd.DataFrame(MATRIX, index=list("abc"), columns=list("abc"))
PRINTED = {
    "labelled": FRAME.to_csv(),
    "header only": FRAME.to_csv(index=False),
    "labels only": FRAME.to_csv(header=False),
    "R": FRAME.to_csv(sep=" ", index_label=False),
    "rows in another order": FRAME.iloc[::-1].to_csv(),
    "decimal commas": FRAME.to_csv(sep=";", decimal=","),
    "triangle": "a\tb\tc\n1\n0.5\t1\n-0.2\t0.3\t1\n",
    "spaced triangle": "a b c\n1\n.5 1\n-.2 .3 1\n",
    "padded triangle": ",a,b,c\na,1,,\nb,.5,1,\nc,-.2,.3,1\n",
    "upper triangle": ",a,b,c\na,1,.5,-.2\nb,,1,.3\nc,,,1\n",
    "no diagonal": ",a,b,c\na,,,\nb,.5,,\nc,-.2,.3,\n",
    "no diagonal or first row": ",a,b\nb,.5,\nc,-.2,.3\n",
    "no diagonal or labels": "a b c\n.5\n-.2 .3\n",
    "no diagonal or padding": ",a,b,c\na\nb,.5\nc,-.2,.3\n",
    "journal": "Table 2\nVariable,1,2,3\na,—,,\nb,.50**,—,\nc,−.20*,.30,—\nNote: N = 200,,,\n",
}


@pytest.mark.parametrize("how", PRINTED)
def test_printed_forms(how, tmp_path):
    path = tmp_path / "matrix.txt"
    path.write_text(PRINTED[how], encoding="utf-8")
    found = read_table(path, rows=200)
    assert (found.names, found.rows) == (("a", "b", "c"), 200)
    np.testing.assert_array_equal(found.matrix, MATRIX)
    with pytest.raises(InputError, match="--rows N"):
        read_table(path)


@pytest.mark.parametrize(
    "data",
    [
        MATRIX,
        FRAME,
        FRAME.where(np.tri(3, dtype=bool)),
        np.tril(MATRIX),
        pl.from_pandas(FRAME.reset_index()),
    ],
    ids=["array", "frame", "blank triangle", "zero triangle", "labels"],
)
def test_matrices_in_memory(data):
    np.testing.assert_array_equal(read_table(data, rows=50).matrix, MATRIX)
    with pytest.raises(InputError, match="--rows N"):
        read_table(data)


def test_numbered_variables_and_picking(tmp_path):
    pd.DataFrame(4 * MATRIX).to_csv(tmp_path / "matrix.csv")
    found = read_table(tmp_path / "matrix.csv", rows=50, drop="1")
    assert (found.names, found.matrix.tolist()) == (("0", "2"), [[4, -0.8], [-0.8, 4]])


@pytest.mark.parametrize(
    ("matrix", "rows", "message"),
    [
        ([[1, 0.5], [0.4, 1]], 50, "two different entries for X0 and X1"),
        ([[1, 1.5], [1.5, 1]], 50, "beyond"),
        ([[1, 0.5], [0.5, -1]], 50, "variance for X1"),
        ([[1, np.nan], [np.nan, 1]], 50, "no entry"),
        ([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]], 50, "No data can have"),
        ([[1, 0.5], [0.5, 1], [2, 3]], 50, "not a square"),
        (MATRIX, 1, "whole number from 4"),
    ],
)
def test_bad_matrices(matrix, rows, message):
    with pytest.raises(InputError, match=message):
        read_table(np.array(matrix), rows=rows)


def test_rounding_is_forgiven():
    found = read_table(np.array([[1, 0, 0.71], [0, 1, 0.71], [0.71, 0.71, 1]]), rows=50)
    assert np.linalg.eigvalsh(found.matrix)[0] > 0
    assert [note.code for note in found.notes] == ["matrix-shrunk"]
