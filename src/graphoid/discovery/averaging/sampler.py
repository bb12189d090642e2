"""A Markov chain over DAGs, each with a place between 0 and 1 for every variable.

Parents lie before their children, so no move can close a cycle. With uniform places, the prior is
that of a random order and independent edges (Friedman and Koller, 2003).
"""

from math import exp

from graphoid.core._runtime.kernels import Ints, inner, lasting_kernel
from graphoid.discovery.averaging.labels import label_edges
from graphoid.discovery.search.ordering import (
    FORBIDDEN,
    LINKED,
    Fitter,
    Ordering,
    contains,
    has_rule,
    store,
)
from graphoid.discovery.search.walk import Walk, near, uniform, window
from graphoid.stats.scores.dispatch import Summary, addition_costs, family_cost
from graphoid.stats.scores.linear import NOBODY
from graphoid.stats.scores.workspace import Workspace

_NEVER = 40.0  # log odds beyond which no random number is drawn


@inner
def _is_parent(state: Ordering, parent: int, child: int) -> bool:
    return contains(state.parents[child, : state.degree[child]], parent)


@inner
def _edited(state: Ordering, child: int, leaving: int, joining: int, family: Ints) -> int:
    """Write the child's parents after a change, and return their number."""
    k = 0
    for i in range(state.degree[child]):
        family[k] = parent = state.parents[child, i]
        if parent != leaving:
            k += 1
    family[k] = joining
    return k if joining == NOBODY else k + 1


@inner
def _new_place(rules: Ints, walk: Walk, state: Ordering, mover: int, ignored: int) -> float:
    """A random place that the rules and the mover's edges allow, but for that to ``ignored``."""
    low, high = window(rules, state.place, mover)
    low, high = max(low, 0.0), min(high, 1.0)
    for parent in state.parents[mover, : state.degree[mover]]:
        if parent != ignored:
            low = max(low, state.place[parent])
    for other in walk.candidates[near(walk, mover)]:
        between = state.place[mover] < state.place[other] < high
        if between and other != ignored and _is_parent(state, mover, other):
            high = state.place[other]
    place = low + (high - low) * uniform(walk)
    return float(place if low < place < high else state.place[mover])


@inner
def _turn(
    summary: Summary,
    workspace: Workspace,
    fitter: Fitter,
    walk: Walk,
    state: Ordering,
    pair: tuple[int, int],
    heat: float,
) -> None:
    """Move the first of a linked pair. If it passes the other, their edge turns round."""
    mover, other = pair
    place = _new_place(fitter.rules, walk, state, mover, other)
    if (place < state.place[other]) != (state.place[mover] < state.place[other]):
        parent, child = (mover, other) if place < state.place[other] else (other, mover)
        full = state.degree[child] == state.parents.shape[1]
        if full or has_rule(fitter.rules, parent, child, FORBIDDEN):
            return
        gaining = fitter.family[: _edited(state, child, NOBODY, parent, fitter.family)]
        losing = walk.held[: _edited(state, parent, child, NOBODY, walk.held)]
        gained = family_cost(summary, workspace, child, gaining)
        lost = family_cost(summary, workspace, parent, losing)
        change = gained + lost - state.cost[child] - state.cost[parent]
        if change > fitter.tolerance and uniform(walk) > exp(-change / heat):
            return
        store(state, child, gaining, gained)
        store(state, parent, losing, lost)
    state.place[mover] = place


@inner
def _redraw_parents(
    summary: Summary,
    workspace: Workspace,
    fitter: Fitter,
    walk: Walk,
    state: Ordering,
    child: int,
    heat: float,
) -> None:
    """Draw anew whether each earlier candidate is a parent, and then try swapping two."""
    others, family, m = fitter.others, fitter.family, 0
    for other in walk.candidates[near(walk, child)]:
        others[m] = other
        free = not has_rule(fitter.rules, other, child, FORBIDDEN | LINKED)
        if free and state.place[other] < state.place[child]:
            m += 1
    stale = True
    for i in range(m):
        k, present = state.degree[child], _is_parent(state, others[i], child)
        if present:
            k = _edited(state, child, others[i], NOBODY, family)
            change = family_cost(summary, workspace, child, family[:k]) - state.cost[child]
        elif k == state.parents.shape[1]:
            continue
        else:
            if stale:
                _edited(state, child, NOBODY, NOBODY, family)
                changes = fitter.changes[i:m]
                addition_costs(summary, workspace, child, family, k, others[i:m], changes)
            change, stale = fitter.changes[i], False
        if change < _NEVER * heat and uniform(walk) * (1 + exp(change / heat)) < 1:
            k = k if present else _edited(state, child, NOBODY, others[i], family)
            store(state, child, family[:k], family_cost(summary, workspace, child, family[:k]))
            stale = True
    for _ in range(state.degree[child] if m else 0):
        leaving = state.parents[child, int(uniform(walk) * state.degree[child])]
        joining = others[int(uniform(walk) * m)]
        if contains(others[:m], leaving) and not _is_parent(state, joining, child):
            k = _edited(state, child, leaving, joining, family)
            cost = family_cost(summary, workspace, child, family[:k])
            if uniform(walk) < exp(min(state.cost[child] - cost, 0.0) / heat):
                store(state, child, family[:k], cost)


@lasting_kernel
def run_chain(
    summary: Summary,
    workspace: Workspace,
    fitter: Fitter,
    walk: Walk,
    state: Ordering,
    heat: float,
    draws: Ints,
) -> None:
    """Sweep the variables once for each row of ``draws``, and label that graph's edges there.

    A graph's probability is proportional to exp(-cost / ``heat``).
    """
    for draw in range(len(draws)):
        for v in range(len(state.place)):
            for other in walk.candidates[near(walk, v)]:
                if _is_parent(state, other, v) or _is_parent(state, v, other):
                    _turn(summary, workspace, fitter, walk, state, (v, other), heat)
            state.place[v] = _new_place(fitter.rules, walk, state, v, NOBODY)
            _redraw_parents(summary, workspace, fitter, walk, state, v, heat)
        label_edges(fitter.rules, walk, state, draws[draw])
