"""An ordering of the variables, with each one's boundary among those before it.

That is the papers' way to build a DAG. Here the boundary is found by grow-shrink on a score.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats, Ints, inner, scalar_kernel
from graphoid.core._runtime.memory import private_zeros
from graphoid.core.errors import LimitError
from graphoid.stats.scores.dispatch import Summary, addition_costs, family_cost, removal_costs
from graphoid.stats.scores.score import Score
from graphoid.stats.scores.workspace import MOST_PARENTS, Workspace
from graphoid.stats.sufficient.screening import NONE_APART

# Bits of rules[a, b]: a may not be b's parent; a must be if it comes first; a must come first.
FORBIDDEN, LINKED, EARLIER = 1, 2, 4
NO_RULES = np.zeros((0, 0), np.uint8)


class Ordering(NamedTuple):
    """Variable v has the parents ``parents[v, :degree[v]]``, all at lower places than its own."""

    place: Floats
    parents: Ints
    degree: Ints
    cost: Floats

    def copy(self) -> "Ordering":
        """An ordering that shares no memory with this one."""
        return Ordering(
            self.place.copy(), self.parents.copy(), self.degree.copy(), self.cost.copy()
        )

    def link(self, edges: Iterable[tuple[int, int]]) -> None:
        """Add pairs (parent, child), as far as each family has room."""
        for parent, child in edges:
            if self.degree[child] < self.parents.shape[1]:
                self.parents[child, self.degree[child]] = parent
                self.degree[child] += 1

    def families(self) -> list[list[int]]:
        """Each variable's parents, sorted."""
        rows = self.parents[:, : self.degree.max(initial=0)].tolist()
        return [sorted(row[:k]) for row, k in zip(rows, self.degree.tolist(), strict=True)]

    def pairs(self) -> list[tuple[int, int]]:
        """The pairs (parent, child)."""
        return list(zip(*(ends.tolist() for ends in self.edges()), strict=True))

    def edges(self) -> tuple[Ints, Ints]:
        """The parents and the children of all edges, sorted by child."""
        parents = self.parents[:, : self.degree.max(initial=0)]
        child, slot = np.nonzero(np.arange(parents.shape[1]) < self.degree[:, None])
        return parents[child, slot], child


class Fitter(NamedTuple):
    """What guides the fit of one family, and room for it.

    ``rules`` is empty if there are none. A row of ``triples`` names a child and two variables that
    may matter only together, which adding one parent at a time cannot see. The pairs that are
    ``apart`` are not tried.
    """

    rules: Ints
    triples: Ints
    apart: Flags
    family: Ints
    others: Ints
    changes: Floats
    tolerance: float


