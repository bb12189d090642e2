"""Family costs for categories.

The deviance is -2 log likelihood. A cell that the rows use has a penalty, and an empty one has
less, so that rules with impossible outcomes stay cheap. Both parts are a function of the family
less the same function of its parents, which gives equivalent DAGs equal costs.
"""

from math import log, sqrt

import numpy as np

from graphoid.core._runtime.kernels import Ints, inner
from graphoid.stats.scores.workspace import REFUSED, MixedWorkspace
from graphoid.stats.sufficient.summary import Counts
from graphoid.stats.sufficient.tabulation import MOST_CELLS, levels, tabulate

_USED = 2.0  # the extra penalty of a cell that has rows, in free probabilities
_DENSE = 2.0  # cells for each used one, from which more cost less and less
_FILLED = 4  # rows for each used cell, without which they do not
_DOUBT = 3.0  # standard errors by which a gain on some of the rows is discounted
_X_LOG_X = np.arange(1024) * np.log(np.arange(1024).clip(1))


@inner
def x_log_x(count: int) -> float:
    """n log n, which is 0 at 0."""
    return float(_X_LOG_X[count]) if count < len(_X_LOG_X) else count * log(count)


@inner
def _parameters(cells: int, used: int, rows: int) -> float:
    """What a table counts as. In a sparse one, most empty cells need no more than be listed.

    That holds only while the used cells are well filled, since repeated rows leave cells empty too.
    """
    dense = _DENSE * max(used, 1) * max(rows, 1) / max(rows - _FILLED * used, 1)
    return _USED * used + (cells if cells <= dense else dense * (1 + log(cells / dense)))


@inner
def _table_cost(table: Ints, width: int, penalty: float) -> float:
    likelihood, used, strata, seen = 0.0, 0, 0, 0
    for first in range(0, len(table), width):
        rows = 0
        for count in table[first : first + width]:
            rows += count
            used += count > 0
            likelihood += x_log_x(count)
        strata, seen = strata + (rows > 0), seen + rows
        likelihood -= x_log_x(rows)
    free = _parameters(len(table), used, seen) - _parameters(len(table) // width, strata, seen)
    return -2 * likelihood + penalty * free


@inner
def multinomial_cost(
    summary: Counts, workspace: MixedWorkspace, child: int, parents: Ints, inflation: float
) -> float:
    """The cost of one family, over that of the child alone on the same rows.

    With missing cells, families see different rows. Each is then scaled up to the whole table, less
    a margin for the luck of which rows it saw.
    """
    k, width, penalty = len(parents), levels(summary, child), inflation * workspace.penalty.cell
    cells = width
    for parent in parents:
        cells *= levels(summary, parent)
        # A table with more cells than the child has information hardly ever pays.
        if (
            cells > MOST_CELLS
            or penalty * (cells - 2 * width) > 2 * summary.rows * log(width) + 100
        ):
            return REFUSED * k
    table = workspace.table[:cells]
    workspace.work[0] += tabulate(summary, workspace.tally, parents, child, table)
    cost = _table_cost(table, width, penalty)
    for first in range(width, cells, width):
        for level in range(width):
            table[level] += table[first + level]
    cost -= _table_cost(table[:width], width, penalty)
    seen = 0
    for count in table[:width]:
        seen += count
    scarcity = summary.rows / max(seen, 1)
    doubt = _DOUBT * sqrt(max(-cost, 0.0) * inflation * k * scarcity * (scarcity - 1))
    return (cost + workspace.penalty.table_edge * inflation * k) * scarcity + doubt
