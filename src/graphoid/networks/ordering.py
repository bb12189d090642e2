"""The order in which exact inference eliminates the variables."""

import heapq
import math
from collections.abc import Sequence

# Counting a variable's fill edges takes the square of its neighbours. Past this, assume the worst.
_MOST_COUNTED = 30


def elimination_order(
    scopes: Sequence[Sequence[int]], sizes: Sequence[int], most_cells: int
) -> list[int]:
    """First the variables that hang on the network as trees do, then the rest by the min-fill rule.

    ``scopes`` lists the variables of each factor, and ``sizes`` has each one's number of levels, or
    0 for an amount. Once the buckets pass ``most_cells``, the order of the rest is not worked out.
    """
    order = _peeled(scopes, len(sizes))
    linked = {v: set[int]() for v in set(range(len(sizes))).difference(order)}
    for scope in scopes if linked else ():
        for v in (rest := linked.keys() & scope):
            linked[v] |= rest - {v}
    return order + _min_fill(linked, sizes, most_cells)


def _peeled(scopes: Sequence[Sequence[int]], count: int) -> list[int]:
    """Take away variables that are in only one factor, and factors with only one variable left.

    That takes linear time, and leaves nothing of a polytree. A variable's last factor is the sum of
    the numbers of those that it is still in, and likewise a factor's last variable.
    """
    factors, factor_sum = [0] * count, [0] * count
    members, member_sum = list(map(len, scopes)), list(map(sum, scopes))
    for f, scope in enumerate(scopes):
        for v in scope if len(scope) > 1 else ():
            factors[v] += 1
            factor_sum[v] += f
    order = [v for v in range(count) if factors[v] <= 1]
    for v in order:  # which grows
        if factors[v]:
            f = factor_sum[v]
            members[f] -= 1
            member_sum[f] -= v
            if members[f] == 1:
                last = member_sum[f]
                factors[last] -= 1
                factor_sum[last] -= f
                if factors[last] == 1:
                    order.append(last)
    return order


def _min_fill(linked: dict[int, set[int]], sizes: Sequence[int], most_cells: int) -> list[int]:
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

    costs = {v: cost(v) for v in linked}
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
