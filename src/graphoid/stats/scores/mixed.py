"""Family costs in any table, under the conditional Gaussian model (Lauritzen and Wermuth, 1989).

Among a family's members, the categories have a full table and the amounts are normal given them.
A cost is a function of the family less the same function of its parents. So equivalent DAGs cost
the same whatever the kinds of their columns, and a family's model follows from its own members.
"""

from typing import Any

from graphoid.core._runtime.kernels import Floats, Ints, inner
from graphoid.stats.scores.block import allowed, gaussian_cost, is_straight
from graphoid.stats.scores.linear import inflated_count, linear_additions, linear_removals
from graphoid.stats.scores.multinomial import multinomial_cost
from graphoid.stats.scores.workspace import LARGEST_KEY, REFUSED, MixedWorkspace
from graphoid.stats.sufficient.summary import Mixed


@inner
def _is_gaussian(summary: Mixed, child: int) -> bool:
    return child < summary.amounts or not summary.counts.rows


@inner
def _fresh_cost(summary: Mixed, workspace: MixedWorkspace, child: int, parents: Ints) -> float:
    if _is_gaussian(summary, child):
        return gaussian_cost(summary, workspace, child, parents)
    count = 0
    for parent in parents:
        workspace.categories[count] = parent
        count += parent >= summary.amounts
    categories, cost = workspace.categories[:count], 0.0
    if count:
        factor = inflated_count(summary.moments, child, categories) / count
        cost = multinomial_cost(summary.counts, workspace, child, categories, factor)
    if count < len(parents) and cost < REFUSED:
        cost += gaussian_cost(summary, workspace, child, parents)
        if cost < REFUSED / 2:
            cost -= gaussian_cost(summary, workspace, child, categories)
    return cost


@inner
def mixed_cost(summary: Mixed, workspace: MixedWorkspace, child: int, parents: Ints) -> float:
    """The cost of one family, which is remembered."""
    key, memo = workspace.keys[child + summary.size], workspace.memo
    for parent in parents:
        key = (key + workspace.keys[parent]) & LARGEST_KEY
    slot, label = key & (len(memo) - 2), key + 1.0
    workspace.work[0] += 30
    if memo[slot] != label:
        memo[slot + 1] = _fresh_cost(summary, workspace, child, parents)
        memo[slot] = label
    return float(memo[slot + 1])


@inner
def mixed_additions(
    summary: Mixed, workspace: Any, child: int, family: Ints, k: int, others: Ints, out: Floats
) -> None:
    """Write the change in cost from adding each of ``others`` to the parents ``family[:k]``."""
    straight = _is_gaussian(summary, child) and is_straight(summary, child, family[:k])
    if straight:
        linear_additions(summary.moments, workspace, child, family, k, others, out)
    before = mixed_cost(summary, workspace, child, family[:k])
    for i in range(len(others)):
        if not straight or others[i] >= summary.narrow or allowed(summary, child, others[i]):
            family[k] = others[i]
            out[i] = mixed_cost(summary, workspace, child, family[: k + 1]) - before


@inner
def mixed_removals(summary: Mixed, workspace: Any, child: int, parents: Ints, out: Floats) -> None:
    """Write the change in cost from removing each parent."""
    if _is_gaussian(summary, child) and is_straight(summary, child, parents):
        linear_removals(summary.moments, workspace, child, parents, out)
        return
    before = mixed_cost(summary, workspace, child, parents)
    for i in range(len(parents)):
        parents[0], parents[i] = parents[i], parents[0]
        out[i] = mixed_cost(summary, workspace, child, parents[1:]) - before
        parents[0], parents[i] = parents[i], parents[0]
