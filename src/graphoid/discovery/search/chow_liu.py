"""The Recovery Algorithm's steps 1 to 5 for a finite sample.

Taken literally, the steps rest on thousands of tests, of which some always err. Here the skeleton
is the maximum spanning forest on pairwise dependence (Chow and Liu, 1968), which Rebane and Pearl
(1987) showed to be a polytree's own. Dynamic programming over that forest chooses the directions,
and the weak links to drop, with the lowest total cost.
"""

from typing import NamedTuple

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints, inner, lean_kernel
from graphoid.discovery.search.ordering import (
    FORBIDDEN,
    LINKED,
    Fitter,
    has_rule,
    is_apart,
    most_parents,
    new_fitter,
)
from graphoid.stats.scores.dispatch import Summary, addition_costs, family_cost
from graphoid.stats.scores.score import Score
from graphoid.stats.scores.workspace import REFUSED, Workspace

_EXACT = 6  # up to this many branches, a node tries every subset of them as its parents
_PATIENCE = 2  # branches that a hub takes at a loss, as one parent alone may gain nothing


class _Choices(NamedTuple):
    """``costs[case, v]`` is the best cost of v's subtree without (0) or with (1) a parent above.

    ``is_parent[case, branch]`` says whether the branch is then a parent of the node above it.
    ``surcharge`` is what being one costs it, and ``is_child`` says what it would otherwise be.
    """

    costs: Floats
    is_parent: Ints
    surcharge: Floats
    is_child: Ints
    trial: Ints
    most: int


@lean_kernel
def _grow_forest(
    summary: Summary,
    workspace: Workspace,
    fitter: Fitter,
    visits: Ints,
    above: Ints,
    distance: Floats,
    first: int,
    last: int,
) -> None:
    """Steps ``first:last`` of Prim's algorithm. ``visits`` ends with the nodes not yet reached."""
    rules = fitter.rules
    for step in range(first, last):
        node, rest = visits[step], visits[step + 1 :]
        others, m, nearest = fitter.others, 0, 0
        for other in rest:
            others[m] = other
            m += not is_apart(fitter, node, other) or has_rule(rules, node, other, LINKED)
        addition_costs(summary, workspace, node, fitter.family, 0, others[:m], fitter.changes)
        for i in range(m):
            other, change = others[i], fitter.changes[i]
            if has_rule(rules, node, other, LINKED):
                change = -REFUSED
            elif has_rule(rules, node, other, FORBIDDEN) and has_rule(
                rules, other, node, FORBIDDEN
            ):
                change = np.inf
            if change < distance[other] - fitter.tolerance:
                above[other], distance[other] = node, change
        for i in range(len(rest)):
            if distance[rest[i]] < distance[rest[nearest]] - fitter.tolerance:
                nearest = i
        rest[0], rest[nearest] = rest[nearest], rest[0]


def chow_liu_forest(score: Score, workspace: Workspace, rules: Ints) -> tuple[Ints, Ints]:
    """The nodes in an order that puts each after the one above it, and that node, or -1."""
    size, fitter = score.size, new_fitter(score, rules, score.apart)
    visits, above, distance = np.arange(size), np.full(size, -1), np.full(size, np.inf)
    stride = max(1, 200_000 // size)
    for first in range(0, size - 1, stride):
        last = min(first + stride, size - 1)
        score.run(_grow_forest, workspace, fitter, visits, above, distance, first, last)
    return visits, above


@inner
def _choice_cost(
    summary: Summary,
    workspace: Workspace,
    fitter: Fitter,
    node: int,
    k: int,
    branches: Ints,
    choices: _Choices,
) -> float:
    """The cost of a node whose parents are ``family[:k]`` and its chosen branches."""
    extra = 0.0
    for branch in branches:
        if choices.trial[branch]:
            fitter.family[k] = branch
            k, extra = k + 1, extra + choices.surcharge[branch]
    if k > choices.most:
        return np.inf
    return float(family_cost(summary, workspace, node, fitter.family[:k])) + extra


@lean_kernel
def _choose_parents(
    summary: Summary,
    workspace: Workspace,
    fitter: Fitter,
    upward: Ints,
    above: Ints,
    offsets: Ints,
    below: Ints,
    choices: _Choices,
) -> None:
    """From the leaves up, find each subtree's best cost without (0) and with (1) a parent above."""
    rules, trial, values = fitter.rules, choices.trial, choices.costs
    for node in upward:
        branches, top = below[offsets[node] : offsets[node + 1]], above[node]
        exact = len(branches) <= _EXACT
        for case in range(2 if top >= 0 else 1):
            fitter.family[0], best, stale = top, np.inf, 0
            for branch in branches:
                trial[branch] = 0
            for attempt in range(1 << len(branches) if exact else len(branches) + 1):
                if exact:
                    for i in range(len(branches)):
                        trial[branches[i]] = attempt >> i & 1
                elif attempt:
                    pick, lowest = -1, np.inf
                    for branch in branches:
                        if not trial[branch]:
                            trial[branch] = 1
                            cost = _choice_cost(
                                summary, workspace, fitter, node, case, branches, choices
                            )
                            trial[branch] = 0
                            if cost < lowest - fitter.tolerance:
                                pick, lowest = branch, cost
                    if pick < 0 or stale > _PATIENCE:
                        break
                    trial[pick] = 1
                cost = _choice_cost(summary, workspace, fitter, node, case, branches, choices)
                stale += 1
                if cost < best - fitter.tolerance:
                    best, stale = cost, 0
                    for branch in branches:
                        choices.is_parent[case, branch] = trial[branch]
            values[case, node] = best
        if top >= 0:
            alone, as_child = values[0, node], values[1, node]
            as_parent = alone + (REFUSED if has_rule(rules, node, top, FORBIDDEN) else 0.0)
            as_child += REFUSED if has_rule(rules, top, node, FORBIDDEN) else 0.0
            alone += REFUSED if has_rule(rules, top, node, LINKED) else 0.0
            choices.surcharge[node] = min(max(as_parent - min(alone, as_child), -1e9), 1e9)
            choices.is_child[node] = as_child < alone - fitter.tolerance


def orient_forest(
    score: Score, workspace: Workspace, rules: Ints, visits: Ints, above: Ints
) -> list[tuple[int, int]]:
    """The best polytree within a forest, as pairs (parent, child)."""
    size, fitter = score.size, new_fitter(score, rules)
    below = np.argsort(above, kind="stable")
    offsets = np.searchsorted(above[below], np.arange(size + 1))
    flags, costs = np.zeros((4, size), np.int64), np.zeros((3, size))
    choices = _Choices(
        costs[:2], flags[:2], costs[2], flags[2], flags[3], max(most_parents(score), 1)
    )
    for nodes in np.array_split(visits[::-1].copy(), 1 + size // 200):
        score.run(_choose_parents, workspace, fitter, nodes, above, offsets, below, choices)

    edges, has_parent_above = [], [0] * size
    is_parent, is_child, tops = (
        choices.is_parent.tolist(),
        choices.is_child.tolist(),
        above.tolist(),
    )
    for node in visits.tolist():
        if (top := tops[node]) >= 0:
            if is_parent[has_parent_above[top]][node]:
                edges.append((node, top))
            elif is_child[node]:
                edges.append((top, node))
                has_parent_above[node] = 1
    return edges
