"""Family costs when every variable is one column of a correlation matrix.

With L the Cholesky factor of the parents' matrix and w = L⁻¹ r(parents, child), the child keeps
the variance 1 - w·w, and its deviance is n log(1 - w·w).
"""

from math import log, sqrt

from graphoid.core._runtime.kernels import Floats, Ints, inner
from graphoid.stats.scores.workspace import BATCH, SLOT_CELLS, SLOTS, Workspace
from graphoid.stats.sufficient.summary import Moments

FLOOR = 1e-10  # a variance below this is rounding error
NOBODY = -1
_SPARE_ROWS = 7.0  # with no more rows than this beyond its parents, a child can show no other
_SMALL = 0.004  # below this, four terms of the logarithm's series are exact enough
# A row's header: its parent, the reciprocal of L's diagonal, w, and the child's variance by then.
_VARIABLE, _SCALE, _WEIGHT, _LEFT, _HEADER = range(5)
_KNOWN = 1  # a slot's own header has the child, and then the number of rows


@inner
def _row(slot: int, i: int) -> int:
    """Where row i of a factor begins. Each is a header, and then as many cells as its number."""
    return slot + _HEADER * (i + 1) + i * (i - 1) // 2


@inner
def _factor(gram: Floats, child: int, parents: Ints, out: Floats) -> tuple[int, float]:
    """Return the slot that holds the family's factor, and the child's remaining variance.

    A search tries much the same parents again and again, so the rows that still hold are kept.
    """
    k = len(parents)
    slot = SLOT_CELLS * (child % SLOTS if _row(0, k) <= SLOT_CELLS else SLOTS)
    known = int(out[slot + _KNOWN]) if out[slot + _VARIABLE] == child else 0
    kept, variance = 0, 1.0
    while kept < min(k, known) and out[_row(slot, kept) + _VARIABLE] == parents[kept]:
        kept, variance = kept + 1, out[_row(slot, kept) + _LEFT]
    for i in range(kept, k):
        row, rest, weight = _row(slot, i), 1.0, gram[child, parents[i]]
        for j in range(i):
            value, above = gram[parents[i], parents[j]], _row(slot, j)
            for m in range(_HEADER, _HEADER + j):
                value -= out[row + m] * out[above + m]
            value *= out[above + _SCALE]
            out[row + _HEADER + j] = value
            rest, weight = rest - value * value, weight - out[above + _WEIGHT] * value
        scale = 1 / sqrt(rest) if rest > FLOOR else 0.0
        weight *= scale
        variance -= weight * weight
        out[row + _VARIABLE], out[row + _SCALE] = parents[i], scale
        out[row + _WEIGHT], out[row + _LEFT] = weight, variance
        out[slot + _VARIABLE], out[slot + _KNOWN] = child, i + 1
    return slot, max(variance, FLOOR)


