"""The links that rows' likeness to their neighbours cannot explain.

A pair's inflation is a bound for any graph. Given one graph, an edge can be tested far more keenly:
on the steps from row to row, or with the spectra of what its family leaves unexplained.
"""

from collections.abc import Sequence
from math import comb

import numpy as np
from scipy.special import chdtrc

from graphoid.core._runtime.kernels import Floats
from graphoid.stats.dataset import Dataset
from graphoid.stats.designs.neighbours import (
    MARGIN,
    band_edges,
    beyond,
    ranked_numbers,
    spectrum,
    white_steps,
)
from graphoid.tables.table import Table

_LEVEL = 0.02  # the chance that either test bears out a false link in a table
_ONE_BLOCK = np.zeros(1, np.int64)


class LinkTest:
    """Tests on the table's first rows, in their own order."""

    def __init__(self, dataset: Dataset) -> None:
        assert isinstance(dataset.source, Table)
        columns = [dataset.column(v) for v in range(dataset.size)]
        numbers, starts = ranked_numbers(columns, dataset.source.sequence.T[dataset.scale.source])
        self._views = [np.split(rows, starts[1:]) for rows in (numbers, white_steps(numbers))]
        self._pairs = comb(dataset.size, 2)

    def holds(self, a: int, b: int, given: Sequence[int]) -> bool:
        """Whether the two are clearly dependent, given some others."""
        levels, steps = (
            np.split(
                beyond(np.vstack([view[a], view[b]]), _ONE_BLOCK, [view[v] for v in given]),
                [len(view[a])],
            )
            for view in self._views
        )
        sizes = np.maximum(_by_spectra(*levels), _by_steps(*steps))
        return bool(chdtrc(1, sizes.max()) * sizes.size * self._pairs < _LEVEL)


def _by_steps(cause: Floats, effect: Floats) -> Floats:
    """Each χ² under a sandwich variance, since a group's level takes few steps and large ones."""
    sizes: Floats = (cause @ effect.T) ** 2 / (MARGIN * (cause**2 @ (effect**2).T) + 1e-12)
    return sizes


def _by_spectra(cause: Floats, effect: Floats) -> Floats:
    """Each χ² over Bartlett's factor."""
    count = cause.shape[1]
    edges = band_edges(count)
    factors = spectrum(edges, cause) * count / np.diff(edges) @ spectrum(edges, effect).T
    sizes: Floats = count * (cause @ effect.T) ** 2 / np.maximum(1, 1 + MARGIN * (factors - 1))
    return sizes
