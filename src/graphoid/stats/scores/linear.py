"""Family costs when every variable is one column of a correlation matrix.

With L the Cholesky factor of the parents' matrix and w = L⁻¹ r(parents, child), the child keeps
the variance 1 - w·w, and its deviance is n log(1 - w·w).
"""

from math import log, sqrt

from graphoid.core._runtime.kernels import Floats, Ints, inner
from graphoid.stats.sufficient.summary import BATCH, Desk, Moments

FLOOR = 1e-10  # a variance below this is rounding error


@inner
def _factor(gram: Floats, child: int, parents: Ints, out: Floats) -> float:
    """Write L by rows of k + 1, with reciprocals on its diagonal and w as its last row.

    Return the child's remaining variance.
    """
    k = len(parents)
    rest = 1.0
    for i in range(k + 1):
        variable = parents[i] if i < k else child
        row, rest = i * (k + 1), 1.0
        for j in range(i):
            value, above = gram[variable, parents[j]], j * (k + 1)
            for m in range(j):
                value -= out[row + m] * out[above + m]
            value *= out[above + j]
            out[row + j] = value
            rest -= value * value
        if i < k:
            out[row + i] = 1 / sqrt(rest) if rest > FLOOR else 0.0
    return max(rest, FLOOR)


@inner
def price_factor(summary: Moments, child: int, parents: Ints, change: int) -> float:
    """How much dearer each parent is, on average, because the family is seen in fewer rows.

    A parent's effective number of rows is the geometric mean of its own beside the child and the
    scarcest parent's. ``change`` joins or leaves the parents first, unless it is negative.
    """
    if not len(summary.scarcity):
        return 1.0
    total, worst, count, joins = 0.0, 1.0, 0, change >= 0
    for i in range(len(parents) + 1):
        parent = parents[i] if i < len(parents) else change
        if i < len(parents) and parent == change:
            joins = False
        elif i < len(parents) or joins:
            own = sqrt(summary.scarcity[child, parent])
            total, worst, count = total + own, max(worst, own), count + 1
    return worst * total / max(count, 1)


@inner
def _crowding(rows: float, k: int) -> float:
    """What the k-th parent's price gains from Bartlett's correction, enlarged for very few rows."""
    return rows / max(rows - k - 7.0, 0.01) - 1


@inner
def linear_cost(summary: Moments, desk: Desk, child: int, parents: Ints) -> float:
    """The cost of one family."""
    k = len(parents)
    price = k * price_factor(summary, child, parents, -k - 1)
    for i in range(k):
        price += _crowding(summary.rows, i + 1)
    desk.work[0] += 40 + k**3 / 6
    variance = _factor(summary.gram, child, parents, desk.numbers)
    return summary.rows * log(variance) + desk.prices.edge * price


@inner
def linear_additions(
    summary: Moments, desk: Desk, child: int, parents: Ints, others: Ints, out: Floats
) -> None:
    """Write the change in cost from adding each of ``others``, one at a time."""
    gram, factor, k = summary.gram, desk.numbers, len(parents)
    variance = _factor(gram, child, parents, factor)
    base = _crowding(summary.rows, k + 1) - k * price_factor(summary, child, parents, -k - 1)
    desk.work[0] += 40 + k**3 / 6 + len(others) * (3 + k + k * k / 12)
    swept = factor[(k + 1) * (k + 1) :]
    for first in range(0, len(others), BATCH):
        batch = others[first : first + BATCH]
        size = len(batch)
        shared, spread = swept[:size], swept[size : 2 * size]
        for c in range(size):
            shared[c], spread[c] = gram[child, batch[c]], 1.0
        for i in range(k):
            row, parent = swept[(i + 2) * size : (i + 3) * size], parents[i]
            for c in range(size):
                row[c] = gram[parent, batch[c]]
            for j in range(i):
                above, weight = swept[(j + 2) * size : (j + 3) * size], factor[i * (k + 1) + j]
                for c in range(size):
                    row[c] -= weight * above[c]
            scale, weight = factor[i * (k + 2)], factor[k * (k + 1) + i]
            for c in range(size):
                value = row[c] * scale
                row[c] = value
                shared[c] -= weight * value
                spread[c] -= value * value
        for c in range(size):
            share = shared[c] ** 2 / (spread[c] * variance) if spread[c] > FLOOR else 0.0
            if share < 0.004 and variance > 2 * FLOOR:  # the logarithm's series is exact enough
                change = -share * (1 + share * (1 / 2 + share * (1 / 3 + share / 4)))
            else:
                change = log(max(1 - share, FLOOR / variance))
            price = base + k + 1
            if len(summary.scarcity):
                price = base + (k + 1) * price_factor(summary, child, parents, batch[c])
            out[first + c] = summary.rows * change + desk.prices.edge * price


@inner
def linear_removals(summary: Moments, desk: Desk, child: int, parents: Ints, out: Floats) -> None:
    """Write the change in cost from removing each parent, one at a time."""
    factor, k = desk.numbers, len(parents)
    variance = _factor(summary.gram, child, parents, factor)
    base = _crowding(summary.rows, k) + k * price_factor(summary, child, parents, -k - 1)
    desk.work[0] += 40 + 10 * k + k**3 / 3
    column = factor[(k + 1) * (k + 1) :]  # of L⁻¹
    for j in range(k):
        slope = precision = 0.0
        for i in range(j, k):
            value = 1.0 if i == j else 0.0
            for m in range(j, i):
                value -= factor[i * (k + 1) + m] * column[m]
            column[i] = value = value * factor[i * (k + 2)]
            slope += value * factor[k * (k + 1) + i]
            precision += value * value
        lost = slope * slope / (precision * variance) if precision > 0 else 0.0
        price = base - (k - 1) * price_factor(summary, child, parents, parents[j])
        out[j] = summary.rows * log(1 + lost) - desk.prices.edge * price
