import random

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from graphoid import Admg, Dag, Edge, InputError, Mark, Pag
from graphoid.formats.adjacency import from_adjacency, to_adjacency
from random_graphs import random_dag


def test_the_direction_is_the_callers_choice():
    assert to_adjacency(Dag([("a", "b")]), direction="row->column").matrix[0, 1] == 1
    assert to_adjacency(Dag([("a", "b")]), direction="column->row").matrix[1, 0] == 1
    weights = csr_array([[0, -0.5], [0, 0]])
    assert from_adjacency(weights, direction="row->column") == Dag([("X0", "X1")])
    assert from_adjacency(weights, direction="column->row") == Dag([("X1", "X0")])


@pytest.mark.parametrize("direction", ["row->column", "column->row"])
def test_classes_come_back_also_from_a_frame_with_shuffled_rows(direction):
    rng = random.Random(0)
    for _ in range(30):
        pattern = random_dag(rng, 6).pattern()
        matrix, names = to_adjacency(pattern, direction=direction)
        frame = pd.DataFrame(matrix, names, names).iloc[rng.sample(range(6), 6)]
        assert from_adjacency(matrix, names, direction=direction, kind="pattern") == pattern
        assert from_adjacency(frame, direction=direction, kind="pattern") == pattern


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[0, 2], [3, 0]], "own code for edge marks"),
        ([[0, -1, 0.5], [1, 0, 0], [0, 0, 0]], "own code for edge marks"),
        ([[0, 2], [2, 0]], "o-o in causal-learn's coding"),
        ([[0, 1]], "square"),
        ([[0, np.nan], [0, 0]], "missing"),
        ([["a", 0], [0, 0]], "only numbers"),
        (np.eye(2), "cycle"),
        (pd.DataFrame(0, ["a", "b"], ["a", "c"]), "same labels"),
        (pd.DataFrame(0, ["a", "a"], ["a", "a"]), "all different"),
    ],
)
def test_a_bad_matrix_is_refused(matrix, message):
    with pytest.raises(InputError, match=message):
        from_adjacency(matrix, direction="row->column")


def test_matrices_of_edge_marks():
    pag = Pag([Edge("X0", "X1", Mark.CIRCLE), Edge("X1", "X2")])
    marks = [[0, 2, 0], [1, 0, -1], [0, 1, 0]]
    assert from_adjacency(marks, coding="causal-learn") == pag
    assert from_adjacency(marks, direction="row->column") == pag
    assert from_adjacency(marks, direction="column->row") == pag
    assert from_adjacency([[0, 2, 0], [1, 0, 2], [0, 3, 0]], coding="pcalg") == pag
    assert from_adjacency([[0, 1], [1, 0]], coding="causal-learn").bidirected == (("X0", "X1"),)
    with pytest.raises(InputError, match="entries 1 and 0 for X0 and X1 are no edge"):
        from_adjacency([[0, 1], [0, 0]], coding="causal-learn")
    with pytest.raises(InputError, match="not 'tetrad'"):
        from_adjacency(marks, coding="tetrad")


def test_what_a_matrix_cannot_say_is_refused():
    with pytest.raises(InputError, match="cannot hold the edge a <-> b"):
        to_adjacency(Admg(bidirected=[("a", "b")]), direction="row->column")
    with pytest.raises(InputError, match="not 'rows'"):
        to_adjacency(Dag(), direction="rows")
