"""The order in which exact inference eliminates the variables."""

import heapq
import math
from collections.abc import Iterable, Sequence

# Counting a variable's fill edges takes the square of its neighbours. Past this, assume the worst,
# so that a hub of a polytree costs no more than its edges.
_MOST_COUNTED = 30


def elimination_order(
    scopes: Iterable[Sequence[int]], sizes: Sequence[int], most_cells: int
) -> list[int]:
    """Order the variables by the min-fill rule, which adds no edge to a polytree's moral graph.

    ``scopes`` lists the variables of each factor, and ``sizes`` has each one's number of levels, or
    0 for an amount. Once the buckets pass ``most_cells``, the order of the rest is not worked out.
    """
    linked: list[set[int]] = [set() for _ in sizes]
    for scope in scopes:
        for v in scope:
            linked[v].update(scope)
    for v, around in enumerate(linked):
        around.discard(v)

    def cost(v: int) -> tuple[int, int, int]:
        """Twice the edges that eliminating ``v`` adds, and the cells of its bucket."""
        degree = len(around := linked[v])
        fill = degree * (degree - 1)
        if degree <= _MOST_COUNTED:
            fill -= sum([len(around & linked[u]) for u in around])
        if not sizes[v]:
            return fill, (degree + 1) * (degree + 2), v
        if degree > _MOST_COUNTED:
            return fill, most_cells + 1, v
        return fill, sizes[v] * math.prod([sizes[u] for u in around]), v

    costs = {v: cost(v) for v in range(len(sizes))}
    heapq.heapify(queue := list(costs.values()))
    order, cells = [], 0
    while costs and cells <= most_cells:
        fill, bucket, v = entry = heapq.heappop(queue)
        if costs.get(v) != entry:
            continue
        del costs[v]
        order.append(v)
        cells += bucket
        changed = set(around := linked[v])
        for u in around:
            linked[u].remove(v)
        for u in around if fill else ():
            for w in around - linked[u] - {u}:
                if len(around) <= _MOST_COUNTED:
                    changed |= linked[u] & linked[w]
                linked[u].add(w)
                linked[w].add(u)
        for u in changed:
            if (new := cost(u)) != costs[u]:
                costs[u] = new
                heapq.heappush(queue, new)
    return order + sorted(costs, key=costs.__getitem__)
