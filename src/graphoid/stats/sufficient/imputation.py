"""Filling in missing categories from a graph, so that the next search can use every row."""

from collections.abc import Sequence

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.stats.sufficient.summary import MOST_CELLS

_SWEEPS = 3


def _log_chances(codes: Ints, shape: Sequence[int]) -> Floats:
    """A family's smoothed table from its complete rows, with the child on the last axis."""
    cells = np.ravel_multi_index(tuple(codes[:, (codes >= 0).all(axis=0)]), shape)
    counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape) + 0.25 / shape[-1]
    chances: Floats = np.log(counts / counts.sum(axis=-1, keepdims=True))
    return chances


def impute(
    codes: Ints, levels: Ints, parents: Sequence[Sequence[int]], rng: np.random.Generator
) -> Ints:
    """Draw each missing code given the rest of its row, by Gibbs sampling."""
    families = [[*some, child] for child, some in enumerate(parents)]
    families = [f if np.prod(levels[f], dtype=float) <= MOST_CELLS else f[-1:] for f in families]
    tables = [_log_chances(codes[family], levels[family].tolist()) for family in families]
    memberships: list[list[int]] = [[] for _ in families]
    for child, family in enumerate(families):
        for member in family:
            memberships[member].append(child)

    filled, holes = codes.copy(), [np.flatnonzero(row < 0) for row in codes]
    for v, rows in enumerate(holes):
        filled[v, rows] = rng.choice(codes[v, codes[v] >= 0], len(rows))
    for _ in range(_SWEEPS):
        for v, rows in enumerate(holes):
            each_level = np.arange(levels[v])[:, None]
            weights = rng.gumbel(size=(levels[v], len(rows)))
            for child in memberships[v]:
                cell = tuple(each_level if m == v else filled[m, rows] for m in families[child])
                weights += tables[child][cell]
            filled[v, rows] = weights.argmax(axis=0)
    return filled
