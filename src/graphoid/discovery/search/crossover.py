"""Combining the better parts of two orderings."""

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints, inner, lean_kernel
from graphoid.discovery.search.ordering import EARLIER, Ordering, contains


@lean_kernel
def _sort(state: Ordering, rules: Ints, visits: Ints, stack: Ints, progress: Ints) -> bool:
    """Give places by depth-first search over parents and rules. Return False at a cycle."""
    placed = 0
    for root in visits:
        depth, stack[0] = (0 if progress[root] == 0 else -1), root
        while depth >= 0:
            node = stack[depth]
            step, k = progress[node], state.degree[node]
            if step == k + len(rules):
                state.place[node], progress[node] = placed, -1
                placed, depth = placed + 1, depth - 1
                continue
            progress[node] += 1
            before = state.parents[node, step] if step < k else step - k
            if step < k or rules[before, node] & EARLIER:
                if progress[before] > 0:
                    return False
                if progress[before] == 0:
                    depth += 1
                    stack[depth] = before
    return True


def settle_places(state: Ordering, rules: Ints) -> bool:
    """Renumber the places to agree with parents and rules, moving little. False if none can."""
    size = len(state.place)
    visits = np.argsort(state.place, kind="stable")
    return _sort(state, rules, visits, np.empty(size + 1, np.int64), np.zeros(size, np.int64))


@inner
def _root(group: Ints, node: int) -> int:
    while group[node] != node:
        group[node] = group[group[node]]
        node = group[node]
    return node


@lean_kernel
def _group_differences(one: Ordering, other: Ordering, group: Ints, gain: Floats) -> None:
    """Group the ends of each edge that only one ordering has, and total each group's gain."""
    for child in range(len(group)):
        mine = one.parents[child, : one.degree[child]]
        theirs = other.parents[child, : other.degree[child]]
        for first, second in ((mine, theirs), (theirs, mine)):
            for parent in first:
                if not contains(second, parent):
                    group[_root(group, parent)] = _root(group, child)
    for child in range(len(group)):
        group[child] = _root(group, child)
        gain[group[child]] += one.cost[child] - other.cost[child]


def crossover(one: Ordering, other: Ordering, rules: Ints, tolerance: float) -> Ordering:
    """The cheaper ordering, with each region taken from the other where that is cheaper there."""
    if other.cost.sum() < one.cost.sum() - tolerance:
        one, other = other, one
    group, gain = np.arange(len(one.cost)), np.zeros(len(one.cost))
    _group_differences(one, other, group, gain)
    batches = [np.flatnonzero(gain > tolerance)]
    while batches:
        if len(batch := batches.pop()):
            taken, mixed = np.flatnonzero(np.isin(group, batch)), one.copy()
            for target, source in zip(mixed[1:], other[1:], strict=True):
                target[taken] = source[taken]
            if settle_places(mixed, rules):
                one = mixed
            elif len(batch) > 1:
                batches += np.array_split(batch, 2)
    return one
