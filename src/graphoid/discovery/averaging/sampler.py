"""A Markov chain over DAGs, each with a place between 0 and 1 for every variable.

Parents lie before their children, so no move can close a cycle. With uniform places, the prior is
that of a random order and independent edges (Friedman and Koller, 2003).
"""

from math import exp, inf, log

from graphoid.core._runtime.kernels import Ints, inner, scalar_kernel
from graphoid.discovery.averaging.labels import are_adjacent, label_edges
from graphoid.discovery.search.ordering import (
    FORBIDDEN,
    LINKED,
    Fitter,
    Ordering,
    contains,
    has_rule,
    store,
)
from graphoid.discovery.search.walk import Walk, near, sort_by_place, uniform, window
from graphoid.stats.scores.dispatch import Summary, addition_costs, family_cost
from graphoid.stats.scores.workspace import Workspace

_NEVER = 40.0  # log odds beyond which no random number is drawn
_GAPS = 6  # between neighbours, among which a variable moves at once, so that hubs cost little
_FIXED = FORBIDDEN | LINKED


@inner
def _toggled(parents: Ints, other: int, family: Ints) -> int:
    """Write the parents with ``other`` joining or leaving them, and return their number."""
    k = 0
    for parent in parents:
        if parent != other:
            family[k] = parent
            k += 1
    family[k] = other
    return k if k < len(parents) else k + 1


@inner
def _move(
    summary: Summary,
    workspace: Workspace,
    fitter: Fitter,
    walk: Walk,
    state: Ordering,
    mover: int,
    heat: float,
) -> None:
    """Draw a variable's place anew. Its edge to each neighbour that it passes turns round."""
    place, line, size, home = state.place, walk.line, 1, 0
    low, high = window(fitter.rules, place, mover)
    for other in walk.candidates[near(walk, mover)]:
        if low < place[other] < high and are_adjacent(state, mover, other):
            line[size] = other
            size += 1
            home += place[other] < place[mover]
    sort_by_place(line[1:size], place)
    # Gap g lies between line[g] and line[g + 1]. The likeliest after Gumbel noise is a fair draw.
    first = home - int(uniform(walk) * _GAPS)
    best, chosen, start, width = -inf, home, place[mover], 0.0
    for step in (-1, 1):
        gap, own, passed, change = home, state.parents[mover, : state.degree[mover]], 0.0, 0.0
        while True:
            if gap != home or step < 0:
                begin = place[line[gap]] if gap else max(low, 0.0)
                length = (place[line[gap + 1]] if gap + 1 < size else min(high, 1.0)) - begin
                odds = log(length / -log(uniform(walk))) - change / heat
                if odds > best:
                    best, chosen, start, width = odds, gap, begin, length
            gap += step
            if not max(first, 0) <= gap < min(first + _GAPS, size):
                break
            other = line[gap + (step < 0)]
            own = walk.held[: _toggled(own, other, walk.held)]
            family = state.parents[other, : state.degree[other]]
            family = fitter.family[: _toggled(family, mover, fitter.family)]
            parent, child = (mover, other) if step < 0 else (other, mover)
            full = max(len(own), len(family)) > state.parents.shape[1]
            if full or has_rule(fitter.rules, parent, child, FORBIDDEN):
                break
            passed += family_cost(summary, workspace, other, family) - state.cost[other]
            change = passed + family_cost(summary, workspace, mover, own) - state.cost[mover]
    spot = start + width * uniform(walk)
    if start < spot < start + width:
        place[mover] = spot
        for other in line[min(home, chosen) + 1 : max(home, chosen) + 1]:
            _toggle(summary, workspace, fitter, state, other, mover)
            _toggle(summary, workspace, fitter, state, mover, other)


@inner
def _toggle(
    summary: Summary, workspace: Workspace, fitter: Fitter, state: Ordering, child: int, other: int
) -> None:
    parents = state.parents[child, : state.degree[child]]
    family = fitter.family[: _toggled(parents, other, fitter.family)]
    store(state, child, family, family_cost(summary, workspace, child, family))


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
    others, family, place, m = fitter.others, fitter.family, state.place, 0
    for other in walk.candidates[near(walk, child)]:
        if place[other] < place[child] and not has_rule(fitter.rules, other, child, _FIXED):
            others[m] = other
            m += 1
    parents, outside, listed, used = state.parents[child, : state.degree[child]], walk.line, 0, 0
    for i in range(m):
        if contains(parents, others[i]):
            fewer = family[: _toggled(parents, others[i], family)]
            change = family_cost(summary, workspace, child, fewer) - state.cost[child]
        elif len(parents) == state.parents.shape[1]:
            continue
        else:
            if used == listed:  # those from here on are scored at once, until the parents change
                listed = used = 0
                for other in others[i:m]:
                    outside[listed] = other
                    listed += not contains(parents, other)
                _toggled(parents, child, family)
                addition_costs(
                    summary,
                    workspace,
                    child,
                    family,
                    len(parents),
                    outside[:listed],
                    fitter.changes,
                )
            change, used = fitter.changes[used], used + 1
        if change < _NEVER * heat and uniform(walk) * (1 + exp(change / heat)) < 1:
            _toggle(summary, workspace, fitter, state, child, others[i])
            parents, used = state.parents[child, : state.degree[child]], listed
    for _ in range(len(parents) if m else 0):
        leaving, joining = (
            parents[int(uniform(walk) * len(parents))],
            others[int(uniform(walk) * m)],
        )
        if not contains(parents, joining) and contains(others[:m], leaving):
            family[_toggled(parents, leaving, family)] = joining
            swapped = family[: len(parents)]
            cost = family_cost(summary, workspace, child, swapped)
            if uniform(walk) < exp(min(state.cost[child] - cost, 0.0) / heat):
                store(state, child, swapped, cost)


@scalar_kernel
def run_chain(
    summary: Summary,
    workspace: Workspace,
    fitter: Fitter,
    walk: Walk,
    state: Ordering,
    heat: float,
    draws: Ints,
    sweeps: int,
) -> None:
    """For each row of ``draws``, sweep the variables so often, and label that graph's edges there.

    A graph's probability is proportional to exp(-cost / ``heat``).
    """
    for draw in range(len(draws)):
        for _ in range(sweeps):
            for v in range(len(state.place)):
                _move(summary, workspace, fitter, walk, state, v, heat)
                _redraw_parents(summary, workspace, fitter, walk, state, v, heat)
        label_edges(fitter.rules, walk, state, draws[draw, :])