def most_parents(score: Score) -> int:
    """The largest family, which leaves four rows for each parent."""
    return min(score.size - 1, MOST_PARENTS, max(1, score.rows // 4))


def new_ordering(score: Score, rules: Ints = NO_RULES, room: int = 0) -> Ordering:
    """The variables in the order of their numbers, with no parents yet."""
    size, most = score.size, max(most_parents(score), room)
    if len(rules):
        demanded = int((rules & (LINKED | FORBIDDEN) == LINKED).sum(axis=0).max())
        if demanded > MOST_PARENTS:
            raise LimitError(
                f"The knowledge could give one variable {demanded:,} parents, and the limit is "
                f"{MOST_PARENTS}. Require fewer links, or say which way they point."
            )
        most = max(most, demanded)
    place = np.arange(size, dtype=float)
    return Ordering(
        place, np.zeros((size, most), np.int64), np.zeros(size, np.int64), np.zeros(size)
    )


def ordering_of(families: Sequence[Sequence[int]], size: int) -> Ordering:
    """The first variables with these parents. The places are not yet settled."""
    parents = np.zeros((size, max(map(len, families)) + 1), np.int64)
    state = Ordering(
        np.arange(size, dtype=float), parents, np.zeros(size, np.int64), np.zeros(size)
    )
    for child, family in enumerate(families):
        parents[child, : len(family)], state.degree[child] = family, len(family)
    return state


def new_fitter(score: Score, rules: Ints = NO_RULES, apart: Flags = NONE_APART) -> Fitter:
    """Costs closer than the tolerance are ties, so that rounding never decides between graphs."""
    family, others, changes = (
        private_zeros((score.size + 2,), kind) for kind in (np.int64, np.int64, float)
    )
    return Fitter(rules, score.triples, apart, family, others, changes, 1e-4 + 1e-8 * score.rows)


@inner
def has_rule(rules: Ints, a: int, b: int, rule: int) -> bool:
    """Whether the rule holds from ``a`` to ``b``."""
    return len(rules) > 0 and rules[a, b] & rule != 0


@inner
def is_apart(fitter: Fitter, a: int, b: int) -> bool:
    """Whether the pair is not worth trying."""
    return len(fitter.apart) > 0 and fitter.apart[a, b]


@inner
def contains(values: Ints, wanted: int) -> bool:
    """Whether a short list holds a value."""
    found = False
    for i in range(len(values)):
        if values[i] == wanted:
            found = True
    return found


@inner
def _lowest(changes: Floats, tolerance: float) -> int:
    """The first position of the lowest change, or -1 if none is an improvement."""
    best, lowest = -1, 0.0
    for i in range(len(changes)):
        if changes[i] < lowest - tolerance:
            best, lowest = i, changes[i]
    return best


@inner
def _helpful_pair(
    summary: Summary, workspace: Workspace, fitter: Fitter, child: int, k: int, m: int
) -> bool:
    """Whether two of the candidates lower the cost together. If so they follow ``family[:k]``."""
    family, others, triples = fitter.family, fitter.others[:m], fitter.triples
    for row in range(len(triples)):
        a, b = triples[row, 1], triples[row, 2]
        if triples[row, 0] == child and contains(others, a) and contains(others, b):
            family[k], family[k + 1] = a, b
            before = family_cost(summary, workspace, child, family[:k])
            if family_cost(summary, workspace, child, family[: k + 2]) < before - fitter.tolerance:
                return True
    return False


@inner
def grow_shrink(
    summary: Summary, workspace: Workspace, fitter: Fitter, child: int, k: int, m: int, most: int
) -> int:
    """Improve the parents ``family[:k]`` with candidates ``others[:m]``. Return their number."""
    family, others, changes = fitter.family, fitter.others, fitter.changes
    shrunk = True
    while shrunk:
        while m and k < most:
            addition_costs(summary, workspace, child, family, k, others[:m], changes)
            best = _lowest(changes[:m], fitter.tolerance)
            if best >= 0:
                family[k], others[best] = others[best], others[m - 1]
                k, m = k + 1, m - 1
            elif k + 1 < most and _helpful_pair(summary, workspace, fitter, child, k, m):
                k += 2
                for i in range(m - 1, -1, -1):
                    if contains(family[k - 2 : k], others[i]):
                        others[i], m = others[m - 1], m - 1
            else:
                break
        shrunk = False
        while k:
            removal_costs(summary, workspace, child, family[:k], changes)
            for i in range(k):
                if has_rule(fitter.rules, family[i], child, LINKED):
                    changes[i] = 0.0
            best = _lowest(changes[:k], fitter.tolerance)
            if best < 0:
                break
            others[m], family[best] = family[best], family[k - 1]
            k, m, shrunk = k - 1, m + 1, True
    return k


@inner
def refit(
    summary: Summary,
    workspace: Workspace,
    fitter: Fitter,
    state: Ordering,
    child: int,
    start: Ints,
    candidates: Ints,
) -> tuple[int, float]:
    """Fit the child's parents among the earlier candidates, beginning from those in ``start``.

    Leave them in ``fitter.family``, and return their number and cost.
    """
    place, family, k, m = state.place, fitter.family, 0, 0
    for parent in start:
        ruled = has_rule(fitter.rules, parent, child, LINKED | FORBIDDEN)
        if place[parent] < place[child] and not ruled:
            family[k] = parent
            k += 1
    kept, most = k, state.parents.shape[1]
    for other in candidates:
        if place[other] < place[child]:
            if has_rule(fitter.rules, other, child, LINKED):
                if k == most:  # a required parent takes the room of an optional one
                    kept -= 1
                    family[kept] = other
                else:
                    family[k] = other
                    k += 1
            elif not (
                is_apart(fitter, child, other)
                or has_rule(fitter.rules, other, child, FORBIDDEN)
                or contains(family[:kept], other)
            ):
                fitter.others[m] = other
                m += 1
    workspace.work[0] += 2 * len(candidates)
    k = grow_shrink(summary, workspace, fitter, child, k, m, most)
    return k, family_cost(summary, workspace, child, family[:k])


@inner
def store(state: Ordering, child: int, parents: Ints, cost: float) -> None:
    """Make these the child's parents."""
    for i in range(len(parents)):
        state.parents[child, i] = parents[i]
    state.degree[child], state.cost[child] = len(parents), cost


@scalar_kernel
def refit_all(
    summary: Summary,
    workspace: Workspace,
    fitter: Fitter,
    state: Ordering,
    children: Ints,
    among: Ints,
) -> None:
    """Refit each child among those that come before it."""
    for child in children:
        start = state.parents[child, : state.degree[child]]
        k, cost = refit(summary, workspace, fitter, state, child, start, among)
        store(state, child, fitter.family[:k], cost)
