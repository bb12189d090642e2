"""The bucket tree of one question (Dechter, 1999), which tables and regressions share.

Each free variable has a bucket. It takes the factors in which that variable is the first to be
eliminated, and passes what is left of them to the bucket of the next variable in its scope.
"""

from typing import NamedTuple

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats, Ints, kernel


class Factors(NamedTuple):
    """Factor f is over ``members[offsets[f]:offsets[f + 1]]``, and its numbers start at ``starts``.

    ``sizes`` has each variable's number of levels, or 0 for an amount.
    """

    offsets: Ints
    members: Ints
    starts: Ints
    numbers: Floats
    sizes: Ints


class Buckets(NamedTuple):
    """Variable v's bucket is over ``scope[begin[v]:end[v]]``, in ``order`` and so with v first.

    Its cells start at ``first[v]`` among ``cells`` in all. ``home`` has the bucket of each factor,
    or -1. ``cells`` is -1 if the buckets would be too large.
    """

    order: Ints
    begin: Ints
    end: Ints
    scope: Ints
    first: Ints
    home: Ints
    cells: int


@kernel
def plan(factors: Factors, active: Flags, values: Floats, order: Ints, most_cells: int) -> Buckets:
    """Lay out the buckets of the variables whose value is NaN, for the ``active`` factors."""
    offsets, members, _, _, sizes = factors
    count, total = len(sizes), len(active)
    rank, free, ranked = np.full(count, count), np.full(count, 0), 0
    for v in order:
        if np.isnan(values[v]):
            rank[v], free[ranked] = ranked, v
            ranked += 1

    # Linked lists of what each bucket takes: factor f, or the remains of v's bucket as total + v.
    home, head, link = np.full(total, -1), np.full(count, -1), np.full(total + count, -1)
    for f in range(total):
        earliest = count
        for at in range(offsets[f], offsets[f + 1]):
            earliest = min(earliest, rank[members[at]])
        if active[f] and earliest < count:
            home[f] = v = free[earliest]
            link[f], head[v] = head[v], f

    begin, end, first = np.full(count, 0), np.full(count, 0), np.full(count, 0)
    scope, seen, used, cells = np.full(4 * count, 0), np.full(count, -1), 0, 0
    for v in free[:ranked]:
        if used + count > len(scope):
            scope = np.concatenate((scope, scope))
        begin[v], scope[used], seen[v], size = used, v, v, float(sizes[v])
        used += 1
        item = head[v]
        while item >= 0:
            if item < total:
                taken = members[offsets[item] : offsets[item + 1]]
            else:
                taken = scope[begin[item - total] + 1 : end[item - total]]
            for u in taken:
                if rank[u] < count and seen[u] != v:
                    at = used
                    while rank[scope[at - 1]] > rank[u]:
                        scope[at] = scope[at - 1]
                        at -= 1
                    scope[at], seen[u] = u, v
                    used += 1
                    size *= sizes[u]
            item = link[item]
        end[v], first[v], width = used, cells, used - begin[v]
        if not sizes[v]:
            size = width * (width + 1.0)
        if cells + size > most_cells:
            cells = -1
            break
        cells += int(size)
        if width > 1:
            parent = scope[begin[v] + 1]
            link[total + v], head[parent] = head[parent], total + v
    return Buckets(free[:ranked], begin, end, scope, first, home, cells)
