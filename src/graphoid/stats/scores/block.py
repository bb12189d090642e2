"""Gaussian family costs when variables own blocks of columns: categories, curves and products.

The deviance is n log det of the child's block after regression on the parents' terms. A parent's
own block always counts. A curve or a product that the child may use counts if it pays its penalty.
"""

from graphoid.core._runtime.kernels import Ints, inner
from graphoid.stats.scores.elimination import eliminate, eliminate_wide, gather, log_det_given
from graphoid.stats.scores.linear import (
    NOBODY,
    crowding,
    linear_cost,
    parent_inflation,
    scarcity_factor,
)
from graphoid.stats.scores.workspace import MOST_COLUMNS, REFUSED, MixedWorkspace
from graphoid.stats.sufficient.summary import CURVE, PRODUCT, Mixed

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
def _list_columns(
    summary: Mixed, workspace: MixedWorkspace, count: int, wide: int, room: int
) -> int:
    """List the columns of as many terms as fit, but for those of ``wide``. Count those terms.

    Their columns begin at ``starts``.
    """
    blocks, starts = summary.blocks, workspace.starts
    starts[0] = 0
    for i in range(count):
        term = workspace.terms[i]
        size = blocks[term + 1] - blocks[term]
        room -= size
        if room < 0:
            return i
        starts[i + 1] = starts[i] + (0 if term == wide else size)
        for at in range(starts[i], starts[i + 1]):
            workspace.columns[at] = blocks[term] + at - starts[i]
    return count


@inner
def gaussian_cost(summary: Mixed, workspace: MixedWorkspace, child: int, parents: Ints) -> float:
    """The cost of one family."""
    if is_straight(summary, child, parents):
        return linear_cost(summary.moments, workspace, child, parents)  # type: ignore[arg-type]
    k, terms, edge = len(parents), workspace.terms, workspace.penalty.edge
    count, first = _list_terms(summary, child, parents, terms), summary.blocks[child]
    own, wide = summary.blocks[child + 1] - first, max(child, terms[k - 1] if k else NOBODY)
    wide = wide if wide >= summary.whitened.first else NOBODY
    room = min(MOST_COLUMNS, int(summary.moments.rows)) - own
    count = _list_columns(summary, workspace, count, wide, room)
    if count < k:
        return REFUSED * k
    factor, cost = scarcity_factor(summary.moments, child, parents, NOBODY), 0.0
    for i in range(k):
        dearth = factor * parent_inflation(summary.moments, child, terms[i])
        cost += dearth * (edge + _parameters(summary, workspace, child, terms[i]))
        cost += edge * crowding(summary.moments.rows, i + 1)
    own = 0 if child == wide else own
    for i in range(own):
        workspace.columns[workspace.starts[count] + i] = first + i
    width = workspace.starts[count] + own
    gather(summary, workspace, workspace.matrix, width)
    if child == wide:
        gather(summary, workspace, workspace.second, width)
        eliminate_wide(summary, workspace, workspace.second, width, child)
        cost += summary.moments.rows * summary.whitened.log_dets[child - summary.whitened.first]
    elif wide != NOBODY:
        eliminate_wide(summary, workspace, workspace.matrix, width, wide)
    return cost + _selected(summary, workspace, child, own, k, count, factor)


@inner
def _take(workspace: MixedWorkspace, width: int, own: int, first: int, last: int) -> float:
    """Regress on some columns. With no ``own`` ones, return the change in the child's log det.

    Such a child has many levels, and loses to those columns what they would lose to it. So a second
    matrix has their correlations given the child.
    """
    alone = eliminate(workspace.matrix, width, first, last, workspace.work)
    if own:
        return 0.0
    return eliminate(workspace.second, width, first, last, workspace.work) - alone


@inner
def _trial(workspace: MixedWorkspace, width: int, own: int, first: int, last: int) -> float:
    """The log det of the ``own`` columns, or the change in it, if some more were taken."""
    alone = log_det_given(workspace.matrix, width, own, first, last, workspace.work)
    if own:
        return alone
    return log_det_given(workspace.second, width, own, first, last, workspace.work) - alone


@inner
def _selected(
    summary: Mixed,
    workspace: MixedWorkspace,
    child: int,
    own: int,
    k: int,
    count: int,
    factor: float,
) -> float:
    """The deviance and the price of the optional terms ``k:count`` that forward selection takes."""
    terms, starts, rows = workspace.terms, workspace.starts, summary.moments.rows
    width = starts[count] + own
    settled = rows * _take(workspace, width, own, 0, starts[k])
    cost = settled + rows * _trial(workspace, width, own, 0, 0)
    while True:
        best, best_price = NOBODY, 0.0
        for i in range(k, count):
            if terms[i] != NOBODY:
                price = workspace.penalty.edge + _parameters(summary, workspace, child, terms[i])
                price *= factor * _term_inflation(summary, child, terms[i])
                deviance = rows * _trial(workspace, width, own, starts[i], starts[i + 1])
                if settled + deviance + price < cost:
                    best, best_price, cost = i, price, settled + deviance + price
        if best == NOBODY:
            return cost
        settled += best_price + rows * _take(workspace, width, own, starts[best], starts[best + 1])
        terms[best] = NOBODY
