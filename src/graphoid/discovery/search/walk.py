"""One walker's bookkeeping: each variable's candidates, what is queued, and what has changed."""

from typing import NamedTuple

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints, inner
from graphoid.core._runtime.memory import private_zeros
from graphoid.discovery.search.ordering import EARLIER, Ordering, contains, store

PENDING, TOUCHED, _RANDOM = range(3)  # the counters of a walk

_MULTIPLIER, _MASK = 6364136223846793005, (1 << 62) - 1
_SCALE = (1 - 2.0**-50) / 2.0**62  # so that no number is rounded up to 1


class Walk(NamedTuple):
    """Variable v's candidates are ``candidates[offsets[v]:offsets[v + 1]]``, a symmetric relation.

    ``sets[PENDING]`` lists the variables to move, and ``sets[TOUCHED]`` those that changed since
    the ordering was last accepted. ``members`` has a bit for each of the two.
    ``line``, ``held`` and ``moved`` are room for the variables that a move passes, for the parents
    that it tries, and for those that it takes along.
    """

    offsets: Ints
    candidates: Ints
    sets: Ints
    members: Ints
    counters: Ints
    line: Ints
    held: Ints
    moved: Ints


def new_walk(offsets: Ints, candidates: Ints, seed: int) -> Walk:
    """A walk with nothing pending."""
    size = len(offsets) - 1
    shapes = (2, size), (size,), (3,), (3, size + 1)
    sets, members, counters, lists = (private_zeros(shape, np.int64) for shape in shapes)
    counters[_RANDOM] = seed
    return Walk(offsets, candidates, sets, members, counters, *lists)


@inner
def uniform(walk: Walk) -> float:
    """A number strictly between 0 and 1. A congruential generator is quick as plain Python."""
    number = walk.counters[_RANDOM] = (walk.counters[_RANDOM] * _MULTIPLIER & _MASK) + 1
    return float(number * _SCALE)


@inner
def enlist(walk: Walk, which: int, variable: int) -> None:
    """Put a variable in one of the two sets."""
    if not walk.members[variable] & (1 << which):
        walk.members[variable] |= 1 << which
        walk.sets[which, walk.counters[which]] = variable
        walk.counters[which] += 1


@inner
def near(walk: Walk, variable: int) -> slice:
    """Where the variable's candidates lie."""
    return slice(walk.offsets[variable], walk.offsets[variable + 1])


@inner
def commit(walk: Walk, state: Ordering, child: int, parents: Ints, cost: float) -> None:
    """Store a family, and queue whoever gained or lost an edge by it."""
    old = state.parents[child, : state.degree[child]]
    changed = False
    for one, other in ((old, parents), (parents, old)):
        for parent in one:
            if not contains(other, parent):
                enlist(walk, PENDING, parent)
                changed = True
    enlist(walk, TOUCHED, child)
    if changed:
        enlist(walk, PENDING, child)
        store(state, child, parents, cost)


@inner
def window(rules: Ints, place: Floats, variable: int) -> tuple[float, float]:
    """The places between which the rules let a variable stand."""
    low, high = -np.inf, np.inf
    for other in range(len(rules)):
        if rules[other, variable] & EARLIER:
            low = max(low, place[other])
        if rules[variable, other] & EARLIER:
            high = min(high, place[other])
    return low, high


@inner
def sort_by_place(variables: Ints, place: Floats) -> None:
    """Sort a short list."""
    for i in range(1, len(variables)):
        variable, j = variables[i], i
        while j and place[variables[j - 1]] > place[variable]:
            variables[j] = variables[j - 1]
            j -= 1
        variables[j] = variable
