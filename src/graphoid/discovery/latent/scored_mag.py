"""A maximal ancestral graph (MAG) with a cost, which small edits update locally.

A *district* is a set of nodes that bidirected edges join. A DAG can stand for one only by giving
each member, as parents, the earlier members that it reaches and their parents. The MAG claims more:
each of those that is not adjacent is independent of the member, given the right set. So a district
costs what that DAG does, plus the deviance of each further claim, less the penalty of the edge that
the claim saves. For a DAG that is the usual cost. It needs no iterative fitting, and it works on
every kind of summary.
"""

from collections.abc import Container, Iterable, Set
from copy import copy
from typing import Self

from graphoid.core.knowledge import Knowledge
from graphoid.graphs.graph import ARROW, TAIL
from graphoid.graphs.pag_rules import Marks
from graphoid.graphs.walks import reachable
from graphoid.stats.scores.score import FamilyCosts

HIDDEN_PENALTY = (
    1.5  # for a bidirected edge beyond an edge's penalty, so that a tie goes to the DAG
)


class ScoredMag:
    """``change`` is what the edit that made this graph did to the cost."""

    def __init__(self, names: Iterable[str], costs: FamilyCosts, knowledge: Knowledge) -> None:
        """Make the graph without edges. Costs that depend on an order follow that of ``names``."""
        self.costs, self._knowledge, self.change = costs, knowledge, 0.0
        self.marks: Marks = {name: {} for name in names}
        self._place = {name: place for place, name in enumerate(self.marks)}
        self.parents = dict.fromkeys(self.marks, frozenset[str]())
        self.spouses = self.parents.copy()
        self.ancestors = {name: frozenset([name]) for name in self.marks}
        self._cost = {name: costs[name, frozenset()] for name in self.marks}

    def edited(self, marks: Marks) -> Self | None:
        """The graph with these nodes' marks replaced, or None if that is no allowed MAG."""
        new = copy(self)
        new.marks = at = self.marks | marks
        new.parents, new.spouses = self.parents.copy(), self.spouses.copy()
        changed = []
        for v in marks:
            parents = frozenset([u for u, mark in at[v].items() if mark is TAIL])
            spouses = frozenset([u for u, mark in at[v].items() if mark is at[u][v] is ARROW])
            if parents != self.parents[v] or spouses != self.spouses[v]:
                new.parents[v], new.spouses[v] = parents, spouses
                changed.append(v)
        if (moved := new._update_ancestors(changed)) is None or not new._is_allowed(moved):
            return None
        stale = reachable(
            [*changed, *(v for v in moved if new.spouses[v])], new.spouses.__getitem__
        )
        new._cost, new.change = self._cost.copy(), 0.0
        for v in sorted(stale):
            if (cost := new._cost_of(v)) is None:
                return None
            new.change += cost - self._cost[v]
            new._cost[v] = cost
        return new

    def _update_ancestors(self, changed: list[str]) -> Set[str] | None:
        """Recompute them below the changed nodes. Return those nodes, or None at a cycle."""
        at, self.ancestors = self.marks, self.ancestors.copy()

        def children(v: str) -> list[str]:
            return [u for u in at[v] if at[u][v] is TAIL]

        below = reachable(changed, children)
        waiting = {v: len(self.parents[v] & below) for v in below}
        ready = [v for v, count in waiting.items() if not count]
        for v in ready:
            self.ancestors[v] = frozenset([v]).union(*[self.ancestors[u] for u in self.parents[v]])
            for child in children(v):
                waiting[child] -= 1
                if not waiting[child]:
                    ready.append(child)
        return below if len(ready) == len(below) else None

    def _is_allowed(self, nodes: Set[str]) -> bool:
        if any(self.spouses[v] & self.ancestors[v] for v in nodes):
            return False
        return not self._knowledge or all(map(self._obeys, nodes))

    def _obeys(self, v: str) -> bool:
        """Whether the knowledge allows the node's ancestors, and the edges at it."""
        knowledge, parents = self._knowledge, self.parents[v]
        return not (
            any(knowledge.forbids(u, v) for u in parents)
            or any(knowledge.forbids_path(u, v) for u in self.ancestors[v])
            or any(knowledge.forbids_confounding(u, v) for u in self.spouses[v])
        )

    def rank(self, name: str) -> tuple[int, int, int]:
        """A key that sorts ancestors before their descendants."""
        above = self.ancestors[name]
        return max(map(self._place.__getitem__, above)), len(above), self._place[name]

    def _blanket(self, v: str, among: Container[str]) -> frozenset[str]:
        """The Markov boundary of v in an ancestral set that holds none of its children."""
        near = reachable([v], lambda u: [w for w in self.spouses[u] if w in among])
        return near.union(*[self.parents[u] for u in near]) - {v}

    def boundary(self, v: str, other: str) -> frozenset[str]:
        """The boundary of v among its own and the other's ancestors. The other ranks before v."""
        if not self.spouses[v]:
            return self.parents[v]
        return self._blanket(v, self.ancestors[v] | self.ancestors[other])

    def _cost_of(self, v: str) -> float | None:
        """The node's part of the cost, or None if nothing separates it from a node not adjacent."""
        if not self.spouses[v]:
            return self.costs[v, self.parents[v]]
        own = self.rank(v)
        earlier = {u for u in reachable([v], self.spouses.__getitem__) if self.rank(u) < own}
        blanket = self._blanket(v, earlier)
        cost = self.costs[v, blanket] + HIDDEN_PENALTY * len(self.spouses[v]) / 2
        for u in sorted(blanket.difference(self.marks[v])):
            if u in (given := self.boundary(v, u)):
                return None
            cost += self.costs.gain(v, u, given)
        return cost
