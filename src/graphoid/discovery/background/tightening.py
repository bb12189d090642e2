"""Searching again under rules that are a little tighter than the knowledge's own."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from graphoid.core._runtime.kernels import Ints
from graphoid.core.knowledge import Knowledge
from graphoid.core.statement import Statement
from graphoid.discovery.background.rules import families_of, obeys, places_under, rules_of
from graphoid.discovery.search.learned import Families, Learned
from graphoid.discovery.search.order_search import OrderSearch
from graphoid.discovery.search.ordering import EARLIER, FORBIDDEN, LINKED
from graphoid.discovery.search.polytree_learning import best_polytree
from graphoid.graphs.dag import Dag
from graphoid.graphs.properties import is_polytree

Arrow: TypeAlias = tuple[int, int]


class Demand(NamedTuple):
    """That the edge from parent to child be there, or that it not be."""

    parent: int
    child: int
    present: bool


Demands: TypeAlias = frozenset[Demand]


@dataclass(frozen=True, eq=False)
class Trial:
    """A DAG that obeys the rules and some demands, and the statements that it breaks.

    ``families`` covers the dataset's variables, and ``edges`` and ``dag`` the idle columns too.
    """

    demands: Demands
    families: Families
    edges: list[Arrow]
    dag: Dag
    cost: float
    broken: list[Statement]


class Tightener:
    """Makes trials from a learned graph, and counts its searches.

    ``names`` has the dataset's variables, and then the idle columns that the knowledge names. Those
    say nothing, so they get only the edges that are demanded.
    """

    def __init__(self, learned: Learned, knowledge: Knowledge, polytree: bool, seed: int) -> None:
        self.learned, self.knowledge, self.polytree, self.seed = learned, knowledge, polytree, seed
        dataset = learned.dataset
        self.size, self.searches = len(dataset.names), 0
        self.names = (*dataset.names, *sorted(set(knowledge.variables).difference(dataset.names)))
        self.index = {name: v for v, name in enumerate(self.names)}
        self.rules = rules_of(knowledge, self.names)
        # Independences come first: mending one takes edges away, which can break a dependence.
        self._statements = sorted(knowledge.statements, key=lambda s: (not s.holds, s))

    @cached_property
    def search(self) -> OrderSearch:
        """The search that every trial shares."""
        return OrderSearch(self.learned.score, self._of_dataset(self.rules))

    def _of_dataset(self, rules: Ints) -> Ints:
        return rules[: self.size, : self.size].copy()

    def _tightened(self, demands: Demands) -> Ints | None:
        rules = self.rules.copy()
        for a, b, present in demands:
            if present:
                rules[(a, b), (b, a)] |= LINKED
            rules[(b, a) if present else (a, b)] |= FORBIDDEN
        for a, b, _ in demands:
            for one, other in ((a, b), (b, a)):
                if rules[one, other] & LINKED and rules[one, other] & FORBIDDEN:
                    if rules[other, one] & FORBIDDEN:
                        return None
                    rules[other, one] |= EARLIER
        return rules

    def dag_of(self, edges: Iterable[Arrow]) -> Dag:
        """The graph with these edges, on every column of the table."""
        return Dag([(self.names[a], self.names[b]) for a, b in edges], self.learned.dataset.nodes)

    def as_it_is(self, edges: Iterable[Arrow], demands: Demands = frozenset()) -> Trial | None:
        """The trial of these edges with the idle columns' own, or None if they break a rule."""
        edges = [edge for edge in edges if max(edge) < self.size]
        rules, families = self._tightened(demands), families_of(edges, self.size)
        if rules is None or (place := places_under(families, rules)) is None:
            return None
        for a, b in (np.argwhere(rules[self.size :] & LINKED) + np.array([self.size, 0])).tolist():
            if b < a:
                edges.append((a, b) if place[a] < place[b] else (b, a))
        dag = self.dag_of(edges)
        if not obeys(families_of(edges, len(rules)), rules):
            return None
        if self.polytree and not is_polytree(dag):
            return None
        idle = len(edges) - sum(map(len, families))
        cost = self.search.cost_of(families) + idle * self.learned.score.penalty.edge
        broken = [s for s in self._statements if dag.independent(s.x, s.y, s.given) != s.holds]
        return Trial(demands, families, edges, dag, cost, broken)

    def searched(self, start: Iterable[Arrow], demands: Demands, effort: float = 0) -> Trial | None:
        """The best trial near some edges, or None if nothing meets the demands."""
        if (tight := self._tightened(demands)) is None:
            return None
        rules, self.searches = self._of_dataset(tight), self.searches + 1
        self.search.rules = rules
        kept = (edge for edge in start if max(edge) < self.size and not rules[edge] & FORBIDDEN)
        if (state := self.search.start_from(kept)) is None:
            return None
        families = self.search.run(state, self.seed, effort).families()
        return self.as_it_is(self.shaped(families).edges, demands)

    def shaped(self, families: Families) -> Learned:
        """The DAG, or if a polytree is wanted, its best one under the search's present rules."""
        found = replace(self.learned, families=families)
        return best_polytree(found, self.search.rules) if self.polytree else found
