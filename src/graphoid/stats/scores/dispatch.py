"""What a search asks of either summary: a family's cost, and how one parent would change it."""

from typing import Any

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints, by_type, inner
from graphoid.stats.scores.block import block_cost
from graphoid.stats.scores.linear import linear_additions, linear_cost, linear_removals
from graphoid.stats.scores.multinomial import count_cost
from graphoid.stats.sufficient.summary import Counts, Desk, Moments, Summary


@inner
def scramble(number: Any) -> Any:
    """Mix the bits of a number (SplitMix64's finaliser)."""
    word = (np.uint64(number) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


_uncached_cost = by_type({Moments: block_cost, Counts: count_cost})


@inner
def _remembered_cost(summary: Summary, desk: Desk, child: int, parents: Ints) -> float:
    key = scramble(child + summary.size)
    for parent in parents:
        key ^= scramble(parent)
    slot, label = key & np.uint64(len(desk.memo) - 1), float(key >> np.uint64(11)) + 1
    desk.work[0] += 30
    if desk.memo[slot, 0] != label:
        desk.memo[slot, 1] = _uncached_cost(summary, desk, child, parents)
        desk.memo[slot, 0] = label
    return float(desk.memo[slot, 1])


@inner
def _tried_additions(
    summary: Summary, desk: Desk, child: int, family: Ints, k: int, others: Ints, out: Floats
) -> None:
    before = _remembered_cost(summary, desk, child, family[:k])
    for i in range(len(others)):
        family[k] = others[i]
        out[i] = _remembered_cost(summary, desk, child, family[: k + 1]) - before


@inner
def _tried_removals(summary: Summary, desk: Desk, child: int, parents: Ints, out: Floats) -> None:
    before = _remembered_cost(summary, desk, child, parents)
    for i in range(len(parents)):
        parents[0], parents[i] = parents[i], parents[0]
        out[i] = _remembered_cost(summary, desk, child, parents[1:]) - before
        parents[0], parents[i] = parents[i], parents[0]


def _moments_cost(summary: Moments, desk: Desk, child: int, parents: Ints) -> float:
    if summary.linear:
        return linear_cost(summary, desk, child, parents)
    return _remembered_cost(summary, desk, child, parents)


def _moments_additions(
    summary: Moments, desk: Desk, child: int, family: Ints, k: int, others: Ints, out: Floats
) -> None:
    if summary.linear:
        linear_additions(summary, desk, child, family[:k], others, out)
    else:
        _tried_additions(summary, desk, child, family, k, others, out)


def _moments_removals(summary: Moments, desk: Desk, child: int, parents: Ints, out: Floats) -> None:
    if summary.linear:
        linear_removals(summary, desk, child, parents, out)
    else:
        _tried_removals(summary, desk, child, parents, out)


# (summary, desk, child, parents) -> cost
family_cost = by_type({Moments: _moments_cost, Counts: _remembered_cost})
# (summary, desk, child, family, k, others, out), where family[:k] are the parents and one more fits
addition_costs = by_type({Moments: _moments_additions, Counts: _tried_additions})
# (summary, desk, child, parents, out)
removal_costs = by_type({Moments: _moments_removals, Counts: _tried_removals})
