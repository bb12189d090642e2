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
    """Regress the later columns on ``first:last``, in the upper triangle. Return their log det."""
    log_det = 0.0
    for i in range(first, last):
        pivot = matrix[i * width + i]
        log_det += log(max(pivot, _PIVOT))
        if pivot > _PIVOT:
            for j in range(i + 1, width):
                weight = matrix[i * width + j] / pivot
                source = matrix[i * width + j : (i + 1) * width]
                target = matrix[j * width + j : (j + 1) * width]
                for m in range(len(target)):
                    target[m] -= weight * source[m]
    return log_det


@inner
def _deviance(summary: Mixed, workspace: MixedWorkspace, child: int, terms: Ints) -> float:
    """The child's deviance given the terms that are not struck out by a negative number."""
    blocks, columns, width = summary.blocks, workspace.columns, 0
    gram, rows = summary.moments.gram, summary.moments.rows
    for i in range(len(terms) + 1):
        term = terms[i] if i < len(terms) else child
        if term >= 0:
            if width + blocks[term + 1] - blocks[term] > min(MOST_COLUMNS, rows):
                return REFUSED
            for column in range(blocks[term], blocks[term + 1]):
                columns[width] = column
                width += 1
    for i in range(width):
        for j in range(i, width):
            workspace.matrix[i * width + j] = gram[columns[i], columns[j]]
    workspace.work[0] += 60 + 3 * width**2 + width**3 / 30
    predictors = width - (blocks[child + 1] - blocks[child])
    _eliminate(workspace.matrix, width, 0, predictors)
    return rows * _eliminate(workspace.matrix, width, predictors, width)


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
def gaussian_cost(summary: Mixed, workspace: MixedWorkspace, child: int, parents: Ints) -> float:
    """The cost of one family, with the optional terms chosen greedily."""
    if is_straight(summary, child, parents):
        return linear_cost(summary.moments, workspace, child, parents)  # type: ignore[arg-type]
    k, terms, edge = len(parents), workspace.terms, workspace.penalty.edge
    count = _list_terms(summary, child, parents, terms)
    factor, penalty = scarcity_factor(summary.moments, child, parents, NOBODY), 0.0
    for i in range(k):
        own = factor * parent_inflation(summary.moments, child, terms[i])
        penalty += own * (edge + _parameters(summary, workspace, child, terms[i]))
        penalty += edge * crowding(summary.moments.rows, i + 1)
    deviance = _deviance(summary, workspace, child, terms[:count])
    for i in range(k, count):
        term, terms[i] = terms[i], -1
        without = _deviance(summary, workspace, child, terms[:count])
        term_penalty = factor * (edge + _parameters(summary, workspace, child, term))
        term_penalty *= _term_inflation(summary, child, term)
        if without <= deviance + term_penalty:
            deviance = without
        else:
            terms[i] = term
            penalty += term_penalty
    return deviance + penalty if deviance < REFUSED else REFUSED * k
