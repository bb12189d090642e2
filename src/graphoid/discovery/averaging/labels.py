"""Which edges of a sampled DAG point the same way in its whole class (Meek, 1995).

A label stands where the parent stands in the child's list of candidates.
"""

from graphoid.core._runtime.kernels import Ints, inner
from graphoid.discovery.search.ordering import EARLIER, FORBIDDEN, Ordering, contains, has_rule
from graphoid.discovery.search.walk import Walk, near

ABSENT, REVERSIBLE, COMPELLED = range(3)


@inner
def _slot(walk: Walk, parent: int, child: int) -> int:
    """Where the parent stands among the child's sorted candidates."""
    low, high = walk.offsets[child], walk.offsets[child + 1] - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if walk.candidates[middle] < parent else (low, middle)
    return int(low)


@inner
def are_adjacent(state: Ordering, a: int, b: int) -> bool:
    """Whether either is the other's parent."""
    earlier, later = (a, b) if state.place[a] < state.place[b] else (b, a)
    return contains(state.parents[later, : state.degree[later]], earlier)


@inner
def _is_forced(rules: Ints, walk: Walk, state: Ordering, labels: Ints, a: int, b: int) -> bool:
    """Whether a collider or one of Meek's four rules directs ``a -> b``.

    So does a tier, if ``b -> a`` would lead on to a neighbour of a that comes before b.
    """
    for other in walk.candidates[near(walk, a)]:
        onward = has_rule(rules, other, b, EARLIER) and are_adjacent(state, other, a)
        if onward and not are_adjacent(state, other, b):
            return True
    for above in state.parents[a, : state.degree[a]]:
        if labels[_slot(walk, above, a)] == COMPELLED and not are_adjacent(state, above, b):
            return True
    parents = state.parents[b, : state.degree[b]]
    for other in parents:
        if other != a and not are_adjacent(state, other, a):
            return True
        if other != a and labels[_slot(walk, other, b)] == COMPELLED:
            for above in state.parents[other, : state.degree[other]]:
                beside = above == a or (
                    are_adjacent(state, above, a) and not are_adjacent(state, above, b)
                )
                if beside and labels[_slot(walk, above, other)] == COMPELLED:
                    return True
            for third in parents:
                if third not in (a, other) and not are_adjacent(state, third, other):
                    return True
    return False


@inner
def label_edges(rules: Ints, walk: Walk, state: Ordering, labels: Ints) -> None:
    """Label each edge. An edge whose reverse the rules forbid is compelled."""
    for child in range(len(state.place)):
        for parent in state.parents[child, : state.degree[child]]:
            ruled = has_rule(rules, child, parent, FORBIDDEN)
            labels[_slot(walk, parent, child)] = COMPELLED if ruled else REVERSIBLE
    changed = True
    while changed:
        changed = False
        for child in range(len(state.place)):
            for parent in state.parents[child, : state.degree[child]]:
                slot = _slot(walk, parent, child)
                if labels[slot] == REVERSIBLE and _is_forced(
                    rules, walk, state, labels, parent, child
                ):
                    labels[slot], changed = COMPELLED, True
