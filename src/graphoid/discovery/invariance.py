"""Directing links by what stays the same from one regime to the next.

The members of a class fit pooled rows equally well. But a change in one equation looks like a
change in several when a link is read the wrong way round (Tian and Pearl, 2001).
"""

import heapq
from collections.abc import Callable, Collection, Iterable
from itertools import count
from typing import TypeAlias

from graphoid.discovery.orientation import with_arrows
from graphoid.graphs.dag import Pattern
from graphoid.graphs.graph import Pair
from graphoid.graphs.walks import reachable

Cost: TypeAlias = Callable[[str, Collection[str]], float]

_EXPLORED = 400  # members of one component, after which only those near the best are followed
_MOST_MEMBERS = 4000  # with more still near the best, the component's links stay open


def directed_by_cost(
    pattern: Pattern, cost: Cost, margin: float, among: Collection[str]
) -> Pattern:
    """Add the arrows that all members share whose cost is within ``margin`` of the best.

    Only components of open links that lie wholly ``among`` the named variables are tried.
    """
    arrows, done = list[Pair](), set[str]()
    for name in sorted(among):
        if name not in done and pattern.neighbours(name):
            done |= (component := reachable([name], pattern.neighbours))
            if component.issubset(among):
                arrows += _shared_arrows(pattern, sorted(component), cost, margin)
    return with_arrows(pattern, arrows)


def _shared_arrows(pattern: Pattern, names: list[str], cost: Cost, margin: float) -> Iterable[Pair]:
    """Visit the members cheapest first. Turning covered edges reaches all (Chickering, 1995)."""

    def families(member: frozenset[Pair]) -> dict[str, set[str]]:
        parents = {name: set(pattern.parents(name)) for name in names}
        for a, b in member:
            parents[b].add(a)
        return parents

    def total(member: frozenset[Pair]) -> float:
        return sum(cost(name, parents) for name, parents in families(member).items())

    first = frozenset(
        (a, b) for b in names for a in pattern.member.parents(b) if a in pattern.neighbours(b)
    )
    costs, ties = {first: (best := total(first))}, count()
    queue = [(best, next(ties), first)]
    while queue and (len(costs) < _EXPLORED or queue[0][0] <= best + margin):
        if len(costs) > _MOST_MEMBERS:
            return ()
        member = heapq.heappop(queue)[2]
        parents = families(member)
        for a, b in sorted(member):
            if (
                parents[b] == parents[a] | {a}
                and (new := member - {(a, b)} | {(b, a)}) not in costs
            ):
                costs[new] = total(new)
                best = min(best, costs[new])
                heapq.heappush(queue, (costs[new], next(ties), new))
    return frozenset.intersection(*(m for m, each in costs.items() if each <= best + margin))
