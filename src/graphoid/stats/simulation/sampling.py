"""Seeded data from known graphs."""

from itertools import accumulate
from typing import Literal, TypeAlias

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.core.errors import InputError, LimitError
from graphoid.graphs.dag import Dag

Noise: TypeAlias = Literal["gaussian", "student", "exponential", "uniform"]

MOST_CELLS = 500_000_000

_CURVES = (np.square, np.sin, np.tanh)


def check_size(rows: int, variables: int) -> None:
    """Refuse a table that is too large to draw."""
    if rows * variables > MOST_CELLS:
        raise LimitError(f"A simulated table can have {MOST_CELLS:,} cells. Ask for fewer rows.")


def _named(edges: list[tuple[int, int]], size: int, rng: np.random.Generator) -> Dag:
    """Name the nodes in random order, so that neither names nor columns hint at the causes."""
    label = rng.permutation(size)
    return Dag([(f"X{label[a]}", f"X{label[b]}") for a, b in edges], [f"X{i}" for i in range(size)])


def random_polytree(size: int, rng: np.random.Generator) -> Dag:
    """A uniform random tree, by the first entrances of a random walk, with random directions."""
    edges, seen, here = [], {0}, 0
    while len(seen) < size:
        for there, flip in zip(rng.integers(size, size=size), rng.random(size) < 0.5, strict=True):
            if there not in seen:
                seen.add(there)
                edges.append((there, here) if flip else (here, there))
            here = there
    return _named(edges, size, rng)


def random_dag(size: int, degree: float, rng: np.random.Generator) -> Dag:
    """A DAG with ``size * degree / 2`` edges, on pairs drawn uniformly."""
    pairs, wanted = size * (size - 1) // 2, round(size * degree / 2)
    if not 0 <= wanted <= pairs:
        raise InputError(f"With {size} variables the mean degree must be from 0 to {size - 1}.")
    drawn = rng.choice(pairs, wanted, replace=False)
    later = ((1 + np.sqrt(1 + 8 * drawn)) // 2).astype(int)
    return _named(list(zip(drawn - later * (later - 1) // 2, later, strict=True)), size, rng)


def _noise(kind: Noise, rows: int, rng: np.random.Generator) -> Floats:
    """Noise of mean 0 and variance 1."""
    if kind == "student":
        return rng.standard_t(3, rows) / 3**0.5
    if kind == "exponential":
        return rng.exponential(size=rows) - 1
    if kind == "uniform":
        return rng.uniform(-(3**0.5), 3**0.5, rows)
    return rng.standard_normal(rows)


def _standard(values: Floats) -> Floats:
    standard: Floats = (values - values.mean()) / (values.std() or 1)
    return standard


def draw_levels(chances: Floats, rng: np.random.Generator) -> Ints:
    """A position for each row, in proportion to that row's chances."""
    *bounds, total = accumulate(chances.T)  # NumPy is slow along short rows
    point, drawn = rng.random(len(chances)) * total, np.zeros(len(chances), np.intp)
    for bound in bounds:
        drawn += point >= bound
    return drawn


def sample_equations(
    dag: Dag,
    rows: int,
    rng: np.random.Generator,
    *,
    noise: Noise = "gaussian",
    curved: bool = False,
    categorical: float = 0.0,
    weights: tuple[float, float] = (0.3, 1.0),
) -> Floats:
    """Rows from additive equations on ``dag``, with a column for each of its nodes.

    Weights are uniform in size between ``weights``, with random signs. Each noise has a standard
    deviation uniform in 0.5 to 1.5. With ``curved``, each parent is standardised, then squared or
    put through a sine or tanh. A share ``categorical`` of the variables get 2 to 4 levels, drawn by
    softmax of their parents. Continuous columns are standardised at the end.
    """
    size = len(dag.nodes)
    levels = np.zeros(size, int)
    chosen = rng.choice(size, round(size * categorical), replace=False)
    levels[chosen] = rng.integers(2, 5, len(chosen))
    data = np.empty((size, rows))

    def effect(parent: int) -> Floats:
        values: Floats = data[parent]
        if levels[parent]:
            values = _standard(rng.permutation(levels[parent])[values.astype(int)] * 1.0)
        elif curved:
            values = _CURVES[rng.integers(len(_CURVES))](_standard(values))
        return values

    for name in dag.order:
        child, total = dag.index[name], np.zeros((max(levels[dag.index[name]], 1), rows))
        for parent in dag.parents(name):
            values = effect(dag.index[parent])
            weight = rng.uniform(*weights) * rng.choice([-1, 1])
            if levels[child]:
                slopes = rng.permutation(np.linspace(-1.5, 1.5, levels[child]))
                total += np.outer(weight * slopes, _standard(values))
            else:
                total += weight * values
        if levels[child]:
            data[child] = draw_levels(np.exp(total - total.max(axis=0)).T, rng)
        else:
            data[child] = total[0] + rng.uniform(0.5, 1.5) * _noise(noise, rows, rng)
    for column in np.flatnonzero(levels == 0):
        data[column] = _standard(data[column])
    return np.ascontiguousarray(data.T)
