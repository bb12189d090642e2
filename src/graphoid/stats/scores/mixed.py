"""Family costs in any table, under the conditional Gaussian model (Lauritzen and Wermuth, 1989).

Among a family's members, the categories have a full table and the amounts are normal given them.
A cost is a function of the family less the same function of its parents. So equivalent DAGs cost
the same whatever the kinds of their columns, and a family's model follows from its own members.
"""

from typing import Any

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints, inner
from graphoid.stats.scores.block import allowed, gaussian_cost, is_straight
from graphoid.stats.scores.linear import inflated_count, linear_additions, linear_removals
from graphoid.stats.scores.multinomial import multinomial_cost
from graphoid.stats.scores.workspace import REFUSED, MixedWorkspace
from graphoid.stats.sufficient.summary import Mixed

_ONE, _GOLDEN = np.uint64(1), np.uint64(0x9E3779B97F4A7C15)
_FACTORS = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_SHIFTS = np.uint64(30), np.uint64(27), np.uint64(31)
SPARE_BITS = np.uint64(11)  # of a word, beyond those that a float holds


@inner
def scramble(number: Any) -> Any:
    """Mix the bits of a number (SplitMix64's finaliser)."""
    word = (np.uint64(number) + _ONE) * _GOLDEN
    word = (word ^ (word >> _SHIFTS[0])) * _FACTORS[0]
    word = (word ^ (word >> _SHIFTS[1])) * _FACTORS[1]
    return word ^ (word >> _SHIFTS[2])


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
    key, memo = scramble(child + summary.size), workspace.memo
    for i in range(len(parents)):
        key += scramble(parents[i])
    slot, label = key & np.uint64(len(memo) - 1), float(key >> SPARE_BITS) + 1
    workspace.work[0] += 30
    if memo[slot, 0] != label:
        memo[slot, 1] = _fresh_cost(summary, workspace, child, parents)
        memo[slot, 0] = label
    return float(memo[slot, 1])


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
