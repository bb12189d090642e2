"""Combining the better parts of two orderings."""

import numpy as np

from graphoid.core._runtime.kernels import Ints, lean_kernel
from graphoid.discovery.search.ordering import EARLIER, Ordering
from graphoid.graphs.spanning import UnionFind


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


def _differences(one: Ordering, other: Ordering) -> list[Ints]:
    """The regions in which two orderings differ, joined by the edges that only one has."""
    size, regions = len(one.cost), UnionFind[int]()
    mine, theirs = (parents * size + children for parents, children in (one.edges(), other.edges()))
    edges = [divmod(code, size) for code in np.setxor1d(mine, theirs, assume_unique=True).tolist()]
    for edge in edges:
        regions.join(*edge)
    members: dict[int, list[int]] = {}
    for v in sorted({v for edge in edges for v in edge}):
        members.setdefault(regions.root(v), []).append(v)
    return list(map(np.array, members.values()))


def crossover(one: Ordering, other: Ordering, rules: Ints, tolerance: float) -> Ordering:
    """The cheaper ordering, with each region taken from the other where that is cheaper there."""
    if other.cost.sum() < one.cost.sum() - tolerance:
        one, other = other, one
    gain = one.cost - other.cost
    batches = [[region for region in _differences(one, other) if gain[region].sum() > tolerance]]
    while batches:
        if batch := batches.pop():
            taken, mixed = np.concatenate(batch), one.copy()
            for target, source in zip(mixed[1:], other[1:], strict=True):
                target[taken] = source[taken]
            if settle_places(mixed, rules):
                one = mixed
            elif half := len(batch) // 2:
                batches += batch[:half], batch[half:]
    return one
