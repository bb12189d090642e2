"""The pairs that a search need not try first, in a wide table with categories.

Trying one parent takes a contingency table, and the pairs are many. Pearson's χ² of every pair is
one product of matrices, and sets most of them apart.
"""

import numpy as np
from scipy.special import chdtri

from graphoid.core._runtime.kernels import Flags, Floats, Ints
from graphoid.core._runtime.threads import thread_map
from graphoid.stats.sufficient.columns import TILE, unit_rows

NONE_APART = np.zeros((0, 0), bool)

_WIDE = 100  # variables. Among fewer, too few pairs would be set apart to repay it.
_BY_CHANCE = 30  # independent variables that each one keeps, so that a weak link is kept too
_MOST_LEVELS = 16  # a variable with more is not screened, since the work grows with their square


def pairs_apart(values: Floats, levels: Ints) -> Flags:
    """Which pairs show no sign of dependence. It is empty if no screen is worth while.

    Two amounts, which come first, are never apart: they cost little to try.
    """
    size, rows = values.shape
    if size <= _WIDE or not levels.any():
        return NONE_APART
    blocks = [_columns(cells, count) for cells, count in zip(values, levels.tolist(), strict=True)]
    columns, starts = np.vstack(blocks), np.cumsum([0, *map(len, blocks)])
    freedoms, kinds = np.unique(np.diff(starts), return_inverse=True)
    bounds = (chdtri(np.outer(freedoms, freedoms), _BY_CHANCE / size) / rows)[:, kinds]
    apart = np.empty((size, size), bool)

    def strip(first: int) -> None:
        some, begin = slice(first, first + TILE // 2), starts[first]
        edges = starts[first : first + TILE // 2 + 1]
        shares = np.square(columns[begin : edges[-1]] @ columns[begin:].T)
        shares = np.add.reduceat(shares, edges[:-1] - begin)
        shares = np.add.reduceat(shares, starts[first:-1] - begin, axis=1)
        apart[some, first:] = shares < bounds[kinds[some], first:]
        apart[first:, some] = apart[some, first:].T

    thread_map(strip, range(0, size, TILE // 2))
    amounts, many = np.count_nonzero(levels == 0), levels > _MOST_LEVELS
    apart[:amounts, :amounts] = apart[many] = apart[:, many] = False
    return apart


def _columns(cells: Floats, levels: int) -> Floats:
    """Rows whose squared products with another variable's add up to χ² over the rows."""
    if not 2 < levels <= _MOST_LEVELS:
        return unit_rows(cells[None].astype(np.float32))
    codes = np.fmax(cells, -1).astype(np.intp) + 1
    counts = np.bincount(codes, minlength=levels + 1)
    counts[0], before = 0, counts[1:].cumsum()
    # Helmert's contrasts set each level against all before it. A missing cell is 0 in each.
    level, earlier = np.arange(2, levels + 1)[:, None], before[:-1, None]
    contrasts = (np.arange(levels + 1) == level) * earlier - (
        np.arange(levels + 1) < level
    ) * counts[level]
    lengths = np.sqrt(1.0 * earlier * counts[level] * before[1:, None])
    contrasts[:, 0] = 0
    rows: Floats = (contrasts / lengths.clip(1)).astype(np.float32).take(codes, axis=1)
    return rows
