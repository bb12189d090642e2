"""Family costs for categories.

The deviance is -2 log likelihood. Every free probability has a price, and one that the rows really
use costs more, so that rules with impossible outcomes stay cheap. Both parts are a function of the
family less the same function of its parents, which gives equivalent DAGs equal costs.
"""

from math import log, sqrt

import numpy as np

from graphoid.core._runtime.kernels import Ints, inner
from graphoid.stats.sufficient.summary import MOST_CELLS, REFUSED, Counts, Desk
from graphoid.stats.sufficient.tabulation import levels, tabulate

_USED = 2.0  # the extra price of a cell that has rows, in parameters
_X_LOG_X = np.arange(1024) * np.log(np.arange(1024).clip(1))


@inner
def x_log_x(count: int) -> float:
    """n log n, which is 0 at 0."""
    return float(_X_LOG_X[count]) if count < len(_X_LOG_X) else count * log(count)


@inner
def _table_cost(table: Ints, width: int, price: float) -> float:
    likelihood, used = 0.0, 0
    for first in range(0, len(table), width):
        rows = 0
        for count in table[first : first + width]:
            rows += count
            used += count > 0
            likelihood += x_log_x(count)
        used -= rows > 0
        likelihood -= x_log_x(rows)
    return -2 * likelihood + price * (_USED * used + len(table) - len(table) // width)


@inner
def count_cost(summary: Counts, desk: Desk, child: int, parents: Ints) -> float:
    """The cost of one family, over that of the child alone on the same rows.

    With missing cells, families see different rows. Each is then scaled up to the whole table, less
    a margin for the luck of which rows it saw.
    """
    k, width, price = len(parents), levels(summary, child), desk.prices.parameter
    cells = width
    family = desk.whole[MOST_CELLS : MOST_CELLS + k + 1]
    for i in range(k):
        family[i] = parents[i]
        cells *= levels(summary, parents[i])
        # Past this size the parameters cost more than the child has information.
        if cells > MOST_CELLS or price * (cells / 2 - width) > 2 * summary.rows * log(width) + 100:
            return REFUSED * k
    family[k] = child
    table = desk.whole[:cells]
    tabulate(summary, desk, family, table)
    cost = _table_cost(table, width, price)
    for first in range(width, cells, width):
        for level in range(width):
            table[level] += table[first + level]
    cost -= _table_cost(table[:width], width, price)
    seen = 0
    for count in table[:width]:
        seen += count
    scarcity = summary.rows / max(seen, 1)
    doubt = 3 * sqrt(max(-cost, 0.0) * k * scarcity * (scarcity - 1))
    return (cost + desk.prices.edge * k) * scarcity + doubt
