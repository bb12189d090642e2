"""Exact marginals of categories, by two passes over a bucket tree.

The first pass adds up logarithms, so no amount of evidence underflows, and leaves in each bucket
the distribution of its variable given the rest of its scope. The second multiplies that by the
distribution of the rest, which the next bucket holds. In a bucket the first variable changes
fastest. In a factor, whose numbers are log-probabilities, the last does.
"""

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats, Ints, inner, kernel
from graphoid.networks.buckets import Buckets, Factors


@inner
def _restrict(family: Ints, sizes: Ints, values: Floats, stride: Ints) -> int:
    """Note the strides of a factor's free variables, and return the offset that the rest give."""
    offset, step = 0, 1
    for at in range(len(family) - 1, -1, -1):
        v = family[at]
        if np.isnan(values[v]):
            stride[v] = step
        else:
            offset += step * int(values[v])
        step *= sizes[v]
    return offset


@inner
def _locate(scope: Ints, sizes: Ints, stride: Ints, base: int, places: Ints) -> int:
    """Find each cell of a bucket in a table with these strides, and count the cells."""
    places[0], cells = base, 1
    for v in scope:
        step, size = stride[v], sizes[v]
        for level in range(1, size):
            further = places[level * cells : (level + 1) * cells]
            for cell in range(cells):
                further[cell] = places[cell] + level * step
        cells *= size
    return cells


@inner
def _locate_message(buckets: Buckets, v: int, sizes: Ints, stride: Ints, places: Ints) -> int:
    """Find each cell of the next bucket in the message of ``v``, and count the cells."""
    _, begin, end, scope, _, _, _ = buckets
    rest, step = scope[begin[v] + 1 : end[v]], 1
    for u in rest:
        stride[u] = step
        step *= sizes[u]
    cells = _locate(scope[begin[rest[0]] : end[rest[0]]], sizes, stride, 0, places)
    for u in rest:
        stride[u] = 0
    return cells


@inner
def _sum_out(bucket: Floats, size: int, message: Floats) -> float:
    """Turn a bucket's logarithms into probabilities given the rest. Return the message's peak."""
    peak = -np.inf
    for rest in range(len(message)):
        row, top, total = bucket[rest * size : (rest + 1) * size], -np.inf, 0.0
        for level in range(size):
            top = max(top, row[level])
        for level in range(size):
            gap = row[level] - top
            row[level] = 0.0 if row[level] == -np.inf else np.exp(gap) if gap else 1.0
            total += row[level]
        if total > 1:
            top += np.log(total)
            for level in range(size):
                row[level] /= total
        message[rest], peak = top, max(peak, top)
    return peak


@kernel
def marginals(
    factors: Factors, active: Flags, values: Floats, buckets: Buckets, slots: Ints, found: Floats
) -> bool:
    """Add each free variable's probabilities to ``found``, from its place in ``slots``.

    The result is False if the evidence has probability zero.
    """
    offsets, members, starts, numbers, sizes = factors
    order, begin, end, scope, first, home, cells = buckets
    extent, stride, largest, widest = np.full(len(sizes), 1), np.full(len(sizes), 0), 1, 1
    for v in order:
        for u in scope[begin[v] + 1 : end[v]]:
            extent[v] *= sizes[u]
        largest, widest = max(largest, extent[v] * sizes[v]), max(widest, extent[v])
    belief, messages = np.full(cells, 0.0), np.full(widest, 0.0)
    places = np.empty(largest, np.uint32)

    for f in range(len(active)):
        if active[f]:
            family, v = members[offsets[f] : offsets[f + 1]], home[f]
            base = starts[f] + _restrict(family, sizes, values, stride)
            if v >= 0:
                bucket = belief[first[v] :]
                for cell in range(_locate(scope[begin[v] : end[v]], sizes, stride, base, places)):
                    bucket[cell] += numbers[places[cell]]
            elif numbers[base] == -np.inf:
                return False
            for u in family:
                stride[u] = 0

    for v in order:
        peak = _sum_out(belief[first[v] :], sizes[v], messages[: extent[v]])
        if peak == -np.inf:
            return False
        if end[v] - begin[v] > 1:
            bucket = belief[first[scope[begin[v] + 1]] :]
            for cell in range(_locate_message(buckets, v, sizes, stride, places)):
                bucket[cell] += messages[places[cell]] - peak

    for at in range(len(order) - 1, -1, -1):
        v, messages[0] = order[at], 1.0
        if end[v] - begin[v] > 1:
            for rest in range(extent[v]):
                messages[rest] = 0.0
            bucket = belief[first[scope[begin[v] + 1]] :]
            for cell in range(_locate_message(buckets, v, sizes, stride, places)):
                messages[places[cell]] += bucket[cell]
        bucket, size, own = belief[first[v] :], sizes[v], found[slots[v] :]
        for rest in range(extent[v]):
            for level in range(size):
                bucket[rest * size + level] *= messages[rest]
                own[level] += bucket[rest * size + level]
    return True
