"""Labelled adjacency matrices. Tools disagree on which way they point, so the caller must say."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from graphoid.core.errors import InputError
from graphoid.core.names import quote
from graphoid.formats.building import Draft, require_plain
from graphoid.graphs.graph import ARROW, CIRCLE, TAIL, Edge, Graph, Mark
from graphoid.graphs.separation import SeparatingGraph

Direction: TypeAlias = Literal["row->column", "column->row"]
Coding: TypeAlias = Literal["causal-learn", "pcalg"]

# The mark that each number stands for. In causal-learn it is at the row's end of the edge, and in
# pcalg's matrices of PAGs it is at the column's end.
_MARKS: Mapping[str, Mapping[float, Mark]] = {
    "causal-learn": {-1: TAIL, 1: ARROW, 2: CIRCLE, 4: TAIL, 5: ARROW},
    "pcalg": {1: CIRCLE, 2: ARROW, 3: TAIL},
}
_ALSO_BIDIRECTED = (4, 5)  # causal-learn's marks for a pair that has <-> besides
_NAME_THE_CODING = (
    'If the numbers stand for edge marks, pass coding="causal-learn" or coding="pcalg".'
)


class Adjacency(NamedTuple):
    """A matrix of zeros and ones, and the names of its rows, which are also its columns'."""

    matrix: NDArray[np.int64]
    names: tuple[str, ...]


def to_adjacency(graph: Graph, *, direction: Direction) -> Adjacency:
    """A one for each directed edge, and a one on both sides for each undirected edge."""
    require_plain(graph, "An adjacency matrix", ["->", "--"])
    matrix = np.zeros((len(graph.nodes), len(graph.nodes)), np.int64)
    for a, b in (*graph.directed, *graph.undirected, *((b, a) for a, b in graph.undirected)):
        matrix[graph.index[a], graph.index[b]] = 1
    return Adjacency(_turned(matrix, direction), graph.nodes)


def from_adjacency(
    matrix: Any,
    names: Iterable[str] | None = None,
    *,
    direction: Direction | None = None,
    coding: Coding | None = None,
    kind: str | None = None,
) -> SeparatingGraph:
    """Convert an array, a sparse matrix or a data frame. Give ``direction`` or ``coding``.

    With a ``direction``, any entry but zero is an edge, and equal entries on both sides are an
    undirected one. With a ``coding``, the entries are that tool's numbers for edge marks. Only
    causal-learn puts -1 opposite 1, so such a matrix is read as its own. The names default to a
    frame's labels, by which its rows are matched to its columns, or else to ``X0``, ``X1``, ...
    """
    values = _numbers(matrix)
    if names is None:
        names = getattr(matrix, "columns", [f"X{i}" for i in range(len(values))])
    labels = [str(name) for name in names]
    if not len(values) == len(labels) == len(set(labels)):
        raise InputError(f"The matrix needs {len(values)} names, all different.")
    if coding is None:
        oriented = _turned(values, direction)
        if (coding := _evident_coding(values)) is None:
            return Draft(_weighted_edges(oriented, labels), labels).build(kind)
    stated = "pag" if coding == "pcalg" else None
    return Draft(_marked_edges(values, labels, coding), labels, kind=stated).build(kind)


def _evident_coding(values: NDArray[np.float64]) -> Coding | None:
    """Marks come in pairs, one for each end of an edge. Weights of a DAG never do."""
    rows, columns = np.nonzero(values)
    pairs = set(zip(values[rows, columns].tolist(), values[columns, rows].tolist(), strict=True))
    if not {number for pair in pairs for number in pair} <= _MARKS["causal-learn"].keys():
        return None
    if (-1, 1) in pairs:
        return "causal-learn"
    if (2, 2) in pairs and not any(a in _ALSO_BIDIRECTED for a, _ in pairs):
        raise InputError(
            "A 2 on both sides is o-o in causal-learn's coding and <-> in pcalg's. "
            f"{_NAME_THE_CODING} If they are weights of undirected edges, pass `matrix != 0`."
        )
    return None


def _weighted_edges(values: NDArray[np.float64], labels: list[str]) -> list[Edge]:
    edges = []
    for i, j in np.argwhere(values).tolist():
        if not values[j, i]:
            edges.append(Edge(labels[i], labels[j]))
        elif values[j, i] == values[i, j]:
            edges.append(Edge(labels[i], labels[j], TAIL, TAIL))
        else:
            raise InputError(
                f"The two entries for {quote(labels[i])} and {quote(labels[j])} differ, and "
                "neither is zero. That is a cycle, or a tool's own code for edge marks. "
                f"{_NAME_THE_CODING}"
            )
    return edges


def _marked_edges(values: NDArray[np.float64], labels: list[str], coding: Coding) -> list[Edge]:
    if coding not in _MARKS:
        raise InputError(f"The coding is 'causal-learn' or 'pcalg', not {coding!r}.")
    marks, edges = _MARKS[coding], []
    at_row = values.T if coding == "pcalg" else values
    for i, j in np.argwhere(values).tolist():
        here, there = at_row[i, j], at_row[j, i]
        doubled = here in _ALSO_BIDIRECTED
        if here not in marks or there not in marks or doubled != (there in _ALSO_BIDIRECTED):
            raise InputError(
                f"The entries {values[i, j]:g} and {values[j, i]:g} for {quote(labels[i])} and "
                f"{quote(labels[j])} are no edge in {coding}'s coding. For a matrix of zeros and "
                "ones, or of weights, pass `direction` instead."
            )
        edges.append(Edge(labels[i], labels[j], marks[here], marks[there]))
        if doubled:
            edges.append(Edge(labels[i], labels[j], ARROW, ARROW))
    return edges


def _numbers(matrix: Any) -> NDArray[np.float64]:
    try:
        values = np.array(matrix.toarray() if hasattr(matrix, "toarray") else matrix, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            "An adjacency matrix holds only numbers. Labels go in its index."
        ) from None
    if values.ndim != 2 or values.shape[0] != values.shape[1] or not np.isfinite(values).all():
        raise InputError("An adjacency matrix must be square, with no missing or infinite entry.")
    if hasattr(matrix, "columns") and hasattr(matrix, "index"):
        rows, columns = list(map(str, matrix.index)), list(map(str, matrix.columns))
        if sorted(rows) == sorted(columns):
            position = {name: i for i, name in enumerate(rows)}
            return values[[position[name] for name in columns]]
        if rows != [str(i) for i in range(len(rows))]:
            raise InputError("The rows and columns of an adjacency matrix need the same labels.")
    return values


def _turned(matrix: NDArray[Any], direction: Direction | None) -> NDArray[Any]:
    if direction not in get_args(Direction):
        raise InputError(f"The direction is 'row->column' or 'column->row', not {direction!r}.")
    return matrix if direction == "row->column" else matrix.T
