"""Seeded rows that are not one sample: experiments, a series, groups and a weighted survey."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from graphoid.core._runtime.kernels import Floats
from graphoid.core.lags import lagged
from graphoid.graphs.dag import Dag

Columns: TypeAlias = dict[str, NDArray[Any]]

_SETTLING = 200  # steps, after which a series has forgotten its start
_PERSISTENCE = 0.95  # the largest root of a series
_POPULATION = 4  # candidates for each row of a survey, on average


def _signed(rng: np.random.Generator, low: float, high: float, count: int) -> Floats:
    sizes: Floats = rng.uniform(low, high, count) * rng.choice([-1, 1], count)
    return sizes


def _slopes(dag: Dag, rng: np.random.Generator) -> Floats:
    """Children by parents."""
    slopes = np.zeros((len(dag.nodes),) * 2)
    for (a, b), slope in zip(dag.directed, _signed(rng, 0.3, 0.8, len(dag.directed)), strict=True):
        slopes[dag.index[b], dag.index[a]] = slope
    return slopes


def _solved(slopes: Floats, noise: Floats) -> Floats:
    return np.linalg.solve(np.eye(len(slopes)) - slopes, noise)


def sample_regimes(
    dag: Dag, rows: int, regimes: int, rng: np.random.Generator
) -> tuple[Columns, dict[str, tuple[str, ...]]]:
    """Equal regimes, and their targets. All but the first change one variable, in turn by shifting
    it, by doubling its noise, and by setting it at random whatever its parents are.
    """
    size, slopes = len(dag.nodes), _slopes(dag, rng)
    spread, codes = rng.uniform(0.7, 1.3, (size, 1)), np.arange(rows) * regimes // rows
    labels = ["control", *(f"trial {at}" for at in range(1, regimes))]
    values, targets = spread * rng.standard_normal((size, rows)), {labels[0]: tuple[str, ...]()}
    for at, target in enumerate(np.resize(rng.permutation(size), regimes)):
        own, noise = slopes.copy(), values[:, codes == at]
        if at:
            targets[labels[at]] = (dag.nodes[target],)
            if at % 3 == 2:
                noise[target] *= 2
            else:
                noise[target] += _signed(rng, 1, 2, 1)
                own[target] *= at % 3
        values[:, codes == at] = _solved(own, noise)
    return dict(zip(dag.nodes, values, strict=True)) | {"regime": np.array(labels)[codes]}, targets


def sample_series(dag: Dag, rows: int, lags: int, rng: np.random.Generator) -> tuple[Columns, Dag]:
    """A stable series, and its graph. Each variable follows its own last value, and another's."""
    size, names, now = len(dag.nodes), dag.nodes, _slopes(dag, rng)
    everyone, before = np.arange(size), np.zeros((lags, size, size))
    before[0, everyone, everyone] = rng.uniform(0.3, 0.6, size)
    if size > 1:
        causes = (everyone + rng.integers(1, size, size)) % size
        before[np.resize(np.arange(lags)[::-1], size), everyone, causes] = _signed(
            rng, 0.25, 0.5, size
        )
    while True:
        step = _solved(now, np.hstack(list(before)))
        companion = np.vstack([step, np.eye(size * (lags - 1), size * lags)])
        if np.abs(np.linalg.eigvals(companion)).max() <= _PERSISTENCE:
            break
        before *= _PERSISTENCE
    values = _solved(now, rng.standard_normal((size, lags + _SETTLING + rows))).T.copy()
    for t in range(lags, len(values)):
        values[t] += step @ values[t - lags : t][::-1].ravel()
    edges = [(lagged(names[a], int(lag) + 1), names[b]) for lag, b, a in np.argwhere(before)]
    nodes = [lagged(name, lag) for lag in range(lags + 1) for name in names]
    columns = dict(zip(names, values[-rows:].T, strict=True)) | {"time": np.arange(1, rows + 1)}
    return columns, Dag([*dag.directed, *edges], nodes)


def sample_groups(dag: Dag, rows: int, groups: int, rng: np.random.Generator) -> Columns:
    """Equal groups with a level for each variable. A hidden trait moves all of a group's levels."""
    size, codes = len(dag.nodes), np.arange(rows) * groups // rows
    levels = rng.standard_normal((size, groups))
    levels += np.outer(_signed(rng, 0.5, 1, size), rng.standard_normal(groups))
    values = _solved(_slopes(dag, rng), levels[:, codes] + rng.standard_normal((size, rows)))
    return dict(zip(dag.nodes, values, strict=True)) | {
        "group": np.char.add("g", codes.astype(str))
    }


def sample_survey(dag: Dag, rows: int, rng: np.random.Generator) -> Columns:
    """A sample that favours rows in which the first two variables agree, and its weights."""
    size = len(dag.nodes)
    values = _solved(_slopes(dag, rng), rng.standard_normal((size, 2 * _POPULATION * rows + 100)))
    chances = np.where(values[0] * values[1 % size] > 0, 1, 1 / _POPULATION)
    kept = np.flatnonzero(rng.random(len(chances)) < chances)[:rows]
    return dict(zip(dag.nodes, values[:, kept], strict=True)) | {"weight": 1 / chances[kept]}
