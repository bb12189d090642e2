"""One traversal for separation in directed, bidirected and undirected graphs, and their mixtures.

It is d-separation on a DAG, m-separation with bidirected edges, a cut set in an undirected graph,
and the Lauritzen-Wermuth-Frydenberg rule in a chain graph. An active trail never leaves the nodes
that lead to X, Y or Z, so the time is linear in that part of the graph.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from graphoid.core._runtime.kernels import Ints, fixed_kernel, inner, kernel

# One array holds offsets and then targets: node v's links of type t are at links[4v + t] onward.
_PARENT, _NEIGHBOUR, _SPOUSE, _CHILD = range(4)

_GIVEN, _GOAL, _RELEVANT, _OPENS = 1, 2, 4, 8
_SEEN = 16  # shifted left by the state

# A walk stands at a node in one of three states. At a node that is not given it is *free* if it
# came in by a tail, and *headed* if it came in by an arrowhead, after which it may not leave by
# another arrowhead. It is *colliding* where a given node opens that very move.
_FREE, _HEADED, _COLLIDING = range(3)


@inner
def _mark_upward(
    offsets: Ints, targets: Ints, flags: Ints, stack: Ints, size: int, flag: int
) -> None:
    """Flag the nodes on the stack, and all that lead to them by arrows and undirected edges."""
    for i in range(size):
        flags[stack[i]] |= flag
    while size:
        size -= 1
        node = stack[size]
        for i in range(offsets[4 * node + _PARENT], offsets[4 * node + _SPOUSE]):
            other = targets[i]
            if flags[other] & flag != flag:
                flags[other] |= flag
                stack[size] = other
                size += 1


@kernel
def find_active_trail(links: Ints, question: Sequence[int], xs: int, ys: int) -> Ints:
    """Return the nodes of a shortest active trail from X to Y, or nothing if there is none.

    ``question`` holds ``xs`` nodes of X, then ``ys`` nodes of Y, then the given ones.
    """
    offsets = targets = links
    nodes = links[0] // 4
    flags = np.zeros(nodes, np.uint8)
    room = np.empty((2, 3 * nodes), np.int32)
    queue, came_from = room[0], room[1]  # the queue's entries are 4 * node + state

    for i in range(xs + ys, len(question)):
        flags[question[i]] = _GIVEN
        queue[i - xs - ys] = question[i]
    _mark_upward(offsets, targets, flags, queue, len(question) - xs - ys, _RELEVANT | _OPENS)
    for i in range(xs + ys):
        flags[question[i]] |= _GOAL if i >= xs else _SEEN << _FREE
        queue[i] = question[i]
    _mark_upward(offsets, targets, flags, queue, xs + ys, _RELEVANT)

    for i in range(xs):
        queue[i], came_from[i] = 4 * question[i] + _FREE, -1
    head, tail = 0, xs
    while head < tail:
        node, state = queue[head] >> 2, queue[head] & 3
        if state != _COLLIDING and flags[node] & _GOAL:
            length, step = 0, head
            while step >= 0:
                length, step = length + 1, came_from[step]
            trail, step = np.empty(length, np.int32), head
            for i in range(length - 1, -1, -1):
                trail[i], step = queue[step] >> 2, came_from[step]
            return trail
        for link in range(4):
            leaves_by_arrowhead = link in (_PARENT, _SPOUSE)
            if (state == _HEADED and leaves_by_arrowhead) or (
                state == _COLLIDING and link == _CHILD
            ):
                continue
            by_arrowhead = link >= _SPOUSE
            for i in range(offsets[4 * node + link], offsets[4 * node + link + 1]):
                other = targets[i]
                flag = flags[other]
                if not flag & _RELEVANT:
                    continue
                in_collision = link == _NEIGHBOUR and state == _COLLIDING
                if not in_collision and not flag & _GIVEN:
                    headed = by_arrowhead or (link == _NEIGHBOUR and state == _HEADED)
                    following = _HEADED if headed else _FREE
                    if not flag & (_SEEN << following | _SEEN << _FREE):
                        flags[other] |= _SEEN << following
                        queue[tail], came_from[tail] = 4 * other + following, head
                        tail += 1
                if (
                    (by_arrowhead or in_collision)
                    and flag & _OPENS
                    and not flag & _SEEN << _COLLIDING
                ):
                    flags[other] |= _SEEN << _COLLIDING
                    queue[tail], came_from[tail] = 4 * other + _COLLIDING, head
                    tail += 1
        head += 1
    return np.empty(0, np.int32)


@fixed_kernel
def _is_separated(links: Ints, question: Sequence[int], xs: int, ys: int) -> bool:
    """Whether there is no active trail. Handing Python an array costs as much as the search."""
    return len(find_active_trail(links, question, xs, ys)) == 0


def separation_test(links: Ints) -> Callable[[Sequence[int], int, int], bool]:
    """The test on one graph, for a question in an ``array("q")``, with no dispatch on types."""
    return partial(_is_separated, links)