@inner
def scarcity_factor(summary: Moments, child: int, parents: Ints, change: int) -> float:
    """How much dearer each parent is, on average, because the family is seen in fewer rows.

    A parent's effective number of rows is the geometric mean of its own beside the child and the
    scarcest parent's. ``change`` joins or leaves the parents first, unless it is ``NOBODY``.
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
def parent_inflation(summary: Moments, child: int, parent: int) -> float:
    """How much dearer a parent is because the rows depend on each other, or have weights."""
    return float(summary.inflation[child, parent]) if len(summary.inflation) else 1.0


@inner
def inflated_count(summary: Moments, child: int, parents: Ints) -> float:
    """The number of parents, each counted by its inflation."""
    total = 0.0
    for parent in parents:
        total += parent_inflation(summary, child, parent)
    return total


@inner
def crowding(rows: float, k: int) -> float:
    """What the k-th parent's penalty gains from Bartlett's correction, enlarged for few rows."""
    return rows / max(rows - k - _SPARE_ROWS, 0.01) - 1


@inner
def linear_cost(summary: Moments, workspace: Workspace, child: int, parents: Ints) -> float:
    """The cost of one family."""
    k = len(parents)
    penalty = scarcity_factor(summary, child, parents, NOBODY)
    penalty *= inflated_count(summary, child, parents)
    for i in range(k):
        penalty += crowding(summary.rows, i + 1)
    workspace.work[0] += 40 + k**3 / 6
    _, variance = _factor(summary.gram, child, parents, workspace.factors)
    return summary.rows * log(variance) + workspace.penalty.edge * penalty


@inner
def linear_additions(
    summary: Moments,
    workspace: Workspace,
    child: int,
    family: Ints,
    k: int,
    others: Ints,
    out: Floats,
) -> None:
    """Write the change in cost from adding each of ``others`` to the parents ``family[:k]``."""
    gram, factor, parents = summary.gram, workspace.factors, family[:k]
    slot, variance = _factor(gram, child, parents, factor)
    count = inflated_count(summary, child, parents)
    base = crowding(summary.rows, k + 1) - count * scarcity_factor(summary, child, parents, NOBODY)
    workspace.work[0] += 40 + k**3 / 6 + len(others) * (3 + k + k * k / 12)
    swept = workspace.matrix
    for first in range(0, len(others), BATCH):
        batch = others[first : first + BATCH]
        size = len(batch)
        shared, spread = swept[:size], swept[size : 2 * size]
        for c in range(size):
            shared[c], spread[c] = gram[child, batch[c]], 1.0
        for i in range(k):
            row, parent, at = swept[(i + 2) * size : (i + 3) * size], parents[i], _row(slot, i)
            for c in range(size):
                row[c] = gram[parent, batch[c]]
            for j in range(i):
                above, weight = swept[(j + 2) * size : (j + 3) * size], factor[at + _HEADER + j]
                for c in range(size):
                    row[c] -= weight * above[c]
            scale, weight = factor[at + _SCALE], factor[at + _WEIGHT]
            for c in range(size):
                value = row[c] * scale
                row[c] = value
                shared[c] -= weight * value
                spread[c] -= value * value
        for c in range(size):
            share = shared[c] * shared[c] / (spread[c] * variance) if spread[c] > FLOOR else 0.0
            if share < _SMALL and variance > 2 * FLOOR:
                change = -share * (1 + share * (1 / 2 + share * (1 / 3 + share / 4)))
            else:
                change = log(max(1 - share, FLOOR / variance))
            penalty = count + parent_inflation(summary, child, batch[c])
            if len(summary.scarcity):
                penalty *= scarcity_factor(summary, child, parents, batch[c])
            out[first + c] = summary.rows * change + workspace.penalty.edge * (base + penalty)


@inner
def linear_removals(
    summary: Moments, workspace: Workspace, child: int, parents: Ints, out: Floats
) -> None:
    """Write the change in cost from removing each parent, one at a time."""
    factor, k = workspace.factors, len(parents)
    slot, variance = _factor(summary.gram, child, parents, factor)
    count = inflated_count(summary, child, parents)
    base = crowding(summary.rows, k) + count * scarcity_factor(summary, child, parents, NOBODY)
    workspace.work[0] += 40 + 10 * k + k**3 / 3
    column = workspace.matrix  # of L⁻¹
    for j in range(k):
        slope = precision = 0.0
        for i in range(j, k):
            value, at = 1.0 if i == j else 0.0, _row(slot, i)
            for m in range(j, i):
                value -= factor[at + _HEADER + m] * column[m]
            column[i] = value = value * factor[at + _SCALE]
            slope += value * factor[at + _WEIGHT]
            precision += value * value
        lost = slope * slope / (precision * variance) if precision > 0 else 0.0
        rest = count - parent_inflation(summary, child, parents[j])
        penalty = base - rest * scarcity_factor(summary, child, parents, parents[j])
        out[j] = summary.rows * log(1 + lost) - workspace.penalty.edge * penalty
