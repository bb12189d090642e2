"""Gaussian family costs when variables own blocks of columns: categories, curves and products.

The deviance is n log det of the child's block after regression on the parents' terms. A parent's
own block always counts. A curve or a product that the child may use counts if it pays its penalty.
"""

from math import log

from graphoid.core._runtime.kernels import Floats, Ints, inner
from graphoid.stats.scores.linear import (
    FLOOR,
    NOBODY,
    crowding,
    linear_cost,
    parent_inflation,
    scarcity_factor,
)
from graphoid.stats.scores.workspace import MOST_COLUMNS, REFUSED, MixedWorkspace
from graphoid.stats.sufficient.summary import CURVE, PRODUCT, Mixed

_PIVOT = 100 * FLOOR  # a column with less variance left is a sum of the earlier ones
_SPARE_ROWS = 7.0  # a block's penalty grows without bound as the rows fall to this many


@inner
def allowed(summary: Mixed, child: int, parent: int) -> int:
    """The bits of the terms that the child may use with this parent."""
    return int(summary.terms[child, parent]) if len(summary.terms) else 0


@inner
def is_straight(summary: Mixed, child: int, parents: Ints) -> bool:
    """Whether each member of the family acts through one column."""
    straight = child < summary.narrow
    for parent in parents:
        straight &= parent < summary.narrow and not allowed(summary, child, parent)
    return straight


@inner
def _eliminate(matrix: Floats, width: int, first: int, last: int) -> float:
    """Regress all other columns on ``first:last``, which become zero. Return their log det.

    Only the upper triangle is kept. One more row after it is used up.
    """
    log_det, pivots = 0.0, matrix[width * width : width * (width + 1)]
    for p in range(first, last):
        for i in range(width):
            at = i * width + p if i < p else p * width + i
            pivots[i], matrix[at] = matrix[at], 0.0
        variance, pivots[p] = pivots[p], 0.0
        log_det += log(max(variance, _PIVOT))
        for i in range(width if variance > _PIVOT else 0):
            if pivots[i]:
                weight, row = pivots[i] / variance, i * width
                for j in range(i, width):
                    matrix[row + j] -= weight * pivots[j]
    return log_det


@inner
def _log_det_given(matrix: Floats, width: int, own: int, first: int, last: int) -> float:
    """That of the last ``own`` columns, given ``first:last``. The matrix is left as it is."""
    given, size, copy = last - first, last - first + own, matrix[width * width :]
    for i in range(size):
        row = (first + i if i < given else width - size + i) * width
        for j in range(i, size):
            copy[i * size + j] = matrix[row + (first + j if j < given else width - size + j)]
    _eliminate(copy, size, 0, given)
    return _eliminate(copy, size, given, size)


@inner
def _gather(summary: Mixed, workspace: MixedWorkspace, child: int, count: int) -> tuple[int, int]:
    """Copy the correlations of as many terms as fit, and then the child's.

    Return the number of those terms, whose columns begin at ``starts``, and the number of columns.
    """
    blocks, columns, starts = summary.blocks, workspace.columns, workspace.starts
    own, width, taken = blocks[child + 1] - blocks[child], 0, 0
    room, starts[0] = min(MOST_COLUMNS, summary.moments.rows) - own, 0
    for term in workspace.terms[:count]:
        if width + blocks[term + 1] - blocks[term] > room:
            break
        for column in range(blocks[term], blocks[term + 1]):
            columns[width] = column
            width += 1
        taken += 1
        starts[taken] = width
    for column in range(blocks[child], blocks[child + 1]):
        columns[width] = column
        width += 1
    for i in range(width):
        row = summary.moments.gram[columns[i], :]
        for j in range(i, width):
            workspace.matrix[i * width + j] = row[columns[j]]
    return taken, width


@inner
def _parameters(summary: Mixed, workspace: MixedWorkspace, child: int, term: int) -> float:
    """The penalty for a term's degrees of freedom after its first, with Bartlett's correction."""
    blocks, rows = summary.blocks, summary.moments.rows
    own, width = blocks[child + 1] - blocks[child], blocks[term + 1] - blocks[term]
    bartlett = rows / max(rows - (own + width) / 2 - _SPARE_ROWS, 0.01)
    return float(workspace.penalty.parameter * (own * width - 1) * bartlett)


