"""Sampling weights, applied by repeating each row in proportion to its weight.

Every statistic then describes the population, counts and curves too. The repeats are no evidence,
which the inflation says.
"""

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.stats.designs.inflation import numbers_of
from graphoid.stats.designs.rows import Rows
from graphoid.tables.sampling import sample_size

_REPEATS = 5  # of an average row. Rounding then costs under 1% of the effective rows.


def repeats(rows: Rows, weights: Floats) -> Ints:
    """How often each row occurs, by systematic sampling. Equal weights repeat nothing."""
    if np.ptp(weights[weights > 0]) == 0:
        return np.where(weights > 0, 1, 0)
    total = np.clip(sample_size(len(rows.columns)), len(rows), _REPEATS * len(rows))
    bounds = np.cumsum(weights / weights.max())
    counts: Ints = np.diff(np.rint(bounds * (total / bounds[-1])).astype(int), prepend=0)
    return counts


def kish_rows(weights: Floats) -> float:
    """The number of equally weighted rows that these are worth."""
    shares = weights / weights.max()
    return float(shares.sum() ** 2 / (shares @ shares))


def weight_inflation(rows: Rows, counts: Ints) -> Floats:
    """Kish's factor for the repeated rows, or a pair's own if its extreme rows weigh more."""
    numbers, starts = numbers_of(rows.columns, rows.values)
    numbers -= (numbers @ counts / counts.sum())[:, None]
    squares = np.add.reduceat(numbers * numbers, starts)
    repeated = squares * counts
    own = (repeated @ repeated.T) / (repeated @ squares.T).clip(1e-300)
    factors: Floats = np.maximum(own, counts @ counts / counts.sum()).astype(np.float32)
    return factors