@inner
def _term_inflation(summary: Mixed, child: int, term: int) -> float:
    """That of a curve's variable, or the larger of a product's two."""
    if term < 2 * summary.size:
        return parent_inflation(summary.moments, child, term - summary.size)
    a, b = summary.pairs[term - 2 * summary.size, 0], summary.pairs[term - 2 * summary.size, 1]
    return max(
        parent_inflation(summary.moments, child, a), parent_inflation(summary.moments, child, b)
    )


@inner
def _list_terms(summary: Mixed, child: int, parents: Ints, terms: Ints) -> int:
    """Write the parents and then the optional terms, and return their number.

    They are sorted, so that the greedy choice does not depend on the order of the parents.
    """
    count = k = len(parents)
    for i in range(k):
        terms[i] = parents[i]
        for j in range(i, 0, -1):
            if terms[j] < terms[j - 1]:
                terms[j], terms[j - 1] = terms[j - 1], terms[j]
    for i in range(k):
        if allowed(summary, child, terms[i]) & CURVE:
            terms[count] = summary.size + terms[i]
            count += 1
    for pair in range(len(summary.pairs)):
        owners = 0
        for parent in terms[:k]:
            if allowed(summary, child, parent) & PRODUCT:
                owners += parent == summary.pairs[pair, 0] or parent == summary.pairs[pair, 1]
        if owners == 2 and count < len(terms):
            terms[count] = 2 * summary.size + pair
            count += 1
    return count


@inner
def _most_promising(gains: Floats) -> int:
    """The first position of the largest gain, or -1 if all are negative."""
    best = -1
    for i in range(len(gains)):
        if gains[i] >= 0 and (best < 0 or gains[i] > gains[best]):
            best = i
    return best


@inner
def gaussian_cost(summary: Mixed, workspace: MixedWorkspace, child: int, parents: Ints) -> float:
    """The cost of one family. Optional terms enter by forward selection, the best first.

    A term is tried again only while its last gain is the largest (Minoux, 1978).
    """
    if is_straight(summary, child, parents):
        return linear_cost(summary.moments, workspace, child, parents)  # type: ignore[arg-type]
    k, terms, edge = len(parents), workspace.terms, workspace.penalty.edge
    count, width = _gather(summary, workspace, child, _list_terms(summary, child, parents, terms))
    if count < k:
        return REFUSED * k
    factor, penalty = scarcity_factor(summary.moments, child, parents, NOBODY), 0.0
    for i in range(k):
        dearth = factor * parent_inflation(summary.moments, child, terms[i])
        penalty += dearth * (edge + _parameters(summary, workspace, child, terms[i]))
        penalty += edge * crowding(summary.moments.rows, i + 1)
    matrix, starts, gains = workspace.matrix, workspace.starts, workspace.gains[: count - k]
    rows, own, used = summary.moments.rows, width - starts[count], starts[k]
    _eliminate(matrix, width, 0, used)
    deviance = rows * _log_det_given(matrix, width, own, 0, 0)
    for i in range(len(gains)):
        gains[i] = REFUSED
    best = _most_promising(gains)
    while best >= 0:
        term, first, last = terms[k + best], starts[k + best], starts[k + best + 1]
        price = factor * (edge + _parameters(summary, workspace, child, term))
        price *= _term_inflation(summary, child, term)
        with_term = rows * _log_det_given(matrix, width, own, first, last)
        workspace.work[0] += _work(last - first + own, last - first + own)
        gains[best] = deviance - with_term - price
        if _most_promising(gains) == best:
            _eliminate(matrix, width, first, last)
            deviance, penalty, used = with_term, penalty + price, used + last - first
            terms[k + best] = -1
            for i in range(len(gains)):  # one that did not pay may do so now
                gains[i] = -1.0 if terms[k + i] < 0 else max(gains[i], 0.0)
        best = _most_promising(gains)
    workspace.work[0] += _work(width, used + own)
    return deviance + penalty


@inner
def _work(width: int, pivots: int) -> float:
    return 60 + width * (width + pivots * (2 + width / 20))
